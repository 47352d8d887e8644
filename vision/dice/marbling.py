"""Fades a die's marbling out of its close-ups, and leaves its print.

Marbled plastic is a blend of two colours, so in colour space it lies along one line. Ink of a third colour does not."""

from __future__ import annotations

import numpy as np

from tabletop.shapes import Array
from vision.dice.networks import FACE

_PLASTIC_SHARE = 0.7  # of a face. Even six pips cover less than the rest
_REFITS = 3
_LEFT = 0.12  # of the marbling's contrast, so that the die's outline still shows
_GAIN = 3  # what is left is faint, and would otherwise pass for a blank face's noise


def without_marbling(close_ups: Array) -> Array:
    """For several looks at one die."""
    face = close_ups[0, FACE, FACE].reshape(-1, 3).astype(np.float32)
    plastic = face
    for _ in range(_REFITS):
        axes = np.linalg.eigh(np.cov(plastic.T))[1]  # the last is the one along which colours differ most
        off_line = np.linalg.norm((face - plastic.mean(axis=0)) @ axes[:, :2], axis=1)
        plastic = face[off_line <= np.quantile(off_line, _PLASTIC_SHARE)]
    return np.asarray(close_ups @ (axes * (1, 1, _LEFT) @ axes.T) * _GAIN)
