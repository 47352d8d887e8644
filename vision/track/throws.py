"""Gathers the dice that every camera sees into one throw, each die as the camera with the best view reads it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from calibration.camera import Camera
from tabletop.shapes import Array
from tabletop.throws import Die, Thrown
from vision.dice.on_tables import flat_lean
from vision.dice.reach import Reach
from vision.dice.throwing import paired
from vision.dice.watch import DiceWatch
from vision.scanner import Scanner
from vision.track.tracker import Sighting

# Between two cameras' places for one die. Each guesses its height, and at a slant may take its side for its top.
_SAME_DIE_MM = 30
_ECHO_S = 5  # a camera whose picture came late tells of the same throw within this


def _sharpness(camera: Camera, die: Die) -> float:
    """Pixels to a millimetre of its top, less what the sight of its sides takes away."""
    lean = float(np.linalg.norm(flat_lean(camera, np.array(die.centre))))
    return 1 / camera.mm_per_px(die.centre) / math.hypot(1, lean)


def best_reach(reaches: Sequence[Reach]) -> Reach:
    return max(reaches, key=lambda reach: (reach.reads, reach.note is None))


def best_readings(dice: Mapping[int, Sequence[Die]], cameras: Sequence[Camera]) -> list[Die]:
    """From the dice that each camera sees. Where two read one die differently, the sharper view is believed."""
    best: dict[Die, int] = {}
    for camera, seen in dice.items():
        known = paired(seen, list(best), _SAME_DIE_MM, any_face=True)
        for die in seen:
            readings = {known[die]: best.pop(known[die])} if die in known else {}
            readings[die] = camera
            chosen = max(readings.items(), key=lambda r: (r[0].face is not None, _sharpness(cameras[r[1]], r[0])))
            best[chosen[0]] = chosen[1]
    return list(best)


@dataclass(frozen=True)
class _Told:
    dice: Sequence[Die] = ()
    cameras: frozenset[int] = field(default_factory=frozenset)
    at: float = -math.inf


class DiceWatches:
    def __init__(self, scanners: Sequence[Scanner]) -> None:
        self._scanners, self._watches = scanners, [DiceWatch(scanner) for scanner in scanners]
        self._told = _Told()
        self.best_camera = 0  # for a picture of the last throw

    @property
    def reach(self) -> Reach:
        return best_reach([watch.reach for watch in self._watches])

    def follow_hands(self, camera: int, frame: Array, moving: bool, t: float) -> None:
        self._watches[camera].follow_hands(frame, moving, t)

    def see(self, sighting: Sighting, t: float) -> None:
        for shot in sighting.shots:
            self._watches[shot.camera].see(shot, sighting.tracks, t)

    def is_due(self, hands: bool, t: float) -> bool:
        return any(watch.is_due(hands, t) for watch in self._watches)

    def came_well_before(self, t: float) -> bool:
        return all(watch.came_well_before(t) for watch in self._watches)

    def throw(self, t: float) -> Thrown | None:
        """What has been gathered, if it is a throw that no other camera has told of."""
        throws = {camera: thrown for camera, watch in enumerate(self._watches) if (thrown := watch.throw())}
        throws = {camera: thrown for camera, thrown in throws.items() if not self._is_an_echo(camera, thrown, t)}
        if not throws:
            return None
        cameras = [scanner.overhead.camera for scanner in self._scanners]
        dice = best_readings({camera: thrown.dice for camera, thrown in throws.items()}, cameras)
        again = best_readings({camera: thrown.again for camera, thrown in throws.items()}, cameras)
        # The game knows the dice of the throw before by the readings that it was given.
        as_told = paired(again, self._told.dice, _SAME_DIE_MM, any_face=True)
        self.best_camera = max(throws, key=lambda camera: sum(die.face is not None for die in throws[camera].dice))
        self._told = _Told(dice, frozenset(throws), t)
        return Thrown(tuple(dice), tuple(as_told.get(die, die) for die in again))

    def _is_an_echo(self, camera: int, thrown: Thrown, t: float) -> bool:
        if camera in self._told.cameras or t > self._told.at + _ECHO_S:
            return False
        return 2 * len(paired(thrown.dice, self._told.dice, _SAME_DIE_MM, any_face=True)) >= len(thrown.dice)
