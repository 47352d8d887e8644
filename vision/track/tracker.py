"""Follows the models through a game, working only where the picture changed."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tabletop.errors import BadInputError
from tabletop.shapes import Array, Base, Footprint
from tabletop.tracks import ALIKE, Track, paint_gap
from vision.detect.bases import Found, as_seen, overlap
from vision.detect.paint import light_around, paint_of, spread_over
from vision.overhead import cells_under, grown
from vision.register.motion import Due, Watch
from vision.register.stillness import RESEMBLES, UNTOUCHED, LastRead, Snapshot
from vision.scanner import Scan, Scanner
from vision.terrain.hidden import Outlines, outlines_of
from vision.terrain.pieces import Piece
from vision.track.by_hand import Holds, bodies_in
from vision.track.naming import Seen, continued, predecessors, same_place

_AROUND_MM = 20  # from a changed cell to the centre of the base that changed it
_SURE = 0.8  # confidence; a base below it counts only while the army has room for it
_RETRY_S = 1  # searching for a lost camera is too slow to do at every frame
_IN_HAND_S = 1  # of clear table, after which a model that vanished is no longer expected back
_ARM_BLUR_MM = 12  # a moving arm's edge is smeared this far
_SHADOW_BLUR_MM = 8
# Shares of a base:
_DISTURBED = 0.04  # that must have changed before its model can have gone; less is a neighbour's shadow
_TOUCHED = 0.1  # under an arm, which is enough to spoil its rim
_SOMETHING = 0.4  # covered, for more than a shadow or a die to be there
_HIDDEN = 0.7  # covered; less, and a rim would show

_RESTLESS = (
    "The picture never comes to rest, so nothing can be measured. "
    "Steady the camera, and if the lamps flicker, set its anti-flicker to 50 or 60 Hz."
)
Fate = Literal["untouched", "under an arm", "stayed", "covered", "gone"]


@dataclass(frozen=True)
class Sighting:
    tracks: tuple[Track, ...]
    pieces: tuple[Piece, ...]
    picture: Array
    changed: Array  # the cells that had changed, and have now been read
    blind: Outlines  # of the ground on which terrain would hide a model


class Tracker:
    """`known` are the tracks of a game that is being resumed."""

    def __init__(self, scanner: Scanner, known: Sequence[Track] = (), first_id: int = 1) -> None:
        self.scanner = scanner
        self.army: Counter[Base] = Counter()  # how many of each base there can be, once that is known
        self._failure: str | None = None
        self._watch = Watch(scanner.survey.reference, scanner.overhead)
        self._tracks = {track.id: track for track in known}
        self._lifted: list[Track] = []
        self._snapshots: dict[Footprint, Snapshot] = {}
        self._last_read = LastRead(scanner.survey.reference)
        self._holds = Holds()
        self._next_id = first_id
        self._blind_ground: Outlines = ()
        self._blinded_by: object = None
        self._hands_at = self._failed_at = -math.inf

    @property
    def blind(self) -> str | None:
        """Why nothing can be measured just now."""
        return self._failure or (_RESTLESS if self._watch.restless else None)

    @property
    def warning(self) -> str | None:
        """What may be making the measurements wrong, though they go on."""
        return self.scanner.scale.warning

    @property
    def hands(self) -> bool:
        return self._watch.hands

    @property
    def in_place(self) -> bool:
        return not (self.blind or self._watch.upheaval)

    def look_again(self) -> None:
        self._watch.forget()

    def place_by_hand(self, track: Track) -> None:
        self._tracks[track.id] = track
        self.look_again()

    def forget(self, track: int) -> None:
        self._tracks.pop(track, None)

    def see(self, frame: Array, t: float) -> Sighting | None:
        """A sighting whenever part of the table has settled and been read."""
        hung, self.scanner.fielded = self.scanner.overhead, self.army
        try:
            self.scanner.check_size(frame)
            if not (due := self._due(frame, t)):
                return None
            picture = self.scanner.look(frame)
        except BadInputError as error:
            self._failure, self._failed_at = str(error), t
            self._watch.forget()
            return None
        self._failure = None
        if self.scanner.overhead is not hung:
            self._watch.hang(self.scanner.overhead)
        around = grown(due.changed, _AROUND_MM)
        zone = around & ~due.busy
        self._update(self.scanner.scan(picture, grown(around, 2 * _AROUND_MM)), due, zone)
        self._watch.settle(self.scanner.overhead.glance(frame), zone)
        tracks, pieces = tuple(self._tracks.values()), tuple(self.scanner.pieces)
        return Sighting(tracks, pieces, picture, due.changed & zone, self._unseen_ground())

    def _unseen_ground(self) -> Outlines:
        """It is worked out again only when the terrain or the camera has moved."""
        scanner = self.scanner
        if self._blinded_by != (now := (*scanner.pieces, *scanner.drawn, scanner.overhead.camera)):
            self._blinded_by, self._blind_ground = now, outlines_of(scanner.hidden_ground())
        return self._blind_ground

    def _due(self, frame: Array, t: float) -> Due | None:
        due = self._watch.see(self.scanner.overhead.glance(frame), t)
        if self.hands or due:
            self._hands_at = t
        elif t > self._hands_at + _IN_HAND_S:
            self._lifted.clear()
        return due if t >= self._failed_at + _RETRY_S else None

    def _share(self, footprint: Footprint, cells: Array) -> float:
        return float(cells_under(spread_over(as_seen(footprint, self.scanner.overhead.camera)), cells).mean())

    def _centred_in(self, footprint: Footprint, cells: Array) -> bool:
        return bool(cells_under(self.scanner.overhead.camera.leant([footprint.centre], footprint.z), cells))

    def _seen(self, found: Found, scan: Scan, faint: bool) -> Seen:
        camera, reference = self.scanner.overhead.camera, self.scanner.survey.reference
        light = light_around(as_seen(found.footprint, camera), scan.picture, reference, scan.reading.covered)
        paint = paint_of(found.footprint, scan.picture, camera, light)
        track = Track(
            0, found.footprint, paint, floors=found.floors, flat=found.flat, confidence=round(found.confidence, 2)
        )
        overlooked = self._last_read.overlooked(as_seen(found.footprint, camera), scan.picture, reference)
        return Seen(track, found.confidence >= _SURE, faint, found.otherwise, overlooked)

    def _update(self, scan: Scan, due: Due, zone: Array) -> None:
        camera = self.scanner.overhead.camera
        seen = [self._seen(found, scan, faint=False) for found in scan.found]
        seen += [self._seen(found, scan, faint=True) for found in scan.doubtful]
        self._follow_bodies(scan, due, seen)
        unseeable = grown(scan.arms | self.scanner.anchor.lost, _ARM_BLUR_MM)
        hiding = scan.reading.covered | grown(due.reaching_in, _SHADOW_BLUR_MM)
        gone, covered = [], []
        for track in list(self._tracks.values()):
            there = [new for new in seen if overlap(track.footprint, new.footprint, camera)]
            if track.by_hand and not there:
                if not self._holds.has_body(track):
                    covered.append(track)
            elif self._centred_in(track.footprint, zone):
                fate = self._fate(track, there, scan, due.changed, unseeable, hiding)
                if fate == "gone":
                    gone.append(self._tracks.pop(track.id))
                    continue
                if fate != "untouched":
                    self._tracks[track.id] = replace(track, hidden=fate != "stayed")
                if fate == "covered":
                    covered.append(track)
            seen = [new for new in seen if new not in there]
        clear = (new for new in seen if self._share(new.footprint, unseeable) < _TOUCHED)
        self._name([new for new in clear if self._centred_in(new.footprint, zone)], self._lifted + gone, covered)
        self._take_snapshots(scan.picture)
        models = self.scanner.cells_of([track.footprint for track in self._tracks.values()])
        self._last_read.remember(scan.picture, zone & ~grown(unseeable, _AROUND_MM), models)

    def _take_snapshots(self, picture: Array) -> None:
        """Of each base that is newly in its place. The others keep theirs, so that small changes add up."""
        places = (track.footprint for track in self._tracks.values() if not track.hidden)
        known, camera = self._snapshots, self.scanner.overhead.camera
        self._snapshots = {at: known.get(at) or Snapshot.of(as_seen(at, camera), picture) for at in places}

    def _only_relit(self, track: Track, there: Sequence[Seen], scan: Scan) -> bool:
        """No base is read there for sure, but it looks as it did; or somewhat so, and something plainly stands."""
        snapshot = self._snapshots.get(track.footprint)
        if not snapshot or any(new.sure for new in there):
            return False
        unread = all(new.faint for new in there) and self._share(track.footprint, scan.reading.covered) > _SOMETHING
        return snapshot.likeness(scan.picture, self.scanner.survey.reference) > (RESEMBLES if unread else UNTOUCHED)

    def _fate(
        self, track: Track, there: Sequence[Seen], scan: Scan, changed: Array, unseeable: Array, hiding: Array
    ) -> Fate:
        """It has gone only if it cannot be underneath what is there now. What has gone may be named again."""
        footprint = track.footprint
        if self._share(footprint, changed) < _DISTURBED:
            return "gone" if any(_crept(footprint, new) for new in there) else "untouched"
        if self._share(footprint, unseeable) > _TOUCHED:
            return "under an arm"
        if self._only_relit(track, there, scan):
            return "stayed"
        if in_place := next((new for new in there if same_place(footprint, new.footprint)), None):
            # In other paint, it may be another model on the very same spot.
            return "stayed" if paint_gap(track.paint, in_place.track.paint) < ALIKE else "gone"
        return "covered" if all(new.faint for new in there) and self._share(footprint, hiding) > _HIDDEN else "gone"

    def _follow_bodies(self, scan: Scan, due: Due, seen: Sequence[Seen]) -> None:
        if placed := [track for track in self._tracks.values() if track.by_hand]:
            others = [track for track in self._tracks.values() if not track.by_hand]
            explained = self.scanner.cells_of([each.footprint for each in (*(new.track for new in seen), *others)])
            bodies = bodies_in(scan.reading.covered & ~grown(explained | scan.arms, _ARM_BLUR_MM) & ~due.busy)
            camera = self.scanner.overhead.camera
            standing = self._holds.follow(placed, bodies, due.changed, scan.arms | due.busy, camera)
            self._tracks = {track.id: track for track in (*others, *standing)}

    def _name(self, come: list[Seen], gone: list[Track], covered: list[Track]) -> None:
        """A faint base counts only as a model that is missing, and an unsure one only while the army has room."""
        olds = predecessors(come, gone, covered)
        for index, old in olds.items():
            self._tracks[old.id] = continued(old, come[index])
        for index, new in enumerate(come):
            if index not in olds and not new.faint and (new.sure or not self._all_there(new.footprint.base)):
                self._tracks[self._next_id] = replace(new.track, id=self._next_id)
                self._next_id += 1
                self.scanner.learn(new.footprint.base)
        self._lifted = [track for track in gone if track.id not in self._tracks]

    def _all_there(self, base: Base) -> bool:
        standing = sum(track.footprint.base == base and not track.flat for track in self._tracks.values())
        return bool(self.army) and standing >= self.army[base]


def _crept(old: Footprint, new: Seen) -> bool:
    """Shifts and turns that were each too small to notice have added up to more than the stated error."""
    now = new.footprint
    turn = math.radians(abs((old.angle - now.angle + 90) % 180 - 90)) * (old.base.reach - old.base.width / 2)
    shift = math.dist(old.centre, now.centre) + turn
    return new.sure and old.base == now.base and shift > max(old.error, now.error)
