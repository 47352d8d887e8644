"""Keeps track of the dice that lie on the table, looking only where the tracker has seen a change."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import cv2
import numpy as np

from calibration.camera import Camera
from tabletop.shapes import Array, Footprint
from tabletop.throws import Die, Thrown
from tabletop.tracks import Track
from vision.detect.reading import differing
from vision.dice.hands import Glimpse, Hands, glance_from
from vision.dice.networks import DiceNetworks
from vision.dice.on_tables import dice_on_table, looks_the_same
from vision.dice.reach import reach_of
from vision.dice.throwing import SAME_PLACE_MM, Throws, paired
from vision.overhead import cells_under, from_outside, grown, in_pixels
from vision.scanner import Scanner
from vision.track.tracker import Shot

_AROUND_MM = 12  # from a changed cell to the middle of the die that changed it
_KNOCK_MM = 5  # less is a tremble, which thrown dice may cause themselves
_USUAL_SIDE_MM = 14
_OVER_A_FACE = np.array([(x, y) for x in (-4, 0, 4) for y in (-4, 0, 4)])  # mm; the cells that a die fills
_HIDES_MM = 30  # beyond its base, that a model's wings and lean may hide a die
_TAKEN_FOR_A_BASE_MM = 32  # the largest base that a die or two are mistaken for
_MOST_HIDDEN = 100
_MOST_GLIMPSES = 60  # ten seconds of them, which is longer than it takes to put dice down
_MUCH = 0.2  # of the table. The tracker reads all of it at times, though little has changed
_ONE_THROW_S = 0.7  # between its parts; no model is moved so soon after it
_MOST_WAIT_S = 3  # for the rest of a throw, while hands are busy somewhere


class DiceWatch:
    """A throw may be seen in parts, as the hand draws back. They are gathered until `throw` is asked for."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner, self._camera = scanner, scanner.overhead.camera
        self.reach = reach_of(self._camera, scanner.overhead.size_mm)
        self._throws = Throws()
        self._before: Array | None = None  # each part of the table as it was last read
        self._hands: Hands | None = None
        self._glimpses: deque[Glimpse] = deque(maxlen=_MOST_GLIMPSES)  # in which hands are yet to be followed
        self._last_glimpse: Glimpse | None = None
        self._lying: list[Die] = []
        self._hidden: list[Die] = []
        self._come: list[Die] = []
        self._gone: list[Die] = []
        self._let_go_at: dict[Die, float] = {}  # for those that have come out from under a hand
        self._models: dict[int, Footprint] = {}
        self._changed_at = -math.inf

    @cached_property
    def _nets(self) -> DiceNetworks:
        return DiceNetworks.load()

    def follow_hands(self, glance: Array, moving: bool, t: float) -> None:
        """For every frame, before any sighting of it. While nothing moves and no hand is in view, it costs nothing."""
        if self._hands and self.reach.reads and (moving or self._hands.in_view):
            self._hands.see(glance, t)

    def keep_glimpses(self, glimpses: Sequence[Glimpse]) -> None:
        """A phone gives these in place of frames. The last shows what its still shows, and some may have come before.

        They are looked at with the next sighting, so that no ruling waits for them."""
        known_until = self._last_glimpse[1] if self._last_glimpse else -math.inf
        self._glimpses += [(small, t) for small, t in glimpses if t > known_until]
        self._last_glimpse = glimpses[-1]

    def _glance(self, shot: Shot) -> Array:
        """A still is sharper than a glimpse, so the two would differ all over a fine print."""
        overhead = self._scanner.overhead
        return glance_from(self._last_glimpse[0], overhead) if self._last_glimpse else overhead.glance(shot.frame)

    def see(self, shot: Shot, tracks: Sequence[Track], t: float) -> None:
        overhead, frame, picture = self._scanner.overhead, shot.frame, shot.picture
        knocked = _has_moved(self._camera, overhead.camera)
        if overhead.camera != self._camera:
            self._camera, self.reach = overhead.camera, reach_of(overhead.camera, overhead.size_mm)
        if not self.reach.reads:
            return
        if self._before is None or self._hands is None or knocked:
            self._take_stock(shot, tracks)
            return
        while self._glimpses:
            small, taken_at = self._glimpses.popleft()
            self._hands.see(glance_from(small, overhead), taken_at)
        zone = grown(shot.changed, _AROUND_MM)
        if zone.mean() > _MUCH:
            zone &= grown(differing(picture, self._before), _AROUND_MM)
        found, before = self._read(frame, picture, zone), self._before

        def touched(die: Die) -> bool:
            return self._lies_in(die, zone) and not looks_the_same(self._seen_at(die), picture, before)

        lifted = self._follow_models(tracks, found)
        new, missing = self._follow_dice(found, touched)
        come = [die for die in self._not_uncovered(new) if touched(die) and not _near(die, lifted, _HIDES_MM)]
        come = [die for die in come if not _near(die, self._models.values(), 0)]  # part of a model, or riding on one
        gone = self._not_covered(missing, found, picture)
        if come or gone:
            self._come, self._gone, self._changed_at = self._come + come, self._gone + gone, t
        for die in come:
            if (let_go_at := self._hands.let_go_of(self._seen_at(die) + _OVER_A_FACE)) is not None:
                self._let_go_at[die] = min(let_go_at, t)
        self._hands.settle(self._glance(shot), grown(shot.changed, _AROUND_MM))
        cv2.copyTo(picture, in_pixels(zone).view(np.uint8), before)

    def start_afresh(self) -> None:
        """Whatever its next sighting shows is taken to have been lying there."""
        self._before = None

    def _take_stock(self, shot: Shot, tracks: Sequence[Track]) -> None:
        """Nothing can be said of how these dice came to be here."""
        wanted = grown(differing(shot.picture, self._scanner.survey.reference), _AROUND_MM)
        self._lying = self._read(shot.frame, shot.picture, wanted)
        self._before, self._come, self._gone, self._throws = shot.picture.copy(), [], [], Throws()
        self._hands, self._let_go_at = Hands(self._glance(shot)), {}
        self._glimpses.clear()
        self._follow_models(tracks, self._lying)

    def _read(self, frame: Array, picture: Array, wanted: Array) -> list[Die]:
        return dice_on_table(self._nets, frame, picture, self._camera, wanted, self._scanner.survey)

    def _seen_at(self, die: Die) -> Array:
        return self._camera.leant(die.centre, _USUAL_SIDE_MM)

    def _lies_in(self, die: Die, cells: Array) -> bool:
        return bool(cells_under(self._seen_at(die)[None], cells))

    def _follow_models(self, tracks: Sequence[Track], found: Sequence[Die]) -> list[Footprint]:
        """Gives the places that models have left.

        A new, small base under a die is that die if others fell with it. Alone, it is a model that looks like one."""
        before, bases = self._models, {track.id: track.footprint for track in tracks if not track.flat}
        legible = [die for die in found if die.face]
        if all(_near(die, bases.values(), 0) for die in legible):
            legible = []

        def is_a_die(base: Footprint) -> bool:
            return base.base.length <= _TAKEN_FOR_A_BASE_MM and any(_near(die, [base], 0) for die in legible)

        self._models = {number: base for number, base in bases.items() if number in before or not is_a_die(base)}
        return [place for number, place in before.items() if self._models.get(number) != place]

    def _follow_dice(self, found: Sequence[Die], touched: Callable[[Die], bool]) -> tuple[list[Die], list[Die]]:
        """Gives those that are new, and those that are missing. A die that stays keeps its first reading."""
        stayed = paired(found, self._lying, SAME_PLACE_MM).values()
        missing = [die for die in self._lying if die not in stayed and touched(die)]
        self._lying = [die for die in self._lying if die not in missing]
        known = paired(found, self._lying, SAME_PLACE_MM, any_face=True)
        return [die for die in found if die not in known], missing

    def _not_uncovered(self, new: Sequence[Die]) -> list[Die]:
        uncovered = paired(new, self._hidden, SAME_PLACE_MM)
        self._hidden = [die for die in self._hidden if die not in uncovered.values()]
        self._lying += [uncovered.get(die, die) for die in new]
        return [die for die in new if die not in uncovered]

    def _not_covered(self, missing: Sequence[Die], found: Sequence[Die], picture: Array) -> list[Die]:
        """Those that an arm or a model may be hiding are kept in mind, and the rest have gone."""
        if not (unseen := [*self._hidden, *missing]):
            return []
        something = differing(picture, self._scanner.survey.reference)
        reaching_in, replaced = from_outside(something), paired(unseen, found, _USUAL_SIDE_MM, any_face=True)
        self._hidden = [
            die
            for die in unseen[-_MOST_HIDDEN:]
            if die not in replaced
            and self._lies_in(die, something)
            and (self._lies_in(die, reaching_in) or _near(die, self._models.values(), _HIDES_MM))
        ]
        return [die for die in unseen if die not in self._hidden]

    def is_due(self, hands: bool, t: float) -> bool:
        """Whether there is something to explain, and no more of it to wait for."""
        return bool(self._come or self._gone) and (not hands or t > self._changed_at + _MOST_WAIT_S)

    def came_well_before(self, t: float) -> bool:
        """If not, what is seen at `t` may hold the rest of it, and models that it knocked."""
        return t > self._changed_at + _ONE_THROW_S

    def throw(self) -> Thrown | None:
        """What has been gathered, if it is a throw."""
        come, gone, self._come, self._gone = self._come, self._gone, [], []
        let_go_at, self._let_go_at = self._let_go_at, {}
        # A die that came and went again, while hands were busy, was thrown all the same.
        gone = [die for die in gone if die not in come]
        return self._throws.explain(come, gone, list(self._models.values()), let_go_at)


def _has_moved(before: Camera, now: Camera) -> bool:
    middle = np.array([before.lens.centre_px])
    aims = (camera.to_table(middle)[0] for camera in (before, now))
    return max(math.dist(before.eye_mm, now.eye_mm), math.dist(*aims)) > _KNOCK_MM


def _near(die: Die, models: Iterable[Footprint], within_mm: float) -> bool:
    return any(model.beyond_rim(np.array(die.centre)) < within_mm for model in models)
