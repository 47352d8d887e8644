"""Works out, from the game's state, the tally of a turn that its mission is scored by."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from referee.follow.records import Model, Turn
from referee.game import dated_facts
from referee.game.draft import Draft
from referee.game.state import State
from referee.rules.core.board import Board
from referee.rules.core.objectives import TOO_CLOSE, Holder
from referee.rules.core.tally import Losses, Tally
from referee.rules.core.units import Figure, Side, Squad

_DEAD = ("unseen", "casualty")
_HELD_AT_FIRST = "objectives held at first"  # a dated fact, with one bit for each objective


def _as_the_turn_began(state: State, unit: int, model: Model, index: int) -> Figure:
    starts = (act.starts.get(model.id) for act in state.acts_of(unit) if act.turn.index >= index)
    return state.figure(model)._replace(footprint=next(filter(None, starts), model.rest or model.footprint))


def losses_in(state: State, index: int) -> Iterator[Losses]:
    """What each unit lost in that turn. A model that is only hidden is alive, so its unit is not destroyed."""
    for unit in state.hosts:
        dead = state.models_of(unit, *_DEAD)
        if not (slain := [model for model in dead if model.gone_in == index]):
            continue
        alive = state.models_of(unit, "on_table", "hidden", "reserve")
        survivors = alive + [model for model in dead if model.gone_in > index]
        arrivals = (act.arrival for act in state.acts_of(unit) if act.arrival and act.turn.index >= index)
        came_later = {number for arrival in arrivals for number in arrival.models}
        there = [m for m in slain + survivors if m.track and m.status != "reserve" and m.id not in came_later]
        began = Squad(unit, state.units[unit], tuple(_as_the_turn_began(state, unit, m, index) for m in there))
        profiles = tuple(state.figure(model).unit for model in slain)
        yield Losses(began, profiles, is_destroyed=not survivors, starting_strength=len(alive) + len(dead))


def note_first_holders(draft: Draft, turn: Turn, holders: list[Holder]) -> None:
    """An objective that was too close to call counts as held, so that nobody scores for taking it."""
    held = (number for number, holder in enumerate(holders) if holder in (turn.side, TOO_CLOSE))
    draft.set_fact(dated_facts.name(_HELD_AT_FIRST, turn), sum(1 << number for number in held))


def tally(state: State, board: Board, turn: Turn, side: Side, holders: list[Holder]) -> Tally:
    assert state.system.claim
    sure = [None if holder == TOO_CLOSE else holder for holder in holders]
    earlier = tuple(losses_in(state, turn.index - 1)) if turn.index else ()
    found = Tally(board, side, state.system.claim(board), sure, None, tuple(losses_in(state, turn.index)), earlier)
    bits = state.facts.get(dated_facts.name(_HELD_AT_FIRST, turn))
    if bits is None or side != turn.side:
        return found
    return replace(found, held_at_first=frozenset(number for number in range(len(holders)) if bits >> number & 1))
