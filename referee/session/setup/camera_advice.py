"""What is wrong with the camera itself, as against how it sees the table. No advice names the camera."""

from __future__ import annotations

import cv2

from hardware.cameras import Feed
from hardware.cameras.controls import FOCUS, MAINS
from hardware.cameras.devices import backend
from hardware.cameras.live import LiveCamera
from hardware.cameras.modes import LEAST_RATE, Mode
from hardware.cameras.usb import UsbCamera
from vision.advice import Advice

_WATCHED = "The referee says so if the focus changes during a game."


def _speed(camera: LiveCamera, feed: Feed, names_format: bool) -> Advice:
    if (rate := feed.rate) is None:
        return Advice("Frame rate", None, "It is being timed.")
    mode = Mode(feed.newest.image.size_px, camera.format if names_format else "", round(rate))
    if rate >= LEAST_RATE:
        return Advice("Frame rate", True, f"{mode}.")
    link = "plug it in without a hub" if isinstance(camera, UsbCamera) else "move it nearer the router"
    return Advice("Frame rate", False, f"{mode}, so rulings will lag. Add light, {link}, or choose a smaller size.")


def _locks(camera: LiveCamera) -> Advice:
    topic = "Locked settings"
    if not isinstance(camera, UsbCamera):
        return Advice(topic, None, f"Lock focus and exposure in the camera's own app. {_WATCHED}")
    if backend() == cv2.CAP_AVFOUNDATION:
        return Advice(topic, None, f"On macOS the referee cannot lock the focus. Use the maker's app. {_WATCHED}")
    if not camera.locks:
        return Advice(topic, None, "Focus, exposure and white balance will be locked once the camera is in place.")
    held = camera.locks.held
    text = f"Locked: {', '.join(held) or 'nothing'}."
    if FOCUS not in held:
        text += f" If the camera has autofocus, turn it off in the maker's app. {_WATCHED}"
    if MAINS not in held:
        text += " If lamps flicker in the picture, set 50 or 60 Hz in the maker's app."
    return Advice(topic, True if FOCUS in held else None, text)


def camera_advice(feed: Feed, names_format: bool = True) -> list[Advice]:
    """A picture's format helps in a report of a fault, and means nothing to a player."""
    camera = feed.source
    return [_speed(camera, feed, names_format), _locks(camera)] if isinstance(camera, LiveCamera) else []
