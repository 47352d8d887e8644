"""Orders that players enter. Each is secret until both players say that they are ready, or its own unit acts."""

from __future__ import annotations

from dataclasses import replace

from referee.follow.account import REVEALED
from referee.follow.acts.timing import next_turn, position
from referee.game import corrections
from referee.game.commands import GiveOrder, Ready, turns
from referee.game.draft import Draft, refuse, require
from referee.game.state import READY, State
from referee.rules.core.board import MOVEMENT
from referee.rules.core.units import SIDES, opponent

_SHOWN = "That Order has been shown, so both of you must agree: use the main screen."


def _is_past_movement(state: State) -> bool:
    phases = state.system.phases
    return state.phase in phases and phases.index(state.phase) > phases.index(MOVEMENT)


def corrects_a_move(state: State, command: GiveOrder) -> bool:
    """Whether it says what the unit's last move was made under, rather than what its next will be."""
    call = state.last_call("move", state.host_of(command.unit))
    return command.act is not None or bool(
        command.by is None and call and call.is_fault and not _is_past_movement(state)
    )


def _round_of(state: State, unit: int, command: GiveOrder) -> int:
    """Nobody need say that a round has ended, so an Order for a unit that has had its turn is for the next.

    It ends no round: one player often gives Orders while the other is still fighting, or falling back.
    """
    now = state.turn.round
    if _is_past_movement(state):
        return now + 1
    is_bound = command.by is not None and state.order(unit, now) and not state.order_is_secret(unit, now)
    # Until something has moved, it is a change of mind about this round and no Order for the next.
    require(not is_bound or any(state.has_acted(each, now) for each in state.hosts), _SHOWN)
    return now + bool(state.has_acted(unit, now) or is_bound)


def _correct(draft: Draft, unit: int, command: GiveOrder) -> None:
    act, sheet = draft.state.latest_act(unit), draft.state.sheet(unit)
    require(act and not act.arrival and command.act in (None, act.id), "That unit has acted again since.")
    require(command.by is None, _SHOWN)
    assert act
    has_its_next = sheet.order and sheet.order[1] > act.turn.round
    draft.write(unit, **{"earlier_order" if has_its_next else "order": (command.order, act.turn.round)})
    corrections.rule_afresh(draft, draft.record(replace(act, told=False)))


def give_order(draft: Draft, command: GiveOrder) -> None:
    unit, orders = draft.require_unit(command.unit), draft.state.system.orders
    require(orders, "This game has no Orders.")
    assert orders
    require(command.order in orders.names, f"An Order is one of: {', '.join(orders.names.values())}.")
    require(not draft.state.setting_up, "Start round 1 first.")
    if corrects_a_move(draft.state, command):
        _correct(draft, unit, command)
        return
    state, sheet = draft.state, draft.state.sheet(unit)
    round = _round_of(state, unit, command)
    draft.write(
        unit,
        order=(command.order, round),
        earlier_order=sheet.order if sheet.order and sheet.order[1] < round else sheet.earlier_order,
        ordered_at=state.counts.changes,
        order_is_late=state.facts.get(REVEALED, 0) >= round,
    )
    for side in SIDES:  # whoever changes an Order is no longer ready
        if side == state.units[unit].side and state.facts.get(READY[side]):
            draft.set_fact(READY[side], 0)
    moving = replace(state.turn, round=round, phase=MOVEMENT)
    refuse(orders.allowed(draft.state.board(unit, moving).under(command.order)), state.house)


def say_ready(draft: Draft, command: Ready) -> None:
    """A phone speaks for its own side, and the main screen for both."""
    state = draft.state
    require(state.orders_are_secret, "There are no secret Orders to show.")
    round = state.round_being_ordered
    if command.by is not None and state.facts.get(READY[opponent(command.by)]) != round:
        draft.set_fact(READY[command.by], round)
        return
    turn = replace(state.turn if round == state.turn.round else next_turn(state, state.turn), phase=MOVEMENT)
    if position(state, turn) > position(state, state.turn):
        turns.finish(draft)
        turns.play_on_to(draft, turn)
    for unit in draft.state.hosts:
        order = draft.state.order(unit, round)
        draft.write(unit, order=(order, round) if order else draft.state.sheet(unit).order, order_is_late=False)
    for fact in (each for each in READY if state.facts.get(each)):
        draft.set_fact(fact, 0)
    draft.set_fact(REVEALED, round)
    for unit in (each for each in draft.state.hosts if draft.state.order(each, round)):
        for ruling in state.system.orders.allowed(draft.state.board(unit)) if state.system.orders else ():
            draft.note(ruling.text, unit, [ruling])
