"""From what people type for a camera, to the camera."""

from __future__ import annotations

import os
from pathlib import Path

from hardware.cameras.addresses import is_address, with_scheme
from hardware.cameras.devices import device_at, names_a_device
from hardware.cameras.film import Film
from hardware.cameras.images import Size
from hardware.cameras.live import LiveCamera
from hardware.cameras.usb import UsbCamera


def tidied(source: str) -> str:
    source = source.strip()
    is_file = os.path.isfile(source)  # noqa: PTH113 (Path.is_file raises on an address too long to be a name)
    return source if is_file else with_scheme(source)


def open_source(source: str, size_px: Size | None = None) -> LiveCamera | Film:
    """A number, a device, an address or a video file. Only a USB camera can be asked for a size."""
    source = tidied(source)
    if names_a_device(source):
        return UsbCamera(device_at(source), size_px)
    if is_address(source):
        # PyAV brings a second FFmpeg, which is slow to load and which macOS complains of, so it waits until needed.
        from hardware.cameras.streams import StreamCamera

        return StreamCamera(source)
    return Film(Path(source))
