"""A mat is flat, so its picture from one place gives its picture from any other. It need not be cleared again."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.mat import packed, without_the_room
from calibration.rig import Rig
from calibration.sampling import sampled
from calibration.table import Calibration
from referee.session.remembered.table import KnownCamera
from referee.session.setup.table import KEPT_MM
from tabletop.shapes import Array
from vision.register.registration import hung_for

SAME_PLACE_MM = 200  # terrain is not flat, and from farther off it leans too differently for its picture to be used
_STEP_PX = 8  # a lens bends slowly, so a coarse grid is projected and interpolated


def _places_in(other: Camera, calibration: Calibration) -> Array:
    """For each of this camera's pixels, where the other shows the same point of the table."""
    width, height = calibration.camera.lens.size_px
    axes = ((np.arange(-1, side // _STEP_PX + 2) + 0.5) * _STEP_PX - 0.5 for side in (width, height))
    grid = np.dstack(np.meshgrid(*axes))
    on_table = calibration.camera.to_table(grid.reshape(-1, 2))
    near_table = np.clip(on_table, -2 * KEPT_MM, np.add(calibration.size_mm, 2 * KEPT_MM))  # and not at the horizon
    coarse = other.to_pixels(near_table).reshape(grid.shape).astype(np.float32)
    return cv2.resize(coarse, None, fx=_STEP_PX, fy=_STEP_PX)[_STEP_PX:, _STEP_PX:][:height, :width]


def seen_from(picture: Array, taken_by: Camera, calibration: Calibration, behind: Array) -> Array:
    """A picture of the table as this camera would see it. What that picture does not hold is as in `behind`."""
    places = _places_in(taken_by, calibration)
    shows = cv2.inRange(places, np.zeros(2), np.subtract(taken_by.lens.size_px, 1.0))
    return cv2.copyTo(sampled(picture, places, cv2.INTER_CUBIC), shows, behind.copy())


def borrowed_mat(known: Sequence[KnownCamera], calibration: Calibration, frame: Array | None = None) -> Array | None:
    """The empty mat as this camera would see it. The nearest camera lends most, and what none saw is as in `frame`."""

    def distance(lender: KnownCamera) -> float:
        return math.dist(lender.calibration.camera.eye_mm, calibration.camera.eye_mm)

    lenders = [(each.calibration, each.empty) for each in sorted(known, key=distance) if each.empty is not None]
    if not lenders:
        return None
    mat = np.zeros((*calibration.camera.lens.size_px[::-1], 3), np.uint8) if frame is None else frame
    for theirs, empty in reversed(lenders):
        mat = seen_from(empty, hung_for(empty, theirs)[0].camera, calibration, mat)
    return without_the_room(mat, calibration.camera, calibration.size_mm, KEPT_MM)


def rig_to_join(known: Iterable[KnownCamera]) -> Rig:
    """Another camera finds its place by the print. Where a calibration kept little of that, the empty mat shows it."""

    def with_its_print(calibration: Calibration, empty: Array | None) -> Calibration:
        if empty is None or not calibration.mat_in_part:
            return calibration
        camera = hung_for(empty, calibration)[0].camera
        mat = packed(empty, camera, calibration.size_mm)
        return calibration.model_copy(update={"camera": camera, "mat": mat, "mat_in_part": False})

    return Rig.of(*(with_its_print(each.calibration, each.empty) for each in known))
