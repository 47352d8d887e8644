"""Reads a camera on a thread that keeps only the newest frame."""

from __future__ import annotations

import logging
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from hardware.cameras.errors import DamagedImageError
from hardware.cameras.images import Image, Pixels
from hardware.cameras.live import LiveCamera
from tabletop.errors import BadInputError
from tabletop.shapes import Array

_RETRY_S = 1
_STALE_S = 3
_TIMED_FRAMES = 16  # enough to even out the bursts that Wi-Fi sends them in
_FEWEST_TIMED = 6

log = logging.getLogger(__name__)


class Source(Protocol):
    def read(self) -> Array:
        """Waits for the next frame, or raises BadInputError."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Frame:
    image: Image
    t: float
    settled: bool = False  # the camera itself has seen the table rest, as a phone does before it sends a still
    # A phone's small pictures of the seconds before it, with their times.
    glimpses: tuple[tuple[Array, float], ...] = field(default=(), compare=False)

    @property
    def picture(self) -> Array:
        """Decoded on first use, so this is where DamagedImageError is raised."""
        return self.image.picture


class Feed:
    """Frames queue up in a camera that is not read, so this reads all the time."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.newest = self._whole_frame()
        self._times: deque[float] = deque(maxlen=_TIMED_FRAMES)
        self._failure: str | None = None
        self._arrived, self._stop = threading.Condition(), threading.Event()
        self._thread: threading.Thread | None = None

    def _whole_frame(self) -> Frame:
        image = self.source.whole_image() if isinstance(self.source, LiveCamera) else Pixels(self.source.read())
        return Frame(image, time.monotonic())

    @property
    def problem(self) -> str | None:
        frozen = time.monotonic() - self.newest.t > _STALE_S
        return self._failure or ("The camera has stopped sending. Check its cable or Wi-Fi." if frozen else None)

    @property
    def hands(self) -> bool:
        """Whether the camera itself sees something moving over the table. Only a phone can tell."""
        return False

    @property
    def rate(self) -> float | None:
        """Frames a second, once enough have come to tell."""
        with self._arrived:
            if len(self._times) < _FEWEST_TIMED or self._times[-1] == self._times[0]:
                return None
            return (len(self._times) - 1) / (self._times[-1] - self._times[0])

    def picture(self) -> Array:
        """The newest that is whole."""
        frame, give_up = self.newest, time.monotonic() + _STALE_S
        while True:
            try:
                return frame.picture
            except DamagedImageError:
                if time.monotonic() > give_up:
                    raise
                frame = self.after(frame, _STALE_S) or frame

    def ask_again(self) -> None:
        """For a new picture, though nothing seems to have changed. Only a phone needs asking."""

    def start(self) -> None:
        if not self._thread:
            self.newest = Frame(self.newest.image, time.monotonic())
            self._stop.clear()
            self._times.clear()
            self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
            self._thread.start()

    def after(self, frame: Frame | None, timeout: float) -> Frame | None:
        with self._arrived:
            return self.newest if self._arrived.wait_for(lambda: self.newest is not frame, timeout) else None

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                image = self.source.receive() if isinstance(self.source, LiveCamera) else Pixels(self.source.read())
            except BadInputError as error:
                self._fail(str(error))
            except Exception:
                log.exception("Could not read the camera")
                self._fail("The camera failed, and is being tried again. The referee's log has the details.")
            else:
                if image:
                    self._publish(image)

    def _fail(self, why: str) -> None:
        with self._arrived:
            self._failure = why
            self._times.clear()
        self._stop.wait(_RETRY_S)

    def _publish(self, image: Image) -> None:
        with self._arrived:
            self.newest, self._failure = Frame(image, time.monotonic()), None
            self._times.append(self.newest.t)
            self._arrived.notify_all()

    def _halt(self) -> None:
        self._stop.set()
        if thread := self._thread:
            thread.join()
            self._thread = None

    @contextmanager
    def halted(self) -> Iterator[None]:
        """Lends the source to the calling thread. Afterwards the newest frame is one taken since."""
        was_running = self._thread is not None
        self._halt()
        try:
            yield
            self.newest = self._whole_frame()
        finally:
            if was_running:
                self.start()

    def close(self) -> None:
        self._halt()
        self.source.close()
