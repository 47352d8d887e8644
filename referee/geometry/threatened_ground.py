"""The ground that many bases can reach between them, round walls and over costly ground."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import scipy
import shapely

from referee.geometry.cells import as_ground
from referee.geometry.ground import Ground
from tabletop.shapes import Array, Point

CELL_MM = 12.5
_STEPS = ((0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (2, -1), (1, -2))  # rows and columns; and their opposites
_ZIGZAG = 1.03  # a way by those steps is at most this much longer than the straight one
_THINNEST = 1.12 * CELL_MM  # either side of a wall, so that no step clears it

Hindrance = tuple[shapely.Geometry, float, float]  # its rate, and its toll for going in and coming out


def _cells_of(shape: shapely.Geometry, grid: tuple[int, int]) -> tuple[Array, Array]:
    left, bottom, right, top = (round(each / CELL_MM) for each in shape.bounds)
    rows, columns = np.mgrid[max(bottom, 0) : min(max(top, 0), grid[0]), max(left, 0) : min(max(right, 0), grid[1])]
    shapely.prepare(shape)
    on = shapely.intersects_xy(shape, (columns + 0.5) * CELL_MM, (rows + 0.5) * CELL_MM)
    return rows[on], columns[on]


def _costs(hindrances: Sequence[Hindrance], radius: float, grid: tuple[int, int]) -> tuple[Array, Array]:
    """For each cell, the rate and the toll of what a base meets there. It may squeeze by a part of a cell."""
    rates, tolls = np.ones(grid), np.zeros(grid)
    for shape, rate, toll in hindrances:
        margin = max(radius - CELL_MM * 0.75, 0 if shape.area else _THINNEST)
        cells = _cells_of(shape.buffer(margin, 3), grid)
        rates[cells], tolls[cells] = np.maximum(rates[cells], rate), np.maximum(tolls[cells], toll)
    return rates, tolls


def threatened_ground(
    starts: Array, reaches: Array, hindrances: Sequence[Hindrance], radius: float, beyond: float, size: Point
) -> Ground:
    """The ground within `beyond` of wherever the middle of a base can get. It is too large by about a cell."""
    grid = (math.ceil(size[1] / CELL_MM), math.ceil(size[0] / CELL_MM))
    rates, tolls = _costs(hindrances, radius, grid)
    is_open, tolls = np.isfinite(tolls), np.nan_to_num(tolls, posinf=0)
    node, edges = np.arange(rates.size).reshape(grid), []
    for rows, columns in _STEPS:
        here = np.s_[: grid[0] - rows, max(-columns, 0) : grid[1] - max(columns, 0)]
        there = np.s_[rows:, max(columns, 0) : grid[1] - max(-columns, 0)]
        length = math.hypot(rows, columns) * CELL_MM / _ZIGZAG
        cost = length * np.minimum(rates[here], rates[there]) + abs(tolls[here] - tolls[there]) / 2
        usable = is_open[here] & is_open[there]
        edges.append((cost[usable], node[here][usable], node[there][usable]))
    # One more node leads to every start, by what that base's reach falls short of the longest.
    around = (starts[:, None, ::-1] / CELL_MM + [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]).astype(int)
    firsts = node[tuple(np.clip(around, 0, np.subtract(grid, 1)).transpose(2, 0, 1))]
    hindered = np.where(is_open, tolls, np.inf).ravel()[firsts]
    first, handicaps = firsts[np.arange(len(firsts)), hindered.argmin(axis=1)], np.full(node.size, np.inf)
    np.minimum.at(handicaps, first, reaches.max() - reaches + 1)
    (first,) = np.nonzero(np.isfinite(handicaps))
    edges.append((handicaps[first], np.full(len(first), node.size), first))
    costs, *ends = map(np.concatenate, zip(*edges, strict=True))
    graph = scipy.sparse.coo_array((costs, tuple(ends)), (node.size + 1,) * 2).tocsr()
    spent = scipy.sparse.csgraph.dijkstra(graph, directed=False, indices=node.size, limit=reaches.max() + 1 + CELL_MM)
    reached = np.isfinite(spent[:-1]).reshape(grid)
    return as_ground(scipy.ndimage.distance_transform_edt(~reached, CELL_MM) <= beyond + CELL_MM, CELL_MM)
