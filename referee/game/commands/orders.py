"""Orders that players enter, where a game has them. They are secret until their phase ends."""

from __future__ import annotations

from dataclasses import replace

from referee.game import following
from referee.game.commands import GiveOrder, turns
from referee.game.draft import Draft, refuse, require
from referee.game.state import REVEALED, State
from referee.game.timing import next_turn
from referee.rules.core.board import MOVEMENT


def _is_for_the_next_round(state: State) -> bool:
    """Nobody need say that a round has ended."""
    phases = state.system.phases
    return state.phase in phases and phases.index(state.phase) > phases.index(MOVEMENT)


def would_be_secret(state: State) -> bool:
    return state.orders_are_secret or _is_for_the_next_round(state)


def give_order(draft: Draft, command: GiveOrder) -> None:
    unit, orders = draft.require_unit(command.unit), draft.state.system.orders
    require(orders, "This game has no Orders.")
    assert orders
    require(command.order in orders.names, f"An Order is one of: {', '.join(orders.names.values())}.")
    require(not draft.state.setting_up, "Start round 1 first.")
    if _is_for_the_next_round(draft.state):
        turns.finish(draft)
        if not turns.play_on_to(draft, next_turn(draft.state, draft.state.turn)):
            return
    state = draft.state
    was_shown = state.facts.get(REVEALED) == state.turn.round and state.order(unit, state.turn.round)
    require(
        command.by is None or not was_shown,
        "The Orders have been shown, so both of you must agree: use the main screen.",
    )
    draft.write(unit, order=(command.order, state.turn.round))
    remarks = orders.allowed(draft.state.board(unit, replace(state.turn, phase=MOVEMENT)))
    refuse(remarks, state.house)
    if remarks and not state.orders_are_secret:
        draft.note(remarks[0].text, unit, state.house.heeding(remarks))
    act = draft.state.latest_act(unit)
    if act and act.turn.index == state.turn.index and not act.arrival:
        following.rule_afresh(draft, draft.record(replace(act, told=False)))
