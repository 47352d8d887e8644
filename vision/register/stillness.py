"""Tells a model that has not been touched from one that has, whatever the light has done meanwhile."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.sampling import sampled
from tabletop.shapes import Array, Footprint
from vision.detect.paint import spread_over
from vision.network import CELL_PX
from vision.overhead import MARGIN, cells_under, in_pixels

_RINGS = np.sqrt(np.linspace(0.02, 1.2, 12))  # as shares of the base; the last lie outside it, so that its rim counts
_SPOKES = 40
_BLACK_LEVEL = 14  # keeps the noise in dark paint from swamping the logs
UNTOUCHED = 0.9  # likeness; a nudge or a turn gives less
RESEMBLES = 0.4  # light from another side gives this much, and bare ground or a neighbour's arm seldom does
_OVERLOOKED = 0.75  # a model that is newly put down leaves less, even on a bold print
_NAMED = 0.5  # share of a base; where known models stood on more, one of them may have been nudged there


def _pattern(picture: Array, points: Array) -> Array:
    """Of unit length. In logs a shadow is only an offset, which is taken away."""
    light = np.log(sampled(picture, points)[0] + np.float32(_BLACK_LEVEL))
    light -= light.mean(axis=0)
    return np.asarray(light.ravel() / (np.linalg.norm(light) + 1e-6))


@dataclass(frozen=True)
class Snapshot:
    """The pattern of light and dark on a base, as it was put down."""

    points: Array
    pattern: Array

    @classmethod
    def of(cls, seen: Footprint, picture: Array) -> Snapshot:
        rings = (seen.rim(_SPOKES) - seen.centre) * _RINGS[:, None, None] + seen.centre
        points = rings.reshape(1, -1, 2) + MARGIN
        return cls(points, _pattern(picture, points))

    def likeness(self, picture: Array, reference: Array) -> float:
        """A correlation, or 0 where the picture is more like the ground without it."""
        now = _pattern(picture, self.points)
        return float(now @ self.pattern) if now @ self.pattern > now @ _pattern(reference, self.points) else 0


class LastRead:
    """The table as it was when each part was last read, since a base that is newly found may not be newly there."""

    def __init__(self, reference: Array) -> None:
        self._picture = reference.copy()
        self._unnamed = np.zeros(np.floor_divide(reference.shape[:2], CELL_PX), bool)  # read, and no model found

    def remember(self, picture: Array, read: Array, models: Array) -> None:
        cv2.copyTo(picture, in_pixels(read).view(np.uint8), self._picture)
        self._unnamed[read] = ~models[read]

    def overlooked(self, seen: Footprint, picture: Array, reference: Array) -> bool:
        """Whether it looked just so then, and was taken for no model."""
        if cells_under(spread_over(seen), ~self._unnamed).mean() > _NAMED:
            return False
        return Snapshot.of(seen, self._picture).likeness(picture, reference) > _OVERLOOKED
