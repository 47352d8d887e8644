"""Pictures as they arrive from a camera. Most are never looked at, so none is decoded until it is asked for."""

from __future__ import annotations

import io
from abc import ABC, abstractmethod

import cv2
import numpy as np
import PIL.Image
from PIL.JpegImagePlugin import JpegImageFile

from hardware.cameras.errors import DamagedImageError
from tabletop.shapes import Array

# Pillow only reads headers here. The limits on a picture's size are the referee's own, whose messages name that size.
PIL.Image.MAX_IMAGE_PIXELS = None

Size = tuple[int, int]

THUMBNAIL_SCALE = 8  # JPEG keeps the mean of each 8 by 8 block, so this size is the cheapest to decode
_JPEG_START = b"\xff\xd8"
FINGERPRINT_STEP = 16  # sensor noise changes every part of a live picture, so a sparse sample tells two apart


class Image(ABC):
    size_px: Size
    may_repeat_s = 10.0  # before the camera counts as frozen: some repeat a frame while nothing moves
    _picture: Array | None = None

    @property
    def picture(self) -> Array:
        """At full size, in BGR."""
        if self._picture is None:
            self._picture = self._decoded()
        return self._picture

    @property
    def thumbnail_size_px(self) -> Size:
        width, height = self.size_px
        return max(width // THUMBNAIL_SCALE, 1), max(height // THUMBNAIL_SCALE, 1)

    @abstractmethod
    def _decoded(self) -> Array: ...

    @abstractmethod
    def thumbnail(self) -> Array: ...

    @abstractmethod
    def fingerprint(self) -> bytes:
        """The same for two images only if the camera sent one picture twice."""


class Pixels(Image):
    """An image that came already decoded."""

    def __init__(self, pixels: Array) -> None:
        self._pixels = pixels
        self.size_px = (pixels.shape[1], pixels.shape[0])

    def _decoded(self) -> Array:
        return self._pixels

    def thumbnail(self) -> Array:
        return cv2.resize(self._pixels, self.thumbnail_size_px, interpolation=cv2.INTER_AREA)

    def fingerprint(self) -> bytes:
        return self._pixels[::FINGERPRINT_STEP, ::FINGERPRINT_STEP].tobytes()


class Jpeg(Image):
    def __init__(self, content: bytes) -> None:
        self._content = content[max(content.find(_JPEG_START), 0) :]  # some streams put a blank line before it
        try:
            self.size_px = JpegImageFile(io.BytesIO(self._content)).size  # which reads the header alone
        except (OSError, SyntaxError) as error:
            raise DamagedImageError from error

    def _decoded(self, mode: int = cv2.IMREAD_COLOR) -> Array:
        # A phone that lies flat cannot tell which way up it is, and the calibration is for one way only.
        try:
            picture = cv2.imdecode(np.frombuffer(self._content, np.uint8), mode | cv2.IMREAD_IGNORE_ORIENTATION)
        except cv2.error as error:  # a garbled header can claim a vast picture
            raise DamagedImageError from error
        if picture is None:
            raise DamagedImageError
        return picture

    def thumbnail(self) -> Array:
        return self._decoded(cv2.IMREAD_REDUCED_COLOR_8)

    def fingerprint(self) -> bytes:
        return self._content
