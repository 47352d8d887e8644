"""Ties each picture to the table: by the mat's print, by its edges, or failing both by what stands on it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from scipy.optimize import least_squares

from calibration.camera import Camera
from calibration.mat import unpacked
from calibration.table import Calibration, error_grid_points, table_corners
from tabletop.errors import BadInputError
from tabletop.shapes import Array
from vision.overhead import MARGIN, Overhead, cells_in
from vision.register.landmarks import Edges, Matches, Outlines, Spots
from vision.register.searching import by_features, by_outlines, by_patches

STILL_MM = 0.2  # a smaller drift is the scatter of the marks themselves
_PLAINLY_STILL = 0.5  # of that: no pose need be fitted, which is most of the time
_SCATTER_MM = 0.3  # of one match
_LEAST_MATCHES = 24
_PRINTED = 100  # with this many matches in the print, the edges, which cast shadows, are left out
_MOST_DOUBT_MM = 2  # at a corner of the table; more, and the matches are too bunched to fix the camera
_MOST_MISFIT_MM = 2.5  # more, and no way of hanging this lens gives that picture
_HARMLESS_MISFIT_MM = 0.6
_SEARCHED_MM = 50  # either side of the mat's edge; the picture reaches little farther
_MOST, _NEARLY_ALL = 75, 90  # percentiles of the matches; the rest may be on models, shadows or arms
_LEAST_EACH_WAY = _LEAST_MATCHES / 4  # with fewer across one axis, the camera could have slid along it
_MOST_STEPS = 30  # of a fit; one that is going to settle has done so by then
_LEAST_SCALE = 0.25  # a search that shrinks the table or the camera's height more than this has gone astray
_LEAST_OUTLINES = 0.4  # terrain, models and arms hide the rest at most
_CARDS_MM = 95  # from each corner: the calibration's cards lay there, and are bolder than any print


class CannotSeeError(BadInputError):
    """The picture cannot be measured. The message says why."""


@dataclass(frozen=True)
class Aligned:
    """The same overhead if the camera has not moved, else a new one; and the frame seen through it."""

    overhead: Overhead
    picture: Array
    misfit_mm: float = 0  # what the new pose does not explain, if that is enough to matter


@dataclass(frozen=True)
class _Pose:
    camera: Camera
    misfit_mm: float
    drift_mm: float


class Registration:
    """`slack` widens the tolerances, for a reference whose marks stand above the table and so lean.

    `passing` are cells in which it may show bold things that have since been taken away."""

    def __init__(self, reference: Array, overhead: Overhead, slack: float = 1, passing: Array | None = None) -> None:
        self.reference, self._slack = reference, slack
        self.spots, self.edges = Spots(reference, overhead.on_table), Edges(reference, overhead.size_mm)
        self._outlines = Outlines(reference, overhead.on_table if passing is None else overhead.on_table & ~passing)

    def follow(self, frame: Array, overhead: Overhead, still_mm: float = STILL_MM) -> Aligned | None:
        """From a pose that is within about a centimetre."""
        aligned = Aligned(overhead, overhead.picture(frame))
        for _ in range(3):
            matches = self.spots.found_in(aligned.picture)
            if len(matches) < _PRINTED:
                matches += self.edges.found_in(aligned.picture)
            pose = _pose_from(matches, aligned.overhead, self._slack)
            if not pose:
                return None
            misfit = pose.misfit_mm if pose.misfit_mm > _HARMLESS_MISFIT_MM else 0
            if pose.drift_mm < still_mm:
                aligned = Aligned(aligned.overhead, aligned.picture, misfit)
                break
            moved = Overhead(pose.camera, overhead.size_mm)
            aligned = Aligned(moved, moved.picture(frame), misfit)
        return aligned if self._outlines.share_in(aligned.picture) > _LEAST_OUTLINES else None

    def shows_its_print(self, picture: Array) -> bool:
        return self.spots.printed and len(self.spots.found_in(picture)) >= _LEAST_MATCHES

    def guesses(self, frame: Array, overhead: Overhead) -> Iterator[Overhead]:
        """Poses to follow from, after a larger knock."""
        picture = overhead.picture(frame)
        for search in (by_features, by_outlines):
            homography = search(self.reference, picture)
            if homography is not None and (camera := _camera_after(homography, overhead)):
                yield Overhead(camera, overhead.size_mm)
        # Terrain that the reference lacks misleads those searches on a plain cloth, and leaves its edges as they were.
        if pose := _pose_from(self.edges.found_in(picture, _SEARCHED_MM), overhead, self._slack):
            yield Overhead(pose.camera, overhead.size_mm)

    def find(self, frame: Array, overhead: Overhead, still_mm: float = STILL_MM) -> Aligned | None:
        if aligned := self.follow(frame, overhead, still_mm):
            return aligned
        return next(filter(None, (self.follow(frame, guess) for guess in self.guesses(frame, overhead))), None)


def _pose_from(matches: Matches, overhead: Overhead, slack: float) -> _Pose | None:
    """None unless one pose explains most of the matches, and they leave no other."""
    if len(matches) < _LEAST_MATCHES:
        return None
    camera, corners = overhead.camera, table_corners(overhead.size_mm)
    rays, corner_rays = (_rays_to(points, camera) for points in (matches.now, corners))

    def misses(pose: Array) -> Array:
        return np.asarray(((_landing(rays, pose) - matches.before) * matches.along).sum(axis=1))

    start = np.array([*camera.turn, *camera.eye_mm])
    both_ways, as_it_hung = matches.along.sum(axis=0).min() >= _LEAST_EACH_WAY, np.abs(misses(start))
    if both_ways and np.percentile(as_it_hung, _NEARLY_ALL) < STILL_MM * _PLAINLY_STILL:
        return _Pose(camera, 0, 0)
    rough = least_squares(misses, start, x_scale="jac", loss="soft_l1", f_scale=_SCATTER_MM, max_nfev=_MOST_STEPS)
    fit = least_squares(
        misses, rough.x, x_scale="jac", loss="cauchy", f_scale=_SCATTER_MM * slack, max_nfev=_MOST_STEPS
    )
    misfit = float(np.percentile(np.abs(fit.fun), _MOST))
    if misfit > _MOST_MISFIT_MM * slack:
        return None
    _, firmness, directions = np.linalg.svd(fit.jac, full_matrices=False)
    landed, nudge = _landing(corner_rays, fit.x), 1e-4
    spread = [
        (_landing(corner_rays, fit.x + direction * nudge) - landed) / nudge * _SCATTER_MM / (firm + 1e-12)
        for firm, direction in zip(firmness, directions, strict=True)
    ]
    if np.linalg.norm(spread, axis=(0, 2)).max() > _MOST_DOUBT_MM * slack:
        # Bunched marks cannot say where a camera went, but they can say that it stayed.
        stayed = both_ways and np.percentile(as_it_hung, _MOST) < _SCATTER_MM
        return _Pose(camera, 0, 0) if stayed else None
    drift = float(np.linalg.norm(_landing(rays, fit.x) - matches.now, axis=1).max())
    return _Pose(Camera(lens=camera.lens, turn=fit.x[:3].tolist(), eye_mm=fit.x[3:].tolist()), misfit, drift)


def _rays_to(points_mm: Array, camera: Camera) -> Array:
    """In the camera's own axes."""
    return np.asarray((np.pad(points_mm, ((0, 0), (0, 1))) - camera.eye_mm) @ camera.rotation.T)


