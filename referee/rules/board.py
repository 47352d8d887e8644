"""Units, terrain and markers, and the table as one unit finds it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
DIFFICULT = ("difficult", "wood", "ruin", "crater", "wreck")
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
class Posting:
    """Whom a unit is with, or what it is in."""

    carrier: int | None = None
    building: Point | None = None
    stranded: tuple[Footprint, ...] = ()  # where its carrier stood when it was destroyed
    joined: int | None = None


@dataclass(frozen=True)
class Squad:
    """A unit as it stands now."""

    id: int
    unit: Unit
    models: tuple[Footprint, ...] = ()
    waiting: tuple[Base, ...] = ()  # in Reserve, aboard or in a building
    status: tuple[str, ...] = ()
    order: Order = "advance"
    posting: Posting = Posting()
    lifted: tuple[Footprint, ...] = ()  # where unseen models last stood
    lost: int = 0
    walls: Thing | None = None  # of the building that it garrisons
    ordered: bool = True  # or else its Order is known only to its token

    @property
    def size(self) -> int:
        return len(self.models) + len(self.waiting) + len(self.lifted)

    @property
    def in_reserve(self) -> bool:
        return bool(self.waiting) and replace(self.posting, joined=None) == Posting()

    def is_(self, *statuses: str) -> bool:
        return bool({*map(_plain, statuses)} & {*map(_plain, self.status)})

    @property
    def things(self) -> list[Thing]:
        garrison = [self.walls._replace(name=self.unit.name)] if self.walls else []
        return [*(Thing.model(self.unit.name, footprint) for footprint in self.models), *garrison]


@dataclass(frozen=True)
class Terrain:
    kind: str
    outline: tuple[Point, ...]
    height: float | None = None
    error: float = 0
    floors: tuple[float, ...] = ()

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
    angle: float = 0
    outline: tuple[Point, ...] = ()  # where a whole piece of terrain is the marker

    @property
    def footprint(self) -> Footprint:
        return Footprint(Base(self.diameter, self.diameter), *self.at)

    @property
    def thing(self) -> Thing:
        return Thing(
            f"the {self.kind.replace('_', ' ')}", shapely.Polygon(self.outline) if self.outline else self.footprint, 0
        )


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
    side: Side = 0
    phase: str = "movement"
    facts: Mapping[str, int] = field(default_factory=dict)  # what a mission keeps count of

    @cached_property
    def squad(self) -> Squad:
        return next(squad for squad in self.squads if squad.id == self.own)

    @property
    def unit(self) -> Unit:
        return self.squad.unit

    def around(self, places: Sequence[Footprint], distance: float) -> Board:
        """Without the models that are sure to be farther than that from all of these."""
        (left, right), (bottom, top) = (
            (min(axis), max(axis)) for axis in zip(*(p.centre for p in places), strict=True)
        )
        distance += max(place.base.reach for place in places)

        def near(model: Footprint) -> bool:
            beyond = (max(left - model.x, model.x - right, 0), max(bottom - model.y, model.y - top, 0))
            return math.hypot(*beyond) < distance + model.base.reach + model.error

        return replace(self, squads=tuple(replace(s, models=tuple(filter(near, s.models))) for s in self.squads))

    def edge_of(self, side: int) -> int:
        return side ^ self.facts.get("edges swapped", 0)

    @property
    def carrier(self) -> Squad | None:
        return next((squad for squad in self.squads if squad.id == self.squad.posting.carrier), None)

    def aboard(self, carrier: Squad) -> list[Squad]:
        return [squad for squad in self.squads if squad.posting.carrier == carrier.id and squad.waiting]

    def piece_at(self, point: Point) -> Terrain | None:
        return next((piece for piece in self.terrain if piece.polygon.covers(shapely.Point(point))), None)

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
        kinds = {*kinds} | ({"dangerous"} if "difficult" in kinds else set())
        return tuple(piece.thing for piece in self.terrain if piece.kind in kinds)

    def zones(self, side: int) -> list[Thing]:
        own = (marker for marker in self.marked("deployment_zone") if marker.side == side)
        return [marker.thing._replace(name=f"{SIDE_NAMES[side]}'s deployment zone") for marker in own]

    def marked(self, kind: str) -> list[Marker]:
        return [marker for marker in self.markers if marker.kind == kind]


def level_with(footprint: Footprint, things: Iterable[Thing], height: float = math.inf) -> list[Thing]:
    """Leaves out models that are more than `height` above or below."""
    if height == math.inf:
        return list(things)
    return [t for t in things if not isinstance(t.shape, Footprint) or abs(t.shape.z - footprint.z) <= height]
