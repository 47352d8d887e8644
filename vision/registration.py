"""Lines each picture up with the reference by the mat's own print, and evens out the light."""

from __future__ import annotations

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.errors import BadInputError
from calibration.mat import unpacked
from calibration.shapes import Array
from calibration.table import Calibration
from vision.overhead import MARGIN, Overhead, shrunk

_PATCH_PX = 31
_STILL_MM = 0.2
_AGREE_MM = 0.8
_MIN_LANDMARKS = 12
_MIN_AGREEING = 0.25
_MOST_GAIN = 3.5


class CannotSeeError(BadInputError):
    """The picture cannot be measured. The message says why."""


def _print_of(picture: Array) -> Array:
    """Fine detail, whatever the light."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    return cv2.divide(grey, cv2.blur(grey, (25, 25)), scale=128)


class Registration:
    def __init__(self, reference: Array, overhead: Overhead) -> None:
        self._print = _print_of(reference)
        small = shrunk(self._print, 4)
        spacing = np.sqrt(overhead.on_table.sum() / 400)
        found = cv2.goodFeaturesToTrack(small, 250, 0.02, spacing, mask=overhead.on_table.astype(np.uint8))
        landmarks = np.empty((0, 2), np.float32) if found is None else found.reshape(-1, 2) * 4
        # A plain cloth has only noise to offer, which no second picture repeats.
        self._landmarks = landmarks[
            cv2.blur(cv2.absdiff(small, np.full_like(small, 128)), (7, 7))[_at(landmarks / 4)] > 1
        ]

    @property
    def has_landmarks(self) -> bool:
        return len(self._landmarks) >= _MIN_LANDMARKS

    def align(self, frame: Array, overhead: Overhead, still_mm: float = _STILL_MM) -> tuple[Overhead, Array]:
        """The same overhead if the camera has not moved, else a new one; and the frame seen through it."""
        picture = overhead.picture(frame)
        if not self.has_landmarks:
            return overhead, picture
        for _ in range(3):
            before, now = self._followed(picture) or self._searched(picture)
            camera = _camera_that_sees(overhead.camera, before, now)
            drift = camera.to_table(overhead.camera.to_pixels(before - MARGIN)) - (before - MARGIN)
            if np.linalg.norm(drift, axis=1).max() < still_mm:
                break
            overhead = Overhead(camera, overhead.size_mm)
            picture = overhead.picture(frame)
        return overhead, picture

    def _followed(self, picture: Array) -> tuple[Array, Array] | None:
        window = (_PATCH_PX, _PATCH_PX)
        now, status, _ = cv2.calcOpticalFlowPyrLK(
            self._print, _print_of(picture), self._landmarks, self._landmarks.copy(), winSize=window, maxLevel=1
        )
        found = status.ravel() > 0
        return _agreeing(self._landmarks[found], now[found], _AGREE_MM, _MIN_AGREEING * len(found))

    def _searched(self, picture: Array) -> tuple[Array, Array]:
        """After a knock too large to follow."""
        orb = cv2.ORB.create(3000, nlevels=3, fastThreshold=8)
        (before, known), (now, seen) = (
            orb.detectAndCompute(shrunk(detail, 2), None) for detail in (self._print, _print_of(picture))
        )
        matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(known, seen) if before and now else []
        pairs = np.array([(before[m.queryIdx].pt, now[m.trainIdx].pt) for m in matches]).reshape(-1, 2, 2) * 2 + 0.5
        if agreed := _agreeing(pairs[:, 0], pairs[:, 1], 4, 40):
            return agreed
        raise CannotSeeError(
            "The picture does not match the empty mat. Uncover the camera and aim it at the table, "
            "or take a new picture of the empty mat."
        )


def found_on_its_mat(photo: Array, calibration: Calibration) -> tuple[Overhead, Array]:
    """The camera as it hung for a photo of the mat that it was calibrated on, and that photo from above."""
    overhead = Overhead(calibration.camera, calibration.size_mm)
    if not calibration.mat:
        return overhead, overhead.picture(photo)
    mat = overhead.picture(unpacked(calibration.mat, calibration.camera.lens.size_px))
    return Registration(mat, overhead).align(photo, overhead, 3 * _STILL_MM)


def hung_for(empty: Array, calibration: Calibration) -> tuple[Overhead, Array]:
    try:
        return found_on_its_mat(empty, calibration)
    except CannotSeeError:  # another mat under the same camera is no fault, and tells nothing
        return (overhead := Overhead(calibration.camera, calibration.size_mm)), overhead.picture(empty)


def _at(points: Array) -> tuple[Array, Array]:
    return points[:, 1].astype(int), points[:, 0].astype(int)


def _agreeing(before: Array, now: Array, within: float, least: float) -> tuple[Array, Array] | None:
    least = max(least, _MIN_LANDMARKS)
    if len(before) < least:
        return None
    homography, agree = cv2.findHomography(before, now, cv2.RANSAC, within)
    if homography is None or agree.sum() < least:
        return None
    return before[agree.ravel() > 0].astype(float), now[agree.ravel() > 0].astype(float)


def _camera_that_sees(camera: Camera, before: Array, now: Array) -> Camera:
    lens, on_mat = camera.lens, np.pad(before - MARGIN, ((0, 0), (0, 1)))
    pixels = camera.to_pixels(now - MARGIN)
    # The old pose is no guide to a camera that was hung the other way round.
    _, turn, shift = cv2.solvePnP(on_mat, pixels, lens.matrix, lens.coefficients, flags=cv2.SOLVEPNP_SQPNP)
    pose = cv2.solvePnP(on_mat, pixels, lens.matrix, lens.coefficients, turn, shift, True)
    return Camera.from_pose(lens, *pose[1:])


def evenly_lit(picture: Array, reference: Array) -> Array:
    """The picture in the reference's light: one smooth gain for each colour, fitted where the mat shows."""
    now, before = (shrunk(each, 16).astype(np.float32) + 1 for each in (picture, reference))
    ratio = np.log(before / now).reshape(-1, 3)
    y, x = (axis.ravel() for axis in np.meshgrid(*(np.linspace(-1, 1, n) for n in now.shape[:2]), indexing="ij"))
    terms = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    gain = np.broadcast_to(np.median(ratio, axis=0), ratio.shape)
    if np.abs(gain).mean() > np.log(_MOST_GAIN):
        raise CannotSeeError("The light has changed too much. Put it back, or take a new picture of the empty mat.")
    for _ in range(4):
        miss = np.linalg.norm(ratio - gain, axis=1, keepdims=True)
        weight = 1 / (1 + (miss / (2 * np.median(miss) + 0.005)) ** 2)
        gain = terms @ np.linalg.lstsq(terms * weight, ratio * weight)[0]
    field = np.clip(np.exp(gain) * 60, 0, 255).round().astype(np.uint8).reshape(now.shape)
    return cv2.multiply(picture, cv2.resize(field, picture.shape[1::-1]), scale=1 / 60)
