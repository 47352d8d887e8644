"""A written situation, in inches, and its ruling by the same checks as a live game."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Literal

import shapely
from pydantic import AfterValidator, BeforeValidator, Field

from calibration.errors import BadInputError
from calibration.shapes import Base, Footprint, Point, inches
from calibration.typed import Inches, Typed, Word, plain_word
from referee.rules.board import MAX_MODELS_IN_UNIT, MAX_UNITS, Board, Side, Terrain, Thing, Unit, UnitType
from referee.rules.dice import Face, Roll, Scatter
from referee.rules.li import deep_strike, movement
from referee.rules.li.movement import Order
from referee.rules.ruling import Ruling

MAX_PIECES, MAX_CORNERS = 200, 500
OUTCOME_RULES = ("LI-DS-5", "LI-DS-6", "LI-DS-7", "LI-DS-9")  # cited even when nothing is broken
_PLAIN = BeforeValidator(plain_word)
_NOT_REFEREED = ("Skimmer", "Cybernetica Cortex", "Drop Pod")

Length = Annotated[Inches, AfterValidator(inches)]
Spot = tuple[Length, Length]


class _Model(Typed):
    base: Base
    at: Spot | None = None
    angle: float = 0


class _Unit(Typed):
    name: str
    side: Annotated[int, Field(ge=0, le=1)]
    type: Annotated[UnitType, _PLAIN] = "infantry"
    move: Annotated[Length, Field(ge=0)] | None = None
    rules: tuple[str, ...] = ()
    models: Annotated[list[_Model], Field(min_length=1, max_length=MAX_MODELS_IN_UNIT)]


class _Terrain(Typed):
    kind: Annotated[Literal["impassable", "structure", "difficult", "fortification"], _PLAIN]
    outline: Annotated[tuple[Spot, ...], Field(min_length=3, max_length=MAX_CORNERS)]


class _ScatterDie(Typed):
    scatter: float
    hit: bool = False


class _Action(Typed):
    do: Word
    unit: str = ""
    order: Annotated[Order, _PLAIN] = "advance"
    aim: Spot | None = None
    placed: list[Spot] | None = None
    to: list[Spot] = Field(default_factory=list)


class Situation(Typed):
    rules: Word
    table: tuple[Annotated[Length, Field(gt=0)], Annotated[Length, Field(gt=0)]]
    round: Annotated[int, Field(ge=1)] = 2
    error: Annotated[Length, Field(ge=0)] = 0
    terrain: Annotated[tuple[_Terrain, ...], Field(max_length=MAX_PIECES)] = ()
    units: Annotated[list[_Unit], Field(max_length=MAX_UNITS)]
    action: _Action
    dice: tuple[Face | _ScatterDie, ...] = ()

    def footprint(self, model: _Model, at: Point) -> Footprint:
        return Footprint(model.base, *at, model.angle, error=self.error)


@dataclass(frozen=True)
class Answer:
    rulings: list[Ruling]
    destroyed: int = 0
    lands: Point | None = None
    outcome: Literal["arrived", "destroyed"] | None = None


def judge(situation: Situation) -> Answer:
    action = situation.action
    if situation.rules != "li" or action.do not in _ACTIONS:
        raise BadInputError(
            f"It asks for {action.do} in {situation.rules}. Only deep_strike and move in li are judged."
        )
    named = [unit for unit in situation.units if unit.name.casefold() == action.unit.casefold()]
    if len(named) != 1:
        raise BadInputError(f"{len(named)} units are named {action.unit!r}. The action must name exactly one.")
    written = named[0]
    side: Side = 1 if written.side else 0
    unit = Unit(written.name, side, written.type, written.move or 0, written.rules)
    if special := [rule for rule in _NOT_REFEREED if unit.has(rule)]:
        raise BadInputError(f"{unit.name} has {special[0]}, which is not refereed. Rule on it from your book.")
    return _ACTIONS[action.do](situation, written, unit, _board(situation, written))


def _board(situation: Situation, acting: _Unit) -> Board:
    enemies, friends = (
        tuple(
            Thing.model(unit.name, situation.footprint(model, model.at))
            for unit in situation.units
            for model in unit.models
            if model.at and unit is not acting and (unit.side == acting.side) == friendly
        )
        for friendly in (False, True)
    )
    terrain = tuple(Terrain(piece.kind, piece.outline) for piece in situation.terrain)
    if not shapely.is_valid([piece.polygon for piece in terrain]).all():
        raise BadInputError("A terrain outline crosses itself. List its corners in order around it.")
    return Board(situation.table, terrain, enemies, friends, situation.round)


def _move(situation: Situation, written: _Unit, unit: Unit, board: Board) -> Answer:
    standing, to = [(model, model.at) for model in written.models if model.at], situation.action.to
    if written.move is None or not standing or len(to) != len(standing):
        raise BadInputError(f"{unit.name} needs a `move`, and a place in `to` for each of its models on the table.")
    starts = [situation.footprint(model, at) for model, at in standing]
    ends = [situation.footprint(model, at) for (model, _), at in zip(standing, to, strict=True)]
    rulings = movement.judge_move(unit, situation.action.order, starts, ends, board)
    return Answer([*rulings, movement.keeps_coherency(ends, board)])


def _deep_strike(situation: Situation, written: _Unit, unit: Unit, board: Board) -> Answer:
    action, (first, *others) = situation.action, written.models
    if not action.aim or len(action.placed or ()) > len(others):
        raise BadInputError(f"A Deep Strike needs an `aim`, and at most {len(others)} places in `placed`.")
    aim = situation.footprint(first, action.aim)
    rulings = deep_strike.may_land(unit, action.order, board) + deep_strike.judge_aim(aim, board)
    match situation.dice:
        case (_ScatterDie() as arrow, int(distance), *_):
            landing = deep_strike.land(aim, Roll((distance,), (Scatter(arrow.scatter, arrow.hit),)), board)
        case _ if any(ruling.verdict == "illegal" for ruling in rulings):
            return Answer(rulings)
        case _:
            raise BadInputError('A Deep Strike needs a scatter die, then a D6: "dice": [{"scatter": 90}, 4].')
    rulings += landing.rulings
    if landing.destroyed:
        return Answer(rulings, len(written.models), landing.scattered.centre, "destroyed")
    placed = [situation.footprint(model, at) for model, at in zip(others, action.placed or (), strict=False)]
    lost = [] if action.placed is None else [situation.footprint(model, (0, 0)) for model in others[len(placed) :]]
    rulings += deep_strike.judge_followers(landing.lead, placed, board)
    rulings += deep_strike.judge_lost(lost, landing.lead, placed, board)
    return Answer(rulings, len(lost), landing.lead.centre, "arrived")


_ACTIONS = {"move": _move, "deep_strike": _deep_strike}
