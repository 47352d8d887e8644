"""Deep Strike, Outflank and Flyers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from referee.geometry.ground import nearest_spot
from referee.rules.core.board import IMPASSABLE, Board
from referee.rules.core.checks import TOUCHING, forms_one_chain
from referee.rules.core.limits import Away, ByEdge, Inside, Limit, Near, ground_for, off
from referee.rules.core.ruling import Ruling, holds, tape
from referee.rules.core.scene import Scene
from referee.rules.movement.arrivals import Arrival, Landing, as_counted, chance_of, scattered, the_lead
from referee.rules.movement.kinds import ARRIVED, DROPPED, MOVED, When
from referee.rules.systems.li.movement import SUB_UNIT_RANGE, gait, keeps_coherency, marching
from referee.rules.systems.li.orders import OUTFLANKED, may_take_its_order
from tabletop.shapes import Footprint, inches

_DEADLY = (*IMPASSABLE, "structure", "building")


def _may_deep_strike(board: Board) -> list[Ruling]:
    pod = board.unit.is_a("Drop Pod")  # LI-C-11
    return [
        *holds(pod or board.squad.all_have("Deep Strike"), "LI-DS-1", "It does not have Deep Strike"),
        *may_take_its_order(board),
        *holds(pod or board.round >= 2, "LI-DS-3", "No Deep Strike before round 2"),
    ]


def _lead_keeps_its_distance(board: Board) -> list[Limit]:
    return [Away(board.enemies, inches(2), "LI-DS-4"), Inside(board.size, "LI-DS-4")]


def _safe_ground(board: Board, rule: str) -> list[Limit]:
    return [Inside(board.size, rule), Away(board.pieces(_DEADLY), 0, rule)]


def _land(aim: Footprint, scene: Scene) -> Landing:
    """A landing is an outcome, so leeway plays no part."""
    board = scene.board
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
    limits: list[Limit] = [Away(board.enemies, inches(1), "LI-DS-8", strict=True), *_safe_ground(board, "LI-DS-8")]
    if lead and not house.others_may_chain:
        limits.insert(0, Near(the_lead(lead), inches(2), "LI-DS-8", house.others_wholly_within))
    return [*limits, off(board.friends, "GEN-2")]


def _chained(footprints: Sequence[Footprint], board: Board) -> list[Ruling]:
    if not board.house.li.others_may_chain:
        return []
    return [forms_one_chain(footprints, inches(2), "LI-DS-8").eased(board.leeway)]


DEEP_STRIKE = Arrival(
    "deep_strike",
    "Deep Strike",
    _around_the_lead,
    _chained,
    afterwards=lambda _board: ("LI-DS-10", "It may move now, and fire later"),
    may=_may_deep_strike,
    leaves=lambda _board: (ARRIVED, DROPPED),
    lead=_lead_keeps_its_distance,
    land=_land,
    scatters=lambda _aim, _board: True,
    lost_rule="LI-DS-9",
    odds=_odds,
)


def _beside_its_detachment(_lead: Footprint | None, board: Board) -> list[Limit]:
    """The rest of its Detachment is taken to be any friend on the table, since nothing says which."""
    return [
        Near(board.friends, SUB_UNIT_RANGE, "LI-C-25"),
        Inside(board.size, "GEN-2"),
        Away(board.enemies, inches(board.house.li.engagement_zone), "LI-C-6", strict=True),
        off([*board.friends, *board.pieces(_DEADLY)], "GEN-2"),
    ]


_ALONE = Arrival(
    "independent_strike",
    "Deep Strike beside its Detachment",
    _beside_its_detachment,
    keeps_coherency,
    afterwards=lambda _board: ("LI-C-25", "It does not scatter"),
    may=_may_deep_strike,
    when=When("arrival", rarity=-0.25),  # which is how such models usually come
    leaves=DEEP_STRIKE.leaves,
    offered=lambda board: board.squad.in_reserve and board.squad.all_have("Independent") and bool(board.friends),
)


def _may_outflank(board: Board) -> list[Ruling]:
    return [
        *holds(board.squad.all_have("Outflank"), "LI-OF-1", "It does not have Outflank"),
        *may_take_its_order(board),
        *holds(board.round >= 2, "LI-OF-2", "No Outflank before round 2"),
    ]


def _along_an_edge(board: Board, moved: float = 0) -> list[Limit]:
    return [
        ByEdge(board.size, "LI-OF-3", TOUCHING + moved),
        Inside(board.size, "LI-OF-3", max(inches(8) - moved, 0), strict=True, edges=[1 - board.unit.side]),
        Inside(board.size, "GEN-2"),
        Away(board.enemies, inches(board.house.li.engagement_zone), "LI-C-6", strict=True),
        off([*board.friends, *board.pieces(IMPASSABLE)], "GEN-2"),
    ]


_OUTFLANK = Arrival(
    "outflank",
    "Outflank",
    lambda _lead, board: _along_an_edge(board),
    keeps_coherency,
    afterwards=lambda _board: ("LI-OF-3", "Its activation goes on"),
    may=_may_outflank,
    leaves=lambda _board: (ARRIVED, OUTFLANKED),
)
_OUTFLANK_AND_ADVANCE = replace(
    _OUTFLANK,
    id="outflank_and_advance",
    name="Outflank and Advance",
    others=lambda _lead, board: _along_an_edge(board, gait(board).reach),
    afterwards=lambda _board: ("LI-OF-3", "That was its move too"),
    when=When(rarity=1),
    leaves=lambda _board: (ARRIVED, OUTFLANKED, MOVED),
    offered=lambda board: board.squad.in_reserve and board.squad.all_have("Outflank"),
)


def _after_its_flight(_lead: Footprint | None, board: Board) -> list[Limit]:
    """It may come on up to 8 along a side edge, and is usually put straight down where its flight ends."""
    flight = (gait if board.squad.order == "advance" else marching)(board).reach
    own_edge = ByEdge(board.size, "LI-C-19", flight + inches(8), edges=[board.edge_of(board.unit.side)])
    return [own_edge, Inside(board.size, "GEN-2")]


_FLY_ON = Arrival(
    "fly_on",
    "Fly on",
    _after_its_flight,
    lambda _footprints, _board: [],
    afterwards=lambda _board: ("LI-C-19", "It goes back into Reserve in the End phase"),
    may=may_take_its_order,
    when=When(),
    offered=lambda board: board.squad.in_reserve and board.squad.aloft,
)
ARRIVALS = [DEEP_STRIKE, _ALONE, _OUTFLANK, _OUTFLANK_AND_ADVANCE, _FLY_ON]
