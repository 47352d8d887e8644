"""Allows for a movement tray, whose edge is often taken for the rim of a base that stands in it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tabletop.shapes import Array, Base, Footprint, Point
from vision.detect.bases import Found
from vision.overhead import cells_under

_COLLAR_MM = (2.5, 5)  # how far a tray reaches beyond its base. A wider one is seldom taken for it
_PAST_THE_EDGE_MM = 4  # an edge is read to within this
_ALL_ROUND = 0.85  # of a ring. A figure leans over only one side of its own base
_ONE_TRAY_MM = 100  # the models that share a tray have others this near


@dataclass(frozen=True)
class Trays:
    """As one camera sees them."""

    found: Sequence[Found]
    covered: Array

    def _is_ringed(self, centre: Point, radius: float) -> bool:
        ring = Footprint(Base(2 * radius, 2 * radius), *centre)
        return bool(cells_under(ring.rim(24), self.covered).mean() >= _ALL_ROUND)

    @cached_property
    def _plainly_in_one(self) -> list[Point]:
        places = (each.weighing.seen for each in self.found if each.footprint.base.round)
        return [each.centre for each in places if self._is_ringed(each.centre, each.base.reach + _COLLAR_MM[0])]

    def are_near(self, seen: Footprint) -> bool:
        return any(math.dist(seen.centre, other) < _ONE_TRAY_MM for other in self._plainly_in_one)

    def explain(self, seen: Footprint, oversize: float) -> bool:
        """Whether a base of that size would have a tray all round it, which ends about where the rim was read.

        `oversize` is the log of the size that was read, over that of the base. Any base would pass for a smaller one
        in a tray, so there must be one near it that is plainly in a tray."""
        rim, as_read = seen.base.reach, seen.base.reach * math.exp(oversize)
        return (
            seen.base.round
            and rim < as_read < rim + _COLLAR_MM[1]
            and self.are_near(seen)
            and self._is_ringed(seen.centre, rim + _COLLAR_MM[0])
            and not self._is_ringed(seen.centre, as_read + _PAST_THE_EDGE_MM)
        )
