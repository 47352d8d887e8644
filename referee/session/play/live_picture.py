"""One picture of the table from above. Each part is the nearest camera's, in which things lean the least."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.files import as_jpeg
from hardware.cameras import Frame
from tabletop.shapes import Array
from vision.overhead import Overhead, cropped, from_cells
from vision.register.motion import exposed_like

_OUT_OF_VIEW = 100  # a lean that is worse than any camera's that has the place in its picture


@dataclass(frozen=True)
class _Flattened:
    frame: Frame
    overhead: Overhead
    picture: Array


def _leans(overhead: Overhead) -> Array:
    """For each cell, how far a thing there leans for its height."""
    *foot, height = overhead.camera.eye_mm
    cells = np.dstack([*np.indices(overhead.in_view.shape)[::-1]])
    return np.where(overhead.in_view, np.linalg.norm(from_cells(cells) - foot, axis=2) / height, _OUT_OF_VIEW)


def _stitched(views: Sequence[_Flattened]) -> Array:
    first, size_mm = views[0].picture, views[0].overhead.size_mm
    if len(views) == 1:
        return first
    best = np.argmin([_leans(view.overhead) for view in views], axis=0).astype(np.uint8)
    best = cropped(cv2.resize(best, views[0].overhead.shape[::-1], interpolation=cv2.INTER_NEAREST), size_mm)
    whole = first.copy()
    for index, view in enumerate(views[1:], 1):
        cv2.copyTo(exposed_like(view.picture, first), (best == index).view(np.uint8), whole)
    return whole


class LivePicture:
    """It is drawn only when it is asked for, and only from frames that are new."""

    def __init__(self) -> None:
        self._drawn: tuple[list[_Flattened], bytes] = ([], b"")

    def of(self, views: Sequence[tuple[Frame, Overhead]]) -> bytes:
        """As a JPEG. With no views, it stays as it was."""
        before, jpeg = self._drawn
        now = [
            next((each for each in before if each.frame is frame), None)
            or _Flattened(frame, overhead, cropped(overhead.picture(frame.picture), overhead.size_mm))
            for frame, overhead in views
        ]
        if now and [*map(id, now)] != [*map(id, before)]:
            self._drawn = (now, jpeg := as_jpeg(_stitched(now)))
        return jpeg
