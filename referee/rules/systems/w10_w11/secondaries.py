"""11th edition's secondary missions. 40kdc-data gives their points and moments, and the positions are checked here."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import shapely

from referee.geometry.gaps import gap
from referee.rules.core.board import Board
from referee.rules.core.scoring import Deck, Holders, Secondary
from referee.rules.core.units import Side, Squad, opponent
from referee.rules.systems.w10_w11.edition import SHOCKED
from referee.rules.systems.w10_w11.layouts import Entry, dataset
from referee.rules.systems.w10_w11.primaries import chosen_mission, objectives_by_role
from tabletop.shapes import inches

Counts = Sequence[int]  # how many times each of a card's awards is earned, in the card's order
_ON_THE_CENTRE, _NEAR_THE_CENTRE = inches(3), inches(6)
_MOST_COUNTED = 4  # kills in a turn that get a button, on a card with no cap


def _on_the_table(board: Board, side: Side) -> list[Squad]:
    return [squad for squad in board.squads if squad.unit.side == side and squad.models]


def _scoring(board: Board, side: Side) -> list[Squad]:
    return [each for each in _on_the_table(board, side) if not (each.is_(SHOCKED) or each.unit.has("Aircraft"))]


def _zone(board: Board, side: Side) -> shapely.Geometry:
    return shapely.union_all([zone.shape for zone in board.zones(side)])


def _is_wholly_in(squad: Squad, area: shapely.Geometry) -> bool:
    """A base that may be in counts, since the players confirm it."""
    return all(area.buffer(model.error).covers(model.outline) for model in squad.models)


def _from_the_centre(board: Board, squads: Sequence[Squad]) -> float:
    centre = shapely.Point(board.size[0] / 2, board.size[1] / 2)
    return min((gap(model, centre) for squad in squads for model in squad.models), default=math.inf)


def _held(board: Board, side: Side, holders: Holders, *roles: str) -> int:
    by_role = objectives_by_role(board, side)
    return sum(holders[number] == side for role in roles for number in by_role[role])


def _behind_enemy_lines(board: Board, side: Side, _holders: Holders) -> Counts:
    return [sum(_is_wholly_in(squad, _zone(board, opponent(side))) for squad in _scoring(board, side))]


def _centre_ground(board: Board, side: Side, _holders: Holders) -> Counts:
    is_there = _from_the_centre(board, _scoring(board, side)) <= _ON_THE_CENTRE
    enemy = _from_the_centre(board, _on_the_table(board, opponent(side)))
    return [is_there and enemy > _ON_THE_CENTRE, is_there and enemy > _NEAR_THE_CENTRE]


def _defend_stronghold(board: Board, side: Side, holders: Holders) -> Counts:
    is_held, zone = bool(_held(board, side, holders, "your-home")), _zone(board, side)
    enemies = (model for squad in _on_the_table(board, opponent(side)) for model in squad.models)
    return [is_held, is_held and not any(zone.intersects(model.outline) for model in enemies)]


def _display_of_might(board: Board, side: Side, _holders: Holders) -> Counts:
    between = shapely.box(0, 0, *board.size) - _zone(board, 0) - _zone(board, 1)
    own, enemy = (sum(_is_wholly_in(s, between) for s in _scoring(board, each)) for each in (side, opponent(side)))
    return [own > enemy] * 2


def _engage_on_all_fronts(board: Board, side: Side, _holders: Holders) -> Counts:
    width, depth = board.size[0] / 2, board.size[1] / 2
    quarters = [shapely.box(x, y, x + width, y + depth) for x in (0, width) for y in (0, depth)]
    outer = [squad for squad in _scoring(board, side) if _from_the_centre(board, [squad]) > _NEAR_THE_CENTRE]
    fronts = sum(any(_is_wholly_in(squad, quarter) for squad in outer) for quarter in quarters)
    return [fronts >= 3, fronts >= 4]


_POSITIONS: dict[str, Callable[[Board, Side, Holders], Counts]] = {
    "behind-enemy-lines": _behind_enemy_lines,
    "centre-ground": _centre_ground,
    "defend-stronghold": _defend_stronghold,
    "display-of-might": _display_of_might,
    "engage-on-all-fronts": _engage_on_all_fronts,
    "forward-position": lambda *table: [_held(*table, "opponent-home", "expansion") >= 1],
    "secure-no-mans-land": lambda *table: [_held(*table, "central", "expansion") >= 2],
}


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


def _met(card: Entry, approach: str, awards: Sequence[Entry], board: Board, side: Side, holders: Holders) -> int:
    counts = _POSITIONS[card["id"]](board, side, holders)
    return _points(card, approach, [n * _is_due(award, board, side) for award, n in zip(awards, counts, strict=True)])


def _ways_to_earn(awards: Sequence[Entry]) -> Iterator[Counts]:
    """Each award alone, and with as many of a bonus that follows it."""
    for place, award in enumerate(awards):
        has_bonus = any(each.get("cumulative") for each in awards[place + 1 : place + 2])
        is_counted = "vp_per" in award and not award.get("exclusive_group")
        for count in range(1, _MOST_COUNTED + 1 if is_counted else 2) if not award.get("cumulative") else ():
            for bonus in range(count + 1 if has_bonus else 1):
                yield [{place: count, place + 1: bonus}.get(each, 0) for each in range(len(awards))]


def _secondary(card: Entry, approach: str) -> Secondary:
    from wh40kdc.scoring import awards_for_approach

    awards, is_fixed = awards_for_approach(dict(card), approach), approach == "fixed"
    return Secondary(
        f"{card['id']}-fixed" if is_fixed else card["id"],
        f"{card['name']} (fixed)" if is_fixed else card["name"],
        tuple(sorted({_points(card, approach, counts) for counts in _ways_to_earn(awards)})),
        is_fixed,
        lambda board, side: any(_is_due(award, board, side) for award in awards),
        partial(_met, card, approach, awards) if card["id"] in _POSITIONS else None,
    )


@cache
def _cards() -> dict[str, Secondary]:
    cards = [card for card in dataset().mission_cards if card["card_type"] == "secondary"]
    fixed = [card for card in cards if any(award.get("mode") == "fixed" for award in card["awards"])]
    both = [*(_secondary(card, "tactical") for card in cards), *(_secondary(card, "fixed") for card in fixed)]
    return {each.id: each for each in sorted(both, key=lambda each: each.name)}


def deck(board: Board) -> Deck | None:
    """Only a tournament mission has one."""
    if not (mission := chosen_mission(board, 0)):
        return None
    return Deck(_cards(), mission["secondary_vp_per_round_cap"], mission["secondary_vp_per_game_cap"])
