"""Cameras and films, read on a thread that keeps only the newest frame."""

from __future__ import annotations

import contextlib
import re
import threading
import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from calibration.errors import BadInputError
from calibration.shapes import Array

_TIMEOUTS = (cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, 5000, cv2.CAP_PROP_READ_TIMEOUT_MSEC, 5000)
_LARGEST = (7680, 4320)  # a camera that is asked for too much gives its best
_MOST_CAMERAS = 8
_RETRY_S = 1
_STALE_S = 3
_FROZEN_S = 10  # a compressed stream of a still table repeats itself for a few seconds


class Source(Protocol):
    def read(self) -> Array:
        """Waits for the next frame, or raises BadInputError."""

    def close(self) -> None: ...


class LiveCamera:
    """A USB index, a device or a stream. After a failure, the next read opens it again."""

    def __init__(self, source: str, size_px: tuple[int, int] | None) -> None:
        self._source, self._size_px = source, size_px or _LARGEST
        self._capture = cv2.VideoCapture()
        self._last: Array | None = None
        self._changed_at = 0.0

    def _open(self) -> None:
        if "://" in self._source:
            self._capture.open(self._source, cv2.CAP_FFMPEG, _TIMEOUTS)
            return
        if self._source.isdecimal():
            self._capture.open(min(int(self._source), 99))
        else:
            self._capture.open(self._source)
        mjpg = (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        size = zip((cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT), self._size_px, strict=True)
        # DirectShow forgets the format when the size changes. Focusing would change the calibration.
        for setting in (mjpg, *size, mjpg, (cv2.CAP_PROP_AUTOFOCUS, 0)):
            self._capture.set(*setting)

    def read(self) -> Array:
        if not self._capture.isOpened():
            self._open()
        arrived, frame = self._capture.read()
        if arrived:
            return self._checked(frame)
        self.close()
        if "://" in self._source:
            public = re.sub(r"(?<=://).*@|\?.*", "", self._source)  # the address may hold a password
            raise BadInputError(f"No picture from {public}. Check the address, and that the camera is streaming.")
        raise BadInputError(
            f"No picture from camera {self._source}. Plug it in, close other programs that use it, or choose another."
        )

    def _checked(self, frame: Array) -> Array:
        """Opening it again asks for the right size, and wakes a camera that repeats one frame."""
        last = self._last
        if last is not None and last.shape != frame.shape:
            self.close()
            sizes = (*last.shape[1::-1], *frame.shape[1::-1])
            raise BadInputError("The camera has changed from {}x{} to {}x{} pixels. Set it back.".format(*sizes))
        if last is None or not np.array_equal(last[::8, ::8], frame[::8, ::8]):
            self._last, self._changed_at = frame, time.monotonic()
        elif time.monotonic() > self._changed_at + _FROZEN_S:
            self.close()
            raise BadInputError("The camera's picture has frozen. Unplug it and plug it in again.")
        return frame

    def close(self) -> None:
        self._capture.release()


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


def open_source(source: str, size_px: tuple[int, int] | None = None) -> Source:
    source = source.strip()
    if source.isdecimal() or "://" in source or source.startswith("/dev/"):
        return LiveCamera(source, size_px)
    return Film(Path(source))


def previews(but: str | None) -> dict[str, Array]:
    """A small picture from each USB camera that gives one."""
    pictures = {}
    for index in {str(number) for number in range(_MOST_CAMERAS)} - {but}:
        with contextlib.suppress(BadInputError), closing(LiveCamera(index, (640, 480))) as camera:
            pictures[index] = [camera.read() for _ in range(5)][-1]  # the first frames are often black
    return pictures


@dataclass(frozen=True)
class Frame:
    picture: Array
    t: float


class Feed:
    """Frames queue up in a camera that is not read, so this reads all the time."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.newest = Frame(source.read(), time.monotonic())
        self._failure: str | None = None
        self._arrived, self._stop = threading.Condition(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)

    @property
    def problem(self) -> str | None:
        frozen = time.monotonic() - self.newest.t > _STALE_S
        return self._failure or ("The camera has stopped sending. Check its cable." if frozen else None)

    def start(self) -> None:
        if not self._thread.ident:
            self.newest = Frame(self.newest.picture, time.monotonic())
            self._thread.start()

    def after(self, frame: Frame | None, timeout: float) -> Frame | None:
        with self._arrived:
            return self.newest if self._arrived.wait_for(lambda: self.newest is not frame, timeout) else None

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                picture = self.source.read()
            except BadInputError as error:
                self._failure = str(error)
                self._stop.wait(_RETRY_S)
                continue
            with self._arrived:
                self.newest, self._failure = Frame(picture, time.monotonic()), None
                self._arrived.notify_all()

    def close(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()
        self.source.close()
