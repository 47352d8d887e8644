"""Where the game is, and what can be done about it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from referee.dashboard.messages.units import Names
from referee.rules.core.units import Side


class Step(TypedDict):
    """One step of a set-up that the referee leads the players through."""

    name: str
    actions: Names


class TurnChoice(TypedDict):
    label: str
    group: Literal["earlier", "phase", "later", "end"]
    side: Side | None  # whose turn it is, if it is another one
    command: dict[str, object]
    is_now: bool


class Clock(TypedDict):
    minutes: int  # for each side
    left: list[int]  # seconds, below zero once a side is out of time
    running_for: Side | None


class Credit(TypedDict):
    text: str
    link: str


class Game(TypedDict):
    rules: str
    choices: Names
    credit: Credit | None  # for the data set that this game's profiles come from
    shades: Names  # the kinds of ground that can be shown
    step: Step | None
    phases: Names
    orders: Names | None
    alternating: bool
    setting_up: bool
    over: bool
    moving_on: str | None
    may_end: bool  # the last turn has come
    goes_on_with: int | None  # the roll that is needed after this turn, if that may be the last
    may_end_turn: bool
    rounds: int
    off: Sequence[str]
    off_names: list[str]
    reserves: bool
    reserve_rule: str
    move_by_type: bool
    edges: list[int]
    actions: Names
    at_hand: Names  # those of them that are wanted just now


class Undo(TypedDict):
    what: str
    takes_back: str | None
    asked_by: Side | None
