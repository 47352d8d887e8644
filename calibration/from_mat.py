"""Calibrates any number of cameras from one photo each, with nothing printed: the mat is the target.

Its edges and its size fix each camera by itself. But a rectangle looks the same from both ends, and from a slant its
length can pass for its depth, so the cameras are then turned to agree, and tied together by the print."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
from scipy.spatial.distance import cdist

from calibration.camera import Camera, Lens
from calibration.edges import EdgePoint, find_edges
from calibration.from_corners import check_near_photo, corner_doubts_px, in_order, with_edges
from calibration.mat import unpacked
from calibration.matching import Flattened, are_other_mats, find_ties, unmatched_things
from calibration.outline import Outline, find_outlines
from calibration.plausibility import check_height
from calibration.rig import MAX_CAMERAS, Rig
from calibration.solver import Evidence, Fit, runs_counter_clockwise, solve, solve_together
from calibration.table import Calibration, error_grid_points
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point

_CENTRE_DOUBT = 1 / 120  # of the picture's length: how far a phone's lens is off the middle of its sensor
_ANY_DEPTH = 0.1  # as a share: loose enough for the picture to decide
_ROUGH_PX = 1 / 500  # of the picture's length: how well an outline is found, before its edges are traced
_CORNER_SLACK = 5  # times that. Corners are only where the sides meet, so they should add nothing
_MOST_HEIGHT_DOUBT = 0.1  # more, and a model upstairs would be misplaced by several millimetres
_SIGMAS = 3  # beyond this many of their own standard deviations, the photos contradict the typed size
_MOST_SLIP_MM = 20  # up to this, the slip goes into the stated error
_UNEXPLAINED_MM = 0.3  # a mat does not lie quite flat
# The ways round that a camera may be are weighed in the fit's own units: squared standard deviations.
_PLAUSIBLE = 12  # beyond the best. A way that fits worse than this is not tried
_SAME_PRINT, _EACH_UNMATCHED, _SAME_PLACE = -40, 2, 3
_CLEARLY_BETTER = 6


class CameraError(BadInputError):
    """Something more is needed for one camera, whose place among the photos is `camera`."""

    def __init__(self, message: str, camera: int) -> None:
        super().__init__(message)
        self.camera = camera


class MatNotFoundError(CameraError):
    pass


class HeightNeededError(CameraError):
    pass


class OtherMatError(CameraError):
    pass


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
class MatReport:
    rig: Rig
    doubts: list[str]
    tied_by_print: bool


@dataclass(frozen=True)
class _Way:
    """One way round that a camera may be."""

    fit: Fit
    flattened: Flattened


def _evidence(shot: MatShot, size_mm: Point, corners_px: Array, doubts_px: Array | float) -> Evidence:
    mm_per_px = size_mm[0] / np.linalg.norm(corners_px - np.roll(corners_px, 1, axis=0), axis=1).mean()
    lens = shot.lens and shot.lens.at_size(shot.size_px)
    return Evidence(
        size_mm, shot.size_px, corners_px, 0, doubts_px * mm_per_px, (), None, lens, (), _ANY_DEPTH, _CENTRE_DOUBT
    )


def _lengthways(evidence: Evidence) -> list[Fit]:
    """With each pair of sides as the long ones, the better fit first."""
    return sorted((solve(evidence), solve(evidence.quarter_turned())), key=lambda fit: fit.cost)


def _from_outline(shot: MatShot, size_mm: Point, outline: Outline) -> Fit | None:
    evidence = _evidence(shot, size_mm, outline.corners_px, _CORNER_SLACK * _ROUGH_PX * max(shot.size_px))
    doubt_mm = float(np.mean(evidence.card_doubt_mm)) / _CORNER_SLACK
    rough = [
        EdgePoint(pixel, side, doubt_mm)
        for side, pixels in enumerate(outline.sides_px)
        for pixel in pixels[((pixels >= 0) & (pixels < shot.size_px)).all(axis=1)]
    ]
    fit = _lengthways(replace(evidence, edges=rough))[0]
    for _ in range(2):
        edges = find_edges(shot.photo, fit.camera, fit.size_mm)
        untraced = [edge for edge in fit.evidence.edges if edge.side not in {each.side for each in edges}]
        fit = fit.with_edges(edges + untraced)
    return fit if len({edge.side for edge in edges}) >= 3 else None


def _from_taps(shot: MatShot, size_mm: Point, taps_px: Array, camera: int) -> Fit:
    corners_px = in_order(taps_px)
    check_near_photo(corners_px, shot.size_px)
    if not runs_counter_clockwise(corners_px):
        raise MatNotFoundError(f"Those are not the four corners of a mat in {shot.name}. Pick them again.", camera)
    evidence = _evidence(shot, size_mm, corners_px, corner_doubts_px(corners_px, shot.size_px))
    return with_edges(_lengthways(evidence)[0].evidence, shot.photo)


def _alone(shot: MatShot, size_mm: Point, camera: int) -> list[Fit]:
    """What one photo says by itself. The mat's depth is left free, so that a mistyped size will show."""
    if shot.corners_px is not None:
        fit: Fit | None = _from_taps(shot, size_mm, shot.corners_px, camera)
    else:
        fit = next((_from_outline(shot, size_mm, outline) for outline in find_outlines(shot.photo)), None)
    if fit is None:
        raise MatNotFoundError(
            f"The mat was not found in {shot.name}. Aim the camera at the middle of the mat, with some of each of "
            "its four edges in view, or pick its corners yourself.",
            camera,
        )
    fits = _lengthways(replace(fit.evidence, height_mm=shot.height_mm))
    return [fit for fit in fits if fit.cost < fits[0].cost + _PLAUSIBLE]