def _landing(rays: Array, pose: Array) -> Array:
    """Where rays meet the table, from a rotation vector and an eye."""
    turned = rays @ cv2.Rodrigues(pose[:3])[0]
    return np.asarray(pose[3:5] - turned[:, :2] * pose[5] / turned[:, 2:])


def _camera_after(homography: Array, overhead: Overhead) -> Camera | None:
    before, old = error_grid_points(overhead.size_mm), overhead.camera
    now = cv2.perspectiveTransform(before[:, None] + MARGIN, homography)[:, 0] - MARGIN
    rays = _rays_to(now, old)
    if (
        not np.isfinite(rays).all()
        or rays[:, 2].min() <= 0
        or np.ptp(now, axis=0).min() < min(overhead.size_mm) * _LEAST_SCALE
    ):
        return None
    # The old pose is no guide to a camera that was hung the other way round.
    on_mat, seen = np.pad(before, ((0, 0), (0, 1))), rays[:, :2] / rays[:, 2:]
    _, turn, shift = cv2.solvePnP(on_mat, seen, np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_SQPNP)
    camera = Camera.from_pose(old.lens, turn, shift)
    return camera if camera.eye_mm[2] > old.eye_mm[2] * _LEAST_SCALE else None


def _on_its_mat(photo: Array, calibration: Calibration) -> tuple[Overhead, bool]:
    """The camera as it hung for a photo, and whether that shows the mat that it was calibrated on."""
    overhead = Overhead(calibration.camera, calibration.size_mm)
    if not calibration.mat:
        return overhead, True
    corners = shapely.MultiPoint(table_corners(calibration.size_mm)).buffer(_CARDS_MM, cap_style="square")
    as_calibrated = overhead.picture(unpacked(calibration.mat, calibration.camera.lens.size_px))
    mat = Registration(as_calibrated, overhead, passing=cells_in(corners, overhead.on_table.shape))
    grey = cv2.cvtColor(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)  # as the mat is kept
    aligned = mat.find(grey, overhead, 3 * STILL_MM)
    if not aligned and calibration.mat_in_part:
        homography = by_patches(as_calibrated, overhead.picture(grey))
        if homography is not None and (camera := _camera_after(homography, overhead)):
            aligned = mat.follow(grey, Overhead(camera, overhead.size_mm))
    if aligned:
        return aligned.overhead, not mat.spots.printed or mat.shows_its_print(aligned.picture)
    return overhead, not (mat.spots.printed or mat.edges.show)


def found_on_its_mat(photo: Array, calibration: Calibration) -> tuple[Overhead, Array]:
    """The camera as it hung for a photo of the mat that it was calibrated on, and that photo from above."""
    overhead, same_mat = _on_its_mat(photo, calibration)
    if not same_mat:
        raise CannotSeeError("The picture does not match the mat that the camera was calibrated on.")
    return overhead, overhead.picture(photo)


def hung_for(empty: Array, calibration: Calibration) -> tuple[Overhead, Array]:
    """Likewise, but another mat under the same camera is no fault."""
    overhead, _ = _on_its_mat(empty, calibration)
    return overhead, overhead.picture(empty)
