"""What the network makes of each base before sizes are known, as it appears on the table plane."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from tabletop.shapes import Array, Base, Footprint
from vision import network
from vision.network import CELL_PX
from vision.overhead import from_cells

POSSIBLE = 0.08  # confidence; on virtual tables most guesses above this are real, and under half of those below
CLEAR = 0.6  # a guess above this shows enough of its rim to be measured
_WRONG_CORNERS = 0.2  # in log size: a hull that is plainly round misfits as much as a base a fifth too large
_ROUND = 0.12  # in log aspect; the roundest oval that is made has twice this


@dataclass(frozen=True)
class Guess:
    confidence: float
    centre: Array
    length: float
    width: float
    hull: float
    stretch: complex
    corners: complex
    flat: float

    def misfit(self, base: Base) -> float:
        sizes = math.hypot(math.log(self.length / base.length), math.log(self.width / base.width)) / math.sqrt(2)
        return sizes + self.hull_misfit(base)

    def hull_misfit(self, base: Base) -> float:
        return _WRONG_CORNERS * (self.hull - base.hull) ** 2

    def as_base(self) -> Base:
        """To the nearest millimetre."""
        hull = self.hull > 0.5
        if not hull and math.log(self.length / self.width) < _ROUND:
            across = round(math.sqrt(self.length * self.width))
            return Base(across, across)
        return Base(round(self.length), round(self.width), hull)

    def as_footprint(self, base: Base) -> Footprint:
        angle = math.degrees(np.angle(self.stretch)) / 2
        if base.hull:  # its corners give the angle finely, and its stretch says which quarter turn
            angle += (math.degrees(np.angle(self.corners)) / 4 - angle + 45) % 90 - 45
        return Footprint(base, self.centre[0], self.centre[1], 0 if base.round else angle)


def guesses_in(answers: Array) -> Iterator[Guess]:
    likelihood = expit(answers[network.CENTRE])
    # A centre lights at least two cells each way.
    smooth = cv2.GaussianBlur(likelihood, (3, 3), 0.5)
    peaks = (smooth >= cv2.dilate(smooth, np.ones((5, 5)))) & (smooth > POSSIBLE / 2)
    for row, column in np.argwhere(peaks[1:-1, 1:-1]) + 1:
        near = np.s_[row - 1 : row + 2, column - 1 : column + 2]
        weight = likelihood[near] / likelihood[near].sum()
        mean = (answers[:, *near] * weight).sum(axis=(1, 2)).astype(float)
        middle = np.array([column + weight.sum(axis=0) @ (-1, 0, 1), row + weight.sum(axis=1) @ (-1, 0, 1)])
        size, stretch = network.USUAL_SIZE_PX * math.exp(mean[network.SIZE]), complex(*mean[network.STRETCH])
        yield Guess(
            float(np.sort(likelihood[near], axis=None)[-2:].mean()),
            from_cells(middle) + mean[network.OFFSET] * CELL_PX,
            size * math.exp(abs(stretch) / 2),
            size / math.exp(abs(stretch) / 2),
            float(expit(mean[network.HULL])),
            stretch,
            complex(*mean[network.CORNERS]),
            float(expit(mean[network.FLAT])),
        )
