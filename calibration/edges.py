"""Finds the mat's own edges, which fix the table frame better than cards laid by hand or corners picked by eye."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np
import scipy  # `signal` is slow to load, so it waits until it is used
from scipy.ndimage import gaussian_filter1d

from calibration.camera import Camera
from calibration.lines import along_of
from calibration.sampling import sampled
from calibration.table import table_corners
from tabletop.shapes import Array, Point

_STRETCHES, _SAMPLES = 28, 48
_STEP_PX = 0.25
_NEAR = 20  # steps from where an edge is expected
_INWARDS = 36  # steps. A table's edge that is this close to the mat's may have been taken for it
_PEAK = 5  # steps: half the width of an edge's blur
_BEST_MM = 0.5  # a mat has thickness, and a shadow
_BEST_PX = 0.2  # a lens's blur and a JPEG's coarse colour shift an edge by this much
_LEAST_CLEAN = 0.45  # of the stretches. Terrain and players may hide the rest
_SHARP = 1.8  # times the contrast that lies about it
_LEAST_CONTRAST = 0.1  # grey levels in a step, so that a blank picture has no edges
_ROUGH_PX, _FINE_PX = 1.5, 0.7  # from the curve, for a stretch to be on it
_INNER_CONTRAST = 0.35  # of the boldest change. A change inside it that is as bold as this is the mat's edge
_FAINT_CONTRAST = 0.1  # one as bold as this may be, so the edge is in doubt by as far as they are apart
_SHARES = np.linspace(0.04, 0.96, 93)  # of the way along an edge. Its ends may be curled, or under the cards
_BEYOND_PX = _NEAR * _STEP_PX  # must show outside an edge. Along a picture's border, any line is part of the print
_LEAST_IN_VIEW = 0.25  # of an edge. Less says little of where it runs
_POINTS = 5  # on each edge: enough to tell a lens's bow, and few enough to err independently


@dataclass(frozen=True)
class EdgePoint:
    """A pixel on the table's edge. Sides count counter-clockwise, from the one that runs along x from the origin."""

    pixel: Array
    side: int
    doubt_mm: float

    @property
    def axis(self) -> int:
        """The coordinate that is the same all along the side."""
        return 1 - self.side % 2

    def at_mm(self, size_mm: Point) -> float:
        return size_mm[self.axis] if self.side in (1, 2) else 0


def _in_view(camera: Camera, start: Array, end: Array) -> tuple[float, float] | None:
    """From what share of the way along an edge to what share it lies in the picture."""
    points = start + _SHARES[:, None] * (end - start)
    pixels = camera.to_pixels(points)
    from_border_px = np.minimum(pixels, np.subtract(camera.lens.size_px, 1) - pixels).min(axis=1)
    shares = _SHARES[camera.shows(points) & (from_border_px >= _BEYOND_PX)]
    return (shares[0], shares[-1]) if len(shares) and np.ptp(shares) >= _LEAST_IN_VIEW else None


def find_edges(
    photo: Array, camera: Camera, size_mm: Point, most_bow_mm: float = 0, points: int = _POINTS
) -> list[EdgePoint]:
    """A few points on each edge that shows as one clean line near where the camera expects it."""
    most_bow = int(most_bow_mm / camera.mm_per_px((size_mm[0] / 2, size_mm[1] / 2)) / _STEP_PX)
    reach = most_bow + _NEAR + _INWARDS
    corners, found = table_corners(size_mm), []
    for side, (start, end) in enumerate(zip(corners, np.roll(corners, -1, axis=0), strict=True)):
        if not (in_view := _in_view(camera, start, end)):
            continue
        along = np.linspace(*in_view, _STRETCHES * _SAMPLES)
        pixels = camera.to_pixels(start + along[:, None] * (end - start))
        outwards = along_of(np.gradient(pixels, axis=0))
        outwards *= _STEP_PX / np.linalg.norm(outwards, axis=1, keepdims=True)
        profile = sampled(photo, pixels[:, None] + outwards[:, None] * np.arange(-reach - 0.5, reach + 1)[:, None])
        contrast = np.linalg.norm(np.diff(profile.reshape(_STRETCHES, _SAMPLES, -1, 3).mean(axis=1), axis=1), axis=2)
        middles = along.reshape(_STRETCHES, -1).mean(axis=1)
        if not (traced := _trace(contrast, middles, most_bow)):
            continue
        curve, clean, doubt_px = traced
        for at in np.searchsorted(along, np.quantile(middles[clean], np.linspace(_SHARES[0], _SHARES[-1], points))):
            pixel = pixels[at] + outwards[at] * (np.polyval(curve, along[at]) - reach)
            step_mm = np.ptp(camera.to_table(np.array([pixel, pixel + outwards[at]])), axis=0)[1 - side % 2]
            found.append(EdgePoint(pixel, side, max(_BEST_MM, max(_BEST_PX, doubt_px) * step_mm / _STEP_PX)))
    return found


