"""Video files."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2

from calibration.errors import BadInputError
from calibration.shapes import Array

# Frames are decoded ahead, so that a second core has work while one of them is closely read.
_AHEAD_BYTES, _MOST_AHEAD = 250_000_000, 30


class Film:
    """A video file. `read` plays it at its own pace, and holds the picture when paused or over."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise BadInputError(f"There is no video at {path}. Check the name and the folder.")
        self._capture = cv2.VideoCapture(str(path.resolve()))
        arrived, self._frame = self._capture.read()
        if not arrived:
            raise BadInputError(f"{path} is not a video that can be read. Save it as MP4 (H.264).")
        self.length = max(int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        self._interval = 1 / max(self._capture.get(cv2.CAP_PROP_FPS), 1)
        self._t = self._due = 0.0
        self.paused = self.over = False

    def _advance(self) -> bool:
        arrived, frame = self._capture.read()
        if arrived:
            stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000  # phones vary their frame rate
            self._frame, self._t = frame, stamp if stamp > self._t else self._t + self._interval
        return arrived

    def _next(self) -> tuple[float, Array] | None:
        return (self._t, self._frame) if self._advance() else None

    def frames(self) -> Generator[tuple[float, Array], None, None]:
        """Every frame with its time, as fast as they decode."""
        decoder, current = ThreadPoolExecutor(1), (self._t, self._frame)
        ahead = min(_AHEAD_BYTES // self._frame.nbytes + 1, _MOST_AHEAD)
        coming = deque(decoder.submit(self._next) for _ in range(ahead))
        try:
            yield current
            while decoded := coming.popleft().result():
                coming.append(decoder.submit(self._next))
                yield decoded
        finally:
            decoder.shutdown(cancel_futures=True)

    def read(self) -> Array:
        before = self._t
        if self._due and not self.paused:
            self.over = not self._advance()
        self._due = max(self._due + (self._t - before or self._interval), time.monotonic())
        time.sleep(max(self._due - time.monotonic(), 0))
        return self._frame

    def close(self) -> None:
        self._capture.release()
