"""A written situation, in inches."""

from __future__ import annotations

from typing import Annotated, Literal

import shapely
from pydantic import AfterValidator, BeforeValidator, Field

from calibration.errors import BadInputError
from calibration.shapes import Base, Footprint, Point, inches
from calibration.typed import Inches, Typed, plain_word
from referee.rules.board import (
    MAX_MODELS_IN_UNIT,
    MAX_UNITS,
    Board,
    Marker,
    Order,
    Side,
    Squad,
    Terrain,
    Unit,
    UnitType,
)
from referee.rules.dice import Face
from referee.rules.systems import RuleSet

MAX_PIECES, MAX_CORNERS = 200, 500
_PLAIN = BeforeValidator(plain_word)

Length = Annotated[Inches, AfterValidator(inches)]
_Side = Annotated[Side, BeforeValidator(lambda side: int(side) if side in ("0", "1") else side)]
Spot = tuple[Length, Length]


class _Model(Typed):
    base: Base
    at: Spot | None = None
    angle: float = 0


class _Unit(Typed):
    name: str
    side: _Side
    type: Annotated[UnitType, _PLAIN] = "infantry"
    move: Annotated[Length, Field(ge=0)] | None = None
    rules: tuple[str, ...] = ()
    status: tuple[str, ...] = ()
    models: Annotated[list[_Model], Field(min_length=1, max_length=MAX_MODELS_IN_UNIT)]


class _Terrain(Typed):
    kind: Annotated[Literal["impassable", "structure", "difficult", "fortification"], _PLAIN]
    outline: Annotated[tuple[Spot, ...], Field(min_length=3, max_length=MAX_CORNERS)]


class _Marker(Typed):
    kind: Annotated[Literal["objective", "augury_web"], _PLAIN]
    at: Spot
    side: _Side | None = None


class ScatterDie(Typed):
    scatter: float
    hit: bool = False


class _Action(Typed):
    do: Annotated[Literal["deep_strike", "move", "outflank", "barrage", "objectives", "morale"], _PLAIN]
    unit: str = ""
    order: Annotated[Order, _PLAIN] = "advance"
    aim: Spot | None = None
    placed: list[Spot] | None = None
    to: list[Spot] = Field(default_factory=list)


class Situation(Typed):
    rules: Annotated[RuleSet, _PLAIN]
    table: tuple[Annotated[Length, Field(gt=0)], Annotated[Length, Field(gt=0)]]
    round: Annotated[int, Field(ge=1)] = 2
    error: Annotated[Length, Field(ge=0)] = 0
    terrain: Annotated[tuple[_Terrain, ...], Field(max_length=MAX_PIECES)] = ()
    markers: Annotated[tuple[_Marker, ...], Field(max_length=MAX_PIECES)] = ()
    units: Annotated[list[_Unit], Field(max_length=MAX_UNITS)]
    action: _Action
    dice: tuple[Face | ScatterDie, ...] = ()

    def footprint(self, model: _Model, at: Point) -> Footprint:
        return Footprint(model.base, *at, model.angle, error=self.error)

    @property
    def acting(self) -> _Unit:
        named = [unit for unit in self.units if unit.name.casefold() == self.action.unit.casefold()]
        if len(named) != 1:
            raise BadInputError(f"{len(named)} units are named {self.action.unit!r}. The action must name exactly one.")
        return named[0]

    def board(self) -> Board:
        terrain = tuple(Terrain(piece.kind, piece.outline) for piece in self.terrain)
        if not shapely.is_valid([piece.polygon for piece in terrain]).all():
            raise BadInputError("A terrain outline crosses itself. List its corners in order around it.")
        own = None if self.action.do in ("barrage", "objectives") else self.units.index(self.acting)
        squads = tuple(
            Squad(
                number,
                Unit(unit.name, unit.side, unit.type, unit.move, unit.rules),
                tuple(self.footprint(model, model.at) for model in unit.models if model.at),
                tuple(model.base for model in unit.models if not model.at),
                unit.status,
                self.action.order if number == own else "advance",
            )
            for number, unit in enumerate(self.units)
        )
        markers = tuple(Marker(marker.kind, marker.at, marker.side) for marker in self.markers)
        return Board(self.table, terrain, squads, markers, own, self.round)
