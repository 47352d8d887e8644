"""Laying one outline over another."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import scipy
import shapely

from tabletop.shapes import Point

_TRIED_EVERY = 15  # degrees
_COST_OF_A_HALF_TURN = 0.1  # in overlap, so that a piece that looks alike both ways is turned the shorter way


def overlap(first: shapely.Geometry, second: shapely.Geometry) -> float:
    """The ground that they share, over all that they cover."""
    shared = (first & second).area
    return float(shared / (first.area + second.area - shared)) if shared else 0


@dataclass(frozen=True)
class Fit:
    """A shape's middle goes from `start` to `end`, and it turns anticlockwise by `turn` degrees."""

    start: Point
    end: Point
    turn: float = 0

    @property
    def distance(self) -> float:
        return math.dist(self.start, self.end)

    def carry(self, shape: shapely.Geometry) -> shapely.Geometry:
        cos, sin = math.cos(math.radians(self.turn)), math.sin(math.radians(self.turn))
        return shapely.transform(shape, lambda xy: (xy - self.start) @ np.array([[cos, sin], [-sin, cos]]) + self.end)


def best_fit(shape: shapely.Geometry, onto: shapely.Geometry) -> tuple[Fit, float]:
    """Finds how best to lay one shape over the other, and the overlap that this gives."""
    start, end = shape.centroid.coords[0], onto.centroid.coords[0]

    def misfit(turn: float) -> float:
        return -overlap(Fit(start, end, turn).carry(shape), onto)

    rough = min(range(-180, 180, _TRIED_EVERY), key=lambda turn: misfit(turn) + _COST_OF_A_HALF_TURN * abs(turn) / 180)
    found = scipy.optimize.minimize_scalar(
        misfit, bounds=(rough - _TRIED_EVERY, rough + _TRIED_EVERY), options={"xatol": 0.3}
    )
    return Fit(start, end, (float(found.x) + 180) % 360 - 180), -float(found.fun)
