"""One picture of the table from above. Each part is the nearest camera's, in which things lean the least."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from calibration.camera import Triple
from calibration.files import as_jpeg
from hardware.cameras.images import Image
from tabletop.shapes import Array
from vision.overhead import Overhead, cropped
from vision.register.motion import exposed_like

_STEP_MM = 8  # between the places at which the camera is chosen


@dataclass(frozen=True, eq=False)
class TablePhoto:
    """One camera's frame, or a picture of it that is from above already."""

    source: Image | Array
    overhead: Overhead

    @cached_property
    def picture(self) -> Array:
        from_above = self.overhead.picture(self.source.picture) if isinstance(self.source, Image) else self.source
        return cropped(from_above, self.overhead.size_mm)


def stitched(pictures: Sequence[Array], eyes_mm: Sequence[Triple]) -> Array:
    """Of pictures that are cropped to the table, each with where its camera stood."""
    if len(pictures) == 1:
        return pictures[0]
    depth, width = pictures[0].shape[:2]
    ground = np.dstack(np.meshgrid(np.arange(0, width, _STEP_MM), np.arange(depth, 0, -_STEP_MM)))
    leans = [np.linalg.norm(ground - (x, y), axis=2) / height for x, y, height in eyes_mm]
    best = cv2.resize(np.argmin(leans, axis=0).astype(np.uint8), (width, depth), interpolation=cv2.INTER_NEAREST)
    whole = pictures[0].copy()
    for index, picture in enumerate(pictures[1:], 1):
        cv2.copyTo(exposed_like(picture, pictures[0]), (best == index).view(np.uint8), whole)
    return whole


class LivePicture:
    """It is drawn only when it is asked for, and only from photos that are new."""

    def __init__(self) -> None:
        self._drawn: tuple[list[TablePhoto], bytes] = ([], b"")

    def of(self, photos: list[TablePhoto]) -> bytes:
        """As a JPEG. With no photos, it stays as it was."""
        before, jpeg = self._drawn
        if photos and photos != before:
            eyes = [photo.overhead.camera.eye_mm for photo in photos]
            jpeg = as_jpeg(stitched([photo.picture for photo in photos], eyes))
            self._drawn = (photos, jpeg)
        return jpeg
