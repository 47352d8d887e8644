"""While the game is paused, and when it is resumed, nothing that is shifted counts as a move."""

from __future__ import annotations

import math
from dataclasses import replace

from referee.follow.priors import KNOCK
from referee.follow.records import Model
from referee.follow.whereabouts import with_starts_shifted
from referee.game import following
from referee.game.commands import SetPause
from referee.game.draft import Draft
from referee.game.events import PauseSet
from referee.game.state import State
from tabletop.shapes import Footprint

_PLAYED_ON = 0.3  # of the units: more than are moved while a referee is started again


def _is_at(model: Model, place: Footprint) -> bool:
    seen = model.track if model.status == "on_table" else None
    return bool(seen and math.dist(seen.footprint.centre, place.centre) < KNOCK)


def astray(state: State) -> dict[int, Footprint]:
    """Where each model of a unit stood at the pause, if it is not there now."""
    known = ((state.models[number], place) for number, place in state.left.items() if number in state.models)
    return {model.id: place for model, place in known if model.unit and not _is_at(model, place)}


def play_on_if_in_place(draft: Draft) -> None:
    if draft.state.paused == "resumed" and not astray(draft.state):
        set_pause(draft, SetPause(paused=""))


def _excuse(draft: Draft, models: list[Model]) -> None:
    draft.take(with_starts_shifted(draft.state, models))
    draft.account_for(models)


def _mends(state: State, unit: int, shifted: list[Model]) -> bool:
    """Whether what was shifted puts one of the unit's faults right."""
    trial = Draft(state)
    trial.account_for(model for model in state.models.values() if model.status == "on_table" and model not in shifted)
    following.follow(trial)
    before, after = ({fault.matter for fault in each.faults if fault.unit == unit} for each in (state, trial.state))
    return after < before


def _moved_meanwhile(state: State, shifted: list[Model]) -> list[Model]:
    """While the referee was down, players went on with their move. A table that was set out again is all astray."""
    moved = [model for model in shifted if model.id in astray(state)]
    units = {state.host_of(model.unit) for model in moved if model.unit}
    deployed = sum(bool(squad.standing) for squad in state.squads)
    return moved if state.paused == "resumed" and len(units) <= max(1, deployed * _PLAYED_ON) else []


def _play_on(draft: Draft) -> None:
    state, out_of_place = draft.state, len(astray(draft.state))
    draft.emit(PauseSet(paused="", keeps_undo=not out_of_place))
    standing = [model for model in state.models.values() if model.status == "on_table" and model.id in state.left]
    draft.change(replace(model, pinned=None) for model in standing if not _is_at(model, state.left[model.id]))
    shifted = [
        m for m in draft.models(model.id for model in standing) if m.rest and m.rest.centre != m.footprint.centre
    ]
    mending = _moved_meanwhile(state, shifted)
    for unit in {fault.unit for fault in state.faults if fault.unit} if not mending else ():
        own = [model for model in shifted if model.unit and state.host_of(model.unit) == unit]
        mending += own if own and _mends(draft.state, unit, own) else []
    _excuse(draft, [model for model in shifted if model not in mending])
    if out_of_place > len(mending):
        draft.note(f"Play goes on from here, with {out_of_place} out of place")
    # A model that was in a player's hand at the pause has no outline, so it is ruled on where it was put down.
    following.follow(draft)


def set_pause(draft: Draft, command: SetPause) -> None:
    state = draft.state
    if command.paused and not state.paused:
        left = {m.id: m.track.footprint for m in state.models.values() if m.track and m.status == "on_table"}
        draft.emit(PauseSet(paused=command.paused, left=left, keeps_undo=True))
    elif state.paused and not command.paused:
        _play_on(draft)
