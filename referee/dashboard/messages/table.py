"""What stands on the table, and where."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from referee.follow.records import Status
from referee.rules.core.units import Side
from tabletop.shapes import Point

Line = Sequence[Point]
Rings = list[list[list[float]]]


class Place(TypedDict):
    x: float
    y: float
    z: float
    angle: float
    error: float
    base: str


class Astray(Place):
    unit: int | None


class Model(Place):
    id: int
    unit: int | None
    status: Status | Literal["hidden"]
    hidden: bool  # the camera cannot see it, and it is believed to be on the table
    stands: Point | None  # if it counts as standing elsewhere
    floors: list[float]


class Piece(TypedDict):
    id: int
    kind: str
    name: str
    height: float | None
    floors: Sequence[float]
    outline: Line
    walls: Sequence[Line]
    guessed_walls: Sequence[Line]
    at: Point
    handles: Line


class Marker(TypedDict):
    kind: str
    at: Point
    side: Side | None
    diameter: float
    angle: float
    outline: Line
    arc: float
