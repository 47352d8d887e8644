"""Compares the sharpness of two pictures of one table."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from tabletop.shapes import Array

BLURRED = 0.85  # of the earlier sharpness. Light and models change it by a few percent, a pixel of blur by over 15
_TILES = (5, 7)  # rows and columns, spread so that an arm covers few of them
_TILE_PX = 96
_BORDER = 0.15  # of the picture on each side, which shows the room
_LEAST_DETAIL = 1.0  # grey levels. A tile with less holds little but noise


@dataclass(frozen=True)
class Sharpness:
    """The strength of fine and of coarse detail in each tile. Blur weakens the fine more; light scales both alike."""

    fine: Array
    coarse: Array

    @classmethod
    def of(cls, picture: Array) -> Sharpness:
        tops, lefts = (
            np.linspace(_BORDER * side, max((1 - _BORDER) * side - _TILE_PX, 0), count).astype(int)
            for side, count in zip(picture.shape[:2], _TILES, strict=True)
        )
        strengths = []
        for top in tops:
            for left in lefts:
                grey = cv2.cvtColor(picture[top : top + _TILE_PX, left : left + _TILE_PX], cv2.COLOR_BGR2GRAY)
                narrow, middle, wide = (cv2.GaussianBlur(grey.astype(np.float32), (0, 0), px) for px in (1, 2, 4))
                strengths.append((np.std(narrow - middle), np.std(middle - wide)))
        fine, coarse = np.transpose(strengths)
        return cls(fine, coarse)

    def share_of(self, other: Sharpness) -> float:
        """Under 1 if this is the more blurred. It is 1 if there is nothing to tell by, as on a bare cloth."""
        telling = (np.maximum(self.coarse, other.coarse) > _LEAST_DETAIL) & (self.coarse * other.fine > 0)
        if not telling.any():
            return 1.0
        return float(np.median((self.fine * other.coarse)[telling] / (self.coarse * other.fine)[telling]))
