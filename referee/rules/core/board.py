"""Terrain and markers, and the table as one unit finds it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import shapely

from referee.rules.core.house import HouseRules
from referee.rules.core.units import SIDE_NAMES, Figure, Side, Squad, Thing, Unit
from tabletop.shapes import Base, Footprint, Point

# The kinds of terrain that count as each class.
IMPASSABLE = ("impassable",)
BUILDINGS = ("structure", "building", "fortification")
DIFFICULT = ("difficult", "wood", "ruin", "crater", "wreck")
OBSTACLES = ("obstacle", "barricade")
KINDS = (*IMPASSABLE, *BUILDINGS, *DIFFICULT, *OBSTACLES, "dangerous", "hill", "platform")
WALL_MM = 4  # the thickness of a wall that is drawn by itself

DEPLOYMENT, MOVEMENT, OVER = "deployment", "movement", "over"  # the phases that every game has
EDGES_SWAPPED = "edges_swapped"  # a fact


def terrain_kind(word: str) -> str:
    if (kind := word.removesuffix("_terrain")) not in KINDS and (kind := kind.removesuffix("s")) not in KINDS:
        raise ValueError(f"{word!r} is no kind of terrain. Use one of: {', '.join(KINDS)}")
    return kind


@dataclass(frozen=True)
class Terrain:
    kind: str
    outline: tuple[Point, ...]
    height: float | None = None
    error: float = 0
    floors: tuple[float, ...] = ()
    walls: tuple[tuple[Point, Point], ...] = ()
    id: int = 0  # given by the game
    guessed_walls: tuple[tuple[Point, Point], ...] = ()  # the camera errs too often for these to count unconfirmed

    @cached_property
    def polygon(self) -> shapely.Polygon:
        return shapely.Polygon(self.outline)

    @cached_property
    def ground(self) -> shapely.Geometry:
        """The area that it covers. Unlike `polygon`, this is valid even if the camera's outline crosses itself."""
        return shapely.make_valid(self.polygon).buffer(0)

    @cached_property
    def thing(self) -> Thing:
        is_adjective = self.kind in ("impassable", "difficult", "dangerous")
        return Thing(f"the {self.kind} terrain" if is_adjective else f"the {self.kind}", self.polygon, self.error)

    @cached_property
    def is_only_a_wall(self) -> bool:
        """Whether this is a single wall that players drew, so that its outline is no footprint."""
        return len(self.walls) == 1 and self.polygon.area <= math.dist(*self.walls[0]) * 2 * WALL_MM

    @cached_property
    def wall_things(self) -> tuple[Thing, ...]:
        return tuple(Thing("a wall", shapely.LineString(wall), self.error) for wall in self.walls)


@dataclass(frozen=True)
class Marker:
    kind: str
    at: Point
    side: Side | None = None
    diameter: float = 0
    angle: float = 0
    outline: tuple[Point, ...] = ()  # where a whole piece of terrain is the marker
    arc: float = 0  # of fire, about `angle`

    @property
    def footprint(self) -> Footprint:
        return Footprint(Base(self.diameter, self.diameter), *self.at)

    @cached_property
    def thing(self) -> Thing:
        shape = shapely.Polygon(self.outline) if self.outline else self.footprint
        return Thing(f"the {self.kind.replace('_', ' ')}", shape, 0)


@dataclass(frozen=True)
class Board:
    """`own` is the unit that is being ruled on, if there is one. `side` is whose turn it is."""

    size: Point
    terrain: tuple[Terrain, ...] = ()
    squads: tuple[Squad, ...] = ()
    markers: tuple[Marker, ...] = ()
    own: int | None = None
    round: int = 2
    leeway: float = 0
    house: HouseRules = field(default_factory=HouseRules)
    side: Side = 0
    phase: str = MOVEMENT
    facts: Mapping[str, int] = field(default_factory=dict)  # what a mission keeps count of
    first: Side = 0  # who has the first turn of each round

    @cached_property
    def squad(self) -> Squad:
        return next(squad for squad in self.squads if squad.id == self.own)

    @property
    def unit(self) -> Unit:
        return self.squad.unit

    def with_own(self, squad: Squad) -> Board:
        return replace(self, squads=tuple(squad if each.id == self.own else each for each in self.squads))

    def under(self, order: str | None) -> Board:
        """The board with its own unit given that Order."""
        return self.with_own(self.squad.remembering(self.squad.status, order, self.squad.fallen))

    def as_profile(self, unit: Unit) -> Board:
        """The board with its own unit given that profile, since a character moves by its own."""
        return self if unit == self.unit else self.with_own(replace(self.squad, unit=unit))

    def edge_of(self, side: int) -> int:
        return side ^ self.facts.get(EDGES_SWAPPED, 0)

    @property
    def carrier(self) -> Squad | None:
        return next((squad for squad in self.squads if squad.id == self.squad.posting.carrier), None)

    def aboard(self, carrier: Squad) -> list[Squad]:
        return [squad for squad in self.squads if squad.posting.carrier == carrier.id and squad.waiting]

    def stranded(self, squad: Squad) -> tuple[Figure, ...]:
        """The unit's models whose own transport has left the table."""
        carrier = next((each for each in self.squads if each.id == squad.posting.carrier), None)
        if not carrier:
            return ()
        whole = {hull.id for hull in (*carrier.standing, *carrier.hidden, *carrier.waiting)}
        return tuple(figure for figure in squad.waiting if figure.hull not in whole)

    def piece_at(self, point: Point) -> Terrain | None:
        return next((piece for piece in self.terrain if shapely.intersects_xy(piece.polygon, *point)), None)

    def others(self, friendly: bool) -> Iterator[Squad]:
        own, side = self.squad, self.unit.side
        others = (squad for squad in self.squads if squad is not own and (squad.unit.side == side) == friendly)
        return (squad.as_measured_from(own) for squad in others)

    @cached_property
    def enemies(self) -> tuple[Thing, ...]:
        """The enemy models that are not in the air."""
        return tuple(thing for squad in self.others(friendly=False) if not squad.aloft for thing in squad.things)

    @cached_property
    def hidden_enemies(self) -> tuple[Thing, ...]:
        grounded = (squad for squad in self.others(friendly=False) if squad.hidden and not squad.aloft)
        return tuple(thing for squad in grounded for thing in squad.things_of(squad.hidden))

    @cached_property
    def friends(self) -> tuple[Thing, ...]:
        """The models of other friendly units that are not in the air."""
        return tuple(thing for squad in self.others(friendly=True) if not squad.aloft for thing in squad.things)

    def pieces(self, kinds: Iterable[str]) -> tuple[Thing, ...]:
        wanted = set(kinds)
        if "difficult" in wanted:
            wanted.add("dangerous")
        return tuple(piece.thing for piece in self.terrain if piece.kind in wanted)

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
