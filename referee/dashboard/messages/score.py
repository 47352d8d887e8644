"""Points, and how the mission gives them."""

from __future__ import annotations

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from referee.dashboard.messages.units import Names
from referee.rules.core.objectives import Holder
from referee.rules.core.scoring import Holding
from referee.rules.core.units import Side


class Award(TypedDict):
    end_of: str
    holding: Holding
    points: int
    most: int | None
    from_round: int


class Primary(TypedDict):
    side: Side
    name: str
    lines: list[str]


class Mission(TypedDict):
    awards: list[Award]
    usual: Award
    most_awards: int
    moments: Names
    primaries: list[Primary]  # of a tournament mission, unless those rows take their place


class Scored(TypedDict):
    id: int
    side: Side
    points: int
    round: int


class CardChoice(TypedDict):
    question: str
    options: Names
    chosen: int | None


class Held(TypedDict):
    id: str
    name: str
    points: list[int]  # that it may be worth
    offered: int  # or 0, unless the table shows that it is met
    why: str
    choice: CardChoice | None


class Secondaries(TypedDict):
    deck: Names
    hands: list[list[Held]]
    points: list[int]


class Score(TypedDict):
    points: list[int]
    command_points: list[int] | None
    secondaries: Secondaries | None
    lost: list[int]
    objectives: list[Holder]
    latest: list[Scored]  # that the referee gave each side
