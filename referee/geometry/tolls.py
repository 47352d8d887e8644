"""The cheapest way for a base, over ground that costs extra."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, product

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from calibration.shapes import Array, Footprint, Point
from referee.geometry.gaps import Shape, least_gap
from referee.geometry.ground import Ground, on_table, within
from referee.geometry.paths import Path, shortest_path, walls_between

_STEP_MM = 3
_CLEAR_MM = 0.2
_MOST_JUNCTIONS = 14
_MOST_TRIES = 12


@dataclass(frozen=True)
class Toll:
    """While any of the base is on one of these shapes, distance counts `rate` times; touching one costs `flat`."""

    shapes: Sequence[tuple[Shape, float]]
    rate: float
    flat: float
    once: bool  # rather than for each shape


def _charge(lines: Array, toll: Toll, areas: list[shapely.Polygon]) -> Array:
    if not areas:
        return np.zeros(len(lines))
    touched = sum(shapely.intersects(lines, area).astype(int) for area in areas)
    inside = shapely.length(shapely.intersection(lines, shapely.union_all(areas))) if toll.rate > 1 else 0
    return np.asarray(inside * (toll.rate - 1) + toll.flat * (np.minimum(touched, 1) if toll.once else touched))


def _by_gates(points: Array, walls: Ground, rate: float, tolled: Callable[[Array], Array]) -> list[tuple[Point, ...]]:
    """Good ways from the first point to the last. A leg is taken to cost `rate` until it has been priced."""
    count, apart = len(points), cdist(points, points)
    costs, found = np.triu(apart * rate + 1e-6, 1), list[tuple[Point, ...]]()

    def price(first: Array, second: Array) -> None:
        legs = shapely.linestrings(np.stack([points[first], points[second]], axis=1))
        costs[first, second] = np.where(
            shapely.intersects(walls, legs), np.inf, apart[first, second] + tolled(legs) + 1e-6
        )

    exact, stride = np.eye(count, k=1, dtype=bool), count // _MOST_JUNCTIONS + 1
    exact[0] = exact[:, -1] = exact[::stride, ::stride] = True
    price(*np.nonzero(np.triu(exact, 1)))
    for _ in range(_MOST_TRIES):
        (*_, hoped), came_from = dijkstra(csr_array(costs), directed=False, indices=0, return_predecessors=True)
        if hoped == np.inf:
            break
        way = [count - 1]
        while way[-1]:
            way.append(came_from[way[-1]])
        price(*(legs := np.sort(list(pairwise(way))).T))
        if (cost := costs[*legs].sum()) < np.inf:
            found.append(tuple((x, y) for x, y in points[way[::-1]].tolist()))
        if cost < hoped + _CLEAR_MM:
            break
    return found


def cheapest_path(
    start: Footprint,
    end: Footprint,
    keep_away: Sequence[tuple[Shape, float]],
    size: Point,
    longest: float,
    tolls: Sequence[Toll],
    enough: float = 0,
) -> Path:
    """The best of going through or round each class of terrain, and if that is not cheap `enough`, along its edges."""
    near = [[(s, away) for s, away in t.shapes if least_gap(start, s) + least_gap(end, s) < longest] for t in tolls]
    areas = [[within(end, shape, away - 0.05, 12) for shape, away in shapes] for shapes in near]

    def tolled(lines: Array) -> Array:
        return np.asarray(sum(_charge(lines, toll, own) for toll, own in zip(tolls, areas, strict=True)))

    def priced(points: tuple[Point, ...]) -> Path:
        return Path(points, toll=float(tolled(np.array([shapely.LineString(points)]))[0]))

    direct = shortest_path(start, end, keep_away, size, longest)
    if direct.blocked or not any(areas) or not (direct := priced(direct.points)).toll:
        return direct
    options = [direct]
    for first, second in product([[], near[0]], [[], *([wall] for shapes in near[1:] for wall in shapes), *near[1:]]):
        way = shortest_path(start, end, [*keep_away, *first, *second], size, min(longest, direct.cost))
        options += [] if way.blocked else [priced(way.points)]
    best = min(way.cost for way in options)
    if best > max(enough, math.dist(start.centre, end.centre) + _STEP_MM / 3):
        walls = shapely.union_all(walls_between(start, end, keep_away, best))
        borders = shapely.get_rings(shapely.get_parts(shapely.buffer([walls, *chain(*areas)], _CLEAR_MM, quad_segs=2)))
        gates = shapely.get_coordinates(shapely.segmentize(shapely.simplify(borders, _CLEAR_MM / 3), _STEP_MM))
        gates = gates[np.linalg.norm(gates - start.centre, axis=1) + np.linalg.norm(gates - end.centre, axis=1) < best]
        gates = gates[shapely.intersects_xy(on_table(end, size), *gates.T) & ~shapely.intersects_xy(walls, *gates.T)]
        points, rate = np.vstack([start.centre, gates, end.centre]), max(toll.rate for toll in tolls)
        options += map(priced, _by_gates(points, walls, rate, tolled))
    return min(options, key=lambda way: way.cost)
