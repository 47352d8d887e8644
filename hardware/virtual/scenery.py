"""Terrain pieces, each built around the origin."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import shapely
from numpy.random import Generator

from hardware.virtual.solids import BALL, BOX, Paint, Prism, Solid, Thing, ball, drum, limb, standing
from tabletop.shapes import Array


@dataclass(frozen=True)
class Storey:
    outline: Array
    height: float


@dataclass(frozen=True)
class Scenery:
    """`height` is that of the surface which models stand on, or of the top."""

    kind: str
    solids: Thing
    outline: Array
    height: float
    storeys: tuple[Storey, ...] = ()  # upper floors, whose slabs are the last of the solids
    walls: tuple[Array, ...] = ()  # the two ends of each, on the ground


def _rectangle(length: float, width: float) -> Array:
    return np.asarray(BOX.corners[:4, :2] * (length / 2, width / 2))


def _blob(rng: Generator, length: float, width: float) -> Array:
    turn = np.arange(18) * np.pi / 9
    out = 1 + sum(rng.uniform(0, 0.09) * np.cos(lobes * turn + rng.uniform(0, 6)) for lobes in (2, 3, 5))
    points = np.column_stack([np.cos(turn) * length / 2 * out, np.sin(turn) * width / 2 * out])
    return np.array(shapely.orient_polygons(shapely.MultiPoint(points).convex_hull).exterior.coords[:-1])


def _slab(outline: Array, height: float, side: Paint, top: Paint, taper: float = 1) -> Thing:
    return [
        Solid(Prism(outline, taper), np.array([0, 0, height / 2]), np.diag([1, 1, height / 2]), side),
        Solid(Prism(outline * taper), np.array([0, 0, height]), np.diag([1, 1, 0.05]), top),
    ]


def hill(rng: Generator, size: tuple[float, float], height: float, side: Paint, top: Paint) -> Scenery:
    outline = _blob(rng, *size)
    return Scenery("hill", _slab(outline, height, side, top, rng.choice([1, 1, 0.9, 0.8])), outline, height)


def structure(rng: Generator, size: tuple[float, float], height: float, side: Paint, top: Paint) -> Scenery:
    solids = _slab(_rectangle(*size), height, side, top)
    for _ in range(rng.integers(5)):
        foot, across = (*rng.uniform(-0.3, 0.3, 2) * size, height), rng.uniform(10, 34)
        solids.append(standing(BOX if rng.random() < 0.6 else drum(1), foot, (across, across, 4), side))
    return Scenery("structure", solids, _rectangle(*size), height)


def barricade(rng: Generator, size: tuple[float, float], height: float, side: Paint, top: Paint) -> Scenery:
    outline = _rectangle(size[0], rng.uniform(7, 20))
    return Scenery("barricade", _slab(outline, height * 0.7, side, top), outline, height * 0.7)


def ruin(rng: Generator, size: tuple[float, float], height: float, side: Paint, top: Paint) -> Scenery:
    """Two broken walls at the corner of a thin plate."""
    solids = _slab(_rectangle(*size), 3, side, top)
    corner, steps, thick = np.divide(size, -2) + rng.uniform(4, 12), int(rng.integers(2, 8)), rng.uniform(4, 8)
    walls = []
    for axis in (0, 1):
        run = size[axis] * rng.uniform(0.55, 0.9) / steps
        walls.append(np.array([corner, corner + np.eye(2)[axis] * run * steps]))
        for step in range(steps):
            foot = corner + np.eye(2)[axis] * run * (step + 0.5)
            tall = height * (1 - step / steps * rng.uniform(0.6, 1)) + 10
            solids.append(standing(BOX, (*foot, 3), (run, thick, tall), side, 90 * axis))
    solids += [ball((*rng.uniform(-0.4, 0.4, 2) * size, 3), rng.uniform(3, 10), side) for _ in range(rng.integers(9))]
    return Scenery("ruin", solids, _rectangle(*size), 3, walls=tuple(walls))


def storeyed_ruin(rng: Generator, size: tuple[float, float], height: float, side: Paint, top: Paint) -> Scenery:
    """Two walls on a plate, with a floor at `height` in their corner, and sometimes a smaller one over that."""
    solids, thick = _slab(_rectangle(*size), 3, top, top), rng.uniform(4, 8)
    corner, span = np.divide(size, -2) + rng.uniform(3, 10), np.multiply(size, rng.uniform((0.35, 0.55), (0.65, 0.9)))
    levels = [height, 2 * height - 3] if rng.random() < 0.2 else [height]
    walls = []
    for axis in (0, 1):
        steps = int(rng.integers(4, 9))
        run = min(span[axis] * rng.uniform(1, 1.5), size[axis] - 12) / steps
        walls.append(np.array([corner, corner + np.eye(2)[axis] * run * steps]))
        for step in range(steps):
            beside_floor = run * step < span[axis]
            tall = levels[-1] + rng.uniform(0, 45) if beside_floor else height * rng.uniform(0.3, 1)
            foot = corner + np.eye(2)[axis] * run * (step + 0.5)
            solids.append(standing(BOX, (*foot, 3), (run, thick, tall), side, 90 * axis))
    storeys, boards = [], side if rng.random() < 0.8 else top
    for level in levels:
        storeys.append(Storey(_rectangle(*span) + corner + span / 2, level))
        solids.append(standing(BOX, (*(corner + span / 2), level - 4), (*span, 4), boards))
        span = span * rng.uniform(0.7, 1)
    return Scenery("ruin", solids, _rectangle(*size), 3, tuple(storeys), tuple(walls))


def wood(rng: Generator, size: tuple[float, float], height: float, side: Paint, top: Paint) -> Scenery:
    outline = _blob(rng, *size)
    solids = _slab(outline, 3, Paint.plain(0.12, 0.2, 0.28), top)
    for _ in range(rng.integers(2, 5)):
        foot = np.array([*rng.uniform(-0.28, 0.28, 2) * size, 3])
        crown = np.add(foot, (0, 0, height * rng.uniform(0.6, 1) + 20))
        solids.append(limb(foot, crown, 6, Paint.plain(0.12, 0.2, 0.28)))
        solids += [standing(BALL, crown + rng.normal(0, 8, 3), rng.uniform(16, 36, 3), side) for _ in range(6)]
    return Scenery("wood", solids, outline, 3)


def thicket(rng: Generator, size: tuple[float, float], height: float, side: Paint, top: Paint) -> Scenery:
    """A wood with more foliage, in small clumps."""
    piece = wood(rng, size, height, side, top)
    crowns = [solid.centre for solid in piece.solids if solid.form is BALL]
    clumps = [ball(crown + rng.normal(0, (12, 12, 5)), rng.uniform(8, 24), side) for crown in crowns]
    return replace(piece, solids=piece.solids + clumps)


SCENERY = (hill, structure, barricade, ruin, wood)
