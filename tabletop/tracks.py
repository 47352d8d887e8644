"""What vision reports and the game takes in."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tabletop.shapes import Base, Footprint

Paint = tuple[int, ...]  # a few numbers that sum up a model's colours
ALIKE = 14  # paints nearer than this could be the same model's
NEXT_SIZE = 0.26  # in log width: a base that is partly hidden may be read as the next size, like 25 for 32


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
    confidence: float = 1  # that it is a base at all


def may_be_read_as(base: Base, read: Base) -> bool:
    """Whether they are the same, or are round and of neighbouring sizes."""
    if base.round and read.round:
        return abs(math.log(base.width / read.width)) < NEXT_SIZE
    return base == read


def paint_gap(first: Paint, second: Paint) -> float:
    return math.dist(first, second) / math.sqrt(len(first)) if first and len(first) == len(second) else 0
