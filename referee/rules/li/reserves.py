"""Deep Strike and Outflank."""

from __future__ import annotations

import math

from calibration.shapes import Footprint, inches
from referee.geometry.ground import nearest_spot
from referee.rules.arrivals import Arrival, Landing, as_counted, chance_of, holds, scattered, the_lead
from referee.rules.board import IMPASSABLE, Board
from referee.rules.checks import TOUCHING, forms_one_chain
from referee.rules.li.movement import keeps_coherency, may_take_its_order
from referee.rules.limits import Away, ByEdge, Inside, Limit, Near, ground_for, off
from referee.rules.ruling import Ruling, tape
from referee.rules.scene import Scene

_DEADLY = (*IMPASSABLE, "structure", "building")


def _may_deep_strike(board: Board) -> list[Ruling]:
    pod = board.unit.has("Drop Pod")  # LI-C-11
    return [
        *holds(pod or board.unit.has("Deep Strike"), "LI-DS-1", "It does not have Deep Strike"),
        *may_take_its_order(board),
        *holds(pod or board.round >= 2, "LI-DS-3", "No Deep Strike before round 2"),
    ]


def _lead_keeps_its_distance(board: Board) -> list[Limit]:
    return [Away(board.enemies, inches(2), "LI-DS-4"), Inside(board.size, "LI-DS-4")]


def _safe_ground(board: Board, rule: str) -> list[Limit]:
    return [Inside(board.size, rule), Away(board.pieces(_DEADLY), 0, rule)]


def _land(aim: Footprint, scene: Scene) -> Landing:
    """An outcome, so leeway plays no part."""
    board = scene.board
    scene.mark(scene.squad, "Dropped")
    lead = scattered(aim, scene, 1, "LI-DS-5", board.house.li.hit_stays)
    hazards = sorted(
        (limit.check(as_counted(lead, board)) for limit in _safe_ground(board, "LI-DS-6")),
        key=lambda r: r.verdict != "illegal",
    )
    for hazard in hazards:
        if not scene.settle(hazard, f"is the landing spot clear? It measures: {hazard.text.lower()}"):
            scene.say("LI-DS-6", f"{hazard.text}: the Detachment is destroyed")
            return Landing(lead, "destroyed")
    # Two bases cannot share a spot, so landing on a friend shifts the lead too.
    room = [
        Away(board.enemies, inches(1), "LI-DS-7", strict=True),
        Away(board.friends, inches(board.house.li.shift_clears_friends_by), "LI-DS-7"),
    ]
    if clearance := inches(board.house.li.shift_clears_objectives_by):
        room.append(Away([marker.thing for marker in board.marked("objective")], clearance, "LI-DS-7"))
    crowded = [check for limit in room if (check := limit.check(lead)).verdict != "legal"]
    if not any(check.verdict == "illegal" for check in crowded):
        scene.rulings += crowded
    if all(check.verdict == "too_close" and (check.margin or 0) > 0 for check in crowded):
        return Landing(lead)
    spot = nearest_spot(ground_for(lead, [*room, *_safe_ground(board, "LI-DS-7")], board.size), lead.centre)
    if spot is None:
        scene.say("LI-DS-9", "There is no room for it on the table")
        return Landing(lead, "destroyed")
    shift = tape(math.dist(spot, lead.centre))
    scene.say("LI-DS-7", f"It lands too near another model, and shifts {shift} to get clear", (lead.centre, spot))
    return Landing(lead.at(spot))


def _odds(aim: Footprint, board: Board) -> tuple[float, float]:
    safe = ground_for(as_counted(aim, board), _safe_ground(board, "LI-DS-6"), board.size)
    chance = chance_of(safe, aim, 1, board.house.li.hit_stays)
    return chance, chance


def _around_the_lead(lead: Footprint | None, board: Board) -> list[Limit]:
    house = board.house.li
    return [
        *[Near(the_lead(lead), inches(2), "LI-DS-8", house.others_wholly_within)] * (not house.others_may_chain),
        Away(board.enemies, inches(1), "LI-DS-8", strict=True),
        *_safe_ground(board, "LI-DS-8"),
        off(board.friends, "GEN-2"),
    ]


DEEP_STRIKE = Arrival(
    "Deep Strike",
    _may_deep_strike,
    lead=_lead_keeps_its_distance,
    land=_land,
    others=_around_the_lead,
    formation=lambda footprints, board: (
        [forms_one_chain(footprints, inches(2), "LI-DS-8").eased(board.leeway)] * board.house.li.others_may_chain
    ),
    lost_rule="LI-DS-9",
    odds=_odds,
    afterwards=lambda _board: ("LI-DS-10", "It may move now, and fire later"),
    then_moves=True,
)


def _may_outflank(board: Board) -> list[Ruling]:
    return [
        *holds(board.unit.has("Outflank"), "LI-OF-1", "It does not have Outflank"),
        *may_take_its_order(board),
        *holds(board.round >= 2, "LI-OF-2", "No Outflank before round 2"),
    ]


def _along_an_edge(_lead: Footprint | None, board: Board) -> list[Limit]:
    return [
        ByEdge(board.size, "LI-OF-3", TOUCHING),
        Inside(board.size, "LI-OF-3", inches(8), strict=True, edges=[1 - board.unit.side]),
        Inside(board.size, "GEN-2"),
        Away(board.enemies, inches(board.house.li.engagement_zone), "LI-C-6", strict=True),
        off([*board.friends, *board.pieces(IMPASSABLE)], "GEN-2"),
    ]


OUTFLANK = Arrival(
    "Outflank",
    _may_outflank,
    others=_along_an_edge,
    formation=keeps_coherency,
    afterwards=lambda _board: ("LI-OF-3", "Its activation goes on"),
    then_moves=True,
)
