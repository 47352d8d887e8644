"""Finds the mat's own edges, which fix the table frame better than cards laid by hand or corners picked by eye."""

from __future__ import annotations

from dataclasses import dataclass, replace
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
_WIDEST_STRIP_MM = 40  # of table beside a mat. With more, the two edges are found as outlines of their own
_NARROWEST_STRIP = 2 * _PEAK  # steps. Any less is lost in the blur of its two edges
_CLOSE_BY = np.arange(4, 9)  # steps from an edge: past most of its blur, and still within a narrow strip
_JUST_WITHIN = -np.arange(8, 12)  # steps: past all the blur of a bold edge
_JUST_BEYOND = np.arange(15, 25)  # and past the mat's side and shadow
_LEAST_UNLIKE = 10  # grey levels between a mat and a table, beyond those within the mat's own print
_SAME_COLOUR = 0.4  # of that difference


@dataclass(frozen=True)
class EdgePoint:
    """A pixel on the table's edge. Sides count counter-clockwise, from the one that runs along x from the origin."""

    pixel: Array
    side: int
    doubt_mm: float
    border_mm: float = 0  # the width of a strip of another colour just inside it, which may really be the table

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


@dataclass(frozen=True)
class _Line:
    """Where one side of the mat runs in a photo. Each of `outwards` is one step."""

    along: Array  # the share of the way from one corner to the next
    pixels: Array
    outwards: Array
    step_mm: Array

    @classmethod
    def of(cls, side: int, camera: Camera, size_mm: Point) -> _Line | None:
        start, end = np.roll(table_corners(size_mm), -side, axis=0)[:2]
        if not (in_view := _in_view(camera, start, end)):
            return None
        along = np.linspace(*in_view, _STRETCHES * _SAMPLES)
        pixels = camera.to_pixels(start + along[:, None] * (end - start))
        outwards = along_of(np.gradient(pixels, axis=0))
        outwards *= _STEP_PX / np.linalg.norm(outwards, axis=1, keepdims=True)
        step_mm = np.abs(camera.to_table(pixels + outwards) - camera.to_table(pixels))[:, 1 - side % 2]
        return cls(along, pixels, outwards, step_mm)

    def apart_mm(self, other: _Line) -> float:
        """At their ends, where a lens's bow makes no difference."""
        steps = np.linalg.norm(self.pixels - other.pixels, axis=1) / _STEP_PX
        return float((steps * self.step_mm)[[0, -1]].mean())

    def colours(self, photo: Array, steps: Array) -> Array:
        """For each stretch, at each of so many steps outwards."""
        return _by_stretch(sampled(photo, self.pixels[:, None] + self.outwards[:, None] * steps[:, None]))


@dataclass(frozen=True)
class _Edge:
    line: _Line
    clean: Array  # the stretches in which it shows
    doubt_px: float

    @classmethod
    def beside(cls, line: _Line, curve: Array, start: float, clean: Array, doubt_px: float) -> _Edge:
        """`curve` counts steps outwards from `start`."""
        steps = start + np.polyval(curve, line.along)
        return cls(replace(line, pixels=line.pixels + line.outwards * steps[:, None]), clean, doubt_px)

    def usual_colour(self, photo: Array, steps: Array) -> Array:
        return np.asarray(np.median(self.line.colours(photo, steps)[self.clean].mean(axis=1), axis=0))

    def points(self, side: int, count: int, border_mm: float) -> list[EdgePoint]:
        line, doubt_steps = self.line, max(_BEST_PX, self.doubt_px) / _STEP_PX
        shares = np.quantile(_by_stretch(line.along)[self.clean], np.linspace(_SHARES[0], _SHARES[-1], count))
        places = np.searchsorted(line.along, shares)
        doubts_mm = np.maximum(_BEST_MM, doubt_steps * line.step_mm)
        return [EdgePoint(line.pixels[at], side, float(doubts_mm[at]), border_mm) for at in places]


def _by_stretch(values: Array) -> Array:
    return np.asarray(values.reshape(_STRETCHES, _SAMPLES, *values.shape[1:]).mean(axis=1))


