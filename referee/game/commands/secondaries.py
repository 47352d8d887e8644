"""The secondary missions in each side's hand. Only those are offered, and only a tap scores one."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from referee.follow.records import Turn
from referee.game import dated_facts, tallies
from referee.game.commands import HoldSecondary, ScoreSecondary
from referee.game.draft import Draft, require
from referee.game.events import ScoresChanged
from referee.game.records import Scored
from referee.game.state import State
from referee.rules.core.board import OVER, Board
from referee.rules.core.objectives import Holder, as_seen
from referee.rules.core.scoring import Deck, Secondary
from referee.rules.core.units import SIDE_NAMES, SIDES, Side, opponent


class Offer(NamedTuple):
    points: int
    turn: Turn  # that it is scored for
    is_over: bool  # that turn


def _held_fact(side: Side, card: str) -> str:
    return f"side {side} holds {card}"


def _choice_fact(side: Side, card: Secondary) -> str:
    return f"side {side} chose for {card.id}"


def _met_fact(side: Side, card: Secondary, turn: Turn) -> str:
    """Its value is what the card's positions were worth as that turn ended."""
    return dated_facts.name(f"side {side} met {card.id}", turn)


def deck_of(state: State) -> Deck | None:
    return state.system.secondaries(state.board(None))


def hand(state: State, side: Side) -> list[Secondary]:
    deck = deck_of(state)
    return [card for card in deck.cards.values() if state.facts.get(_held_fact(side, card.id))] if deck else []


def choice_for(state: State, side: Side, card: Secondary) -> int | None:
    return state.facts.get(_choice_fact(side, card)) or None


def total(state: State, side: Side, round: int | None = None) -> int:
    """A side's points for secondaries, in one round or in all. A game of format 4 holds each round's as a fact."""
    rounds = range(1, state.turn.round + 1) if round is None else [round]
    stored = sum(state.facts.get(f"secondary points of side {side} in round {each}", 0) for each in rounds)
    own = (each for each in state.scored.values() if each.card and each.side == side)
    return stored + sum(each.points for each in own if round in (None, each.turn.round))


def _is_scored(state: State, side: Side, card: Secondary, turn: Turn) -> bool:
    return any((each.side, each.card, each.turn.index) == (side, card.id, turn.index) for each in state.scored.values())


def _holders(state: State, board: Board) -> list[Holder]:
    return as_seen(state.system.claim(board), board) if state.system.claim else []


def _worth(state: State, board: Board, turn: Turn, side: Side, card: Secondary, holders: list[Holder]) -> int:
    if not card.is_due(board, side):
        return 0
    return card.met(tallies.tally(state, board, turn, side, holders), choice_for(state, side, card))


def _last_ended(state: State) -> Turn | None:
    turn = replace(state.turn, phase=state.system.phases[-1])
    if state.turn.phase == OVER:
        return turn
    if not turn.index:
        return None
    return replace(turn, round=turn.round - (turn.side == turn.first), side=opponent(turn.side))


def _room(state: State, side: Side, turn: Turn) -> int:
    deck = deck_of(state)
    assert deck
    return min(deck.most_in_a_round - total(state, side, turn.round), deck.most - total(state, side))


def _worth_as_it_ended(state: State, side: Side, card: Secondary, turn: Turn) -> int:
    """Kills are counted afresh, since a model that seemed dead may since have been found."""
    points = state.facts.get(_met_fact(side, card, turn))
    if card.counts_kills and points is not None:
        return _worth(state, state.board(None, turn), turn, side, card, holders=[])
    return points or 0


def offer(state: State, side: Side, card: Secondary, holders: list[Holder] | None = None) -> Offer | None:
    """The offer is for the turn that has just ended, which is learnt only from the next; or else for this one.

    Who holds the objectives now is slow to work out, so a caller with many cards may give the `holders`.
    """
    offers = []
    if ended := _last_ended(state):
        offers.append(Offer(_worth_as_it_ended(state, side, card, ended), ended, is_over=True))
    if not state.setting_up:
        board = state.board(None)
        points = _worth(state, board, state.turn, side, card, _holders(state, board) if holders is None else holders)
        offers.append(Offer(points, state.turn, is_over=False))
    unscored = (each for each in offers if not _is_scored(state, side, card, each.turn))
    capped = (each._replace(points=min(each.points, _room(state, side, each.turn))) for each in unscored)
    return next((each for each in capped if each.points > 0), None)


def as_the_turn_ends(draft: Draft, board: Board, turn: Turn) -> None:
    holders = _holders(draft.state, board)
    for side in SIDES:
        for card in hand(draft.state, side):
            draft.set_fact(_met_fact(side, card, turn), _worth(draft.state, board, turn, side, card, holders))


def card_named(state: State, name: str) -> Secondary:
    deck = deck_of(state)
    require(deck, "Set up a tournament mission first.")
    assert deck
    require(name in deck.cards, "There is no such secondary mission.")
    return deck.cards[name]


def _discard(draft: Draft, side: Side, card: Secondary) -> None:
    """Its offer and its choice go too, so that they do not come back if the card is drawn again."""
    ended = _last_ended(draft.state)
    met = [_met_fact(side, card, ended)] if ended else []
    draft.drop_facts(_held_fact(side, card.id), _choice_fact(side, card), *met)


def hold(draft: Draft, command: HoldSecondary) -> None:
    side, card = command.side, card_named(draft.state, command.card)
    if not command.held:
        _discard(draft, side, card)
        return
    if card not in hand(draft.state, side):
        _discard(draft, side, card)  # of what is left from when it was last scored
    draft.set_fact(_held_fact(side, card.id), 1)
    if command.choice:
        options = card.choice.options(draft.state.board(None), side) if card.choice else {}
        require(command.choice in options, f"That cannot be picked for {card.name}.")
        draft.set_fact(_choice_fact(side, card), command.choice)


def give_back(draft: Draft, scored: Scored) -> None:
    """A secondary whose points are taken back returns to its side's hand."""
    draft.set_fact(_held_fact(scored.side, scored.card), 1)


def _scored_for(state: State, side: Side, card: Secondary) -> Turn:
    """A card is often scored once the next turn has begun, and belongs to the round before."""
    if offered := offer(state, side, card):
        return offered.turn
    ended = _last_ended(state)
    is_due_now = state.turn.phase != OVER and card.is_due(state.board(None), side)
    return ended if ended and not is_due_now else state.turn


def score(draft: Draft, command: ScoreSecondary) -> None:
    state, side = draft.state, command.side
    card = card_named(state, command.card)
    require(not state.system.step(state.turn.phase), "Start round 1 first.")
    turn, name = _scored_for(state, side, card), SIDE_NAMES[side]
    require(not _is_scored(state, side, card, turn), f"{name} has scored {card.name} for that turn.")
    points = max(min(command.points, _room(state, side, turn)), 0)
    capped = ", which is all that the cap on secondaries leaves" if points < command.points else ""
    text = f"{name} scores {points} for {card.name} in round {turn.round}{capped}"
    scored = Scored(state.counts.scores + 1, turn, side, points, text, card.id)
    draft.emit(ScoresChanged(scores=(scored,)))
    if not card.is_fixed:
        draft.drop_facts(_held_fact(side, card.id))
    draft.announce(scored)
