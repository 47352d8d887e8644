"""The set-up's pictures are stored as they are, and compared with every later one. So nobody may be in them."""

from __future__ import annotations

from calibration.camera import Camera
from calibration.leaning import is_leant_over
from calibration.mat import packed
from calibration.table import Calibration
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point


class InTheWayError(BadInputError):
    """Players may step back and try again, or say that they are `sure`, if it is only tall terrain."""


def check_nobody_is_in(photo: Array, pose: Camera, size_mm: Point, camera_name: str) -> None:
    if is_leant_over(photo, pose, size_mm):
        raise InTheWayError(
            f"Someone seems to be leaning over the table in {camera_name}'s picture, which would be stored. "
            "Step back from the table."
        )


def without_bystanders(calibration: Calibration, photo: Array, empty: Array | None) -> Calibration:
    """A phone that finds its place by itself cannot ask anybody. It keeps the `empty` mat in place of its photo."""
    pose, size_mm = calibration.camera, calibration.size_mm
    if empty is None:
        check_nobody_is_in(photo, pose, size_mm, "this phone")
    elif is_leant_over(photo, pose, size_mm):
        return calibration.model_copy(update={"mat": packed(empty, pose, size_mm)})
    return calibration
