"""Gathers the dice that every camera sees into one throw, each die as the camera with the best view reads it."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from calibration.camera import Camera
from tabletop.shapes import Array
from tabletop.throws import Die, Thrown
from vision.dice.hands import Glimpse
from vision.dice.on_tables import flat_lean
from vision.dice.reach import Reach
from vision.dice.slanted import Slanted
from vision.dice.throwing import paired
from vision.dice.watch import DiceWatch
from vision.scanner import Scanner
from vision.threads import side_by_side
from vision.track.tracker import Sighting

# Between two cameras' places for one die. Each guesses its height, and at a slant may take its side for its top.
_SAME_DIE_MM = 30
_SAME_TOP_MM = 8  # and where both have read its top. A plate under it parts them by most of this
_ECHO_S = 5  # a camera whose picture came late tells of the same throw within this

_Seen = Mapping[int, Sequence[Die]]  # by each camera


def _sharpness(camera: Camera, die: Die) -> float:
    """Pixels to a millimetre of its top, less what the sight of its sides takes away."""
    lean = float(np.linalg.norm(flat_lean(camera, np.array(die.centre))))
    return 1 / camera.mm_per_px(die.centre) / math.hypot(1, lean)


def best_reach(reaches: Sequence[Reach]) -> Reach:
    return max(reaches, key=lambda reach: (reach.reads, reach.note is None))


def _lifted(die: Die, camera: Camera, z: float) -> Die:
    x, y = camera.lifted(die.centre, z).tolist()
    return replace(die, centre=(x, y)) if z else die


def _where_they_meet(dice: _Seen, cameras: Sequence[Camera], heights: Collection[float]) -> _Seen:
    """A die on a hill shows in another place to each camera. They lie at whichever height pairs the most."""

    def at(z: float) -> _Seen:
        return {camera: [_lifted(die, cameras[camera], z) for die in seen] for camera, seen in dice.items()}

    return max(map(at, sorted({0, *heights})), key=_seen_twice)


def _seen_twice(dice: _Seen) -> int:
    return sum(len(paired(these, those, _SAME_TOP_MM)) for these, those in combinations(dice.values(), 2))


def _of_one_die(readings: Mapping[int, Die], cameras: Sequence[Camera]) -> Die:
    """Where two cameras read it differently, the sharper view is believed."""

    def is_read(die: Die) -> bool:
        alike = [each for each in readings.values() if paired([die], [each], _SAME_TOP_MM) and each.face == die.face]
        return die.face is not None and (len(alike) > 1 or not isinstance(die, Slanted))

    _, die = max(readings.items(), key=lambda each: (is_read(each[1]), _sharpness(cameras[each[0]], each[1])))
    return Die(die.centre, die.face, die.angle) if is_read(die) else Die(die.centre, None)


def best_readings(dice: _Seen, cameras: Sequence[Camera], heights: Collection[float] = ()) -> list[Die]:
    """From the dice that each camera sees. `heights` are those of any terrain that they may lie on."""
    each_die: dict[Die, dict[int, Die]] = {}
    for camera, seen in _where_they_meet(dice, cameras, heights).items():
        known = paired(seen, list(each_die), _SAME_TOP_MM, any_face=True)
        unmatched = [die for die in each_die if die not in known.values()]
        known |= paired([die for die in seen if die not in known], unmatched, _SAME_DIE_MM)
        for die in seen:
            each_die.setdefault(known.get(die, die), {})[camera] = die
    return [_of_one_die(readings, cameras) for readings in each_die.values()]


@dataclass(frozen=True)
class _Told:
    dice: Sequence[Die] = ()
    cameras: frozenset[int] = field(default_factory=frozenset)
    at: float = -math.inf


class DiceWatches:
    def __init__(self, scanners: Sequence[Scanner]) -> None:
        self._scanners, self._watches = scanners, [DiceWatch(scanner) for scanner in scanners]
        self._told = _Told()
        self._looked_at = [-math.inf] * len(scanners)
        self._away: set[int] = set()
        self.best_camera = 0  # for a picture of the last throw

    @property
    def reach(self) -> Reach:
        return best_reach([watch.reach for watch in self._watches])

    def follow_hands(self, camera: int, glance: Array, moving: bool, t: float) -> None:
        self._watches[camera].follow_hands(glance, moving, t)

    def keep_glimpses(self, camera: int, glimpses: Sequence[Glimpse]) -> None:
        self._watches[camera].keep_glimpses(glimpses)

    def lose(self, camera: int) -> None:
        self._away.add(camera)

    def see(self, sighting: Sighting, t: float) -> None:
        """A camera that was away while another told of a throw must not tell of those dice again."""
        for camera in (shot.camera for shot in sighting.shots):
            if camera in self._away and camera not in self._told.cameras and self._told.at > self._looked_at[camera]:
                self._watches[camera].start_afresh()
            self._away.discard(camera)
            self._looked_at[camera] = t
        side_by_side(lambda shot: self._watches[shot.camera].see(shot, sighting.tracks, t), sighting.shots)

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
        seen = {camera: thrown.dice for camera, thrown in throws.items()}
        heights = {z for piece in self._scanners[0].terrain for z in (piece.height or 0, *piece.floors)}
        dice = best_readings(seen, cameras, heights)
        # From the side a model's head may pass for a die, but not in the same place to two cameras.
        if all(die.face is None for die in dice) and not _seen_twice(seen):
            return None
        again = best_readings({camera: thrown.again for camera, thrown in throws.items()}, cameras, heights)
        # The game knows the dice of the throw before by the readings that it was given.
        as_told = paired(again, self._told.dice, _SAME_DIE_MM, any_face=True)
        self.best_camera = max(throws, key=lambda camera: sum(die.face is not None for die in throws[camera].dice))
        self._told = _Told(dice, frozenset(throws), t)
        return Thrown(tuple(dice), tuple(as_told.get(die, die) for die in again))

    def _is_an_echo(self, camera: int, thrown: Thrown, t: float) -> bool:
        if camera in self._told.cameras or t > self._told.at + _ECHO_S:
            return False
        return 2 * len(paired(thrown.dice, self._told.dice, _SAME_DIE_MM, any_face=True)) >= len(thrown.dice)
