"""What stands on one random patch of virtual table."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely
from numpy.random import Generator

from hardware.virtual import clutter, creatures, miniatures
from hardware.virtual.mats import Mat, any_colour, any_mat, plain_cloth, tiled_board
from hardware.virtual.miniatures import Livery, any_livery, any_paint
from hardware.virtual.scenery import SCENERY, ruin, storeyed_ruin, thicket
from hardware.virtual.solids import Paint, drum, placed, turned
from tabletop.shapes import Array, Base, Footprint
from training.patch import TILE_MM, Layout, Model
from training.units import add_playing_pieces, add_unit, any_base, any_small_base

_BOARD_GAMES = 0.09  # of the patches: most real photos that anyone has labelled are of these
_HEADROOM_MM = 35  # models stand under boughs and floors that are higher than this
_INFANTRY = 0.5  # of the others: most of an army is on small bases, and their sizes are the hardest to tell apart


def _flocked(rng: Generator, colour: Array) -> Paint:
    """Blotched as boldly as a base's top, so that the two are hard to tell apart."""
    light, dark = (np.minimum(colour * rng.uniform(*shade), 1) for shade in ((1, 1.4), (0.35, 0.7)))
    return Paint(light, dark, rng.uniform(4, 18), rng.choice([0, 1, 3]))


def _add_terrain(rng: Generator, layout: Layout, mat_colour: Array) -> None:
    side = any_paint(rng) if rng.random() < 0.6 else any_paint(rng, np.full(3, rng.uniform(0.25, 0.6)))
    top = [side, any_paint(rng), any_paint(rng, mat_colour * rng.uniform(0.7, 1.2, 3))][rng.integers(3)]
    if rng.random() < 0.4:
        top = _flocked(rng, np.asarray(top.colour))
    size, kind = (rng.uniform(90, 230), rng.uniform(70, 150)), rng.random()
    if kind < 0.33:
        piece = storeyed_ruin(rng, (size[0] + 70, size[1] + 20), rng.uniform(55, 90), side, top)
    elif kind < 0.5:
        leaves = _flocked(rng, np.multiply(top.colour, rng.uniform(0.8, 1.4))) if rng.random() < 0.7 else side
        piece = thicket(rng, size, rng.uniform(30, 80), leaves, top)
    else:
        build = ruin if rng.random() < 0.15 else SCENERY[rng.integers(len(SCENERY))]
        piece = build(rng, size, rng.uniform(20, 110), side, top)
    (x, y), angle = rng.uniform(20, TILE_MM - 20, 2), rng.uniform(0, 360)

    def on_tile(corners: Array) -> Array:
        return np.asarray(corners @ turned(angle)[:2, :2].T + (x, y))

    outline = shapely.Polygon(on_tile(piece.outline))
    if any(outline.intersects(floor) for floor, _ in layout.floors):
        return
    thing, fate = placed(piece.solids, (x, y, 0), angle), rng.random()
    if fate < 0.07:
        layout.gone.append(thing)
        return
    if fate < 0.65:
        layout.new.append(thing)
        layout.footings.append(outline)
    else:
        layout.lasting.append(thing)
    layout.floors.append((outline, piece.height))
    layout.grounds.append((np.array([x, y]), top))
    layout.grounds += [(slab.centre[:2], slab.paint) for slab in thing[len(thing) - len(piece.storeys) :]]
    obstacles = [solid for solid in thing[2:] if solid.corners[:, 2].min() < piece.height + _HEADROOM_MM]
    layout.taken += [shapely.MultiPoint(solid.corners[:, :2]).convex_hull for solid in obstacles]
    layout.storeys += [(shapely.Polygon(on_tile(storey.outline)), storey.height) for storey in piece.storeys]


