"""The quick calibration, with no printer: the table's four corners in one photo."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from calibration.camera import Lens
from calibration.edges import find_edges
from calibration.plausibility import check_height
from calibration.solver import Evidence, Fit, runs_counter_clockwise, solve
from calibration.table import Calibration, error_grid_points, table_corners
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point

_PICKED_WITHIN_PX = 1.5
_GUESSED_WITHIN = 0.04  # a corner outside the picture is placed by eye, to this share of how far out it is
_MOST_OUTSIDE = 1  # times the picture's length. Farther out, too little of the mat shows to guess from
_MOST_BOW = 0.04  # of the table's length, in a wide webcam
_MAX_MISFIT = 0.015  # likewise
_ANY_DEPTH = 0.1  # as a share: loose enough for the picture to decide
_SIGMAS = 2.5  # beyond this many of its own standard deviations, the picture contradicts the typed size
_SHOWS_HEIGHT = 0.4  # a picture that leaves more doubt in the height than this share says nothing of it
_MOST_SLIP_MM = 20  # up to this, the slip goes into the stated error


def parse_corners(text: str) -> Array:
    numbers = re.findall(r"-?\d+(?:\.\d+)?", text)
    if len(numbers) != 8:
        raise BadInputError(f'--corners holds {len(numbers)} numbers. Give four pixels: "x,y x,y x,y x,y".')
    return np.array(numbers, float).reshape(4, 2)


def in_order(corners_px: Array) -> Array:
    """Corners tapped in any order, counter-clockwise from the long edge that is lower in the picture."""
    x, y = (corners_px - corners_px.mean(axis=0)).T
    around = corners_px[np.argsort(np.arctan2(-y, x))]
    sides = np.linalg.norm(np.roll(around, -1, axis=0) - around, axis=1)
    first = int(sides[1::2].sum() > sides[::2].sum())
    return max((np.roll(around, -start, axis=0) for start in (first, first + 2)), key=lambda each: each[:2, 1].sum())


def _outside_px(corners_px: Array, size_px: tuple[int, int]) -> Array:
    return np.asarray(np.linalg.norm(corners_px - np.clip(corners_px, 0, size_px), axis=1))


def check_near_photo(corners_px: Array, size_px: tuple[int, int]) -> None:
    if _outside_px(corners_px, size_px).max() > _MOST_OUTSIDE * max(size_px):
        raise BadInputError(
            "A corner is far outside the photo, which is {}x{} pixels. ".format(*size_px)
            + "Check that the corners are of this photo, or move the camera back to take in more of the mat."
        )


def corner_doubts_px(corners_px: Array, size_px: tuple[int, int]) -> Array:
    return (_PICKED_WITHIN_PX + _GUESSED_WITHIN * _outside_px(corners_px, size_px))[:, None]


def calibrate_from_corners(
    photo: Array, corners_px: Array, size_mm: Point, height_mm: float | None = None, lens: Lens | None = None
) -> Calibration:
    size_px = (photo.shape[1], photo.shape[0])
    check_near_photo(corners_px, size_px)
    if not runs_counter_clockwise(corners_px):
        raise BadInputError(
            "The corners are out of order. Start at the origin, go along a long edge, and on counter-clockwise."
        )
    mm_per_px = size_mm[0] / float(np.linalg.norm(corners_px[1] - corners_px[0]))
    doubts_mm = corner_doubts_px(corners_px, size_px) * mm_per_px
    evidence = Evidence(size_mm, size_px, corners_px, 0, doubts_mm, (), height_mm, lens and lens.at_size(size_px))
    free = with_edges(replace(evidence, depth_doubt=_ANY_DEPTH), photo)
    slip_mm = (free.stretch - 1) * size_mm[1]
    contradicted = abs(free.stretch - 1) > _SIGMAS * free.stretch_doubt
    if contradicted and abs(slip_mm) > _MOST_SLIP_MM:
        raise BadInputError(
            "Those corners are not of a table of {:.0f}x{:.0f} mm: ".format(*size_mm)
            + f"at that length it is about {size_mm[1] + slip_mm:.0f} mm deep. "
            + _or_the_height(replace(free.evidence, depth_doubt=evidence.depth_doubt))
            + "Measure the mat and the height again, and check that the first two corners are the ends of a long edge."
        )
    # Forcing a wrong shape on the picture would bend the lens, and throw everything out by far more than the slip.
    fit = free if contradicted else solve(replace(free.evidence, depth_doubt=evidence.depth_doubt))
    check_height(fit)
    corners_mm = table_corners(size_mm) * (1, fit.stretch)
    misses_mm = np.linalg.norm(fit.camera.to_table(corners_px) - corners_mm, axis=1)
    guessed_mm = _GUESSED_WITHIN * _outside_px(corners_px, size_px) * mm_per_px
    misfit = float((misses_mm - _SIGMAS * guessed_mm).max())  # a guess may well miss
    if misfit > _MAX_MISFIT * size_mm[0]:
        raise BadInputError(
            "Those corners do not look like a table of {:.0f}x{:.0f} mm. ".format(*size_mm)
            + "Check the size and the height, and that the first two corners are the ends of a long edge."
        )
    # It may be the length that is wrong, and then so is the scale.
    by_scale = abs(fit.stretch - 1) * np.linalg.norm(error_grid_points(size_mm), axis=1)
    return fit.calibration(photo, unexplained_mm=max(misfit, _PICKED_WITHIN_PX * mm_per_px) + by_scale)


def _or_the_height(evidence: Evidence) -> str:
    """From a slant, a wrong height looks like a wrong depth. It is named too, if the size fits an ordinary lens."""
    unhung = replace(evidence, height_mm=None)
    as_typed, free = solve(unhung), solve(replace(unhung, depth_doubt=_ANY_DEPTH))
    if not evidence.height_mm or abs(free.stretch - 1) > free.stretch_doubt or as_typed.height_doubt > _SHOWS_HEIGHT:
        return ""
    return f"Or the height is not {evidence.height_mm:.0f} mm, but about {round(as_typed.camera.eye_mm[2], -1):.0f}. "


def with_edges(evidence: Evidence, photo: Array) -> Fit:
    """First allowing for any bow in the mat's edges, then close to where that puts them."""
    # A wrong height could bend the lens until no edge was found, and then nothing would contradict it.
    fit = solve(replace(evidence, height_mm=None))
    for bow_mm in (0 if evidence.lens else _MOST_BOW * evidence.size_mm[0], 0):
        fit = solve(replace(evidence, edges=find_edges(photo, fit.camera, fit.size_mm, bow_mm)))
    return fit
