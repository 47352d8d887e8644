"""Finds a mat in a photo: four long lines round the middle of the picture, with the mat's colours only inside them.

The table's own edges make as good a quadrilateral, and so may a printed road. But just inside the table's edge is
something that is not mat, and just outside a road is more of the mat."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import cv2
import numpy as np
import shapely
from scipy.spatial.distance import cdist

from calibration.lines import Bow, Lines, along_of, find_lines
from calibration.sampling import sampled
from tabletop.shapes import Array

SIDE_POINTS = 12
_WORKING_PX = 960  # the picture's length: a finger's width of table beside the mat still shows
_CORNER_DEGREES = (25, 155)  # between one side and the next, however slanted the view
_LEAST_SIDE_PX = 70  # in view
_LEAST_IN_VIEW = 0.25  # of a side
_LEAST_DRAWN = 0.35  # of what is in view of a side. Players and terrain may hide the rest
_LEAST_AREA = 0.06  # of the picture
_BEYOND_PX = (4, 24)  # past a corner, where a mat's edge has ended
_SHORTLIST = 200
_BAND_PX = 4  # from a side to where its colours are taken
_COLOUR_SPREADS = (0.22, 0.045, 0.045)  # in log lightness, which lamps and shadows change, and in two log hues
_COMMON = 0.03  # a colour that this share of the mat has is half-way to being familiar
_WHOLE_WEIGHTS = (0.3, 0.7, 0.7)  # of those spreads. A lens darkens a mat's edges, but leaves their hue
_COLOUR_WEIGHT, _BEYOND_WEIGHT = 1.5, 0.5  # beside the share of the sides that is drawn
_LEAST_SCORE = 1.1  # a mat in clear view scores about 2, and part of one about 1.5
_AS_GOOD = 0.2
_SLIVER = 0.005  # of an outline's area: as much as it differs when it is fitted twice
_CORE = 16  # points each way, of which the outermost are left out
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
    core = np.linspace(np.linspace(corners[0], corners[1], _CORE), np.linspace(corners[3], corners[2], _CORE), _CORE)
    core = core[1:-1, 1:-1]
    usual = sampled(colours, bow.in_picture(core))[bow.shows(core)]
    runs = np.roll(corners, -1, axis=0) - corners
    inwards = along_of(runs / np.linalg.norm(runs, axis=1, keepdims=True))[:, None] * _BAND_PX
    on_sides = corners[:, None] + runs[:, None] * _ALONG_SIDE
    bands = sampled(colours, bow.in_picture(np.concatenate([on_sides + inwards, on_sides - inwards])))
    in_view = np.tile(bow.shows(on_sides), (2, 1))
    # Spot by spot, which suits a print of many colours; and on the whole, which tells sand from pale wood.
    share = np.exp(-cdist(bands.reshape(-1, 3), usual, "sqeuclidean").astype(np.float32) / 2).mean(axis=1)
    by_spots = np.average((share / (share + _COMMON)).reshape(in_view.shape), axis=1, weights=in_view)
    middling = np.array([np.median(band[shown], axis=0) for band, shown in zip(bands, in_view, strict=True)])
    on_the_whole = 1 / (1 + (((middling - np.median(usual, axis=0)) * _WHOLE_WEIGHTS) ** 2).sum(axis=1))
    inside, outside = ((by_spots + on_the_whole) / 2).reshape(2, 4)
    return float((inside - outside).mean())


def _behind_inner(outline: Outline, rivals: Sequence[Outline]) -> Outline:
    """A mat lies on a table, so of two outlines that look about as good, the outer one is put behind."""
    corners = shapely.Polygon(outline.corners_px)
    for rival in (each for each in rivals if each.score > outline.score - _AS_GOOD):
        inner = shapely.Polygon(rival.corners_px)
        if inner.difference(corners).area < _SLIVER * corners.area < corners.area - inner.area:
            return replace(outline, score=outline.score - _AS_GOOD)
    return outline


def find_outlines(photo: Array) -> list[Outline]:
    """What may be the mat, the likeliest first."""
    scale = _WORKING_PX / max(photo.shape[:2])
    if min(photo.shape[:2]) * scale < _LEAST_SIDE_PX:
        return []
    small = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    lines, colours, found = find_lines(small), _colours(small), []
    for corners, wholeness in zip(*_quadrilaterals(lines), strict=True):
        if cv2.contourArea(corners.astype(np.float32)) < _LEAST_AREA * small.shape[0] * small.shape[1]:
            continue
        score = wholeness + _COLOUR_WEIGHT * _contrast(colours, lines.bow, corners)
        if score > _LEAST_SCORE:
            sides = np.linspace(corners[::-1], np.roll(corners[::-1], -1, axis=0), SIDE_POINTS, endpoint=False, axis=1)
            sides_px = (lines.bow.in_picture(sides) + 0.5) / scale - 0.5
            found.append(Outline(sides_px[:, 0], sides_px, score))
    ranked = sorted((_behind_inner(outline, found) for outline in found), key=lambda outline: -outline.score)
    return [outline for outline in ranked if outline.score > _LEAST_SCORE]


def find_outline(photo: Array) -> Array | None:
    """The mat's four corners, counter-clockwise as the picture is seen."""
    return next((outline.corners_px for outline in find_outlines(photo)), None)
