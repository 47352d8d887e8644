"""Random patches of virtual table, photographed with and without their models, and the truth about them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import cv2
import numpy as np
import shapely
from numpy.random import Generator
from shapely import affinity

from calibration.shapes import Array, Base, Footprint
from hardware.virtual import clutter, miniatures
from hardware.virtual.lens import View
from hardware.virtual.mats import Mat, any_mat, clouds
from hardware.virtual.miniatures import Livery, any_livery, any_paint
from hardware.virtual.render import Lamp, photographed, render
from hardware.virtual.scenery import SCENERY
from hardware.virtual.solids import Paint, Thing, drum, placed, standing

TILE_MM = 256
_FINE = 1.5  # rays per millimetre
_FINE_PX = int(TILE_MM * _FINE)


@dataclass(frozen=True)
class Tile:
    """Pictures at one pixel per millimetre; footprints as they appear on the table plane."""

    picture: Array
    reference: Array
    masks: Array  # cover, footing and arm, 0 to 255
    eye: Array
    footprints: list[Footprint]
    in_view: list[float]


@dataclass
class _Layout:
    lasting: list[Thing] = field(default_factory=list)  # in both pictures
    gone: list[Thing] = field(default_factory=list)  # in the reference only
    new: list[Thing] = field(default_factory=list)
    footings: list[shapely.Polygon] = field(default_factory=list)
    floors: list[tuple[shapely.Polygon, float]] = field(default_factory=list)
    taken: list[shapely.Polygon] = field(default_factory=list)
    models: list[tuple[Footprint, Thing]] = field(default_factory=list)

    def floor_under(self, outline: shapely.Polygon) -> float | None:
        """None where the spot is taken, or straddles an edge."""
        if shapely.intersects(outline, self.taken).any():
            return None
        under = [(floor, height) for floor, height in self.floors if floor.intersects(outline)]
        return next((height if floor.contains(outline) else None for floor, height in under), 0)


def _add_terrain(rng: Generator, layout: _Layout, mat_colour: Array) -> None:
    side = any_paint(rng) if rng.random() < 0.6 else any_paint(rng, np.full(3, rng.uniform(0.25, 0.6)))
    top = [side, any_paint(rng), any_paint(rng, mat_colour * rng.uniform(0.7, 1.2, 3))][rng.integers(3)]
    size = (rng.uniform(90, 230), rng.uniform(70, 150))
    piece = SCENERY[rng.integers(len(SCENERY))](rng, size, rng.uniform(20, 95), side, top)
    (x, y), angle = rng.uniform(20, TILE_MM - 20, 2), rng.uniform(0, 360)
    outline = affinity.translate(affinity.rotate(shapely.Polygon(piece.outline), angle, (0, 0)), x, y)
    if any(outline.intersects(floor) for floor, _ in layout.floors):
        return
    thing, fate = placed(piece.solids, (x, y, 0), angle), rng.random()
    if fate < 0.07:
        layout.gone.append(thing)
        return
    if fate < 0.6:
        layout.new.append(thing)
        layout.footings.append(outline)
    else:
        layout.lasting.append(thing)
    layout.floors.append((outline, piece.height))
    layout.taken += [shapely.MultiPoint(solid.corners[:, :2]).convex_hull for solid in thing[2:]]


def _any_base(rng: Generator) -> Base:
    kind = rng.random()
    if kind < 0.46:
        across = rng.uniform(22, 43)
    elif kind < 0.55:
        across = float(np.exp(rng.uniform(np.log(43), np.log(110))))
    elif kind < 0.69:
        length = rng.uniform(55, 115)
        return Base(length, length / (rng.uniform(1.3, 1.9) if rng.random() < 0.85 else 2.8))
    elif kind < 0.72:
        width = rng.uniform(20, 50)
        return Base(width * rng.choice([1, 1, 2]), width, hull=True)
    else:
        length = rng.uniform(26, 60) if rng.random() < 0.5 else rng.uniform(60, 150)
        return Base(length, length / rng.uniform(1.25, 1.9), hull=True)
    return Base(across, across)


def _add_unit(rng: Generator, layout: _Layout, livery: Livery, base: Base, mat: Mat) -> None:
    style = rng.random()
    sculpt = miniatures.trooper if style < 0.42 else miniatures.spirit if style < 0.58 else miniatures.stand
    if sculpt is miniatures.stand and rng.random() < 0.8:  # small-scale games use thin bases
        livery = replace(livery, base_height=rng.uniform(1.2, 2.6), bevel=rng.uniform(0.1, 0.9))
    looseness = rng.choice([0.3, 0.3, 4, 25, 60])
    tray = base.round and base.width < 43 and rng.random() < 0.2
    tray_paint = livery.rim if rng.random() < 0.6 else any_paint(rng)
    spots = [footprint for footprint, _ in layout.models[-3:]] if rng.random() < 0.5 else []
    wanted, count = int(rng.integers(3, 16) * min(1, 30 / base.length) ** 1.3) + 1, 0
    if rng.random() < 0.25:  # or whatever stands alone would be taken for clutter
        wanted, spots = 1, []
    for _ in range(wanted * 6):
        centre = rng.uniform(30, TILE_MM - 30, 2)
        if spots:
            beside, turn = spots[rng.integers(len(spots))], rng.uniform(0, 2 * np.pi)
            apart = (beside.base.width + rng.uniform(base.width, base.length)) / 2 + rng.uniform(0.05, looseness)
            centre = beside.centre + apart * np.array([np.cos(turn), np.sin(turn)])
        footprint = Footprint(base, float(centre[0]), float(centre[1]), rng.uniform(0, 360))
        outline = shapely.Polygon(footprint.rim(24))
        floor = layout.floor_under(outline)
        if floor is None or not (centre.min() > -10 and centre.max() < TILE_MM + 10):
            continue
        layout.taken.append(outline)
        spots.append(footprint)
        if tray:
            plate = standing(drum(1), (*centre, floor), (base.width + 7, base.width + 7, 1.5), tray_paint)
            layout.new.append([plate])
            floor += 1.5
            if rng.random() < 0.15:  # an empty socket
                socket = Paint.plain(*np.multiply(tray_paint.colour, 0.75))
                layout.new.append([standing(drum(1), (*centre, floor), (base.width, base.width, 0.1), socket)])
                continue
        if base.hull and base.length / base.width not in (1, 2):
            thing = miniatures.vehicle(rng, livery, base)
        elif base.round and base.width < 52 and style > 0.75:
            ground = mat.colour_at(centre[:1, None], centre[1:, None])[0, 0] * rng.uniform(0.9, 1.1, 3)
            ground = np.minimum(ground * np.exp(rng.normal(-0.15, 0.35)), 1)
            thing = miniatures.counter(rng, livery.armour if looseness == 4 else any_paint(rng, ground), base.width)
        else:
            thing = miniatures.miniature(rng, livery, base, sculpt)
        layout.models.append((replace(footprint, z=floor), placed(thing, (*centre, floor), footprint.angle)))
        if (count := count + 1) == wanted:
            return


def _add_clutter(rng: Generator, layout: _Layout) -> None:
    make = clutter.CLUTTER[rng.choice(6, p=[0.46, 0.17, 0.13, 0.11, 0.1, 0.03])]
    thing = placed(make(rng), (*rng.uniform(0, TILE_MM, 2), 0), rng.uniform(0, 360))
    outline = shapely.MultiPoint(thing[0].corners[:, :2]).convex_hull
    # Models do stand on flat things, such as objective discs.
    if layout.floor_under(outline) == 0 or (make is clutter.token and rng.random() < 0.4):
        (layout.gone if rng.random() < 0.08 else layout.new).append(thing)


def _through_a_camera(
    rng: Generator, picture: Array, px_per_mm: float, blur_px: float, noise: float, sharpening: float
) -> Array:
    side = int(TILE_MM * px_per_mm)
    sensed = cv2.resize(photographed(picture, blur_px * _FINE / px_per_mm), (side, side)).astype(np.float32)
    sensed += noise * rng.standard_normal(sensed.shape, np.float32)
    sensed += sharpening * (sensed - cv2.GaussianBlur(sensed, (0, 0), 1.3))
    quality = (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 96)))
    stored = cv2.imdecode(cv2.imencode(".jpg", np.clip(sensed, 0, 255).astype(np.uint8), quality)[1], cv2.IMREAD_COLOR)
    assert stored is not None
    return cv2.resize(stored, (TILE_MM, TILE_MM), interpolation=cv2.INTER_CUBIC)


def _view(eye: Array) -> View:
    axis = (np.arange(_FINE_PX, dtype=np.float32) + 0.5) / _FINE - 0.5
    return View(eye, np.array(np.meshgrid(axis, axis)), lambda points: (_on_table(points, eye) + 0.5) * _FINE - 0.5)


def _on_table(points: Array, eye: Array) -> Array:
    return np.asarray(eye[:2] + (points[:, :2] - eye[:2]) * eye[2] / (eye[2] - points[:, 2:]))


def _any_lamps(rng: Generator) -> list[Lamp]:
    strengths = rng.dirichlet(np.ones(rng.integers(1, 3))) * rng.uniform(0.2, 0.75)
    return [Lamp((rng.normal(0, 0.4), rng.normal(0, 0.4)), float(share), rng.uniform(0.6, 7)) for share in strengths]


def make_tile(seed: int) -> Tile:
    rng = np.random.default_rng(seed)
    mat = any_mat(rng, (TILE_MM, TILE_MM), _FINE)
    mat_colour, layout = mat.picture.mean(axis=(0, 1)), _Layout()
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 3])):
        _add_terrain(rng, layout, mat_colour)
    livery = any_livery(rng, mat_colour)
    # Large models go down first, while there is room.
    for base in sorted((_any_base(rng) for _ in range(rng.choice([0, 2, 3, 4, 5, 6]))), reverse=True):
        livery = livery if rng.random() < 0.4 else any_livery(rng, mat_colour)
        _add_unit(rng, layout, livery, base, mat)
    for _ in range(rng.choice([0, 3, 6, 10])):
        _add_clutter(rng, layout)
    arms = []
    if rng.random() < 0.1:
        skin = any_paint(rng, np.array([0.62, 0.72, 0.92]) * rng.uniform(0.25, 1.05) * rng.uniform(0.9, 1.1, 3))
        hand = (*rng.uniform(0, TILE_MM, 2), rng.uniform(25, 90))
        arms = [
            clutter.arm(hand, rng.uniform(0, 360), skin, any_paint(rng), rng.uniform(110, 400), rng.uniform(0.5, 2))
        ]

    height, bearing, lean = rng.uniform(550, 2000), rng.uniform(0, 2 * np.pi), rng.beta(1.8, 2.4) * 0.9
    eye = np.array([*(TILE_MM / 2 + lean * height * np.array([np.cos(bearing), np.sin(bearing)])), height])
    view, lamps = _view(eye), _any_lamps(rng)
    now = render(view, mat, [thing for _, thing in layout.models] + layout.new + arms + layout.lasting, lamps)
    before = render(view, mat, layout.lasting + layout.gone, lamps if rng.random() < 0.8 else _any_lamps(rng)).picture
    exposure = np.float32(np.clip(rng.uniform(0.55, 1) / np.percentile(before[::8, ::8], 95), 1, 1.8))
    before *= exposure
    # Light changes, someone's shadow falls, and no two pictures line up exactly.
    shadow = np.clip(clouds(rng, before.shape, 200, 1) * rng.uniform(0.5, 6), 0, 1) * rng.choice([0, 0, 0.2, 0.45])
    lit = now.picture * exposure * (1 - shadow[..., None]) * (rng.normal(1, 0.07) * rng.normal(1, 0.025, 3))
    slip = np.column_stack([np.eye(2), rng.normal(0, rng.choice([0.1, 0.3, 0.8]), 2)])
    before = cv2.warpAffine(before, slip, before.shape[:2], borderMode=cv2.BORDER_REFLECT)
    camera = (float(np.exp(rng.uniform(np.log(0.65), np.log(2)))), rng.uniform(0.45, 1), rng.uniform(0.5, 5))
    sharpening = rng.choice([0, 1.2]) * rng.random()
    if rng.random() < 0.25:  # a lamp's sheen veils the mat, and less so what stands on it
        sheen = np.clip(clouds(rng, before.shape, 300, 1) + 0.7, 0, 2)[..., None] * rng.uniform(0, 0.05)
        on_models = np.where(now.thing[..., None] >= 0, rng.random(), 1)
        before, lit = np.sqrt(before**2 + sheen).astype(np.float32), np.sqrt(lit**2 + sheen * on_models)

    first_arm = len(layout.models) + len(layout.new)
    footing = np.zeros(now.thing.shape, np.uint8)
    for outline in layout.footings:
        corners = (np.array(outline.exterior.coords) + 0.5) * _FINE - 0.5
        cv2.fillPoly(footing, [np.rint(corners * 16).astype(np.int32)], (1,), shift=4)
    cover = (now.thing >= 0) & (now.thing < first_arm + len(arms))
    masks = np.dstack([cover, footing, cover & (now.thing == first_arm)]).astype(np.uint8) * 255
    return Tile(
        _through_a_camera(rng, lit.astype(np.float32), *camera, sharpening),
        _through_a_camera(rng, before, *camera, sharpening),
        cv2.resize(masks, (TILE_MM, TILE_MM), interpolation=cv2.INTER_AREA),
        eye,
        [_as_seen(footprint, eye) for footprint, _ in layout.models],
        [_in_view(footprint, view, now.thing == index) for index, (footprint, _) in enumerate(layout.models)],
    )


def _as_seen(footprint: Footprint, eye: Array) -> Footprint:
    scale, base = eye[2] / (eye[2] - footprint.z), footprint.base
    x, y = _on_table(np.array([[*footprint.centre, footprint.z]]), eye)[0]
    return Footprint(Base(base.length * scale, base.width * scale, base.hull), x, y, footprint.angle)


def _in_view(footprint: Footprint, view: View, shown: Array) -> float:
    """The share of the base's outer part that nothing else hides."""
    ring = (footprint.rim(32) - footprint.centre) * 0.8 + footprint.centre
    column, row = np.rint(view.to_pixels(np.column_stack([ring, np.full(32, footprint.z + 3)]))).astype(int).T
    return float(shown[np.clip(row, 0, _FINE_PX - 1), np.clip(column, 0, _FINE_PX - 1)].mean())
