"""What happened. Each event carries its outcome, so applying one needs no rule."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Literal, TypeVar

from pydantic import Field

from referee.game.commands import Message
from referee.game.records import (
    Act,
    Call,
    Change,
    EnteredRoll,
    Model,
    PieceOfTerrain,
    Procedure,
    Scored,
    SeenThrow,
    Sheet,
    Turn,
)
from referee.game.state import RECENT, RECENT_THROWS, Leeway, Pause, State, Undoable
from referee.rules.core.board import Marker
from referee.rules.core.house import HouseRules
from referee.rules.core.scoring import Award
from referee.rules.core.units import Side, Unit
from referee.rules.systems.catalogue import RuleSet
from tabletop.shapes import Footprint, Point

MOST_UNDONE = 20
TURN_KEY, UNDO_KEY = "next_phase", "undo"  # of `State.tapped`
Kept = TypeVar("Kept", Model, Act, PieceOfTerrain, Scored)


def _updated(kept: Mapping[int, Kept], changed: Iterable[Kept], forgotten: Iterable[int]) -> dict[int, Kept]:
    updated = {**kept, **{each.id: each for each in changed}}
    for number in forgotten:
        del updated[number]
    return updated


def _counted(state: State, **at_least: Iterable[int]) -> State:
    highest = {name: max(numbers, default=0) for name, numbers in at_least.items()}
    risen = {name: number for name, number in highest.items() if number > getattr(state.counts, name)}
    return replace(state, counts=replace(state.counts, **risen)) if risen else state  # copying a state is slow


def _one_more(state: State, name: str) -> State:
    return _counted(state, **{name: [getattr(state.counts, name) + 1]})


def _stamped(state: State, *keys: str) -> State:
    state = _one_more(state, "version")
    return replace(state, tapped={**state.tapped, **dict.fromkeys(keys, state.counts.version)})


class TableSet(Message):
    event: Literal["table_set"] = "table_set"
    size: Point
    sighted: bool

    def apply(self, state: State) -> State:
        return replace(state, size=self.size, sighted=self.sighted, past=())  # how a game was opened is not undone


class PiecesChanged(Message):
    event: Literal["pieces_changed"] = "pieces_changed"
    pieces: tuple[PieceOfTerrain, ...] = ()
    forgotten: tuple[int, ...] = ()

    def apply(self, state: State) -> State:
        state = replace(state, pieces=_updated(state.pieces, self.pieces, self.forgotten))
        return _counted(state, pieces=state.pieces)


class ModelsChanged(Message):
    event: Literal["models_changed"] = "models_changed"
    models: tuple[Model, ...] = ()
    forgotten: tuple[int, ...] = ()

    def apply(self, state: State) -> State:
        state = replace(state, models=_updated(state.models, self.models, self.forgotten))
        # The camera's own tracks count up from 1, and those that are placed by hand count down.
        by_hand = [-model.track.id for model in self.models if model.track]
        return _counted(state, models=[model.id for model in self.models], by_hand=by_hand)


class UnitSet(Message):
    event: Literal["unit_set"] = "unit_set"
    id: int
    unit: Unit

    def apply(self, state: State) -> State:
        return replace(state, units={**state.units, self.id: self.unit})


class SheetSet(Message):
    event: Literal["sheet_set"] = "sheet_set"
    unit: int
    sheet: Sheet

    def apply(self, state: State) -> State:
        return replace(state, sheets={**state.sheets, self.unit: self.sheet})


class ActsChanged(Message):
    event: Literal["acts_changed"] = "acts_changed"
    acts: tuple[Act, ...] = ()
    forgotten: tuple[int, ...] = ()

    def apply(self, state: State) -> State:
        standing = {matter: call for matter, call in state.standing.items() if call.act not in self.forgotten}
        change = None if state.change and state.change.act in self.forgotten else state.change
        state = replace(state, acts=_updated(state.acts, self.acts, self.forgotten), standing=standing, change=change)
        return _counted(state, acts=[act.id for act in self.acts], changes=[act.touched for act in self.acts])


class ChangeRead(Message):
    event: Literal["change_read"] = "change_read"
    change: Change | None

    def apply(self, state: State) -> State:
        return replace(state, change=self.change)


class TurnSet(Message):
    event: Literal["turn_set"] = "turn_set"
    turn: Turn

    def apply(self, state: State) -> State:
        standing = {matter: call for matter, call in state.standing.items() if call.topic not in ("outcome", "note")}
        return _stamped(replace(state, turn=self.turn, standing=standing), TURN_KEY)


class RulesSet(Message):
    event: Literal["rules_set"] = "rules_set"
    rules: RuleSet
    house: HouseRules

    def apply(self, state: State) -> State:
        return replace(state, rules=self.rules, house=self.house)


class LeewaySet(Message):
    event: Literal["leeway_set"] = "leeway_set"
    leeway: Leeway

    def apply(self, state: State) -> State:
        return replace(state, leeway=self.leeway)


class MarkersSet(Message):
    event: Literal["markers_set"] = "markers_set"
    markers: tuple[Marker, ...]

    def apply(self, state: State) -> State:
        return replace(state, markers=self.markers)


class FactsSet(Message):
    event: Literal["facts_set"] = "facts_set"
    facts: dict[str, int]

    def apply(self, state: State) -> State:
        return replace(state, facts=self.facts)


class MissionSet(Message):
    event: Literal["mission_set"] = "mission_set"
    awards: tuple[Award, ...]

    def apply(self, state: State) -> State:
        return replace(state, mission=self.awards)


class ScoresChanged(Message):
    event: Literal["scores_changed"] = "scores_changed"
    scores: tuple[Scored, ...] = ()
    forgotten: tuple[int, ...] = ()

    def apply(self, state: State) -> State:
        state = replace(state, scored=_updated(state.scored, self.scores, self.forgotten))
        return _counted(state, scores=state.scored)


class Called(Message):
    event: Literal["called"] = "called"
    call: Call

    def apply(self, state: State) -> State:
        last = state.standing.get(self.call.matter)
        if self.call.asks and not (last and last.asks):
            state = _one_more(state, "doubts")
        state, standing = _one_more(state, "calls"), {**state.standing, self.call.matter: self.call}
        old = (entry for entry in state.log[: 1 - RECENT] if standing.get(entry[1].matter) is entry[1])
        return replace(state, log=(*old, *state.log[1 - RECENT :], (state.counts.calls, self.call)), standing=standing)


class MattersClosed(Message):
    """Nothing more is said of these, and what was said no longer stands."""

    event: Literal["matters_closed"] = "matters_closed"
    matters: tuple[str, ...]

    def apply(self, state: State) -> State:
        return replace(state, standing={key: call for key, call in state.standing.items() if key not in self.matters})


class ProcedureSet(Message):
    event: Literal["procedure_set"] = "procedure_set"
    procedure: Procedure | None
    begins: bool = False  # on the board as it is now

    def apply(self, state: State) -> State:
        if not self.procedure:
            return replace(state, procedure=None, began=None)
        began = _bare(state) if self.begins or not state.began else state.began
        return _counted(replace(state, procedure=self.procedure, began=began), questions=[self.procedure.number])


class Rolled(Message):
    event: Literal["rolled"] = "rolled"
    throw: EnteredRoll

    def apply(self, state: State) -> State:
        return _one_more(replace(state, rolls=(*state.rolls[1 - RECENT :], self.throw)), "rolls")


class ThrowSet(Message):
    event: Literal["throw_set"] = "throw_set"
    throw: SeenThrow

    def apply(self, state: State) -> State:
        state = _counted(state, throws=[self.throw.id])
        throws = {**state.throws, self.throw.id: self.throw}
        return replace(state, throws={n: each for n, each in throws.items() if n > state.counts.throws - RECENT_THROWS})


class LogoSet(Message):
    event: Literal["logo_set"] = "logo_set"
    face: int

    def apply(self, state: State) -> State:
        return replace(state, logo=self.face)


class PauseSet(Message):
    event: Literal["pause_set"] = "pause_set"
    paused: Pause
    left: dict[int, Footprint] = Field(default_factory=dict)

    def apply(self, state: State) -> State:
        # Undoing across a pause would turn whatever was shifted during it into moves.
        return replace(state, paused=self.paused, left=self.left, past=())


class Tapped(Message):
    """Opens a player's step. With `what` it can be undone: by itself, or with the action that it `joins`."""

    event: Literal["tapped"] = "tapped"
    key: str
    what: str = ""
    joins: bool = False
    secret_of: Side | None = None

    def apply(self, state: State) -> State:
        return _stamped(replace(state, undo_asked_by=None), self.key, UNDO_KEY)


