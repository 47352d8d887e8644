"""The long straight lines of a picture, with its lens's bow taken out. A mat's edges are among them."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from tabletop.shapes import Array

_COLOUR_GAINS = (1, 2.5, 2.5)  # of L, a and b. Shadows and print change lightness, so a change of hue says more
_BLUR_PX = 1.2
_CANNY = (8, 16)  # low enough for a cloth that is nearly the table's colour
_STRONG = 40  # a gradient. Beyond it, a bolder edge gets hardly more of a vote
_BOWS = np.arange(-0.06, 0.25, 0.02)  # from a phone's slight pincushion to the barrel of a wide webcam
_MOST_POINTS, _POINTS_FOR_BOW = 40_000, 8000  # the boldest are kept, to bound the time
_ANGLES = 360  # in half a turn
_VOTE_SPREAD = np.arange(-6, 7)  # of those angles: a gradient's direction is good to a few degrees
_MOST_LINES, _LINES_FOR_BOW = 44, 8
_PEAK_APART = np.ones((7, 5), np.uint8)  # in angles and pixels
_ON_LINE_PX = (2.5, 1.5, 1.5)  # narrowing as a line is fitted again
_ALONG_LINE = np.cos(np.radians(14))
_LEAST_POINTS = 30


@dataclass(frozen=True)
class Bow:
    """The division model of a lens. Straightened points are in pixels from the middle of the picture."""

    size_px: tuple[int, int]
    amount: float

    @property
    def reach_px(self) -> int:
        """No straightened point of the picture is farther than this from its middle."""
        return int(self._half_diagonal / (1 - max(self.amount, 0))) + 2

    @property
    def _half_diagonal(self) -> float:
        return float(np.hypot(*self.size_px) / 2)

    def _pull(self, centred: Array) -> Array:
        return np.asarray(self.amount * (centred**2).sum(axis=-1, keepdims=True) / self._half_diagonal**2)

    def straightened(self, points_px: Array) -> Array:
        centred = points_px - np.subtract(self.size_px, 1) / 2
        return np.asarray(centred / (1 - self._pull(centred)))

    def in_picture(self, straight: Array) -> Array:
        shrink = 2 / (1 + np.sqrt(np.maximum(1 + 4 * self._pull(straight), 0)))
        return np.asarray(straight * shrink + np.subtract(self.size_px, 1) / 2)

    def shows(self, straight: Array) -> Array:
        pixels = self.in_picture(straight)
        return np.asarray(((pixels >= 0) & (pixels <= np.subtract(self.size_px, 1))).all(axis=-1))


@dataclass(frozen=True)
class Lines:
    """Line `n` holds the straightened points p with `normals[n] @ p == distances[n]`. Normals point outwards.

    `drawn` and `in_view` have a row for each line, and a column for each pixel along it from `-bow.reach_px`."""

    bow: Bow
    normals: Array
    distances: Array
    drawn: Array
    in_view: Array


@dataclass(frozen=True)
class _Edgels:
    """Points on edges, each with the direction across its edge and the change of colour that way."""

    points: Array
    normals: Array
    changes: Array

    def boldest(self, count: int) -> _Edgels:
        keep = np.argsort(-np.linalg.norm(self.changes, axis=1))[:count]
        return _Edgels(self.points[keep], self.normals[keep], self.changes[keep])

    def straightened(self, bow: Bow) -> _Edgels:
        points = bow.straightened(self.points)
        along = bow.straightened(self.points + along_of(self.normals)) - points
        return _Edgels(points, -along_of(along) / np.linalg.norm(along, axis=1, keepdims=True), self.changes)


def along_of(normals: Array) -> Array:
    """The direction along a line: a quarter turn from its normal."""
    return np.stack([-normals[..., 1], normals[..., 0]], axis=-1)


def _edgels(picture: Array) -> _Edgels:
    colours = cv2.cvtColor(picture, cv2.COLOR_BGR2Lab) * np.array(_COLOUR_GAINS, np.float32)
    colours = cv2.GaussianBlur(colours, (0, 0), _BLUR_PX)
    dx, dy = cv2.Sobel(colours, cv2.CV_32F, 1, 0), cv2.Sobel(colours, cv2.CV_32F, 0, 1)
    rows, columns = np.nonzero(cv2.Canny(dx.astype(np.int16), dy.astype(np.int16), *_CANNY, L2gradient=True))
    # The structure tensor gives the one direction that suits all three channels.
    xx, yy, xy = (cv2.blur(cv2.transform(a * b, np.ones((1, 3))), (5, 5)) for a, b in ((dx, dx), (dy, dy), (dx, dy)))
    angles = np.arctan2(2 * xy[rows, columns], (xx - yy)[rows, columns]) / 2
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    changes = dx[rows, columns] * normals[:, :1] + dy[rows, columns] * normals[:, 1:]
    changes /= np.linalg.norm(changes, axis=1, keepdims=True) + _STRONG
    return _Edgels(np.column_stack([columns, rows]).astype(float), normals, changes).boldest(_MOST_POINTS)


def _peaks(edgels: _Edgels, reach: int, count: int) -> tuple[Array, Array, Array]:
    """A Hough transform's best lines, as votes, angles and distances.

    Votes are signed changes of colour, so a print's speckle cancels out while a boundary adds up."""
    own = np.rint(np.arctan2(edgels.normals[:, 1], edgels.normals[:, 0]) / np.pi * _ANGLES).astype(int)
    half_turns, rows = np.divmod(own[:, None] + _VOTE_SPREAD, _ANGLES)
    angles = np.arange(_ANGLES) * np.pi / _ANGLES
    distances = edgels.points[:, :1] * np.cos(angles)[rows] + edgels.points[:, 1:] * np.sin(angles)[rows]
    cells, signs = (rows * 2 * reach + (distances + reach + 0.5).astype(int)).ravel(), 1 - 2 * (half_turns & 1)
    power = np.zeros((_ANGLES, 2 * reach), np.float32)
    for change in edgels.changes.T:
        votes = np.bincount(cells, (signs * change[:, None]).ravel(), power.size).astype(np.float32)
        power += cv2.GaussianBlur(votes.reshape(power.shape), (3, 1), 0) ** 2
    row, column = np.nonzero((power == cv2.dilate(power, _PEAK_APART)) & (power > 1))
    best = np.argsort(-power[row, column])[:count]
    return np.sqrt(power[row, column][best]), angles[row[best]], column[best] - reach


