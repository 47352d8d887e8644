"""What happened. Each event carries its outcome, so applying one needs no rule."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, TypeVar

from pydantic import Field

from referee.follow.ledger import Leeway
from referee.follow.records import Act, CameraRecord, Counts, Model, PieceOfTerrain, Sheet, Turn
from referee.follow.tracker import Beam
from referee.game.message import Message
from referee.game.records import Call, Clock, EnteredRoll, Pause, Procedure, Scored, SeenThrow
from referee.game.state import RECENT, RECENT_THROWS, State, Undoable
from referee.rules.core.board import Marker
from referee.rules.core.house import HouseRules
from referee.rules.core.scoring import Award
from referee.rules.core.units import Side, Unit
from referee.rules.systems.catalogue import RuleSet
from tabletop.shapes import Footprint, Point

MOST_UNDONE = 20
_LOOKS_FOR_A_BEAM = 40  # as many as the follower can read again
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
    return state.but(counts=replace(state.counts, **risen)) if risen else state  # copying a state is slow


def _one_more(state: State, name: str) -> State:
    return _counted(state, **{name: [getattr(state.counts, name) + 1]})


def _stamped(state: State, *keys: str) -> State:
    state = _one_more(state, "version")
    return state.but(tapped={**state.tapped, **dict.fromkeys(keys, state.counts.version)})


def _without_its_beam(action: Undoable) -> Undoable:
    return replace(action, beam=Beam()) if action.beam.accounts else action


class TableSet(Message):
    event: Literal["table_set"] = "table_set"
    size: Point
    sighted: bool

    def apply(self, state: State) -> State:
        return state.but(size=self.size, sighted=self.sighted, past=())  # how a game was opened is not undone


class PiecesChanged(Message):
    event: Literal["pieces_changed"] = "pieces_changed"
    pieces: tuple[PieceOfTerrain, ...] = ()
    forgotten: tuple[int, ...] = ()

    def apply(self, state: State) -> State:
        state = state.but(pieces=_updated(state.pieces, self.pieces, self.forgotten))
        return _counted(state, pieces=state.pieces)


class ModelsChanged(Message):
    event: Literal["models_changed"] = "models_changed"
    models: tuple[Model, ...] = ()
    forgotten: tuple[int, ...] = ()

    def apply(self, state: State) -> State:
        state = state.but(models=_updated(state.models, self.models, self.forgotten))
        # The camera's own tracks count up from 1, and those that are placed by hand count down.
        by_hand = [-model.track.id for model in self.models if model.track]
        return _counted(state, models=[model.id for model in self.models], by_hand=by_hand)


class UnitSet(Message):
    event: Literal["unit_set"] = "unit_set"
    id: int
    unit: Unit

    def apply(self, state: State) -> State:
        return state.but(units={**state.units, self.id: self.unit})


class SheetSet(Message):
    event: Literal["sheet_set"] = "sheet_set"
    unit: int
    sheet: Sheet

    def apply(self, state: State) -> State:
        return state.but(sheets={**state.sheets, self.unit: self.sheet})


class ActsChanged(Message):
    event: Literal["acts_changed"] = "acts_changed"
    acts: tuple[Act, ...] = ()
    forgotten: tuple[int, ...] = ()

    def apply(self, state: State) -> State:
        standing = {matter: call for matter, call in state.standing.items() if call.act not in self.forgotten}
        state = state.but(acts=_updated(state.acts, self.acts, self.forgotten), standing=standing)
        return _counted(state, acts=[act.id for act in self.acts], changes=[act.touched for act in self.acts])


class Looked(Message):
    event: Literal["looked"] = "looked"
    camera: CameraRecord
    changes: int

    def apply(self, state: State) -> State:
        return state.but(camera=self.camera, counts=replace(state.counts, changes=self.changes))


class BlindGroundSet(Message):
    event: Literal["blind_ground_set"] = "blind_ground_set"
    outlines: tuple[tuple[Point, ...], ...]

    def apply(self, state: State) -> State:
        return state.but(blind=self.outlines)


@dataclass(frozen=True)
class BeamKept:
    """The follower's other accounts. It is the one event that is not stored, since no outcome hangs on it."""

    beam: Beam = field(compare=False, repr=False)
    event: str = "beam_kept"

    def apply(self, state: State) -> State:
        return state.but(beam=self.beam)


