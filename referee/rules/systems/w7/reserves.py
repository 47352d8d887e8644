"""Reserves, Deep Strike and the mishap table."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import shapely

from referee.geometry.gaps import core, least_gap
from referee.geometry.ground import nearest_spot
from referee.rules.core.board import BUILDINGS, IMPASSABLE, Board
from referee.rules.core.limits import JUST_CLEAR, Away, Inside, Limit, ground_for, off
from referee.rules.core.ruling import ON_THE_BOUND, Ruling, Verdict, gravest_first, holds, tape
from referee.rules.core.scene import Scene
from referee.rules.movement.arrivals import Arrival, Landing, Outcome, chance_of, scattered, walk_on
from referee.rules.movement.kinds import ARRIVED, DROPPED, MOVED, When
from referee.rules.systems.w7.movement import gait, keeps_coherency
from referee.rules.systems.w7.odds import chance_of_no_mishap
from referee.rules.systems.w7.rings import formation, stands_in_rings
from tabletop.shapes import Array, Footprint, inches

ONGOING = "ongoing_reserves"  # a status
_HELD_BACK = "held_back"  # a deed
_MISHAPS: dict[int, tuple[str, Outcome, str]] = {
    1: ("W7-MH-1", "destroyed", "Terrible Accident. The unit is destroyed"),
    **dict.fromkeys((2, 3), ("W7-MH-2", "misplaced", "Misplaced. The opponent puts it down")),
    **dict.fromkeys((4, 5, 6), ("W7-MH-3", "delayed", "Delayed. It goes into Ongoing Reserves")),
}


def reserve_roll(scene: Scene) -> None:
    need, turn = scene.board.house.w7.reserves_arrive_on, scene.board.round
    if scene.squad.is_(ONGOING):
        scene.say("W7-C-2", "It returns from Ongoing Reserves with no roll")
    elif turn == 1 or turn >= scene.board.house.w7.reserves_all_arrive_in:
        scene.say("W7-C-1", "No reserves arrive in turn 1" if turn == 1 else "It arrives with no roll")
    else:
        (face,) = scene.d6(f"Reserves: {need}+")
        scene.say("W7-C-1", f"Rolled {face}: it {'arrives' if face >= need else 'waits'}")
        if face < need:
            scene.remember(scene.squad, _HELD_BACK)


def _is_due(board: Board) -> list[Ruling]:
    return [
        *holds(board.round >= 2, "W7-C-1", "No reserves arrive in turn 1"),
        *holds(not board.squad.is_(_HELD_BACK), "W7-C-1", "It has to wait until its next turn"),
    ]


def _is_pod(board: Board) -> bool:
    return board.unit.is_a("Drop Pod")


def _may_deep_strike(board: Board) -> list[Ruling]:
    if _is_pod(board) and board.round == 1:
        pods = [squad for squad in board.others(friendly=True) if squad.unit.is_a("Drop Pod")]
        landed = sum(not squad.in_reserve for squad in pods)
        return holds(landed < math.ceil((len(pods) + 1) / 2), "W7-C-12", "Only half the Drop Pods land in turn 1")
    able = _is_pod(board) or board.squad.all_have("Deep Strike")
    return holds(able, "W7-DS-1", "It does not have Deep Strike") + _is_due(board)


def _hazards(board: Board) -> list[Away]:
    return [
        Away([*board.pieces(IMPASSABLE + BUILDINGS), *board.friends], 0, "W7-DS-4"),
        Away(board.enemies, inches(board.house.w7.mishap_within), "W7-DS-4", strict=True),
    ]


def _safe(_lead: Footprint | None, board: Board) -> list[Limit]:
    return [Inside(board.size, "W7-DS-4"), *_hazards(board)]


def _rings(lead: Footprint, board: Board, slack: int) -> tuple[Footprint, ...] | None:
    """Finds a formation, with the bases and all near them as small (-1) or as large (1) as they could be."""
    bases = board.squad.bases_waiting
    bases.remove(lead.base)
    if not bases:
        return ()
    lead_radius, *radii = (base.width / 2 if slack < 0 else base.reach for base in (lead.base, *bases))
    radius = min(radii) if slack < 0 else max(radii)
    reach = (len(bases) ** 0.5 + 3) * 2 * radius

    def is_clear(offsets: Array) -> Array:
        x, y = lead.x + offsets.real, lead.y + offsets.imag
        room = radius + slack * lead.error - ON_THE_BOUND
        clear = np.minimum(np.minimum(x, board.size[0] - x), np.minimum(y, board.size[1] - y)) >= room
        points = shapely.points(x, y)
        for hazard in _hazards(board):
            for thing in (t for t in hazard.things if least_gap(lead, t.shape) < reach + hazard.distance):
                middle, own_radius = core(thing.shape)
                clear &= shapely.distance(points, middle) > room + own_radius + hazard.distance + slack * thing.error
        return np.asarray(clear)

    centres = formation(lead_radius, radius, len(bases), is_clear, board.house.w7.rings_skip_blocked_places)
    if centres is None:
        return None
    return tuple(
        Footprint(b, lead.x + at.real, lead.y + at.imag) for b, at in zip(bases, centres.tolist(), strict=True)
    )


def _guided(aim: Footprint, lead: Footprint, scene: Scene) -> Footprint:
    """A Drop Pod stops short along its arrow, by the least that clears terrain and models."""
    board = scene.board
    if lead == aim or all(hazard.check(lead).verdict == "legal" for hazard in _hazards(board)):
        return lead
    line = shapely.LineString([aim.centre, lead.centre])
    ground: shapely.Geometry = line.buffer(JUST_CLEAR)
    for hazard in _hazards(board):
        ground = hazard.narrow(ground, lead)
    if not (spot := nearest_spot(ground & line, lead.centre)):
        return lead
    scene.say("W7-C-13", f"It stops {tape(math.dist(spot, lead.centre))} short, to land clear", (aim.centre, spot))
    return lead.at(spot)


def _odds(aim: Footprint, board: Board) -> tuple[float, float]:
    if not _is_pod(board):
        return chance_of_no_mishap(aim, board, _safe(aim, board))
    on_the_table = ground_for(aim, [], board.size)
    chance = chance_of(on_the_table, aim, board.house.w7.scatter_dice)
    return chance, chance


def _land(aim: Footprint, scene: Scene) -> Landing:
    board = scene.board
    lead = scattered(aim, scene, board.house.w7.scatter_dice, "W7-DS-2")
    guided = _guided(aim, lead, scene) if _is_pod(board) else lead
    if guided != lead and Inside(board.size, "W7-DS-4").check(guided).verdict == "legal":
        return Landing(guided)
    worst = gravest_first(limit.check(lead) for limit in _safe(lead, board))[0]
    if worst.verdict != "illegal":
        surely = _rings(lead, board, 1) if worst.verdict == "legal" else None
        rings = _rings(lead, board, -1) if surely is None else surely
        verdict: Verdict = "legal" if surely is not None else "illegal" if rings is None else "too_close"
        worst = Ruling("W7-DS-4", verdict, "The rings do not fit, however they are turned")
        if scene.settle(worst, "is there room for the lead model and all its rings?"):
            return Landing(lead, formation=rings or ())
    scene.say("W7-DS-4", f"A mishap. {worst.text}")
    (face,) = scene.d6("Mishap")
    rule, outcome, text = _MISHAPS[face]
    scene.say(rule, f"Rolled {face}: {text}")
    if outcome == "delayed":
        scene.mark(scene.squad, ONGOING)
        scene.remember(scene.squad, _HELD_BACK)
    return Landing(lead, outcome)


DEEP_STRIKE = Arrival(
    "deep_strike",
    "Deep Strike",
    _safe,
    stands_in_rings,
    lambda _board: ("W7-DS-5", "It may shoot or Run, but not move or charge. Difficult terrain is dangerous"),
    may=_may_deep_strike,
    leaves=lambda _board: (ARRIVED, DROPPED, MOVED),
    lead=lambda board: [Inside(board.size, "W7-DS-2")],
    land=_land,
    scatters=lambda _aim, _board: True,
    odds=_odds,
    misplaced="misplaced",
)


def _anywhere_open(board: Board) -> list[Limit]:
    return [Inside(board.size, "W7-MH-2"), off(board.pieces(IMPASSABLE + BUILDINGS), "W7-MH-2"), *_hazards(board)]


_MISPLACED = replace(
    DEEP_STRIKE,
    id="misplaced",
    name="Misplaced",
    when=When("arrival", rarity=None),
    lead=_anywhere_open,
    land=lambda aim, scene: Landing(aim, formation=_rings(aim, scene.board, -1) or ()),
    scatters=lambda _aim, _board: False,
    others=lambda _lead, board: _anywhere_open(board),
    offered=lambda _board: False,
    odds=None,
)
_WALK_ON = replace(
    walk_on("W7-C-1", gait, keeps_coherency),
    may=lambda board: _is_due(board) + holds(not _is_pod(board), "W7-C-12", "A Drop Pod must Deep Strike"),
)
ARRIVALS = [DEEP_STRIKE, _MISPLACED, _WALK_ON]
