"""The round, the turn, the phase, and what players agree."""

from __future__ import annotations

from dataclasses import replace

from referee.game import arrivals, moves
from referee.game.commands import Begin, JumpTo, NextPhase, SetLeeway, SetRules, Waive
from referee.game.draft import Draft, require
from referee.game.events import Called, LeewaySet, PhaseBegan, RulesSet, TableSet
from referee.game.state import State

_UNTIL_ITS_NEXT_TURN = ("Moved", "Arrived", "Dropped", "Ran", "Rushed", "Regrouped")


def begin(draft: Draft, command: Begin) -> None:
    draft.emit(TableSet(size=command.size, terrain=(), sighted=False))


def next_turn(state: State) -> JumpTo:
    first = state.system.phases[0]
    if state.side == 0 and not state.system.uses_orders:
        return JumpTo(round=state.round, side=1, phase=first)
    return JumpTo(round=min(state.round + 1, 99), phase=first)


def next_phase(draft: Draft, _command: NextPhase) -> None:
    state, phases = draft.state, ("deployment", *draft.state.system.phases)
    later = phases[phases.index(state.phase) + 1 :]
    jump_to(draft, JumpTo(round=state.round, side=state.side, phase=later[0]) if later else next_turn(state))


def jump_to(draft: Draft, command: JumpTo) -> None:
    before = draft.state
    require(command.phase in ("deployment", *before.system.phases), "This game has no such phase.")
    require(not before.strike and not before.procedure, "Finish or cancel what is in progress first.")
    if command.phase != "deployment":  # going back to set the table up calls every move off
        require(not before.faults, "A fault is open. Mend it on the table, or waive it.")
        moves.activate(draft, None)
        if draft.state.faults:  # the last unit finished out of coherency
            return
    unruled = [unit for unit in before.units if command.after_moving and not moves.gait_of(before, unit)]
    draft.emit(PhaseBegan(round=command.round, side=command.side, phase=command.phase))
    draft.change((), forget=draft.state.models_of(None, "unseen"))
    moves.start_afresh(draft, None)
    for unit in before.units:
        if moves.in_its_movement_phase(draft.state, unit):
            draft.mark(unit, remove=_UNTIL_ITS_NEXT_TURN)
        (moves.judge if unit in unruled else moves.start_afresh)(draft, unit)


def _judge_again(draft: Draft) -> None:
    for unit in draft.state.units:
        if draft.state.last_call("move", unit):
            moves.judge(draft, unit)
    arrivals.advance(draft)


def set_rules(draft: Draft, command: SetRules) -> None:
    state = draft.state
    rules = command.rules or state.rules
    if rules != state.rules:
        require(state.round == 1 and not state.strike and not state.procedure, "The game is chosen in round 1.")
    draft.emit(RulesSet(rules=rules, house=command.house or state.house))
    for unit in state.units:
        draft.state.system.gait(draft.state.board(unit))  # refuses if a unit lacks a Move that it now needs
    if rules != state.rules and state.phase != "deployment":
        draft.emit(PhaseBegan(round=1, side=0, phase="movement"))
        for unit in state.units:
            moves.judge(draft, unit)
    _judge_again(draft)


def set_leeway(draft: Draft, command: SetLeeway) -> None:
    draft.emit(LeewaySet(leeway=command.leeway))
    _judge_again(draft)


def waive(draft: Draft, command: Waive) -> None:
    call = draft.state.standing.get(command.matter)
    require(call and call.is_fault, "That fault is no longer open.")
    assert call
    draft.emit(Called(call=replace(call, waived=True)))
    arrivals.advance(draft)
