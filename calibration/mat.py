"""A calibration keeps a small picture of its mat, by which a camera that was hung again is found."""

from __future__ import annotations

import cv2
import numpy as np

from calibration.camera import Camera
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point

_WIDTH_PX = 1920


def without_the_room(photo: Array, camera: Camera, size_mm: Point, margin_mm: float) -> Array:
    """Files get sent to friends, and the camera hangs in someone's home."""
    axes = (np.linspace(-margin_mm, side + margin_mm, 24) for side in size_mm)
    pixels = camera.to_pixels(np.dstack(np.meshgrid(*axes)).reshape(-1, 2))
    table = np.zeros_like(photo)
    cv2.fillConvexPoly(table, cv2.convexHull(np.clip(pixels, -9999, 19_999).astype(np.int32)), (1, 1, 1))
    return np.asarray(photo * table)


def packed(photo: Array, camera: Camera, size_mm: Point) -> bytes:
    grey = cv2.cvtColor(without_the_room(photo, camera, size_mm, 20), cv2.COLOR_BGR2GRAY)
    width = min(_WIDTH_PX, grey.shape[1])
    small = cv2.resize(grey, (width, grey.shape[0] * width // grey.shape[1]), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, 70))[1].tobytes()


def unpacked(mat: bytes, size_px: tuple[int, int]) -> Array:
    small = cv2.imdecode(np.frombuffer(mat, np.uint8), cv2.IMREAD_COLOR)
    if small is None:
        raise BadInputError("The calibration's picture of the mat is damaged. Calibrate again.")
    return cv2.resize(small, size_px)
