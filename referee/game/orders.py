"""Players keep their Order tokens, so a unit's Order is read from how it moved."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import get_args

from calibration.shapes import inches
from referee.game.gaits import gait_of, measured_move
from referee.game.state import State
from referee.rules.board import Order
from referee.rules.gait import Gait
from referee.rules.moves import Move
from referee.rules.ruling import verdict_of


@dataclass(frozen=True)
class OrderedMove:
    gait: Gait
    move: Move
    implied: Order | None = None  # where it was not entered, and is no Advance
    permitted_by: tuple[Order, ...] = ()  # where the move is a fault


def _may_take(state: State, unit: int, order: Order) -> bool:
    board = replace(state, orders={unit: order}).board(unit)
    return verdict_of(state.house.heeding(state.system.may_move(board))) != "illegal"


def _likeliest(moves: Mapping[Order, Move], near_miss: float) -> Order:
    """A near miss may be a slip rather than a March, so it is left as a fault for the players to explain."""
    if "charge" in moves and moves["charge"].engaged:
        return "charge"
    if "advance" not in moves:
        return next(iter(moves), "advance")
    over = -min((ruling.margin or 0 for ruling in moves["advance"].rulings if ruling.travelled), default=0)
    return "march" if "march" in moves and over > near_miss else "advance"


def read_move(state: State, unit: int, gait: Gait) -> OrderedMove:
    if not state.system.uses_orders or unit in state.gaits:
        return OrderedMove(gait, measured_move(state, unit, gait))
    order, move = state.order(unit), measured_move(state, unit, gait)
    moves = {order: move} if _may_take(state, unit, order) else {}
    if moves and verdict_of(move.rulings) != "illegal":
        return OrderedMove(gait, move)
    under = {each: replace(state, orders={unit: each}) for each in get_args(Order) if each != order}
    gaits = {
        each: own
        for each in under
        if _may_take(state, unit, each) and (own := gait_of(under[each], unit)) and own.reach
    }
    moves |= {each: measured_move(under[each], unit, own) for each, own in gaits.items()}
    implied = None if unit in state.orders else _likeliest(moves, inches(state.house.li.near_miss))
    if implied and implied in gaits:
        order, gait, move = implied, gaits[implied], moves[implied]
    others = (each for each, own in moves.items() if each != order and verdict_of(own.rulings) != "illegal")
    return OrderedMove(gait, move, implied if implied in gaits else None, tuple(others))
