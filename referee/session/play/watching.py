"""Keeps the lookout on the newest frames of a live camera."""

from __future__ import annotations

import contextlib
import time

from calibration.files import as_jpeg
from hardware.cameras import Feed, Frame
from hardware.cameras.errors import DamagedImageError
from hardware.cameras.focus import BLURRED, Sharpness
from hardware.workers import Worker
from referee.record.pictures import assembled
from referee.session.play.game import LiveGame
from referee.session.play.pace import Pace
from referee.session.play.reporting import Reporter
from tabletop.errors import BadInputError
from vision.overhead import Overhead, cropped, uncropped
from vision.scanner import Scanner

_AFTER_FAILURE_S = 1
_FRAME_WAIT_S = 0.2  # before seeing whether to stop
_MOST_DAMAGED = 10  # frames in a row, before it is worth saying
_FOCUS_EVERY_S = 1.5
_OUT_OF_FOCUS = "The camera has lost its focus, so measures may be off. Lock its focus on the mat, in its own app."


class CameraWatcher:
    def __init__(self, feed: Feed, scanner: Scanner, game: LiveGame) -> None:
        scanner.calibration.check_size(first := feed.picture(), "The camera's picture")
        with contextlib.suppress(BadInputError):  # a damaged picture need not end the game
            if (last := assembled(game.file.patches(2**62))) is not None:
                scanner.find_again(first, uncropped(last, scanner.survey.reference))
        self._feed, self._game, self._lookout = feed, game, Reporter([scanner], game)
        self._tracker = self._lookout.tracker
        self._pace, self._state = Pace(), game.state
        self._failure: str | None = None
        self._damaged = 0
        self._in_focus: Sharpness | None = None  # when the table first rested
        self._focus_checked_at, self._blurred = 0.0, False
        self._of_the_table: tuple[Frame, Overhead] | None = None
        self._shown: tuple[Frame, bytes] | None = None
        self._frame: Frame | None = None  # the last that was considered
        self._worker = Worker("vision", self._watch)

    @property
    def warning(self) -> str | None:
        """What may be making the measurements wrong, though they go on."""
        return self._tracker.warning

    @property
    def problem(self) -> str | None:
        failure = self._feed.problem or self._worker.failure or self._failure
        return failure or self._tracker.blind or (_OUT_OF_FOCUS if self._blurred else None)

    @property
    def reads_dice(self) -> bool:
        return self._lookout.reads_dice

    @property
    def dice_note(self) -> str | None:
        """Why the camera cannot read every die, and what would help."""
        return self._lookout.dice_note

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
        self._worker.start()

    def _watch(self) -> float:
        """Considers the newest frame, and gives the seconds to wait until the next."""
        if self._frame and (self._failure or self._worker.failure):
            self._tracker.look_again()
            self._pace.stir(self._frame.t)
        if not (frame := self._feed.after(self._frame, _FRAME_WAIT_S)):
            return 0
        self._frame = frame
        try:
            self._consider(frame)
            self._failure, self._damaged = None, 0
        except DamagedImageError as error:
            self._damaged += 1
            self._failure = str(error) if self._damaged > _MOST_DAMAGED else None
        except BadInputError as error:
            self._failure = str(error)
        return _AFTER_FAILURE_S if self._failure else self._pace.next_at - time.monotonic()

    def _consider(self, frame: Frame) -> None:
        if self._state is not self._game.state:  # what the players have said may call for another look
            self._state = self._game.state
            self._pace.stir(frame.t)
        if self._pace.wants(frame, time.monotonic()):
            self._look(frame)

    def _look(self, frame: Frame) -> None:
        scanner = self._tracker.scanners[0]
        scanner.calibration.check_size(frame.picture, "The camera's picture")
        sighting = self._lookout.see(0, frame.picture, frame.t)
        in_place = self._tracker.lookouts[0].in_place
        if sighting or (in_place and not self._pace.unchanged):  # drawing it for the page is dear
            self._of_the_table = (frame, scanner.overhead)
        if sighting or self._tracker.hands:
            self._pace.stir(frame.t)
        self._pace.looked_at(frame, scanner.calibration)
        if self._pace.resting and in_place and frame.t > self._focus_checked_at + _FOCUS_EVERY_S:
            self._check_focus(frame)

    def _check_focus(self, frame: Frame) -> None:
        """The focus of a phone, or of any camera on a Mac, cannot be locked from here."""
        sharpness = Sharpness.of(frame.picture)
        self._in_focus = self._in_focus or sharpness
        self._focus_checked_at, self._blurred = frame.t, sharpness.share_of(self._in_focus) < BLURRED

    def close(self) -> None:
        self._worker.close()
