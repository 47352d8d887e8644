"""Follows the models through a game, working only where the picture changed."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from calibration.shapes import Array, Base, Footprint
from calibration.tracks import ALIKE, Track, continuations, paint_gap
from vision.bases import as_seen, overlap
from vision.by_hand import Holds, bodies_in
from vision.motion import Due, Watch
from vision.network import CELL_PX
from vision.overhead import cells_under, grown, shrunk
from vision.paint import paint_of, spread_over
from vision.registration import CannotSeeError
from vision.scanner import Scan, Scanner
from vision.terrain import Piece

_AROUND_MM = 20
_SAME_PLACE_MM = 1
_SURE = 0.8
_NEXT_SIZE = 0.26  # in log width: 25 to 32, or 32 to 40
_RETRY_S = 1
_IN_HAND_S = 1  # of clear table, after which a model that vanished is no longer expected back


@dataclass(frozen=True)
class Sighting:
    tracks: tuple[Track, ...]
    pieces: tuple[Piece, ...]
    picture: Array


class Tracker:
    """`known` are the tracks of a game that is being resumed."""

    def __init__(self, scanner: Scanner, known: Sequence[Track] = (), first_id: int = 1) -> None:
        self.scanner = scanner
        self.army: Counter[Base] = Counter()  # how many of each base there can be, once that is known
        self.blind: str | None = None  # why nothing can be measured just now
        self._watch = Watch(shrunk(scanner.survey.reference, CELL_PX), scanner.overhead.on_table)
        self._tracks = {track.id: track for track in known}
        self._lifted: list[Track] = []
        self._holds = Holds()
        self._next_id = first_id
        self._hands_at = self._failed_at = -math.inf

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
        due = self._watch.see(self.scanner.overhead.glance(frame), t)
        if self.hands or due:
            self._hands_at = t
        elif t > self._hands_at + _IN_HAND_S:
            self._lifted.clear()
        if not due or t < self._failed_at + _RETRY_S:
            return None
        try:
            picture = self.scanner.look(frame)
        except CannotSeeError as error:
            self.blind, self._failed_at = str(error), t
            self._watch.forget()
            return None
        self.blind = None
        zone = grown(due.changed, _AROUND_MM)
        self._update(self.scanner.scan(picture, grown(zone, 2 * _AROUND_MM)), due, zone & ~due.busy)
        self._watch.settle(self.scanner.overhead.glance(frame), due.busy)
        return Sighting(tuple(self._tracks.values()), tuple(self.scanner.pieces), picture)

    def _share(self, footprint: Footprint, cells: Array) -> float:
        return float(cells_under(spread_over(as_seen(footprint, self.scanner.overhead.camera)), cells).mean())

    def _centred_in(self, footprint: Footprint, cells: Array) -> bool:
        return bool(cells_under(self.scanner.overhead.camera.leant(np.array([footprint.centre]), footprint.z), cells))

    def _update(self, scan: Scan, due: Due, zone: Array) -> None:
        camera, near_arms = self.scanner.overhead.camera, grown(scan.arms, 12)
        seen, faint = (
            [Track(0, f.footprint, paint_of(f.footprint, scan.picture, camera), floors=f.floors) for f in found]
            for found in (scan.found, scan.doubtful)
        )
        unsure = [new for new, found in zip(seen, scan.found, strict=True) if found.confidence < _SURE]
        seen += faint
        self._follow_bodies(scan, due, seen)
        gone, covered = [], []
        hiding = scan.reading.covered | grown(due.reaching_in, 8)
        for track in list(self._tracks.values()):
            there = [new for new in seen if overlap(track.footprint, new.footprint)]
            if track.by_hand and not there:
                covered += [track] * (not self._holds.has_body(track))
            elif self._centred_in(track.footprint, zone) and self._share(track.footprint, due.changed) >= 0.04:
                fate = self._fate(track.footprint, there, faint, near_arms, hiding)
                if fate == "gone":
                    gone.append(self._tracks.pop(track.id))
                    continue
                self._tracks[track.id] = replace(track, hidden=fate != "stayed")
                covered += [track] * (fate == "covered")
            seen = [new for new in seen if new not in there]
        come = [
            new for new in seen if self._centred_in(new.footprint, zone) and self._share(new.footprint, near_arms) < 0.1
        ]
        self._name(
            [new for new in come if new not in faint],
            [new for new in come if new in faint],
            unsure,
            self._lifted + gone,
            covered,
        )

    def _fate(
        self, footprint: Footprint, there: Sequence[Track], faint: Sequence[Track], near_arms: Array, hiding: Array
    ) -> Literal["under an arm", "stayed", "covered", "gone"]:
        """Of a model where the picture has changed. It has gone only if it cannot be underneath what is there now."""
        if self._share(footprint, near_arms) > 0.1:
            return "under an arm"
        if any(_same_place(footprint, new.footprint) for new in there):
            return "stayed"
        return "covered" if all(new in faint for new in there) and self._share(footprint, hiding) > 0.7 else "gone"

    def _follow_bodies(self, scan: Scan, due: Due, seen: Sequence[Track]) -> None:
        if placed := [track for track in self._tracks.values() if track.by_hand]:
            explained = self.scanner.cells_of([t.footprint for t in (*seen, *self._tracks.values()) if not t.by_hand])
            bodies = bodies_in(scan.reading.covered & ~grown(explained | scan.arms, 12) & ~due.busy)
            standing = self._holds.follow(
                placed, bodies, due.changed, scan.arms | due.busy, self.scanner.overhead.camera
            )
            self._tracks = {t.id: t for t in (*(t for t in self._tracks.values() if not t.by_hand), *standing)}

    def _name(
        self, come: list[Track], faint: list[Track], unsure: list[Track], gone: list[Track], covered: list[Track]
    ) -> None:
        """A faint base counts only as a model that is missing, and an unsure one only while the army has room."""
        continued = continuations(gone, come)
        unexplained = [index for index in range(len(come)) if index not in continued]
        continued |= {unexplained[n]: old for n, old in continuations(covered, [come[n] for n in unexplained]).items()}
        for index, missing in continuations(
            [track for track in gone if track not in continued.values()], faint
        ).items():
            continued[len(come)] = missing
            come.append(faint[index])
        for index, new in enumerate(come):
            old = continued.get(index) or _resized(new, [track for track in gone if track not in continued.values()])
            if old:
                continued[index], new = old, _on_base_of(old, new)
            elif new in unsure and self._all_there(new.footprint.base):
                continue
            track_id = old.id if old else self._next_id
            self._next_id += not old
            self._tracks[track_id] = replace(new, id=track_id)
        self._lifted = [track for track in gone if track not in continued.values()]

    def _all_there(self, base: Base) -> bool:
        return (
            bool(self.army) and sum(track.footprint.base == base for track in self._tracks.values()) >= self.army[base]
        )


def _same_place(old: Footprint, new: Footprint) -> bool:
    turn = math.radians(abs((old.angle - new.angle + 90) % 180 - 90))
    shift = math.dist(old.centre, new.centre) + turn * old.base.reach
    return old.base == new.base and shift < max(_SAME_PLACE_MM, old.error / 3) and new.z_error >= old.z_error


def _resized(new: Track, gone: Sequence[Track]) -> Track | None:
    """The same model, whose base is now read as another size: it has not moved, or it has the same paint."""

    def same(old: Track) -> bool:
        before, now = old.footprint.base, new.footprint.base
        next_size = before.round and now.round and abs(math.log(before.width / now.width)) < _NEXT_SIZE
        stayed = math.dist(old.footprint.centre, new.footprint.centre) < 5
        return stayed or (next_size and paint_gap(old.paint, new.paint) < ALIKE)

    return min(filter(same, gone), key=lambda old: math.dist(old.footprint.centre, new.footprint.centre), default=None)


def _on_base_of(old: Track, new: Track) -> Track:
    """A model does not change its base, so of two readings the sharper is believed."""
    before, now = old.footprint.base, new.footprint.base
    if before == now or not (before.round and now.round) or new.footprint.error < old.footprint.error:
        return new
    error = new.footprint.error + abs(before.width - now.width)
    return replace(new, footprint=replace(new.footprint, base=before, error=error))
