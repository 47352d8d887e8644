"""Deep Strike, LI-DS-1 to 9."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from calibration.shapes import Footprint, inches
from referee.geometry.gaps import Shape
from referee.geometry.ground import Ground, clear_of, nearest_spot, on_table, within
from referee.rules.board import Board, Thing, Unit
from referee.rules.checks import gap_to, gap_to_nearest, squadmates, stands_clear, stays_on_table
from referee.rules.dice import Roll
from referee.rules.li.movement import JUST_OUTSIDE_ZONE, Order, stays_out_of_engagement_zones
from referee.rules.ruling import Ruling, at_least, at_most, tape, verdict_of

D6, SCATTER_DICE = 1, 1
_FROM_ENEMIES = inches(2)
_FROM_LEAD = inches(2)
_DEADLY = ("impassable", "structure")


@dataclass(frozen=True)
class Landing:
    """`doubtful` when the measurements cannot tell whether the Detachment survives."""

    scattered: Footprint
    lead: Footprint
    destroyed: bool
    doubtful: bool
    rulings: tuple[Ruling, ...]


def _holds(condition: bool, rule: str, otherwise: str) -> list[Ruling]:
    return [] if condition else [Ruling(rule, "illegal", otherwise)]


def may_wait_in_reserve(unit: Unit, order: Order) -> list[Ruling]:
    """Breaches only."""
    return [
        *_holds(unit.has("Deep Strike"), "LI-DS-1", "Only a Detachment with Deep Strike can wait in Reserve"),
        *_holds(order in ("advance", "march"), "LI-DS-2", "In Reserve its Order must be Advance or March"),
    ]


def may_land(unit: Unit, order: Order, board: Board) -> list[Ruling]:
    return may_wait_in_reserve(unit, order) + _holds(board.round >= 2, "LI-DS-3", "No Deep Strike before round 2")


def lead_keeps_its_distance(lead: Footprint, board: Board) -> Ruling:
    return at_least(_FROM_ENEMIES, gap_to_nearest(lead, board.enemies), rule="LI-DS-4")


def ground_for_lead(lead: Footprint, board: Board) -> Ground:
    keep_away = [(enemy.shape, _FROM_ENEMIES + inches(0.01)) for enemy in board.enemies]
    return clear_of(on_table(lead, board.size), lead, keep_away)


def judge_aim(lead: Footprint, board: Board) -> list[Ruling]:
    checks = [lead_keeps_its_distance(lead, board), stays_on_table(lead, board.size, "LI-DS-4")]
    rulings = [check.eased(board.leeway) for check in checks]
    return _mended(rulings, lead, ground_for_lead(lead, board)) if verdict_of(rulings) == "illegal" else rulings


def _mended(rulings: list[Ruling], footprint: Footprint, ground: Ground) -> list[Ruling]:
    spot = nearest_spot(ground, footprint.centre)
    return [replace(r, mend=footprint.at(spot)) if spot and r.verdict == "illegal" else r for r in rulings]


def _keep_away(board: Board, placed: Sequence[Footprint] = ()) -> list[tuple[Shape, float]]:
    solid = [*(thing.shape for thing in (*board.friends, *board.pieces(_DEADLY))), *placed]
    return [(enemy.shape, JUST_OUTSIDE_ZONE) for enemy in board.enemies] + [(shape, 0) for shape in solid]


def land(aim: Footprint, roll: Roll, board: Board) -> Landing:
    """An outcome, so leeway plays no part. `lead` is where it would stand if it survives."""
    scattered = aim.at(roll.scatter[0].carries(aim.centre, inches(roll.d6[0])))
    moved = math.dist(aim.centre, scattered.centre)
    text = f"Scatters {tape(moved)}" if moved else "A Hit: no scatter"
    rulings = [Ruling("LI-DS-5", "legal", text, moved, line=(aim.centre, scattered.centre))]
    hazards = [
        stays_on_table(scattered, board.size, "LI-DS-6"),
        at_least(0, gap_to_nearest(scattered, board.pieces(_DEADLY)), "LI-DS-6"),
    ]
    if fatal := [hazard for hazard in hazards if hazard.verdict == "illegal"]:
        # A legal act with a bad outcome.
        rulings.append(replace(fatal[0], verdict="legal", text=f"{fatal[0].text}: the Detachment is destroyed"))
        return Landing(scattered, scattered, True, False, tuple(rulings))
    doubts = [hazard for hazard in hazards if hazard.verdict == "too_close"]
    lead, shift = _shifted_clear(scattered, board)
    destroyed = lead is None or any((doubt.margin or 0) < 0 for doubt in doubts)
    return Landing(scattered, lead or scattered, destroyed, bool(doubts), (*rulings, *doubts, *shift))


def _shifted_clear(lead: Footprint, board: Board) -> tuple[Footprint | None, list[Ruling]]:
    """LI-DS-7. Two bases cannot share a spot, so landing on a friend shifts the lead too."""
    checks = [stays_out_of_engagement_zones(lead, board, "LI-DS-7"), stands_clear(lead, board.friends, "LI-DS-7")]
    crowded = [check for check in checks if check.verdict != "legal"]
    if not any(check.verdict == "illegal" or (check.margin or 0) <= 0 for check in crowded):
        return lead, crowded
    spot = nearest_spot(clear_of(on_table(lead, board.size), lead, _keep_away(board)), lead.centre)
    if spot is None:
        return None, [Ruling("LI-DS-9", "legal", "There is no room for it on the table")]
    shift = math.dist(spot, lead.centre)
    text = f"Lands too near another model, and shifts {tape(shift)} to get clear"
    certain = verdict_of(crowded) == "illegal"
    return lead.at(spot), [
        Ruling("LI-DS-7", "legal" if certain else "too_close", text, shift, line=(lead.centre, spot))
    ]


def ground_for_follower(follower: Footprint, lead: Footprint, placed: Sequence[Footprint], board: Board) -> Ground:
    around = within(follower, lead, _FROM_LEAD) & on_table(follower, board.size)
    return clear_of(around, follower, _keep_away(board, [lead, *placed]))


def judge_followers(lead: Footprint, placed: Sequence[Footprint], board: Board) -> list[Ruling]:
    rulings = []
    for index, follower in enumerate(placed):
        solid = [*board.friends, *squadmates([*placed, lead], index)]
        checks = [
            at_most(_FROM_LEAD, gap_to(follower, Thing.model("", lead)), "LI-DS-8", "From the lead model: {}"),
            stays_out_of_engagement_zones(follower, board, "LI-DS-8"),
            at_least(0, gap_to_nearest(follower, board.pieces(_DEADLY)), "LI-DS-8"),
            stays_on_table(follower, board.size, "GEN-2"),
            stands_clear(follower, solid, "GEN-2"),
        ]
        checks = [check.eased(board.leeway) for check in checks]
        if verdict_of(checks) == "illegal":
            others = [*placed[:index], *placed[index + 1 :]]
            checks = _mended(checks, follower, ground_for_follower(follower, lead, others, board))
        rulings += checks
    return sorted(rulings, key=lambda ruling: -(ruling.measured or 0) if ruling.allowed == _FROM_LEAD else 0)


def judge_lost(lost: Sequence[Footprint], lead: Footprint, placed: Sequence[Footprint], board: Board) -> list[Ruling]:
    """LI-DS-9: a model may be given up only if it has no spot."""
    rulings = []
    for model in {each.base: each for each in lost}.values():
        ground = ground_for_follower(model, lead, placed, board)
        if ground.is_empty:
            rulings.append(Ruling("LI-DS-9", "legal", "There is no room for the rest, and they are destroyed"))
        elif (sure := ground.buffer(-2 * lead.error - board.leeway)).is_empty:
            rulings.append(Ruling("LI-DS-9", "too_close", "There may just be room for another"))
        else:
            spot = sure.representative_point().coords[0]
            rulings.append(Ruling("LI-DS-9", "illegal", "There is still room for another", mend=model.at(spot)))
    return rulings