class TurnSet(Message):
    event: Literal["turn_set"] = "turn_set"
    turn: Turn

    def apply(self, state: State) -> State:
        standing = {matter: call for matter, call in state.standing.items() if call.topic not in ("outcome", "note")}
        return _stamped(state.but(turn=self.turn, standing=standing), TURN_KEY)


class RulesSet(Message):
    event: Literal["rules_set"] = "rules_set"
    rules: RuleSet
    house: HouseRules

    def apply(self, state: State) -> State:
        return state.but(rules=self.rules, house=self.house)


class LeewaySet(Message):
    event: Literal["leeway_set"] = "leeway_set"
    leeway: Leeway

    def apply(self, state: State) -> State:
        return state.but(leeway=self.leeway)


class MarkersSet(Message):
    event: Literal["markers_set"] = "markers_set"
    markers: tuple[Marker, ...]

    def apply(self, state: State) -> State:
        return state.but(markers=self.markers)


class FactsSet(Message):
    event: Literal["facts_set"] = "facts_set"
    facts: dict[str, int]

    def apply(self, state: State) -> State:
        return state.but(facts=self.facts)


class MissionSet(Message):
    event: Literal["mission_set"] = "mission_set"
    awards: tuple[Award, ...]

    def apply(self, state: State) -> State:
        return state.but(mission=self.awards)


class ScoresChanged(Message):
    event: Literal["scores_changed"] = "scores_changed"
    scores: tuple[Scored, ...] = ()
    forgotten: tuple[int, ...] = ()

    def apply(self, state: State) -> State:
        state = state.but(
            scored=_updated(state.scored, self.scores, self.forgotten),
            log=tuple(entry for entry in state.log if entry[1].score not in self.forgotten),
            standing={matter: call for matter, call in state.standing.items() if call.score not in self.forgotten},
        )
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
        return state.but(log=(*old, *state.log[1 - RECENT :], (state.counts.calls, self.call)), standing=standing)


class MattersClosed(Message):
    """Nothing more is said of these, and what was said no longer stands."""

    event: Literal["matters_closed"] = "matters_closed"
    matters: tuple[str, ...]

    def apply(self, state: State) -> State:
        return state.but(standing={key: call for key, call in state.standing.items() if key not in self.matters})


class CallsWithdrawn(Message):
    """These calls were made on a misreading, so they leave the cards and the report."""

    event: Literal["calls_withdrawn"] = "calls_withdrawn"
    matters: tuple[str, ...]

    def covers(self, call: Call, state: State) -> bool:
        """All that was said of an act is withdrawn, but only the last word on any other matter."""
        return call.matter in self.matters and (call.act is not None or state.standing.get(call.matter) is call)

    def apply(self, state: State) -> State:
        log = tuple(entry for entry in state.log if not self.covers(entry[1], state))
        return MattersClosed(matters=self.matters).apply(state.but(log=log))


class ProcedureSet(Message):
    event: Literal["procedure_set"] = "procedure_set"
    procedure: Procedure | None
    begins: bool = False  # on the board as it is now

    def apply(self, state: State) -> State:
        if not self.procedure:
            return state.but(procedure=None, began=None)
        began = bare(state) if self.begins or not state.began else state.began
        return _counted(state.but(procedure=self.procedure, began=began), questions=[self.procedure.number])


class Rolled(Message):
    event: Literal["rolled"] = "rolled"
    throw: EnteredRoll

    def apply(self, state: State) -> State:
        return _one_more(state.but(rolls=(*state.rolls[1 - RECENT :], self.throw)), "rolls")


