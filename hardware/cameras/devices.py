"""Which cameras are plugged in. Their numbers change whenever one is added, so each is known by what it is."""

from __future__ import annotations

import platform
from dataclasses import dataclass
from pathlib import Path

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from hardware.cameras import macos
from hardware.cameras.errors import CameraError

FIRST_CAMERA = "0"
_LINUX_SOCKETS = Path("/dev/v4l/by-path")
_UNPLUGGED = "Plug it in, or choose another."


@dataclass(frozen=True)
class Device:
    name: str
    model: str  # its USB maker and product, or empty
    place: str  # the system's own name for it, which can change with the socket
    index: int  # OpenCV's number for it, when it was listed

    def is_like(self, other: Device) -> bool:
        return (self.name, self.model) == (other.name, other.model)


def backend() -> int:
    """The part of OpenCV that opens cameras here. Each numbers them in its own way."""
    return {"Windows": cv2.CAP_DSHOW, "Darwin": cv2.CAP_AVFOUNDATION}.get(platform.system(), cv2.CAP_V4L2)


def _place(path: str) -> str:
    """Linux hands out /dev/video0 and the like afresh each time, but also links to them by socket."""
    links = sorted(link for link in _LINUX_SOCKETS.glob("*") if link.resolve() == Path(path))
    return str(links[0]) if links else path


def plugged_in() -> list[Device]:
    """Nothing is opened, so no camera's light comes on."""
    if backend() == cv2.CAP_AVFOUNDATION:
        return [Device(*each, index) for index, each in enumerate(macos.cameras())]
    devices = []
    for each in sorted(enumerate_cameras(backend()), key=lambda each: each.index):
        model = f"{each.vid:04x}:{each.pid:04x}" if each.vid and each.pid else ""
        devices.append(Device(each.name, model, _place(each.path or ""), each.index))
    return devices


def get_permission(device: Device) -> None:
    """Only macOS asks the user, once for all cameras."""
    if backend() == cv2.CAP_AVFOUNDATION:
        macos.get_permission(device.name)


def names_a_device(source: str) -> bool:
    return source.isdecimal() or source.startswith("/dev/")


def device_at(source: str) -> Device:
    """By its number or its path under /dev, as things are now."""
    number = source if source.isdecimal() else Path(source).resolve().name.removeprefix("video")
    for device in plugged_in():
        if number.isdecimal() and device.index == int(number):
            return device
    raise CameraError(f"camera {source}", _UNPLUGGED)


def candidates(known: Device) -> list[Device]:
    """The cameras that could be one seen before: the one still in its socket, or else all that are like it."""
    alike = [device for device in plugged_in() if device.is_like(known)]
    return [device for device in alike if device.place == known.place] or alike


def found_again(known: Device) -> Device:
    match candidates(known):
        case [device]:
            return device
        case []:
            raise CameraError(known.name, _UNPLUGGED)
        case _:
            raise CameraError(known.name, "There are several like it, and it has changed socket. Choose it again.")