def _best_bow(edgels: _Edgels, size_px: tuple[int, int]) -> Bow:
    """The one under which the longest lines are straightest."""
    bold, bows = edgels.boldest(_POINTS_FOR_BOW), [Bow(size_px, float(amount)) for amount in _BOWS]
    return max(bows, key=lambda bow: (_peaks(bold.straightened(bow), bow.reach_px, _LINES_FOR_BOW)[0] ** 2).sum())


def _fitted(edgels: _Edgels, angle: float, distance: float) -> tuple[Array, float, Array] | None:
    """A line's normal and distance, and which edgels lie on it."""
    normal = np.array([np.cos(angle), np.sin(angle)])
    aligned = np.flatnonzero(np.abs(edgels.normals @ normal) > _ALONG_LINE)
    points = edgels.points[aligned]
    for tolerance in _ON_LINE_PX:
        on = np.abs(points @ normal - distance) < tolerance
        if on.sum() < _LEAST_POINTS:
            return None
        fit = cv2.fitLine(points[on].astype(np.float32), cv2.DIST_L2, 0, 0.01, 0.01).ravel()
        normal = along_of(fit[:2])
        distance = float(normal @ fit[2:])
    return np.copysign(1, distance) * normal, abs(distance), aligned[on]


def find_lines(picture: Array) -> Lines:
    """For a picture of about a thousand pixels' width."""
    edgels = _edgels(picture)
    bow = _best_bow(edgels, (picture.shape[1], picture.shape[0]))
    edgels, reach = edgels.straightened(bow), bow.reach_px
    normals, distances, drawn = np.zeros((_MOST_LINES, 2)), np.zeros(_MOST_LINES), np.zeros((_MOST_LINES, 2 * reach))
    taken, count = np.zeros(len(edgels.points), bool), 0
    for _, angle, distance in zip(*_peaks(edgels, reach, 4 * _MOST_LINES), strict=True):
        line = _fitted(edgels, angle, distance)
        if line is None or taken[line[2]].mean() > 1 / 2:  # a line that grazes a better one borrows its points
            continue
        normals[count], distances[count], on = line
        taken[on] = True
        drawn[count, (edgels.points[on] @ along_of(normals[count]) + reach).astype(int)] = 1
        if (count := count + 1) == _MOST_LINES:
            break
    # Along a slanting line, pixels are more than one apart.
    joined = cv2.morphologyEx(drawn, cv2.MORPH_CLOSE, np.ones((1, 3)))
    steps = np.arange(-reach, reach)[:, None]
    in_view = bow.shows((normals * distances[:, None])[:, None] + along_of(normals)[:, None] * steps)
    return Lines(bow, normals[:count], distances[:count], joined[:count], in_view[:count])
