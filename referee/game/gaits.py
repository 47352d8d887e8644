"""Which move a unit is making, and how it measures up."""

from __future__ import annotations

from dataclasses import replace

from referee.game.state import State
from referee.rules.gait import Gait
from referee.rules.moves import Move, judge_move


def in_its_movement_phase(state: State, unit: int) -> bool:
    return state.phase == "movement" and (state.system.uses_orders or state.units[unit].side == state.side)


def gait_of(state: State, unit: int) -> Gait | None:
    """None when it has no business moving."""
    if unit in state.gaits or not in_its_movement_phase(state, unit):
        return state.gaits.get(unit)
    board = state.board(unit)
    return replace(state.system.gait(board), reach=0) if board.squad.is_("Arrived") else state.system.gait(board)


def measured_move(state: State, unit: int, gait: Gait) -> Move:
    # A model whose picture did not change stood still, so it cannot stand in for one that went too far.
    pairs = [(m.start, m.footprint) for m in state.models_of(unit) if m.start and m.start.centre != m.footprint.centre]
    board, (starts, ends) = state.board(unit), zip(*pairs, strict=True)
    move = judge_move(gait, starts, ends, board, mends=False)
    remarks, heeding = [] if unit in state.gaits else state.system.may_move(board), state.house.heeding
    rulings = move.mended() if state.house.core.off else move.rulings  # the first breach found may be switched off
    return replace(move, rulings=heeding(rulings + remarks), mended=lambda: heeding(move.mended() + remarks))
