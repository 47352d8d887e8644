"""Finds a mat in a photo: four long lines round the middle of the picture, with the mat's colours only inside them.

The table's own edges make as good a quadrilateral, and so may a printed road. But just inside the table's edge is
something that is not mat, and just outside a road is more of the mat."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from calibration.lines import Bow, Lines, along_of, find_lines
from calibration.sampling import sampled
from tabletop.shapes import Array

_WORKING_PX = 960  # the picture's length: a finger's width of table beside the mat still shows
_CORNER_DEGREES = (25, 155)  # between one side and the next, however slanted the view
_LEAST_SIDE_PX = 70  # in view
_LEAST_IN_VIEW = 0.25  # of a side
_LEAST_DRAWN = 0.35  # of what is in view of a side. Players and terrain may hide the rest
_LEAST_AREA = 0.06  # of the picture
_BEYOND_PX = (4, 24)  # past a corner, where a mat's edge has ended
_SHORTLIST = 250
_BAND_PX = 4  # from a side to where its colours are taken
_COLOUR_SPREADS = (0.22, 0.045, 0.045)  # in log lightness, which lamps and shadows change, and in two log hues
_COMMON = 0.03  # a colour that this share of the mat has is half-way to being familiar
_COLOUR_WEIGHT, _BEYOND_WEIGHT = 1.0, 0.5  # beside the share of the sides that is drawn
_LEAST_SCORE = 0.85
_UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
_CORE = np.dstack(np.meshgrid(*[np.linspace(0.07, 0.93, 18)] * 2)).reshape(-1, 1, 2)
_ALONG_SIDE = np.linspace(0.04, 0.96, 24)[:, None]


@dataclass(frozen=True)
class Outline:
    """Both run counter-clockwise as the picture is seen. Corners may lie outside it."""

    corners_px: Array
    sides_px: Array  # (4, n, 2): points along each side, bowed as the lens bows it
    score: float


def _quadrilaterals(lines: Lines) -> tuple[Array, Array]:
    """Those whose sides are best drawn: their straightened corners, and how much each looks like a whole outline."""
    angles = np.degrees(np.arctan2(lines.normals[:, 1], lines.normals[:, 0]))
    sides = np.array(list(combinations(np.argsort(angles).tolist(), 4)), int).reshape(-1, 4)
    turns = (np.roll(angles[sides], -1, axis=1) - angles[sides]) % 360
    sides = sides[((turns > _CORNER_DEGREES[0]) & (turns < _CORNER_DEGREES[1])).all(axis=1)]
    along, reach = along_of(lines.normals), lines.bow.reach_px

    def crossing(others: Array) -> Array:
        """How far along each side another line crosses it."""
        cosine, sine = (lines.normals @ lines.normals.T)[sides, others], (along @ lines.normals.T)[sides, others]
        return np.asarray((lines.distances[others] - lines.distances[sides] * cosine) / sine)

    def between(marks: Array, start: Array, end: Array) -> Array:
        sums = np.pad(marks.cumsum(axis=1), ((0, 0), (1, 0)))
        first, last = (np.clip(at + reach, 0, 2 * reach).astype(int) for at in (start, end))
        return np.asarray(sums[sides, last] - sums[sides, first])

    starts, ends = crossing(np.roll(sides, 1, axis=1)), crossing(np.roll(sides, -1, axis=1))
    drawn, in_view = between(lines.drawn, starts, ends), between(lines.in_view, starts, ends)
    shown = (in_view > np.maximum(_LEAST_SIDE_PX, _LEAST_IN_VIEW * (ends - starts))) & (drawn > _LEAST_DRAWN * in_view)
    usable = np.flatnonzero(shown.all(axis=1))
    best = usable[np.argsort((in_view - 2 * drawn).sum(axis=1)[usable])[:_SHORTLIST]]
    sides, starts, ends, shares = sides[best], starts[best], ends[best], drawn[best] / in_view[best]
    near, far = _BEYOND_PX
    beyond = between(lines.drawn, starts - far, starts - near) + between(lines.drawn, ends + near, ends + far)
    corners = (lines.normals * lines.distances[:, None])[sides] + along[sides] * starts[..., None]
    return corners, shares.mean(axis=1) - _BEYOND_WEIGHT * beyond.mean(axis=1) / (2 * (far - near))


def _colours(picture: Array) -> Array:
    """Scaled so that colours within about 1 of each other could be one thing in different light."""
    blue, green, red = cv2.split(np.log(cv2.GaussianBlur(picture, (0, 0), 1).astype(np.float32) + 12))
    return np.asarray(cv2.merge([green, red - green, blue - green]) / np.array(_COLOUR_SPREADS, np.float32))


def _contrast(colours: Array, bow: Bow, corners: Array) -> float:
    """How much more like the middle the colours just inside the sides are, than those just outside: up to 1."""
    core = cv2.perspectiveTransform(_CORE, cv2.getPerspectiveTransform(_UNIT_SQUARE, corners.astype(np.float32)))
    usual = sampled(colours, bow.in_picture(core))[bow.shows(core)]
    runs = np.roll(corners, -1, axis=0) - corners
    inwards = along_of(runs / np.linalg.norm(runs, axis=1, keepdims=True))[:, None] * _BAND_PX
    on_sides = corners[:, None] + runs[:, None] * _ALONG_SIDE

    def familiar(points: Array) -> Array:
        apart = cdist(sampled(colours, bow.in_picture(points)).reshape(-1, 3), usual, "sqeuclidean")
        share = np.exp(-apart.astype(np.float32) / 2).mean(axis=1).reshape(4, -1)
        return np.asarray(share / (share + _COMMON))

    in_view = bow.shows(on_sides)
    each = ((familiar(on_sides + inwards) - familiar(on_sides - inwards)) * in_view).sum(axis=1) / in_view.sum(axis=1)
    return float(each.mean())


def find_outlines(photo: Array) -> list[Outline]:
    """What may be the mat, the likeliest first."""
    scale = _WORKING_PX / max(photo.shape[:2])
    small = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    lines, colours, found = find_lines(small), _colours(small), []
    for corners, wholeness in zip(*_quadrilaterals(lines), strict=True):
        if cv2.contourArea(corners.astype(np.float32)) < _LEAST_AREA * small.shape[0] * small.shape[1]:
            continue
        score = wholeness + _COLOUR_WEIGHT * _contrast(colours, lines.bow, corners)
        if score > _LEAST_SCORE:
            sides = np.linspace(corners[::-1], np.roll(corners[::-1], -1, axis=0), 12, endpoint=False, axis=1)
            sides_px = (lines.bow.in_picture(sides) + 0.5) / scale - 0.5
            found.append(Outline(sides_px[:, 0], sides_px, score))
    return sorted(found, key=lambda outline: -outline.score)


def find_outline(photo: Array) -> Array | None:
    """The mat's four corners, counter-clockwise as the picture is seen."""
    return next((outline.corners_px for outline in find_outlines(photo)), None)
