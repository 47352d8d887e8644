"""What players say of the turn: that theirs is over, or that it is another than the referee thinks."""

from __future__ import annotations

from dataclasses import replace

from referee.follow.account import BEGUN, TOLD
from referee.follow.acts.timing import has_begun, next_turn, position
from referee.follow.records import Turn
from referee.game import corrections, first_turn, following, procedures
from referee.game.commands import EndTurn, JumpTo, TakeAction, actions, clock, scoring, turns
from referee.game.draft import Draft, require
from referee.game.events import BeamKept, TurnSet
from referee.game.state import State
from referee.rules.core.board import OVER
from referee.rules.core.units import SIDE_NAMES, SIDES, Posting, Side, opponent

_OUT_OF_TURN = 3  # units. More than that, or than a quarter of all, are a turn, and not abilities
_VICTORY_COUNT = "decide_victor"  # the action that ends a game, where its rules count the points then


def _is_asking(state: State, action: str) -> bool:
    return bool(state.procedure and state.procedure.action == action)


def _plays_on_to(state: State, turn: Turn) -> bool:
    """Whether the phases on the way were played, so that what the rules do as they end is due."""
    if state.setting_up or turn.phase not in state.system.phases or state.turn.first not in (None, turn.first):
        return False
    return position(state, turn) > position(state, state.turn) and turn.index - state.turn.index <= scoring.A_ROUND


def _change_who_went_first(draft: Draft, command: JumpTo) -> None:
    state = draft.state
    if state.turn.first in (None, command.first) or state.setting_up or state.system.alternating:
        return
    require(not state.is_rolling, "Finish what is being rolled for first.")
    is_earlier = state.turn.index > 0 and command.round <= first_turn.shifted(state.turn, -1).round
    first_turn.recount(draft, -1 if is_earlier else 1)


def _reopen(draft: Draft) -> None:
    """The game goes on after all, so its last turn is to end like any other, with no points for the game's end."""
    ended = draft.state
    draft.emit(TurnSet(turn=replace(ended.turn, phase=ended.system.phases[-1])))
    scoring.keep_up(draft, ended)


def _go_on_deploying(draft: Draft) -> None:
    """What has come on since counts as deployed, and whatever is still off the table is looked for again."""
    for act in [each for each in draft.state.acts.values() if each.arrival]:
        turns.take_as_deployed(draft, act)
    for squad in draft.state.squads:
        if squad.waiting and squad.posting == Posting():
            draft.write(squad.id, to_deploy=True)


def jump_to(draft: Draft, command: JumpTo) -> None:
    if draft.state.system.step(command.phase):
        draft.drop_facts(BEGUN)
    elif draft.state.turn.round == 1 and has_begun(draft.state):
        draft.set_fact(BEGUN, 1)
    if command.first is not None:
        _change_who_went_first(draft, command)
    plays_on = draft.state.turn.phase == OVER and command.phase != OVER
    if plays_on and turns.named(draft.state, command).index > draft.state.turn.index:
        _reopen(draft)
    before, turn = draft.state, turns.named(draft.state, command)
    if turn.phase == OVER and not before.setting_up and _VICTORY_COUNT in actions.offered(before, before.board(None)):
        if not _is_asking(before, _VICTORY_COUNT):
            procedures.drop(draft)
            turns.finish(draft)
            actions.take(draft, TakeAction(action=_VICTORY_COUNT))
        return
    procedures.drop(draft)
    if (
        not before.setting_up
        and turn.phase in before.system.phases
        and (again := corrections.as_if_it_were(draft.state, turn))
    ):
        following.adopt(draft, again)
        scoring.keep_up(draft, before)
        if draft.state.turn.index == turn.index:
            turn = max(turn, draft.state.turn, key=lambda each: position(before, each))
    read = draft.state
    if before.system.step(turn.phase) and not before.setting_up:
        _go_on_deploying(draft)
    turns.finish(draft)
    if command.phase != OVER:  # what was done later than that is called off
        later = [act for act in draft.state.acts.values() if position(before, act.turn) > position(before, turn)]
        for act in later:
            draft.clear(draft.state.call_on(act), "The game has gone back")
        draft.forget(*later)
    if _plays_on_to(draft.state, turn):
        turns.play_on_to(draft, turn)
    else:
        turns.enter(draft, turn)
    scoring.keep_up(draft, read)


