"""Corrects who went first. A move before the battle is easily taken for the first turn, which puts every round out."""

from __future__ import annotations

from dataclasses import replace

from referee.follow.records import BEFORE_PLAY, Turn
from referee.game import dated_facts
from referee.game.draft import Draft
from referee.game.events import ActsChanged, ScoresChanged, TurnSet
from referee.game.records import Scored
from referee.game.state import State
from referee.rules.core.units import SIDE_NAMES, opponent

_A_FEW_UNITS = 3  # that scout or redeploy


def was_hardly_a_turn(state: State, index: int) -> bool:
    """Whether the first turn, or the second, is no more than moves before the battle could explain."""
    moved = {act.unit for act in state.acts.values() if act.turn.index == index}
    army = [unit for unit in state.hosts if (state.units[unit].side != state.turn.first) == index]
    has_killed = any(model.gone_in == index and model.status == "casualty" for model in state.models.values())
    return len(moved) <= _A_FEW_UNITS and 2 * len(moved & {*army}) < len(army) and not has_killed


def shifted(turn: Turn, by: int) -> Turn:
    """The same side's turn, were it one earlier or one later in the game."""
    first = opponent(turn.side if turn.first is None else turn.first)
    return replace(turn, round=(turn.index + by) // 2 + 1, first=first)


def _first_round(state: State, scored: Scored) -> int:
    """The first round in which the mission gives such points."""
    if card := None if state.mission else state.system.primary(state.board(None), scored.side):
        return min((goal.from_round for goal in card.goals if goal.end_of == scored.turn.phase), default=1)
    return min((award.from_round for award in state.mission), default=1)


def _moved_to(scored: Scored, turn: Turn) -> Scored:
    return replace(scored, turn=turn, text=scored.text.replace(f"round {scored.turn.round}", f"round {turn.round}", 1))


def recount(draft: Draft, by: int) -> None:
    """Renumbers the turns, and keeps what was done in each.

    `by` is -1 if the first was none, and 1 if one went unseen.
    """
    state = draft.state
    early = [act for act in state.acts.values() if act.turn.index + by < 0]
    draft.forget(*early)
    start = replace(shifted(state.turn, by), round=1, side=opponent(state.turn.first or 0))

    def moved(turn: Turn) -> Turn:
        return (
            shifted(turn, by) if turn.first is not None and turn.index + by >= 0 else replace(start, phase=turn.phase)
        )

    if acts := tuple(replace(a, turn=moved(a.turn), before=moved(a.before)) for a in draft.state.acts.values()):
        draft.emit(ActsChanged(acts=acts))
    for unit, sheet in state.sheets.items():
        draft.write(unit, deeds=tuple((deed, moved(when)) for deed, when in sheet.deeds if when.index + by >= 0))
    gone = (model for model in state.models.values() if model.gone_in != BEFORE_PLAY)
    draft.change(replace(model, gone_in=model.gone_in + by) for model in gone)
    if state.scored:
        due = [s for s in state.scored.values() if s.card or shifted(s.turn, by).round >= _first_round(state, s)]
        kept = tuple(_moved_to(each, moved(each.turn)) for each in due)
        draft.emit(ScoresChanged(scores=kept, forgotten=tuple(state.scored.keys() - {each.id for each in kept})))
    dated_facts.renumber(draft, by)
    draft.emit(TurnSet(turn=shifted(state.turn, by)))
    draft.note(f"{SIDE_NAMES[start.side]} went first, so the rounds are counted again")
