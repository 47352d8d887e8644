"""Runs vision on the newest frames, and tells the game what changed."""

from __future__ import annotations

import logging
import threading
from collections.abc import Sequence

from calibration.camera import Camera
from calibration.errors import BadInputError
from calibration.shapes import Array
from hardware.cameras import Feed, Frame
from referee.game.commands import Sight
from referee.game.sightings import armies, tracks_in
from referee.live.game import LiveGame
from referee.record.pictures import as_jpeg
from referee.rules.board import Terrain
from vision.overhead import MARGIN
from vision.scanner import Scanner
from vision.terrain import Piece
from vision.tracker import Sighting, Tracker

_LOOK_EVERY_S = 0.07
_AFTER_FAILURE_S = 1
log = logging.getLogger(__name__)


def _as_terrain(pieces: Sequence[Piece], camera: Camera) -> tuple[Terrain, ...]:
    return tuple(Terrain(piece.kind, piece.corners, piece.height, piece.error(camera)) for piece in pieces)


class Eyes:
    def __init__(self, feed: Feed, scanner: Scanner, game: LiveGame) -> None:
        scanner.calibration.check_size(feed.newest.picture, "The camera's picture")
        self._feed, self._game, self._told = feed, game, tracks_in(game.state)
        first_id = max((model.track.id for model in game.state.models.values() if model.track), default=0) + 1
        self._tracker = Tracker(scanner, list(self._told.values()), max(first_id, 1))
        self._failure: str | None = None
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
        """The table as it is now, from above."""
        frame, shown = self._feed.newest, self._shown
        if not shown or shown[0] is not frame:
            self._shown = shown = (frame, as_jpeg(self._cropped(self._tracker.scanner.overhead.picture(frame.picture))))
        return shown[1]

    def _cropped(self, overhead: Array) -> Array:
        """To the table, with y up."""
        width, depth = (round(side) for side in self._game.state.size)
        return overhead[MARGIN : MARGIN + depth, MARGIN : MARGIN + width][::-1].copy()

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
                self._failure = "The referee failed on this picture, and is trying again. The terminal has the details."
            if self._failure:
                self._tracker.look_again()

    def _look(self, frame: Frame) -> None:
        scanner = self._tracker.scanner
        scanner.calibration.check_size(frame.picture, "The camera's picture")
        if new := {model.base for model in self._game.state.models.values()} - {*scanner.bases}:
            scanner.bases = [*scanner.bases, *sorted(new)]
        self._tracker.army = armies(self._game.state)
        for track in tracks_in(self._game.state).values():
            if track.by_hand and track.id not in self._told:
                self._tracker.place_by_hand(track)
                self._told[track.id] = track
        if sighting := self._tracker.see(frame.picture, frame.t):
            self._tell(sighting)

    def _tell(self, sighting: Sighting) -> None:
        state, tracks = self._game.state, {track.id: track for track in sighting.tracks}
        terrain = _as_terrain(sighting.pieces, self._tracker.scanner.overhead.camera)
        command = Sight(
            tracks=tuple(track for track in tracks.values() if track != self._told.get(track.id)),
            gone=tuple(track for track in self._told if track not in tracks),
            terrain=None if terrain == state.terrain else terrain,
        )
        if command != Sight() or not state.sighted:
            self._game.submit(command, self._cropped(sighting.picture))
            self._told = tracks

    def close(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()
