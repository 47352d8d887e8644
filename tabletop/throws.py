"""Ordinary dice, as vision reports them and the game takes them in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from tabletop.shapes import Point

Showing = Literal[1, 2, 3, 4, 5, 6, "arrow", "hit", "symbol"]


@dataclass(frozen=True)
class Die:
    centre: Point
    face: Showing | None  # None where it cannot be read for sure
    angle: float | None = None  # of a scatter die's arrow, in degrees, in the table frame


@dataclass(frozen=True)
class Thrown:
    """The dice that have newly come to rest."""

    dice: tuple[Die, ...]
    again: tuple[Die, ...] = ()  # those of the throw before, as they lay, that were picked up to make this one
