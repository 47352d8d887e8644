"""Settles which way round each camera sees the mat.

A rectangle looks the same from both ends, and from a slant its length can pass for its depth. So each camera has two or
four ways round, and the print, the things on the mat and the cameras' places choose among them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

from calibration.camera import Camera
from calibration.from_mat.alone import MatShot
from calibration.from_mat.errors import OtherMatError
from calibration.from_mat.matching import Flattened, find_ties
from calibration.mat import unpacked
from calibration.rig import Rig
from calibration.solver import Fit
from calibration.standing import Standing
from calibration.table import Calibration
from tabletop.shapes import Array, Point

# Evidence is weighed in the fit's own units: squared standard deviations.
_SAME_PRINT, _TWICE_THE_TIES = -30, -8  # a print that matches outweighs all else
_ALL_UNMATCHED, _USUALLY_UNMATCHED = 50, 0.3  # that share of feet are really branches and sleeves, or are hidden
_SAME_PLACE = 3  # enough to settle a tie, and no more
CLEARLY_BETTER = 6  # a smaller lead is a guess


@dataclass(frozen=True)
class Way:
    """One way round that a camera may be."""

    fit: Fit
    flattened: Flattened


def ways_of(shot: MatShot, fits: Sequence[Fit]) -> list[Way]:
    ways = []
    for fit in fits:
        flattened = Flattened.of(shot.photo, fit.camera, fit.evidence.size_mm, fit.stretch)
        ways += [Way(fit, flattened), Way(fit.half_turned(), flattened.half_turned())]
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
    nearest = min(math.dist(ours.camera.eye_mm[:2], theirs.camera.eye_mm[:2]) for theirs in others)
    unmatched = min(ours.standing.unmatched_share(theirs.standing) for theirs in others)
    cost = _SAME_PLACE * max(0, 1 - nearest / size_mm[0]) + _ALL_UNMATCHED * max(0, unmatched - _USUALLY_UNMATCHED)
    # Paving may match both ways round, but it matches in more places the right way.
    if tied := max((len(ties[0]) for theirs in others if (ties := find_ties(ours, theirs))), default=0):
        cost += _SAME_PRINT + _TWICE_THE_TIES * math.log2(tied)
    return cost


def _agreeing(first: Way, rest: Sequence[Sequence[Way]], size_mm: Point) -> tuple[float, list[Way], list[int]]:
    """The cost of the ways that agree best with the first camera's, those ways, and which cameras are a guess."""
    total, chosen, guessed = first.fit.cost, [first], []
    for camera, ways in enumerate(rest, 1):
        placed = [way.flattened for way in chosen]
        costs = np.array([way.fit.cost + _disagreement(way.flattened, placed, size_mm) for way in ways])
        best, second = np.sort(costs)[:2]
        total += best
        chosen.append(ways[int(costs.argmin())])
        if second - best < CLEARLY_BETTER:
            guessed.append(camera)
    return total, chosen, guessed


def agreed(ways: Sequence[Sequence[Way]], size_mm: Point) -> tuple[list[Way], list[int]]:
    """One of each camera's ways, and the cameras for which that is a guess."""
    firsts = [way for way in ways[0] if _runs_away(way.fit.camera, way.fit.size_mm)]
    if size_mm[0] == size_mm[1]:  # any side of a square is an end
        firsts = sorted(firsts, key=lambda way: way.fit.camera.eye_mm[0])[:1]
    return min((_agreeing(first, ways[1:], size_mm) for first in firsts), key=lambda each: each[0])[1:]


def as_stored(calibration: Calibration) -> Flattened:
    photo = unpacked(calibration.mat, calibration.camera.lens.size_px)
    return Flattened.of(photo, calibration.camera, calibration.size_mm)


def standing_in(photo: Array, camera: Camera, size_mm: Point) -> Standing:
    return Flattened.of(photo, camera, size_mm).standing


def is_turned_round(photo: Array, camera: Camera, size_mm: Point, seen: Sequence[Standing]) -> bool:
    """Whether that camera is really across a plain cloth from where it is believed to be, by what else was `seen`."""
    flattened = Flattened.of(photo, camera, size_mm)
    return not flattened.is_boldly_printed and flattened.standing.is_turned_from(seen)


def as_in_rig(
    options: Sequence[Flattened], rig: Rig, near: Calibration | None, seen: Sequence[Standing] = ()
) -> tuple[int, Array]:
    """Which of the ways round is the rig's, and the spots of print that say so, each as a pixel and its place.

    Each of the `options` is followed by its half turn. The terrain may have changed since the rig was made, so on a
    plain cloth only what has been `seen` on it lately can tell, or failing that where the cameras stand."""
    stored = [as_stored(calibration) for calibration in rig.calibrations if calibration.mat]
    tied = [
        (index, np.hstack([ties[0], theirs.camera.to_table(ties[1])]))
        for (index, ours), theirs in product(enumerate(options), stored)
        if (ties := find_ties(ours, theirs))
    ]
    if tied:
        return max(tied, key=lambda each: len(each[1]))
    kept_whole = any(calibration.mat and not calibration.mat_in_part for calibration in rig.calibrations)
    if kept_whole and (options[0].is_boldly_printed or all(theirs.is_boldly_printed for theirs in stored)):
        raise OtherMatError(
            "This camera does not see the mat that the table was calibrated with. Calibrate again.",
            len(rig.calibrations),
        )
    eyes = [calibration.camera.eye_mm for calibration in ([near] if near else rig.calibrations)]
    apart = cdist([option.camera.eye_mm for option in options], eyes).min(axis=1)
    index = int(apart.argmin() if near else apart.argmax())
    if options[index].standing.is_turned_from(seen):
        index += -1 if index % 2 else 1
    return index, np.empty((0, 4))
