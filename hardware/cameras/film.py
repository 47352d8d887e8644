"""Video files."""

from __future__ import annotations

import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2

from tabletop.errors import BadInputError
from tabletop.shapes import Array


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
        self._due = max(self._due + (self._t - before or self._interval), time.monotonic())
        time.sleep(max(self._due - time.monotonic(), 0))
        return self._frame

    def close(self) -> None:
        self._capture.release()
