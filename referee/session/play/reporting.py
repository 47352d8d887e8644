"""Runs vision on one frame at a time, and tells the game what changed."""

from __future__ import annotations

from collections.abc import Mapping

from referee.game.commands import SeeThrow, Sight
from referee.game.commands.sightings import armies, tracks_in
from referee.game.state import State
from referee.session.play.game import LiveGame
from referee.session.play.terrain import as_terrain, brief
from tabletop.shapes import Array, Footprint
from tabletop.tracks import Track
from vision.dice.watch import DiceWatch
from vision.overhead import cropped
from vision.scanner import Scanner
from vision.track.tracker import Sighting, Tracker


class Reporter:
    def __init__(self, scanner: Scanner, game: LiveGame) -> None:
        self._game, self._told = game, tracks_in(game.state)
        first_id = max((model.track.id for model in game.state.models.values() if model.track), default=0) + 1
        self.tracker = Tracker(scanner, list(self._told.values()), max(first_id, 1))
        self.dice = DiceWatch(scanner)
        self._last_seen: Array | None = None
        self._seen_at = 0.0
        self._looked = False
        self._briefed: object = None
        self._eye: tuple[float, float, float] | None = None
        self._undone = game.state.counts.undos

    def see(self, frame: Array, t: float) -> Sighting | None:
        """What has settled in this frame, which the game is yet to be told."""
        self._hint(self._game.state)
        self._seen_at = t
        return self.tracker.see(frame, t)

    def _hint(self, state: State) -> None:
        """What the players have said, that helps to see."""
        scanner, believed = self.tracker.scanner, tracks_in(state)
        if new := {model.base for model in state.models.values()} - {*scanner.bases}:
            scanner.bases = [*scanner.bases, *sorted(new)]
            self.tracker.look_again()
        self.tracker.army = armies(state)
        if self._briefed != (said := [piece for piece in state.pieces.values() if piece.said or piece.deleted]):
            self._briefed = said
            if brief(scanner, state):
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

    def tell(self, sighting: Sighting, t: float | None = None) -> None:
        """`t` is its time in a recording."""
        state, tracks = self._game.state, {track.id: track for track in sighting.tracks}
        first, self._looked = not self._looked, True
        if first and brief(self.tracker.scanner, state):  # about pieces that moved before the game was resumed
            self.tracker.look_again()
            return
        camera = self.tracker.scanner.overhead.camera
        terrain, news = as_terrain(sighting.pieces, camera), camera.eye_mm != self._eye
        command = Sight(
            tracks=tuple(track for track in tracks.values() if track != self._told.get(track.id)),
            gone=tuple(track for track in self._told if track not in tracks),
            terrain=None if terrain == state.terrain else terrain,
            blind=None if sighting.blind == state.blind else sighting.blind,
            eyes={0: camera.eye_mm} if news else {},
        )
        if _places(tracks) != _places(self._told) and self.dice.came_well_before(self._seen_at):
            self._tell_of_throw(t)  # any that still waits for the hands to leave was made before this move
        if command != Sight():
            self._game.submit(command, {0: cropped(sighting.picture, state.size)}, t)
            self._told, self._eye = tracks, camera.eye_mm

    def follow_dice(self, frame: Array, sighting: Sighting | None, t: float, recorded: bool = False) -> bool:
        """For every frame, after any sighting is told, so that no ruling waits for it. Says if it told of a throw."""
        self.dice.follow_hands(frame, self.tracker.hands, t)
        if sighting:
            self.dice.see(frame, sighting, t)
            self._last_seen = sighting.picture
        return self.dice.is_due(self.tracker.hands, t) and self._tell_of_throw(t if recorded else None)

    def _tell_of_throw(self, t: float | None) -> bool:
        if self._last_seen is None or not (thrown := self.dice.throw()):
            return False
        picture = cropped(self._last_seen, self._game.state.size)
        self._game.submit(SeeThrow(dice=thrown.dice, again=thrown.again), {0: picture}, t)
        return True


def _places(tracks: Mapping[int, Track]) -> dict[int, Footprint]:
    return {number: track.footprint for number, track in tracks.items()}
