"""Hands one camera's newest frames to vision, on a thread of its own, so that no other camera waits for it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hardware.cameras import Feed, Frame
from hardware.cameras.errors import DamagedImageError
from hardware.cameras.focus import BLURRED, Sharpness
from hardware.cameras.phone_feed import PhoneFeed
from hardware.workers import Worker
from referee.record.game_file import NotSavedError
from referee.session.play.game import LiveGame
from referee.session.play.live_picture import TablePhoto
from referee.session.play.pace import Pace
from referee.session.play.reporting import Reporter
from referee.session.play.vision_lock import VisionLock
from tabletop.errors import BadInputError
from tabletop.shapes import Array
from vision.overhead import Overhead
from vision.track.lookout import Lookout
from vision.track.tracker import Sighting

_AFTER_FAILURE_S = 1
_FRAME_WAIT_S = 0.15  # before seeing whether to stop, and whether a phone has noticed hands
_MOST_DAMAGED = 10  # frames in a row, before it is worth saying
_FOCUS_EVERY_S = 1.5
_OUT_OF_FOCUS = "The camera has lost its focus, so measures may be off. Lock its focus on the mat, in its own app."
_PHONE_ASTRAY = "It cannot see the table. Stand it where it was, with the whole mat in its picture."


def _stands_beside_the_table(overhead: Overhead) -> bool:
    (x, y, _), (width, depth) = overhead.camera.eye_mm, overhead.size_mm
    return not (0 < x < width and 0 < y < depth)


class CameraWatcher:
    """All cameras share the `lock`, and the reporter, which is replaced when one joins."""

    def __init__(
        self, camera: int, feed: Feed, lock: VisionLock, reporter: Callable[[], Reporter], game: LiveGame
    ) -> None:
        self.feed, self._camera, self._game = feed, camera, game
        self._lock, self._reporter = lock, reporter
        self._photo: TablePhoto | None = None
        self._all_had_read: list[Array | None] = []  # what each camera had, at this one's last look
        self.blind_since: float | None = None
        self._blind: str | None = None
        self._is_phone = isinstance(feed, PhoneFeed)
        self._pace, self._state = Pace(), game.state
        self._failure: str | None = None
        self._is_unsaved = False
        self._damaged = 0
        self._in_focus: Sharpness | None = None  # when the table first rested
        self._focus_checked_at, self._blurred = 0.0, False
        self._frame: Frame | None = None  # the last that was considered
        self._worker = Worker("vision", self._watch)

    @property
    def problem(self) -> str | None:
        own = None if self._is_unsaved else self._failure  # the game itself says why it cannot be saved
        failure = self.feed.problem or self._worker.failure or own
        blind = _PHONE_ASTRAY if self._blind and self._is_phone else self._blind
        return failure or blind or (_OUT_OF_FOCUS if self._blurred else None)

    @property
    def view(self) -> TablePhoto | None:
        """Its picture of the table, unless that is out of date."""
        return None if self.feed.problem or self._blind else self._photo

    def start(self) -> None:
        self.feed.start()
        self._worker.start()

    @contextmanager
    def _vision(self) -> Iterator[Reporter]:
        with self._lock.alone():
            yield self._reporter()

    def _watch(self) -> float:
        """Considers the newest frame, and gives the seconds to wait until the next."""
        if self._frame and (self._failure or self._worker.failure):
            with self._vision() as reporter:
                reporter.tracker.look_again()
            self._pace.stir(self._frame.t)
        frame = self.feed.after(self._frame, _FRAME_WAIT_S)
        is_new = frame and not (self._frame and frame.image is self._frame.image)
        self._frame = frame or self._frame
        if not is_new and self._lock.is_being_read:
            return 0  # to wait for the other camera would keep this one from its own next picture
        try:
            if frame and (self._is_phone or self._is_worth_a_look(frame)):
                self._look(frame)
            else:
                self._pass_the_time()
            if frame:
                self._failure, self._damaged = None, 0
        except DamagedImageError as error:
            self._damaged += 1
            self._failure = str(error) if self._damaged > _MOST_DAMAGED else None
            self._is_unsaved = False
        except BadInputError as error:
            self._failure, self._is_unsaved = str(error), isinstance(error, NotSavedError)
        return _AFTER_FAILURE_S if self._failure else self._pace.next_at - time.monotonic()

    def _pass_the_time(self) -> None:
        """Another camera's reading may be waiting for this one's."""
        with self._vision() as reporter:
            if self.feed.problem:
                self._lose(reporter)
            if self.feed.hands and not self.feed.problem:
                reporter.hear(self._camera, time.monotonic(), moving=True)
            else:
                reporter.wait(time.monotonic())

    def _lose(self, reporter: Reporter) -> None:
        """It fell silent some seconds ago. What the others saw meanwhile was weighed against its old picture."""
        reporter.lose(self._camera)
        readings = zip(self._all_had_read, reporter.tracker.lookouts, strict=False)
        if any(then is not lookout.shown for then, lookout in readings):
            reporter.tracker.look_again()
        self._all_had_read = []

    def _is_worth_a_look(self, frame: Frame) -> bool:
        if self._state is not self._game.state:  # what the players have said may call for another look
            self._state = self._game.state
            self._pace.stir(frame.t)
        return self._pace.wants(frame, time.monotonic())

    def _look(self, frame: Frame) -> None:
        picture = frame.picture  # decoded while vision is free for the others
        if self._reporter().has_hints:
            with self._vision() as reporter:
                reporter.take_hints()
        with self._lock.reading():
            lookout = self._reporter().tracker.lookouts[self._camera]
            lookout.scanner.check_size(picture)
            self._reporter().look(self._camera, picture, frame.t, frame.settled, frame.glimpses)
        with self._vision() as reporter:
            sighting = reporter.wait(frame.t)
            self._blind, in_place, hands = lookout.blind, lookout.in_place, lookout.hands
            self._keep_photo(frame, lookout, sighting)
            self._all_had_read = [each.shown for each in reporter.tracker.lookouts]
        self.blind_since = (self.blind_since or frame.t) if self._blind else None
        if not self._is_phone:  # a phone paces itself, and its focus comes and goes
            if sighting or hands:
                self._pace.stir(frame.t)
            self._pace.looked_at(frame, lookout.scanner.calibration)
            if self._pace.resting and in_place and frame.t > self._focus_checked_at + _FOCUS_EVERY_S:
                self._check_focus(frame)

    def _keep_photo(self, frame: Frame, lookout: Lookout, sighting: Sighting | None) -> None:
        """Only one that is known to show the table alone; and only a new one, since drawing it for the page is dear."""
        overhead, last = lookout.scanner.overhead, self._photo.source if self._photo else None
        if _stands_beside_the_table(overhead):  # its frames may show a face over the table, and its readings do not
            if lookout.shown is not None and lookout.shown is not last:
                self._photo = TablePhoto(lookout.shown, overhead)
        elif not lookout.blind and frame.image is not last:
            was_read = frame.settled or (sighting and any(shot.camera == self._camera for shot in sighting.shots))
            if was_read or (lookout.in_place and not self._pace.unchanged):
                self._photo = TablePhoto(frame.image, overhead)

    def _check_focus(self, frame: Frame) -> None:
        """The focus of a network camera, or of any camera on a Mac, cannot be locked from here."""
        sharpness = Sharpness.of(frame.picture)
        self._in_focus = self._in_focus or sharpness
        self._focus_checked_at, self._blurred = frame.t, sharpness.share_of(self._in_focus) < BLURRED

    def close(self) -> None:
        self._worker.close()
