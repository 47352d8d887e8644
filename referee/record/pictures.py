"""Pictures of the table, kept as a whole one now and then and the patches that changed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import cv2
import numpy as np

from calibration.files import as_jpeg, from_stored
from referee.record.game_file import Patch
from tabletop.shapes import Array

_BLOCK_PX = 16
_CHANGE = 24
_WHOLE_EVERY = 40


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


class _OneCamera:
    def __init__(self, camera: int) -> None:
        self._camera = camera
        self._stored: Array | None = None
        self._since_whole = 0

    def patches(self, picture: Array) -> list[Patch]:
        self._since_whole += 1
        if self._stored is None or self._stored.shape != picture.shape or self._since_whole >= _WHOLE_EVERY:
            self._stored, self._since_whole = picture.copy(), 0
            return [Patch(True, 0, 0, as_jpeg(picture), self._camera)]
        changed = reduce(cv2.max, cv2.split(cv2.blur(cv2.absdiff(picture, self._stored), (3, 3)))) > _CHANGE
        rows, columns = (np.arange(0, side, _BLOCK_PX) for side in changed.shape)
        touched = np.logical_or.reduceat(np.logical_or.reduceat(changed, rows), columns, axis=1)
        blocks = cv2.dilate(touched.astype(np.uint8), np.ones((3, 3)))
        patches = []
        for x, y, width, height in (cv2.connectedComponentsWithStats(blocks)[2][1:, :4] * _BLOCK_PX).tolist():
            window = np.s_[y : y + height, x : x + width]
            self._stored[window] = picture[window]
            patches.append(Patch(False, x, y, as_jpeg(picture[window]), self._camera))
        return patches


def assembled(patches: Sequence[Patch]) -> Array | None:
    if not patches or not patches[0].jpeg:
        return None
    picture = from_stored(patches[0].jpeg)
    for patch in patches[1:]:
        part, room = from_stored(patch.jpeg), picture[patch.y :, patch.x :]
        room[: part.shape[0], : part.shape[1]] = part[: room.shape[0], : room.shape[1]]
    return picture
