"""Tells a model that has not been touched from one that has, whatever the light has done meanwhile."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from calibration.sampling import sampled
from tabletop.shapes import Array, Footprint
from vision.overhead import MARGIN

_RINGS = np.sqrt(np.linspace(0.02, 1.2, 12))  # as shares of the base; the last lie outside it, so that its rim counts
_SPOKES = 40
_BLACK_LEVEL = 14  # keeps the noise in dark paint from swamping the logs
UNTOUCHED = 0.9  # likeness; a nudge or a turn gives less
RESEMBLES = 0.4  # light from another side gives this much, and bare ground or a neighbour's arm seldom does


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
