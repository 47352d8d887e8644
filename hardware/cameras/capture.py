"""One USB camera, open at one size."""

from __future__ import annotations

import time

import cv2

from hardware.cameras.devices import Device, backend, get_permission
from hardware.cameras.errors import CameraError, DamagedImageError
from hardware.cameras.images import Image, Jpeg, Pixels, Size
from tabletop.shapes import Array

_MJPG = cv2.VideoWriter.fourcc(*"MJPG")
_MOST_DAMAGED = 10  # frames in a row; a camera's first few often are
START_S = 15  # for the first frame: a camera may have to wake, and find its exposure
QUICK_START_S = 4  # where several are tried in turn, and a dead one must not hold up the rest
_SILENCE_S = 5  # for each frame after that
_MOST_FAILED_READS = 20  # one that is unplugged fails at once, and is not worth the wait
_BUSY = "Plug it in, and close other programs that use it."
_ADVICE = {
    cv2.CAP_DSHOW: f"{_BUSY} In Settings > Privacy & security > Camera, let desktop apps use it.",
    cv2.CAP_V4L2: f"{_BUSY} You may need to join the video group.",
    cv2.CAP_AVFOUNDATION: _BUSY,
}


class Capture:
    """The camera gives the size nearest to the one asked for, so trust only the frames."""

    def __init__(self, device: Device, size_px: Size, start_s: float = START_S) -> None:
        self.device, self.backend, self._patience_s = device, backend(), start_s
        get_permission(device)
        self.opencv = cv2.VideoCapture(device.index, self.backend)
        if not self.opencv.isOpened():
            raise CameraError(device.name, _ADVICE[self.backend])
        # USB is too slow for large uncompressed frames. V4L2 wants the format first; DirectShow forgets it with a size.
        self.opencv.set(cv2.CAP_PROP_FOURCC, _MJPG)
        self.opencv.set(cv2.CAP_PROP_FRAME_WIDTH, size_px[0])
        self.opencv.set(cv2.CAP_PROP_FRAME_HEIGHT, size_px[1])
        self.opencv.set(cv2.CAP_PROP_FOURCC, _MJPG)
        # Only V4L2 can hand frames over as the camera compressed them.
        can_be_raw = self.backend == cv2.CAP_V4L2 and self.format == "MJPG"
        self._raw = can_be_raw and self.opencv.set(cv2.CAP_PROP_CONVERT_RGB, 0)

    @property
    def format(self) -> str:
        """Such as MJPG or YUY2. It is empty where the system does not say, as on macOS."""
        code = (int(self.opencv.get(cv2.CAP_PROP_FOURCC)) % 2**32).to_bytes(4, "little").strip()
        return code.decode() if code.isalnum() else ""

    def _read(self) -> Array:
        """DirectShow and AVFoundation give up on a frame after a second, so one failure means little."""
        give_up = time.monotonic() + self._patience_s
        for _ in range(_MOST_FAILED_READS):
            arrived, frame = self.opencv.read()
            if arrived:
                self._patience_s = _SILENCE_S
                return frame
            if time.monotonic() > give_up:
                break
        raise CameraError(self.device.name, _ADVICE[self.backend])

    def next(self) -> Image:
        frame = self._read()
        if self._raw:
            return Jpeg(frame.tobytes())
        return Pixels(frame if frame.ndim == 3 else cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR))

    def picture(self) -> Array:
        for _ in range(_MOST_DAMAGED):
            try:
                return self.next().picture
            except DamagedImageError:
                continue
        raise DamagedImageError

    def skip(self) -> None:
        """Lets one frame go by, as cheaply as can be."""
        self._read()

    def close(self) -> None:
        self.opencv.release()
