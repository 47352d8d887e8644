"""A plain cloth looks the same from both ends, so a phone that is carried to the other end seems not to have moved."""

from __future__ import annotations

import math
from contextlib import suppress

from calibration.camera import Camera
from calibration.from_mat import is_turned_round, standing_in
from referee.session.setup.borrowed_mat import borrowed_mat
from referee.session.setup.bystanders import vetted_for
from referee.session.setup.cameras import Cameras
from referee.session.setup.table_camera import TableCamera
from tabletop.errors import BadInputError
from tabletop.shapes import Array


def _views(cameras: Cameras) -> list[tuple[TableCamera, Array, Camera]]:
    """Each camera with its picture and its pose. The least likely to have been carried comes first."""

    def likely_carried(view: tuple[TableCamera, Array, Camera]) -> tuple[bool, bool, float]:
        camera, _, pose = view
        assert camera.calibration
        return bool(camera.phone), camera.terrain is None, math.dist(pose.eye_mm, camera.calibration.camera.eye_mm)

    views = []
    for camera in cameras.calibrated:
        with suppress(BadInputError):
            frame, overhead = camera.view()
            views.append((camera, frame, overhead.camera))
    return sorted(views, key=likely_carried)


def face_one_way(cameras: Cameras) -> None:
    """Turns any phone that sees the terrain and models the other way round from the first camera."""
    calibrations = [camera.calibration for camera in cameras if camera.calibration]
    if len(calibrations) < 2 or not any(camera.phone for camera in cameras.calibrated):
        return
    size_mm, views = calibrations[0].size_mm, _views(cameras)
    seen = [standing_in(frame, pose, size_mm) for _, frame, pose in views[:1]]
    for camera, frame, pose in views[1:]:
        if camera.phone and camera.calibration and is_turned_round(frame, pose, size_mm, seen):
            camera.calibrate(turned := camera.calibration.half_turned())
            camera.empty = borrowed_mat(cameras.known, turned, vetted_for(camera, frame, turned).photo)
