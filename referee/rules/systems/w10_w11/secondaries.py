"""11th edition's deck of secondary missions. 40kdc-data gives each card's points and moments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial

from referee.rules.core.board import Board
from referee.rules.core.scoring import Deck, Secondary
from referee.rules.core.tally import Tally
from referee.rules.core.units import Side
from referee.rules.data_set import dataset
from referee.rules.systems.w10_w11.layouts import Entry
from referee.rules.systems.w10_w11.primaries import chosen_mission
from referee.rules.systems.w10_w11.secondary_checks import CHECKS, Check, Counts

_MOST_COUNTED = 4  # kills in a turn that get a button, on a card with no cap
_UNCHECKED = Check(lambda _tally, _chosen: [])  # for a card that a later data set adds


def _is_due(award: Entry, board: Board, side: Side) -> bool:
    trigger = award["trigger"]
    turns = {"either", "your-turn" if board.side == side else "opponent-turn"}
    if board.round >= board.house.current.rounds and board.side != board.first:
        turns.add("opponent-turn")  # the battle ends first
    return trigger["player_turn"] in turns and board.round >= trigger.get("battle_round", {}).get("min", 1)


def _points(card: Entry, approach: str, counts: Counts) -> int:
    from wh40kdc.scoring import awards_for_approach, score_secondary_event

    awards = awards_for_approach(dict(card), approach)
    earned = [{"award": award, "count": int(count)} for award, count in zip(awards, counts, strict=True) if count]
    return score_secondary_event(earned, dict(card), approach)


def _met(card: Entry, approach: str, check: Check, tally: Tally, chosen: int | None) -> int:
    """A card whose awards a later data set has changed is never offered."""
    from wh40kdc.scoring import awards_for_approach

    counts, in_play = check.counts(tally, chosen), awards_for_approach(dict(card), approach)
    if len(counts) != len(card["awards"]):
        return 0
    own = [(award, count) for award, count in zip(card["awards"], counts, strict=True) if award in in_play]
    return _points(card, approach, [count * _is_due(award, tally.board, tally.side) for award, count in own])


def _ways_to_earn(awards: Sequence[Entry]) -> Iterator[Counts]:
    """Each way to earn the card: one award alone, or with as many of a bonus that follows it."""
    for place, award in enumerate(awards):
        has_bonus = any(each.get("cumulative") for each in awards[place + 1 : place + 2])
        is_counted = "vp_per" in award and not award.get("exclusive_group")
        for count in range(1, _MOST_COUNTED + 1 if is_counted else 2) if not award.get("cumulative") else ():
            for bonus in range(count + 1 if has_bonus else 1):
                yield [{place: count, place + 1: bonus}.get(each, 0) for each in range(len(awards))]


def _secondary(card: Entry, approach: str) -> Secondary:
    from wh40kdc.scoring import awards_for_approach

    awards, is_fixed = awards_for_approach(dict(card), approach), approach == "fixed"
    check = CHECKS.get(card["id"], _UNCHECKED)
    return Secondary(
        f"{card['id']}-fixed" if is_fixed else card["id"],
        f"{card['name']} (fixed)" if is_fixed else card["name"],
        tuple(sorted({_points(card, approach, counts) for counts in _ways_to_earn(awards)})),
        is_fixed,
        lambda board, side: any(_is_due(award, board, side) for award in awards),
        partial(_met, card, approach, check),
        check.counts_kills,
        check.proviso,
        check.choice,
    )


@cache
def _cards() -> dict[str, Secondary]:
    cards = [card for card in dataset().mission_cards if card["card_type"] == "secondary"]
    fixed = [card for card in cards if any(award.get("mode") == "fixed" for award in card["awards"])]
    both = [*(_secondary(card, "tactical") for card in cards), *(_secondary(card, "fixed") for card in fixed)]
    return {each.id: each for each in sorted(both, key=lambda each: each.name)}


def deck(board: Board) -> Deck | None:
    """Only a tournament mission has a deck."""
    if not (mission := chosen_mission(board, 0)):
        return None
    return Deck(_cards(), mission["secondary_vp_per_round_cap"], mission["secondary_vp_per_game_cap"])
