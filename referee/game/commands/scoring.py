"""Points: those that players add, and those that the mission gives for objectives as play passes its moments."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from referee.follow.acts.timing import position
from referee.follow.records import Turn
from referee.game import dated_facts, tallies
from referee.game.commands import AddScore, SetMission, StrikeScore, secondaries, turns
from referee.game.draft import Draft, require
from referee.game.events import MissionSet, ScoresChanged
from referee.game.records import Scored
from referee.game.state import State
from referee.rules.core import securing
from referee.rules.core.board import OVER, Board
from referee.rules.core.objectives import TOO_CLOSE, as_seen
from referee.rules.core.scoring import GAME, ROUND, Card, Goal
from referee.rules.core.tally import Tally
from referee.rules.core.units import SIDE_NAMES, SIDES, Side
from referee.rules.system import SCORES

A_ROUND = 2  # player turns. After a longer jump, the table says nothing of the moments that were skipped


def add_score(draft: Draft, command: AddScore) -> None:
    """Counts from the score that is shown, which is never below zero."""
    state, side = draft.state, command.side
    awarded = sum(each.points for each in state.scored.values() if each.side == side)
    draft.set_fact(SCORES[side], max(state.score[side] + command.points, 0) - awarded)


def moments(state: State) -> list[str]:
    """The phases and other moments at whose ends the mission may score."""
    return [*state.system.phases, ROUND, GAME] if state.system.usual_award else []


def set_mission(draft: Draft, command: SetMission) -> None:
    known = moments(draft.state)
    require(all(award.end_of in known for award in command.awards), "This game does not score at such a moment.")
    if command.awards != draft.state.mission:
        draft.emit(MissionSet(awards=command.awards))


def strike_score(draft: Draft, command: StrikeScore) -> None:
    scored = draft.state.scored.get(command.score)
    require(scored, "Those points have been taken back already.")
    assert scored
    _take_back(draft, scored, "for a secondary" if scored.card else "for objectives")


def _take_back(draft: Draft, scored: Scored, what: str) -> None:
    draft.emit(ScoresChanged(forgotten=(scored.id,)))
    if scored.card:
        secondaries.give_back(draft, scored)
    draft.note(f"{SIDE_NAMES[scored.side]}'s {scored.points} {what} are taken back")


def _place(state: State, turn: Turn) -> tuple[float, int]:
    return (math.inf, 0) if turn.phase == OVER else position(state, turn)


def _phases_ended(before: State, now: State) -> Iterator[Turn]:
    """A game that is over has played out the turn that it was in."""
    first = now.turn.first if before.turn.first is None else before.turn.first
    turn = replace(before.turn, side=first or 0, first=first) if before.turn.first is None else before.turn
    if before.setting_up:
        turn = replace(turn, phase=now.system.phases[0])
    last = turn.index if now.turn.phase == OVER else now.turn.index
    if before.turn.phase == OVER or (before.setting_up and now.setting_up) or last - turn.index > A_ROUND:
        return
    while turn.index <= last and _place(now, turn) < _place(now, now.turn):
        yield turn
        turn = turns.following(now, turn)


def _board_then(before: State, now: State, turn: Turn) -> Board:
    """The referee learns that a phase has ended from a later move, so that move is left out."""
    models = dict(before.models)
    later = (act for act in now.acts.values() if position(now, act.turn) > position(now, turn))
    for act in sorted(later, key=lambda each: -each.id):
        for number in (each for each in act.starts if each in models and each in now.models):
            if now.models[number].status == "on_table" or models[number].status == "on_table":
                models[number] = replace(models[number], status="on_table", pinned=act.starts[number])
        for number in (each for each in (act.arrival.models if act.arrival else ()) if each in models):
            models[number] = replace(models[number], status="reserve")
    sheets = before.sheets if turn.index == before.turn.index else now.sheets
    return replace(before, models=models, sheets=sheets, facts=now.facts).board(None, turn)


def _is_due(award: Goal, side: Side, turn: Turn, state: State, ends_the_game: bool) -> bool:
    if not award.is_open(turn.round):
        return False
    if award.end_of == GAME:
        return ends_the_game
    if award.end_of == ROUND:
        after = turns.following(state, turn)
        return after.phase == OVER or after.round > turn.round
    return award.end_of == turn.phase and (state.system.alternating or side == turn.side)


def _card(state: State, side: Side) -> Card:
    """A table that the players have given comes before a tournament mission."""
    own = None if state.mission else state.system.primary(state.board(None), side)
    return own or Card.of(state.mission)


def _for_the_mission(state: State, side: Side) -> list[Scored]:
    return [each for each in state.scored.values() if each.side == side and not each.card]


def _worth(goals: Sequence[Goal], tally: Tally) -> tuple[dict[Goal, int], list[Goal]]:
    """The goals that the table scores, with their points, and those that it cannot tell."""
    worth = {goal: goal.worth(tally) for goal in goals}
    earned: dict[Goal, int] = {}
    untold = []
    for goal in sorted(goals, key=lambda each: -(worth[each] or 0)):
        if goal.group and any(other.group == goal.group and points for other, points in earned.items()):
            continue
        if (points := worth[goal]) is None:
            untold.append(goal)
        else:
            earned[goal] = points
    return earned, untold


def _capped(state: State, card: Card, earned: dict[Goal, int], side: Side, turn: Turn) -> int:
    """What is scored at the game's end is part of no round."""
    scored = _for_the_mission(state, side)
    room = card.most_in_a_round - sum(each.points for each in scored if each.turn.round == turn.round)
    at_the_end = sum(points for goal, points in earned.items() if goal.end_of == GAME)
    points = min(sum(earned.values()) - at_the_end, room) + at_the_end
    return int(max(min(points, card.most - sum(each.points for each in scored)), 0))