def _about(contrast: Array, columns: Array, reach: int) -> tuple[Array, Array]:
    """The columns within reach of one for each stretch, and the contrast there."""
    near = np.clip(np.rint(columns).astype(int)[:, None] + np.arange(-reach, reach + 1), 0, contrast.shape[1] - 1)
    return near, np.take_along_axis(contrast, near, axis=1)


def _through(along: Array, expected: Array, columns: Array, tolerance_px: float) -> tuple[Array, Array, float] | None:
    """The parabola that most stretches lie on, which those are, and their scatter about it in pixels."""
    powers, thirds = np.vander(along, 3), np.array(list(product(*np.array_split(np.arange(len(along)), 3))))
    curves = np.linalg.solve(powers[thirds], columns[thirds, None])[..., 0]
    misses_px = np.abs(curves @ powers.T - columns) * _STEP_PX
    # A curve that swerves to take in the edge of a book or an arm pays for how far it strays.
    strays_px = np.ptp(curves @ powers.T - expected, axis=1) * _STEP_PX
    clean = misses_px[(np.minimum(misses_px, tolerance_px).sum(axis=1) + strays_px).argmin()] < tolerance_px
    if clean.mean() < _LEAST_CLEAN:
        return None
    curve = np.polyfit(along[clean], columns[clean], 2)
    return curve, clean, float((columns - powers @ curve)[clean].std() * _STEP_PX)


def _innermost(contrast: Array, share: float) -> int:
    """The first peak that stands above the print by that share of the highest."""
    above = gaussian_filter1d(contrast, 1) - np.median(contrast)
    peaks = scipy.signal.find_peaks(above, height=share * above.max(), prominence=share * above.max() / 3)[0]
    return int(min(peaks, default=_INWARDS))


def _trace(contrast: Array, along: Array, most_bow: int) -> tuple[Array, Array, float] | None:
    """Follows the boldest change from stretch to stretch, and then moves to its inner side. Also says its doubt.

    A mat's near edge shows twice: where its top ends, and where its side or its shadow meets the table."""
    rows, broad = np.arange(len(along)), gaussian_filter1d(contrast, _PEAK / 2)
    bows = contrast.shape[1] // 2 + np.arange(-most_bow, most_bow + 1)[:, None] * 4 * along * (1 - along)
    expected = bows[np.median(broad[rows, bows.astype(int)], axis=1).argmax()]
    near, peaks = _about(broad, expected, _NEAR)
    if not (rough := _through(along, expected, near[rows, peaks.argmax(axis=1)], _ROUGH_PX)):
        return None
    columns = np.polyval(rough[0], along)
    usual = np.median(_about(contrast, columns, _INWARDS)[1][rough[1]], axis=0)[: _INWARDS + _NEAR]
    if usual.max() < _SHARP * np.median(contrast) + _LEAST_CONTRAST:
        return None
    inner, faint = (_innermost(usual, share) for share in (_INNER_CONTRAST, _FAINT_CONTRAST))
    near, peaks = _about(contrast, columns + inner - _INWARDS, _PEAK)
    weights = np.maximum(peaks - peaks.max(axis=1, keepdims=True) / 2, 1e-12)
    if not (fine := _through(along, columns, np.average(near, axis=1, weights=weights), _FINE_PX)):
        return None
    curve, clean, scatter_px = fine
    return curve, clean, max(scatter_px, (inner - faint) * _STEP_PX if inner - faint < _NEAR else 0)
