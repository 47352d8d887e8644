"""A camera that players chose, and how it is known again when its number or address has changed."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from pydantic import FiniteFloat

from hardware.cameras import Film, open_source
from hardware.cameras.devices import Device, candidates, device_at, names_a_device
from hardware.cameras.errors import CameraError
from hardware.cameras.images import Size
from hardware.cameras.live import LiveCamera
from hardware.cameras.sources import tidied
from hardware.cameras.usb import UsbCamera


@dataclass(frozen=True)
class ChosenCamera:
    source: str  # as it was given
    device: Device | None = None  # once it is known, it is this that is opened, and not the number in `source`
    size_px: Size | None = None

    @classmethod
    def named(cls, source: str) -> ChosenCamera:
        camera = cls(tidied(source))
        with suppress(CameraError):  # it may be plugged in later, and opening it says so
            camera = camera.identified()
        return camera

    def identified(self) -> ChosenCamera:
        if self.device or not names_a_device(self.source):
            return self
        return replace(self, device=device_at(self.source))

    def is_on(self, device: Device) -> bool:
        """Whether it is this one, of those plugged in now."""
        return candidates(self.device) == [device] if self.device else self.source == str(device.index)

    def is_same_as(self, earlier: ChosenCamera) -> bool:
        if not earlier.device:
            return self.source == earlier.source
        if not (self.device and self.device.is_like(earlier.device)):
            return False
        # One of the same make is taken for it, unless it is itself still plugged in elsewhere.
        still_there = any(each.place == earlier.device.place for each in candidates(earlier.device))
        return self.device.place == earlier.device.place or not still_there

    def open(self, size_px: Size | None) -> LiveCamera | Film:
        return UsbCamera(self.device, size_px or self.size_px) if self.device else open_source(self.source)


@dataclass(frozen=True)
class CalibratedCamera:
    camera: ChosenCamera
    focus: FiniteFloat | None = None  # where its lens stood
