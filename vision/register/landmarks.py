"""Marks in a reference picture, and where they are in another picture that is nearly lined up with it."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from calibration.sampling import sampled
from calibration.table import table_corners
from tabletop.shapes import Array, Point
from vision.network import CELL_PX
from vision.overhead import MARGIN, grown, shrunk

_MOST_SPOTS = 250
_PATCH_PX = 31
_SAME_PATCH = 0.6  # correlation; sensor noise, which no second picture repeats, stays far below it
_FAINTEST_PRINT = 2  # of 128, averaged over 7 mm
_FAINTEST_MARK = 6  # likewise, for a lone mark on a plain cloth
_WEAKEST_CORNER = 0.005  # of the strongest, so that one bold mark does not crowd out a faint print
_SPARE_SPOTS = 1.6  # they are spaced as if for this many times as many, since parts of a mat have none
_BLACK_LEVEL = 10  # keeps the noise in dark colours from swamping the logs
_DIMMEST = 1 / 3  # of its slope in the reference: an edge that is fainter now is covered, and not merely shaded
_NOISE_SLOPES = 3  # times the median slope, below which a slope is no outline

_STRETCHES, _STRETCH_MM = 14, 40  # of each of the mat's sides
_STEP_MM = 0.2
_EDGE_WITHIN_MM = 12  # of where the calibration puts it
_PROFILE_MM = 5  # either side of an edge is compared
_FOLLOWED_MM = 12  # a larger knock has to be searched for
_FAINTEST_EDGE = 0.03  # change in log brightness over a millimetre; noise averaged along a stretch is a fifth of it
_SAME_PROFILE = 0.85  # cosine


@dataclass(frozen=True)
class Matches:
    """Each row says that a point has moved from `before` to `now`, as measured along the unit vector `along`.

    A spot gives two rows, and a stretch of edge gives one."""

    before: Array
    now: Array
    along: Array

    def __len__(self) -> int:
        return len(self.before)

    def __add__(self, other: Matches) -> Matches:
        return Matches(
            np.vstack([self.before, other.before]),
            np.vstack([self.now, other.now]),
            np.vstack([self.along, other.along]),
        )

    @classmethod
    def of_spots(cls, before: Array, now: Array) -> Matches:
        return cls(before.repeat(2, axis=0), now.repeat(2, axis=0), np.tile(np.eye(2), (len(before), 1)))


def detail_of(picture: Array) -> Array:
    """Fine detail, whatever the light."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    return cv2.divide(cv2.blur(grey, (3, 3)), cv2.blur(grey, (25, 25)), scale=128)


