"""Ruins of many plans, each built around the origin."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from numpy.random import Generator

from hardware.virtual.miniatures import any_paint
from hardware.virtual.solids import BOX, Paint, Prism, Solid, Thing, ball, placed, standing
from tabletop.shapes import Array

_PLATE_MM, _SLAB_MM = 3, 4
_AXES = np.eye(2)


@dataclass
class Ruin:
    size: Array
    plate: Thing = field(default_factory=list)  # and the rubble on it
    masonry: Thing = field(default_factory=list)
    slabs: Thing = field(default_factory=list)
    walls: list[Array] = field(default_factory=list)  # the two ends of each, on the ground


@dataclass(frozen=True)
class _Style:
    stone: Paint
    boards: Paint
    thick: float
    storey: float  # from one floor to the next
    bay: float  # the length of wall that has one height
    ragged: float
    windows: bool
    buttresses: bool
    seams: float | None  # between planks, and between courses of stone


def _shaded(paint: Paint, shade: float) -> Paint:
    return replace(paint, colour=np.multiply(paint.colour, shade), mottle=np.multiply(paint.mottle, shade))


def _any_style(rng: Generator, ground: Paint) -> _Style:
    grey = any_paint(rng, rng.uniform(0.2, 0.8) * rng.uniform(0.88, 1.12, 3))
    stone = [grey, any_paint(rng), ground][rng.choice(3, p=[0.55, 0.3, 0.15])]
    boards = [stone, any_paint(rng), ground][rng.choice(3, p=[0.62, 0.2, 0.18])]
    thick, storey, bay, ragged = rng.uniform((3, 50, 10, 0), (11, 90, 36, 32))
    seams = rng.uniform(10, 28) if rng.random() < 0.5 else None
    windows, buttresses = rng.random() < 0.55, rng.random() < 0.25
    return _Style(stone, boards, thick, storey, bay, ragged, windows, buttresses, seams)


def _bay(rng: Generator, style: _Style, run: float, tall: float, window: bool) -> Thing:
    """Along x."""
    stone = _shaded(style.stone, rng.uniform(0.92, 1.05))
    parts = [standing(BOX, (0, 0, 0), (run, style.thick, tall), stone)]
    if window:
        sills = [z for z in (np.arange(3) + 0.35) * style.storey if z + style.storey * 0.45 < tall]
        spans = zip([0, *np.add(sills, style.storey * 0.4)], [*sills, tall], strict=True)
        parts = [standing(BOX, (0, 0, low), (run, style.thick, high - low), stone) for low, high in spans]
    elif style.buttresses:
        parts.append(standing(BOX, (0, 0, 0), (6, style.thick + 9, tall * 0.9), stone))
    return parts


def _add_wall(rng: Generator, ruin: Ruin, style: _Style, ends: Array, level_mm: float, tall: float) -> None:
    """It has its full height for the first `level_mm`, and then falls away."""
    length, (dx, dy) = float(np.linalg.norm(ends[1] - ends[0])), ends[1] - ends[0]
    count, fall, heading = max(int(length / style.bay), 2), rng.uniform(0.1, 0.9), np.degrees(np.arctan2(dy, dx))
    for index, along in enumerate((np.arange(count) + 0.5) / count):
        broken = max(along * length - level_mm, 0) / max(length - level_mm, 1)
        height = tall * (1 - fall * broken) + rng.uniform(0, style.ragged)
        bay = _bay(rng, style, length / count, height, style.windows and index % 2 == 1)
        ruin.masonry += placed(bay, (*(ends[0] + along * np.array([dx, dy])), _PLATE_MM), heading)
    if style.seams and level_mm:
        middle, mortar = ends[0] + (ends[1] - ends[0]) * level_mm / length / 2, _shaded(style.stone, 0.65)
        for z in np.arange(style.seams, tall, style.seams):
            ruin.masonry.append(standing(BOX, (*middle, z), (level_mm, style.thick + 0.3, 1.5), mortar, heading))
    ruin.walls.append(ends)


def _add_floor(rng: Generator, ruin: Ruin, style: _Style, corner: Array, span: Array, height: float) -> None:
    """`span` leads from the corner, and is negative where it leads towards less."""
    cut = rng.uniform(0.1, 0.8, 2) if rng.random() < 0.4 else np.ones(2)
    shape = shapely.MultiPoint(np.array([(0, 0), (1, 0), (1, cut[0]), (cut[1], 1), (0, 1)]) * span).convex_hull
    outline = np.array(shapely.orient_polygons(shape).exterior.coords[:-1])
    middle = np.array([*corner, height - _SLAB_MM / 2])
    ruin.slabs.append(Solid(Prism(outline), middle, np.diag([1, 1, _SLAB_MM / 2]), style.boards))
    if style.seams:
        for y in np.arange(style.seams, abs(span[1]), style.seams) * np.sign(span[1]):
            seam = shapely.LineString([(0, y), (span[0], y)]) & shape
            foot = (*(corner + seam.centroid.coords[0]), height)
            ruin.slabs.append(standing(BOX, foot, (seam.length, 1.5, 0.1), _shaded(style.boards, 0.7)))


def _add_corner(rng: Generator, ruin: Ruin, style: _Style, towards: Array, reach: float) -> None:
    """Two walls and the floors between them, in the corner of the plate that lies `towards` and over `reach` of it."""
    corner = towards * (ruin.size / 2 - rng.uniform(4, 16))
    room = -towards * (ruin.size - 22) * (reach, 1)
    span, levels = room * rng.uniform((0.3, 0.5), (0.7, 1)), int(rng.choice([0, 1, 2], p=[0.3, 0.55, 0.15]))
    tall = levels * style.storey + rng.uniform(0, 35) if levels else rng.uniform(15, 100)
    for axis in (0, 1):
        run = min(abs(span[axis]) * rng.uniform(1, 1.8), abs(room[axis]))
        ends = np.array([corner, corner - towards * _AXES[axis] * run])
        _add_wall(rng, ruin, style, ends, abs(span[axis]) * (1 if levels else rng.random()), tall)
    if rng.random() < 0.15:  # a third side
        far = corner + span * _AXES[1]
        _add_wall(rng, ruin, style, np.array([far, far + span * _AXES[0]]), abs(span[0]) * rng.random(), tall)
    for level in range(levels):
        _add_floor(rng, ruin, style, corner, span * rng.uniform(0.65, 1, 2) ** level, (level + 1) * style.storey)


def any_ruin(rng: Generator, mat_colour: Array) -> Ruin:
    ruin = Ruin(np.array([rng.uniform(130, 320), rng.uniform(90, 180)]))
    ground = any_paint(rng, mat_colour * rng.uniform(0.6, 1.2, 3) if rng.random() < 0.35 else None)
    if rng.random() < 0.5:  # in broad blotches
        ground = replace(ground, grain_mm=rng.uniform(6, 30))
    style, towards = _any_style(rng, ground), rng.choice([-1, 1], 2)
    if rng.random() < 0.9:
        ruin.plate.append(standing(BOX, (0, 0, 0), (*ruin.size, _PLATE_MM), ground))
    for _ in range(rng.choice([0, 0, 4, 12])):
        ruin.plate.append(ball((*rng.uniform(-0.42, 0.42, 2) * ruin.size, 2), rng.uniform(4, 16), style.stone))
    corners = [towards, -towards] if ruin.size[0] > 220 and rng.random() < 0.25 else [towards]
    for each in corners:
        _add_corner(rng, ruin, style, each, 1 / len(corners))
    return ruin
