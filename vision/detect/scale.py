"""Bases of known size check the table's scale, which no picture of the mat can."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from tabletop.shapes import Point
from vision.detect.bases import Found

_LEAST_BASES, _REMEMBERED = 12, 200
_SHARP = 0.9  # confidence
_SAME_SPOT_MM = 5  # a base read again where it stood is no new evidence
# In log size. On virtual tables with a true calibration, bevels and paint put the median between -3.2% and +0.7%.
_HARMLESS = (-0.035, 0.015)
_SIGMAS = 3


class ScaleCheck:
    def __init__(self, size_mm: Point) -> None:
        self._size_mm = size_mm
        self._read: deque[Found] = deque(maxlen=_REMEMBERED)
        self.warning: str | None = None

    def add(self, found: Sequence[Found]) -> None:
        """Only bases on the ground count, since height looks like scale."""
        for new in found:
            place = new.footprint
            plain = place.base.round and not (new.flat or place.z or place.z_error) and new.confidence > _SHARP
            if plain and all(math.dist(place.centre, old.footprint.centre) > _SAME_SPOT_MM for old in self._read):
                self._read.append(new)
        self.warning = self._verdict() if len(self._read) >= _LEAST_BASES else None

    def _verdict(self) -> str | None:
        low, slip, high = np.percentile([each.oversize for each in self._read], (25, 50, 75))
        doubt = (high - low) / math.sqrt(len(self._read))  # about the standard error of a median
        if _HARMLESS[0] < slip < _HARMLESS[1] or abs(slip) < _SIGMAS * doubt:
            return None
        typed, shown = ("{:.0f}x{:.0f} mm".format(*np.multiply(self._size_mm, k)) for k in (1, math.exp(-slip)))
        return (
            f"Bases measure {abs(slip):.1%} too {'large' if slip > 0 else 'small'}, so distances may be too. "
            f"The mat was given as {typed} and looks like {shown}. "
            "Measure the mat and a base, and calibrate again if the mat is wrong."
        )
