"""What one photo of the mat says of its camera, before any other camera is heard."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from calibration.camera import Lens
from calibration.edges import EdgePoint, find_edges
from calibration.from_corners import check_near_photo, corner_doubts_px, in_order, with_edges
from calibration.from_mat.errors import MatNotFoundError
from calibration.outline import SIDE_POINTS, Outline, find_outlines
from calibration.solver import Evidence, Fit, runs_counter_clockwise, solve
from tabletop.shapes import Array, Point

_CENTRE_DOUBT = 1 / 160  # of the picture's length: how far a phone's lens is off the middle of its sensor
_ANY_DEPTH = 0.1  # as a share: loose enough for the picture to decide
_ROUGH_PX = 1 / 500  # of the picture's length: how well an outline is found, before its edges are traced
_CORNER_SLACK = 5  # times that. Corners are only where the sides meet, so they should add nothing
_ROUGH_DEPTH = 0.015  # as a share: a mat's nominal size, or an outline that is not yet traced, may be this far out
_MOST_OUTLINES = 5  # to bound the time
_CLEAR_SCORE = 1.55  # an outline that has a road or a table's edge for one side seldom scores more
_LEAST_TRACED = 3  # of the four sides
_MISSHAPEN = 40  # squared standard deviations, at which an outline loses all the weight that follows
_SHAPE_WEIGHT = 0.3  # less than a clear outline's lead, so that a mistyped size is refused and not fitted to the table
_PLAUSIBLE = 12  # squared standard deviations beyond the better fit. The other is dropped if it is worse


@dataclass(frozen=True)
class MatShot:
    """One camera's photo, and whatever else is known of that camera. Tapped corners may come in any order."""

    photo: Array
    name: str = ""
    corners_px: Array | None = None
    height_mm: float | None = None
    lens: Lens | None = None

    @property
    def size_px(self) -> tuple[int, int]:
        return (self.photo.shape[1], self.photo.shape[0])


@dataclass(frozen=True)
class Alone:
    fits: list[Fit]  # one, or two where either pair of sides may be the long ones. The better comes first
    is_clear: bool  # or it may be only a part of the mat, or its table


def _evidence(shot: MatShot, size_mm: Point, corners_px: Array, doubts_px: Array | float) -> Evidence:
    mm_per_px = size_mm[0] / np.linalg.norm(corners_px - np.roll(corners_px, 1, axis=0), axis=1).mean()
    lens = shot.lens and shot.lens.at_size(shot.size_px)
    return Evidence(
        size_mm, shot.size_px, corners_px, 0, doubts_px * mm_per_px, (), None, lens, (), _ANY_DEPTH, _CENTRE_DOUBT
    )


def _lengthways(evidence: Evidence) -> list[Fit]:
    """With each pair of sides as the long ones, the better fit first."""
    return sorted((solve(evidence), solve(evidence.quarter_turned())), key=lambda fit: fit.cost)


def _roughly(shot: MatShot, size_mm: Point, outline: Outline) -> Fit:
    evidence = _evidence(shot, size_mm, outline.corners_px, _CORNER_SLACK * _ROUGH_PX * max(shot.size_px))
    doubt_mm = float(np.mean(evidence.card_doubt_mm)) / _CORNER_SLACK
    rough = [
        EdgePoint(pixel, side, doubt_mm)
        for side, pixels in enumerate(outline.sides_px)
        for pixel in pixels[((pixels >= 0) & (pixels < shot.size_px)).all(axis=1)]
    ]
    return _lengthways(replace(evidence, edges=rough))[0]


def _from_outline(shot: MatShot, size_mm: Point) -> tuple[Fit, float] | None:
    """Between outlines that look nearly as good, the one that has the mat's shape is taken. Also its score."""
    best_score, fit = -math.inf, None
    for outline in find_outlines(shot.photo)[:_MOST_OUTLINES]:
        if outline.score > best_score:
            rough = _roughly(shot, size_mm, outline)
            misshapen = rough.cost + ((rough.stretch - 1) / math.hypot(rough.stretch_doubt, _ROUGH_DEPTH)) ** 2
            if (score := outline.score - _SHAPE_WEIGHT * min(1, misshapen / _MISSHAPEN)) > best_score:
                best_score, fit = score, rough
    if fit is None:
        return None
    # The points of a side that cannot be traced all err alike, so together they count for no more than one.
    rough_edges = [replace(edge, doubt_mm=edge.doubt_mm * math.sqrt(SIDE_POINTS)) for edge in fit.evidence.edges]
    for _ in range(2):  # once the lens is better known, the edges are looked for in a better place
        edges = find_edges(shot.photo, fit.camera, fit.size_mm)
        traced = {edge.side for edge in edges}
        fit = fit.with_edges(edges + [edge for edge in rough_edges if edge.side not in traced])
    return (fit, best_score) if len(traced) >= _LEAST_TRACED else None


def _from_taps(shot: MatShot, size_mm: Point, taps_px: Array, camera: int) -> Fit:
    corners_px = in_order(taps_px)
    check_near_photo(corners_px, shot.size_px)
    if not runs_counter_clockwise(corners_px):
        raise MatNotFoundError(f"Those are not the four corners of a mat in {shot.name}. Pick them again.", camera)
    evidence = _evidence(shot, size_mm, corners_px, corner_doubts_px(corners_px, shot.size_px))
    return with_edges(_lengthways(evidence)[0].evidence, shot.photo)


def seen_alone(shot: MatShot, size_mm: Point, camera: int) -> Alone:
    """What one photo says by itself. The mat's depth is left free, so that a mistyped size will show."""
    if shot.corners_px is not None:
        fit, is_clear = _from_taps(shot, size_mm, shot.corners_px, camera), True
    elif found := _from_outline(shot, size_mm):
        fit, is_clear = found[0], found[1] > _CLEAR_SCORE
    else:
        raise MatNotFoundError(
            f"The mat was not found in {shot.name}. Aim the camera at the middle of the mat, with some of each of "
            "its four edges in view, or pick its corners yourself.",
            camera,
        )
    fits = _lengthways(replace(fit.evidence, height_mm=shot.height_mm))
    return Alone([fit for fit in fits if fit.cost < fits[0].cost + _PLAUSIBLE], is_clear)
