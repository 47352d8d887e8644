"""Decides which of one lot of things is which of another."""

from __future__ import annotations

import numpy as np
from scipy.optimize import linear_sum_assignment

from tabletop.shapes import Array


def cheapest_pairs(costs: Array, limit: float) -> dict[int, int]:
    """The column for each row that has one, at the least cost in all. Leaving a row without one costs `limit`."""
    rows, columns = linear_sum_assignment(np.minimum(costs, limit))
    return {int(row): int(column) for row, column in zip(rows, columns, strict=True) if costs[row, column] < limit}
