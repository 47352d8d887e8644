"""Matches a camera to the mains frequency, so that lamps do not flicker in it. Only Linux offers the setting."""

from __future__ import annotations

import struct
from contextlib import suppress
from pathlib import Path

import numpy as np

from hardware.cameras.capture import Capture

# From linux/videodev2.h. OpenCV has no property for it.
_GET_CONTROL, _SET_CONTROL = 0xC008561B, 0xC008561C
_POWER_LINE_FREQUENCY = 0x00980918
_50_HZ, _60_HZ = 1, 2
_CONTROL = struct.Struct("Ii")

_QUEUED_FRAMES = 5  # were taken before a setting changed
_FRAMES = 6
_STEP_PX = 8
_NOTICEABLE = 0.005  # of a row's brightness; noise alone gives about a fifth of it
_MUCH_LESS = 0.5


class Mains:
    """Nobody need know their frequency: the setting is changed only if the picture flickers less for it."""

    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._found: int | None = None

    def _control(self, request: int, value: int = 0) -> int:
        import fcntl  # which Windows lacks

        with Path(f"/dev/video{self._capture.device.index}").open("rb", buffering=0) as device:
            answer = fcntl.ioctl(device, request, _CONTROL.pack(_POWER_LINE_FREQUENCY, value))
        return int(_CONTROL.unpack(answer)[1])

    def _flicker(self) -> float:
        """The sensor is read row by row, so flicker shows as bands that roll from frame to frame."""
        for _ in range(_QUEUED_FRAMES):
            self._capture.skip()
        rows = np.array([self._capture.picture()[::_STEP_PX, ::_STEP_PX].mean(axis=(1, 2)) for _ in range(_FRAMES)])
        return float(np.median(rows.std(axis=0) / (rows.mean(axis=0) + 1)))

    def match(self) -> bool:
        """False if the camera has no such setting."""
        try:
            found = best = self._control(_GET_CONTROL)
            least = self._flicker()
            if least < _NOTICEABLE:
                return True
            self._found = found if self._found is None else self._found
            for setting in sorted({_50_HZ, _60_HZ} - {found}):
                self._control(_SET_CONTROL, setting)
                if (flicker := self._flicker()) < _MUCH_LESS * least:
                    best, least = setting, flicker
            self._control(_SET_CONTROL, best)
        except OSError:
            return False
        return True

    def restore(self) -> None:
        if self._found is not None:
            with suppress(OSError):  # it has been unplugged, and has forgotten the setting by itself
                self._control(_SET_CONTROL, self._found)
