"""Finds the mat's own edges, which fix the table frame better than cards laid by hand or corners picked by eye."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.sampling import LINEAR_LIGHT, sampled
from calibration.table import table_corners
from tabletop.shapes import Array, Point

_STRETCHES, _SAMPLES = 14, 96
_STEP_PX = 0.25
_NEAR_PX = 4
_BEST_MM = 0.5  # a mat has thickness, and a shadow
_MIN_CLEAN = 0.7
_SHARES = np.linspace(0.08, 0.92, 85)  # of the way along an edge. Its ends may be curled, or under the cards
_LEAST_IN_VIEW = 0.25  # of an edge. Less says little of where it runs
_POINTS_AT = (1 / 12, 1 / 2, 11 / 12)  # of the way along the part that was traced


@dataclass(frozen=True)
class EdgePoint:
    """A pixel on the table's edge, where coordinate `axis` is `at_mm`."""

    pixel: Array
    axis: int
    at_mm: float
    doubt_mm: float


def _in_view(camera: Camera, start: Array, end: Array) -> tuple[float, float] | None:
    """From what share of the way along an edge to what share it lies in the picture."""
    pixels = camera.to_pixels(start + _SHARES[:, None] * (end - start))
    shares = _SHARES[((pixels >= 0) & (pixels < camera.lens.size_px)).all(axis=1)]
    return (shares[0], shares[-1]) if len(shares) and np.ptp(shares) >= _LEAST_IN_VIEW else None


def find_edges(photo: Array, camera: Camera, size_mm: Point, most_bow_mm: float = 0) -> list[EdgePoint]:
    """Three points on each edge that shows as one clean line near where the camera expects it."""
    light = cv2.LUT(photo, LINEAR_LIGHT)
    step_mm = _STEP_PX * camera.mm_per_px((size_mm[0] / 2, size_mm[1] / 2))
    near = int(_NEAR_PX / _STEP_PX)
    reach = int(most_bow_mm / step_mm) + near + 1
    corners, found = table_corners(size_mm), []
    for side, (start, end) in enumerate(zip(corners, np.roll(corners, -1, axis=0), strict=True)):
        if not (in_view := _in_view(camera, start, end)):
            continue
        along, axis = np.linspace(*in_view, _STRETCHES * _SAMPLES), 1 - side % 2
        across = np.eye(2)[axis] * step_mm
        line = start + along[:, None] * (end - start)
        pixels, beside = camera.to_pixels(line), camera.to_pixels(line + across)
        strip = pixels[:, None] + (beside - pixels)[:, None] * np.arange(-reach - 0.5, reach + 1)[:, None]
        profile = sampled(light, strip)
        contrast = np.linalg.norm(np.diff(profile.reshape(_STRETCHES, _SAMPLES, -1, 3).mean(axis=1), axis=1), axis=2)
        if traced := _trace(contrast, along.reshape(_STRETCHES, -1).mean(axis=1), reach, near):
            curve, scatter = traced
            for share in np.interp(_POINTS_AT, (0, 1), in_view):
                pixel = camera.to_pixels([start + share * (end - start) + across * np.polyval(curve, share)])[0]
                found.append(EdgePoint(pixel, axis, start[axis], max(_BEST_MM, 2 * scatter * step_mm)))
    return found


def _trace(contrast: Array, along: Array, reach: int, near: int) -> tuple[Array, float] | None:
    """A parabola through the sharpest change in each stretch, and the scatter about it, in steps."""
    rows = np.arange(len(along))
    bows = reach + np.rint(np.arange(near + 1 - reach, reach - near)[:, None] * 4 * along * (1 - along)).astype(int)
    columns = bows[np.median(contrast[rows, bows], axis=1).argmax()][:, None] + np.arange(-near, near + 1)
    peaks = contrast[rows[:, None], columns]
    best = peaks.argmax(axis=1)[:, None]
    weights = np.clip(peaks - peaks.max(axis=1, keepdims=True) * 0.5, 1e-12, None)
    offsets = np.average(columns - reach, axis=1, weights=weights * (np.abs(np.arange(2 * near + 1) - best) < near / 2))
    clean = sharp = peaks.max(axis=1) > 2 * np.median(peaks, axis=1)
    for tolerance_px in (3, 1.5, 0.6):
        if clean.mean() < _MIN_CLEAN:
            return None
        curve = np.polyfit(along[clean], offsets[clean], 2)
        misses = offsets - np.polyval(curve, along)
        clean = sharp & (np.abs(misses) < tolerance_px / _STEP_PX)
    return (curve, float(misses[clean].std())) if clean.mean() >= _MIN_CLEAN else None
