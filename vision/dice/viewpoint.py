"""Works out from how its dice lean where a photo was taken from, and so tells their tops from their sides."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from tabletop.shapes import Array
from vision.dice.faces import Seen

_LENSES = (0, 0.3, 0.6, 0.9, 1.2)  # how much the lean changes over a photo's length: from a long lens to a phone's
_AGREES = 0.3  # between two leans. About twice the reader's error on a marbled die
_LEAN_OF_A_SIDE = 0.45  # about the least, and the opposite way to a top's
_UPSIDE_DOWN = 0.4  # what a vote counts for if it would put the camera beyond the photo's top edge


@dataclass(frozen=True)
class Viewpoint:
    """Flat dice all lean towards the point under the lens. In a close photo, that may lie among them."""

    middle_px: Array
    lean: Array  # of a flat die in the middle of the photo
    lean_per_px: float

    def flat_lean(self, points_px: Array) -> Array:
        return np.asarray(self.lean - (points_px - self.middle_px) * self.lean_per_px)

    def astray(self, face: Seen) -> float:
        """How far its lean is from that of a flat die's top in its place. A side's is about 1 away."""
        return float(np.linalg.norm(face.lean - self.flat_lean(face.centre)))


def viewpoint_of(faces: Sequence[Seen], size_px: Sequence[int]) -> Viewpoint:
    """The one that the most faces agree on. From low down there are as many sides as tops, but photos are upright."""
    middle, centres = np.divide(size_px, 2), np.array([face.centre for face in faces])

    def best_through(lens: float) -> tuple[float, Viewpoint]:
        lean_per_px = lens / max(size_px)
        leans = np.array([face.lean for face in faces]) + (centres - middle) * lean_per_px
        agreement = np.clip(1 - (cdist(leans, leans) / _AGREES) ** 2, 0, 1)
        votes = agreement.sum(axis=1) * np.where(leans[:, 1] < -_LEAN_OF_A_SIDE, _UPSIDE_DOWN, 1)
        lean = np.average(leans, axis=0, weights=agreement[votes.argmax()])
        return float(votes.max()), Viewpoint(middle, lean, lean_per_px)

    return max(map(best_through, _LENSES), key=lambda each: each[0])[1]