class UndoAsked(Message):
    event: Literal["undo_asked"] = "undo_asked"
    by: Side

    def apply(self, state: State) -> State:
        return replace(state, undo_asked_by=self.by)


class Undone(Message):
    """The events that follow it say what the game goes back to."""

    event: Literal["undone"] = "undone"

    def apply(self, state: State) -> State:
        return _one_more(replace(state, past=state.past[:-1]), "undos")


Event = Annotated[
    TableSet
    | PiecesChanged
    | ModelsChanged
    | UnitSet
    | SheetSet
    | ActsChanged
    | ChangeRead
    | TurnSet
    | RulesSet
    | LeewaySet
    | MarkersSet
    | FactsSet
    | MissionSet
    | ScoresChanged
    | Called
    | MattersClosed
    | ProcedureSet
    | Rolled
    | ThrowSet
    | LogoSet
    | PauseSet
    | Tapped
    | UndoAsked
    | Undone,
    Field(discriminator="event"),
]


def _bare(state: State) -> State:
    """Without the states that it holds, so that memory does not grow."""
    return replace(state, past=(), began=None)


def after(state: State, events: Sequence[Event]) -> State:
    """One step on."""
    now = state
    for event in events:
        now = event.apply(now)
    tap = events[0] if events else None
    if not (isinstance(tap, Tapped) and tap.what) or now.paused:
        return now
    step = (_bare(state), _bare(now))
    if tap.joins and now.past:
        return replace(now, past=(*now.past[:-1], replace(now.past[-1], steps=(*now.past[-1].steps, step))))
    return replace(now, past=(*now.past[1 - MOST_UNDONE :], Undoable(tap.what, tap.secret_of, (step,))))
