"""A mission's points for objectives, as a short table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from referee.rules.core.units import Side, opponent

ROUND, GAME = "round", "game"  # whose ends are moments too, besides those of the phases
MOST_AWARDS = 6  # rows: more than any mission gives for holding objectives
Holding = Literal["each", "one", "two", "three", "more"]
_AT_LEAST = {"one": 1, "two": 2, "three": 3}


@dataclass(frozen=True)
class Award:
    """One row of the table. As a phase ends, only the side whose turn it is scores, unless the game has no turns."""

    end_of: str
    holding: Holding = "each"  # objective; or at least so many; or more than the opponent
    points: Annotated[int, Field(ge=1, le=99)] = 1
    most: Annotated[int, Field(ge=1, le=999)] | None = None  # at one time
    from_round: Annotated[int, Field(ge=1, le=99)] = 1

    def worth(self, holders: Sequence[Side | None], side: Side) -> int:
        held = holders.count(side)
        if self.holding == "each":
            earned = self.points * held
        elif self.holding == "more":
            earned = self.points if held > holders.count(opponent(side)) else 0
        else:
            earned = self.points if held >= _AT_LEAST[self.holding] else 0
        return min(earned, self.most or earned)
