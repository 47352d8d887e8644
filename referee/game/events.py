"""What happened. Each event carries its outcome, so applying one needs no rule. These are stored in game files."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from calibration.shapes import Point
from referee.game.commands import Message
from referee.game.state import Call, Leeway, Model, Phase, RollRequest, RollSource, State, Strike
from referee.rules.board import Terrain, Unit
from referee.rules.dice import Roll
from referee.rules.li.movement import Order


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
    phase: Phase

    def apply(self, state: State) -> State:
        orders = state.orders if self.round == state.round else {}
        return replace(state, round=self.round, phase=self.phase, orders=orders, acting=None, newcomer=0, standing={})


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


class RollAsked(Message):
    """With no request, the last one is withdrawn."""

    event: Literal["roll_asked"] = "roll_asked"
    request: RollRequest | None

    def apply(self, state: State) -> State:
        return replace(state, request=self.request, requests=self.request.number if self.request else state.requests)


class Rolled(Message):
    event: Literal["rolled"] = "rolled"
    roll: Roll
    source: RollSource

    def apply(self, state: State) -> State:
        return replace(state, request=None, rolls=(*state.rolls, (self.roll, self.source)))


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
    | RollAsked
    | Rolled,
    Field(discriminator="event"),
]


def apply(state: State, events: Iterable[Event]) -> State:
    for event in events:
        state = event.apply(state)
    return state
