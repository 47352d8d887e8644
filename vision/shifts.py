"""How a piece of terrain was moved, so that what the players drew on it can go with it."""

from __future__ import annotations

from dataclasses import dataclass

import shapely
from shapely import affinity

_TURNS = sorted(range(-180, 180, 2), key=abs)
_TURN_COST = 0.0005  # of overlap for each degree: a rectangle fits both ways round, and a nudge is likelier
_DRAWN_ON = 0.5  # share of an outline that must lie on the piece


@dataclass(frozen=True)
class Shift:
    """The piece that stood on `before` was turned about its middle, and slid."""

    before: shapely.Polygon
    turn: float
    slide: tuple[float, float]

    @classmethod
    def between(cls, before: shapely.Polygon, after: shapely.Polygon) -> Shift:
        slide = (after.centroid.x - before.centroid.x, after.centroid.y - before.centroid.y)

        def fit(shift: Shift) -> float:
            return float((shift.applied(before) & after).area / after.area - _TURN_COST * abs(shift.turn))

        return max((cls(before, turn, slide) for turn in _TURNS), key=fit)

    def carries(self, shape: shapely.Geometry) -> bool:
        """Whether a tapped point or a drawn outline belongs to the piece."""
        if not shape.area:
            return bool(self.before.intersects(shape))
        return bool((shape & self.before).area > _DRAWN_ON * shape.area)

    def applied(self, shape: shapely.Geometry) -> shapely.Geometry:
        return affinity.translate(affinity.rotate(shape, self.turn, self.before.centroid), *self.slide)
