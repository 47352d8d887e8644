"""What USB and network cameras have in common."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod

from hardware.cameras.errors import CameraError, DamagedImageError
from hardware.cameras.images import Image, Size
from tabletop.shapes import Array

_MOST_DAMAGED = 30  # frames in a row. One now and then is usual, on USB and Wi-Fi alike


class LiveCamera(ABC):
    """For one thread at a time. After a failure, the next read opens it again."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.format = ""  # such as MJPG, once it is open
        self._size_px: Size | None = None
        self._fingerprint = b""
        self._changed_at = 0.0
        self._damaged = 0

    @abstractmethod
    def _next(self) -> Image | None:
        """Opens the camera if need be, and waits for what it sends next."""

    @abstractmethod
    def close(self) -> None: ...

    def receive(self, decoded: bool = False) -> Image | None:
        """None if what came holds no picture, so that a long wait for one can be broken off."""
        try:
            image = self._next()
            if image:
                if decoded:
                    _ = image.picture
                self._check(image)
                self._damaged = 0
            return image
        except DamagedImageError:
            self._damaged += 1
            if self._damaged < _MOST_DAMAGED:
                return None
            self._damaged = 0
            self.close()
            raise
        except CameraError:
            self.close()
            raise

    def whole_image(self) -> Image:
        """The next one that can be decoded."""
        while True:
            if image := self.receive(decoded=True):
                return image

    def read(self) -> Array:
        return self.whole_image().picture

    def _check(self, image: Image) -> None:
        """Opening it again asks for the right size, and wakes a camera that repeats one frame."""
        self._size_px = self._size_px or image.size_px
        if self._size_px != image.size_px:
            sizes = (*self._size_px, *image.size_px)
            raise CameraError(self.name, "It has changed from {}x{} to {}x{} pixels. Set it back.".format(*sizes))
        fingerprint = image.fingerprint()
        if fingerprint != self._fingerprint:
            self._fingerprint, self._changed_at = fingerprint, time.monotonic()
        elif time.monotonic() > self._changed_at + image.may_repeat_s:
            raise CameraError(self.name, "Its picture has frozen. Unplug it and plug it in again, or restart its app.")
