"""Video files."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from calibration.table import Calibration
from calibration.turning import turned
from tabletop.errors import BadInputError
from tabletop.shapes import Array

_LONGEST_WAIT_S = 1  # a skipped part is not sat through, or the camera would seem to have stopped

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
            self._t, self._first = next(self._pictures)
        except BadInputError:
            self.close()
            raise
        self._turns, self._frame = self._first.turns, self._first.shown
        self.length = round(self._decoder.length_s / self._decoder.interval_s)  # in frames
        self._due = 0.0
        self.paused = self.over = False

    def turn_for(self, calibration: Calibration) -> None:
        """Before it is read, turns it the calibration's way round, whatever its tag says."""
        self._turns = calibration.turns_for(self._first)
        self._frame = turned(self._first.stored, self._turns)

    def _advance(self) -> bool:
        if following := next(self._pictures, None):
            self._t, self._frame = following[0], turned(following[1].stored, self._turns)
        return following is not None

    def frames(self) -> Generator[tuple[float, Array], None, None]:
        """Every frame with its time, as fast as they decode."""
        with ThreadPoolExecutor(1) as decoder:  # the next is decoded while this one is looked at
            more = True
            while more:
                current, coming = (self._t, self._frame), decoder.submit(self._advance)
                yield current
                more = coming.result()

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
