"""Legions Imperialis as a whole."""

from __future__ import annotations

from calibration.shapes import inches
from referee.rules.board import Board, Squad
from referee.rules.li import firing, movement, reserves, rolls, transports
from referee.rules.objectives import Claim
from referee.rules.postings import LEAVE_BUILDING
from referee.rules.risks import dangerous_terrain
from referee.rules.system import Action, System

_STRENGTH = {"infantry": 5, "jump": 5, "vehicle": 2}  # LI-C-10


def _tactical_strength(squad: Squad) -> float:
    return 0 if squad.unit.has("Titan") else 1 if squad.unit.has("Knight") else _STRENGTH.get(squad.unit.type, 3)


def _claim(board: Board) -> Claim:
    return Claim("LI-C-10", inches(board.house.li.objective_range), _tactical_strength)


LI = System(
    "Legions Imperialis",
    phases=("orders", "movement", "first fire", "combat"),
    gait=movement.gait,
    may_move=movement.may_take_its_order,
    coherency=movement.keeps_coherency,
    claim=_claim,
    arrivals={
        "deep_strike": reserves.DEEP_STRIKE,
        "outflank": reserves.OUTFLANK,
        "leave": LEAVE_BUILDING,
        **transports.CARRIAGE.arrivals,
    },
    actions=[
        Action("Morale check", rolls.morale_check),
        Action("Saves", rolls.saves),
        Action("Fire a blast", firing.fire_a_blast, None),
        dangerous_terrain("LI-C-7"),
        *firing.ACTIONS,
        *transports.CARRIAGE.actions,
    ],
    uses_orders=True,
    end_phase=firing.come_back_down,
    reminder=transports.must_disembark,
)
