"""The 7th edition's moves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from referee.rules.core.board import BUILDINGS, DIFFICULT, IMPASSABLE, OBSTACLES, Board
from referee.rules.core.checks import forms_one_chain
from referee.rules.core.dice import Dice
from referee.rules.core.ruling import Ruling, holds
from referee.rules.movement import manoeuvres
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import ARRIVED, CHARGED, DROPPED, MOVED, Kind, When
from referee.rules.movement.melee import Melee
from tabletop.shapes import Footprint, inches

MELEE = Melee()
SLOW = "Slow and Purposeful"
RAN, REGROUPED = "ran", "regrouped"  # deeds
_REGROUP_MOVE = inches(3)


def _is_fast(board: Board) -> bool:
    return board.unit.type in ("jump", "bike", "jetbike", "cavalry")


def gait(board: Board) -> Gait:
    house, fast = board.house.w7, _is_fast(board)
    usual = board.unit.move or inches(house.fast_move if fast else house.move)
    return Gait(
        "W7-C-4",
        _REGROUP_MOVE if board.squad.is_(REGROUPED) else usual,
        inches(house.keep_from_enemies),
        "W7-C-5",
        flies=board.unit.type in ("jump", "jetbike"),
        closed=IMPASSABLE + BUILDINGS,
        rough=DIFFICULT + OBSTACLES,
        risk="none" if fast or board.unit.type == "vehicle" else "slowed",
        risk_rule="W7-C-7",
    )


def keeps_coherency(footprints: Sequence[Footprint], board: Board) -> list[Ruling]:
    reach, height = inches(board.house.w7.coherency), inches(board.house.w7.coherency_height)
    return [forms_one_chain(footprints, reach, "W7-C-5", height).eased(board.leeway)]


def _is_free(board: Board) -> list[Ruling]:
    foes = [] if board.unit.type == "vehicle" else [foe for foe in MELEE.foes(board) if foe.unit.type != "vehicle"]
    return [
        *holds(not foes, "W7-C-6", "It is locked in combat"),
        *holds(not board.unit.is_a("Drop Pod"), "W7-C-12", "A Drop Pod never moves"),
    ]


def _may_move(board: Board) -> list[Ruling]:
    landed = board.squad.is_(DROPPED)
    return _is_free(board) + holds(not landed, "W7-DS-5", "It cannot move in the turn that it arrives by Deep Strike")


def _may_run(board: Board) -> list[Ruling]:
    return [
        *_is_free(board),
        *holds(not board.squad.any_has(SLOW), "W7-SP-1", "Slow and Purposeful: it cannot Run"),
        *holds(not board.squad.is_(RAN), "W7-C-6", "It has Run already"),
    ]


def _may_charge(board: Board) -> list[Ruling]:
    squad = board.squad
    rulings = [
        *_is_free(board),
        *holds(not squad.is_(ARRIVED), "W7-DS-5", "It cannot charge in the turn that it arrives"),
        *holds(not squad.is_(RAN, REGROUPED), "W7-C-6", "It cannot charge after running or regrouping"),
    ]
    if squad.any_has(SLOW):
        rulings.append(Ruling("W7-SP-3", "legal", "What it fired does not stop the charge", decisive=True))
    return rulings


def _on_foot(board: Board) -> Gait:
    return replace(gait(board), rule="W7-C-6", reach=0, flies=False, risk="none")


def _charging(board: Board) -> Gait:
    toll = inches(board.house.w7.difficult_charge_cost)
    return replace(manoeuvres.charging(_on_foot(board), "W7-C-6"), rough_toll=toll)


def _run_dice(board: Board) -> Dice:
    return Dice(board.house.w7.run_dice)


def _fall_back_dice(board: Board) -> Dice:
    return Dice(board.house.w7.fast_fall_back_dice if _is_fast(board) else board.house.w7.fall_back_dice)


_MOVES = [
    Kind("move", "Move", "Moved", gait, needs=_may_move),
    manoeuvres.slowed(lambda board: replace(gait(board), rule="W7-C-7"), _may_move),
    Kind(
        "move_and_run",
        "Move and Run",
        "Moved and Ran",
        lambda board: replace(gait(board), rule="W7-C-6"),
        When(rarity=1),
        _run_dice,
        needs=lambda board: [*dict.fromkeys(_may_move(board) + _may_run(board))],
        leaves=(MOVED, RAN),
        slip_of="move",
    ),
    Kind("run", "Run", "Ran", _on_foot, When("run", ("shooting",), 1), _run_dice, needs=_may_run, leaves=(RAN,)),
    Kind(
        "charge",
        "Charge",
        "Charged",
        _charging,
        When("charge", ("assault",), 0.5),
        lambda board: Dice(board.house.w7.charge_dice),
        needs=_may_charge,
        ends=lambda trip: MELEE.ends_engaged(trip, "W7-C-6"),
        leaves=(CHARGED,),
    ),
    manoeuvres.pile_in(gait, MELEE, "assault", "W7-C-14"),
    manoeuvres.consolidation(gait, MELEE, "assault", "W7-C-15"),
    manoeuvres.fleeing(
        lambda board: replace(gait(board), reach=0), MELEE, ("shooting", "assault"), _fall_back_dice, "W7-C-4"
    ),
    manoeuvres.reaction(gait),
    *manoeuvres.by_ability(gait, "GEN-2"),
]
MOVES = manoeuvres.with_a_move_and_charge(_MOVES, MELEE)
