"""Keeps the lookout on the newest frames of a live camera."""

from __future__ import annotations

import contextlib
import logging
import threading

from calibration.errors import BadInputError
from calibration.files import as_jpeg
from hardware.cameras import Feed, Frame
from referee.live.game import LiveGame
from referee.live.lookout import Lookout
from referee.record.pictures import assembled
from vision.overhead import Overhead, cropped, uncropped
from vision.scanner import Scanner

_LOOK_EVERY_S = 0.07
_AFTER_FAILURE_S = 1
log = logging.getLogger(__name__)


class Eyes:
    def __init__(self, feed: Feed, scanner: Scanner, game: LiveGame) -> None:
        scanner.calibration.check_size(feed.newest.picture, "The camera's picture")
        with contextlib.suppress(BadInputError):  # a damaged picture need not end the game
            if (last := assembled(game.file.patches(2**62))) is not None:
                scanner.find_again(feed.newest.picture, uncropped(last, scanner.survey.reference))
        self._feed, self._lookout = feed, Lookout(scanner, game)
        self._tracker = self._lookout.tracker
        self._failure: str | None = None
        self._of_the_table: tuple[Frame, Overhead] | None = None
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
        sighting = self._lookout.see(frame.picture, frame.t)
        if sighting or self._tracker.in_place:
            self._of_the_table = (frame, scanner.overhead)
        if sighting:
            self._lookout.tell(sighting)

    def close(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()
