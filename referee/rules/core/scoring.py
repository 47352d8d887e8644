"""A mission's points for objectives, as a short table, and its secondary cards."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from referee.rules.core.board import Board
from referee.rules.core.tally import Tally
from referee.rules.core.units import Side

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

    def worth(self, tally: Tally) -> int:
        held = tally.holders.count(tally.side)
        if self.holding == "each":
            earned = self.points * held
        elif self.holding == "more":
            earned = self.points if held > tally.holders.count(tally.enemy) else 0
        else:
            earned = self.points if held >= _AT_LEAST[self.holding] else 0
        return min(earned, self.most or earned)


@dataclass(frozen=True)
class Goal:
    """One way for one side to score. Where its `worth` is None the table cannot tell, so players are reminded of it."""

    end_of: str
    from_round: int
    to_round: int | None
    worth: Callable[[Tally], int | None]
    words: str = ""
    group: str = ""  # of goals of which only the best scores

    def is_open(self, round: int) -> bool:
        return self.from_round <= round <= (self.to_round or round)


@dataclass(frozen=True)
class Card:
    """All that one side scores by, and the most that it may."""

    goals: tuple[Goal, ...] = ()
    most_in_a_round: float = math.inf
    most: float = math.inf
    name: str = ""
    lines: tuple[str, ...] = ()  # each of its goals in words, with its moment

    @classmethod
    def of(cls, awards: Sequence[Award]) -> Card:
        return cls(tuple(Goal(each.end_of, each.from_round, None, each.worth) for each in awards))


class Choice(NamedTuple):
    """What a player picks as a card is drawn."""

    question: str
    options: Callable[[Board, Side], Mapping[int, str]]  # by numbers from 1


@dataclass(frozen=True)
class Secondary:
    """One card of the deck."""

    id: str
    name: str
    points: tuple[int, ...]  # that it may be worth at one time
    is_fixed: bool  # it stays in hand once it is scored
    is_due: Callable[[Board, Side], bool]  # at the end of the board's turn
    met: Callable[[Tally, int | None], int]  # its points were that turn to end now, given what was picked for it
    counts_kills: bool = False  # and not where units stand
    proviso: str = ""  # what it also needs, which the table cannot show
    choice: Choice | None = None


@dataclass(frozen=True)
class Deck:
    """The secondary missions, and the most that a side may score by them."""

    cards: Mapping[str, Secondary]
    most_in_a_round: int
    most: int
