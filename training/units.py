"""Random units, and playing pieces that stand in for models."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np
import shapely
from numpy.random import Generator

from hardware.virtual import creatures, miniatures
from hardware.virtual.mats import Mat, any_colour
from hardware.virtual.miniatures import Livery, Sculpt, any_paint
from hardware.virtual.solids import Paint, Thing, drum, placed, standing, turned
from tabletop.shapes import Array, Base, Footprint
from training.patch import TILE_MM, Layout, Model

_SMALL_MM = 43
_BEVELLED = 0.45  # of the units
_ON_TERRAIN = 0.5  # of the units, where there is any
_IN_RANKS = 0.25  # of the units in the open
_WOOD = np.array([0.35, 0.55, 0.75])


@dataclass(frozen=True)
class _Tray:
    paint: Paint
    across: float
    floor: float  # which its bases stand on
    height: float


def any_small_base(rng: Generator) -> Base:
    across = rng.uniform(22, _SMALL_MM) if rng.random() < 0.88 else rng.uniform(_SMALL_MM, 54)
    return Base(across, across)


def any_base(rng: Generator) -> Base:
    kind = rng.random()
    if kind < 0.3:
        return any_small_base(rng)
    if kind < 0.52:
        across = float(np.exp(rng.uniform(np.log(_SMALL_MM), np.log(110))))
        return Base(across, across)
    if kind < 0.75:
        length = rng.uniform(52, 122) if rng.random() < 0.6 else rng.uniform(54, 80)  # cavalry and bikes are commonest
        return Base(length, length / (rng.uniform(1.26, 1.9) if rng.random() < 0.85 else 2.8))
    if kind < 0.77:
        width = rng.uniform(20, 50)
        return Base(width * rng.choice([1, 1, 2]), width, hull=True)
    length = rng.uniform(26, 60) if rng.random() < 0.5 else rng.uniform(60, 150)
    return Base(length, length / rng.uniform(1.25, 1.9), hull=True)


def _any_sculpt(rng: Generator, base: Base) -> Sculpt:
    sculpts: list[Sculpt] = [miniatures.trooper, miniatures.spirit, miniatures.stand, creatures.crawler]
    sculpts += [creatures.monster, creatures.walker, creatures.rider, creatures.laden, creatures.hero, creatures.giant]
    if base.length > base.width * 1.25:
        shares = [0.19, 0, 0, 0.15, 0.14, 0.14, 0.24, 0, 0.06, 0.08]
    elif base.width > _SMALL_MM:
        shares = [0.1, 0.07, 0.02, 0.2, 0.22, 0.12, 0, 0, 0.15, 0.12]
    else:
        shares = [0.28, 0.05, 0.1, 0.13, 0.01, 0.01, 0, 0.23, 0.18, 0.01]
    return sculpts[rng.choice(len(sculpts), p=shares)]


def _any_build(rng: Generator, sculpt: Sculpt, base: Base) -> Sculpt:
    """Slight or burly, so that a figure's size does not give away its base's."""
    if sculpt is miniatures.stand or not base.round:
        return sculpt
    build = rng.uniform(0.7, 1.25)
    return lambda rng, livery, span: sculpt(rng, livery, span * build)


def _any_basing(rng: Generator, livery: Livery, sculpt: Sculpt, ground: Paint) -> Livery:
    """`ground` is the paint of whatever the unit stands on."""
    if rng.random() < 0.45:  # painted earth or grass all over, with no dark rim to give it away
        shade = rng.uniform(0.8, 1.2, 3)
        alike = replace(ground, colour=ground.colour * shade, mottle=ground.mottle * shade * rng.uniform(0.6, 1))
        top = [alike, any_paint(rng, _WOOD * rng.uniform(0.4, 1)), any_paint(rng)][rng.choice(3, p=[0.55, 0.2, 0.25])]
        livery = replace(livery, basing=top, rim=Paint.plain(*np.multiply(top.colour, rng.uniform(0.6, 1))))
    if sculpt is miniatures.stand and rng.random() < 0.8:  # small-scale games use thin bases
        return replace(livery, base_height=rng.uniform(1.2, 2.6), bevel=rng.uniform(0.1, 0.9))
    # From the side, a broad bevel is easily taken for a tray or a shadow, and the top for the whole base.
    return miniatures.bevelled(rng, livery) if rng.random() < _BEVELLED else livery


def _any_tray(rng: Generator, livery: Livery, base: Base) -> _Tray:
    wood = any_paint(rng, _WOOD * rng.uniform(0.5, 1.2))
    like_rim = Paint.plain(*np.minimum(np.multiply(livery.rim.colour, rng.uniform(1, 1.6)), 1))
    paint = replace([like_rim, any_paint(rng), wood][rng.integers(3)], relief=0)
    floor = rng.uniform(1.2, 2.6)
    return _Tray(paint, base.width + rng.uniform(4, 14), floor, floor + rng.choice([0, 0.8]) * livery.base_height)


def _claimed(layout: Layout, footprint: Footprint, upstairs: bool) -> Footprint | None:
    """On its floor, if there is room for it."""
    outline = shapely.Polygon(footprint.rim(24))
    floor = layout.floor_under(outline, upstairs)
    if floor is None or min(footprint.centre) <= -10 or max(footprint.centre) >= TILE_MM + 10:
        return None
    layout.taken.append(outline)
    return replace(footprint, z=floor)


def _places(
    rng: Generator, layout: Layout, base: Base, wanted: int, least_gap: float, around: Array | None
) -> Iterator[Footprint]:
    """Free places for a unit, each beside an earlier one or `around` a point. They are taken as they are given."""
    looseness, upstairs = rng.choice([0.3, 0.3, 4, 25, 60]), rng.random() < 0.6
    spots = [model.footprint for model in layout.models[-3:]] if wanted > 1 and rng.random() < 0.5 else []
    for _ in range(wanted * 6):
        centre = rng.uniform(30, TILE_MM - 30, 2)
        if layout.markers:
            centre = layout.markers.pop() + rng.normal(0, rng.choice([5, 20]), 2)
        elif around is not None and rng.random() < 0.6:
            centre = rng.normal(around, 32)
        elif spots:
            beside, turn = spots[rng.integers(len(spots))], rng.uniform(0, 2 * np.pi)
            touching = (beside.base.width + rng.uniform(base.width, base.length)) / 2
            apart = touching + least_gap + rng.uniform(0.05, looseness)
            centre = beside.centre + apart * np.array([np.cos(turn), np.sin(turn)])
        footprint = Footprint(base, float(centre[0]), float(centre[1]), rng.uniform(0, 360))
        if place := _claimed(layout, footprint, upstairs):
            spots.append(place)
            yield place


def _in_ranks(rng: Generator, layout: Layout, base: Base, least_gap: float) -> Iterator[Footprint]:
    """Free places side by side and facing one way, as a unit is deployed. Each rank hides the feet of the next."""
    angle, first, gap = rng.uniform(0, 360), rng.uniform(60, TILE_MM - 60, 2), least_gap + rng.uniform(0.5, 6)
    stagger, files = rng.choice([0, 0.5]), int(rng.integers(3, 7))
    for rank, file in product(range(3), range(files)):
        step = np.multiply((-rank, file - files // 2 + rank % 2 * stagger), (base.length + gap, base.width + gap))
        x, y = first + turned(angle)[:2, :2] @ step + rng.normal(0, gap / 5, 2)
        if place := _claimed(layout, Footprint(base, x, y, angle + rng.normal(0, gap)), upstairs=False):
            yield place


def _stand(layout: Layout, thing: Thing, place: Footprint, flat: bool = False) -> None:
    layout.models.append(Model(place, placed(thing, (*place.centre, place.z), place.angle), flat))


def add_unit(rng: Generator, layout: Layout, livery: Livery, base: Base, mat: Mat) -> None:
    sculpt = _any_sculpt(rng, base)
    around, ground = None, any_paint(rng, mat.picture[::16, ::16].mean(axis=(0, 1)))
    if layout.grounds and base.width < _SMALL_MM and rng.random() < _ON_TERRAIN:
        around, ground = layout.grounds[rng.integers(len(layout.grounds))]
    livery, sculpt = _any_basing(rng, livery, sculpt, ground), _any_build(rng, sculpt, base)
    tray = _any_tray(rng, livery, base) if base.round and base.width < _SMALL_MM and rng.random() < 0.28 else None
    counters = base.round and base.width < 52 and rng.random() < 0.06
    # Some stand alone, or whatever does would be taken for clutter.
    wanted = 1 if rng.random() < 0.2 else int(rng.integers(3, 16) * min(1, 30 / base.length) ** 1.3) + 1
    least_gap = (tray.across - base.width) * rng.uniform(0, 0.7) if tray else 0
    places = _places(rng, layout, base, wanted, least_gap, around)
    if around is None and wanted > 1 and rng.random() < _IN_RANKS:
        places, wanted = _in_ranks(rng, layout, base, least_gap), wanted + 2
    for place in islice(places, wanted):
        if tray:
            _add_socket(rng, layout, tray, place, livery, sculpt)
        elif base.hull and base.length / base.width not in (1, 2):
            _stand(layout, miniatures.vehicle(rng, livery, base), place)
        elif counters:
            _stand(layout, miniatures.counter(rng, livery.armour, base.width), place, flat=True)
        else:
            _stand(layout, miniatures.miniature(rng, livery, base, sculpt), place)


def _add_socket(rng: Generator, layout: Layout, tray: _Tray, place: Footprint, livery: Livery, sculpt: Sculpt) -> None:
    (x, y), across = place.centre, place.base.width
    layout.new.append([standing(drum(1), (x, y, place.z), (tray.across, tray.across, tray.height), tray.paint)])
    if rng.random() < 0.12:  # an empty one
        shaded = Paint.plain(*np.multiply(tray.paint.colour, 0.75))
        layout.new.append([standing(drum(1), (x, y, place.z + tray.height), (across, across, 0.1), shaded)])
    else:
        _stand(layout, miniatures.miniature(rng, livery, place.base, sculpt), replace(place, z=place.z + tray.floor))


def _dark_and_pale(rng: Generator) -> list[Array]:
    dark = any_colour(rng) * rng.uniform(0.02, 0.35) + 0.04
    pale = [_WOOD * rng.uniform(0.7, 1.25), any_colour(rng, 0.3) * 0.3 + 0.65, any_colour(rng)][rng.integers(3)]
    return [dark, pale]


def add_playing_pieces(rng: Generator, layout: Layout) -> None:
    """Two sides' chessmen or draughts, roughly on a grid."""
    paints = [any_paint(rng, colour) for colour in _dark_and_pale(rng)]
    pitch, filled, counters = rng.uniform(40, 62), rng.uniform(0.3, 0.9), rng.random() < 0.3
    grid = np.array(list(product(np.arange(-4, 5) * pitch, repeat=2))) @ turned(rng.uniform(0, 90))[:2, :2]
    for spot in grid + TILE_MM / 2:
        across = float(np.clip(pitch * rng.uniform(0.5, 0.78), 23, 42))
        x, y = spot + rng.uniform(-1, 1, 2) * (pitch - across) / 2.9
        if min(x, y) > 0 and max(x, y) < TILE_MM and rng.random() < filled:
            thing = (miniatures.counter if counters else creatures.chessman)(rng, paints[rng.integers(2)], across)
            _stand(layout, thing, Footprint(Base(across, across), x, y, rng.uniform(0, 360)), flat=counters)
