"""Coherency is ruled on once a unit has finished, and until it is put right."""

from __future__ import annotations

from dataclasses import replace

from referee.game import casualties
from referee.game.draft import Draft
from referee.game.records import Model
from referee.game.state import State
from referee.rules.core.ruling import Ruling, breaches


def rulings_on(state: State, unit: int, models: list[Model] | None = None) -> list[Ruling]:
    places = [model.footprint for model in (state.models_of(unit) if models is None else models)]
    return state.house.heeding(state.system.coherency(places, state.board(unit))) if places else []


def _parts_from_its_characters(draft: Draft, unit: int) -> None:
    """Where a character may leave a unit by walking away from it."""
    state = draft.state
    own = [model for model in state.models_of(unit) if model.unit == unit]
    for model in state.models_of(unit):
        if model.unit and model.unit != unit and own and not casualties.is_beside(model.footprint, own):
            draft.write(model.unit, joined=None)
            text = f"It has left {state.units[unit].name}"
            draft.note(text, model.unit, [Ruling(state.system.roaming_rule, "legal", text)])


def judge(draft: Draft, unit: int) -> None:
    if draft.state.system.roaming_rule:
        _parts_from_its_characters(draft, unit)
    state = draft.state
    last, rulings = state.last_call("coherency", unit), rulings_on(state, unit)
    if breaches(rulings) and casualties.may_be_hidden(state, unit):
        text = "Coherency cannot be told: a model may be under a floor"
        draft.call("coherency", unit, [replace(breaches(rulings)[0], verdict="too_close", text=text)])
    elif breaches(rulings) or (last and last.is_fault):
        draft.call("coherency", unit, rulings or [Ruling("GEN-1", "legal", "It needs no coherency")])
    else:
        draft.close(last)


def judge_losses(draft: Draft, unit: int) -> None:
    """Where casualties may not be taken so as to leave a gap."""
    state = draft.state
    lifted = state.models_of(unit, "unseen")
    was_whole = lifted and not breaches(rulings_on(state, unit, state.models_of(unit) + lifted))
    if state.system.casualties_keep_coherency and was_whole and breaches(rulings_on(state, unit)):
        judge(draft, unit)
