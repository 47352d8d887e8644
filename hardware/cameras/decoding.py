"""Decodes a video file past any damage. This takes PyAV: OpenCV cannot tell damage from the end, and passes off
patched-up frames as whole ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter

from calibration.turning import Tagged
from tabletop.errors import BadInputError

_GAP_S = 1  # with no picture, beyond one frame's time. Phones drop a few frames, and sound runs on, but by less
_MOST_FAILED_READS = 100  # in a row. After that nothing more will come of the file


class Decoder:
    """`on_gap` is given the start and the end, in seconds, of each stretch that is left out."""

    def __init__(self, path: Path, on_gap: Callable[[float, float], None]) -> None:
        self._on_gap, self._colours = on_gap, VideoReformatter()
        self._unreadable = BadInputError(
            f"{path} is not a video that can be read. If it was cut short, copy it again; or save it as MP4 (H.264)."
        )
        try:
            self._container = av.open(str(path.resolve()), "r", metadata_errors="replace")
        except (av.FFmpegError, OSError) as error:
            raise self._unreadable from error
        if not ((videos := self._container.streams.video) and videos[0].codec_context):
            self.close()
            raise self._unreadable
        self._stream = stream = videos[0]
        # H.264 does not mark a frame as damaged if threads share it, nor always if another thread puts it in order.
        is_reordered = stream.codec_context.name == "h264" and stream.codec_context.has_b_frames
        stream.thread_type = "NONE" if is_reordered else "FRAME"
        if stream.codec_context.name == "mjpeg":  # which never marks one, but can be made to fail on it
            stream.codec_context.options = {"err_detect": "explode"}
        self.interval_s = 1 / max(float(stream.average_rate or stream.guessed_rate or 1), 1)
        self._start_s = float((stream.start_time or 0) * (stream.time_base or 0))
        own_s = float((stream.duration or 0) * (stream.time_base or 0))
        self.length_s = own_s or (self._container.duration or 0) / av.time_base  # 0 if the file does not say

    def _packets(self) -> Iterator[av.Packet[av.VideoStream] | None]:
        """None stands for a part of the file that cannot be read."""
        failed = 0
        while failed < _MOST_FAILED_READS:
            try:
                for packet in self._container.demux(self._stream):
                    failed = 0
                    yield None if packet.is_corrupt else packet
                return
            except av.FFmpegError:
                failed += 1
                yield None

    def _whole_frames(self) -> Iterator[av.VideoFrame | None]:
        """None stands for damage. Each frame builds on the last, so none is whole again until the next keyframe."""
        damaged = False
        for packet in self._packets():
            if damaged and not (packet and packet.is_keyframe):
                continue
            try:
                frames = None if packet is None else packet.decode()
            except av.FFmpegError:
                frames = None
            if damaged := frames is None or any(frame.is_corrupt for frame in frames):
                self._stream.codec_context.flush_buffers()
                yield None
            else:
                yield from frames or ()

    def _coloured(self, frame: av.VideoFrame) -> Tagged:
        return Tagged(self._colours.reformat(frame, format="bgr24").to_ndarray(), round(frame.rotation / 90) % 4)

    def pictures(self) -> Iterator[tuple[float, Callable[[], Tagged]]]:
        """The time of each whole picture, and a call that gives it. There is at least one, or the file is refused."""
        t, damaged = None, False
        due = 0.0  # when the next should come
        for frame in self._whole_frames():
            if frame is None:
                damaged = True
                continue
            stamp = due if frame.pts is None else frame.time - self._start_s  # phones vary their frame rate
            t = stamp if t is None or stamp > t else due
            if t > due + (self.interval_s / 2 if damaged else _GAP_S):
                self._on_gap(due, t)
            due, damaged = t + self.interval_s, False
            yield t, partial(self._coloured, frame)
        if t is None:
            raise self._unreadable
        if damaged or self.length_s > due + _GAP_S:
            self._on_gap(due, max(self.length_s, due))

    def close(self) -> None:
        self._container.close()
