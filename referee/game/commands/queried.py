"""Players answer an amber query.

The reading that they choose is usually one of the follower's rival accounts. Rivals fade as play goes on, and none
outlasts a pause or a restart, so each answer also has a meaning without them.
"""

from __future__ import annotations

from dataclasses import replace

from referee.follow import tracker
from referee.follow.account import BEGUN
from referee.follow.acts.timing import Timing
from referee.follow.records import Act, Turn
from referee.game import corrections, doubts, following, move_calls
from referee.game.commands import Reread, Waive, agreements, arrivals, turns, undo
from referee.game.draft import Draft, require
from referee.game.events import BeamKept, TurnSet
from referee.game.state import State
from referee.rules.core.board import OVER
from referee.rules.movement.manoeuvres import FREE_MOVE


def _is_latest(state: State, act: Act) -> bool:
    return state.latest_act(act.unit) == act


def _has_an_account_for(state: State, act: Act, at_fault: bool) -> bool:
    beam, _ = tracker.in_step(state.beam, state)
    is_weighed = act.id in beam.accounts[0].findings
    return is_weighed and _is_latest(state, act) and bool(doubts.agreeing(beam, act.unit, at_fault))


def _has_an_account_with_a_new_turn(state: State, act: Act) -> bool:
    beam, _ = tracker.in_step(state.beam, state)
    return _is_latest(state, act) and bool(doubts.with_a_new_turn(beam, act))


def _turn_that_it_would_open(state: State, act: Act) -> Turn | None:
    """The turn in which the act would be the unit's plain move, if nothing has been done since."""
    if act.arrival or state.last_touched != act or state.is_rolling or state.setting_up:
        return None
    if state.turn.first is None:
        side = state.units[act.unit].side
        return replace(state.turn, side=side, first=side)
    moments = Timing(state.without_act(act), act.unit).of(state.system.plain_move.when)
    return next((turn for turn, _ in moments if turn.index > state.turn.index), None)


def may_have_opened_a_turn(state: State, act: Act) -> bool:
    is_a_teleport = act.kind == FREE_MOVE and act.turn.first is not None  # too far for a plain move in any turn
    if state.turn.phase == OVER or is_a_teleport:
        return False
    return bool(_turn_that_it_would_open(state, act)) or _has_an_account_with_a_new_turn(state, act)


def may_be_a_fault(state: State, act: Act) -> bool:
    if not _is_latest(state, act):
        return False
    judged = None if act.arrival else move_calls.judge(state, act)
    return bool(act.arrival or (judged and not judged.is_legal)) or _has_an_account_for(state, act, at_fault=True)


def _open_a_turn(draft: Draft, act: Act) -> None:
    turn = _turn_that_it_would_open(draft.state, act)
    require(turn, "Play has moved on since. Correct the turn instead.")
    assert turn
    draft.withdraw(draft.state.call_on(act))
    draft.forget(act)
    if draft.state.turn.first is None:
        draft.emit(TurnSet(turn=turn))
    else:
        turns.play_on_to(draft, turn)
    undo.back_to_its_starts(draft, act)
    draft.emit(BeamKept(tracker.Beam()))
    following.follow(draft)


def _settle(draft: Draft, unit: int, at_fault: bool) -> None:
    """Rules on the unit's latest act as it is now read, with no more doubt. If that is a fault, they may allow it."""
    act = draft.state.latest_act(unit)
    call = act and draft.state.call_on(act)
    if not act or not call or not (call.asks or (at_fault and call.amber)):
        return
    if act.unlisted:
        if not at_fault:
            corrections.let_stand(draft, act)
    elif act.arrival:
        arrivals.advance(draft, act)
    elif judged := move_calls.judge(draft.state, act):
        move_calls.say(draft, act, judged)
    if not at_fault and (said := draft.state.call_on(act)) and said.is_fault:
        agreements.waive(draft, Waive(matter=said.matter))


def _is_queried(state: State, act: Act) -> bool:
    return bool((call := state.call_on(act)) and call.asks)


def _give_the_verdict(draft: Draft, act: Act, at_fault: bool) -> None:
    require(_is_latest(draft.state, act), "That unit has acted again since.")
    if _has_an_account_for(draft.state, act, at_fault):
        corrections.reread(draft, Reread(act=act.id, at_fault=at_fault))
    if (now := draft.state.acts.get(act.id)) and _is_queried(draft.state, now) and not _is_latest(draft.state, now):
        draft.withdraw(draft.state.call_on(now))  # what was queried has turned out to be a second act
    _settle(draft, act.unit, at_fault)


def _as_the_next_turn(draft: Draft, act: Act) -> None:
    if _has_an_account_with_a_new_turn(draft.state, act):
        corrections.reread(draft, Reread(act=act.id))
    else:
        _open_a_turn(draft, act)
    if act.turn.first is None:
        draft.set_fact(BEGUN, 1)


def reread(draft: Draft, command: Reread) -> None:
    state, act = draft.state, draft.state.acts.get(command.act)
    if not act or not _is_queried(state, act):
        corrections.reread(draft, command)
        return
    has_moved_on = not (_is_latest(state, act) and state.seen_of(act.unit))
    if (act.unlisted and command.kind == act.kind) or (command.at_fault is False and has_moved_on):
        corrections.let_stand(draft, act)
    elif command.at_fault is not None:
        _give_the_verdict(draft, act, command.at_fault)
    elif command.kind is None and act.unlisted:
        _as_the_next_turn(draft, act)
    else:
        corrections.reread(draft, command)
