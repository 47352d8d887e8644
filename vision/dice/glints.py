"""A face is slightly dished, so a lamp can glint in its very middle, and make a two a three or a four a five."""

from __future__ import annotations

import cv2
import numpy as np

from tabletop.shapes import Array
from vision.dice.networks import CLOSE_UP_PX, FACE, FACE_PX

_FAINTEST_PIP = 0.55  # beside the others. About one true middle pip in two hundred is fainter
_PIP_BLUR_PX = 1.6  # about a pip's radius, so that a smaller spot comes out fainter
_FROM_MIDDLE = np.hypot(*(np.indices((CLOSE_UP_PX,) * 2) - (CLOSE_UP_PX - 1) / 2)) / FACE_PX
_MIDDLE, _CORNERS = _FROM_MIDDLE < 0.08, (_FROM_MIDDLE > 0.25) & (_FROM_MIDDLE < 0.42)


def has_a_middle_pip(close_up: Array) -> bool:
    """Whether the spot in the middle of a face is about as plain as its plainest pair of opposite pips."""
    off_plastic = close_up - np.median(close_up[FACE, FACE], axis=(0, 1))
    blurred = cv2.GaussianBlur(off_plastic, (0, 0), _PIP_BLUR_PX)
    ink = blurred @ blurred[_MIDDLE].mean(axis=0)
    pairs = np.minimum(ink, ink[::-1, ::-1])
    return bool(ink[_MIDDLE].max() > _FAINTEST_PIP * pairs[_CORNERS].max())
