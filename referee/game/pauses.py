"""While the game is paused, and when it is resumed, nothing that is shifted counts as a move."""

from __future__ import annotations

import math

from calibration.shapes import Footprint
from referee.game import arrivals, moves
from referee.game.commands import SetPause
from referee.game.draft import Draft
from referee.game.events import PauseSet
from referee.game.state import Model, State


def astray(state: State) -> dict[int, Footprint]:
    """Where each model of a unit stood at the pause, if it is not there now."""

    def is_there(model: Model, place: Footprint) -> bool:
        seen = model.track if model.status == "on_table" else None
        return bool(seen and math.dist(seen.footprint.centre, place.centre) < moves.KNOCK)

    known = ((state.models[number], place) for number, place in state.left.items() if number in state.models)
    return {model.id: place for model, place in known if model.unit and not is_there(model, place)}


def play_on_if_in_place(draft: Draft) -> None:
    if draft.state.paused == "resumed" and not astray(draft.state):
        set_pause(draft, SetPause(paused=""))


def set_pause(draft: Draft, command: SetPause) -> None:
    state = draft.state
    if bool(command.paused) == bool(state.paused):
        return
    standing = (model for model in state.models.values() if model.status == "on_table" and not model.pinned)
    draft.change(moves.excused(model, state.left[model.id]) for model in standing if model.id in state.left)
    draft.emit(PauseSet(paused=command.paused))
    if count := len(astray(state)):
        draft.note(f"The table is accepted as it stands, with {count} out of place")
    arrivals.advance(draft)
