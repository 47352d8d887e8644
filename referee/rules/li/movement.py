"""Orders, moves and coherency."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from calibration.shapes import Footprint, inches
from referee.rules.arrivals import holds
from referee.rules.board import BUILDINGS, DIFFICULT, IMPASSABLE, Board
from referee.rules.checks import forms_one_chain
from referee.rules.gait import Gait
from referee.rules.ruling import Ruling

ASSAULT_TRANSPORTS = ("Assault Transport", "Large Assault Transport")


def gait(board: Board) -> Gait:
    house, unit, order = board.house.li, board.unit, board.squad.order
    infantry, move = unit.type == "infantry", unit.known_move
    times = {"march": house.infantry_march if infantry else house.march, "first_fire": 0}.get(order, 1)
    on_foot = Gait(
        order.replace("_", " ").title(),
        "LI-C-4",
        move * times,
        inches(house.engagement_zone),
        "LI-C-6",
        into_contact=move * house.charge if order == "charge" else None,
        closed=IMPASSABLE if infantry else IMPASSABLE + BUILDINGS,
        rough=DIFFICULT,
        rough_rate=1 if infantry else house.difficult_cost,
        obstacle_toll=inches(house.obstacle_cost),
    )
    if unit.has("Skimmer"):
        return replace(
            on_foot,
            flies=True,
            also="LI-SK-1",
            zone_rule="LI-SK-2",
            closed=IMPASSABLE,
            closed_is_deadly=True,
            risk_rule="LI-SK-3",
        )
    return on_foot


def may_take_its_order(board: Board) -> list[Ruling]:
    squad, cortex = board.squad, board.unit.value("Cybernetica Cortex")
    order, listed = squad.order.replace("_", " "), {each.strip() for each in (cortex or "").split(",")}
    breaches: list[Ruling] = []
    if not squad.ordered:
        return breaches
    allowed = {"advance", "march"} | (
        {"charge"} if board.carrier and board.carrier.unit.has(*ASSAULT_TRANSPORTS) else set()
    )
    confined = squad.in_reserve or (board.carrier and squad.waiting)
    if confined:
        rule = "LI-TR-5" if board.carrier else "LI-DS-2" if board.unit.has("Deep Strike", "Drop Pod") else "LI-OF-1"
        where = "Aboard" if board.carrier else "In Reserve"
        breaches += holds(order in allowed, rule, f"{where} its Order must be {' or '.join(sorted(allowed)).title()}")
    suspended = confined and not listed & allowed  # LI-CC-2
    if cortex and not suspended:
        breaches += holds(order in listed, "LI-CC-1", f"Its Cybernetica Cortex allows only {cortex.title()}")
    elif cortex and not breaches:
        return [Ruling("LI-CC-2", "legal", "No Order that its Cortex lists is possible, so the limit is lifted")]
    return breaches


def keeps_coherency(footprints: Sequence[Footprint], board: Board) -> list[Ruling]:
    if board.unit.has("Drop Pod"):  # LI-C-11
        return []
    if board.carrier and board.squad.waiting and board.carrier.models:
        return [
            forms_one_chain([*footprints, *board.carrier.models], inches(board.house.li.coherency), "LI-TR-6").eased(
                board.leeway
            )
        ]
    return [forms_one_chain(footprints, inches(board.house.li.coherency), "LI-C-5").eased(board.leeway)]
