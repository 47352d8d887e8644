"""Runs a rule's procedure with the answers so far, and turns what it did into events."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from calibration.shapes import Footprint
from referee.game.draft import Draft
from referee.game.events import Called, Posted, ProcedureChanged, StatusSet, UnitFormed
from referee.game.state import Call, Model, Procedure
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
    if scene.markers is not None or scene.features or scene.names or scene.facts:
        draft.mark_table(
            markers=state.markers if scene.markers is None else scene.markers,
            features=(*state.features, *scene.features),
            names=(*state.names, *scene.names),
            facts={**state.facts, **scene.facts},
        )
    _move_models(draft, procedure.unit, scene)
    return scene, result


def _move_models(draft: Draft, unit: int | None, scene: Scene) -> None:
    def models_at(footprints: Sequence[Footprint]) -> list[Model]:
        return [m for m in draft.state.models.values() if m.unit == unit and m.track and m.footprint in footprints]

    draft.take_off(models_at(scene.withdrawn), "reserve")
    draft.take_off(models_at(scene.wrecked), "casualty", dismiss=True)
    for passengers, count in scene.lost_aboard.items():
        draft.take_off(draft.state.models_of(passengers, "reserve")[:count], "casualty")
    for posted, posting in scene.postings.items():
        draft.emit(Posted(unit=posted, posting=posting))
    if unit is not None and (scene.withdrawn or scene.wrecked):
        draft.close("move", unit, "It has left the table")
        draft.close("coherency", unit, "It has left the table")
    if unit is not None and scene.split_off:
        whole, half = draft.state.units[unit], len(draft.state.units) + 1
        draft.emit(UnitFormed(id=half, unit=replace(whole, name=f"{whole.name} B")))
        draft.change(replace(model, unit=half) for model in models_at(scene.split_off))


def _report(draft: Draft, procedure: Procedure, scene: Scene) -> None:
    drop(draft)
    if rulings := tuple(scene.rulings):
        text = ". ".join(ruling.text for ruling in rulings)
        draft.emit(Called(call=Call("outcome", draft.state.round, procedure.unit, verdict_of(rulings), text, rulings)))


def drop(draft: Draft) -> None:
    if draft.state.procedure:
        draft.emit(ProcedureChanged(procedure=None))
