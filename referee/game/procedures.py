"""Runs a rule's procedure with the answers so far, and turns what it did into events."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from referee.follow.acts.timing import position
from referee.follow.records import Intent, Model, PieceOfTerrain
from referee.follow.whereabouts import destroyed, joined, remembering, withdrawn
from referee.game import dated_facts
from referee.game.draft import Draft
from referee.game.events import Called, MarkersSet, PiecesChanged, ProcedureSet, UnitSet
from referee.game.records import Call, Procedure
from referee.game.state import State
from referee.rules.core import effects
from referee.rules.core.board import Board
from referee.rules.core.ruling import Ruling, verdict_of
from referee.rules.core.scene import CalledOffError, Scene, UnansweredError
from referee.rules.system import MOVING_ON
from tabletop.errors import BadInputError

T = TypeVar("T")
END_PHASE, SCATTER = MOVING_ON, "scatter"  # procedures that no action starts


def opened_by_the_step(state: State) -> str | None:
    """The procedure that a guided step starts with no tap."""
    step = state.system.step(state.turn.phase)
    return step.opens(state.board(None)) if step else None


def run(draft: Draft, procedure: Procedure, board: Board, body: Callable[[Scene], T]) -> tuple[Scene, T] | None:
    """Runs a procedure. It gives None if that is waiting for an answer, or was called off."""
    scene, state = Scene(board, procedure.answers), draft.state
    try:
        result = body(scene)
    except UnansweredError as stop:
        waiting = replace(procedure, answers=procedure.answers[: scene.used], question=stop.question)
        if not (state.procedure and state.procedure == replace(waiting, number=state.procedure.number)):
            asked = replace(waiting, number=state.counts.questions + 1)
            draft.emit(ProcedureSet(procedure=asked, begins=not procedure.answers))
        return None
    except CalledOffError:
        drop(draft)
        report(draft, procedure.unit, scene)
        return None
    except BadInputError as error:
        if not procedure.has_rolled:
            raise
        scene.say("", f"It could go no further. {error}".rstrip("."))  # a roll cannot be refused, or cancelled
        drop(draft)
        report(draft, procedure.unit, scene)
        return None
    drop(draft)
    report(draft, procedure.unit, scene)
    carry_out(draft, scene.effects)
    return scene, result


def run_unasked(draft: Draft, board: Board, body: Callable[[Scene], object], unit: int | None = None) -> Scene:
    """Runs a procedure as far as it goes with nobody at the screen."""
    scene = Scene(board, is_attended=False)
    try:
        body(scene)
    except UnansweredError as stop:
        scene.say("", f"Not entered: {stop.question.text.removesuffix('. Allow it anyway?')}")
    except BadInputError as error:
        scene.say("", str(error).rstrip("."))
    if effects.EndGame() in scene.effects:  # only players end a game
        draft.note("By the rules, the game may be over. End it, or play on")
        return scene
    report(draft, unit, scene)
    carry_out(draft, scene.effects)
    return scene


def report(draft: Draft, unit: int | None, scene: Scene) -> None:
    if rulings := tuple(scene.rulings):
        text = ". ".join(ruling.text for ruling in rulings)
        draft.emit(Called(call=Call("outcome", draft.state.turn, unit, verdict_of(rulings), text, rulings)))


def drop(draft: Draft) -> None:
    if draft.state.procedure:
        draft.emit(ProcedureSet(procedure=None))


def lapse(draft: Draft) -> None:
    """A question that play has left behind is dropped, or it would stay on the screen and take another unit's dice.

    One other unit's move may be a reaction, unless the unit that was asked about has moved too.
    """
    state, procedure = draft.state, draft.state.procedure
    if not (procedure and state.began) or procedure.has_rolled or procedure.action == SCATTER or state.setting_up:
        return
    if len({act.unit for act in state.acts.values() if act.touched > state.began.counts.changes}) > 1:
        drop(draft)


def offer(draft: Draft, unit: int, action: str, rule: str, text: str) -> None:
    ruling = Ruling(rule, "legal", text, decisive=True)
    draft.emit(Called(call=Call("due", draft.state.turn, unit, "legal", text, (ruling,), offers=(action,))))


def _models(draft: Draft, ids: Iterable[int]) -> list[Model]:
    """The models that are still in a unit, since the table may have changed while the procedure waited."""
    models = draft.state.models
    return [models[number] for number in ids if number in models and models[number].unit]


def _give_floors(draft: Draft, effect: effects.GiveFloors) -> None:
    piece = draft.state.pieces.get(effect.piece)
    if piece and (old := piece.said or piece.seen):
        said = replace(old, kind=effect.kind, height=effect.height, floors=effect.floors)
        draft.emit(PiecesChanged(pieces=(replace(piece, said=said),)))


def _split(draft: Draft, split: effects.Split) -> None:
    state = draft.state
    whole, half = state.units[split.unit], len(state.units) + 1
    draft.emit(UnitSet(id=half, unit=replace(whole, name=f"{whole.name} B")))
    sheet = state.sheet(split.unit)
    draft.write(half, split_from=split.unit, posting=sheet.posting, to_deploy=sheet.to_deploy)
    draft.change(replace(model, unit=half) for model in _models(draft, split.models))
    for unit in (split.unit, half):
        draft.mark(unit, split.status)


def join(draft: Draft, unit: int, host: int | None) -> None:
    """Joins a character to a unit. Any characters with it go along, and what it did in this turn stays its own."""
    for act in draft.state.acts_of(unit) if host is not None else ():
        draft.clear(draft.state.call_on(act), "It has joined a unit")
    draft.take(joined(draft.state, unit, host))


def _change_the_table(draft: Draft, effect: effects.Mark | effects.AddPiece | effects.RemovePiece) -> None:
    state = draft.state
    match effect:
        case effects.Mark(marker, on):
            others = tuple(each for each in state.markers if on or each != marker)
            draft.emit(MarkersSet(markers=(*others, marker) if on else others))
        case effects.AddPiece(terrain):
            draft.emit(PiecesChanged(pieces=(PieceOfTerrain(state.counts.pieces + 1, said=terrain, redrawn=True),)))
        case effects.RemovePiece(number) if number in state.pieces:
            draft.emit(PiecesChanged(pieces=(replace(state.pieces[number], deleted=True),)))


def carry_out(draft: Draft, done: Iterable[effects.Effect]) -> None:
    """Applies a procedure's effects. Those that move the game on are left for the caller."""
    for effect in done:
        match effect:
            case effects.SetStatus(unit, status, on):
                draft.mark(unit, status, on)
            case effects.Remember(unit, deed):
                draft.take(remembering(draft.state, unit, deed))
            case effects.Destroy(models):
                draft.take(destroyed(draft.state, _models(draft, models)))
            case effects.Withdraw(unit, models, posting):
                alive = [model for model in _models(draft, models) if not model.lingers]
                draft.take(withdrawn(draft.state, unit, alive, posting))
            case effects.Join(unit, host):
                join(draft, unit, host)
            case effects.Split():
                _split(draft, effect)
            case effects.Declare(unit, kind, roll, reach):
                draft.write(unit, intent=Intent(kind, roll, reach))
            case effects.SetFact(fact, value, is_dated=True):
                dated_facts.change(draft, fact, value, position(draft.state, draft.state.turn))
            case effects.GiveFloors():
                _give_floors(draft, effect)
            case effects.SetFact(fact, value):
                draft.set_fact(fact, value)
            case effects.Offer(unit, action, rule, text):
                offer(draft, unit, action, rule, text)
            case effects.Mark() | effects.AddPiece() | effects.RemovePiece():
                _change_the_table(draft, effect)
