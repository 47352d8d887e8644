"""The secondary missions in each side's hand. Only those are offered, and only a tap scores one."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from referee.follow.records import Turn
from referee.game.commands import HoldSecondary, ScoreSecondary
from referee.game.draft import Draft, require
from referee.game.state import State
from referee.rules.core.board import OVER, Board
from referee.rules.core.objectives import TOO_CLOSE, as_seen
from referee.rules.core.scoring import Deck, Secondary
from referee.rules.core.units import SIDE_NAMES, SIDES, Side, opponent
from referee.rules.system import SCORES


class Offer(NamedTuple):
    points: int
    turn: Turn  # that it is scored for
    is_over: bool  # that turn


def _held_fact(side: Side, card: Secondary) -> str:
    return f"side {side} holds {card.id}"


def _met_fact(side: Side, card: Secondary, turn: Turn) -> str:
    """The points that its positions were worth as that turn ended."""
    return f"side {side} met {card.id} in turn {turn.index}"


def _scored_fact(side: Side, card: Secondary, turn: Turn) -> str:
    return f"side {side} scored {card.id} in turn {turn.index}"


def _round_fact(side: Side, round: int | str = "") -> str:
    return f"secondary points of side {side} in round {round}"


def deck_of(state: State) -> Deck | None:
    return state.system.secondaries(state.board(None))


def hand(state: State, side: Side) -> list[Secondary]:
    deck = deck_of(state)
    return [card for card in deck.cards.values() if state.facts.get(_held_fact(side, card))] if deck else []


def total(state: State, side: Side) -> int:
    return sum(points for fact, points in state.facts.items() if fact.startswith(_round_fact(side)))


def _worth(state: State, board: Board, side: Side, card: Secondary) -> int:
    if not (card.met and card.is_due(board, side) and state.system.claim):
        return 0
    holders = [None if holder == TOO_CLOSE else holder for holder in as_seen(state.system.claim(board), board)]
    return card.met(board, side, holders)


def _last_ended(state: State) -> Turn | None:
    turn = state.turn
    if turn.phase == OVER:
        return turn
    if not turn.index:
        return None
    return replace(turn, round=turn.round - (turn.side == turn.first), side=opponent(turn.side))


def _room(state: State, side: Side, turn: Turn) -> int:
    deck = deck_of(state)
    assert deck
    return min(deck.most_in_a_round - state.facts.get(_round_fact(side, turn.round), 0), deck.most - total(state, side))


def offer(state: State, side: Side, card: Secondary) -> Offer | None:
    """For the turn that has just ended, since that is learnt only from the next; or else as the table stands."""
    offers = []
    if ended := _last_ended(state):
        offers.append(Offer(state.facts.get(_met_fact(side, card, ended), 0), ended, is_over=True))
    if not state.setting_up:
        offers.append(Offer(_worth(state, state.board(None), side, card), state.turn, is_over=False))
    unscored = (each for each in offers if not state.facts.get(_scored_fact(side, card, each.turn)))
    capped = (each._replace(points=min(each.points, _room(state, side, each.turn))) for each in unscored)
    return next((each for each in capped if each.points > 0), None)


def as_the_turn_ends(draft: Draft, board: Board, turn: Turn) -> None:
    for side in SIDES:
        for card in hand(draft.state, side):
            points, fact = _worth(draft.state, board, side, card), _met_fact(side, card, turn)
            if points or fact in draft.state.facts:
                draft.set_fact(fact, points)


def card_named(state: State, name: str) -> Secondary:
    deck = deck_of(state)
    require(deck, "Set up a tournament mission first.")
    assert deck
    require(name in deck.cards, "There is no such secondary mission.")
    return deck.cards[name]


def _put_away(draft: Draft, side: Side, card: Secondary) -> None:
    """With its offer, which is not made again if the card is drawn again."""
    ended = _last_ended(draft.state)
    for fact in (_held_fact(side, card), *([_met_fact(side, card, ended)] if ended else [])):
        if draft.state.facts.get(fact):
            draft.set_fact(fact, 0)


def hold(draft: Draft, command: HoldSecondary) -> None:
    card = card_named(draft.state, command.card)
    if command.held:
        draft.set_fact(_held_fact(command.side, card), 1)
    else:
        _put_away(draft, command.side, card)


def _scored_for(state: State, side: Side, card: Secondary) -> Turn:
    """A card is often scored once the next turn has begun, and belongs to the round before."""
    if offered := offer(state, side, card):
        return offered.turn
    ended = _last_ended(state)
    return ended if ended and not card.is_due(state.board(None), side) else state.turn


def score(draft: Draft, command: ScoreSecondary) -> None:
    state, side = draft.state, command.side
    card = card_named(state, command.card)
    require(not state.system.step(state.turn.phase), "Start round 1 first.")
    turn, name = _scored_for(state, side, card), SIDE_NAMES[side]
    require(not state.facts.get(_scored_fact(side, card, turn)), f"{name} has scored {card.name} for that turn.")
    points, in_round = max(min(command.points, _room(state, side, turn)), 0), _round_fact(side, turn.round)
    draft.set_fact(_scored_fact(side, card, turn), 1)
    for fact in (in_round, SCORES[side]):
        draft.set_fact(fact, state.facts.get(fact, 0) + points)
    if not card.is_fixed:
        _put_away(draft, side, card)
    capped = ", which is all that the cap on secondaries leaves" if points < command.points else ""
    draft.note(f"{name} scores {points} for {card.name} in round {turn.round}{capped}")
