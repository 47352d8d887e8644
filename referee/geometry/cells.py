"""Ground as a grid of square cells, in rows along x."""

from __future__ import annotations

import numpy as np
import shapely

from referee.geometry.ground import Ground
from tabletop.shapes import Array


def ranges(first: Array, counts: Array) -> tuple[Array, Array]:
    """Every whole number of many ranges: which range each is from, and the number."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + np.repeat(first - np.cumsum(counts) + counts, counts)


def covered(starts: Array, ends: Array, shape: tuple[int, int], cell: float) -> Array:
    """The cells whose middles lie in any of some polygons, given all their edges, anticlockwise, as complex points."""
    rows, columns = shape
    below, above = (np.clip(np.ceil(each.imag / cell - 0.5), 0, rows).astype(int) for each in (starts, ends))
    crosses = below != above
    starts, ends, below, above = (each[crosses] for each in (starts, ends, below, above))
    edge, row = ranges(np.minimum(below, above), abs(above - below))
    slope = (ends.real - starts.real) / (ends.imag - starts.imag)
    x = ((starts.real - slope * (starts.imag - cell / 2)) / cell - 0.5)[edge] + slope[edge] * row
    column = np.clip(np.ceil(x), 0, columns).astype(int)
    # Along a row, an edge that runs down leads into a polygon, and one that runs up leads out.
    changes = np.bincount(row * (columns + 1) + column, np.sign(below - above)[edge], rows * (columns + 1))
    return np.asarray(np.cumsum(changes.reshape(rows, columns + 1), axis=1)[:, :-1] > 0)


def as_ground(cells: Array, cell: float) -> Ground:
    """Turns cells into a shape, with the steps along its edges smoothed away."""
    changes = np.diff(np.pad(cells, ((0, 0), (1, 1))).astype(np.int8), axis=1)
    (rows, first), (_, last) = np.nonzero(changes == 1), np.nonzero(changes == -1)
    runs = shapely.box(first * cell, rows * cell, last * cell, (rows + 1) * cell)
    return shapely.union_all(runs).simplify(cell * 0.9)
