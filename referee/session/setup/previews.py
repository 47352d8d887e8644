"""What the set-up page shows of each camera. The room is blacked out, and whatever has lately moved is blurred."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from calibration.camera import Camera
from calibration.files import as_jpeg, narrowed
from calibration.mat import blurred, within, without_the_room
from calibration.outline import find_outline
from calibration.table import Calibration, table_corners
from hardware.cameras.addresses import without_secrets
from hardware.cameras.images import Image, Size
from referee.session.setup.camera_advice import camera_advice
from referee.session.setup.recent_pictures import RecentPictures
from referee.session.setup.table_camera import TableCamera
from tabletop.errors import BadInputError
from tabletop.shapes import Array
from vision.advice import Advice, advise
from vision.register.motion import difference
from vision.register.registration import found_on_its_mat

WIDTH_PX = 1280
_AROUND_MM = 40  # beyond the mat, so that its edge shows, and most of what leans over it
_AROUND_SHARE = 0.04  # about as much, while the mat's size is not known
_REFRESH_S = 3  # a stream's picture that seems the same is looked at again this often, for its focus and light


@dataclass(frozen=True)
class Preview:
    """With a `problem`, the rest is from the camera's last picture."""

    problem: str | None = None
    size_px: Size | None = None
    table: Array | None = None  # at full size, with nothing of the room or the players
    jpeg: bytes = b""
    outline_px: Array | None = None  # of the mat, if it shows
    pose: Camera | None = None  # if it is calibrated, and shows the mat that it was calibrated on
    advice: Sequence[Advice] = ()
    # What it was made from, and when.
    image: Image | None = None
    calibration: Calibration | None = None
    made_at: float = field(default_factory=time.monotonic)
    drawn_at: float = 0  # which is later, if it has come to rest since
    is_at_rest: bool = False  # so that none of it is blurred, or none that another picture would clear


def _made(image: Image, calibration: Calibration | None) -> Preview:
    frame, pose = image.picture, None
    if calibration and calibration.camera.lens.size_px == image.size_px:
        with suppress(BadInputError):
            pose = found_on_its_mat(frame, calibration)[0].camera
    outline_px = pose.to_pixels(table_corners(calibration.size_mm)) if calibration and pose else find_outline(frame)
    advice = advise(frame, calibration.model_copy(update={"camera": pose}) if calibration and pose else None)
    return Preview(None, image.size_px, None, b"", outline_px, pose, advice, image, calibration)


def _drawn(preview: Preview, image: Image, recent: RecentPictures) -> Preview:
    """All of it is blurred until the mat is found, and has been watched for long enough to tell who is there."""
    frame, outline_px = image.picture, preview.outline_px
    stirring = None if outline_px is None else recent.stirring_in(frame)
    table = stirring.blurred_in(frame) if stirring else blurred(frame, image.size_px[0])
    is_at_rest = True
    if outline_px is not None:
        is_at_rest = bool(stirring and not stirring.reaches(within(outline_px, frame.shape)))
        if preview.calibration and preview.pose:
            table = without_the_room(table, preview.pose, preview.calibration.size_mm, _AROUND_MM)
        else:
            table = table * within(outline_px, frame.shape, _AROUND_SHARE)[..., None]
    jpeg = as_jpeg(narrowed(table, WIDTH_PX), 80)
    return replace(preview, table=table, jpeg=jpeg, drawn_at=time.monotonic(), is_at_rest=is_at_rest)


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
        has_more_to_go_by = camera.recent.look(feed, insist=not preview.is_at_rest)
        if not _still_holds(preview, image, camera.calibration):
            return _drawn(_made(image, camera.calibration), image, camera.recent)
        if has_more_to_go_by and not preview.is_at_rest:
            preview = _drawn(preview, image, camera.recent)
        return replace(preview, problem=None)
    except BadInputError as error:
        return replace(preview, problem=str(error))


def advice_on(camera: TableCamera) -> list[Advice]:
    """On the camera itself, which needs no look at its picture."""
    advice = camera_advice(camera.feed(), names_format=False)
    if camera.calibrated_at:
        kept = f"It is kept from {without_secrets(camera.calibrated_at)}. If this is another camera, calibrate again."
        advice.append(Advice("Calibration", False, kept))
    return advice
