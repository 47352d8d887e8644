"""Decides which of one lot of things is which of another."""

from __future__ import annotations

import importlib.util
import math
from collections.abc import Callable, Sequence
from functools import cache
from importlib.machinery import PathFinder
from typing import cast

import numpy as np
import scipy

from tabletop.shapes import Array, Point

_Solver = Callable[[Array], tuple[Array, Array]]


@cache
def _solver() -> _Solver:
    """SciPy's `linear_sum_assignment`, loaded by itself where it can be.

    The rest of `scipy.optimize` takes as long to load as all else that `referee judge` does.
    """
    spec = PathFinder.find_spec("scipy.optimize._lsap", [f"{folder}/optimize" for folder in scipy.__path__])
    if not (spec and spec.loader):
        return cast(_Solver, scipy.optimize.linear_sum_assignment)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return cast(_Solver, module.linear_sum_assignment)


def cheapest_pairs(costs: Array, limit: float = math.inf) -> dict[int, int]:
    """The column for each row that has one, at the least cost in all. Leaving a row without one costs `limit`."""
    rows, columns = _solver()(np.minimum(costs, limit))
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return {row: column for row, column in pairs if costs[row, column] < limit}


def distances(these: Sequence[Point] | Array, those: Sequence[Point] | Array) -> Array:
    """The distance from each of these points (a row) to each of those (a column)."""
    steps = np.reshape(these, (-1, 1, 2)) - np.reshape(those, (1, -1, 2))
    return np.asarray(np.linalg.norm(steps, axis=2))
