"""What a page is told when it asks."""

from __future__ import annotations

from typing import NotRequired

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from referee.dashboard.messages.rulings import Call, Reason
from referee.dashboard.messages.table import Line, Place, Rings


class Way(TypedDict):
    line: Line
    length: float | None
    error: float


class Moved(TypedDict):
    start: Place
    end: Place
    way: Way


class Dispute(TypedDict):
    before: int  # a step of the record
    after: int
    call: Call
    moved: list[Moved]


class Distance(TypedDict):
    length: float
    error: float
    line: Line
    to: str


class Range(TypedDict):
    name: str
    rings: Rings


class Ranges(TypedDict):
    rings: list[Range]
    engagement: Rings
    coherency: Reason | None


class Charge(TypedDict):
    target: str
    length: float
    line: Line
    from_here: str | None  # the roll that it needs, and the odds
    after_moving: str | None


class Threat(TypedDict):
    unit: str
    even_odds: float
    at_most: float


class Prospects(TypedDict):
    charges: list[Charge]
    threats: list[Threat]  # to the unit where it stands
    likely_threat: Rings  # from any enemy
    farthest_threat: Rings


class Accepted(TypedDict):
    seen: int
    to_confirm: NotRequired[str]  # nothing was done, since players must first agree to this


class Seat(TypedDict):
    seat: str
    link: str
    code: str


class Interrupted(TypedDict):
    game: str
    date: str
    round: int


class Opened(TypedDict):
    key: str
