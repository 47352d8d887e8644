"""Which of a unit's actions to put under a player's finger. The rest stay in its menu."""

from __future__ import annotations

from referee.follow.acts.timing import Timing, position
from referee.follow.records import Turn
from referee.game.commands import actions
from referee.game.state import State
from referee.rules.core.ruling import breaches
from referee.rules.movement.kinds import Kind, When

_MOST = 4  # more buttons than this are read, not glanced at


def _still_to_come(state: State, unit: int, when: When) -> Turn | None:
    """The point in this turn at which the unit could do it."""
    timing = Timing(state, unit)
    turns = (turn for turn, _ in timing.of(when) if when.phases and turn.index == timing.now.index)
    return next((turn for turn in turns if position(state, turn) >= position(state, timing.now)), None)


def _may_move(state: State, unit: int, kind: Kind, turn: Turn) -> bool:
    done = (state.system.kinds[act.kind] for act in state.acts_of(unit) if act.turn.index == turn.index)
    has_moved = any(each.when.slot == kind.when.slot for each in done)
    board, orders = state.board(unit, turn), state.system.orders
    ordered_otherwise = orders and kind.id in orders.names and board.squad.order not in (None, kind.id)
    return not (has_moved or ordered_otherwise or breaches(kind.needs(board)))


def likely_actions(state: State, unit: int) -> list[str]:
    """The ids of what it may still do this turn, soonest first. None while Orders are hidden: they would tell."""
    if unit not in state.units or state.setting_up or state.orders_are_secret:
        return []
    unit = state.host_of(unit)
    offered, timed = actions.offered(state, state.board(unit)), []
    for kind in (each for each in state.system.moves if each.id in offered):
        if (turn := _still_to_come(state, unit, kind.when)) and _may_move(state, unit, kind, turn):
            timed.append((position(state, turn), kind.id))
    for action in (each for each in offered.values() if each.phase):
        if turn := _still_to_come(state, unit, When(phases=(action.phase,))):
            timed.append((position(state, turn), action.id))
    return list(dict.fromkeys(action for _, action in sorted(timed, key=lambda each: each[0])))[:_MOST]
