"""A phone sends a still only when the table has changed, and a heartbeat between. This makes a feed of them.

While hands are at work it also sends glimpses: small pictures that show how dice came to lie where they do."""

from __future__ import annotations

import math
import secrets
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

from hardware.cameras.errors import CameraError, DamagedImageError
from hardware.cameras.feed import Feed, Frame
from hardware.cameras.images import Image, Jpeg
from tabletop.errors import BadInputError
from tabletop.shapes import Array

Doing = Literal["resting", "moving", "carried", "walking", "hidden", "turned", "blocked"]

MOST_STILL_BYTES = 8 * 2**20  # a noisy 4K picture takes about three
MOST_STILL_PIXELS = 4096 * 3072
MOST_GLIMPSE_BYTES = 2**18  # one of a busy mat takes about a third of this
_MOST_GLIMPSE_PIXELS = 400_000
_KEPT_GLIMPSES = 24  # about four seconds of them, and a still comes every two while hands stay at work
_LEAST_SIDE_PX = 240
_SILENT_S = 4  # a heartbeat comes every second, but waits behind a still on slow Wi-Fi
_REPEAT_S = 0.1
_NOT_YET = "Scan the camera code with it, or unlock it if its camera page is open."
_SILENT = "Check that it is unlocked, on the same Wi-Fi, and showing its camera page."
_TROUBLES: dict[Doing, str] = {
    "carried": "It has been picked up. Stand it where it was.",
    "walking": "It is being walked round the table.",
    "hidden": "Its screen is locked, or another app is in front. Go back to its camera page.",
    "turned": "It has been turned. Stand it the way it was.",
    "blocked": "Its camera has not started. Look at its screen.",
}


class Still(Jpeg):
    """A whole JPEG of a sane size. A small file can hold a vast picture, so that is checked before it is decoded."""

    def __init__(self, content: bytes, most_pixels: int = MOST_STILL_PIXELS) -> None:
        super().__init__(content)
        width, height = self.size_px
        if width * height > most_pixels or min(width, height) < _LEAST_SIDE_PX:
            raise BadInputError(
                f"A picture of {width}x{height} cannot be used. It must be at least {_LEAST_SIDE_PX} pixels each way, "
                f"and at most {most_pixels:,} in all."
            )
        if not content.endswith(b"\xff\xd9"):  # the decoder would fill the rest in with grey
            raise DamagedImageError
        self._thumbnail: Array | None = None

    def thumbnail(self) -> Array:
        """It is kept, since a still is offered again and again."""
        if self._thumbnail is None:
            self._thumbnail = super().thumbnail()
        return self._thumbnail


class _NoPicture(Image):
    """What a phone has sent before its first still."""

    size_px = (0, 0)

    def __init__(self, sender: _Sender) -> None:
        self._sender = sender

    def _decoded(self) -> Array:
        raise CameraError(self._sender.name, _NOT_YET)

    def thumbnail(self) -> Array:
        return self._decoded()

    def fingerprint(self) -> bytes:
        return b""


class _Sender:
    """The source of a phone's feed. There is nothing to open or close, and the phone decides when to send."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.image: Image = _NoPicture(self)

    def read(self) -> Array:
        return self.image.picture

    def close(self) -> None: ...


class PhoneFeed(Feed):
    """While the phone says that nothing has changed, its last still is repeated, as a webcam would repeat the table."""

    source: _Sender

    def __init__(self, name: str) -> None:
        self._doing: Doing = "blocked"
        self._heard_at: float | None = None
        self._receipt: str | None = None  # for the newest still
        self._shows_it = False  # whether that is the still which the phone compares its picture with
        self._is_asked_again = False
        self._glimpses: deque[tuple[Array, float]] = deque(maxlen=_KEPT_GLIMPSES)
        super().__init__(_Sender(name))

    def _whole_frame(self) -> Frame:
        return Frame(self.source.image, time.monotonic())

    @property
    def silent_s(self) -> float:
        return float("inf") if self._heard_at is None else time.monotonic() - self._heard_at

    @property
    def is_open(self) -> bool:
        """Whether its camera page is on its screen."""
        return self.silent_s < _SILENT_S and self._doing != "hidden"

    @property
    def problem(self) -> str | None:
        if self._heard_at is None:
            advice = _NOT_YET
        elif self.silent_s > _SILENT_S and self._doing != "hidden":
            advice = _SILENT
        else:
            advice = _TROUBLES.get(self._doing) or ("" if self._receipt else "Hold it still for a moment.")
        return str(CameraError(self.source.name, advice)) if advice else None

    @property
    def hands(self) -> bool:
        return self._doing == "moving" and self.is_open

    @property
    def wants_still(self) -> bool:
        """When it is asked again, after a restart, or if a still or its receipt was lost on the way."""
        return self._is_asked_again or not self._shows_it

    def ask_again(self) -> None:
        self._is_asked_again = True

    def hear(self, doing: Doing, receipt: str | None = None) -> None:
        """A heartbeat, with the receipt for the last still that the phone sent."""
        with self._arrived:
            self._doing, self._heard_at = doing, time.monotonic()
            self._shows_it = receipt is not None and receipt == self._receipt
            self._arrived.notify_all()

    def take_glimpse(self, jpeg: bytes, age_s: float) -> None:
        """It is handed on with the next still. They come in order, though the Wi-Fi delays some more than others."""
        picture = Still(jpeg, _MOST_GLIMPSE_PIXELS).picture
        with self._arrived:
            last_at = self._glimpses[-1][1] if self._glimpses else -math.inf
            self._glimpses.append((picture, max(time.monotonic() - age_s, math.nextafter(last_at, math.inf))))

    def take(self, still: Still, settled: bool) -> str:
        """Gives its receipt. If it is not `settled`, something is still moving over part of the table."""
        _ = still.picture  # a damaged one is refused now, while the phone can send another
        with self._arrived:
            self.source.image, self._receipt, self._is_asked_again = still, secrets.token_hex(4), False
            self.newest = Frame(still, time.monotonic(), settled, tuple(self._glimpses))
            self.hear("resting" if settled else "moving", self._receipt)
            return self._receipt

    def after(self, frame: Frame | None, timeout: float) -> Frame | None:
        give_up = time.monotonic() + timeout
        with self._arrived:
            while True:
                now = time.monotonic()
                if self._is_unchanged() and now >= self.newest.t + _REPEAT_S and frame in (None, self.newest):
                    self.newest = replace(self.newest, t=now, settled=True)
                if self._receipt and self.newest is not frame:
                    return self.newest
                if now >= give_up:
                    return None
                self._arrived.wait(min(give_up - now, _REPEAT_S))

    def _is_unchanged(self) -> bool:
        return self._doing == "resting" and self._shows_it and self.is_open

    def start(self) -> None:
        """It needs no thread, since the web server hands it the stills."""

    @contextmanager
    def halted(self) -> Iterator[None]:
        yield
