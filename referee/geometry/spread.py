"""How far a base can get, round walls and over costly ground, worked out on a grid."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import scipy
import shapely

from referee.geometry.ground import Ground
from tabletop.shapes import Point

_CELLS = 70  # to the reach
_STEPS = [(x, y) for x in range(-3, 4) for y in range(-3, 4) if math.gcd(x, y) == 1]


def spread(start: Point, reach: float, open_ground: Ground, costly: Sequence[tuple[Ground, float, float]]) -> Ground:
    """The ground within reach, a little on the small side. Each costly area has a rate, and a toll for touching it."""
    cell, axis = reach / _CELLS, np.arange(-_CELLS - 3, _CELLS + 4)
    x, y = np.meshgrid(start[0] + axis * cell, start[1] + axis * cell, indexing="ij")
    node, middle = np.arange(x.size).reshape(x.shape), _CELLS + 3
    # A step may cut a corner, so everything in the way is made a cell larger.
    free = shapely.intersects_xy(open_ground.buffer(-cell), x, y)
    free[middle - 2 : middle + 3, middle - 2 : middle + 3] |= free[
        middle - 2 : middle + 3, middle - 2 : middle + 3
    ].any()
    areas = [(shapely.intersects_xy(area.buffer(cell), x, y), rate, toll) for area, rate, toll in costly]
    here, edges = np.s_[3:-3, 3:-3], []
    for dx, dy in _STEPS:
        there = np.s_[3 + dx : len(axis) - 3 + dx, 3 + dy : len(axis) - 3 + dy]
        rates = np.max([np.ones(free[here].shape), *(rate * (on[here] | on[there]) for on, rate, _ in areas)], axis=0)
        cost = rates * math.hypot(dx, dy) * cell + sum(toll * (on[there] & ~on[here]) for on, _, toll in areas)
        usable = free[here] & free[there]
        edges.append((cost[usable], node[here][usable], node[there][usable]))
    costs, *ends = map(np.concatenate, zip(*edges, strict=True))
    spent = scipy.sparse.csgraph.dijkstra(
        scipy.sparse.coo_array((costs, tuple(ends)), (x.size, x.size)), indices=node[middle, middle], limit=reach
    )
    spent = spent.reshape(x.shape) + sum(toll * on[middle, middle] for on, _, toll in areas)
    reached = spent < reach - cell * max((rate for _, rate, _ in areas), default=1)
    (rows, first), (_, last) = (np.nonzero(np.diff(reached.astype(int), axis=1) == change) for change in (1, -1))
    runs = shapely.box(x[rows, 0] - cell * 0.51, y[0, first + 1], x[rows, 0] + cell * 0.51, y[0, last])
    return shapely.union_all(runs[last > first + 1]).simplify(cell * 0.8) & open_ground
