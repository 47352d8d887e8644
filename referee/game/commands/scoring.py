"""Points: those that players add, and those that the mission gives for objectives as play passes its moments."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from referee.follow.records import Turn
from referee.follow.timing import position
from referee.game.commands import AddScore, SetMission, StrikeScore, secondaries, turns
from referee.game.draft import Draft, require
from referee.game.events import Called, MissionSet, ScoresChanged
from referee.game.records import Call, Scored
from referee.game.state import State
from referee.rules.core import securing
from referee.rules.core.board import OVER, Board
from referee.rules.core.objectives import TOO_CLOSE, as_seen
from referee.rules.core.scoring import GAME, ROUND, Card, Goal, Holders
from referee.rules.core.units import SIDE_NAMES, SIDES, Side
from referee.rules.system import SCORES

A_ROUND = 2  # player turns. After a longer jump, the table says nothing of the moments that were skipped


def add_score(draft: Draft, command: AddScore) -> None:
    fact, points = SCORES[command.side], max(command.points, -draft.state.score[command.side])
    draft.set_fact(fact, draft.state.facts.get(fact, 0) + points)


def moments(state: State) -> list[str]:
    """At whose ends the mission may score."""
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
    draft.emit(ScoresChanged(forgotten=(scored.id,)))
    draft.note(f"{SIDE_NAMES[scored.side]}'s {scored.points} for objectives are taken back")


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
    return own or Card.of(state.mission, side)


def _earned(state: State, card: Card, due: list[Goal], holders: Holders, side: Side, turn: Turn) -> int:
    """Within the mission's caps. What is scored at the game's end is part of no round."""
    scored = [each for each in state.scored.values() if each.side == side]
    worth = [(goal.end_of == GAME, goal.worth(holders)) for goal in due if goal.worth]
    room = card.most_in_a_round - sum(each.points for each in scored if each.turn.round == turn.round)
    points = min(sum(n for is_last, n in worth if not is_last), room) + sum(n for is_last, n in worth if is_last)
    return int(min(points, card.most - sum(each.points for each in scored)))


def _keep_secured(draft: Draft, before: State, turn: Turn) -> None:
    state = draft.state
    board = state.board(None, turn)
    if state.system.claim and securing.may_change(claim := state.system.claim(board), board):
        for change in securing.as_the_phase_ends(claim, _board_then(before, state, turn)):
            draft.set_fact(change.fact, change.value)


def _score(draft: Draft, before: State, turn: Turn, ends_the_game: bool) -> None:
    state = draft.state
    cards = [_card(state, side) for side in SIDES]
    due = {side: [a for a in cards[side].goals if _is_due(a, side, turn, state, ends_the_game)] for side in SIDES}
    if not (any(due.values()) and state.system.claim):
        return
    board = _board_then(before, state, turn)
    if not (seen := as_seen(state.system.claim(board), board)):
        return
    holders = [None if holder == TOO_CLOSE else holder for holder in seen]
    doubts = [str(number) for number, holder in enumerate(seen, 1) if holder == TOO_CLOSE]
    awarded = []
    for side in SIDES:
        given = any(
            each.side == side and _place(state, each.turn) == _place(state, turn) for each in state.scored.values()
        )
        if due[side] and not given:
            points = _earned(draft.state, cards[side], due[side], holders, side, turn)
            held = [str(number) for number, holder in enumerate(holders, 1) if holder == side]
            what = f"objective{'s' if held[1:] else ''} {', '.join(held)}" if held else "no objective"
            text = f"{SIDE_NAMES[side]} scores {points} in round {turn.round}, holding {what}"
            if by_hand := [goal.words for goal in due[side] if not goal.worth]:
                text += f". Add by hand, if earned: {'; '.join(by_hand)}"
            awarded.append(Scored(draft.state.counts.scores + 1, turn, side, points, text))
            draft.emit(ScoresChanged(scores=(awarded[-1],)))
    doubt = f"Too close to call, so not counted: objective {', '.join(doubts)}. Measure, and add any points"
    for scored in awarded:
        announce(draft, scored, doubt if doubts and scored is awarded[-1] else "")


def announce(draft: Draft, scored: Scored, doubt: str = "") -> None:
    """Its card goes away if the points do."""
    text = f"{scored.text}. {doubt}" if doubt else scored.text
    draft.emit(Called(call=Call("note", draft.state.turn, None, "legal", text, amber=bool(doubt), score=scored.id)))


def keep_up(draft: Draft, before: State) -> None:
    """With wherever the last command has taken the game. Going back takes back what was scored since."""
    now = draft.state
    if now.turn == before.turn and now.rules == before.rules:
        return
    if early := tuple(each.id for each in now.scored.values() if _place(now, each.turn) >= _place(now, now.turn)):
        draft.emit(ScoresChanged(forgotten=early))
        for scored in (now.scored[number] for number in early):
            draft.note(f"{SIDE_NAMES[scored.side]}'s {scored.points} in round {scored.turn.round} are taken back")
    if now.markers and now.rules == before.rules and before.turn.first in (None, now.turn.first):
        ended = list(_phases_ended(before, now))
        for turn in ended:
            _keep_secured(draft, before, turn)
            _score(draft, before, turn, ends_the_game=now.turn.phase == OVER and turn is ended[-1])
            if turn.phase == now.system.phases[-1] and any(secondaries.hand(now, side) for side in SIDES):
                secondaries.as_the_turn_ends(draft, _board_then(before, draft.state, turn), turn)
