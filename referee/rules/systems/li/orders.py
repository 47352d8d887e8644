"""Which Orders a Detachment may have. Players keep their tokens, so its Order is usually read from how it moves."""

from __future__ import annotations

from referee.rules.core.board import Board
from referee.rules.core.ruling import Ruling, holds
from referee.rules.movement.kinds import DISEMBARKED, DROPPED

NAMES = {"advance": "Advance", "march": "March", "charge": "Charge", "first_fire": "First Fire"}
ASSAULT_TRANSPORTS = ("Assault Transport", "Large Assault Transport")
OUTFLANKED, FROM_ASSAULT_RAMP = "outflanked", "from_assault_ramp"  # deeds
_WHILE_CONFINED = ("advance", "march")


def rides_to_assault(board: Board) -> bool:
    return bool(board.carrier and board.carrier.unit.has(*ASSAULT_TRANSPORTS))


def _confinement(board: Board) -> tuple[str, str] | None:
    """Where the unit was when Orders were given, if that limits its Orders, and by which rule."""
    squad = board.squad
    if (board.carrier and squad.waiting) or squad.is_(DISEMBARKED):
        return "LI-TR-5", "Aboard"
    if squad.is_(OUTFLANKED):
        return "LI-OF-1", "In Reserve"
    if squad.in_reserve or squad.is_(DROPPED):
        return "LI-DS-2" if squad.all_have("Deep Strike", "Drop Pod") else "LI-OF-1", "In Reserve"
    return None


def may_take(order: str, board: Board) -> list[Ruling]:
    squad, rulings, possible = board.squad, list[Ruling](), set(NAMES)
    if confinement := _confinement(board):
        possible = set(_WHILE_CONFINED)
        if rides_to_assault(board) or squad.is_(FROM_ASSAULT_RAMP):
            possible.add("charge")
        rule, where = confinement
        names = " or ".join(NAMES[each] for each in sorted(possible))
        rulings += holds(order in possible, rule, f"{where} its Order had to be {names}, so it cannot {NAMES[order]}")
    if order == "charge" and board.round == 1 and squad.all_have("Infiltrate"):
        rulings += holds(False, "LI-C-28", "Infiltrators cannot Charge in round 1")
    if not (cortex := board.unit.value("Cybernetica Cortex")):
        return rulings
    listed = {each.strip().replace(" ", "_") for each in cortex.replace("/", ",").split(",")}
    if listed & possible:
        return rulings + holds(order in listed, "LI-CC-1", f"Its Cybernetica Cortex allows only {cortex.title()}")
    return rulings or [Ruling("LI-CC-2", "legal", "No Order that its Cortex lists is possible, so the limit is lifted")]


def may_take_its_order(board: Board) -> list[Ruling]:
    return may_take(board.squad.order, board) if board.squad.order else []
