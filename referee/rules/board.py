"""Units, terrain and markers, and the table as one unit finds it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import shapely

from calibration.errors import BadInputError
from calibration.shapes import Base, Footprint, Point
from referee.geometry.gaps import Shape
from referee.rules.house import HouseRules

MAX_MODELS_IN_UNIT, MAX_UNITS = 100, 200

Side = Literal[0, 1]
SIDE_NAMES = ("Blue", "Red")  # Blue owns the edge y = 0
UnitType = Literal["infantry", "cavalry", "walker", "vehicle", "bike", "jump", "jetbike"]
Order = Literal["advance", "march", "charge", "first_fire"]

# The kinds of terrain that count as each class.
IMPASSABLE = ("impassable",)
BUILDINGS = ("structure", "building", "fortification")
DIFFICULT = ("difficult", "wood", "ruin", "crater")
OBSTACLES = ("obstacle", "barricade")


def _plain(name: str) -> str:
    return " ".join(name.replace("_", " ").split()).casefold()


@dataclass(frozen=True)
class Unit:
    """Special rules are written as in the books, with any value in brackets: `Dread Aura (8)`."""

    name: str
    side: Side
    type: UnitType
    move: float | None
    rules: tuple[str, ...] = ()

    def value(self, rule: str) -> str | None:
        parts = (own.partition("(") for own in self.rules)
        return next((_plain(value.rstrip(") ")) for name, _, value in parts if _plain(name) == _plain(rule)), None)

    def has(self, *rules: str) -> bool:
        return any(self.value(rule) is not None for rule in rules)

    def number(self, rule: str, default: float | None = None) -> float:
        text = (self.value(rule) or "").strip('"+ ')
        if text.replace(".", "", 1).isdecimal():
            return float(text)
        if text or default is None:
            raise BadInputError(f"{self.name}: {rule} needs a number, like {rule} (4).")
        return default

    @property
    def known_move(self) -> float:
        if self.move is None:
            raise BadInputError(f"{self.name} needs a Move.")
        return self.move


class Thing(NamedTuple):
    """Something to measure to."""

    name: str
    shape: Shape
    error: float

    @classmethod
    def model(cls, name: str, footprint: Footprint) -> Thing:
        return cls(name, footprint, footprint.error)


@dataclass(frozen=True)
class Squad:
    """A unit as it stands now."""

    id: int
    unit: Unit
    models: tuple[Footprint, ...] = ()
    waiting: tuple[Base, ...] = ()  # in Reserve
    status: tuple[str, ...] = ()
    order: Order = "advance"

    def is_(self, *statuses: str) -> bool:
        return bool({*map(_plain, statuses)} & {*map(_plain, self.status)})

    @property
    def things(self) -> list[Thing]:
        return [Thing.model(self.unit.name, footprint) for footprint in self.models]


@dataclass(frozen=True)
class Terrain:
    kind: str
    outline: tuple[Point, ...]
    height: float | None = None
    error: float = 0

    @cached_property
    def polygon(self) -> shapely.Polygon:
        return shapely.Polygon(self.outline)

    @property
    def thing(self) -> Thing:
        return Thing(
            f"the {self.kind}{' terrain' * (self.kind in ('impassable', 'difficult'))}", self.polygon, self.error
        )


@dataclass(frozen=True)
class Marker:
    kind: str
    at: Point
    side: Side | None = None
    diameter: float = 0

    @property
    def footprint(self) -> Footprint:
        return Footprint(Base(self.diameter, self.diameter), *self.at)

    @property
    def thing(self) -> Thing:
        return Thing(f"the {self.kind.replace('_', ' ')}", self.footprint, 0)


@dataclass(frozen=True)
class Board:
    """`own` is the unit that is being ruled on, if there is one."""

    size: Point
    terrain: tuple[Terrain, ...] = ()
    squads: tuple[Squad, ...] = ()
    markers: tuple[Marker, ...] = ()
    own: int | None = None
    round: int = 2
    leeway: float = 0
    house: HouseRules = field(default_factory=HouseRules)

    @cached_property
    def squad(self) -> Squad:
        return next(squad for squad in self.squads if squad.id == self.own)

    @property
    def unit(self) -> Unit:
        return self.squad.unit

    def seen_by(self, squad: Squad) -> Board:
        return replace(self, own=squad.id)

    def others(self, friendly: bool) -> Iterator[Squad]:
        return (s for s in self.squads if s.id != self.own and (s.unit.side == self.unit.side) == friendly)

    @cached_property
    def enemies(self) -> tuple[Thing, ...]:
        return tuple(thing for squad in self.others(friendly=False) for thing in squad.things)

    @cached_property
    def friends(self) -> tuple[Thing, ...]:
        """Of other units."""
        return tuple(thing for squad in self.others(friendly=True) for thing in squad.things)

    def pieces(self, kinds: Iterable[str]) -> tuple[Thing, ...]:
        return tuple(piece.thing for piece in self.terrain if piece.kind in kinds)

    def marked(self, kind: str) -> list[Marker]:
        return [marker for marker in self.markers if marker.kind == kind]


def level_with(footprint: Footprint, things: Iterable[Thing], height: float = math.inf) -> list[Thing]:
    """Leaves out models that are more than `height` above or below."""
    return [t for t in things if not isinstance(t.shape, Footprint) or abs(t.shape.z - footprint.z) <= height]