def _patches(detail: Array, points_px: Array) -> Array:
    """One row for each point, of zero mean and unit length."""
    axis = np.arange(-(_PATCH_PX // 2), _PATCH_PX // 2 + 1, 2)
    patches = sampled(detail, points_px[:, None] + np.dstack(np.meshgrid(axis, axis)).reshape(-1, 2)).astype(np.float32)
    patches -= patches.mean(axis=1, keepdims=True)
    return np.asarray(patches / (np.linalg.norm(patches, axis=1, keepdims=True) + 1e-6))


class Spots:
    """Corners in a picture's detail."""

    def __init__(self, reference: Array, on_table: Array) -> None:
        self._detail = detail_of(reference)
        # Noise averages away, and a print does not.
        contrast = np.abs(cv2.blur(self._detail, (7, 7))[::CELL_PX, ::CELL_PX] - np.float32(128))
        self.printed = bool(np.median(contrast[on_table]) >= _FAINTEST_PRINT)
        # On a plain cloth the boldest detail is its own edge, along which a spot would slide.
        marks = grown(on_table, -_PATCH_PX / 2) & grown(contrast > _FAINTEST_MARK, CELL_PX)
        wanted = on_table if self.printed else marks
        spacing = np.sqrt(wanted.sum() / (_SPARE_SPOTS * _MOST_SPOTS))
        found = cv2.goodFeaturesToTrack(
            shrunk(self._detail, CELL_PX), _MOST_SPOTS, _WEAKEST_CORNER, spacing, mask=wanted.astype(np.uint8)
        )
        self._points = np.empty((0, 2), np.float32) if found is None else found.reshape(-1, 2) * CELL_PX

    def found_in(self, picture: Array) -> Matches:
        if not len(self._points):
            return Matches.of_spots(self._points, self._points)
        detail, window = detail_of(picture), (_PATCH_PX, _PATCH_PX)
        now, status, _ = cv2.calcOpticalFlowPyrLK(
            self._detail, detail, self._points, self._points.copy(), winSize=window, maxLevel=1
        )
        alike = (_patches(self._detail, self._points) * _patches(detail, now)).sum(axis=1) > _SAME_PATCH
        found = alike & (status.ravel() > 0)
        return Matches.of_spots(self._points[found] - MARGIN, now[found] - MARGIN)


def _steps(length_mm: float) -> int:
    return round(length_mm / _STEP_MM)


def _slopes(picture: Array, points_mm: Array, across: Array, reach_mm: float) -> Array:
    """(points, steps, colours): how fast log brightness changes across an edge, averaged along a stretch of it."""
    offsets = (np.arange(-_steps(reach_mm), _steps(reach_mm) + 2) - 0.5) * _STEP_MM
    lengthways = np.linspace(-_STRETCH_MM / 2, _STRETCH_MM / 2, 20)[:, None, None] * across[:, None, None, ::-1]
    strips = points_mm[:, None, None] + MARGIN + lengthways + offsets[:, None] * across[:, None, None]
    colours = sampled(picture, strips.reshape(-1, len(offsets), 2)).reshape(*strips.shape[:3], 3)
    profiles = np.log(colours.mean(axis=1, dtype=np.float32) + _BLACK_LEVEL)
    return np.asarray(np.diff(cv2.blur(profiles, (_steps(1), 1)), axis=1) / _STEP_MM)


class Edges:
    """The stretches of the mat's own edge that show against the table."""

    def __init__(self, reference: Array, size_mm: Point) -> None:
        corners, shares = table_corners(size_mm), np.linspace(0.08, 0.92, _STRETCHES)[:, None]
        points = (corners[:, None] + shares * (np.roll(corners, -1, axis=0) - corners)[:, None]).reshape(-1, 2)
        across = np.array([(0.0, 1), (1, 0), (0, 1), (1, 0)]).repeat(_STRETCHES, axis=0)
        strength = np.linalg.norm(_slopes(reference, points, across, _EDGE_WITHIN_MM), axis=2)
        points += across * (strength.argmax(axis=1) * _STEP_MM - _EDGE_WITHIN_MM)[:, None]
        self._profiles = _slopes(reference, points, across, _PROFILE_MM)
        self._points, self._across, self._shown = points, across, strength.max(axis=1) > _FAINTEST_EDGE

    @property
    def show(self) -> bool:
        return bool(self._shown.mean() > 0.5)

    def found_in(self, picture: Array, within_mm: float = _FOLLOWED_MM) -> Matches:
        slopes = _slopes(picture, self._points, self._across, _PROFILE_MM + within_mm)
        windows = sliding_window_view(slopes, self._profiles.shape[1], axis=1)
        best = np.einsum("nscw,nwc->ns", windows, self._profiles).argmax(axis=1)
        seen = windows[np.arange(len(best)), best].swapaxes(1, 2)
        ours, theirs = (np.linalg.norm(each, axis=(1, 2)) for each in (self._profiles, seen))
        alike = (seen * self._profiles).sum(axis=(1, 2)) > _SAME_PROFILE * ours * theirs
        found = self._shown & alike & (theirs > ours * _DIMMEST)
        now = self._points + self._across * (best * _STEP_MM - within_mm)[:, None]
        return Matches(self._points[found], now[found], self._across[found])


def _cell_slopes(picture: Array) -> Array:
    """(2, rows, columns, colours): of log brightness, along x and along y."""
    light = np.log(shrunk(picture, CELL_PX) + np.float32(_BLACK_LEVEL))
    return np.array([cv2.Sobel(light, -1, 1, 0), cv2.Sobel(light, -1, 0, 1)])


class Outlines:
    """All that is bold in a reference. A few matches can agree by chance; most of these cannot."""

    def __init__(self, reference: Array, on_table: Array) -> None:
        slopes = _cell_slopes(reference)
        strength = np.linalg.norm(slopes, axis=3)
        excess = strength - _NOISE_SLOPES * np.median(strength)
        self._bold = (excess > 0) & grown(on_table, _EDGE_WITHIN_MM)
        self._slopes, self._weights, self._axes = slopes[self._bold], excess[self._bold] ** 2, np.nonzero(self._bold)[0]

    def share_in(self, picture: Array) -> float:
        """The share of them that a picture has in the same place, across whichever axis has less."""
        kept = (_cell_slopes(picture)[self._bold] * self._slopes).sum(axis=1) > (self._slopes**2).sum(axis=1) * _DIMMEST
        shares = np.bincount(self._axes, self._weights * kept, 2) / (np.bincount(self._axes, self._weights, 2) + 1e-9)
        return float(shares.min())
