"""Reads a picture at a grid of points."""

from __future__ import annotations

import cv2
import numpy as np

from tabletop.shapes import Array

LINEAR_LIGHT = (255 * (np.arange(256) / 255) ** 2.2).astype(np.float32)  # a look-up table that undoes the gamma


def sampled(picture: Array, points_px: Array, interpolation: int = cv2.INTER_LINEAR) -> Array:
    """`points_px` is (rows, columns, 2); int16 is fastest. The picture's outermost pixels go on for ever."""
    points = points_px if points_px.dtype == np.int16 else points_px.astype(np.float32, copy=False)
    # OpenCV's stubs want a second map, but an empty one scrambles the result.
    return cv2.remap(picture, points, None, interpolation, borderMode=cv2.BORDER_REPLICATE)
