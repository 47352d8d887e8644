"""Tells cheaply that a camera has not moved since an earlier frame, so that a new one need not be registered."""

from __future__ import annotations

import cv2
import numpy as np

from calibration.sampling import sampled
from tabletop.shapes import Array
from vision.network import CELL_PX
from vision.overhead import Overhead

_MOST_PATCHES, _FEWEST_PATCHES = 120, 24
_APART_CELLS, _WEAKEST_CORNER = 12, 0.01  # the latter of the strongest
_PATCH_MM = 24
_ALIKE = 0.9  # correlation. With less, something has come or gone there, or the camera has moved a long way
_MOSTLY = 0.6  # of the patches must be alike. Once play has changed more, they are chosen afresh
_MOST = 75  # percentile of their shifts; the rest may be on a nudged model, or a shadow's edge
_STEADY_MM = 0.1  # half of the drift that registration lets pass


class Steadiness:
    """Keeps small patches of a frame, around the boldest things on the table: print, terrain and models alike."""

    def __init__(self, frame: Array, overhead: Overhead) -> None:
        self.overhead = overhead
        grey, on_table = cv2.cvtColor(overhead.glance(frame), cv2.COLOR_BGR2GRAY), overhead.on_table.view(np.uint8)
        found = cv2.goodFeaturesToTrack(grey, _MOST_PATCHES, _WEAKEST_CORNER, _APART_CELLS, mask=on_table)
        corners = np.empty((0, 1, 2)) if found is None else found.reshape(-1, 1, 2) * CELL_PX
        steps = np.arange(_PATCH_MM) - _PATCH_MM // 2
        self._points_px = overhead.in_frame(corners + np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2))
        self._before = self._patches(frame) if len(corners) >= _FEWEST_PATCHES else None

    def _patches(self, frame: Array) -> Array:
        """One row for each, of zero mean and unit length, so that the exposure does not matter."""
        patches = cv2.cvtColor(sampled(frame, self._points_px), cv2.COLOR_BGR2GRAY).astype(np.float32)
        patches -= patches.mean(axis=1, keepdims=True)
        return np.asarray(patches / (np.linalg.norm(patches, axis=1, keepdims=True) + 1e-6))

    def holds_for(self, frame: Array) -> bool:
        if self._before is None:
            return False
        now = self._patches(frame)
        alike = (now * self._before).sum(axis=1) > _ALIKE
        if alike.mean() < _MOSTLY:
            return False
        return bool(np.percentile(np.abs(_shifts(self._before[alike], now[alike])), _MOST) < _STEADY_MM)


def _shifts(before: Array, now: Array) -> Array:
    """Of each patch, along x and y, by one step of Lucas and Kanade's method."""
    squares = (before + now).reshape(-1, _PATCH_MM, _PATCH_MM) / 2
    slopes = np.stack(np.gradient(squares, axis=(2, 1)), axis=1).reshape(len(squares), 2, -1)
    return np.asarray(np.linalg.pinv(slopes @ slopes.mT) @ slopes @ (before - now)[..., None])
