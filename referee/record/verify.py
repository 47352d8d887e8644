"""A record, judged again."""

from __future__ import annotations

import json
from dataclasses import dataclass

from calibration.errors import BadInputError
from referee.game.decide import decide
from referee.game.events import Called, Event
from referee.game.state import State
from referee.record.game_file import GameFile
from referee.record.replay import after

_SAME_MM = 0.001  # machines differ in the last digits


@dataclass(frozen=True)
class Verification:
    events: int
    rulings: int
    differences: list[dict[str, object]]


def _same(first: object, second: object) -> bool:
    """The second may have fields that were added after the first was recorded."""
    if isinstance(first, dict) and isinstance(second, dict):
        return all(key in second and _same(first[key], second[key]) for key in first)
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(_same, first, second))
    if isinstance(first, int | float) and isinstance(second, int | float):
        return abs(first - second) < _SAME_MM
    return first == second


def _told(events: list[Event]) -> list[str]:
    return [f"{e.call.verdict}: {e.call.text}" if isinstance(e, Called) else e.event for e in events]


def verify(file: GameFile) -> Verification:
    """Decides each command again, against the recorded state before it."""
    state, events, differences = State(), 0, []
    for number, step in enumerate(file.steps(), 1):
        try:
            now = decide(state, step.command)
            told = _told(now)
        except BadInputError as error:
            now, told = [], [f"refused: {error}"]
        if not _same(json.loads(step.stored), [json.loads(event.model_dump_json()) for event in now]):
            differences.append({"step": number, "recorded": _told(step.events), "now": told})
        state, events = after(state, step), events + len(step.events)
    return Verification(events, state.called, differences)
