"""Bundle adjustment: moves the walk's cameras, their one lens, and the points that they share, until all agree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.camera import Camera, Lens
from tabletop.shapes import Array
from vision.terrain.survey.views import View

_POSE, _LENS = 6, 2  # unknowns: a turn and a shift for each camera; the focal length and the barrel for all
_LEVEL_MM = 2  # most points lie this near the mat or a plate, and those that do not are soon let go
_DAMPING = 1e-5  # keeps an unknown that nothing speaks of where it is
_LENIENCIES = (8, 5, 3.5, 2.2, 1.4, 1, 1, 1)  # one for each round: at first, even true matches miss widely


@dataclass(frozen=True)
class Ties:
    """Points, and a row for each time that one is seen."""

    points_mm: Array  # (n, 3): where each is first thought to be
    point: Array
    view: Array
    at_px: Array


def walk_lens(size_px: tuple[int, int], focal: float, barrel: float = 0) -> Lens:
    """`focal` is in long sides, so that one lens serves pictures that were held either way up."""
    centre = ((size_px[0] - 1) / 2, (size_px[1] - 1) / 2)
    return Lens(size_px=size_px, focal_px=(focal * max(size_px),) * 2, centre_px=centre, distortion=(barrel,))


def _linearised(views: Sequence[View], ties: Ties, points: Array) -> tuple[Array, Array, Array]:
    """Each row's miss in pixels, and its slopes by the camera's unknowns and by the point's."""
    rows = len(ties.point)
    miss, by_camera, by_point = np.zeros((rows, 2)), np.zeros((rows, 2, _POSE + _LENS)), np.zeros((rows, 2, 3))
    for index, view in enumerate(views):
        if not (own := ties.view == index).any():
            continue
        camera, lens = view.camera, view.camera.lens
        pixels, slopes = cv2.projectPoints(points[ties.point[own]], *camera.pose, lens.matrix, lens.coefficients[:8])
        slopes = slopes.reshape(own.sum(), 2, -1)
        miss[own], by_point[own] = ties.at_px[own] - pixels.reshape(-1, 2), slopes[..., 3:6] @ camera.rotation
        if not view.stands:
            by_focal = slopes[..., 6:8].sum(axis=2) * max(lens.size_px)
            by_camera[own] = np.dstack([slopes[..., :_POSE], by_focal, slopes[..., 10]])
    return miss, by_camera, by_point


def _stepped(view: View, pose: Array, lens: Array) -> View:
    if view.stands:
        return view
    old, (turn, shift) = view.camera.lens, view.camera.pose
    new = walk_lens(old.size_px, abs(old.focal_px[0] / max(old.size_px) + lens[0]), old.distortion[0] + lens[1])
    return replace(view, camera=Camera.from_pose(new, turn + pose[:3], shift + pose[3:]))


def adjusted(
    views: Sequence[View], ties: Ties, within_px: float, level_say: float = 1
) -> tuple[list[View], Array, Array]:
    """The views, the points, and each row's miss in pixels. A row that misses by far over `within_px` has no say.

    `level_say` weighs the heights at which the points are expected."""
    views, points, unknowns = list(views), ties.points_mm.copy(), _POSE * len(views) + _LENS
    of_lens = np.broadcast_to(np.arange(unknowns - _LENS, unknowns), (len(ties.view), _LENS))
    columns = np.hstack([ties.view[:, None] * _POSE + np.arange(_POSE), of_lens])
    for leniency in _LENIENCIES:
        miss, by_camera, by_point = _linearised(views, ties, points)
        weight = 1 / (within_px**2 + (miss**2).sum(axis=1) / leniency**2)
        camera_t, point_t = (slopes.transpose(0, 2, 1) * weight[:, None, None] for slopes in (by_camera, by_point))
        cameras, to_cameras = np.zeros((unknowns, unknowns)), np.zeros(unknowns)
        np.add.at(cameras, (columns[:, :, None], columns[:, None, :]), camera_t @ by_camera)
        np.add.at(to_cameras, columns, (camera_t @ miss[..., None])[..., 0])
        own, to_points = np.zeros((len(points), 3, 3)) + np.eye(3) * _DAMPING, np.zeros((len(points), 3))
        np.add.at(own, ties.point, point_t @ by_point)
        np.add.at(to_points, ties.point, (point_t @ miss[..., None])[..., 0])
        off_level = ties.points_mm[:, 2] - points[:, 2]
        level = level_say * _LEVEL_MM**2 / (_LEVEL_MM**2 + (off_level / leniency) ** 2) ** 2
        own[:, 2, 2] += level
        to_points[:, 2] += level * off_level
        shared = np.zeros((len(points), 3, unknowns))
        np.add.at(shared, (ties.point[:, None, None], np.arange(3)[:, None], columns[:, None]), point_t @ by_camera)
        # The points are eliminated first (Schur's complement), which leaves a small system for the cameras.
        inverse = np.linalg.inv(own)
        eased = (inverse @ shared).reshape(-1, unknowns)
        reduced = cameras - shared.reshape(-1, unknowns).T @ eased + np.diag((cameras.diagonal() / 1000 + 1) * _DAMPING)
        step = np.linalg.solve(reduced, to_cameras - eased.T @ to_points.ravel())
        points += (inverse @ (to_points - shared @ step)[..., None])[..., 0]
        poses = step[:-_LENS].reshape(-1, _POSE)
        views = [_stepped(view, pose, step[-_LENS:]) for view, pose in zip(views, poses, strict=True)]
    return views, points, np.linalg.norm(_linearised(views, ties, points)[0], axis=1)
