"""Runs a rule's procedure with the answers so far, and turns what it did into events."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from referee.game.draft import Draft
from referee.game.events import Called, ProcedureChanged, StatusSet, TableMarked
from referee.game.state import Call, Procedure
from referee.rules.ruling import verdict_of
from referee.rules.scene import CalledOffError, Scene, UnansweredError

T = TypeVar("T")


def run(draft: Draft, procedure: Procedure, body: Callable[[Scene], T]) -> tuple[Scene, T] | None:
    """None if it is waiting for an answer, or was called off."""
    state = draft.state
    scene = Scene(state.board(procedure.unit), procedure.answers)
    try:
        result = body(scene)
    except UnansweredError as stop:
        if not (
            state.procedure and state.procedure == replace(procedure, question=stop.question, number=state.questions)
        ):
            draft.emit(
                ProcedureChanged(procedure=replace(procedure, question=stop.question, number=state.questions + 1))
            )
        return None
    except CalledOffError:
        _report(draft, procedure, scene)
        return None
    _report(draft, procedure, scene)
    for unit, status in scene.statuses.items():
        if status != state.statuses.get(unit, ()):
            draft.emit(StatusSet(unit=unit, status=status))
    if scene.markers is not None or scene.craters:
        markers = state.markers if scene.markers is None else scene.markers
        draft.emit(TableMarked(markers=markers, craters=(*state.craters, *scene.craters)))
    return scene, result


def _report(draft: Draft, procedure: Procedure, scene: Scene) -> None:
    drop(draft)
    if rulings := tuple(scene.rulings):
        text = ". ".join(ruling.text for ruling in rulings)
        draft.emit(Called(call=Call("outcome", draft.state.round, procedure.unit, verdict_of(rulings), text, rulings)))


def drop(draft: Draft) -> None:
    if draft.state.procedure:
        draft.emit(ProcedureChanged(procedure=None))