def _add_clutter(rng: Generator, layout: Layout) -> None:
    make = clutter.CLUTTER[rng.choice(6, p=[0.46, 0.17, 0.13, 0.11, 0.1, 0.03])]
    thing = placed(make(rng), (*rng.uniform(0, TILE_MM, 2), 0), rng.uniform(0, 360))
    outline = shapely.MultiPoint(thing[0].corners[:, :2]).convex_hull
    if make is clutter.token and thing[0].form is drum(1):  # round tokens are to be found, and are added apart
        return
    # Models do stand on flat things.
    if layout.floor_under(outline) == 0 or (make is clutter.token and rng.random() < 0.4):
        (layout.gone if rng.random() < 0.08 else layout.new).append(thing)


def _add_token(rng: Generator, layout: Layout) -> None:
    across, (x, y) = rng.uniform(20, 44), rng.uniform(15, TILE_MM - 15, 2)
    footprint = Footprint(Base(across, across), x, y)
    if (floor := layout.floor_under(footprint.outline)) is not None:
        layout.taken.append(footprint.outline)
        thing = placed(clutter.disc(rng, across), (x, y, floor))
        layout.models.append(Model(replace(footprint, z=floor), thing, flat=True))


def _add_casualty(rng: Generator, layout: Layout, livery: Livery) -> None:
    across, (x, y) = rng.uniform(24, 40), rng.uniform(0, TILE_MM, 2)
    sculpt = miniatures.trooper if rng.random() < 0.6 else creatures.crawler
    body = creatures.laid_down(miniatures.miniature(rng, livery, Base(across, across), sculpt), across)
    if layout.floor_under(room := shapely.Point(x, y).buffer(across * 0.7, 4)) == 0:
        layout.taken.append(room)
        layout.new.append(placed(body, (x, y, 0), rng.uniform(0, 360)))


def _add_objective_mat(rng: Generator, layout: Layout) -> None:
    layout.markers.append(middle := rng.uniform(30, TILE_MM - 30, 2))
    mat = placed(clutter.objective_mat(rng), (*middle, 0))
    (layout.new if rng.random() < 0.8 else layout.lasting).append(mat)


def any_tile_mat(rng: Generator, px_per_mm: float, plain_share: float) -> Mat:
    if rng.random() < plain_share:
        return plain_cloth(rng, (TILE_MM, TILE_MM), px_per_mm, any_colour(rng, 0.8) * 0.8 + 0.1)
    return any_mat(rng, (TILE_MM, TILE_MM), px_per_mm)


def any_patch(rng: Generator, px_per_mm: float) -> tuple[Mat, Layout]:
    if rng.random() > _BOARD_GAMES:
        mat = any_tile_mat(rng, px_per_mm, plain_share=0.25)
        return mat, any_battle(rng, mat)
    layout = Layout()
    add_playing_pieces(rng, layout)
    if rng.random() < 0.6:
        return tiled_board(rng, (TILE_MM, TILE_MM), px_per_mm), layout
    return any_tile_mat(rng, px_per_mm, plain_share=0.25), layout


def any_battle(rng: Generator, mat: Mat) -> Layout:
    mat_colour, layout = mat.picture.mean(axis=(0, 1)), Layout()
    for _ in range(rng.choice([0, 0, 1, 1, 1, 2, 3])):
        _add_terrain(rng, layout, mat_colour)
    if not layout.floors and rng.random() < 0.35:
        _add_objective_mat(rng, layout)
    livery = any_livery(rng, mat_colour)
    for _ in range(rng.choice([0, 0, 0, 3])):
        _add_casualty(rng, layout, livery)
    for _ in range(rng.choice([0, 1, 2, 4])):
        _add_token(rng, layout)
    choose = any_small_base if rng.random() < _INFANTRY else any_base
    # Large models go down first, while there is room.
    for base in sorted((choose(rng) for _ in range(rng.choice([0, 2, 2, 3, 3, 4, 4, 5, 6, 6]))), reverse=True):
        livery = livery if rng.random() < 0.4 else any_livery(rng, mat_colour)
        add_unit(rng, layout, livery, base, mat)
    for _ in range(rng.choice([0, 0, 3, 6, 10])):
        _add_clutter(rng, layout)
    return layout
