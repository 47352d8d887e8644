"""The shortest way for a base from one place to another."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment

from calibration.shapes import Array, Footprint, Point
from referee.geometry.gaps import Shape, gap, least_gap
from referee.geometry.ground import Ground, on_table, within

_FINENESS = 12  # an arc comes out 0.07% short
_GRAZE_MM = 0.02
_FARTHEST_MM = 4000


@dataclass(frozen=True)
class Path:
    points: tuple[Point, ...]
    blocked: bool = False  # no way was found, so this is only the straight line
    toll: float = 0  # what the terrain on the way adds, and any climb

    @property
    def cost(self) -> float:
        return self.length + self.toll

    @property
    def length(self) -> float:
        return sum(math.dist(a, b) for a, b in pairwise(self.points))

    def point_at(self, distance: float) -> Point:
        x, y = shapely.LineString(self.points).interpolate(distance).coords[0]
        return (x, y)


def walls_between(
    start: Footprint, end: Footprint, keep_away: Sequence[tuple[Shape, float]], longest: float
) -> list[Ground]:
    """Where the centre may not go. It keeps each distance from each shape, or as much of it as the two ends do."""
    mover = end.at(start.centre)
    near = [(s, away) for s, away in keep_away if least_gap(mover, s) + least_gap(end, s) - 2 * away < longest]
    walls = [within(mover, s, min(away, gap(mover, s), gap(end, s)) - _GRAZE_MM, _FINENESS) for s, away in near]
    return [wall for wall in walls if not shapely.intersects_xy(wall, (start.x, end.x), (start.y, end.y)).any()]


def shortest_path(
    start: Footprint, end: Footprint, keep_away: Sequence[tuple[Shape, float]], size: Point, longest: float
) -> Path:
    """Gives up beyond `longest`."""
    ends = (start.centre, end.centre)
    if not shapely.intersects(shapely.LineString(ends), walls_between(start, end, keep_away, math.dist(*ends))).any():
        return Path(ends)
    walls = shapely.union_all(walls_between(start, end, keep_away, longest))
    way = _around(np.array(ends), walls, on_table(end, size), longest) if walls.area else ()
    return Path(way) if way else Path(ends, blocked=True)


def _around(ends: Array, walls: shapely.Geometry, table: shapely.Geometry, longest: float) -> tuple[Point, ...]:
    """A* over the walls' corners, along lines that are tangent to them."""
    rings = [np.array(ring.coords[:-1]) for ring in shapely.get_rings(shapely.get_parts(walls))]
    points, before, after = (np.vstack([ends, *(np.roll(ring, n, axis=0) for ring in rings)]) for n in (0, 1, -1))
    to_go = np.linalg.norm(points - ends[1], axis=1)
    usable = shapely.intersects_xy(table, *points.T) | (np.arange(len(points)) < 2)
    solid = walls.buffer(-_GRAZE_MM / 2)
    shapely.prepare(solid)
    best, came_from, queue = np.full(len(points), np.inf), {0: 0}, [(0.0, 0)]
    best[0] = 0
    while queue and (here := heapq.heappop(queue)[1]) != 1:
        if not usable[here]:
            continue
        usable[here], step = False, points - points[here]
        far = best[here] + np.linalg.norm(step, axis=1)
        tangent = _side(step, before - points) * _side(step, after - points) >= -1e-9
        tangent &= _side(step, before[here] - points[here]) * _side(step, after[here] - points[here]) >= -1e-9
        options = np.flatnonzero(usable & tangent & (far < best) & (far + to_go <= longest))
        lines = shapely.linestrings(np.stack([points[options] - step[options], points[options]], axis=1))
        for there in options[~shapely.intersects(solid, lines)].tolist():
            best[there], came_from[there] = far[there], here
            heapq.heappush(queue, (far[there] + to_go[there], there))
    if 1 not in came_from:
        return ()
    way = [1]
    while way[-1]:
        way.append(came_from[way[-1]])
    return tuple((x, y) for x, y in points[way[::-1]].tolist())


def _side(line: Array, offset: Array) -> Array:
    return np.asarray(line[..., 0] * offset[..., 1] - line[..., 1] * offset[..., 0])


def kindest_pairing(
    starts: Sequence[Footprint], ends: Sequence[Footprint], length: Callable[[int, int], float], bounds: Sequence[float]
) -> list[int]:
    """For each end, its start, among equal bases: with as few moves as can be over each bound, the widest first."""
    lengths = np.array([[math.dist(a.centre, b.centre) if a.base == b.base else np.inf for a in starts] for b in ends])
    known: set[tuple[int, int]] = set()
    while True:  # straight lines stand in for paths until a pairing uses them
        penalties = sum((lengths > bound) * (len(ends) + 1.0) ** rank for rank, bound in enumerate(sorted(bounds), 1))
        pairing: list[int] = linear_sum_assignment(penalties + (lengths / _FARTHEST_MM) ** 2)[1].tolist()
        fresh = set(enumerate(pairing)) - known
        if not fresh:
            return pairing
        for end, start in fresh:
            lengths[end, start] = length(start, end)
        known |= fresh