def _keep_secured(draft: Draft, before: State, turn: Turn) -> None:
    state = draft.state
    board = state.board(None, turn)
    if state.system.claim and securing.may_change(claim := state.system.claim(board), board):
        for change in securing.as_the_phase_ends(claim, _board_then(before, state, turn)):
            index, phase = position(state, turn)
            dated_facts.change(draft, change.fact, change.value, (index, phase + 1))


def _note_first_holders(draft: Draft, before: State, turn: Turn) -> None:
    """Some tournament missions score for objectives that are taken during a turn."""
    state = draft.state
    if state.system.claim and state.system.primary(state.board(None), turn.side):
        board = _board_then(before, state, turn)
        tallies.note_first_holders(draft, turn, as_seen(state.system.claim(board), board))


def _in_words(points: int, turn: Turn, tally: Tally, earned: dict[Goal, int], untold: Sequence[Goal]) -> str:
    held = [str(number) for number, holder in enumerate(tally.holders, 1) if holder == tally.side]
    what = f"objective{'s' if held[1:] else ''} {', '.join(held)}" if held else "no objective"
    text = f"{SIDE_NAMES[tally.side]} scores {points} in round {turn.round}, holding {what}"
    if reasons := [goal.words for goal, worth in earned.items() if worth and goal.words]:
        text += f". That is {'; '.join(reasons)}"
    if untold:
        text += f". Add by hand, if earned: {'; '.join(goal.words for goal in untold)}"
    return text


def _kills_to_check(state: State, tally: Tally, earned: dict[Goal, int]) -> list[str]:
    """A camera that misses bases sometimes takes a unit's last models for dead, so players are asked to look."""
    if not (tally.kills and state.camera.misses):
        return []
    if all(goal.worth(replace(tally, losses=())) == points for goal, points in earned.items()):
        return []
    names = " and ".join(kill.began.unit.name for kill in tally.kills)
    return [f"Counted as destroyed: {names}. If the camera has only lost sight of a model, correct the points"]


def _score(draft: Draft, before: State, turn: Turn, ends_the_game: bool) -> None:
    state = draft.state
    cards = [_card(state, side) for side in SIDES]
    due = {side: [a for a in cards[side].goals if _is_due(a, side, turn, state, ends_the_game)] for side in SIDES}
    given = {side: [_place(state, each.turn) for each in _for_the_mission(state, side)] for side in SIDES}
    scoring = [side for side in SIDES if due[side] and _place(state, turn) not in given[side]]
    if not (scoring and state.system.claim):
        return
    board = _board_then(before, state, turn)
    if not (seen := as_seen(state.system.claim(board), board)):
        return
    too_close = ", ".join(str(number) for number, holder in enumerate(seen, 1) if holder == TOO_CLOSE)
    for side in scoring:
        tally = tallies.tally(state, board, turn, side, seen)
        earned, untold = _worth(due[side], tally)
        points = _capped(draft.state, cards[side], earned, side, turn)
        scored = Scored(
            draft.state.counts.scores + 1, turn, side, points, _in_words(points, turn, tally, earned, untold)
        )
        doubts = _kills_to_check(state, tally, earned)
        if too_close and side == scoring[-1]:
            doubts.append(f"Too close to call, so not counted: objective {too_close}. Measure, and add any points")
        draft.emit(ScoresChanged(scores=(scored,)))
        draft.announce(scored, ". ".join(doubts))


def is_for_the_same(one: Scored, other: Scored) -> bool:
    """Whether the mission gave both to one side at one moment."""
    moments = {(each.side, each.turn.index, each.turn.phase) for each in (one, other)}
    return len(moments) == 1 and not (one.card or other.card)


def _is_yet_to_come(scored: Scored, now: State) -> bool:
    """The mission scores as a phase ends, and a secondary is scored during one."""
    then, place = _place(now, scored.turn), _place(now, now.turn)
    return then > place if scored.card else then >= place


def go_back(draft: Draft, before: State) -> None:
    """Takes back whatever was scored or secured later than where the game now is."""
    now = draft.state
    if (now.turn, now.rules, now.counts.undos) == (before.turn, before.rules, before.counts.undos):
        return
    is_an_earlier_turn = _place(now, now.turn)[0] < _place(before, before.turn)[0]
    for scored in [each for each in now.scored.values() if _is_yet_to_come(each, now)]:
        if scored.card and not is_an_earlier_turn:  # only the phase was wrong, so the players' tap stands
            draft.emit(ScoresChanged(scores=(replace(scored, turn=now.turn),)))
        else:
            _take_back(draft, scored, f"in round {scored.turn.round}")
    dated_facts.go_back(draft, _place(now, now.turn))


def keep_up(draft: Draft, before: State) -> None:
    """Brings the score to wherever the last command has taken the game."""
    go_back(draft, before)
    now = draft.state
    is_the_same_game = now.rules == before.rules and before.turn.first in (None, now.turn.first)
    if now.markers and now.turn != before.turn and is_the_same_game:
        ended = list(_phases_ended(before, now))
        for turn in ended:
            _keep_secured(draft, before, turn)
            if turn.phase == now.system.phases[0]:
                _note_first_holders(draft, before, turn)
            _score(draft, before, turn, ends_the_game=now.turn.phase == OVER and turn is ended[-1])
            if turn.phase == now.system.phases[-1] and any(secondaries.hand(now, side) for side in SIDES):
                secondaries.as_the_turn_ends(draft, _board_then(before, draft.state, turn), turn)
