"""The cheapest way for a base from one place to another, round walls and over ground that costs extra.

A base may turn as it goes, so it is taken to be a disc as wide as its narrow side.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import scipy
import shapely

from referee.geometry.gaps import Shape, core
from referee.geometry.ground import Ground
from referee.geometry.waypoints import GRAZE_MM, Waypoints, corners_of, gates_of, legs_between
from tabletop.pairing import distances
from tabletop.shapes import Array, Point

_ARC_SEGMENTS = 8  # to a quarter circle, which is then drawn at most 0.5% inside the true one
_CORRIDOR_MM = 25  # either side of a rough path: more than its waypoints were apart
_LEAST_LEG_MM = 1e-6  # to the solver, a leg that costs nothing is no leg

Clearance = tuple[Shape, float]  # something, and the gap to keep from it


@dataclass(frozen=True)
class Path:
    points: tuple[Point, ...]
    blocked: bool = False  # no way was found, so this is only the straight line
    toll: float = 0  # what the terrain on the way adds

    @property
    def length(self) -> float:
        return sum(math.dist(a, b) for a, b in pairwise(self.points))

    @property
    def cost(self) -> float:
        return math.inf if self.blocked else self.length + self.toll

    def point_at(self, distance: float) -> Point:
        x, y = shapely.LineString(self.points).interpolate(distance).coords[0]
        return (x, y)


@dataclass(frozen=True)
class Going:
    """What lies in the way. On `rough` ground distance counts `rate` times, and each hurdle costs its own toll."""

    walls: Sequence[Clearance] = ()
    rough: Sequence[Clearance] = ()
    rate: float = 1
    hurdles: Sequence[tuple[Clearance, float]] = ()


@dataclass(frozen=True)
class _Layout:
    """What lies in the way, as ground for the base's centre."""

    walls: Ground
    rough: Ground
    hurdles: Sequence[tuple[Ground, float]]


class Routes:
    """The cheapest routes from every start to every end."""

    def __init__(self, points: Array, graph: scipy.sparse.csr_array, direct: Sequence[Sequence[Path]]) -> None:
        self._points, self._direct, count = points, direct, len(direct)
        found, self._came_from = scipy.sparse.csgraph.dijkstra(
            graph, directed=False, indices=range(count), return_predecessors=True
        )
        self._found = found[:, count : 2 * count]
        self.costs: Array = np.minimum(self._found, [[path.cost for path in row] for row in direct])

    def path(self, start: int, end: int) -> Path:
        direct, cost = self._direct[start][end], float(self._found[start, end])
        if cost >= direct.cost - GRAZE_MM:
            return direct
        stops = [len(self._direct) + end]
        while stops[-1] != start:
            stops.append(self._came_from[start, stops[-1]])
        way = Path(tuple((x, y) for x, y in self._points[stops[::-1]].tolist()))
        toll = cost - way.length
        return Path(way.points, toll=toll if toll > GRAZE_MM else 0)


