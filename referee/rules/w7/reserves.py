"""Reserves, Deep Strike and the mishap table."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely

from calibration.shapes import Array, Footprint, inches
from referee.geometry.gaps import core, least_gap
from referee.rules.arrivals import Arrival, Landing, Outcome, holds, scattered
from referee.rules.board import BUILDINGS, IMPASSABLE, Board
from referee.rules.limits import Away, Inside, Limit, off
from referee.rules.ruling import ON_THE_BOUND, Ruling, Verdict, gravest_first
from referee.rules.scene import Scene
from referee.rules.w7.odds import chance_of_no_mishap
from referee.rules.w7.rings import formation, stands_in_rings

ONGOING = "Ongoing Reserves"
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


def not_in_turn_one(board: Board) -> list[Ruling]:
    return holds(board.round >= 2, "W7-C-1", "No reserves arrive in turn 1")


def _may_deep_strike(board: Board) -> list[Ruling]:
    return holds(board.unit.has("Deep Strike"), "W7-DS-1", "It does not have Deep Strike") + not_in_turn_one(board)


def _hazards(board: Board) -> list[Away]:
    return [
        Away([*board.pieces(IMPASSABLE + BUILDINGS), *board.friends], 0, "W7-DS-4"),
        Away(board.enemies, inches(board.house.w7.mishap_within), "W7-DS-4", strict=True),
    ]


def _safe(_lead: Footprint | None, board: Board) -> list[Limit]:
    return [Inside(board.size, "W7-DS-4"), *_hazards(board)]


def _rings(lead: Footprint, board: Board, slack: int) -> tuple[Footprint, ...] | None:
    """With the bases, and everything near them, as small (-1) or as large (1) as they could be."""
    bases = list(board.squad.waiting)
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


def _land(aim: Footprint, scene: Scene) -> Landing:
    board = scene.board
    lead = scattered(aim, scene, board.house.w7.scatter_dice, "W7-DS-2")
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
    scene.mark(scene.squad, *[ONGOING] * (outcome == "delayed"))
    return Landing(lead, outcome)


DEEP_STRIKE = Arrival(
    "Deep Strike",
    _may_deep_strike,
    lead=lambda board: [Inside(board.size, "W7-DS-2")],
    land=_land,
    odds=lambda aim, board: chance_of_no_mishap(aim, board, _safe(aim, board)),
    others=_safe,
    formation=stands_in_rings,
    afterwards=lambda _board: (
        "W7-DS-5",
        "It may shoot or Run, but not move or charge. Difficult terrain is dangerous",
    ),
)


def _anywhere_open(board: Board) -> list[Limit]:
    return [Inside(board.size, "W7-MH-2"), off(board.pieces(IMPASSABLE + BUILDINGS), "W7-MH-2"), *_hazards(board)]


MISPLACED = replace(
    DEEP_STRIKE,
    name="Misplaced",
    lead=_anywhere_open,
    land=lambda aim, scene: Landing(aim, formation=_rings(aim, scene.board, -1) or ()),
    others=lambda _lead, board: _anywhere_open(board),
    offered=lambda _board: False,
    odds=None,
)
