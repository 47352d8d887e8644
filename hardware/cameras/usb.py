"""A USB or built-in camera."""

from __future__ import annotations

import time
from contextlib import closing

from hardware.cameras.capture import QUICK_START_S, Capture
from hardware.cameras.controls import Controls, Locks, brightness_of, ratio
from hardware.cameras.devices import Device, found_again
from hardware.cameras.images import Image, Size
from hardware.cameras.live import LiveCamera
from hardware.cameras.modes import best_mode
from tabletop.shapes import Array

_PREVIEW_PX = (640, 480)
_DARK_FRAMES = 4  # a camera's first frames are often black
_LIGHT_CHECK_S = 5
_OTHER_LIGHT = 1.6  # times brighter or darker, which is more than an arm or a shadow makes the whole picture


class UsbCamera(LiveCamera):
    """With no size, it takes its best mode. Its settings are left alone until `lock` is called."""

    def __init__(self, device: Device, size_px: Size | None) -> None:
        super().__init__(device.name)
        self.locks: Locks | None = None
        self.device, self._asked_px = device, size_px
        self._open: tuple[Capture, Controls] | None = None
        self._light_checked_at = 0.0
        self._light_was_other = False

    def _opened(self) -> tuple[Capture, Controls]:
        if not self._open:
            self.device = found_again(self.device)
            self._asked_px = self._asked_px or best_mode(self.device).size_px
            capture = Capture(self.device, self._asked_px)
            self._open, self.format = (capture, Controls(capture)), capture.format
            if self.locks:  # it was unplugged, and has forgotten them
                self.lock(self.locks.focus)
        return self._open

    def lock(self, focus: float | None = None) -> Locks:
        """Takes a few seconds. With no `focus`, the camera finds its own."""
        _, controls = self._opened()
        self.locks = controls.lock(focus)
        return self.locks

    def _next(self) -> Image:
        capture, controls = self._opened()
        image = capture.next()
        if controls.brightness and time.monotonic() > self._light_checked_at + _LIGHT_CHECK_S:
            # A locked exposure would not follow the dusk, or a lamp that is switched on.
            other = ratio(brightness_of(image.thumbnail()), controls.brightness) > _OTHER_LIGHT
            if other and self._light_was_other:
                controls.expose_again()
            self._light_checked_at, self._light_was_other = time.monotonic(), other
        return image

    def close(self) -> None:
        if self._open:
            (capture, controls), self._open = self._open, None
            with closing(capture):
                controls.restore()


def preview(device: Device) -> Array:
    """A small picture, which changes none of the camera's settings."""
    with closing(Capture(device, _PREVIEW_PX, QUICK_START_S)) as capture:
        for _ in range(_DARK_FRAMES):
            capture.skip()
        return capture.picture()
