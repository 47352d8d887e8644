"""Takes each camera's picture of the empty mat, which every later picture is compared with."""

from __future__ import annotations

from calibration.mat import without_the_room
from referee.session.setup.borrowed_mat import borrowed_mat
from referee.session.setup.bystanders import with_a_second_try, with_nobody_in
from referee.session.setup.calibrating import DoubtError
from referee.session.setup.cameras import Cameras
from referee.session.setup.table import KEPT_MM
from referee.session.setup.table_camera import TableCamera
from tabletop.shapes import Array
from vision.register.registration import CannotSeeError
from vision.scanner import Scanner


def _doubt_that_it_is_empty(camera: TableCamera, frame: Array) -> None:
    if not camera.calibration or camera.empty is None:
        return
    try:
        things = len(Scanner(camera.calibration, (), camera.empty, frame).pieces)
    except CannotSeeError as error:
        raise DoubtError("This does not look like the stored picture of the empty mat.") from error
    if things:
        places = "one place" if things == 1 else f"{things} places"
        raise DoubtError(f"The mat does not look empty: it differs from its stored picture in {places}.")


def _pictures(cameras: Cameras, sure: bool) -> dict[TableCamera, Array]:
    views = cameras.each(lambda camera: camera.view(camera.origin == "remembered"), cameras.calibrated)
    seen = {camera: (frame, overhead.camera, overhead.size_mm) for camera, (frame, overhead) in views.items()}
    photos = with_nobody_in(cameras, seen, sure)
    return {camera: without_the_room(photos[camera], *seen[camera][1:], KEPT_MM) for camera in seen}


def take_empty_mat(cameras: Cameras, sure: bool = False) -> None:
    """A camera that gives no picture just now borrows the others'. With a calibration handed in, nothing is stored."""
    photos = with_a_second_try(cameras, lambda: _pictures(cameras, sure))
    is_stored = not any(camera.origin == "handed in" for camera in cameras.calibrated)
    if is_stored and not sure:
        for camera, photo in photos.items():
            _doubt_that_it_is_empty(camera, photo)
    for camera in cameras.calibrated:
        camera.empty = camera.terrain = None
    for camera, photo in photos.items():
        camera.empty, camera.calibrated_at = photo, None
    cameras.store(on_disk=is_stored)
    for camera in cameras:
        if camera.calibration and camera.empty is None:
            camera.empty = borrowed_mat(cameras.known, camera.calibration)
