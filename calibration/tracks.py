"""What vision reports and the game takes in."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from calibration.shapes import Footprint, inches

Paint = tuple[int, ...]  # a few numbers that sum up a model's colours
ALIKE = 14  # paints nearer than this could be the same model's
NEXT_SIZE = 0.26  # in log width: a base that is partly hidden may be read as the next size, like 25 for 32
_NO_MATCH = 1e6


@dataclass(frozen=True)
class Track:
    """One thing that the camera follows. `floors` holds its place on each floor that it could be on."""

    id: int
    footprint: Footprint
    paint: Paint = ()
    hidden: bool = False
    floors: tuple[Footprint, ...] = ()
    by_hand: bool = False
    flat: bool = False  # a token or other bare disc, with no figure on it


def paint_gap(first: Paint, second: Paint) -> float:
    return math.dist(first, second) / math.sqrt(len(first)) if first and len(first) == len(second) else 0


def _cost(gone: Track, come: Track) -> float:
    apart, unlike = math.dist(gone.footprint.centre, come.footprint.centre), paint_gap(gone.paint, come.paint)
    if gone.footprint.base != come.footprint.base or unlike > 2 * ALIKE:
        return _NO_MATCH
    return (apart / inches(6)) ** 2 + (unlike / ALIKE * 2) ** 2


def continuations(gone: Sequence[Track], come: Sequence[Track]) -> dict[int, Track]:
    """For each index into `come`, the track it continues, if any. Models are lifted, so velocity is no guide."""
    costs = np.array([[_cost(old, new) for old in gone] for new in come]).reshape(len(come), len(gone))
    return {int(n): gone[o] for n, o in zip(*linear_sum_assignment(costs), strict=True) if costs[n, o] < _NO_MATCH}
