"""What the list of past games shows of each, from the few steps that bear on it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from referee.game.events import Event, ModelsChanged
from referee.game.state import State
from referee.rules.core.board import OVER
from referee.rules.core.units import SIDES
from referee.rules.systems.catalogue import RuleSet

_OF_THE_STATE = ("rules_set", "turn_set", "unit_set", "facts_set", "scores_changed")
SUMMED = (*_OF_THE_STATE, "models_changed")  # events
# A step is read if its text holds one of these. The last three may leave a unit with no models.
TELLING = (*(f'"event":"{name}"' for name in _OF_THE_STATE), '"event":"undone"', '"key":"disband', '"key":"muster')
_MOST_NAMED = 3  # units of an army


@dataclass(frozen=True)
class Summary:
    began: float
    rules: RuleSet
    round: int
    armies: tuple[str, str] = ("", "")
    score: tuple[int, int] = (0, 0)
    is_over: bool = False


def _in_words(units: Sequence[str]) -> str:
    named = [*dict.fromkeys(units)][:_MOST_NAMED]
    more = len(units) - len(named)
    return ", ".join(named) + (f" and {more} more" if more else "")


def summed_up(began: float, events: Iterable[Event]) -> Summary:
    state, owners = State(), dict[int, int | None]()
    for event in events:
        if isinstance(event, ModelsChanged):  # most of these are not read, so they cannot be applied
            owners |= {model.id: model.unit for model in event.models} | dict.fromkeys(event.forgotten)
        else:
            state = event.apply(state)
    fielded = [unit for number, unit in state.units.items() if number in owners.values()]
    blue, red = (_in_words([unit.name for unit in fielded if unit.side == side]) for side in SIDES)
    score = state.score
    return Summary(began, state.rules, state.turn.round, (blue, red), (score[0], score[1]), state.turn.phase == OVER)
