"""Takes changes of light out of a picture."""

from __future__ import annotations

import cv2
import numpy as np

from tabletop.shapes import Array
from vision.network import CELL_PX
from vision.overhead import shrunk
from vision.register.registration import CannotSeeError

_MOST_GAIN = 3.5  # beyond this, a picture is mostly noise or mostly burnt out
_LIGHT_PX = 32  # between samples of the light. OpenCV halves a picture far faster than it shrinks it more
_BANDS = 80  # across the camera's rows: several to each bright or dark band
_SAMPLES = 96  # cells in each
_FAINTEST_BANDS = 0.02  # of the brightness; fainter ones change no cell by enough to notice
_DEEPEST_BANDS = 0.2  # anything deeper is a shadow or an arm
_UNIT_GAIN = 128
_UNIT_LIGHT = 60  # stands for a gain of 1 in a byte, which leaves room for the most gain
_REFITS, _LEAST_MISS = 4, 0.005  # each refit listens less to the samples that miss most; even bare mat misses by this


class Bands:
    """Mains lighting pulses while a camera reads its rows, which lays bright and dark bands that roll along them."""

    def __init__(self, camera_rows: Array) -> None:
        """`camera_rows` holds the camera's row for each cell."""
        self._camera_rows = camera_rows
        order = np.argsort(camera_rows, axis=None, kind="stable")
        self._samples = order[np.linspace(0, order.size - 1, _BANDS * _SAMPLES).astype(int)].reshape(_BANDS, -1)
        self._band_rows = camera_rows.ravel()[self._samples].mean(axis=1)

    def _brightness(self, cells: Array) -> Array:
        return np.asarray(cv2.cvtColor(cells, cv2.COLOR_BGR2GRAY).take(self._samples) + np.float32(3))

    def levelled(self, picture: Array, reference: Array) -> Array:
        """With the reference's bands in place of its own. The reference has a pixel to a cell; the picture may."""
        cells = picture if picture.shape == reference.shape else shrunk(picture, CELL_PX)
        now, before = (self._brightness(each) for each in (cells, reference))
        gains = np.median(before / now, axis=1)
        gains /= np.median(gains)
        if np.percentile(np.abs(gains - 1), 75) < _FAINTEST_BANDS:
            return picture
        gains = np.clip(gains, 1 - _DEEPEST_BANDS, 1 + _DEEPEST_BANDS)
        field = np.rint(np.interp(self._camera_rows, self._band_rows, gains) * _UNIT_GAIN).astype(np.uint8)
        spread = cv2.cvtColor(cv2.resize(field, picture.shape[1::-1]), cv2.COLOR_GRAY2BGR)
        return cv2.multiply(picture, spread, scale=1 / _UNIT_GAIN)


def evenly_lit(picture: Array, reference: Array) -> Array:
    """The picture in the reference's light: one smooth gain for each colour, fitted where the mat shows."""
    now, before = (shrunk(shrunk(each, 2), _LIGHT_PX // 2).astype(np.float32) + 1 for each in (picture, reference))
    ratio = np.log(before / now).reshape(-1, 3)
    y, x = (axis.ravel() for axis in np.meshgrid(*(np.linspace(-1, 1, n) for n in now.shape[:2]), indexing="ij"))
    terms = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    gain = np.broadcast_to(np.median(ratio, axis=0), ratio.shape)
    if np.abs(gain).mean() > np.log(_MOST_GAIN):
        raise CannotSeeError("The light has changed too much. Put it back, or take a new picture of the empty mat.")
    for _ in range(_REFITS):
        miss = np.linalg.norm(ratio - gain, axis=1, keepdims=True)
        weight = 1 / (1 + (miss / (2 * np.median(miss) + _LEAST_MISS)) ** 2)
        gain = terms @ np.linalg.lstsq(terms * weight, ratio * weight)[0]
    field = np.clip(np.exp(gain) * _UNIT_LIGHT, 0, 255).round().astype(np.uint8).reshape(now.shape)
    return cv2.multiply(picture, cv2.resize(field, picture.shape[1::-1]), scale=1 / _UNIT_LIGHT)
