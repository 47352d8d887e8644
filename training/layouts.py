"""What stands on one random patch of virtual table."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from numpy.random import Generator

from calibration.shapes import Array, Base, Footprint
from hardware.virtual import clutter, creatures, miniatures
from hardware.virtual.mats import Mat, any_colour, any_mat, plain_cloth
from hardware.virtual.miniatures import Livery, Sculpt, any_livery, any_paint
from hardware.virtual.scenery import SCENERY, ruin, storeyed_ruin
from hardware.virtual.solids import Paint, Thing, drum, placed, standing, turned

TILE_MM = 256


@dataclass(frozen=True)
class Model:
    footprint: Footprint
    thing: Thing
    flat: bool = False


@dataclass
class Layout:
    lasting: list[Thing] = field(default_factory=list)  # in both pictures
    gone: list[Thing] = field(default_factory=list)  # in the reference only
    new: list[Thing] = field(default_factory=list)
    footings: list[shapely.Polygon] = field(default_factory=list)
    floors: list[tuple[shapely.Polygon, float]] = field(default_factory=list)
    taken: list[shapely.Polygon] = field(default_factory=list)
    models: list[Model] = field(default_factory=list)
    storeys: list[tuple[shapely.Polygon, float]] = field(default_factory=list)
    walls: list[shapely.LineString] = field(default_factory=list)
    markers: list[Array] = field(default_factory=list)  # printed circles, which a base on them can be mistaken for

    def floor_under(self, outline: shapely.Polygon, upstairs: bool = False) -> float | None:
        """None where the spot is taken, or straddles an edge."""
        if shapely.intersects(outline, self.taken).any():
            return None
        if upstairs and (above := [height for floor, height in self.storeys if floor.contains(outline)]):
            return max(above)
        under = [(floor, height) for floor, height in self.floors if floor.intersects(outline)]
        return next((height if floor.contains(outline) else None for floor, height in under), 0)


def _add_terrain(rng: Generator, layout: Layout, mat_colour: Array) -> None:
    side = any_paint(rng) if rng.random() < 0.6 else any_paint(rng, np.full(3, rng.uniform(0.25, 0.6)))
    top = [side, any_paint(rng), any_paint(rng, mat_colour * rng.uniform(0.7, 1.2, 3))][rng.integers(3)]
    size = (rng.uniform(90, 230), rng.uniform(70, 150))
    if rng.random() < 0.35:
        piece = storeyed_ruin(rng, (size[0] + 70, size[1] + 20), rng.uniform(55, 90), side, top)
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
    obstacles = thing[2 : len(thing) - len(piece.storeys)]
    layout.taken += [shapely.MultiPoint(solid.corners[:, :2]).convex_hull for solid in obstacles]
    layout.storeys += [(shapely.Polygon(on_tile(storey.outline)), storey.height) for storey in piece.storeys]
    layout.walls += [shapely.LineString(on_tile(ends)) for ends in piece.walls]


def _any_base(rng: Generator) -> Base:
    kind = rng.random()
    if kind < 0.45:
        across = rng.uniform(22, 43)
    elif kind < 0.6:
        across = float(np.exp(rng.uniform(np.log(43), np.log(110))))
    elif kind < 0.77:
        length = rng.uniform(55, 115)
        return Base(length, length / (rng.uniform(1.3, 1.9) if rng.random() < 0.85 else 2.8))
    elif kind < 0.79:
        width = rng.uniform(20, 50)
        return Base(width * rng.choice([1, 1, 2]), width, hull=True)
    else:
        length = rng.uniform(26, 60) if rng.random() < 0.5 else rng.uniform(60, 150)
        return Base(length, length / rng.uniform(1.25, 1.9), hull=True)
    return Base(across, across)


def _any_sculpt(rng: Generator, base: Base) -> Sculpt:
    sculpts: list[Sculpt] = [miniatures.trooper, miniatures.spirit, miniatures.stand, creatures.crawler]
    sculpts += [creatures.monster, creatures.walker, creatures.rider, creatures.laden]
    if base.length > base.width * 1.25:
        shares = [0.3, 0, 0, 0.17, 0.08, 0.17, 0.28, 0]
    elif base.width > 43:
        shares = [0.15, 0.07, 0.03, 0.15, 0.4, 0.2, 0, 0]
    else:
        shares = [0.25, 0.08, 0.19, 0.19, 0.01, 0.01, 0, 0.27]
    return sculpts[rng.choice(len(sculpts), p=shares)]


def _add_unit(rng: Generator, layout: Layout, livery: Livery, base: Base, mat: Mat) -> None:
    sculpt, upstairs = _any_sculpt(rng, base), rng.random() < 0.7
    stand_in = str(rng.choice(["counter", "pawn", ""], p=[0.15, 0.08, 0.77])) if base.round and base.width < 52 else ""
    if sculpt is miniatures.stand and rng.random() < 0.8:  # small-scale games use thin bases
        livery = replace(livery, base_height=rng.uniform(1.2, 2.6), bevel=rng.uniform(0.1, 0.9))
    if rng.random() < 0.35:  # painted earth or grass all over, with no dark rim to give it away
        like_mat = mat.picture[::16, ::16].mean(axis=(0, 1)) * rng.uniform(0.7, 1.25, 3)
        ground = any_paint(rng, like_mat if rng.random() < 0.5 else None)
        livery = replace(livery, basing=ground, rim=Paint.plain(*np.multiply(ground.colour, rng.uniform(0.6, 1))))
    looseness = rng.choice([0.3, 0.3, 4, 25, 60])
    tray = base.round and base.width < 43 and rng.random() < 0.3
    wood = any_paint(rng, np.array([0.35, 0.55, 0.75]) * rng.uniform(0.5, 1.15))
    tray_paint = [livery.rim, any_paint(rng), replace(wood, relief=0)][rng.integers(3)]
    if tray and rng.random() < 0.35:  # rims in the colour of their tray
        livery = replace(livery, rim=Paint.plain(*np.multiply(tray_paint.colour, rng.uniform(0.7, 1))))
    tray_across, tray_height = base.width + rng.uniform(4, 14), rng.uniform(1.2, 2.6)
    spots = [model.footprint for model in layout.models[-3:]] if rng.random() < 0.5 else []
    wanted, count = int(rng.integers(3, 16) * min(1, 30 / base.length) ** 1.3) + 1, 0
    if rng.random() < 0.25:  # or whatever stands alone would be taken for clutter
        wanted, spots = 1, []
    for _ in range(wanted * 6):
        centre = rng.uniform(30, TILE_MM - 30, 2)
        if layout.markers:
            centre = layout.markers.pop() + rng.normal(0, 8, 2)
        elif spots:
            beside, turn = spots[rng.integers(len(spots))], rng.uniform(0, 2 * np.pi)
            apart = (beside.base.width + rng.uniform(base.width, base.length)) / 2 + rng.uniform(0.05, looseness)
            centre = beside.centre + apart * np.array([np.cos(turn), np.sin(turn)])
        footprint = Footprint(base, float(centre[0]), float(centre[1]), rng.uniform(0, 360))
        outline = shapely.Polygon(footprint.rim(24))
        floor = layout.floor_under(outline, upstairs)
        if floor is None or not (centre.min() > -10 and centre.max() < TILE_MM + 10):
            continue
        layout.taken.append(outline)
        spots.append(footprint)
        if tray:
            plate = standing(drum(1), (*centre, floor), (tray_across, tray_across, tray_height), tray_paint)
            layout.new.append([plate])
            floor += tray_height
            if rng.random() < 0.15:  # an empty socket
                socket = Paint.plain(*np.multiply(tray_paint.colour, 0.75))
                layout.new.append([standing(drum(1), (*centre, floor), (base.width, base.width, 0.1), socket)])
                continue
        if base.hull and base.length / base.width not in (1, 2):
            thing = miniatures.vehicle(rng, livery, base)
        elif stand_in:
            ground = mat.colour_at(centre[:1, None], centre[1:, None])[0, 0] * rng.uniform(0.9, 1.1, 3)
            ground = np.minimum(ground * np.exp(rng.normal(-0.15, 0.35)), 1)
            make = miniatures.counter if stand_in == "counter" else creatures.pawn
            thing = make(rng, livery.armour if looseness == 4 else any_paint(rng, ground), base.width)
        else:
            thing = miniatures.miniature(rng, livery, base, sculpt)
        thing = placed(thing, (*centre, floor), footprint.angle)
        layout.models.append(Model(replace(footprint, z=floor), thing, flat=stand_in == "counter"))
        if (count := count + 1) == wanted:
            return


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


def any_layout(rng: Generator, mat: Mat) -> Layout:
    mat_colour, layout = mat.picture.mean(axis=(0, 1)), Layout()
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 3])):
        _add_terrain(rng, layout, mat_colour)
    if not layout.floors and rng.random() < 0.25:
        _add_objective_mat(rng, layout)
    livery = any_livery(rng, mat_colour)
    # Large models go down first, while there is room.
    for base in sorted((_any_base(rng) for _ in range(rng.choice([0, 2, 3, 4, 5, 6]))), reverse=True):
        livery = livery if rng.random() < 0.4 else any_livery(rng, mat_colour)
        _add_unit(rng, layout, livery, base, mat)
    for _ in range(rng.choice([0, 2, 4, 6])):
        _add_token(rng, layout)
    for _ in range(rng.choice([0, 0, 0, 5])):
        _add_casualty(rng, layout, livery)
    for _ in range(rng.choice([0, 3, 6, 10])):
        _add_clutter(rng, layout)
    return layout