def find_edges(
    photo: Array, camera: Camera, size_mm: Point, most_bow_mm: float = 0, points: int = _POINTS
) -> list[EdgePoint]:
    """A few points on each edge that shows as one clean line near where the camera expects it."""
    most_bow = int(most_bow_mm / camera.mm_per_px((size_mm[0] / 2, size_mm[1] / 2)) / _STEP_PX)
    lines = {side: line for side in range(4) if (line := _Line.of(side, camera, size_mm))}
    edges = {side: edge for side, line in lines.items() if (edge := _edge_near(line, photo, most_bow))}
    beyond = {side: edge.usual_colour(photo, _JUST_BEYOND) for side, edge in edges.items()}
    found = []
    for side, edge in edges.items():
        tables = [colour for other, colour in beyond.items() if other != side]
        own, border_mm = _mats_own(edge, lines[side], photo, tables)
        found += own.points(side, points, border_mm)
    return found


def _mats_own(edge: _Edge, expected: _Line, photo: Array, tables: list[Array]) -> tuple[_Edge, float]:
    """Also the width of any border inside it. `tables` are the colours that lie beyond the other sides."""
    inside = _Inside(edge, photo)
    if inner := next(filter(None, map(inside.past_a_strip_of, tables)), None):
        return inner, 0
    # A strip of some other colour may be the mat's or the table's. Tapped corners or cards may have said which.
    if not (inner := inside.past_a_strip_of(edge.usual_colour(photo, _JUST_WITHIN))):
        return edge, 0
    if expected.apart_mm(inner.line) < expected.apart_mm(edge.line):
        return inner, 0
    return edge, edge.line.apart_mm(inner.line)


def _edge_near(line: _Line, photo: Array, most_bow: int) -> _Edge | None:
    reach = most_bow + _NEAR + _INWARDS
    contrast = np.linalg.norm(np.diff(line.colours(photo, np.arange(-reach - 0.5, reach + 1)), axis=1), axis=2)
    traced = _trace(contrast, _by_stretch(line.along), most_bow)
    return _Edge.beside(line, traced[0], -reach, *traced[1:]) if traced else None


class _Inside:
    """The colours inside an edge. If it is really the table's, a strip of table lies between it and the mat's own.

    A dark table's edge against a pale floor is far bolder than that of a dark mat on the table."""

    def __init__(self, edge: _Edge, photo: Array) -> None:
        self._line, self._photo, self._steps_in_a_mm = edge.line, photo, 1 / _by_stretch(edge.line.step_mm)
        self._widest = round(_WIDEST_STRIP_MM * self._steps_in_a_mm.max())
        self._colours = edge.line.colours(photo, np.arange(-self._widest - 0.5, _NEAR))
        on_the_mat = edge.line.colours(photo, -np.linspace(self._widest, 2 * self._widest, _SAMPLES))
        self._mat = np.median(on_the_mat, axis=(0, 1))
        self._varies_by = np.median(np.linalg.norm(on_the_mat - self._mat, axis=2))

    def past_a_strip_of(self, colour: Array) -> _Edge | None:
        unlike, widest = np.linalg.norm(colour - self._mat), self._widest
        if unlike < _LEAST_UNLIKE + self._varies_by:
            return None
        likeness = np.clip(1 - np.linalg.norm(self._colours - colour, axis=2) / unlike, 0, 1)
        columns = gaussian_filter1d(np.diff(likeness), _PEAK / 2).argmax(axis=1)
        parallel = widest - np.median((widest - columns) / self._steps_in_a_mm) * self._steps_in_a_mm
        if not (traced := _through(_by_stretch(self._line.along), parallel, columns, _ROUGH_PX)):
            return None
        curve, clean, doubt_px = traced
        if widest - np.quantile(columns[clean], 1 / 4) < _NARROWEST_STRIP:  # it may taper away
            return None
        inner = _Edge.beside(self._line, curve, -widest, clean, doubt_px)
        off_mat, on_mat = (inner.usual_colour(self._photo, way * _CLOSE_BY) for way in (1, -1))
        has_it = [np.linalg.norm(each - colour) < _SAME_COLOUR * unlike for each in (off_mat, on_mat)]
        return inner if has_it == [True, False] and np.linalg.norm(off_mat - on_mat) > unlike / 2 else None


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
