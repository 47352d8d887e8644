"""One recorded move, laid out so that players can check it: where each model stood, and where it went."""

from __future__ import annotations

import math
from dataclasses import dataclass

from referee.dashboard import messages
from referee.dashboard.view.rulings import call_view
from referee.dashboard.view.table import place
from referee.game.records import Call
from referee.game.state import State
from referee.geometry.gaps import gap
from referee.record.replay import Replay
from referee.rules.core.ruling import Ruling
from tabletop.errors import BadInputError
from tabletop.shapes import Base, Footprint

_LOOK_BACK_STEPS = 100  # longer than any unit takes to move, and still quick to search
_SAME_PLACE_MM = 5  # more than the camera's error, and less than counts as a move


@dataclass(frozen=True)
class _Moved:
    model: int
    start: Footprint
    end: Footprint
    ruling: Ruling


def _moved(state: State, call: Call) -> list[_Moved]:
    """A base that was in no unit has no act, so its line is all that tells where it began."""
    act, moved = state.acts.get(call.act or 0), []
    models = state.models_of(call.unit and state.host_of(call.unit))
    for ruling in (each for each in call.rulings if each.travelled and each.line and models):
        spot = Footprint(Base(0, 0), *ruling.line[-1])
        _, model = min(((gap(spot, each.footprint), each) for each in models), key=lambda each: each[0])
        start = (act and act.starts.get(model.id)) or model.footprint.at(ruling.line[0])
        moved.append(_Moved(model.id, start, model.footprint, ruling))
    return moved


def _has_not_begun(state: State, moved: list[_Moved]) -> bool:
    models = ((state.models.get(each.model), each.start) for each in moved)
    return all(
        model and model.status == "on_table" and math.dist(model.footprint.centre, start.centre) < _SAME_PLACE_MM
        for model, start in models
    )


def dispute(replay: Replay, number: int) -> messages.Dispute:
    """What the replay shows of the call with that number. `before` and `after` are steps."""
    mark = replay.mark_of(number)
    state = replay.state_after(mark.step, keeping=number)
    if not (call := dict(state.log).get(number)):
        raise BadInputError("This game has no such ruling.")
    moved, earlier = _moved(state, call), range(mark.step - 1, max(mark.step - _LOOK_BACK_STEPS, 0), -1)
    before = next((step for step in earlier if moved and _has_not_begun(replay.state_after(step), moved)), mark.before)
    return {
        "before": before or mark.step,
        "after": mark.step,
        "call": call_view(state, call, number),
        "moved": [
            {
                "start": place(each.start),
                "end": place(each.end),
                "way": {"line": each.ruling.line, "length": each.ruling.measured, "error": each.ruling.error},
            }
            for each in moved
        ],
    }
