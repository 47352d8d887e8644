"""Pictures of the table, kept as a whole one now and then, and between those the blocks that changed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import cv2
import numpy as np

from calibration.files import from_stored
from referee.record.rows import Patch
from tabletop.errors import BadInputError
from tabletop.shapes import Array

_BLOCK_PX = 16  # JPEG codes each square of this size by itself, so a strip of them loses nothing at the joins
_CHANGE = 24  # of 255: more than a camera's noise
_FAINT_CHANGE = 10  # counts only beside a plain one, as a model's shadow or a part of it that matches the mat does
_QUALITY = 80
# To show a step quickly, no more is decoded after a whole picture than two pictures' worth of blocks, or 300 strips.
_MOST_PICTURES, _MOST_STRIPS = 2, 300
_MOST_BLOCKS = 4000  # in a strip, since a JPEG is at most 65,500 pixels wide
_PLACE = np.dtype("<u2")  # of a block's row, and of its column


class Patcher:
    """Turns each camera's pictures into what the game file keeps of them."""

    def __init__(self) -> None:
        self._cameras: dict[int, _OneCamera] = {}

    def patches(self, pictures: Mapping[int, Array]) -> list[Patch]:
        return [
            patch
            for camera, picture in pictures.items()
            for patch in self._cameras.setdefault(camera, _OneCamera(camera)).patches(picture)
        ]

    def dropped(self, cameras: Iterable[int]) -> list[Patch]:
        """Marks pictures that could not be kept, so that older ones are not shown as this step's."""
        marks = [Patch(True, 0, 0, b"", camera) for camera in cameras]
        for mark in marks:
            self._cameras.pop(mark.camera, None)
        return marks


def _padded(picture: Array) -> Array:
    """A copy, made up to a whole number of blocks."""
    below, beside = (-side % _BLOCK_PX for side in picture.shape[:2])
    return cv2.copyMakeBorder(picture, 0, below, 0, beside, cv2.BORDER_REPLICATE)


def _in_blocks(padded: Array) -> Array:
    """The same pixels, by a block's row and column and then by the row and column within it."""
    rows, columns = (side // _BLOCK_PX for side in padded.shape[:2])
    return padded.reshape(rows, _BLOCK_PX, columns, _BLOCK_PX, -1).swapaxes(1, 2)


def _changed_blocks(padded: Array, stored: Array) -> Array:
    """The row and column of each."""
    difference = cv2.blur(cv2.absdiff(padded, stored), (3, 3))
    of_each_strip = difference.reshape(-1, _BLOCK_PX, difference[0].size).max(axis=1)
    most = of_each_strip.reshape(*_in_blocks(padded).shape[:2], -1).max(axis=2)
    beside_a_change = cv2.dilate(most, np.ones((3, 3))) > _CHANGE
    return np.argwhere(beside_a_change & (most > _FAINT_CHANGE))


def _jpeg(picture: Array) -> bytes:
    settings = (cv2.IMWRITE_JPEG_QUALITY, _QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1)
    return cv2.imencode(".jpg", picture, settings)[1].tobytes()


class _OneCamera:
    def __init__(self, camera: int) -> None:
        self._camera = camera
        self._stored: Array | None = None
        self._size: tuple[int, ...] = ()
        self._strips = self._blocks = 0  # since the last whole picture

    def patches(self, picture: Array) -> list[Patch]:
        padded = _padded(picture)
        if self._stored is None or self._size != picture.shape:
            return [self._whole(picture)]
        places, blocks = _changed_blocks(padded, self._stored), _in_blocks(padded)
        if not len(places):
            return []
        self._strips, self._blocks = self._strips + 1, self._blocks + len(places)
        in_all = blocks.shape[0] * blocks.shape[1]
        is_slow_to_show = self._strips > _MOST_STRIPS or self._blocks > _MOST_PICTURES * in_all
        if is_slow_to_show or len(places) > min(in_all / 2, _MOST_BLOCKS):
            return [self._whole(picture)]
        _in_blocks(self._stored)[*places.T] = changed = blocks[*places.T]
        strip = changed.swapaxes(0, 1).reshape(_BLOCK_PX, len(places) * _BLOCK_PX, -1)
        return [Patch(False, 0, 0, _jpeg(strip), self._camera, places.astype(_PLACE).tobytes())]

    def _whole(self, picture: Array) -> Patch:
        self._stored, self._size = _padded(picture), picture.shape
        self._strips = self._blocks = 0
        return Patch(True, 0, 0, _jpeg(picture), self._camera)


def _paste(patch: Patch, padded: Array) -> None:
    part = from_stored(patch.jpeg)
    if patch.blocks is None:
        room = padded[patch.y :, patch.x :]
        room[: part.shape[0], : part.shape[1]] = part[: room.shape[0], : room.shape[1]]
        return
    try:
        places = np.frombuffer(patch.blocks, _PLACE).reshape(-1, 2)
        _in_blocks(padded)[*places.T] = _in_blocks(part)[0]
    except (ValueError, IndexError) as error:
        raise BadInputError("A picture in the game file is damaged.") from error


def assembled(patches: Sequence[Patch]) -> Array | None:
    if not patches or not patches[0].jpeg:
        return None
    height, width, _ = (whole := from_stored(patches[0].jpeg)).shape
    padded = _padded(whole)
    for patch in patches[1:]:
        _paste(patch, padded)
    return np.ascontiguousarray(padded[:height, :width])
