"""What the referee is waiting for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from referee.dashboard.messages.score import Score
from referee.dashboard.messages.table import Line, Place, Rings
from referee.game.queries.guidance import Stage
from tabletop.shapes import Point


class Tape(TypedDict):
    start: Point
    end: Point
    landmark: Point
    text: str


class Arrival(TypedDict):
    unit: int
    name: str
    stage: Stage
    has_odds: bool
    may_cancel: bool
    formation: list[Place]
    aim: Place | None
    landing: Place | None
    within: float
    tape: Tape | None
    spoken: str | None
    ground: Rings


class Question(TypedDict):
    number: int
    kind: Literal["dice", "yes_no", "number", "choice", "point"]
    text: str
    d6: int
    scatter: int
    options: Sequence[tuple[str, str]]
    line: Line
    hit_stays: bool
    so_far: str  # what the dice before it came to
    may_cancel: bool


class Guidance(TypedDict):
    awaited: str
    arrival: Arrival | None
    score: Score | None
