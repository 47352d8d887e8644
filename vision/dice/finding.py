"""Where dice may be in a picture."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from tabletop.shapes import Array
from vision.dice import networks
from vision.dice.networks import CELL_PX

_WORTH_A_LOOK = 0.3  # the finder's confidence; it is kept low, since the reader throws out what is no die


@dataclass(frozen=True)
class Spot:
    """In a photo's pixels, or in millimetres on the table."""

    centre: Array
    side: float
    confidence: float = 1


def shrunk_by(picture: Array, scale: float) -> Array:
    return cv2.resize(
        picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    )


def spots_in(answers: Array, scale: float = 1) -> list[Spot]:
    """From the finder's answers on a picture that was shrunk by `scale`, in the pixels of the original."""
    confidence = expit(answers[networks.CENTRE])
    peaks = (confidence > _WORTH_A_LOOK) & (confidence == cv2.dilate(confidence, _BESIDE))
    rows, columns = np.nonzero(peaks)
    found = answers[:, rows, columns]
    centres = (np.column_stack([columns, rows]) + 0.5 + found[networks.OFFSET].T) * CELL_PX / scale - 0.5
    sides = np.exp(found[networks.SIZE]) * networks.USUAL_PX / scale
    return [Spot(*each) for each in zip(centres, sides.tolist(), confidence[peaks].tolist(), strict=True)]


_BESIDE = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
