"""Decides which of one lot of things is which of another."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import scipy  # which loads `scipy.optimize` only when it is first used

from tabletop.shapes import Array, Point


def cheapest_pairs(costs: Array, limit: float = math.inf) -> dict[int, int]:
    """The column for each row that has one, at the least cost in all. Leaving a row without one costs `limit`."""
    rows, columns = scipy.optimize.linear_sum_assignment(np.minimum(costs, limit))
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return {row: column for row, column in pairs if costs[row, column] < limit}


def distances(these: Sequence[Point] | Array, those: Sequence[Point] | Array) -> Array:
    """The distance from each of these points (a row) to each of those (a column).

    This is SciPy's `cdist`, for the rules, which must load without `scipy.spatial`.
    """
    steps = np.reshape(these, (-1, 1, 2)) - np.reshape(those, (1, -1, 2))
    return np.asarray(np.hypot(steps[..., 0], steps[..., 1]))
