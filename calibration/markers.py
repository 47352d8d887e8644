"""Finds the printed targets in a photo, to a small part of a pixel."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.sampling import LINEAR_LIGHT, sampled
from calibration.targets import CARD_IDS, DICTIONARY, SHEET, SQUARE_MM, SQUARES
from tabletop.shapes import Array

_MIN_CORNERS = 10
_MIN_MARKERS = 4  # with fewer, the guess at where the far corners lie is too poor
_LEAST_PERIMETER_PX = 40  # of a marker. Smaller, and its cells run together
_MARKER_MISS_PX = 4  # a marker that is farther than this from where the others put it was misread
_CORNER_MISS_MM = 3  # a chessboard corner that is farther from its guess has slid on to a marker
_MOST_UNLIKE = 0.35  # of its own contrast, from itself turned half round. More, and something lies over the corner
_SADDLE_STEPS = 8  # from a guess within a pixel or two, this many settle it


@dataclass(frozen=True)
class SheetView:
    """Chessboard corners on the sheet (x to the right, y up the page) and in the photo."""

    name: str
    corners_mm: Array
    corners_px: Array


def in_linear_light(photo: Array) -> Array:
    """White paper blooms beside a dark mat until the camera's gamma is undone."""
    return cv2.LUT(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), LINEAR_LIGHT)


def find_markers(light: Array) -> dict[int, Array]:
    parameters = cv2.aruco.DetectorParameters()
    parameters.minMarkerPerimeterRate = _LEAST_PERIMETER_PX / max(light.shape)
    parameters.adaptiveThreshWinSizeMin, parameters.adaptiveThreshWinSizeMax = 13, 33
    parameters.adaptiveThreshWinSizeStep, parameters.adaptiveThreshConstant = 20, 12
    parameters.perspectiveRemovePixelPerCell, parameters.perspectiveRemoveIgnoredMarginPerCell = 8, 0.25
    parameters.minMarkerDistanceRate = 0.05
    grey = cv2.convertScaleAbs(light, alpha=255 / max(float(light.max()), 1))
    corners, ids, _ = cv2.aruco.ArucoDetector(DICTIONARY, parameters).detectMarkers(grey)
    return {int(n): found.reshape(4, 2) for n, found in zip(np.ravel(ids), corners, strict=False)}


def _mapped(homography: Array, points: Array) -> Array:
    return cv2.perspectiveTransform(np.asarray(points, float).reshape(-1, 1, 2), homography).reshape(points.shape)


def _saddle(light: Array, corner_px: Array, axes_px: Array) -> Array | None:
    """A chessboard corner is the point about which the picture is the same when turned half round."""
    reach = SQUARE_MM / 9  # the markers begin beyond this
    steps = np.dstack(np.meshgrid(np.linspace(-reach, reach, 15), np.linspace(0.2, reach, 8))).reshape(-1, 2) @ axes_px
    nudges = np.array([(0, 0), (0.5, 0), (-0.5, 0), (0, 0.5), (0, -0.5)])[:, None]
    for _ in range(_SADDLE_STEPS):
        ahead, behind = sampled(light, corner_px + nudges + steps), sampled(light, corner_px + nudges - steps)
        unlike, right, left, down, up = ahead - behind
        corner_px = corner_px - np.linalg.lstsq(np.column_stack([right - left, down - up]), unlike)[0]
    return corner_px if unlike.std() < _MOST_UNLIKE * ahead[0].std() and np.isfinite(corner_px).all() else None


def find_sheet(light: Array, markers: dict[int, Array], name: str) -> SheetView | None:
    printed = {int(n): np.array(marker)[:, :2] for n, marker in zip(SHEET.getIds(), SHEET.getObjPoints(), strict=True)}
    seen = [n for n in markers if n in printed]
    if len(seen) < _MIN_MARKERS:
        return None
    on_sheet, in_photo = (np.vstack([corners[n] for n in seen]) for corners in (printed, markers))
    homography = cv2.findHomography(on_sheet, in_photo, cv2.RANSAC, _MARKER_MISS_PX)[0]
    if homography is None:
        return None
    pairs = []
    for corner in np.array(SHEET.getChessboardCorners())[:, :2]:
        guess, *beside = _mapped(homography, np.add(corner, [(0, 0), (1, 0), (0, 1)]))
        axes = np.subtract(beside, guess)
        found = _saddle(light, guess, axes)
        if found is not None and np.linalg.norm(found - guess) < _CORNER_MISS_MM * np.linalg.norm(axes[0]):
            pairs.append((corner, found))
    if len(pairs) < _MIN_CORNERS:
        return None
    corners_mm, corners_px = np.array(pairs, float).swapaxes(0, 1)
    return SheetView(name, (corners_mm - np.multiply(SQUARES, SQUARE_MM / 2)) * (1, -1), corners_px)


def _marker_centre(light: Array, corners_px: Array) -> Array:
    """From its four outer edges, so that bloom, which moves them all inwards, cancels."""
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)
    homography = cv2.getPerspectiveTransform(square, corners_px.astype(np.float32))
    along, across = np.linspace(-0.8, 0.8, 33), np.linspace(0.8, 1.2, 41)
    grid = np.dstack(np.meshgrid(along, across))
    centre = np.zeros(2)
    for outward in np.array([(1, 0), (-1, 0), (0, 1), (0, -1)]):
        profile = sampled(light, _mapped(homography, grid @ np.array([outward[::-1], outward]))).mean(axis=1)
        rise = np.clip(np.diff(profile), 0, None) + 1e-9
        centre += outward * np.average((across[1:] + across[:-1]) / 2, weights=rise) / 2
    return _mapped(homography, centre)


def find_cards(light: Array, markers: dict[int, Array]) -> dict[int, Array]:
    """The centre of each corner card in view."""
    return {n: _marker_centre(light, markers[n]) for n in CARD_IDS if n in markers}
