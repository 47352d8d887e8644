"""Rolls, and throws of the players' own dice."""

from __future__ import annotations

from typing import Literal

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from referee.game.records import RollSource
from referee.rules.core.units import Side
from tabletop.shapes import Point


class Roll(TypedDict):
    text: str
    source: RollSource
    side: Side | None
    why: str


class Die(TypedDict):
    at: Point
    face: int | Literal["arrow", "hit", "symbol"] | None
    angle: float | None
    unknown: bool


class Throw(TypedDict):
    id: int
    dice: list[Die]
    re_rolled: int  # dice
    counts: list[tuple[int, int]]  # each need, and how many dice make it
    total: int | None
    side: Side
    side_is_a_guess: bool
    why: str
    is_asked_for: bool
    hit_needs_its_arrow: bool
    ignored: bool
    may_be_changed: bool
    may_be_used: bool  # for the roll that is being asked for
    photo: tuple[float, float, float, float]  # the left, bottom, right and top of what it shows


class Counted(TypedDict):
    id: int
    side: Side
    faces: list[int]
