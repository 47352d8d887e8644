"""Turns each camera's fit into a calibration in one table frame, and doubts what was typed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from calibration.from_mat.alone import MatShot, seen_alone
from calibration.from_mat.errors import HeightNeededError, MatNotFoundError, WrongSizeError
from calibration.from_mat.matching import find_ties
from calibration.from_mat.ways_round import CLEARLY_BETTER, Way, agreed, as_in_rig, as_stored, ways_of
from calibration.plausibility import check_height, doubt_about_height, doubt_about_size
from calibration.rig import MAX_CAMERAS, Rig
from calibration.solver import Fit, solve_together
from calibration.standing import Standing
from calibration.table import Calibration, error_grid_points
from tabletop.errors import BadInputError
from tabletop.shapes import Point

_MOST_HEIGHT_DOUBT = 0.1  # more, and a model upstairs would be misplaced by several millimetres
_SIGMAS = 3  # beyond this many of their own standard deviations, the photos contradict the typed size
_MOST_SLIP_MM = 20  # up to this, the slip goes into the stated error
_STITCHING_MM = 7  # many mats have a hem this wide, and it is not worth a warning
_UNEXPLAINED_MM = 0.9  # a dark mat cannot be told from its own side and shadow, however many cameras see it


@dataclass(frozen=True)
class MatReport:
    rig: Rig
    doubts: list[str]
    tied_by_print: bool


def _true_size(shots: Mapping[int, MatShot], fits: Sequence[Fit], size_mm: Point) -> Point:
    """The typed size, unless the photos contradict it."""
    weights = np.array([fit.stretch_doubt for fit in fits]) ** -2.0
    stretch = float(np.average([fit.stretch for fit in fits], weights=weights))
    if abs(stretch - 1) < _SIGMAS / np.sqrt(weights.sum()):
        return size_mm
    if abs(stretch - 1) * size_mm[1] > _MOST_SLIP_MM:
        measured = "the mat and the camera's height" if any(fit.evidence.height_mm for fit in fits) else "the mat"
        message = "The mat in view is not {:.0f}x{:.0f} mm: ".format(*size_mm)
        message += f"at that length it is about {stretch * size_mm[1]:.0f} mm deep. Measure {measured} again."
        odd = [camera for camera, fit in zip(shots, fits, strict=True) if abs(fit.stretch - 1) > fit.stretch_doubt]
        if len(odd) != 1:
            raise BadInputError(message)
        raise WrongSizeError(f"{message} If that was right, pick its corners in {shots[odd[0]].name}.", odd[0])
    return (size_mm[0], stretch * size_mm[1])


def _calibration(shot: MatShot, fit: Fit, size_mm: Point, camera: int) -> Calibration:
    check_height(fit)
    if fit.height_doubt > _MOST_HEIGHT_DOUBT:
        raise HeightNeededError(
            f"The mat's outline in {shot.name} does not tell how high that camera is, as it seldom does from overhead. "
            "Measure from the table up to its lens, and give that height.",
            camera,
        )
    # Where the typed size was contradicted, it may be the length that is wrong, and then so is the scale.
    by_scale = abs(fit.size_mm[1] / size_mm[1] - 1) * np.linalg.norm(error_grid_points(size_mm), axis=1)
    return fit.calibration(shot.photo, _UNEXPLAINED_MM + by_scale).model_copy(update={"size_mm": size_mm})


def _check_same_mat(shots: Sequence[MatShot], ways: Sequence[Way], tied: Collection[tuple[int, int]]) -> None:
    """Where a bold print is not matched, one camera has taken something else for the mat."""
    if len(ways) > 1 and all(way.flattened.is_boldly_printed for way in ways):
        found = [camera for camera, shot in enumerate(shots) if shot.corners_px is None]
        if strays := [camera for camera in found if not any(camera in pair for pair in tied)]:
            raise MatNotFoundError(
                f"What looks like the mat in {shots[strays[-1]].name} does not match what the other cameras see. "
                "Check that all the pictures are of this table, or pick the mat's corners yourself.",
                strays[-1],
            )


def _has_border(fit: Fit) -> bool:
    return any(edge.border_mm > _STITCHING_MM for edge in fit.evidence.edges)


def _doubts(shots: Sequence[MatShot], fits: Sequence[Fit], size_mm: Point, guessed: Sequence[int]) -> list[str]:
    doubts = [
        f"The mat looks the same both ways round, so the camera that took {shots[camera].name} is taken to stand "
        "across the table from the others. If it does not, put a book near one corner of the mat and calibrate again."
        for camera in guessed
    ]
    bordered = [
        shot.name for shot, fit in zip(shots, fits, strict=True) if shot.corners_px is None and _has_border(fit)
    ]
    if bordered:
        doubts.append(
            f"A strip of another colour runs along an edge in {' and '.join(bordered)}, and was taken for part of the "
            "mat. If it is really the table, pick the mat's corners yourself."
        )
    if fits[0].evidence.size_mm != size_mm:
        doubts.append(
            "The mat looks {:.0f}x{:.0f} mm, which is not quite the size that was given. ".format(*fits[0].size_mm)
            + "Measure it again for closer measurements."
        )
    unmeasured = [(shot.height_mm, fit.camera) for shot, fit in zip(shots, fits, strict=True) if not shot.lens]
    doubts += [doubt_about_height(height_mm, camera) for height_mm, camera in unmeasured]
    doubts.append(doubt_about_size(size_mm, [camera for height_mm, camera in unmeasured if not height_mm]))
    return [doubt for doubt in doubts if doubt]


def _named(shot: MatShot, camera: int) -> MatShot:
    return replace(shot, name=shot.name or f"picture {camera + 1}")


def calibrate_from_mat(
    shots: Sequence[MatShot], size_mm: Point, progress: Callable[[float], None] | None = None
) -> MatReport:
    """`progress` is told the share that is done. With cameras at the ends, x runs away from the first."""
    if not 0 < len(shots) <= MAX_CAMERAS:
        raise BadInputError(f"Give one photo from each camera: from 1 to {MAX_CAMERAS}, not {len(shots)}.")
    shots, alone, ways = [_named(shot, camera) for camera, shot in enumerate(shots)], [], []
    tell = progress or (lambda share: None)
    for camera, shot in enumerate(shots):
        tell(camera / (len(shots) + 1))
        alone.append(seen_alone(shot, size_mm, camera))
        ways.append(ways_of(shot, alone[camera].fits))
    tell(len(shots) / (len(shots) + 1))
    chosen, guessed = agreed(ways, size_mm)
    true_size = _true_size(dict(enumerate(shots)), [way.fit for way in chosen], size_mm)
    pairs = combinations(range(len(shots)), 2)
    ties = {(a, b): tied for a, b in pairs if (tied := find_ties(chosen[a].flattened, chosen[b].flattened))}
    _check_same_mat(shots, chosen, ties)
    fits = solve_together([way.fit.at_size(true_size) for way in chosen], ties)
    rig = Rig.of(*(_calibration(shots[camera], fit, size_mm, camera) for camera, fit in enumerate(fits)))
    unclear = [
        f"The mat's edges are not plain in {shot.name}. Check a distance against a tape, or pick its corners yourself."
        for camera, shot in enumerate(shots)
        if not (alone[camera].is_clear or any(camera in pair for pair in ties))
    ]
    tell(1)
    return MatReport(rig, unclear + _doubts(shots, fits, size_mm, guessed), bool(ties))


def joined(rig: Rig, shot: MatShot, near: Calibration | None = None, seen: Sequence[Standing] = ()) -> Calibration:
    """One more camera in a rig's table frame.

    On a plain cloth it must agree with what was `seen`. Failing that it stands by `near`, or far from the others."""
    camera = len(rig.calibrations)
    shot = _named(shot, camera)
    fits = seen_alone(shot, rig.size_mm, camera).fits
    ways = ways_of(shot, [fit for fit in fits if fit.cost < fits[0].cost + CLEARLY_BETTER / 2])
    index, spots = as_in_rig([way.flattened for way in ways], rig, near, seen)
    fit = ways[index].fit.at_size(_true_size({camera: shot}, [ways[index].fit], rig.size_mm))
    return _calibration(shot, fit.with_spots(spots), rig.size_mm, camera)


def turned_to_rig(rig: Rig, calibration: Calibration, near: Calibration | None = None) -> Calibration:
    """A calibration that was made by itself, with its origin in the rig's corner. `near` is as for `joined`."""
    flattened = as_stored(calibration)
    return calibration.half_turned() if as_in_rig([flattened, flattened.half_turned()], rig, near)[0] else calibration
