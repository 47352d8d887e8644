"""Ways of coming from Reserve, and what all of them check."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import shapely

from referee.geometry.ground import Ground
from referee.rules.core.ability import Ability
from referee.rules.core.board import Board
from referee.rules.core.limits import ByEdge, Limit, among, ground_for, judge_places, off
from referee.rules.core.ruling import Ruling, tape
from referee.rules.core.scene import Scene
from referee.rules.core.units import Figure, Thing
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import ARRIVED, MOVED, When, no_breach
from referee.rules.movement.legs import end_limits
from tabletop.shapes import Base, Footprint, inches

Outcome = Literal["arrived", "destroyed", "misplaced", "delayed"]
Coherency = Callable[[Sequence[Footprint], Board], list[Ruling]]
ARRIVING = When(slot="arrival")


@dataclass(frozen=True)
class Landing:
    """Where an arrival's lead model ends up. `formation` is one legal way to stand the others."""

    lead: Footprint
    outcome: Outcome = "arrived"
    lead_lost: bool = False
    formation: tuple[Footprint, ...] = ()


def _no_scatter(aim: Footprint, _scene: Scene) -> Landing:
    return Landing(aim)


@dataclass(frozen=True, eq=False)
class Arrival:
    """With no `lead`, all the models go down together, and `others` and `formation` are given no lead."""

    id: str
    name: str
    others: Callable[[Footprint | None, Board], list[Limit]]
    formation: Coherency  # of the whole unit, the lead first
    afterwards: Callable[[Board], tuple[str, str]]  # a rule, and what the unit may still do
    may: Callable[[Board], list[Ruling]] = no_breach
    when: When = ARRIVING
    leaves: Callable[[Board], tuple[str, ...]] = lambda _board: (ARRIVED, MOVED)
    offered: Callable[[Board], bool] = lambda board: board.squad.in_reserve
    who: Callable[[Board], tuple[Figure, ...]] = lambda board: board.squad.waiting
    lead: Callable[[Board], list[Limit]] | None = None
    land: Callable[[Footprint, Scene], Landing] = _no_scatter
    scatters: Callable[[Footprint, Board], bool] = lambda _aim, _board: False
    lost_rule: str | None = None  # under which a model with no room is lost
    odds: Callable[[Footprint, Board], tuple[float, float]] | None = None  # of a safe landing, at least and at most
    misplaced: str = ""  # the way by which the opponent puts it down after a mishap
    uses: tuple[Ability, ...] = ()


def the_lead(lead: Footprint | None) -> list[Thing]:
    return [Thing.model("the lead model", lead)] if lead else []


def walk_on(rule: str, gait: Callable[[Board], Gait], coherency: Coherency) -> Arrival:
    """An arrival from the owner's edge, which counts as the unit's move."""

    def limits(_lead: Footprint | None, board: Board) -> list[Limit]:
        usual, side = gait(board), board.unit.side
        return [
            ByEdge(board.size, rule, usual.reach, wholly=True, edges=[board.edge_of(side)], whose=side),
            *end_limits(usual, board),
        ]

    return Arrival("walk_on", "Walk on", limits, coherency, lambda _board: (rule, "That was its move"), when=When())


def scattered(
    aim: Footprint, scene: Scene, d6: int, rule: str, hit_stays: bool = True, why: str = "Scatter"
) -> Footprint:
    roll = scene.roll(why, d6, scatter=1, hit_stays=hit_stays)
    die = roll.scatter[0]
    landed = aim.at(die.carries(aim.centre, 0 if die.hit and hit_stays else inches(sum(roll.d6))))
    moved = math.dist(aim.centre, landed.centre)
    text = f"Rolled {roll}: it scatters {tape(moved)}" if moved else f"Rolled {roll}: no scatter"
    scene.rulings.append(
        Ruling(rule, "legal", text, moved, line=(aim.centre, landed.centre), travelled=True, decisive=True)
    )
    return landed


def chance_of(safe: Ground, aim: Footprint, d6: int, hit_stays: bool = True) -> float:
    """The chance that a scatter ends on safe ground. Each total of the dice gives a circle, part of which is safe."""
    totals, centre = Counter(map(sum, product(range(1, 7), repeat=d6))), shapely.Point(aim.centre)
    circles = {centre.buffer(inches(total), 256).exterior: ways for total, ways in totals.items()}
    moved = sum((circle & safe).length / circle.length * ways for circle, ways in circles.items()) / 6**d6
    return float((safe.covers(centre) + 2 * moved) / 3 if hit_stays else moved)


def as_counted(footprint: Footprint, board: Board) -> Footprint:
    """The part of a base that must be off the table, or in terrain, for the model to count as being so."""
    return footprint if board.house.core.any_part_counts else replace(footprint, base=Base(0, 0))


def limits_for_others(way: Arrival, landing: Landing | None, board: Board) -> list[Limit]:
    lead = landing.lead if landing else None
    return [*way.others(lead, board), off([] if landing and landing.lead_lost else the_lead(lead), "GEN-2")]


def judge_others(
    way: Arrival,
    landing: Landing | None,
    placed: Sequence[Footprint],
    lost: Sequence[Footprint] | None,
    board: Board,
    mends: bool = True,
) -> list[Ruling]:
    """`lost` is None while more are still to come. A model may be given up only if it has no spot."""
    limits = limits_for_others(way, landing, board)
    rulings = judge_places(placed, limits, board, mends)
    if lost is None:
        return rulings
    standing = [*([landing.lead] if landing and not landing.lead_lost else []), *placed]
    rulings += way.formation(standing, board) if standing else []
    for model in {each.base: each for each in lost}.values():
        ground = ground_for(model, among(placed, limits), board.size)
        sure = ground.buffer(-2 * max((each.error for each in standing), default=0) - board.leeway)
        if not way.lost_rule:
            rulings.append(Ruling("GEN-2", "illegal", "Every model of the unit must be placed"))
        elif ground.is_empty:
            rulings.append(
                Ruling(way.lost_rule, "legal", "There is no room for the rest, and they are lost", decisive=True)
            )
        elif sure.is_empty:
            rulings.append(Ruling(way.lost_rule, "too_close", "There may just be room for another"))
        else:
            spot = model.at(sure.representative_point().coords[0])
            rulings.append(Ruling(way.lost_rule, "illegal", "There is still room for another", mend=spot))
    return rulings