def _ways(shot: MatShot, fits: Sequence[Fit]) -> list[_Way]:
    ways = []
    for fit in fits:
        flattened = Flattened.of(shot.photo, fit.camera, fit.evidence.size_mm, fit.stretch)
        ways += [_Way(fit, flattened), _Way(fit.half_turned(), flattened.half_turned())]
    return ways


def _runs_away(camera: Camera, size_mm: Point) -> bool:
    """Whether x runs away from a camera at an end, or to the right from one at a long side or overhead."""
    middle = np.divide(size_mm, 2)
    off = (camera.eye_mm[:2] - middle) / middle
    if np.abs(off).max() > 1 / 2:
        return bool(off[0] < 0 if abs(off[0]) > min(1, abs(off[1])) else off[1] < 0)
    right, down = np.diff(camera.to_pixels(np.add(middle, [(0, 0), (1, 0)])), axis=0)[0]
    return bool(right > down)


def _disagreement(ours: Flattened, others: Sequence[Flattened], size_mm: Point) -> float:
    """With nothing else to go by, cameras are taken to stand apart, as they should to see the most."""
    if any(find_ties(ours, theirs) for theirs in others):
        return _SAME_PRINT
    nearest = min(np.linalg.norm(np.subtract(ours.camera.eye_mm, each.camera.eye_mm)[:2]) for each in others)
    unmatched = min(unmatched_things(ours, theirs) for theirs in others)
    return float(_EACH_UNMATCHED * unmatched + _SAME_PLACE * max(0, 1 - nearest / size_mm[0]))


def _agreeing(first: _Way, rest: Sequence[Sequence[_Way]], size_mm: Point) -> tuple[float, list[_Way], list[int]]:
    """The cost of the ways that agree best with the first camera's, those ways, and which cameras are a guess."""
    total, chosen, guessed = first.fit.cost, [first], []
    for camera, ways in enumerate(rest, 1):
        placed = [way.flattened for way in chosen]
        costs = np.array([way.fit.cost + _disagreement(way.flattened, placed, size_mm) for way in ways])
        best, second = np.sort(costs)[:2]
        total += best
        chosen.append(ways[int(costs.argmin())])
        if second - best < _CLEARLY_BETTER:
            guessed.append(camera)
    return total, chosen, guessed


def _true_size(fits: Sequence[Fit], size_mm: Point) -> Point:
    """The typed size, unless the photos contradict it."""
    weights = np.array([fit.stretch_doubt for fit in fits]) ** -2.0
    stretch = float(np.average([fit.stretch for fit in fits], weights=weights))
    if abs(stretch - 1) < _SIGMAS / np.sqrt(weights.sum()):
        return size_mm
    if abs(stretch - 1) * size_mm[1] > _MOST_SLIP_MM:
        typed_height = " Or the camera's height is wrong." if any(fit.evidence.height_mm for fit in fits) else ""
        raise BadInputError(
            "The mat in view is not {:.0f}x{:.0f} mm: ".format(*size_mm)
            + f"at that length it is about {stretch * size_mm[1]:.0f} mm deep. Measure the mat again.{typed_height}"
        )
    return (size_mm[0], stretch * size_mm[1])