class ThrowSet(Message):
    event: Literal["throw_set"] = "throw_set"
    throw: SeenThrow

    def apply(self, state: State) -> State:
        state = _counted(state, throws=[self.throw.id])
        throws = {**state.throws, self.throw.id: self.throw}
        return state.but(throws={n: each for n, each in throws.items() if n > state.counts.throws - RECENT_THROWS})


class LogoSet(Message):
    event: Literal["logo_set"] = "logo_set"
    face: int

    def apply(self, state: State) -> State:
        return state.but(logo=self.face)


class ClockSet(Message):
    event: Literal["clock_set"] = "clock_set"
    clock: Clock | None

    def apply(self, state: State) -> State:
        return state.but(clock=self.clock)


class ExcerptBegun(Message):
    """Ends the first step of a file that holds one moment of a game. The events before it set the scene."""

    event: Literal["excerpt_begun"] = "excerpt_begun"
    counts: Counts

    def apply(self, state: State) -> State:
        return state.but(counts=self.counts)


class PauseSet(Message):
    event: Literal["pause_set"] = "pause_set"
    paused: Pause
    left: dict[int, Footprint] = Field(default_factory=dict)
    keeps_undo: bool = False  # undoing across a pause would turn whatever was shifted during it into moves

    def apply(self, state: State) -> State:
        past = tuple(map(_without_its_beam, state.past)) if self.keeps_undo else ()
        return state.but(paused=self.paused, left=self.left, past=past, beam=Beam())


class Tapped(Message):
    """Opens a player's step. With `what` it can be undone: by itself, or with the action that it `joins`."""

    event: Literal["tapped"] = "tapped"
    key: str
    what: str = ""
    joins: bool = False
    secret_of: Side | None = None

    def apply(self, state: State) -> State:
        return _stamped(state.but(undo_asked_by=None), self.key, UNDO_KEY)


class UndoAsked(Message):
    event: Literal["undo_asked"] = "undo_asked"
    by: Side

    def apply(self, state: State) -> State:
        return state.but(undo_asked_by=self.by)


class Undone(Message):
    """The events that follow it say what the game goes back to."""

    event: Literal["undone"] = "undone"

    def apply(self, state: State) -> State:
        return _one_more(state.but(past=state.past[:-1]), "undos")


LastingEvent = Annotated[
    TableSet
    | PiecesChanged
    | ModelsChanged
    | UnitSet
    | SheetSet
    | ActsChanged
    | Looked
    | BlindGroundSet
    | TurnSet
    | RulesSet
    | LeewaySet
    | MarkersSet
    | FactsSet
    | MissionSet
    | ScoresChanged
    | Called
    | MattersClosed
    | CallsWithdrawn
    | ProcedureSet
    | Rolled
    | ThrowSet
    | LogoSet
    | ClockSet
    | ExcerptBegun
    | PauseSet
    | Tapped
    | UndoAsked
    | Undone,
    Field(discriminator="event"),
]
Event = LastingEvent | BeamKept


def bare(state: State) -> State:
    """The state without the states that it holds, so that memory does not grow."""
    return state.but(past=(), began=None, beam=Beam())


def _lightened(action: Undoable, now: State) -> Undoable:
    """A beam takes much memory, and is of no use once the looks that came after it are forgotten."""
    is_old = action.beam.accounts and now.camera.looks - action.steps[-1][1].camera.looks > _LOOKS_FOR_A_BEAM
    return _without_its_beam(action) if is_old else action


def after(state: State, events: Sequence[Event]) -> State:
    """The state after one step's events."""
    now = state
    for event in events:
        now = event.apply(now)
    tap = events[0] if events else None
    if not (isinstance(tap, Tapped) and tap.what) or now.paused:
        return now
    step = (bare(state), bare(now))
    if tap.joins and now.past:
        return now.but(past=(*now.past[:-1], replace(now.past[-1], steps=(*now.past[-1].steps, step))))
    earlier = (_lightened(action, now) for action in now.past[1 - MOST_UNDONE :])
    return now.but(past=(*earlier, Undoable(tap.what, tap.secret_of, (step,), state.beam)))
