"""Network cameras, through PyAV. OpenCV would decode every frame, and for Intel Macs it is built with no streams."""

from __future__ import annotations

import time
from collections.abc import Iterator

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from hardware.cameras.addresses import without_secrets
from hardware.cameras.errors import CameraError
from hardware.cameras.images import FINGERPRINT_STEP, Image, Jpeg
from hardware.cameras.live import LiveCamera
from tabletop.shapes import Array

_START_S = 20  # of silence at first: a phone's app may wake its camera only when someone connects
_SILENCE_S = 5  # with nothing at all arriving, once it has begun
_STUDY_S = 10  # with no keyframe to go by, FFmpeg studies some 30 frames before it gives up on knowing their size
_KEYFRAME_S = 25  # H.264 shows nothing until its next keyframe, and phones send those up to 10 s apart
_OPTIONS = {
    "rtsp_transport": "tcp",  # UDP drops parts of large frames on Wi-Fi
    "analyzeduration": "100000",  # microseconds, in place of several seconds in which frames would only queue up
    "fpsprobesize": "0",
}
_UNREACHABLE = "Check the address, and that the camera is streaming."
_NOT_VIDEO = "That address is not a video stream. A phone's app shows the right one, which often ends in /video."
_PASSWORD = "It wants a name and password. Give them in the address, like http://name:password@192.168.1.20/video."


class _VideoImage(Image):
    """Each frame of H.264 builds on the last and must be decoded, but turning it into BGR can wait."""

    may_repeat_s = _KEYFRAME_S  # a still table can look exactly the same until the next keyframe

    def __init__(self, frame: av.VideoFrame) -> None:
        self._frame = frame
        self.size_px = (frame.width, frame.height)

    def _decoded(self) -> Array:
        return np.ascontiguousarray(VideoReformatter().reformat(self._frame, format="bgr24").to_ndarray())

    def thumbnail(self) -> Array:
        small = VideoReformatter().reformat(self._frame, *self.thumbnail_size_px, "bgr24", interpolation="AREA")
        return np.ascontiguousarray(small.to_ndarray())

    def fingerprint(self) -> bytes:
        plane = self._frame.planes[0]
        rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
        return rows[::FINGERPRINT_STEP, : plane.width : FINGERPRINT_STEP].tobytes()


class StreamCamera(LiveCamera):
    def __init__(self, address: str) -> None:
        super().__init__(without_secrets(address))
        self._address = address
        self._container: InputContainer | None = None
        self._packets: Iterator[av.Packet[av.VideoStream]] = iter(())
        self._pictured_at = 0.0
        self._start_s: float = _START_S

    def _open(self) -> None:
        began, options = time.monotonic(), {**_OPTIONS, "rw_timeout": str(round(self._start_s * 10**6))}
        patience_s = (self._start_s + _STUDY_S, _SILENCE_S)
        self._container = av.open(self._address, "r", options=options, timeout=patience_s, metadata_errors="replace")
        # Closing the referee waits for any try to open it again, so those get little longer than it has needed.
        self._start_s = min(time.monotonic() - began + _SILENCE_S, _START_S)
        videos = self._container.streams.video
        if not (videos and videos[0].codec_context):
            raise CameraError(self.name, _NOT_VIDEO)
        self.format = videos[0].codec_context.name
        self._packets, self._pictured_at = self._container.demux(videos[0]), time.monotonic()

    def _next_packet(self) -> av.Packet[av.VideoStream]:
        # FFmpeg's errors quote the address, password and all, so they are not passed on.
        try:
            if not self._container:
                self._open()
            return next(self._packets)
        except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
            raise CameraError(self.name, _PASSWORD) from None
        except (av.FFmpegError, OSError, StopIteration) as error:
            not_video = not self._container and isinstance(error, av.InvalidDataError | av.HTTPNotFoundError)
            raise CameraError(self.name, _NOT_VIDEO if not_video else _UNREACHABLE) from None

    def _next(self) -> Image | None:
        packet = self._next_packet()
        if self.format == "mjpeg":
            return Jpeg(bytes(packet))
        try:
            frames = packet.decode()
        except av.FFmpegError:  # as all that comes before the first keyframe may be
            frames = []
        if frames:
            self._pictured_at = time.monotonic()
            return _VideoImage(frames[-1])
        if time.monotonic() > self._pictured_at + _KEYFRAME_S:
            raise CameraError(self.name, "It sends no keyframes. Set it to send one every second, or to MJPEG.")
        return None

    def close(self) -> None:
        if container := self._container:
            self._container, self._packets = None, iter(())
            container.close()
