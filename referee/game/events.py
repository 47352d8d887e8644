"""What happened. Each event carries its outcome, so applying one needs no rule. These are stored in game files."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from calibration.shapes import Point
from referee.game.commands import Message
from referee.game.state import RECENT, Call, Leeway, Model, Pause, Procedure, State, Strike, Throw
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
        past = state.past if state.sighted else ()  # how the game was opened is not an action in it
        return replace(state, size=self.size, terrain=self.terrain, sighted=self.sighted, past=past)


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
        return replace(turn, acting=None, newcomer=0, landed=None, gaits={}, standing={})


class LeewaySet(Message):
    event: Literal["leeway_set"] = "leeway_set"
    leeway: Leeway

    def apply(self, state: State) -> State:
        return replace(state, leeway=self.leeway)


class Called(Message):
    event: Literal["called"] = "called"
    call: Call

    def apply(self, state: State) -> State:
        number, standing = state.called + 1, {**state.standing, self.call.matter: self.call}
        old = (entry for entry in state.log[: 1 - RECENT] if standing.get(entry[1].matter) is entry[1])
        return replace(
            state, log=(*old, *state.log[1 - RECENT :], (number, self.call)), called=number, standing=standing
        )


class StrikeChanged(Message):
    event: Literal["strike_changed"] = "strike_changed"
    strike: Strike | None

    def apply(self, state: State) -> State:
        return replace(state, strike=self.strike, landed=None if self.strike else state.strike)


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
        return replace(state, rolls=(*state.rolls[1 - RECENT :], self.throw), thrown=state.thrown + 1)


class HeightGiven(Message):
    event: Literal["height_given"] = "height_given"
    at: Point
    height: float
    floors: tuple[float, ...]

    def apply(self, state: State) -> State:
        return replace(state, heights=(*state.heights, (self.at, self.height, self.floors)))


class PauseSet(Message):
    event: Literal["pause_set"] = "pause_set"
    paused: Pause

    def apply(self, state: State) -> State:
        standing = {m.id: m.track.footprint for m in state.models.values() if m.track and m.status == "on_table"}
        # Undoing across a pause would turn whatever was shifted during it into moves.
        return replace(state, paused=self.paused, left=standing if self.paused else {}, past=())


class Undone(Message):
    """Goes back to before the last action. What was seen, rolled and said since is not forgotten."""

    event: Literal["undone"] = "undone"

    def apply(self, state: State) -> State:
        then = state.past[-1][1]
        kept = ("sighted", "placed_by_hand", "questions", "rolls", "thrown", "called")
        # The camera is told what players say of terrain, and its outlines then carry that too.
        terrain = state.terrain if then.names == state.names else then.terrain
        before = replace(then, terrain=terrain, **{name: getattr(state, name) for name in kept})
        log = tuple(sorted(dict((*before.log, *state.log)).items()))
        return replace(before, log=log, past=state.past[:-1], undone=state.undone + 1)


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
    | Rolled
    | HeightGiven
    | PauseSet
    | Undone,
    Field(discriminator="event"),
]


def apply(state: State, events: Iterable[Event]) -> State:
    for event in events:
        state = event.apply(state)
    return state
