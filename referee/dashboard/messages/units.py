"""A unit, and what it can do."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from referee.rules.core.units import Side, UnitType

Names = Mapping[str, str]  # words for people, by id


class Unit(TypedDict):
    id: int
    name: str
    side: Side
    type: UnitType
    rules: Sequence[str]
    abilities: list[str]  # those of its rules, and the names of any that a match gave it
    move_inches: float | None
    order: str | None
    order_is_secret: bool
    status: list[str]
    done: list[str]  # this turn
    engaged: bool
    to_deploy: bool
    joined: str | None
    host: int  # the unit that it has joined, or else itself
    waiting_base: str | None
    off_table: str
    actions: Names
    arrivals: Names
    on_table: int
    hidden: int  # of those
    unseen: int
    reserve: int
    casualty: int


class Accord(TypedDict):
    unit: int
    other: int
    over_inches: float | None  # or else it is out of the other's sight
    side: Side  # that said it
    text: str
    is_agreed: bool
