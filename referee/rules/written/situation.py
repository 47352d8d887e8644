"""A written match or situation, in inches."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import Annotated, Literal

import shapely
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from referee.rules.abilities.writing import WrittenAbility, with_its_abilities
from referee.rules.core.board import Board, Marker, Terrain, terrain_kind
from referee.rules.core.dice import Face
from referee.rules.core.units import (
    MAX_MODELS_IN_UNIT,
    MAX_RULES,
    MAX_UNITS,
    SIDE_NAMES,
    Figure,
    Side,
    Squad,
    Unit,
    UnitType,
)
from referee.rules.systems.catalogue import SYSTEMS, RuleSet
from tabletop.errors import BadInputError
from tabletop.shapes import Base, Footprint, Point, inches
from tabletop.typed import Inches, Typed, Word, plain_word

MAX_PIECES, MAX_CORNERS, MAX_WALLS = 200, 500, 50
_PLAIN = BeforeValidator(plain_word)
_SIDES = {word: side for side, name in enumerate(SIDE_NAMES) for word in (str(side), name.lower())}


def _a_place(numbers: tuple[float, ...]) -> tuple[float, ...]:
    if len(numbers) not in (2, 3):
        raise ValueError("A place is [x, y], or [x, y, height]")
    return numbers


Length = Annotated[Inches, AfterValidator(inches)]
_Side = Annotated[Side, BeforeValidator(lambda side: _SIDES.get(str(plain_word(side)), side))]
Spot = tuple[Length, Length]
Place = Annotated[tuple[Length, ...], AfterValidator(_a_place)]


class WrittenModel(Typed):
    base: Base
    at: Place | None = None
    angle: float = 0

    def standing(self, place: tuple[float, ...], error: float = 0) -> Footprint:
        x, y, z = (*place, 0)[:3]
        return Footprint(self.base, x, y, self.angle, z, error)


class WrittenUnit(Typed):
    name: Annotated[str, Field(min_length=1, max_length=60)]
    side: _Side
    type: Annotated[UnitType, _PLAIN] = "infantry"
    move: Annotated[Length, Field(ge=0)] | None = None
    rules: Annotated[tuple[str, ...], Field(max_length=MAX_RULES)] = ()
    abilities: Annotated[tuple[WrittenAbility, ...], Field(max_length=MAX_RULES)] = ()
    status: tuple[Word, ...] = ()
    leads: str | None = None
    aboard: str | None = None
    models: Annotated[list[WrittenModel], Field(min_length=1, max_length=MAX_MODELS_IN_UNIT)]

    @property
    def profile(self) -> Unit:
        abilities = tuple(each.ability for each in self.abilities)
        return with_its_abilities(Unit(self.name, self.side, self.type, self.move, self.rules, abilities))


class _Terrain(Typed):
    kind: Annotated[Word, AfterValidator(terrain_kind)]
    outline: Annotated[tuple[Spot, ...], Field(max_length=MAX_CORNERS)]
    height: Length | None = None
    floors: Annotated[tuple[Length, ...], Field(max_length=10)] = ()
    walls: Annotated[tuple[tuple[Spot, Spot], ...], Field(max_length=MAX_WALLS)] = ()

    @model_validator(mode="after")
    def _goes_once_round(self) -> _Terrain:
        if len(self.outline) < 3:
            raise ValueError("A terrain outline needs at least three corners")
        if not shapely.Polygon(self.outline).is_valid:
            raise ValueError("A terrain outline crosses itself. List its corners in order around it")
        return self


class _Marker(Typed):
    kind: Word
    at: Spot
    side: _Side | None = None


class Match(Typed):
    """The rules, the table and the units."""

    rules: Annotated[RuleSet, _PLAIN]
    table: tuple[Annotated[Length, Field(gt=0)], Annotated[Length, Field(gt=0)]]
    terrain: Annotated[tuple[_Terrain, ...], Field(max_length=MAX_PIECES)] = ()
    markers: Annotated[tuple[_Marker, ...], Field(max_length=MAX_PIECES)] = ()
    units: Annotated[list[WrittenUnit], Field(max_length=MAX_UNITS)]

    @model_validator(mode="after")
    def _names_what_there_is(self) -> Match:
        known = ("objective", *SYSTEMS[self.rules].markers)
        for marker in (each for each in self.markers if each.kind not in known):
            raise ValueError(f"{marker.kind!r} is no marker in this game. Use one of: {', '.join(known)}")
        for unit in self.units:
            for other in (self.units[self.index_of(name)] for name in (unit.leads, unit.aboard) if name):
                if other is unit or other.side != unit.side or other.leads:
                    raise ValueError(f"{unit.name} can only lead or ride in another unit of its side, that leads none")
        return self

    def index_of(self, name: str) -> int:
        named = [index for index, unit in enumerate(self.units) if unit.name.casefold() == name.strip().casefold()]
        if len(named) != 1:
            raise BadInputError(f"{len(named)} units are named {name!r}. A name must pick out exactly one.")
        return named[0]

    @property
    def pieces(self) -> tuple[Terrain, ...]:
        return tuple(
            Terrain(each.kind, each.outline, each.height, floors=each.floors, walls=each.walls, id=number)
            for number, each in enumerate(self.terrain, 1)
        )

    @property
    def marked(self) -> tuple[Marker, ...]:
        system, board = SYSTEMS[self.rules], Board(self.table, self.pieces)
        return tuple(
            replace(system.objective_at(m.at, board), side=m.side)
            if m.kind == "objective"
            else Marker(m.kind, m.at, m.side)
            for m in self.markers
        )


class ScatterDie(Typed):
    scatter: float
    hit: bool = False


class _Action(Typed):
    do: Annotated[Literal["deep_strike", "move", "outflank", "barrage", "objectives", "morale", "sight"], _PLAIN]
    unit: str = ""
    target: str = ""
    order: Word | None = None
    aim: Place | None = None
    placed: list[Place] | None = None
    to: list[Place] = Field(default_factory=list)
    angles: list[float] | None = None

    @property
    def point(self) -> Point | None:
        return (self.aim[0], self.aim[1]) if self.aim else None


class Situation(Match):
    round: Annotated[int, Field(ge=1)] = 2
    error: Annotated[Length, Field(ge=0)] = 0
    action: _Action
    dice: tuple[Face | ScatterDie, ...] = ()

    def host_of(self, index: int) -> int:
        leads = self.units[index].leads
        return self.index_of(leads) if leads else index

    def board(self) -> Board:
        own = None if self.action.do in ("barrage", "objectives") else self.host_of(self.index_of(self.action.unit))
        system, numbers, squads = SYSTEMS[self.rules], count(), []
        for number, host in enumerate(self.units):
            if host.leads:
                continue
            members = [host, *(u for n, u in enumerate(self.units) if u.leads and self.host_of(n) == number)]
            figures = [
                (Figure(next(numbers), unit.profile, model.standing(model.at or (0, 0), self.error)), model.at)
                for unit in members
                for model in unit.models
            ]
            status = tuple(each for unit in members for each in unit.status)
            ordered = system.orders and number == own
            squad = Squad(
                number,
                host.profile,
                standing=tuple(figure for figure, at in figures if at),
                waiting=tuple(figure for figure, at in figures if not at),
                status=status,
                order=self.action.order or system.plain_move.id if ordered else None,
                aloft=system.aloft(host.profile, status),
            )
            squads.append(squad)
        side = 0 if own is None else self.units[own].side
        return Board(self.table, self.pieces, tuple(squads), self.marked, own, self.round, side=side)
