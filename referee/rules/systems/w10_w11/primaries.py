"""A primary mission's card, as far as the table can score it. Mission actions are left to the players."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

from referee.rules.core.board import Board
from referee.rules.core.scoring import GAME, Card, Goal
from referee.rules.core.tally import Tally
from referee.rules.core.units import Side
from referee.rules.data_set import dataset
from referee.rules.systems.w10_w11 import positions
from referee.rules.systems.w10_w11.layouts import Entry, entry
from referee.rules.systems.w10_w11.missions import primary_fact

Count = int | None  # None if the table cannot tell


def _among(tally: Tally, *roles: str) -> set[int]:
    """The objectives that have all of those roles."""
    by_role = positions.objectives_by_role(tally.board, tally.side)
    return by_role["any"].intersection(*(by_role[role] for role in roles))


def _newly_held(tally: Tally, role: str) -> Count:
    return None if tally.held_at_first is None else len(tally.held(_among(tally, role)) - tally.held_at_first)


def _held_in_enemy_territory(tally: Tally) -> Count:
    theirs, markers = positions.territory(tally.board, tally.enemy), tally.board.marked("objective")
    return len(tally.held(number for number, marker in enumerate(markers) if theirs.covers(marker.thing.shape)))


_COUNTED: dict[str, Callable[[Tally], Count]] = {
    "controlled-objective": lambda tally: len(tally.held(_among(tally))),
    "controlled-non-home-objective": lambda tally: len(tally.held(_among(tally, "not home"))),
    "controlled-objective-in-enemy-territory": _held_in_enemy_territory,
    "objective-newly-controlled-this-turn": partial(_newly_held, role="any"),
    "enemy-unit-destroyed-this-turn": lambda tally: len(tally.kills),
}


def _objectives_held(tally: Tally, given: Entry) -> Count:
    roles = [f"not {role}" if key == "exclude" else role for key, role in given.items()]
    is_known = set(roles) <= positions.objectives_by_role(tally.board, tally.side).keys()
    return len(tally.held(_among(tally, *roles))) if is_known else None


def _has_killed_more_than_it_lost(tally: Tally) -> bool:
    lost = [each for each in tally.earlier_losses if each.is_destroyed and each.began.unit.side == tally.side]
    return len(tally.kills) > len(lost)


def _territory_is_clear(tally: Tally) -> bool:
    own = positions.territory(tally.board, tally.side)
    return not any(positions.is_wholly_within(each, own) for each in positions.on_the_table(tally.board, tally.enemy))


def _measure(kind: str, given: Entry, tally: Tally) -> Count:
    """The figure that a condition sets a least value for. Its parameters must be ones that are known here."""
    match kind, given:
        case "controls-objective", _:
            return _objectives_held(tally, given)
        case "objective-majority", _:
            return tally.holders.count(tally.side) > tally.holders.count(tally.enemy)
        case "new-objective-controlled", _:
            return _newly_held(tally, "not home")
        case "engagement-fronts", _:
            return positions.fronts(tally.board, tally.side)
        case "territory-control", {"territory_ref": "your-territory", "enemy_units_max": 0}:
            return _territory_is_clear(tally)
        case "units-destroyed", {"side": "enemy", "window": "this-turn"}:
            return len(tally.kills)
        case "units-destroyed-comparison", {"comparator": "greater-than", "reference": {"window": "previous-turn"}}:
            return _has_killed_more_than_it_lost(tally)
        case "destroyed-while-on-objective", {"victim_started_turn_on_objective": True}:
            among = _among(tally, given.get("objective_role", "any"))
            return sum(bool(tally.reached_by(kill.began) & among) for kill in tally.kills)
        case "destroyed-in-tagged-terrain", {"at_start_of_turn": True} if "tag" not in given:
            return sum(positions.is_in_terrain(kill.began, tally.board) for kill in tally.kills)
        case "destroyed-while-on-objective" | "destroyed-in-tagged-terrain", _ if not tally.kills:
            return 0
    return None


def _is_met(when: Entry | None, tally: Tally) -> bool | None:
    """Whether the condition holds, or None if the table cannot tell."""
    if not when:
        return True
    if when.get("operator") == "and":
        parts = [_is_met(each, tally) for each in when["operands"]]
        return None if None in parts else all(parts)
    given = dict(when.get("parameters", {}))
    least = given.pop("count_min", 1)
    measured = _measure(when.get("type", ""), given, tally)
    return None if measured is None else bool(measured >= least)


def _worth(award: Entry, tally: Tally) -> Count:
    if not (is_met := _is_met(award.get("when"), tally)):
        return None if is_met is None else 0
    if "per" not in award:
        return int(award["vp"])
    count = _COUNTED[award["per"]](tally) if award["per"] in _COUNTED else None
    return None if count is None else int(award["vp_per"] * count)


def _goal(award: Entry, line: str) -> Goal:
    trigger = award["trigger"]
    rounds = trigger.get("battle_round", {})
    end_of = GAME if trigger["timing"] == "end-of-battle" else trigger.get("phase", "fight")
    words, group = line.partition(": ")[2], award.get("exclusive_group", "")
    return Goal(end_of, rounds.get("min", 1), rounds.get("max"), partial(_worth, award), words, group)


def chosen_mission(board: Board, side: Side) -> Entry | None:
    prefix = primary_fact(side)
    chosen = [fact.removeprefix(prefix) for fact, is_set in board.facts.items() if is_set and fact.startswith(prefix)]
    return entry(dataset().missions, id=chosen[0]) if chosen else None


@cache
def _card(mission_id: str) -> Card | None:
    from wh40kdc.translate import describe_award

    mission, card = entry(dataset().missions, id=mission_id), entry(dataset().mission_cards, id=mission_id)
    if not (mission and card):
        return None
    lines = tuple(map(describe_award, card["awards"]))
    goals = tuple(_goal(award, line) for award, line in zip(card["awards"], lines, strict=True))
    return Card(goals, mission["vp_per_round_cap"], mission["vp_per_game_cap"], mission["name"], lines)


def primary(board: Board, side: Side) -> Card | None:
    mission = chosen_mission(board, side)
    return _card(mission["id"]) if mission else None
