"""Watches every frame at low resolution, and says when and where a proper look is due."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.shapes import Array
from vision.overhead import from_outside, grown

_STILL_S = 0.15
_RESTING_S = 1.2  # an arm that has lain this long is looked around
_CLEAR_OF_MOTION_MM = 200
_LEAST_CHANGE = 11  # of 255
_EVERYTHING = 0.3  # of the table


@dataclass(frozen=True)
class Due:
    changed: Array
    busy: Array  # where hands are at work, and nothing can be concluded yet
    reaching_in: Array  # whatever has come over the table from outside, be it an arm or its shadow


def _difference(glance: Array, other: Array) -> Array:
    """Cells that differ by more than noise and the camera's own exposure."""
    ratios = (other[::8, ::8] + np.float32(1)) / (glance[::8, ::8] + np.float32(1))
    change = cv2.absdiff(cv2.transform(glance, np.diag(np.median(ratios.reshape(-1, 3), axis=0))), other)
    blue, green, red = cv2.split(change)
    strength = cv2.blur(cv2.max(cv2.max(blue, green), red), (2, 2))
    noise = min(float(np.median(strength[::8, ::8])), 5)
    return cv2.boxFilter((strength > _LEAST_CHANGE + noise).view(np.uint8), -1, (3, 3), normalize=False) > 3


class Watch:
    def __init__(self, reference: Array, on_table: Array) -> None:
        self._reference, self._on_table = reference, grown(on_table, 24)
        self._settled: Array | None = None
        self._previous: Array | None = None
        self._moved_at = np.full(on_table.shape, -np.inf)
        self.hands = False
        self.upheaval = True  # so much has changed that the camera may have moved

    def see(self, glance: Array, t: float) -> Due | None:
        if self._previous is not None:
            self._moved_at[_difference(glance, self._previous)] = t
        self._previous = glance
        changed = np.ones_like(self._on_table) if self._settled is None else _difference(glance, self._settled)
        moving = (self._moved_at > t - _STILL_S) & self._on_table
        self.hands = bool(moving.any())
        self.upheaval = bool(changed.mean() > _EVERYTHING)
        if not (changed & self._on_table).any():
            return None
        if self.upheaval:
            return (
                None if moving.mean() > 0.02 else Due(np.ones_like(changed), grown(moving, _CLEAR_OF_MOTION_MM), moving)
            )
        reaching_in = from_outside(changed)
        if reaching_in.any():
            reaching_in = from_outside(reaching_in & _difference(glance, self._reference)) & self._on_table
        lately = self._moved_at > t - _RESTING_S
        self.hands |= bool((reaching_in & lately).any())
        busy = np.zeros_like(changed)
        if self.hands:
            busy = grown(lately & self._on_table, _CLEAR_OF_MOTION_MM)
        changed &= ~busy
        return Due(changed, busy, reaching_in) if (changed & self._on_table).any() else None

    def settle(self, glance: Array, busy: Array) -> None:
        """All but the busy cells have been looked at."""
        earlier = self._reference if self._settled is None else self._settled
        self._settled, self._previous = np.where(busy[..., None], earlier, glance), glance

    def forget(self) -> None:
        """Makes the whole table due."""
        self._settled = None
