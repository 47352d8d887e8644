"""The cheapest way for a base, over ground that costs extra."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import shapely

from calibration.shapes import Array, Footprint, Point
from referee.geometry.gaps import Shape, least_gap
from referee.geometry.ground import within
from referee.geometry.paths import Path, shortest_path, walls_between

_STEP_MM = 3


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


def cheapest_path(
    start: Footprint,
    end: Footprint,
    keep_away: Sequence[tuple[Shape, float]],
    size: Point,
    longest: float,
    tolls: Sequence[Toll],
) -> Path:
    """The best of going through or round each class of terrain, and of cutting across it by the shortest line."""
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
    slow = [area for toll, own in zip(tolls, areas, strict=True) if toll.rate > 1 for area in own]
    if slow:
        gates = np.vstack([shapely.get_coordinates(shapely.segmentize(slow, _STEP_MM)), start.centre, end.centre])
        gates = gates[
            np.linalg.norm(gates - start.centre, axis=1) + np.linalg.norm(gates - end.centre, axis=1) < direct.cost
        ]
        legs = (
            shapely.linestrings(np.stack([gates, np.broadcast_to(e.centre, gates.shape)], axis=1)) for e in (start, end)
        )
        before, after = (shapely.length(leg) + tolled(leg) for leg in legs)
        across = np.linalg.norm(gates[:, None] - gates, axis=2) * max(toll.rate for toll in tolls)
        enter, leave = np.unravel_index((before[:, None] + across + after).argmin(), across.shape)
        cut = (start.centre, tuple(gates[enter].tolist()), tuple(gates[leave].tolist()), end.centre)
        if not shapely.intersects(shapely.LineString(cut), walls_between(start, end, keep_away, longest)).any():
            options.append(priced(cut))
    return min(options, key=lambda way: way.cost)
