"""Whom a unit could charge, and who could charge it. Nothing here is recorded."""

from __future__ import annotations

from referee.follow.acts.timing import Timing, position
from referee.follow.records import Turn
from referee.game.state import State
from referee.rules.core.board import Board
from referee.rules.core.ruling import breaches
from referee.rules.movement.charges import Charge, Charging, Threat
from referee.rules.movement.kinds import CHARGED, Kind


def _has_made(state: State, unit: int, kind: Kind, turn: Turn) -> bool:
    done = (state.way_of(act) for act in state.acts_of(unit) if act.turn.index == turn.index)
    return any(each.when.slot == kind.when.slot for each in done)


def _may_make(kind: Kind, board: Board) -> bool:
    return kind.offered(board) and not breaches(board.house.heeding(kind.needs(board)))


def _chances_to_charge(state: State, unit: int) -> list[tuple[Turn, Charging]]:
    """The unit's charge in this turn if it still may make one, and its charge in its next turn."""
    system, timing, found = state.system, Timing(state, unit), []
    usual = next(each for each in system.moves if CHARGED in each.leaves and not each.when.either_side)
    plain = system.plain_move
    for turn, _ in timing.of(usual.when):
        board = state.board(unit, turn)
        forms = (way for way in state.ways(unit) if way.id == usual.id and isinstance(way, Kind))
        kind = next((form for form in forms if _may_make(form, board)), usual)
        is_past = position(state, turn) < position(state, timing.now)
        if is_past or _has_made(state, unit, kind, turn) or not _may_make(kind, board):
            continue
        may_move_first = (
            kind.when.slot != plain.when.slot
            and (turn.index > timing.now.index or not timing.is_past_movement(state.phase))
            and not _has_made(state, unit, plain, turn)
            and _may_make(plain, board)
        )
        found.append((turn, Charging(kind, system.melee, board, plain.gait(board).reach if may_move_first else 0)))
    return found


def next_charge(state: State, unit: int) -> Charging | None:
    """The unit's next chance to charge. Before the game, that is in its first turn."""
    if not state.setting_up:
        return next((charging for _, charging in _chances_to_charge(state, unit)), None)
    system, board = state.system, state.board(unit)
    usual = next(each for each in system.moves if CHARGED in each.leaves and not each.when.either_side)
    moves_first = usual.when.slot != system.plain_move.when.slot
    return Charging(usual, system.melee, board, system.plain_move.gait(board).reach if moves_first else 0)


def charges(state: State, unit: int) -> list[Charge]:
    """The charges that the unit could make, nearest first: in this turn if it is its own, or else in its next."""
    if state.setting_up or not state.squad(unit).standing:
        return []
    now = Timing(state, unit).now
    is_its_turn = state.system.alternating or now.side == state.units[unit].side
    for turn, charging in _chances_to_charge(state, unit):
        if turn.index == now.index or not is_its_turn:
            targets = (each for each in charging.board.others(friendly=False) if each.things and not each.aloft)
            return sorted(filter(None, map(charging.against, targets)), key=lambda charge: charge.length)
    return []


def threats(state: State, unit: int) -> dict[int, Threat]:
    """How each enemy unit threatens this one, the next time that it may charge."""
    if state.setting_up or state.squad(unit).aloft:
        return {}
    enemies = (squad.id for squad in state.board(unit).others(friendly=False) if squad.standing)
    return {enemy: chances[0][1].threat() for enemy in enemies if (chances := _chances_to_charge(state, enemy))}
