"""Kinds of move that several games share."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from referee.rules.core.board import Board
from referee.rules.core.dice import Dice
from referee.rules.core.ruling import ANY_DISTANCE, Ruling, holds
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import CHARGED, DIFFICULT_TERRAIN, FELL_BACK, MOVED, Kind, Trip, When
from referee.rules.movement.melee import Melee
from tabletop.shapes import inches

GaitOf = Callable[[Board], Gait]
FALLING_BACK = "falling_back"
EXTRA_MOVE, SURGE, FREE_MOVE = "extra_move", "surge", "free_move"  # the kinds that abilities make their moves of
_HOMEWARD_SHARE = 0.5  # of a move, towards the unit's own edge: within 60 degrees of straight back


def charging(gait: Gait, rule: str, reach: float = 0) -> Gait:
    return replace(gait, rule=rule, reach=reach, crosses_zones=True, ends_in_zones=True)


def homewards(trip: Trip, rule: str) -> list[Ruling]:
    x, y = np.mean([end.centre for end in trip.ends], axis=0) - np.mean([a.centre for a in trip.starts], axis=0)
    back = y if trip.board.edge_of(trip.board.unit.side) else -y
    return holds(back >= _HOMEWARD_SHARE * math.hypot(x, y), rule, "It must fall back towards its own edge")


def slowed(gait: GaitOf, needs: Callable[[Board], list[Ruling]]) -> Kind:
    """A move on foot through difficult terrain, as far as the higher of two dice."""
    return Kind(
        DIFFICULT_TERRAIN,
        "Difficult terrain",
        "Moved",
        lambda board: replace(gait(board), reach=0, risk="none"),
        When(rarity=None),
        lambda _board: Dice(2, highest=True),
        offered=lambda board: gait(board).risk == "slowed",
        needs=needs,
    )


def _move_and_charge(move: Kind, charge: Kind, melee: Melee) -> Kind:
    """A move and then a charge, for which players who are short of time lift each model only once."""
    return Kind(
        "move_and_charge",
        "Move and charge in one",
        "Moved and charged",
        lambda board: charge.gait(board).farther(move.gait(board).reach),
        replace(charge.when, rarity=3),
        charge.dice,
        offered=lambda board: charge.offered(board) and not board.squad.is_(MOVED),
        needs=lambda board: [*dict.fromkeys(move.needs(board) + charge.needs(board))],
        ends=lambda trip: melee.ends_engaged(trip, charge.gait(trip.board).rule),
        leaves=(MOVED, CHARGED),
    )


def with_a_move_and_charge(kinds: Sequence[Kind], melee: Melee) -> list[Kind]:
    """Those kinds, and one more that joins the first of them, which is the plain move, to the charge."""
    return [*kinds, _move_and_charge(kinds[0], next(kind for kind in kinds if CHARGED in kind.leaves), melee)]


def pile_in(gait: GaitOf, melee: Melee, phase: str, rule: str) -> Kind:
    return Kind(
        "pile_in",
        "Pile in",
        "Piled in",
        lambda board: replace(
            charging(gait(board), rule, inches(board.house.core.pile_in)), rough=(), risk="none", obstacle_toll=0
        ),
        When("pile_in", (phase,), rarity=0.5, either_side=True),
        needs=lambda board: holds(melee.has_fought(board), rule, "It is not in a combat"),
        ends=lambda trip: melee.piling_in(trip, rule),
        leaves=(),
    )


def consolidation(gait: GaitOf, melee: Melee, phase: str, rule: str) -> Kind:
    """A consolidation goes towards the enemy while any is left in reach, and otherwise any way."""

    def ends(trip: Trip) -> list[Ruling]:
        return melee.piling_in(trip, rule) if melee.foes(trip.board) else []

    return replace(
        pile_in(gait, melee, phase, rule),
        id="consolidate",
        name="Consolidate",
        verb="Consolidated",
        gait=lambda board: replace(charging(gait(board), rule, inches(board.house.core.consolidate)), risk="none"),
        when=When("consolidate", (phase,), rarity=1, either_side=True),
        ends=ends,
    )


def fleeing(gait: GaitOf, melee: Melee, phases: tuple[str, ...], dice: Callable[[Board], Dice], rule: str) -> Kind:
    """A fall back after a failed test of morale. `gait` gives its rule, and any reach besides the dice."""

    def has_cause(board: Board) -> bool:
        return (
            bool(board.squad.fallen or board.squad.hidden) or board.squad.is_(FALLING_BACK) or melee.has_fought(board)
        )

    def all_of_it(trip: Trip) -> list[Ruling]:
        stayed = [place for place in trip.standing if place not in trip.ends]
        left_fighting = melee.foes_at(stayed, [*trip.board.others(friendly=False)], trip.board.leeway)
        return [replace(each, awaits=True) for each in holds(not left_fighting, rule, "Some of it stayed in the fight")]

    return Kind(
        "fall_back",
        "Fall back",
        "Fell back",
        lambda board: replace(gait(board), crosses_zones=True, risk="none"),
        When("fall_back", phases, rarity=1.25, either_side=True),
        dice,
        needs=lambda board: holds(has_cause(board), rule, "It has lost nobody, and fought nobody, to fall back from"),
        ends=lambda trip: homewards(trip, rule) + all_of_it(trip),
        leaves=(FELL_BACK,),
    )


def reaction(gait: GaitOf) -> Kind:
    return Kind(
        "reaction",
        "Reaction move",
        "Reacted",
        lambda board: replace(gait(board), rule="GEN-2", reach=inches(board.house.core.reaction)),
        When("reaction", (), rarity=None, either_side=True),
        leaves=(),
        lets="React to the enemy with a short move",
    )


def by_ability(gait: GaitOf, rule: str) -> list[Kind]:
    """When players name one of these, it is held to its distance, and never to its turn or phase."""
    extra = Kind(
        EXTRA_MOVE,
        "Extra move",
        "Made an extra move of",
        lambda board: replace(gait(board), rule=rule),
        When("ability", (), rarity=None, either_side=True),
        leaves=(),
        names_its_reach=True,
        lets="Move a set distance, staying out of combat",
    )
    anywhere = Gait("GEN-2", ANY_DISTANCE, 0, "GEN-2", ends_in_zones=True, flies=True, closed=(), level=True)
    return [
        extra,
        replace(
            extra,
            id=SURGE,
            name="Extra move into combat",
            gait=lambda board: charging(gait(board), rule),
            lets="Move a set distance, even into combat",
        ),
        replace(
            extra,
            id=FREE_MOVE,
            name="Set up again",
            verb="Was set up again, moving",
            gait=lambda _board: anywhere,
            names_its_reach=False,
            lets="Be picked up and put down anywhere",
        ),
    ]
