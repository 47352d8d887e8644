"""Chooses the frames that are worth decoding: all of them while hands are at work, and few while the table rests."""

from __future__ import annotations

import math

import cv2
import numpy as np
import shapely

from calibration.table import Calibration
from hardware.cameras import Frame
from hardware.cameras.images import THUMBNAIL_SCALE
from tabletop.shapes import Array

_BUSY_EVERY_S = 0.055  # every frame at 15 a second, and every other at 30
_RESTING_EVERY_S = 0.3  # a hand takes longer than this to reach a model and leave
_ROUTINE_S = 2  # between full looks at a resting table, for a nudge too slight to show in a thumbnail
_BUSY_FOR_S = 1.5  # after the last sign of life, which lets the tracker see its own waits out
_AROUND_MM = 25  # beyond the table's edge. Players stand further out, and are never still
_EDGE_STEP_MM = 200  # the lens bends the edges, so they are drawn in pieces
_LEAST_CHANGE = 10  # of 255. A thumbnail averages noise down to 1 or 2
_FEWEST_CHANGED = 3  # values in a thumbnail, which is one pixel's colours
_GAIN_STEP = 8  # pixels between those that the change of exposure is judged by


def _table_in(thumbnail: Array, calibration: Calibration) -> Array:
    width, depth = calibration.size_mm
    around = shapely.box(-_AROUND_MM, -_AROUND_MM, width + _AROUND_MM, depth + _AROUND_MM)
    outline_px = calibration.camera.to_pixels(shapely.get_coordinates(around.segmentize(_EDGE_STEP_MM)))
    mask = np.zeros_like(thumbnail)
    cv2.fillPoly(mask, [np.rint(outline_px / THUMBNAIL_SCALE).astype(np.int32)], (255, 255, 255))
    return mask


def _differs(thumbnail: Array, earlier: Array, table: Array) -> bool:
    """By more than the camera's own exposure."""
    if thumbnail.shape != earlier.shape:
        return True
    now, before = (each[::_GAIN_STEP, ::_GAIN_STEP].reshape(-1, 3) + np.float32(1) for each in (thumbnail, earlier))
    evened = cv2.transform(thumbnail, np.diag(np.median(before / now, axis=0)))
    change = cv2.bitwise_and(cv2.absdiff(evened, earlier), table)
    return bool(np.count_nonzero(change > _LEAST_CHANGE) >= _FEWEST_CHANGED)


class Pace:
    def __init__(self) -> None:
        self.resting = False
        self.unchanged = False  # whether the frame last offered shows nothing new
        self._offered_at = self._looked_at = self._stirred_at = -math.inf
        self._at_rest: tuple[Array, Array] | None = (
            None  # a thumbnail from when it last changed, and where the table is in it
        )

    @property
    def next_at(self) -> float:
        """When a frame should next be offered."""
        return self._offered_at + (_RESTING_EVERY_S if self.resting else _BUSY_EVERY_S)

    def wants(self, frame: Frame, now: float) -> bool:
        self._offered_at = now
        self.unchanged = self._at_rest is not None and not _differs(frame.image.thumbnail(), *self._at_rest)
        return not self.unchanged or frame.t >= self._looked_at + _ROUTINE_S

    def stir(self, t: float) -> None:
        """Something has happened, on the table or in the game."""
        self._stirred_at, self.resting, self._at_rest = t, False, None

    def looked_at(self, frame: Frame, calibration: Calibration) -> None:
        self._looked_at = frame.t
        self.resting = frame.t > self._stirred_at + _BUSY_FOR_S
        if self.resting and not self.unchanged:
            thumbnail = frame.image.thumbnail()
            self._at_rest = (thumbnail, _table_in(thumbnail, calibration))