class Course:
    """The terrain as bases of one width meet it, on their way from `starts` to `ends`."""

    def __init__(self, width: float, starts: Sequence[Point], ends: Sequence[Point], going: Going, size: Point) -> None:
        self._radius, self._going, self._size = width / 2, going, size
        self._starts, self._ends = np.array(starts), np.array(ends)

    def _spans(self, clearances: Sequence[Clearance]) -> tuple[Array, Array]:
        """The core of each thing, and how near to it the base's centre comes when it meets it."""
        cores = [core(shape) for shape, _ in clearances]
        spans = [radius + away + self._radius for (_, radius), (_, away) in zip(cores, clearances, strict=True)]
        return np.array([middle for middle, _ in cores], dtype=object), np.array(spans, dtype=float)

    @cached_property
    def _walls(self) -> tuple[Array, Array]:
        """A wall gives way as far as any start or end already stands within it."""
        cores, spans = self._spans(self._going.walls)
        nearest = shapely.distance(cores, shapely.multipoints(np.vstack([self._starts, self._ends])))
        return cores[nearest > 0], np.minimum(spans, nearest)[nearest > 0] - GRAZE_MM

    def is_open(self, pairing: Sequence[int]) -> bool:
        """Whether each start goes straight to its end, and meets nothing."""
        lines = shapely.linestrings(np.stack([self._starts, self._ends[list(pairing)]], axis=1))
        tolled = self._spans([*self._going.rough, *(clearance for clearance, _ in self._going.hurdles)])
        return not any(shapely.dwithin(lines[:, None], cores, spans).any() for cores, spans in (self._walls, tolled))

    def _layout(self, near: Ground) -> _Layout:
        def areas(cores: Array, spans: Array) -> Array:
            met = shapely.dwithin(cores, near, spans)
            return np.asarray(shapely.buffer(cores[met], spans[met], quad_segs=_ARC_SEGMENTS))

        hurdles = [(area, toll) for clearance, toll in self._going.hurdles for area in areas(*self._spans([clearance]))]
        walls, rough = (shapely.union_all(areas(*each)) for each in (self._walls, self._spans(self._going.rough)))
        return _Layout(walls, rough, hurdles)

    def routes(self, longest: float) -> Routes:
        """Finds routes, trying every way that is no longer than that.

        Among much terrain they are a few per cent out.
        """
        near = _within_reach(self._starts, self._ends, longest)
        return self._routes(self._starts, self._ends, near, every_leg=False)

    def closer_look(self, path: Path, longest: float) -> Path:
        """Finds one model's path again, with its waypoints close together."""
        start, end = np.array(path.points[:1]), np.array(path.points[-1:])
        near = _within_reach(start, end, min(longest, path.cost))
        rough = min(path, self._routes(start, end, near, every_leg=False).path(0, 0), key=lambda each: each.cost)
        if rough.blocked or not self._going.rough:
            return rough
        corridor = shapely.LineString(rough.points).buffer(_CORRIDOR_MM, 2)
        fine = self._routes(start, end, corridor, every_leg=True).path(0, 0)
        return rough if fine.blocked else fine

    def _routes(self, starts: Array, ends: Array, near: Ground, every_leg: bool) -> Routes:
        layout, terminals = self._layout(near.convex_hull), np.vstack([starts, ends])
        usable = near & shapely.box(self._radius, self._radius, *(side - self._radius for side in self._size))
        rough, gates = gates_of(layout.rough, usable, every_leg)
        solids = [layout.walls, *(area for area, _ in layout.hurdles)]
        waypoints = Waypoints.joined([Waypoints.free(terminals), gates, *(corners_of(each, usable) for each in solids)])
        first, second = legs_between(waypoints, len(terminals), len(gates.points), every_leg)
        legs = np.stack([waypoints.points[first], waypoints.points[second]], axis=1)
        layout = _Layout(_inside(layout.walls), _inside(rough), [(_inside(a), toll) for a, toll in layout.hurdles])
        costs, count = self._leg_costs(legs, layout), len(waypoints.points)
        open_legs = np.isfinite(costs)
        graph = scipy.sparse.csr_array(
            (costs[open_legs] + _LEAST_LEG_MM, (first[open_legs], second[open_legs])), (count, count)
        )
        return Routes(waypoints.points, graph, self._straight(starts, ends, layout))

    def _leg_costs(self, legs: Array, layout: _Layout) -> Array:
        """A leg that meets rough ground pays for its whole length: the way in and out is by the gates."""
        lines, lengths = shapely.linestrings(legs), np.linalg.norm(legs[:, 1] - legs[:, 0], axis=1)
        return np.asarray(
            lengths * np.where(shapely.intersects(layout.rough, lines), self._going.rate, 1) + _tolls(lines, layout)
        )

    def _straight(self, starts: Array, ends: Array, layout: _Layout) -> list[list[Path]]:
        legs = np.stack(np.broadcast_arrays(starts[:, None], ends[None]), axis=2).reshape(-1, 2, 2)
        tolls = _tolls(shapely.linestrings(legs), layout) + (self._going.rate - 1) * _lengths_in(layout.rough, legs)
        paths = [
            Path((tuple(start), tuple(end)), blocked=math.isinf(toll), toll=0 if math.isinf(toll) else toll)
            for (start, end), toll in zip(legs.tolist(), tolls.tolist(), strict=True)
        ]
        return [paths[row : row + len(ends)] for row in range(0, len(paths), len(ends))]


def _within_reach(starts: Array, ends: Array, longest: float) -> Ground:
    """All the ground that a way of that length could cross."""
    apart = distances(starts, ends)
    turn = np.linspace(0, math.tau, 24, endpoint=False)
    rims = [starts, ends]
    for start, end in zip(*np.nonzero(apart <= longest), strict=True):
        along = (ends[end] - starts[start]) / apart[start, end] if apart[start, end] else np.array([1.0, 0.0])
        across = np.array([-along[1], along[0]]) * math.sqrt(longest**2 - apart[start, end] ** 2)
        ellipse = np.outer(np.cos(turn), along * longest) + np.outer(np.sin(turn), across)
        rims.append((starts[start] + ends[end]) / 2 + ellipse / 2 / math.cos(math.pi / len(turn)))
    return shapely.multipoints(np.vstack(rims)).convex_hull.buffer(1, 1)


def _inside(area: Ground) -> Ground:
    """The area without its very edge, along which a base may slide."""
    inner = area.buffer(-GRAZE_MM / 2, join_style="mitre")
    shapely.prepare(inner)
    return inner


def _tolls(lines: Array, layout: _Layout) -> Array:
    """What each line pays for its hurdles. The toll is endless where a line meets a wall."""
    tolls = np.where(shapely.intersects(layout.walls, lines), np.inf, 0)
    for area, toll in layout.hurdles:
        tolls += toll * shapely.intersects(area, lines)
    return tolls


def _lengths_in(area: Ground, legs: Array) -> Array:
    """How much of each leg lies in the area, from where its whole line goes in and comes out."""
    if area.is_empty:
        return np.zeros(len(legs))
    rings = [shapely.get_coordinates(r) for r in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))]
    edges = np.vstack([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings]) @ (1, 1j)
    start, step = legs[:, 0] @ (1, 1j), (legs[:, 1] - legs[:, 0]) @ (1, 1j)
    # In each leg's own frame, it runs along the real axis from 0 to 1.
    first, second = ((edges[:, n] - start[:, None]) / np.where(step == 0, 1, step)[:, None] for n in (0, 1))
    leaving = (second.imag > 0).astype(int) - (first.imag > 0)
    share = first.imag / np.where(leaving, first.imag - second.imag, 1)
    crossed_at = np.clip(first.real + share * (second.real - first.real), 0, 1)
    return np.asarray((leaving * crossed_at).sum(axis=1) * np.abs(step))
