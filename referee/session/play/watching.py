"""Watches the table through every camera of a live game. Any of them may fail, leave or be replaced."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress

from calibration.standing import Standing
from hardware.cameras import Feed
from referee.record.pictures import assembled
from referee.session.play.camera_watcher import CameraWatcher
from referee.session.play.game import LiveGame
from referee.session.play.live_picture import LivePicture
from referee.session.play.reporting import Reporter
from referee.session.play.vision_lock import VisionLock
from tabletop.errors import BadInputError
from tabletop.shapes import Array
from vision.overhead import uncropped, what_stands_in
from vision.scanner import Scanner


class TableWatcher:
    """A camera is known by its place in the rig. Any thread may read this, and one at a time may change it."""

    def __init__(self, scanners: Sequence[Scanner], game: LiveGame) -> None:
        self.cameras: dict[int, CameraWatcher] = {}  # replaced, and never changed
        self._game, self._reporter = game, Reporter(scanners, game)
        self._lock, self._picture = VisionLock(), LivePicture()

    @property
    def scanners(self) -> list[Scanner]:
        return self._reporter.tracker.scanners

    @property
    def problems(self) -> dict[int, str | None]:
        return {camera: watcher.problem for camera, watcher in self.cameras.items()}

    @property
    def warning(self) -> str | None:
        """What may be making the measurements wrong, though they go on."""
        return self._reporter.tracker.warning

    @property
    def reads_dice(self) -> bool:
        return self._reporter.reads_dice

    @property
    def dice_note(self) -> str | None:
        """Why the cameras cannot read every die, and what would help."""
        return self._reporter.dice_note

    @property
    def hands(self) -> bool:
        return self._reporter.tracker.hands

    def picture(self) -> bytes:
        """The table as it is now, from above. It is held while every camera is astray."""
        return self._picture.of([view for watcher in self.cameras.values() if (view := watcher.view)])

    def find_again(self, camera: int, frame: Array) -> None:
        """It may have been hung again since the game's last picture from it."""
        with self._lock.alone(), suppress(BadInputError):
            if (last := self._last_picture(camera)) is not None:
                self.scanners[camera].find_again(frame, last)

    def _last_picture(self, camera: int) -> Array | None:
        with suppress(BadInputError):  # a damaged picture need not end the game
            if (last := assembled(self._game.file.patches(2**62, camera))) is not None:
                return uncropped(last, self.scanners[camera].survey.reference)
        return None

    def last_standing(self) -> list[Standing]:
        """The terrain and models as each camera last saw them."""
        with self._lock.alone():
            pictures = [self._last_picture(camera) for camera in range(len(self.scanners))]
            return [
                what_stands_in(scanner.survey.reference if last is None else last, scanner.overhead)
                for scanner, last in zip(self.scanners, pictures, strict=True)
            ]

    def watch(self, camera: int, feed: Feed) -> None:
        self.leave_out(camera)
        watcher = CameraWatcher(camera, feed, self._lock, lambda: self._reporter, self._game)
        self.cameras = dict(sorted((self.cameras | {camera: watcher}).items()))
        watcher.start()

    def leave_out(self, camera: int) -> None:
        if watcher := self.cameras.get(camera):
            self.cameras = {each: kept for each, kept in self.cameras.items() if kept is not watcher}
            watcher.close()
            with self._lock.alone():
                self._reporter.lose(camera)

    def take_in(self, camera: int, scanner: Scanner) -> None:
        """In the place of a camera, or after the last. The whole table is then read again."""
        self.leave_out(camera)
        with self._lock.alone():
            scanners = self.scanners
            scanners[camera : camera + 1] = [scanner]
            reporter = Reporter(scanners, self._game)
            for each in self.cameras:  # so that the first to read the table waits for the rest
                reporter.hear(each, time.monotonic(), moving=True)
            self._reporter = reporter

    def close(self) -> None:
        for watcher in self.cameras.values():
            watcher.close()
