"""What happened. Each event carries its outcome, so applying one needs no rule. These are stored in game files."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from calibration.shapes import Point
from referee.game.commands import Message
from referee.game.state import Call, Leeway, Model, Procedure, State, Strike, Throw
from referee.rules.board import Marker, Order, Posting, Side, Terrain, Unit
from referee.rules.gait import Gait
from referee.rules.house import HouseRules
from referee.rules.systems import RuleSet


class TableSet(Message):
    event: Literal["table_set"] = "table_set"
    size: Point
    terrain: tuple[Terrain, ...]
    sighted: bool

    def apply(self, state: State) -> State:
        return replace(state, size=self.size, terrain=self.terrain, sighted=self.sighted)


class ModelsChanged(Message):
    event: Literal["models_changed"] = "models_changed"
    models: tuple[Model, ...] = ()
    forgotten: tuple[int, ...] = ()

    def apply(self, state: State) -> State:
        models = {**state.models, **{model.id: model for model in self.models}}
        for model in self.forgotten:
            del models[model]
        return replace(state, models=models)


class PlacedByHand(Message):
    event: Literal["placed_by_hand"] = "placed_by_hand"

    def apply(self, state: State) -> State:
        return replace(state, placed_by_hand=state.placed_by_hand + 1)


class CameAlone(Message):
    event: Literal["came_alone"] = "came_alone"
    model: int

    def apply(self, state: State) -> State:
        return replace(state, newcomer=self.model)


class UnitFormed(Message):
    event: Literal["unit_formed"] = "unit_formed"
    id: int
    unit: Unit

    def apply(self, state: State) -> State:
        return replace(state, units={**state.units, self.id: self.unit})


class OrderGiven(Message):
    event: Literal["order_given"] = "order_given"
    unit: int
    order: Order

    def apply(self, state: State) -> State:
        return replace(state, orders={**state.orders, self.unit: self.order})


class Activated(Message):
    event: Literal["activated"] = "activated"
    unit: int | None

    def apply(self, state: State) -> State:
        return replace(state, acting=self.unit)


class PhaseBegan(Message):
    event: Literal["phase_began"] = "phase_began"
    round: int
    side: Side
    phase: str

    def apply(self, state: State) -> State:
        orders = state.orders if self.round == state.round else {}
        turn = replace(state, round=self.round, side=self.side, phase=self.phase, orders=orders)
        return replace(turn, acting=None, newcomer=0, gaits={}, standing={})


class LeewaySet(Message):
    event: Literal["leeway_set"] = "leeway_set"
    leeway: Leeway

    def apply(self, state: State) -> State:
        return replace(state, leeway=self.leeway)


class Called(Message):
    event: Literal["called"] = "called"
    call: Call

    def apply(self, state: State) -> State:
        return replace(state, calls=(*state.calls, self.call), standing={**state.standing, self.call.matter: self.call})


class StrikeChanged(Message):
    event: Literal["strike_changed"] = "strike_changed"
    strike: Strike | None

    def apply(self, state: State) -> State:
        return replace(state, strike=self.strike)


class ProcedureChanged(Message):
    event: Literal["procedure_changed"] = "procedure_changed"
    procedure: Procedure | None

    def apply(self, state: State) -> State:
        asked = self.procedure.number if self.procedure else state.questions
        return replace(state, procedure=self.procedure, questions=asked)


class RulesSet(Message):
    event: Literal["rules_set"] = "rules_set"
    rules: RuleSet
    house: HouseRules

    def apply(self, state: State) -> State:
        return replace(state, rules=self.rules, house=self.house)


class StatusSet(Message):
    event: Literal["status_set"] = "status_set"
    unit: int
    status: tuple[str, ...]

    def apply(self, state: State) -> State:
        return replace(state, statuses={**state.statuses, self.unit: self.status})


class Posted(Message):
    event: Literal["posted"] = "posted"
    unit: int
    posting: Posting

    def apply(self, state: State) -> State:
        return replace(state, postings={**state.postings, self.unit: self.posting})


class GaitSet(Message):
    """With no gait, the unit's granted move is over."""

    event: Literal["gait_set"] = "gait_set"
    unit: int
    gait: Gait | None

    def apply(self, state: State) -> State:
        others = {unit: gait for unit, gait in state.gaits.items() if unit != self.unit}
        return replace(state, gaits=others | ({self.unit: self.gait} if self.gait else {}))


class TableMarked(Message):
    event: Literal["table_marked"] = "table_marked"
    markers: tuple[Marker, ...]
    features: tuple[Terrain, ...]
    names: tuple[tuple[Point, str], ...]
    facts: dict[str, int]

    def apply(self, state: State) -> State:
        return replace(state, markers=self.markers, features=self.features, names=self.names, facts=self.facts)


class Rolled(Message):
    event: Literal["rolled"] = "rolled"
    throw: Throw

    def apply(self, state: State) -> State:
        return replace(state, rolls=(*state.rolls, self.throw))


Event = Annotated[
    TableSet
    | ModelsChanged
    | PlacedByHand
    | CameAlone
    | UnitFormed
    | OrderGiven
    | Activated
    | PhaseBegan
    | LeewaySet
    | Called
    | StrikeChanged
    | ProcedureChanged
    | RulesSet
    | StatusSet
    | Posted
    | GaitSet
    | TableMarked
    | Rolled,
    Field(discriminator="event"),
]


def apply(state: State, events: Iterable[Event]) -> State:
    for event in events:
        state = event.apply(state)
    return state
