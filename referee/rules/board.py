"""Units, terrain, and the table as one unit finds it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import shapely

from calibration.shapes import Footprint, Point
from referee.geometry.gaps import Shape

MAX_MODELS_IN_UNIT, MAX_UNITS = 100, 200

Side = Literal[0, 1]
SIDE_NAMES = ("Blue", "Red")  # Blue owns the edge y = 0
UnitType = Literal["infantry", "cavalry", "walker", "vehicle", "bike", "jump", "jetbike"]


@dataclass(frozen=True)
class Unit:
    name: str
    side: Side
    type: UnitType
    move: float
    rules: tuple[str, ...] = ()

    def has(self, rule: str) -> bool:
        return rule.casefold() in (" ".join(own.partition("(")[0].split()).casefold() for own in self.rules)


@dataclass(frozen=True)
class Terrain:
    kind: str
    outline: tuple[Point, ...]
    height: float | None = None
    error: float = 0

    @cached_property
    def polygon(self) -> shapely.Polygon:
        return shapely.Polygon(self.outline)


class Thing(NamedTuple):
    """Something to measure to."""

    name: str
    shape: Shape
    error: float

    @classmethod
    def model(cls, name: str, footprint: Footprint) -> Thing:
        return cls(name, footprint, footprint.error)


@dataclass(frozen=True)
class Board:
    """`friends` leaves out the unit's own models."""

    size: Point
    terrain: tuple[Terrain, ...] = ()
    enemies: tuple[Thing, ...] = ()
    friends: tuple[Thing, ...] = ()
    round: int = 2
    leeway: float = 0

    def pieces(self, kinds: Iterable[str]) -> tuple[Thing, ...]:
        return tuple(
            Thing(f"the {piece.kind}{' terrain' * (piece.kind == 'impassable')}", piece.polygon, piece.error)
            for piece in self.terrain
            if piece.kind in kinds
        )
