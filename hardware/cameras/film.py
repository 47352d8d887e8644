"""Video files."""

from __future__ import annotations

import logging
import time
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from calibration.table import Calibration
from calibration.turning import Tagged, turned
from tabletop.errors import BadInputError
from tabletop.shapes import Array

_LONGEST_WAIT_S = 1  # a skipped part is not sat through, or the camera would seem to have stopped
_FRAMES_AHEAD = 12  # are decoded while an earlier one is read. At 4K they take 150 MB

log = logging.getLogger(__name__)


class Film:
    """A video file. `read` plays it at its own pace, and holds the picture when paused or over.

    Damaged parts are passed over, and `warn` is told of each."""

    def __init__(self, path: Path, warn: Callable[[str], None] = log.warning) -> None:
        # PyAV brings a second FFmpeg, which is slow to load and which macOS complains of, so it waits until needed.
        from hardware.cameras.decoding import Decoder

        if not path.is_file():
            raise BadInputError(f"There is no video at {path}. Check the name and the folder.")

        def skipped(start_s: float, end_s: float) -> None:
            warn(f"{path} is damaged or has no pictures from {start_s:.1f} s to {end_s:.1f} s. That part was skipped.")

        self._decoder = Decoder(path, skipped)
        self._pictures = self._decoder.pictures()
        try:
            self._t, first = next(self._pictures)
        except BadInputError:
            self.close()
            raise
        self.first = first()
        self._turns, self._frame = self.first.turns, self.first.shown
        self.length_s = self._decoder.length_s
        self.length = round(self.length_s / self._decoder.interval_s)  # in frames
        self._due = 0.0
        self.paused = self.over = False

    def turn_for(self, calibration: Calibration) -> None:
        """Before it is read, turns it the calibration's way round, whatever its tag says."""
        self._turns = calibration.turns_for(self.first)
        self._frame = turned(self.first.stored, self._turns)

    def _turned(self, picture: Callable[[], Tagged]) -> Array:
        return turned(picture().stored, self._turns)

    def _advance(self) -> bool:
        if following := next(self._pictures, None):
            self._t, self._frame = following[0], self._turned(following[1])
        return following is not None

    def frames(self) -> Generator[tuple[float, Callable[[], Array]], None, None]:
        """As fast as they decode, the time of every frame and a call that gives it. Make one such call at a time."""
        with ThreadPoolExecutor(1) as decoder:
            coming = deque(decoder.submit(next, self._pictures, None) for _ in range(_FRAMES_AHEAD))
            yield self._t, lambda: self._frame
            while following := coming.popleft().result():
                coming.append(decoder.submit(next, self._pictures, None))
                yield following[0], partial(self._turned, following[1])

    def read(self) -> Array:
        before = self._t
        if self._due and not self.paused:
            self.over = not self._advance()
        wait_s = min(self._t - before or self._decoder.interval_s, _LONGEST_WAIT_S)
        self._due = max(self._due + wait_s, time.monotonic())
        time.sleep(max(self._due - time.monotonic(), 0))
        return self._frame

    def close(self) -> None:
        self._decoder.close()
