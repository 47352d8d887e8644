"""Follows the models through a game, by what every camera has newly read."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from tabletop.shapes import Array, Base
from tabletop.tracks import Track
from vision.detect.bases import LIKELY, Found, as_seen, centred_in, overlap, within_reach
from vision.overhead import grown
from vision.scanner import Scanner
from vision.terrain.hidden import Outlines, hidden_from_all, outlines_of
from vision.terrain.pieces import Piece
from vision.track.by_hand import Holds, bodies_in
from vision.track.fates import SOMETHING, TOUCHED, fate_of
from vision.track.fusing import Fused, fused
from vision.track.lookout import ARM_BLUR_MM, Lookout
from vision.track.naming import Seen, continued, predecessors
from vision.track.terrain import pieces_by_all
from vision.track.views import View

_SURE = 0.8  # confidence; a base below it counts only while the army has room for it
_IN_HAND_S = 1  # of clear table, after which a model that vanished is no longer expected back
_PATIENCE_S = 0.7  # for another camera's picture of the same change; two phones seldom settle further apart
_FIRST_PATIENCE_S = 3  # for every camera's first picture, or the game would begin with half of the models
_SQUAD_MM = 50  # beyond what was read, the squadmates that have most to say of a base
_PARALLAX_MM = 100  # between the places where two cameras see one model on an upper floor


@dataclass(frozen=True)
class Shot:
    """What one camera gave to a sighting."""

    camera: int
    frame: Array
    picture: Array
    changed: Array  # the cells that had changed, and have now been read


@dataclass(frozen=True)
class Sighting:
    tracks: tuple[Track, ...]
    pieces: tuple[Piece, ...]
    blind: Outlines  # of the ground on which terrain would hide a model from every camera
    shots: tuple[Shot, ...]


class Tracker:
    """A camera is known by its place in `scanners`. `known` are the tracks of a game that is being resumed."""

    def __init__(self, scanners: Sequence[Scanner], known: Sequence[Track] = (), first_id: int = 1) -> None:
        self.lookouts = [Lookout(scanner, like=scanners[0]) for scanner in scanners]
        self.army: Counter[Base] = Counter()  # how many of each base there can be, once that is known
        self.lead = scanners[0]  # the camera whose terrain the game is told of
        self._traced = [scanner.pieces for scanner in scanners]
        self._tracks = {track.id: track for track in known}
        self._witnesses: dict[int, frozenset[int]] = {}  # the cameras that found each track where it now is
        self._lifted: list[Track] = []
        self._holds = [Holds() for _ in scanners]
        self._next_id = first_id
        self._blind_ground: Outlines = ()
        self._blinded_by: object = None
        self._now = self._hands_at = -math.inf
        self._held_since = math.inf
        self._awaited = set(range(len(scanners)))  # the cameras that have yet to give a first picture

    @property
    def scanners(self) -> list[Scanner]:
        return [lookout.scanner for lookout in self.lookouts]

    @property
    def _present(self) -> list[Lookout]:
        return [lookout for lookout in self.lookouts if lookout.is_present(self._now)]

    @property
    def blind(self) -> str | None:
        """Why no camera can measure just now."""
        reasons = [lookout.blind for lookout in self._present]
        return reasons[0] if reasons and all(reasons) else None

    @property
    def warning(self) -> str | None:
        """What may be making the measurements wrong, though they go on."""
        return next((scanner.scale.warning for scanner in self.scanners if scanner.scale.warning), None)

    @property
    def hands(self) -> bool:
        """A camera that is being carried about sees nothing but movement, so it is asked only if there is no other."""
        steady = [lookout for lookout in self._present if not lookout.blind]
        return any(lookout.hands for lookout in steady or self._present)

    def look_again(self) -> None:
        for lookout in self.lookouts:
            lookout.look_again()

    def place_by_hand(self, track: Track) -> None:
        self._tracks[track.id] = track
        self.look_again()

    def forget(self, track: int) -> None:
        self._tracks.pop(track, None)

    def look(self, camera: int, frame: Array, t: float, settled: bool = False) -> None:
        """Reads whatever has come to rest, which `wait` then gives. Different cameras may look at the same time.

        A `settled` frame was held back by its camera until then, and is read at once."""
        self.lookouts[camera].scanner.fielded = self.army
        self.lookouts[camera].see(frame, t, settled)
        self._awaited.discard(camera)

    def wants_a_frame(self, camera: int, t: float) -> bool:
        """Whether a film's frame is worth a look. All are while a reading waits for another camera."""
        return any(lookout.look for lookout in self.lookouts) or self.lookouts[camera].wants_a_frame(t)

    def hear(self, camera: int, t: float, moving: bool) -> Sighting | None:
        """A heartbeat from a camera that sends only stills. If its picture is `moving`, a still will follow."""
        self.lookouts[camera].hear(t, moving)
        return self.wait(t)

    def lose(self, camera: int) -> None:
        self.lookouts[camera].lose()
        self._awaited.discard(camera)

    def wait(self, t: float) -> Sighting | None:
        """Lets time pass. What one camera has read is held for a moment, if another is about to read it too."""
        self._now = max(self._now, t)
        for lookout in self._present:
            lookout.catch_up(t)
        zones = [lookout.look.zone for lookout in self.lookouts if lookout.look]
        if self.hands or zones:
            self._hands_at = t
        elif t > self._hands_at + _IN_HAND_S:
            self._lifted.clear()
        if not zones:
            return None
        self._held_since = min(self._held_since, t)
        if t < self._held_since + _PATIENCE_S and any(map(self._another_will_report, zones)):
            return None
        if t < self._held_since + _FIRST_PATIENCE_S and self._awaited:
            return None
        self._held_since, self._awaited = math.inf, set()
        return self._sighting()

    def _another_will_report(self, zone: Array) -> bool:
        others = (lookout for lookout in self.lookouts if not lookout.look)
        return any(lookout.will_report(grown(zone, _PARALLAX_MM), self._now) for lookout in others)

    def _sighting(self) -> Sighting:
        looks = {camera: lookout.look for camera, lookout in enumerate(self.lookouts) if lookout.look}
        self._update(self._views())
        tracks = tuple(self._tracks.values())
        for camera in looks:
            in_view = [each.footprint for each in tracks if not each.hidden and camera in self._witnesses_of(each)]
            self.lookouts[camera].take_note([each.footprint for each in tracks], in_view)
        shots = (Shot(camera, look.frame, look.picture, look.changed & look.zone) for camera, look in looks.items())
        return Sighting(tracks, self._pieces(), self._unseen_ground(), tuple(shots))

    def _views(self) -> dict[int, View]:
        """With only the bases in and around what has just been read, since fusing the rest would change nothing."""
        zones = [(each.camera, grown(each.look.zone, _SQUAD_MM)) for each in self.lookouts if each.look]

        def is_near(found: Found) -> bool:
            places = found.floors or (found.footprint,)
            near = (centred_in(place, camera, cells) for place in places for camera, cells in zones)
            return found.weighing.on_unknown_height or any(near)

        views = ((camera, lookout.view(self._now)) for camera, lookout in enumerate(self.lookouts))
        return {camera: replace(view, found=[*filter(is_near, view.found)]) for camera, view in views if view}

    def _pieces(self) -> tuple[Piece, ...]:
        """Each camera traces a piece a little differently, so another leads only if it sees what the lead cannot."""
        able = [lookout.scanner for lookout in self._present if not lookout.blind]
        traced, self._traced = self._traced, [scanner.pieces for scanner in self.scanners]
        news = [scanner for scanner, before in zip(self.scanners, traced, strict=True) if scanner.pieces != before]
        if self.lead not in able and news:
            self.lead = news[0]
        return pieces_by_all(self.lead, self.scanners)

    def _unseen_ground(self) -> Outlines:
        """It is worked out again only when the terrain or a camera has moved, or a camera has come or gone."""
        scanners = [lookout.scanner for lookout in self._present if not lookout.blind] or self.scanners
        now = [(*scanner.pieces, *scanner.drawn, scanner.overhead.camera) for scanner in scanners]
        if self._blinded_by != now:
            self._blinded_by, self._blind_ground = now, outlines_of(hidden_from_all(scanners))
        return self._blind_ground

    def _witnesses_of(self, track: Track) -> frozenset[int]:
        return self._witnesses.get(track.id, frozenset(range(len(self.lookouts))))

    def _seen(self, base: Fused) -> Seen:
        found = base.found
        track = Track(
            0, found.footprint, found.paint, floors=found.floors, flat=found.flat, confidence=round(found.confidence, 2)
        )
        sure, faint = found.confidence >= _SURE, found.confidence <= LIKELY
        return Seen(track, sure, faint, found.otherwise, base.cameras)

    def _bases_under(self, tracks: Sequence[Track], seen: Sequence[Seen]) -> Iterator[list[Seen]]:
        """For each track, those that overlap it. One that is said to be on another floor does so in the picture."""
        near = np.zeros((len(tracks), len(seen)), bool)
        for lookout in self.lookouts:
            near |= within_reach(*([as_seen(e.footprint, lookout.camera) for e in each] for each in (tracks, seen)))

        def overlaps(track: Track, new: Seen) -> bool:
            # Two cameras are sure of a height, and one may not be.
            camera = (
                self.lookouts[min(new.cameras)].camera if len(new.cameras & self._witnesses_of(track)) < 2 else None
            )
            return overlap(track.footprint, new.footprint, camera)

        for track, row in zip(tracks, near, strict=True):
            yield [new for new in compress(seen, row) if overlaps(track, new)]

    def _update(self, views: Mapping[int, View]) -> None:
        seen = [self._seen(base) for base in fused(views)]
        self._follow_bodies(seen)
        gone, covered, taken = [], [], set[Seen]()
        tracks = list(self._tracks.values())
        for track, under in zip(tracks, self._bases_under(tracks, seen), strict=True):
            there = [new for new in under if new not in taken]
            if track.by_hand and not there:
                if not any(holds.has_body(track) for holds in self._holds):
                    covered.append(track)
                continue
            fate = fate_of(track, there, self.lookouts, views, self._witnesses_of(track))
            if fate == "gone":
                gone.append(self._tracks.pop(track.id))
                continue
            taken.update(there)
            if fate != "untouched":
                self._tracks[track.id] = replace(track, hidden=fate != "stayed")
            if fate == "covered":
                covered.append(track)
            elif fate == "stayed" and there:
                self._witnesses[track.id] = frozenset().union(*(new.cameras for new in there))
        come = [newcomer for new in seen if new not in taken and (newcomer := self._newly_read(new))]
        self._name(come, gone, covered)

    def _newly_read(self, new: Seen) -> Seen | None:
        """None unless a camera has just read it, clear of any arm. A faint one must lie where the picture changed."""
        readers = [
            lookout
            for lookout in (self.lookouts[camera] for camera in new.cameras)
            if lookout.look
            and lookout.has_read(new.footprint)
            and lookout.share(new.footprint, lookout.look.unseeable) < TOUCHED
            and (not new.faint or lookout.share(new.footprint, lookout.look.changed) > SOMETHING)
        ]
        return replace(new, overlooked=all(each.overlooked(new.footprint) for each in readers)) if readers else None

    def _follow_bodies(self, seen: Sequence[Seen]) -> None:
        """Each model that was placed by hand is followed by one camera: the first that finds its body."""
        for holds, lookout in zip(self._holds, self.lookouts, strict=True):
            others_hold = [each for each in self._holds if each is not holds]
            placed = [t for t in self._tracks.values() if t.by_hand and not any(h.has_body(t) for h in others_hold)]
            if not (placed and (look := lookout.look)):
                continue
            others = [track for track in self._tracks.values() if track not in placed]
            explained = lookout.scanner.cells_of([each.footprint for each in (*(new.track for new in seen), *others)])
            bodies = bodies_in(lookout.covered & ~grown(explained | look.arms, ARM_BLUR_MM) & ~look.busy)
            standing = holds.follow(placed, bodies, look.changed, look.arms | look.busy, lookout.camera)
            self._tracks = {track.id: track for track in (*others, *standing)}

    def _name(self, come: list[Seen], gone: list[Track], covered: list[Track]) -> None:
        """A faint base counts only as a model that is missing, and an unsure one only while the army has room."""
        olds = predecessors(come, gone, self._lifted, covered)
        for index, old in olds.items():
            self._tracks[old.id], self._witnesses[old.id] = continued(old, come[index]), come[index].cameras
        strangers = (new for index, new in enumerate(come) if index not in olds and not new.faint)
        for new in map(self._as_fielded, sorted(strangers, key=lambda new: new.footprint.error if self.army else 0)):
            if new.sure or not self._all_there(new.footprint.base):
                self._tracks[self._next_id] = replace(new.track, id=self._next_id)
                self._witnesses[self._next_id] = new.cameras
                self._next_id += 1
                for scanner in self.scanners:
                    scanner.learn(new.footprint.base)
        self._lifted = [track for track in (*self._lifted, *gone) if track.id not in self._tracks]
        self._witnesses = {number: each for number, each in self._witnesses.items() if number in self._tracks}

    def _as_fielded(self, new: Seen) -> Seen:
        """Where the armies have no model left for the likeliest size, one that they do have, if it fits nearly as well.

        The sharpest readings are named first, so it is the vaguest that give way."""
        place = new.footprint
        if new.track.flat or not self._all_there(place.base):
            return new
        other = next((each for each in new.nearly if not self._all_there(each.base)), None)
        if not other:
            return new
        return replace(new, track=replace(new.track, footprint=replace(other, error=max(other.error, place.error))))

    def _all_there(self, base: Base) -> bool:
        standing = sum(track.footprint.base == base and not track.flat for track in self._tracks.values())
        return bool(self.army) and standing >= self.army[base]
