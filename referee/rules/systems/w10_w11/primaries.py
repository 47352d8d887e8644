"""A primary mission's card, as far as who holds the objectives can score it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping

from referee.rules.core.board import Board
from referee.rules.core.scoring import GAME, Card, Goal, Holders
from referee.rules.core.units import SIDES, Side, opponent
from referee.rules.systems.w10_w11.layouts import Entry, dataset, entry
from referee.rules.systems.w10_w11.missions import primary_fact
from tabletop.shapes import inches

_EQUALLY_CENTRAL = inches(1)
_COUNTED = {"controlled-objective": "any", "controlled-non-home-objective": "not home"}
_PICKS_OBJECTIVES = {"objective", "objective_role", "exclude"}


def objectives_by_role(board: Board, side: Side) -> dict[str, set[int]]:
    """By the data set's words for them. The central ones are those nearest the middle of the table."""
    markers, middle = board.marked("objective"), (board.size[0] / 2, board.size[1] / 2)
    homes = {each: {n for n, marker in enumerate(markers) if marker.side == each} for each in SIDES}
    others = {n: math.dist(marker.at, middle) for n, marker in enumerate(markers) if marker.side is None}
    central = {n for n, distance in others.items() if distance <= min(others.values()) + _EQUALLY_CENTRAL}
    return {
        "any": set(range(len(markers))),
        "your-home": homes[side],
        "opponent-home": homes[opponent(side)],
        "not home": set(range(len(markers))) - homes[side],
        "central": central,
        "expansion": others.keys() - central,
    }


def _counting(among: set[int], side: Side) -> Callable[[Holders], int]:
    return lambda holders: sum(holders[number] == side for number in among)


def _condition(when: Entry | None, roles: Mapping[str, set[int]], side: Side) -> Callable[[Holders], bool] | None:
    """None if who holds the objectives does not settle it."""
    if not when:
        return lambda _holders: True
    if when.get("operator") == "and":
        parts = [_condition(each, roles, side) for each in when["operands"]]
        return (lambda holders: all(part and part(holders) for part in parts)) if all(parts) else None
    if when.get("type") == "objective-majority":
        return lambda holders: holders.count(side) > holders.count(opponent(side))
    given = when.get("parameters", {})
    picks = [f"not {given[key]}" if key == "exclude" else given[key] for key in given.keys() & _PICKS_OBJECTIVES]
    is_known = given.keys() <= {"count_min", *_PICKS_OBJECTIVES} and set(picks) <= roles.keys()
    if when.get("type") != "controls-objective" or not is_known:
        return None
    held = _counting(roles["any"].intersection(*(roles[pick] for pick in picks)), side)
    return lambda holders: bool(held(holders) >= given.get("count_min", 1))


def _worth(award: Entry, roles: Mapping[str, set[int]], side: Side) -> Callable[[Holders], int] | None:
    is_met, per = _condition(award.get("when"), roles, side), award.get("per")
    if not is_met or award.get("exclusive_group") or (per and per not in _COUNTED):
        return None
    if not per:
        return lambda holders: award["vp"] if is_met(holders) else 0
    held = _counting(roles[_COUNTED[per]], side)
    return lambda holders: award["vp_per"] * held(holders) if is_met(holders) else 0


def _goals(card: Entry, board: Board, side: Side) -> Iterator[Goal]:
    from wh40kdc.translate import describe_award

    roles = objectives_by_role(board, side)
    for award in card["awards"]:
        trigger, worth = award["trigger"], _worth(award, roles, side)
        rounds = trigger.get("battle_round", {})
        end_of = GAME if trigger["timing"] == "end-of-battle" else trigger.get("phase", "fight")
        words = describe_award(award).partition(": ")[2]
        yield Goal(end_of, rounds.get("min", 1), rounds.get("max"), worth, words)


def chosen_mission(board: Board, side: Side) -> Entry | None:
    chosen = next(
        (
            f.removeprefix(primary_fact(side))
            for f, on in board.facts.items()
            if on and f.startswith(primary_fact(side))
        ),
        "",
    )
    return entry(dataset().missions, id=chosen) if chosen else None


def primary(board: Board, side: Side) -> Card | None:
    mission = chosen_mission(board, side)
    if not (mission and (card := entry(dataset().mission_cards, id=mission["id"]))):
        return None
    return Card(tuple(_goals(card, board, side)), mission["vp_per_round_cap"], mission["vp_per_game_cap"])
