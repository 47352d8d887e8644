"""How the table shows that each of 11th edition's secondary missions is met."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from referee.geometry.gaps import gap
from referee.rules.core.board import Board
from referee.rules.core.scoring import Choice
from referee.rules.core.tally import Tally
from referee.rules.core.units import SIDES, Side, Squad, Unit
from referee.rules.movement.kinds import FELL_BACK
from referee.rules.systems.w10_w11 import positions
from referee.rules.systems.w10_w11.movement import ADVANCED
from referee.rules.systems.w10_w11.positions import on_the_table, scoring_units, territory, zone
from tabletop.pairing import cheapest_pairs
from tabletop.shapes import inches

Counts = Sequence[int]  # how many times each of a card's awards is earned, in the card's order
_ON_THE_CENTRE, _ON_A_FLANK = inches(3), inches(6)
_A_HEROS_WOUNDS, _A_BIG_TARGETS_WOUNDS = 4, 10
_A_HORDE = 13  # models


class Check(NamedTuple):
    counts: Callable[[Tally, int | None], Counts]  # given what was chosen for the card, if anything
    counts_kills: bool = False
    proviso: str = ""
    choice: Choice | None = None


def _held(tally: Tally, *roles: str) -> set[int]:
    """The objectives that the side holds, of any of those roles."""
    by_role = positions.objectives_by_role(tally.board, tally.side)
    return tally.held(number for role in roles for number in by_role[role])


def _behind_enemy_lines(tally: Tally, _chosen: int | None) -> Counts:
    theirs = zone(tally.board, tally.enemy)
    return [sum(positions.is_wholly_within(squad, theirs) for squad in scoring_units(tally.board, tally.side))]


def _centre_ground(tally: Tally, _chosen: int | None) -> Counts:
    board = tally.board
    is_there = positions.from_the_centre(board, scoring_units(board, tally.side)) <= _ON_THE_CENTRE
    enemy = positions.from_the_centre(board, on_the_table(board, tally.enemy))
    return [is_there and enemy > _ON_THE_CENTRE, is_there and enemy > positions.NEAR_THE_CENTRE]


def _defend_stronghold(tally: Tally, _chosen: int | None) -> Counts:
    is_held, own = bool(_held(tally, "your-home")), zone(tally.board, tally.side)
    is_clear = all(positions.is_outside(squad, own) for squad in on_the_table(tally.board, tally.enemy))
    return [is_held, is_held and is_clear]


def _display_of_might(tally: Tally, _chosen: int | None) -> Counts:
    board = tally.board
    between = shapely.box(0, 0, *board.size) - zone(board, 0) - zone(board, 1)
    there = [sum(positions.is_wholly_within(each, between) for each in scoring_units(board, side)) for side in SIDES]
    return [there[tally.side] > there[tally.enemy]] * 2


def _engage_on_all_fronts(tally: Tally, _chosen: int | None) -> Counts:
    fronts = positions.fronts(tally.board, tally.side)
    return [fronts >= 3, fronts >= 4] * 2  # the fixed awards, and then the tactical ones


def _outflank(tally: Tally, _chosen: int | None) -> Counts:
    board, own = tally.board, territory(tally.board, tally.side)
    corners = shapely.box(0, 0, *board.size).exterior.coords
    edges = [shapely.LineString(corners[number : number + 2]) for number in range(4)]

    def is_by(squad: Squad, edge: shapely.LineString) -> bool:
        return any(gap(model, edge) - model.error <= _ON_A_FLANK for model in squad.models)

    by_edge = [[squad for squad in scoring_units(board, tally.side) if is_by(squad, edge)] for edge in edges]
    forward = [(n, squad) for n, squads in enumerate(by_edge) for squad in squads if positions.is_outside(squad, own)]
    on_both_flanks = any(other.id != squad.id for number, squad in forward for other in by_edge[(number + 2) % 4])
    return [bool(forward), on_both_flanks]


def _beacons(board: Board, side: Side) -> dict[int, str]:
    present = (squad for squad in board.squads if squad.possible_places or (squad.waiting and not squad.in_reserve))
    own = [squad for squad in present if squad.unit.side == side]
    choices = {}
    for squad in own:
        namesakes = [each.id for each in own if each.unit.name == squad.unit.name]
        choices[squad.id] = squad.unit.name + (f" ({namesakes.index(squad.id) + 1})" if namesakes[1:] else "")
    return choices


def _beacon(tally: Tally, chosen: int | None) -> Counts:
    beacon = next((squad for squad in on_the_table(tally.board, tally.side) if squad.id == chosen), None)
    areas = zone(tally.board, tally.side), territory(tally.board, tally.side)
    return [beacon is not None and positions.is_outside(beacon, area) for area in areas]


def _targets(board: Board, _side: Side) -> dict[int, str]:
    markers = enumerate(board.marked("objective"), 1)
    return {number: f"Objective {number}" for number, marker in markers if marker.side is None}


def _a_tempting_target(tally: Tally, chosen: int | None) -> Counts:
    return [chosen is not None and chosen - 1 in _held(tally, "any")]


def _manned(tally: Tally, squads: Sequence[Squad], objectives: Iterable[int]) -> int:
    """How many of the objectives can each have a different one of those units in range."""
    wanted, reached = sorted(objectives), [tally.reached_by(squad) for squad in squads]
    in_range = np.array([[number in each for number in wanted] for each in reached]).reshape(len(squads), len(wanted))
    return len(cheapest_pairs(np.where(in_range, 0, 1), limit=1))


def _burden_of_trust(tally: Tally, _chosen: int | None) -> Counts:
    return [_manned(tally, on_the_table(tally.board, tally.side), _held(tally, "any"))]


def _free_to_act(tally: Tally) -> list[Squad]:
    return [squad for squad in scoring_units(tally.board, tally.side) if not squad.is_(ADVANCED, FELL_BACK)]


def _cleanse(tally: Tally, _chosen: int | None) -> Counts:
    cleansed = _manned(tally, _free_to_act(tally), _held(tally, "not home"))
    return [cleansed == 1, cleansed >= 2]


def _plunder(tally: Tally, _chosen: int | None) -> Counts:
    own = territory(tally.board, tally.side)
    forward = (squad for squad in _free_to_act(tally) if positions.is_outside(squad, own))
    return [any(positions.is_in_terrain(squad, tally.board) for squad in forward)]


def _slain(tally: Tally) -> list[Unit]:
    return [profile for losses in tally.enemy_losses for profile in losses.slain]


def _has_wounds(profile: Unit, least: int) -> bool:
    """A model whose Wounds nobody has given is not counted."""
    wounds = profile.value("Wounds") or ""
    return wounds.isdecimal() and int(wounds) >= least


def _assassination(tally: Tally, _chosen: int | None) -> Counts:
    slain = [profile for profile in _slain(tally) if profile.has("Character")]
    enemies = [squad for squad in tally.board.squads if squad.unit.side == tally.enemy]
    any_died = any(figure.unit.has("Character") for squad in enemies for figure in (*squad.lifted, *squad.dead))
    any_live = any(squad.size and squad.any_has("Character") for squad in enemies)
    heroes = sum(_has_wounds(profile, _A_HEROS_WOUNDS) for profile in slain)
    return [len(slain), heroes, bool(slain) or (any_died and not any_live)]


def _bring_it_down(tally: Tally, _chosen: int | None) -> Counts:
    return [sum(_has_wounds(profile, _A_BIG_TARGETS_WOUNDS) for profile in _slain(tally))] * 2


def _a_grievous_blow(tally: Tally, _chosen: int | None) -> Counts:
    return [sum(kill.starting_strength >= _A_HORDE for kill in tally.kills)] * 2


def _overwhelming_force(tally: Tally, _chosen: int | None) -> Counts:
    return [sum(bool(tally.reached_by(kill.began)) for kill in tally.kills)]


_IF_ACTED = "if you did the action"
CHECKS = {
    "a-grievous-blow": Check(_a_grievous_blow, counts_kills=True),
    "a-tempting-target": Check(_a_tempting_target, choice=Choice("Which objective?", _targets)),
    "assassination": Check(_assassination, counts_kills=True),
    "beacon": Check(_beacon, choice=Choice("Which unit?", _beacons)),
    "behind-enemy-lines": Check(_behind_enemy_lines),
    "bring-it-down": Check(_bring_it_down, counts_kills=True),
    "burden-of-trust": Check(_burden_of_trust, proviso="if you named those units as guards"),
    "centre-ground": Check(_centre_ground),
    "cleanse": Check(_cleanse, proviso=_IF_ACTED),
    "defend-stronghold": Check(_defend_stronghold),
    "display-of-might": Check(_display_of_might),
    "engage-on-all-fronts": Check(_engage_on_all_fronts),
    "forward-position": Check(lambda tally, _chosen: [bool(_held(tally, "opponent-home", "expansion"))]),
    "no-prisoners": Check(lambda tally, _chosen: [len(tally.kills)], counts_kills=True),
    "outflank": Check(_outflank),
    "overwhelming-force": Check(_overwhelming_force, counts_kills=True),
    "plunder": Check(_plunder, proviso=_IF_ACTED),
    "secure-no-mans-land": Check(lambda tally, _chosen: [len(_held(tally, "central", "expansion")) >= 2]),
}
