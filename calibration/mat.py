"""A calibration keeps a small picture of its mat, by which a camera that was hung again is found."""

from __future__ import annotations

import cv2
import numpy as np

from calibration.camera import Camera
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point

_WIDTH_PX = 1920
_AROUND_MM = 20  # enough for the mat's edges to show
_QUALITY = 70  # keeps the print's landmarks, in a file that is small enough to send
_BLURRED_PX = 32  # across the whole picture: enough to aim by, and too few for a face
_GRID_PX = 32  # rays bend slowly, so they are traced this far apart
_FINE_GRID_PX = 8  # and where they land, this far


def where_the_table_is(shape: tuple[int, ...], camera: Camera, size_mm: Point, margin_mm: float) -> Array:
    """A mask for the camera's picture."""
    # This goes from the picture to the table, since the other way fails for ground that is behind or beside the lens.
    height, width = shape
    grid = np.dstack(np.meshgrid(*((np.arange(-1, n // _GRID_PX + 2) + 0.5) * _GRID_PX - 0.5 for n in (width, height))))
    rays = camera.rays(grid).reshape(*grid.shape[:2], 3).astype(np.float32)
    eye, down = np.array(camera.eye_mm, np.float32), -rays[..., 2:]
    # How far inside each edge a ray lands, times how steeply it falls. That is linear in the ray, even at the horizon.
    past_origin = (eye[:2] + margin_mm) * down + rays[..., :2] * eye[2]
    before_end = np.add(size_mm, 2 * margin_mm) * down - past_origin
    table = np.ones((height, width), bool)
    for inside in np.dstack([past_origin, before_end]).astype(np.float32).transpose(2, 0, 1):
        table &= cv2.resize(inside, None, fx=_GRID_PX, fy=_GRID_PX)[_GRID_PX:, _GRID_PX:][:height, :width] > 0
    return table


def on_the_mat(shape: tuple[int, ...], camera: Camera, size_mm: Point) -> Array:
    """For each pixel, the point of the table that it shows. Far from the mat that is only rough."""
    height, width = shape
    axes = ((np.arange(-1, side // _FINE_GRID_PX + 2) + 0.5) * _FINE_GRID_PX - 0.5 for side in (width, height))
    grid = np.dstack(np.meshgrid(*axes))
    places = camera.to_table(grid.reshape(-1, 2)).clip(np.negative(size_mm), np.multiply(size_mm, 2))
    fine = cv2.resize(places.reshape(grid.shape).astype(np.float32), None, fx=_FINE_GRID_PX, fy=_FINE_GRID_PX)
    return fine[_FINE_GRID_PX:, _FINE_GRID_PX:][:height, :width]


def without_the_room(photo: Array, camera: Camera, size_mm: Point, margin_mm: float) -> Array:
    """Files get sent to friends, and the camera hangs in someone's home."""
    table = where_the_table_is(photo.shape[:2], camera, size_mm, margin_mm)
    return cv2.bitwise_and(photo, photo, mask=table.view(np.uint8))


def within(outline_px: Array, shape: tuple[int, ...], around: float = 0) -> Array:
    """A mask of the mat in a picture that has no calibration, with a share of its breadth `around` it."""
    corners = outline_px + 2 * around * (outline_px - outline_px.mean(axis=0))
    return cv2.fillPoly(np.zeros(shape[:2], np.uint8), [np.rint(corners).astype(np.int32)], (1,)) > 0


def blurred(picture: Array, width_px: int) -> Array:
    height, width = picture.shape[:2]
    small = cv2.resize(picture, (_BLURRED_PX, max(_BLURRED_PX * height // width, 1)), interpolation=cv2.INTER_AREA)
    return cv2.resize(small, (width_px, width_px * height // width), interpolation=cv2.INTER_CUBIC)


def packed(photo: Array, camera: Camera, size_mm: Point) -> bytes:
    grey = cv2.cvtColor(without_the_room(photo, camera, size_mm, _AROUND_MM), cv2.COLOR_BGR2GRAY)
    width = min(_WIDTH_PX, grey.shape[1])
    small = cv2.resize(grey, (width, grey.shape[0] * width // grey.shape[1]), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, _QUALITY))[1].tobytes()


def unpacked(mat: bytes, size_px: tuple[int, int]) -> Array:
    small = cv2.imdecode(np.frombuffer(mat, np.uint8), cv2.IMREAD_COLOR)
    if small is None:
        raise BadInputError("The calibration's picture of the mat is damaged. Calibrate again.")
    return cv2.resize(small, size_px)
