"""Runs vision on the newest frames, and tells the game what changed."""

from __future__ import annotations

import contextlib
import logging
import threading

from calibration.errors import BadInputError
from calibration.files import as_jpeg
from hardware.cameras import Feed, Frame
from referee.game.commands import Sight
from referee.game.sightings import armies, tracks_in
from referee.game.state import State
from referee.live.game import LiveGame
from referee.live.terrain import as_terrain, brief
from referee.record.pictures import assembled
from vision.overhead import Overhead, cropped, uncropped
from vision.scanner import Scanner
from vision.tracker import Sighting, Tracker

_LOOK_EVERY_S = 0.07
_AFTER_FAILURE_S = 1
log = logging.getLogger(__name__)


class Eyes:
    def __init__(self, feed: Feed, scanner: Scanner, game: LiveGame) -> None:
        scanner.calibration.check_size(feed.newest.picture, "The camera's picture")
        with contextlib.suppress(BadInputError):  # a damaged picture need not end the game
            if (last := assembled(game.file.patches(2**62))) is not None:
                scanner.find_again(feed.newest.picture, uncropped(last, scanner.survey.reference))
        self._feed, self._game, self._told = feed, game, tracks_in(game.state)
        first_id = max((model.track.id for model in game.state.models.values() if model.track), default=0) + 1
        self._tracker = Tracker(scanner, list(self._told.values()), max(first_id, 1))
        self._failure: str | None = None
        self._of_the_table: tuple[Frame, Overhead] | None = None
        self._looked = False
        self._briefed: object = None
        self._eye: tuple[float, float, float] | None = None
        self._undone = game.state.undone
        self._shown: tuple[Frame, bytes] | None = None
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="vision", daemon=True)

    @property
    def problem(self) -> str | None:
        return self._feed.problem or self._failure or self._tracker.blind

    @property
    def hands(self) -> bool:
        return self._tracker.hands

    def picture(self) -> bytes:
        """The table as it is now, from above. It is held while the camera is astray, and could be showing the room."""
        if not self._of_the_table:
            return b""
        (frame, overhead), shown = self._of_the_table, self._shown
        if not shown or shown[0] is not frame:
            self._shown = shown = (frame, as_jpeg(cropped(overhead.picture(frame.picture), overhead.size_mm)))
        return shown[1]

    def start(self) -> None:
        self._feed.start()
        self._thread.start()

    def _run(self) -> None:
        frame = None
        while not self._stop.wait(_AFTER_FAILURE_S if self._failure else _LOOK_EVERY_S):
            if not (newer := self._feed.after(frame, 0.2)):
                continue
            frame = newer
            try:
                self._look(frame)
                self._failure = None
            except BadInputError as error:
                self._failure = str(error)
            except Exception:
                log.exception("Could not rule on the table")
                self._failure = "The referee failed on this picture, and is trying again. Its log has the details."
            if self._failure:
                self._tracker.look_again()

    def _look(self, frame: Frame) -> None:
        scanner = self._tracker.scanner
        scanner.calibration.check_size(frame.picture, "The camera's picture")
        self._hint(state := self._game.state)
        sighting = self._tracker.see(frame.picture, frame.t)
        if sighting or self._tracker.in_place:
            self._of_the_table = (frame, scanner.overhead)
        if not sighting:
            return
        first, self._looked = not self._looked, True
        if first and brief(scanner, state):  # about pieces that moved before the game was resumed
            self._tracker.look_again()
        else:
            self._tell(sighting)

    def _hint(self, state: State) -> None:
        """What the players have said, that helps to see."""
        scanner, believed = self._tracker.scanner, tracks_in(state)
        if new := {model.base for model in state.models.values()} - {*scanner.bases}:
            scanner.bases = [*scanner.bases, *sorted(new)]
            self._tracker.look_again()
        self._tracker.army = armies(state)
        if self._briefed != (said := (state.names, state.heights, state.features)):
            self._briefed = said
            if brief(scanner, state):
                self._tracker.look_again()
        if self._undone != state.undone:
            self._undone = state.undone
            for forgotten in [track for track in self._told.values() if track.id not in believed]:
                del self._told[forgotten.id]
                if forgotten.by_hand:
                    self._tracker.forget(forgotten.id)
            self._tracker.look_again()
        for track in believed.values():
            if track.by_hand and track.id not in self._told:
                self._tracker.place_by_hand(track)
                self._told[track.id] = track

    def _tell(self, sighting: Sighting) -> None:
        state, tracks = self._game.state, {track.id: track for track in sighting.tracks}
        camera = self._tracker.scanner.overhead.camera
        terrain, news = as_terrain(sighting.pieces, camera), camera.eye_mm != self._eye
        command = Sight(
            tracks=tuple(track for track in tracks.values() if track != self._told.get(track.id)),
            gone=tuple(track for track in self._told if track not in tracks),
            terrain=None if terrain == state.terrain else terrain,
            eye=camera.eye_mm if news else None,
        )
        if command != Sight():
            self._game.submit(command, cropped(sighting.picture, state.size))
            self._told, self._eye = tracks, camera.eye_mm

    def close(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()
