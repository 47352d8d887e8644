"""What dice show."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Annotated

from pydantic import Field

from tabletop.shapes import Point

Face = Annotated[int, Field(ge=1, le=6)]


@dataclass(frozen=True)
class Scatter:
    """The arrow's angle in the table frame. A Hit has an arrow too."""

    angle: float
    hit: bool = False

    def carries(self, point: Point, distance: float) -> Point:
        turn = math.radians(self.angle)
        return (point[0] + distance * math.cos(turn), point[1] + distance * math.sin(turn))


@dataclass(frozen=True)
class Dice:
    """The D6 that a move adds to its allowance, in inches."""

    count: int = 0
    highest: bool = False  # rather than their sum
    cap: int = 6 * 99  # the most that they count for

    @property
    def most(self) -> int:
        return min(6 if self.highest else 6 * self.count, self.cap)

    def total(self, faces: Sequence[int]) -> int:
        return min(max(faces) if self.highest else sum(faces), self.cap)

    def chances(self) -> dict[int, float]:
        """The chance of rolling at least each total, from the least. With no dice, the only total is 0."""
        totals = [self.total(faces) for faces in product(range(1, 7), repeat=self.count)]
        return {least: sum(total >= least for total in totals) / len(totals) for least in sorted(set(totals))}


@dataclass(frozen=True)
class Roll:
    d6: tuple[Face, ...] = ()
    scatter: tuple[Scatter, ...] = ()

    def __str__(self) -> str:
        arrows = ["Hit" if die.hit else f"arrow {die.angle % 360:.0f}\u00b0" for die in self.scatter]
        return ", ".join([*arrows, *map(str, self.d6)])
