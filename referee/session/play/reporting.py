"""Runs vision on each camera's frames, and tells the game what changed."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from calibration.camera import Triple
from referee.game.commands import SeeThrow, Sight
from referee.game.commands.sightings import armies, tracks_in
from referee.game.state import State
from referee.session.play.game import LiveGame
from referee.session.play.terrain import as_terrain, brief
from tabletop.shapes import Array, Footprint
from tabletop.tracks import Track
from vision.dice.hands import Glimpse
from vision.overhead import cropped
from vision.scanner import Scanner
from vision.track.throws import DiceWatches
from vision.track.tracker import Sighting, Tracker

_LATE_S = 10  # a still on slow Wi-Fi comes within this long of the other phone's


class Reporter:
    """For one thread at a time, but for `look`.

    `t` is on one clock for all cameras, and is the game's own if it is `recorded`."""

    def __init__(self, scanners: Sequence[Scanner], game: LiveGame, recorded: bool = False) -> None:
        self._game, self._recorded, self._told = game, recorded, tracks_in(game.state)
        first_id = max((model.track.id for model in game.state.models.values() if model.track), default=0) + 1
        self.tracker = Tracker(scanners, list(self._told.values()), max(first_id, 1))
        self._dice = DiceWatches(scanners)
        self._pictures: dict[int, Array] = {}  # the last that each camera read
        self._looked = False
        self._told_at = -math.inf
        self._told_by: list[int] = []  # the cameras that have given a picture of what was told then
        self._hinted_by: State | None = None
        self._briefed: object = None
        self._eyes: dict[int, Triple] = {}
        self._undone = game.state.counts.undos

    @property
    def reads_dice(self) -> bool:
        return self._dice.reach.reads

    @property
    def dice_note(self) -> str | None:
        """Why the cameras cannot read every die, and what would help."""
        return self._dice.reach.note

    def look(
        self, camera: int, frame: Array, t: float, settled: bool = False, glimpses: Sequence[Glimpse] = ()
    ) -> None:
        """Different cameras may look at the same time. Take any hints first, and `wait` for the sighting after."""
        self.tracker.look(camera, frame, t, settled)
        lookout = self.tracker.lookouts[camera]
        if glimpses:
            self._dice.keep_glimpses(camera, glimpses)
        elif lookout.glance is not None:
            self._dice.follow_hands(camera, lookout.glance, lookout.hands, t)

    def hear(self, camera: int, t: float, moving: bool) -> Sighting | None:
        """A heartbeat from a camera that sends only stills. If its picture is `moving`, a still will follow."""
        self.take_hints()
        return self._with_dice(self._told_of(self.tracker.hear(camera, t, moving), t), t)

    def wait(self, t: float) -> Sighting | None:
        """What has come to rest, which the game has now been told. Call it after a look, and when no frame comes."""
        self.take_hints()
        return self._with_dice(self._told_of(self.tracker.wait(t), t), t)

    def lose(self, camera: int) -> None:
        self.tracker.lose(camera)
        self._dice.lose(camera)

    def _brief(self, state: State) -> bool:
        """Whether anything that the players have said of the terrain was news."""
        news = [brief(scanner, state) for scanner in self.tracker.scanners]
        return any(news)

    @property
    def has_hints(self) -> bool:
        return self._game.state is not self._hinted_by

    def take_hints(self) -> None:
        """What the players have said, that helps to see."""
        if not self.has_hints:
            return
        state = self._game.state
        self._hinted_by, believed = state, tracks_in(state)
        for scanner in self.tracker.scanners:
            if new := {model.base for model in state.models.values()} - {*scanner.bases}:
                scanner.bases = [*scanner.bases, *sorted(new)]
                self.tracker.look_again()
        self.tracker.army = armies(state)
        if self._briefed != (said := [piece for piece in state.pieces.values() if piece.said or piece.deleted]):
            self._briefed = said
            if self._brief(state):
                self.tracker.look_again()
        if self._undone != state.counts.undos:
            self._undone = state.counts.undos
            for forgotten in [track for track in self._told.values() if track.id not in believed]:
                del self._told[forgotten.id]
                if forgotten.by_hand:
                    self.tracker.forget(forgotten.id)
            self.tracker.look_again()
        for track in believed.values():
            if track.by_hand and track.id not in self._told:
                self.tracker.place_by_hand(track)
                self._told[track.id] = track

    def _told_of(self, sighting: Sighting | None, t: float) -> Sighting | None:
        if sighting:
            self._tell(sighting, t)
        return sighting

    def _tell(self, sighting: Sighting, t: float) -> None:
        state, tracks = self._game.state, {track.id: track for track in sighting.tracks}
        first, self._looked = not self._looked, True
        if first and self._brief(state):  # about pieces that moved before the game was resumed
            self.tracker.look_again()
            return
        eyes = {camera: lookout.camera.eye_mm for camera, lookout in enumerate(self.tracker.lookouts)}
        terrain = as_terrain(sighting.pieces, self.tracker.lead.overhead.camera)
        command = Sight(
            tracks=tuple(track for track in tracks.values() if track != self._told.get(track.id)),
            gone=tuple(track for track in self._told if track not in tracks),
            terrain=None if terrain == state.terrain else terrain,
            blind=None if sighting.blind == state.blind else sighting.blind,
            eyes={camera: eye for camera, eye in eyes.items() if eye != self._eyes.get(camera)},
        )
        if _places(tracks) != _places(self._told) and self._dice.came_well_before(t):
            self._tell_of_throw(t)  # any that still waits for the hands to leave was made before this move
        self._pictures = {n: each.shown for n, each in enumerate(self.tracker.lookouts) if each.shown is not None}
        cameras = [shot.camera for shot in sighting.shots]
        if command != Sight():
            self._submit(command, cameras, t)
            self._told, self._eyes = tracks, eyes
            self._told_at, self._told_by = t, cameras
        elif t < self._told_at + _LATE_S and (late := [each for each in cameras if each not in self._told_by]):
            self._game.add_pictures(self._cropped(late))
            self._told_by = [*self._told_by, *late]

    def _with_dice(self, sighting: Sighting | None, t: float) -> Sighting | None:
        """Dice are read after the game has been told of the models, so that no ruling waits for them."""
        if sighting:
            self._dice.see(sighting, t)
        if self._dice.is_due(self.tracker.hands, t):
            self._tell_of_throw(t)
        return sighting

    def _tell_of_throw(self, t: float) -> None:
        if thrown := self._dice.throw(t):
            self._submit(SeeThrow(dice=thrown.dice, again=thrown.again), [self._dice.best_camera], t)

    def _submit(self, command: Sight | SeeThrow, cameras: Sequence[int], t: float) -> None:
        self._game.submit(command, self._cropped(cameras), t if self._recorded else None)

    def _cropped(self, cameras: Sequence[int]) -> dict[int, Array]:
        return {camera: cropped(self._pictures[camera], self._game.state.size) for camera in cameras}


def _places(tracks: Mapping[int, Track]) -> dict[int, Footprint]:
    return {number: track.footprint for number, track in tracks.items()}