def _calibration(shot: MatShot, fit: Fit, size_mm: Point, camera: int) -> Calibration:
    check_height(fit)
    if fit.height_doubt > _MOST_HEIGHT_DOUBT:
        raise HeightNeededError(
            f"The camera of {shot.name} looks straight down, so its photo does not tell how high it is. "
            "Measure from the table up to its lens, and give that height.",
            camera,
        )
    # Where the typed size was contradicted, it may be the length that is wrong, and then so is the scale.
    by_scale = abs(fit.size_mm[1] / size_mm[1] - 1) * np.linalg.norm(error_grid_points(size_mm), axis=1)
    return fit.calibration(shot.photo, _UNEXPLAINED_MM + by_scale).model_copy(update={"size_mm": size_mm})


def _named(shot: MatShot, camera: int) -> MatShot:
    return replace(shot, name=shot.name or f"picture {camera + 1}")


def calibrate_from_mat(
    shots: Sequence[MatShot], size_mm: Point, progress: Callable[[float], None] | None = None
) -> MatReport:
    """`progress` is told the share that is done. With cameras at the ends, x runs away from the first."""
    if not 0 < len(shots) <= MAX_CAMERAS:
        raise BadInputError(f"Give one photo from each camera: from 1 to {MAX_CAMERAS}, not {len(shots)}.")
    shots, ways = [_named(shot, camera) for camera, shot in enumerate(shots)], []
    tell = progress or (lambda share: None)
    for camera, shot in enumerate(shots):
        tell(camera / (len(shots) + 1))
        ways.append(_ways(shot, _alone(shot, size_mm, camera)))
    tell(len(shots) / (len(shots) + 1))
    firsts = [way for way in ways[0] if _runs_away(way.fit.camera, size_mm)]
    _, chosen, guessed = min((_agreeing(first, ways[1:], size_mm) for first in firsts), key=lambda each: each[0])
    true_size = _true_size([way.fit for way in chosen], size_mm)
    pairs = combinations(range(len(shots)), 2)
    ties = {(a, b): tied for a, b in pairs if (tied := find_ties(chosen[a].flattened, chosen[b].flattened))}
    fits = solve_together([way.fit.at_size(true_size) for way in chosen], ties)
    rig = Rig.of(*(_calibration(shots[camera], fit, size_mm, camera) for camera, fit in enumerate(fits)))
    doubts = [
        f"The mat looks the same both ways round, so the camera of {shots[camera].name} is taken to stand across the "
        "table from the others. If it does not, put a book near one corner of the mat and calibrate again."
        for camera in guessed
    ]
    tell(1)
    return MatReport(rig, doubts, bool(ties))


def _as_stored(calibration: Calibration) -> Flattened:
    photo = unpacked(calibration.mat, calibration.camera.lens.size_px)
    return Flattened.of(photo, calibration.camera, calibration.size_mm)


def _as_in_rig(options: Sequence[Flattened], rig: Rig, near: Calibration | None) -> tuple[int, Array]:
    """Which of the ways round is the rig's, and the spots of print that say so, each as a pixel and its place.

    The terrain may have changed since the rig was made, so on a plain cloth only where the cameras stand can tell."""
    stored = [_as_stored(calibration) for calibration in rig.calibrations if calibration.mat]
    for (index, ours), theirs in product(enumerate(options), stored):
        if ties := find_ties(ours, theirs):
            return index, np.hstack([ties[0], theirs.camera.to_table(ties[1])])
    if stored and all(are_other_mats(options[0], theirs) for theirs in stored):
        raise OtherMatError(
            "This camera does not see the mat that the table was calibrated with. Calibrate again.",
            len(rig.calibrations),
        )
    eyes = [calibration.camera.eye_mm for calibration in ([near] if near else rig.calibrations)]
    apart = cdist([option.camera.eye_mm for option in options], eyes).min(axis=1)
    return int(apart.argmin() if near else apart.argmax()), np.empty((0, 4))


def joined(rig: Rig, shot: MatShot, near: Calibration | None = None) -> Calibration:
    """One more camera in a rig's table frame. On a plain cloth it stands by `near`, or else far from the others."""
    camera = len(rig.calibrations)
    shot = _named(shot, camera)
    fits = _alone(shot, rig.size_mm, camera)
    ways = _ways(shot, [fit for fit in fits if fit.cost < fits[0].cost + _CLEARLY_BETTER / 2])
    index, spots = _as_in_rig([way.flattened for way in ways], rig, near)
    fit = ways[index].fit
    return _calibration(shot, fit.at_size(_true_size([fit], rig.size_mm)).with_spots(spots), rig.size_mm, camera)


def turned_to_rig(rig: Rig, calibration: Calibration, near: Calibration | None = None) -> Calibration:
    """A calibration that was made by itself, with its origin in the rig's corner. `near` is as for `joined`."""
    flattened = _as_stored(calibration)
    return calibration.half_turned() if _as_in_rig([flattened, flattened.half_turned()], rig, near)[0] else calibration
