"""Turns a reading into bases: where each is, which of the sizes in play, and within what error."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import shapely
from scipy.special import expit

from calibration.camera import Camera
from calibration.shapes import Array, Base, Footprint
from calibration.table import Calibration
from vision import network
from vision.hulls import seated
from vision.network import CELL_PX
from vision.overhead import from_cells
from vision.reading import Reading
from vision.rim import fit_rim
from vision.terrain import Piece, floors_under

LARGE_MM = 85
LIKELY, _POSSIBLE = 0.35, 0.15
_MOST_MISFIT = 0.22  # in log size: beyond this, it is not one of the bases in play
_RIVAL, _CLOSE_RIVAL = 0.12, 0.06
_MOST_OVERLAP = 0.22
_MOST_HIDDEN = 0.6  # of a base, by one on a higher floor
_OTHER_FLOOR_MM = 20
_UNKNOWN_FLOOR_MM = 80


@dataclass(frozen=True)
class Found:
    """`floors` has a place for each height that the base could be at, when there is more than one."""

    footprint: Footprint
    confidence: float
    floors: tuple[Footprint, ...] = ()
    otherwise: tuple[Footprint, ...] = ()  # as it would be on each other base that nearly fits
    flat: bool = False


@dataclass(frozen=True)
class _Guess:
    """What the network makes of a base before sizes are known, as it appears on the table plane."""

    confidence: float
    centre: Array
    length: float
    width: float
    hull: float
    stretch: complex
    corners: complex

    def misfit(self, base: Base) -> float:
        sizes = math.hypot(math.log(self.length / base.length), math.log(self.width / base.width)) / math.sqrt(2)
        return sizes + 0.2 * abs(self.hull - base.hull) ** 2

    def as_footprint(self, base: Base) -> Footprint:
        angle = math.degrees(np.angle(self.stretch)) / 2
        if base.hull:  # its corners give the angle finely, and its stretch says which quarter turn
            angle += (math.degrees(np.angle(self.corners)) / 4 - angle + 45) % 90 - 45
        return Footprint(base, self.centre[0], self.centre[1], 0 if base.round else angle)


def _guesses(answers: Array) -> Iterator[_Guess]:
    likelihood = expit(answers[network.CENTRE])
    # A centre lights at least two cells each way.
    smooth = cv2.GaussianBlur(likelihood, (3, 3), 0.5)
    peaks = (smooth >= cv2.dilate(smooth, np.ones((5, 5)))) & (smooth > _POSSIBLE / 2)
    for row, column in np.argwhere(peaks[1:-1, 1:-1]) + 1:
        near = np.s_[row - 1 : row + 2, column - 1 : column + 2]
        weight = likelihood[near] / likelihood[near].sum()
        mean = (answers[:, *near] * weight).sum(axis=(1, 2)).astype(float)
        middle = np.array([column + weight.sum(axis=0) @ (-1, 0, 1), row + weight.sum(axis=1) @ (-1, 0, 1)])
        size, stretch = network.USUAL_SIZE_PX * math.exp(mean[network.SIZE]), complex(*mean[network.STRETCH])
        yield _Guess(
            float(np.sort(likelihood[near], axis=None)[-2:].mean()),
            from_cells(middle) + mean[network.OFFSET] * CELL_PX,
            size * math.exp(abs(stretch) / 2),
            size / math.exp(abs(stretch) / 2),
            float(expit(mean[network.HULL])),
            stretch,
            complex(*mean[network.CORNERS]),
        )


def _scaled(base: Base, scale: float) -> Base:
    return Base(base.length * scale, base.width * scale, base.hull)


def _measured(
    guess: _Guess, readings: Sequence[Reading], bases: Sequence[Base], pieces: Sequence[Piece], calibration: Calibration
) -> Found | None:
    camera = calibration.camera
    floors = floors_under(tuple(guess.centre), guess.width, pieces, camera)
    heights = floors or [0, _UNKNOWN_FLOOR_MM]
    options = [(base, z, _scaled(base, 1 / (1 - z / camera.eye_mm[2]))) for base in bases for z in floors or [0]]
    best = min(guess.misfit(seen) for _, _, seen in options)
    if best > _MOST_MISFIT:
        return None
    fits = [
        (fit_rim(guess.as_footprint(seen), [reading.answers for reading in readings]), guess.misfit(seen), base, z)
        for base, z, seen in options
        if guess.misfit(seen) < best + _RIVAL
    ]
    scores = [fit.misfit_mm / base.width * 2 + misfit for fit, misfit, base, _ in fits]
    fit, misfit, base, z = fits[int(np.argmin(scores))]
    # If it might be on another base, the error covers that one too.
    rivals = [
        other[0].footprint.outline
        for other, score in zip(fits, scores, strict=True)
        if score < min(scores) + _CLOSE_RIVAL
    ]
    or_another = float(shapely.hausdorff_distance(fit.footprint.outline, rivals).max()) if rivals[1:] else 0
    if base.hull and (seat := seated(fit.footprint, readings[-1].answers[network.COVER], camera.eye_mm)):
        fit = replace(fit, footprint=seat if base.length > LARGE_MM else _midway(seat, fit.footprint))
    places = [_lifted(fit.footprint, fit.error_mm + or_another, base, height, calibration) for height in heights]
    chosen = places[heights.index(z)]
    doubt = max(math.dist(chosen.centre, place.centre) + place.error for place in places)
    confidence = guess.confidence * min(1, 1.5 - misfit / _MOST_MISFIT)
    chosen = replace(chosen, error=doubt, z_error=max(abs(height - z) for height in heights))
    return Found(chosen, confidence, tuple(places) if floors and len(floors) > 1 else ())


def _midway(first: Footprint, second: Footprint) -> Footprint:
    return Footprint(first.base, (first.x + second.x) / 2, (first.y + second.y) / 2, (first.angle + second.angle) / 2)


def _lifted(seen: Footprint, error: float, base: Base, z: float, calibration: Calibration) -> Footprint:
    x, y = calibration.camera.lifted(np.array(seen.centre), z).tolist()
    return Footprint(base, x, y, seen.angle % 180, z, math.hypot(error, calibration.error_at((x, y), z)))


def as_seen(footprint: Footprint, camera: Camera) -> Footprint:
    """Where a footprint appears on the table plane."""
    x, y = camera.leant(np.array(footprint.centre), footprint.z).tolist()
    return Footprint(_scaled(footprint.base, 1 / (1 - footprint.z / camera.eye_mm[2])), x, y, footprint.angle)


def overlap(first: Footprint, second: Footprint, camera: Camera) -> bool:
    """By more than two bases can: on one floor, or in the picture if they are said to be on different ones."""
    most = _MOST_OVERLAP
    if abs(first.z - second.z) > _OTHER_FLOOR_MM:
        first, second, most = as_seen(first, camera), as_seen(second, camera), _MOST_HIDDEN
    if math.dist(first.centre, second.centre) > first.base.reach + second.base.reach:
        return False
    a, b = shapely.Polygon(first.rim(24)), shapely.Polygon(second.rim(24))
    return bool((a & b).area > most * min(a.area, b.area))


def find_bases(
    readings: Sequence[Reading], bases: Sequence[Base], pieces: Sequence[Piece], calibration: Calibration
) -> list[Found]:
    """From a reading and, for large bases, one from afar. None overlaps a likelier one."""
    guesses = [(guess, readings[:1]) for guess in _guesses(readings[0].answers)]
    guesses += [
        (guess, readings[::-1])
        for far in readings[1:]
        for guess in _guesses(far.answers)
        if guess.length > LARGE_MM * 0.6
    ]
    measured = (_measured(guess, sources, bases, pieces, calibration) for guess, sources in guesses)
    likely = [found for found in measured if found and found.confidence > _POSSIBLE]
    # A turret looks like a base, but a tank does not look like anything else.
    likely.sort(
        key=lambda found: -found.confidence - (found.footprint.base.length > LARGE_MM and found.confidence > LIKELY)
    )
    near = shapely.STRtree([shapely.Point(f.footprint.centre).buffer(f.footprint.base.reach, 2) for f in likely])
    kept: dict[int, Found] = {}
    for index, found in enumerate(likely):
        rivals = (kept[other] for other in near.query(near.geometries[index]) if other in kept)
        if not any(overlap(found.footprint, rival.footprint, calibration.camera) for rival in rivals):
            kept[index] = found
    return list(kept.values())
