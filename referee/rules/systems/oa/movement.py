"""Orbital Assault's moves, and the statuses that hold a unit."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import replace

from referee.rules.core.board import DIFFICULT, Board
from referee.rules.core.checks import unit_gap
from referee.rules.core.dice import Dice
from referee.rules.core.ruling import Ruling, holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import Squad
from referee.rules.movement import manoeuvres
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import CHARGED, DROPPED, MOVED, Kind, When
from referee.rules.movement.melee import Melee, towards
from referee.rules.systems.oa.drop import may_charge_on_landing
from tabletop.shapes import in_inches, inches

MELEE = Melee()
STATUSES = {"pinned": "Pinned", "suppressed": "Suppressed", "stunned": "Stunned", "routed": "Routed"}
_LOCKED = "locked_in_combat"  # as a written situation may give it
RUSHED, FROM_A_POD = "rushed", "from_a_pod"  # deeds
_SET_UP_STEPS = (6, 9, 11, 13, 19)  # the most Initiative plus Move for each inch of a Set-up Move
_REACTS_WITHIN = inches(12)


def gait(board: Board) -> Gait:
    # A barricade is Difficult Terrain (OA-G-5), which takes 2" off the move (OA-C-10).
    rough = (*DIFFICULT, "barricade")
    return Gait("OA-C-4", board.unit.allowance, inches(1), "OA-C-4", rough=rough, rough_toll=inches(2), level=True)


def is_locked(squad: Squad, board: Board) -> bool:
    """Whether the unit is Locked in Combat, by OA-C-18."""
    foes = [] if squad.unit.type == "vehicle" else MELEE.foes(board, squad)
    return squad.is_(_LOCKED) or any(foe.unit.type != "vehicle" for foe in foes)


def _initiative(board: Board) -> float:
    return board.unit.number("Initiative", board.house.oa.initiative)


def _is_free(board: Board) -> list[Ruling]:
    return [
        *holds(not board.squad.is_("pinned"), "OA-C-12", "A Pinned unit cannot move or charge"),
        *holds(not is_locked(board.squad, board), "OA-C-18", "It is Locked in Combat"),
    ]


def _may_move(board: Board) -> list[Ruling]:
    return _is_free(board) + holds(not board.squad.is_(DROPPED), "OA-C-8", "It cannot move in the turn that it drops")


def _may_charge(board: Board) -> list[Ruling]:
    grounded = board.squad.is_(DROPPED) and not may_charge_on_landing(board)
    return [
        *_is_free(board),
        *holds(not board.squad.is_(RUSHED), "OA-C-4", "It cannot charge after a Rush"),
        *holds(not board.squad.is_(FROM_A_POD), "OA-C-8", "It cannot charge out of a transport that has just landed"),
        *holds(not grounded, "OA-DA-2", "It cannot charge in the turn that it drops"),
    ]


def _setting_up(board: Board) -> Gait:
    reach = 1 + bisect_left(_SET_UP_STEPS, round(_initiative(board) + in_inches(board.unit.allowance)))
    return replace(gait(board), rule="OA-C-9", reach=inches(reach), rough_toll=0)


def _has_cause_to_react(board: Board) -> list[Ruling]:
    movers = [thing for enemy in board.others(friendly=False) if enemy.is_(MOVED) for thing in enemy.things]
    provoked = board.side != board.unit.side and unit_gap(board.squad.things, movers).length <= _REACTS_WITHIN
    return holds(provoked, "GEN-2", "No enemy has just moved near it") + _is_free(board)


_REACTION = manoeuvres.reaction(gait)
_MOVES = [
    Kind("move", "Move", "Moved", gait, needs=_may_move),
    Kind(
        "rush",
        "Rush",
        "Rushed",
        lambda board: replace(gait(board), reach=board.unit.allowance + inches(_initiative(board))),
        When(rarity=1),
        needs=_may_move,
        leaves=(MOVED, RUSHED),
        slip_of="move",
    ),
    Kind(
        "charge",
        "Charge",
        "Charged",
        lambda board: manoeuvres.charging(_setting_up(board), "OA-C-9", _setting_up(board).reach),
        When("charge", ("assault",), 0.5),
        lambda _board: Dice(2, highest=True),
        needs=_may_charge,
        ends=lambda trip: MELEE.ends_engaged(trip, "OA-C-9"),
        leaves=(CHARGED,),
    ),
    Kind(
        "set_up",
        "Set-up Move",
        "Set up a charge with",
        _setting_up,
        When("charge", ("assault",), 3),
        offered=lambda board: unit_gap(board.squad.things, board.enemies).length <= inches(12),
        needs=_may_charge,
        ends=lambda trip: towards(trip, trip.board.enemies, "OA-C-9", "it must close on the enemy"),
        leaves=(),
    ),
    manoeuvres.pile_in(gait, MELEE, "assault", "GEN-2"),
    manoeuvres.consolidation(gait, MELEE, "assault", "GEN-2"),
    manoeuvres.fleeing(
        lambda board: replace(gait(board), rule="GEN-2", reach=inches(board.house.core.fall_back)),
        MELEE,
        ("shooting", "assault"),
        lambda _board: Dice(),
        "GEN-2",
    ),
    replace(_REACTION, when=replace(_REACTION.when, rarity=4.5), needs=_has_cause_to_react),
    *manoeuvres.by_ability(gait, "GEN-2"),
]
MOVES = manoeuvres.with_a_move_and_charge(_MOVES, MELEE)


def _check(scene: Scene, status: str) -> bool:
    name = "Leadership" if status in ("routed", "panic") else "Cool"
    need, rolled = scene.profile(name), sum(scene.d6(f"{name} Check", 2))
    scene.say("OA-ST-1", f"Rolled {rolled} against {name} {need}: {'failed' if rolled > need else 'passed'}")
    return rolled <= need


def take_a_check(scene: Scene) -> None:
    status = scene.choose("A Check against what?", STATUSES | {"panic": "Panic"})
    if not _check(scene, status):
        scene.mark(scene.squad, "routed" if status == "panic" else status)


def recover(scene: Scene) -> None:
    """The Check that ends a status, by OA-C-19."""
    squad = scene.squad
    statuses = [status for status in STATUSES if squad.is_(status)]
    if squad.unit.type == "vehicle":
        shed = statuses[:1] if scene.d6("A Vehicle sheds one status on a 6") == (6,) else []
    else:
        shed = [status for status in statuses if _check(scene, status)]
    for status in statuses:
        scene.mark(squad, status, on=status not in shed)
        scene.say("OA-C-19", f"{'No longer' if status in shed else 'Still'} {STATUSES[status]}")


def end_of_turn_checks(scene: Scene) -> None:
    for squad in scene.board.squads:
        if squad.unit.side == scene.board.side and squad.things and squad.is_(*STATUSES):
            scene.offer(squad, "recover", "OA-C-19", "It takes a Check for each status as its turn ends")