def _read_as_the_next_turn(draft: Draft) -> bool:
    """Reads the last few moves as the start of the next turn, if that is likely enough."""
    again = corrections.as_if_it_were(draft.state, next_turn(draft.state, draft.state.turn))
    if again:
        following.adopt(draft, again)
    return bool(again)


def _end_this_turn(draft: Draft) -> None:
    require(not draft.state.is_rolling, "Finish what is being rolled for first.")
    procedures.drop(draft)
    turns.finish(draft)
    turns.play_on_to(draft, replace(draft.state.turn, phase=draft.state.system.phases[-1]))
    actions.end_phase(draft)


def _confirm(draft: Draft) -> None:
    """Confirms that this turn has begun, so that neither a rival account nor a move put back can undo it."""
    state = draft.state
    begun = replace(state.turn, phase=state.system.phases[0])
    acts = [act for act in state.acts.values() if act.turn.index == state.turn.index]
    for act in (each for each in acts if each.before.index < begun.index):
        draft.record(replace(act, before=begun))
    if state.beam.accounts:
        best, *rivals = state.beam.accounts
        agreeing = (each for each in rivals if each.turn.index >= best.turn.index)
        draft.emit(BeamKept(replace(state.beam, accounts=(best, *agreeing))))
    text = f"It is {SIDE_NAMES[state.turn.side]}'s turn already. If that is wrong, tap the turn to correct it"
    said = state.last_call("note", None)
    if (acts or state.turn.index == 0) and not (said and said.text == text):
        draft.note(text)


def _little_since_its_last_turn(state: State) -> bool:
    moved = {act.unit for act in state.acts.values() if act.turn.index >= state.turn.index - 1}
    return 0 < len(moved) <= min(_OUT_OF_TURN, len(state.hosts) // 4) and not state.is_rolling


def _heed_earlier_taps(draft: Draft, side: Side) -> None:
    """Players who say when their turns end seldom both forget to, so a turn that neither ended was none."""
    state, told = draft.state, draft.state.facts.get(TOLD, 0)
    if not any(act.before.index < act.turn.index == state.turn.index for act in state.acts.values()):
        return  # no move began this turn, so the players did
    before_its_turn = range(state.turn.index - (state.turn.side != side))
    is_early = not told and 0 < len(before_its_turn) <= len(SIDES)
    if is_early and all(first_turn.was_hardly_a_turn(state, index) for index in before_its_turn):
        for _ in before_its_turn:
            first_turn.recount(draft, -1)
    elif state.turn.side == side and told < state.turn.index - 1 and _little_since_its_last_turn(state):
        jump_to(draft, JumpTo(round=state.turn.round - 1, side=side, phase=state.system.phases[-1]))


def _end_a_whole_turn(draft: Draft, side: Side) -> bool:
    """Gives False if that side's turn was over already. Saying so twice, or late, must never end the other's."""
    if draft.state.turn.first is None:
        draft.emit(TurnSet(turn=replace(draft.state.turn, side=side, first=side)))
    state = draft.state
    if state.turn.side == side:
        if _is_asking(state, procedures.END_PHASE) and state.turn.phase == state.system.phases[-1]:
            return False
        last = state.last_touched
        other_has_begun = last and last.turn.index == state.turn.index and state.units[last.unit].side != side
        is_last = next_turn(state, state.turn).round > state.system.rounds(state.house)
        if other_has_begun and not (is_last or state.is_rolling) and _read_as_the_next_turn(draft):
            _confirm(draft)
        else:
            _end_this_turn(draft)
        return True
    if state.is_rolling or not _read_as_the_next_turn(draft) or draft.state.turn.side != side:
        _confirm(draft)
        return False
    _end_this_turn(draft)
    return True


def end_turn(draft: Draft, command: EndTurn) -> None:
    state, side = draft.state, clock.speaker(command.side, command.by)
    if state.turn.phase == OVER:
        return
    if state.setting_up:
        require(state.clock, "Round 1 has not begun yet.")
    elif not state.system.alternating:
        _heed_earlier_taps(draft, side)
        heeded = draft.state
        if _end_a_whole_turn(draft, side) or heeded.turn != state.turn:
            draft.undone_as = f"the end of {SIDE_NAMES[side]}'s turn"
        scoring.keep_up(draft, heeded)
        draft.set_fact(TOLD, draft.state.turn.index + (draft.state.turn.side == side))
    elif state.acting and state.units[state.acting].side == side:  # the other's unit may be half way through its move
        turns.finish(draft)
        draft.undone_as = f"finishing {state.title(state.acting)}"
    clock.hand_to(draft, opponent(side))
