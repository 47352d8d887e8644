"""What the set-up page shows of each camera. The room is blacked out, or blurred until the mat is found."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.files import as_jpeg, narrowed
from calibration.mat import without_the_room
from calibration.outline import find_outline
from calibration.table import Calibration, table_corners
from hardware.cameras.addresses import without_secrets
from hardware.cameras.images import Image, Size
from referee.session.setup.camera_advice import camera_advice
from referee.session.setup.table_camera import TableCamera
from tabletop.errors import BadInputError
from tabletop.shapes import Array
from vision.advice import Advice, advise
from vision.register.motion import difference
from vision.register.registration import found_on_its_mat

WIDTH_PX = 1280
_AROUND_MM = 40  # beyond the mat, so that its edge shows, and most of what leans over it
_AROUND_SHARE = 0.04  # about as much, while the mat's size is not known
_BLURRED_PX = 32  # across the whole picture: enough to aim by, and too few for a face
_REFRESH_S = 3  # a stream's picture that seems the same is looked at again this often, for its focus and light


def blurred(picture: Array, width_px: int) -> Array:
    small = narrowed(picture, _BLURRED_PX)
    return cv2.resize(small, (width_px, width_px * picture.shape[0] // picture.shape[1]), interpolation=cv2.INTER_CUBIC)


def _within(outline_px: Array, picture: Array) -> Array:
    around = outline_px + 2 * _AROUND_SHARE * (outline_px - outline_px.mean(axis=0))
    mask = np.zeros_like(picture)
    cv2.fillPoly(mask, [np.rint(around).astype(np.int32)], (255, 255, 255))
    return cv2.bitwise_and(picture, mask)


@dataclass(frozen=True)
class Preview:
    """With a `problem`, the rest is from the camera's last picture."""

    problem: str | None = None
    size_px: Size | None = None
    table: Array | None = None  # at full size, with nothing of the room
    jpeg: bytes = b""
    outline_px: Array | None = None  # of the mat, if it shows
    pose: Camera | None = None  # if it is calibrated, and shows the mat that it was calibrated on
    advice: Sequence[Advice] = ()
    # What it was made from, and when.
    image: Image | None = None
    calibration: Calibration | None = None
    made_at: float = field(default_factory=time.monotonic)


def _made(image: Image, calibration: Calibration | None) -> Preview:
    frame, pose = image.picture, None
    if calibration and calibration.camera.lens.size_px == image.size_px:
        with suppress(BadInputError):
            pose = found_on_its_mat(frame, calibration)[0].camera
    outline_px: Array | None
    if calibration and pose:
        outline_px = pose.to_pixels(table_corners(calibration.size_mm))
        table = without_the_room(frame, pose, calibration.size_mm, _AROUND_MM)
    else:
        outline_px = find_outline(frame)
        table = blurred(frame, image.size_px[0]) if outline_px is None else _within(outline_px, frame)
    advice = advise(frame, calibration.model_copy(update={"camera": pose}) if calibration and pose else None)
    jpeg = as_jpeg(narrowed(table, WIDTH_PX), 80)
    return Preview(None, image.size_px, table, jpeg, outline_px, pose, advice, image, calibration)


def _still_holds(preview: Preview, image: Image, calibration: Calibration | None) -> bool:
    if not preview.image or preview.calibration is not calibration or preview.size_px != image.size_px:
        return False
    is_recent = time.monotonic() < preview.made_at + _REFRESH_S
    return preview.image is image or (is_recent and not difference(image.thumbnail(), preview.image.thumbnail()).any())


def renewed(preview: Preview, camera: TableCamera) -> Preview:
    """Finding the mat is dear, so a picture that has not changed keeps its preview."""
    if camera.is_connecting():
        return Preview(preview.problem)
    try:
        (feed := camera.feed()).start()
        if feed.problem:
            return replace(preview, problem=feed.problem)
        image = feed.newest.image
        if _still_holds(preview, image, camera.calibration):
            return replace(preview, problem=None)
        return _made(image, camera.calibration)
    except BadInputError as error:
        return replace(preview, problem=str(error))


def advice_on(camera: TableCamera) -> list[Advice]:
    """On the camera itself, which needs no look at its picture."""
    advice = camera_advice(camera.feed(), names_format=False)
    if camera.calibrated_at:
        kept = f"It is kept from {without_secrets(camera.calibrated_at)}. If this is another camera, calibrate again."
        advice.append(Advice("Calibration", False, kept))
    return advice
