"""Orbital Assault's moves, charges and objectives."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import replace

from calibration.shapes import in_inches, inches
from referee.rules.actions import charging, grant
from referee.rules.arrivals import holds, walk_on
from referee.rules.board import DIFFICULT, Board
from referee.rules.checks import TOUCHING
from referee.rules.gait import Gait
from referee.rules.oa import assets, barrage, drop, missions, sequence
from referee.rules.postings import LEAVE_BUILDING
from referee.rules.risks import dangerous_terrain
from referee.rules.ruling import Ruling
from referee.rules.scene import Scene
from referee.rules.system import Action, System, in_reserve
from referee.rules.transports import Carriage

_SET_UP_STEPS = (6, 9, 11, 13, 19)  # the most Initiative plus Move for each inch of a Set-up Move


def _gait(board: Board) -> Gait:
    # A barricade is Difficult Terrain (OA-G-5), which takes 2" off the move (OA-C-10).
    return Gait(
        "Move",
        "OA-C-4",
        board.unit.known_move,
        inches(1),
        "OA-C-4",
        rough=(*DIFFICULT, "barricade"),
        rough_toll=inches(2),
        level=True,  # OA-C-1
    )


def _may_move(board: Board) -> list[Ruling]:
    return holds(not board.squad.is_("Pinned"), "OA-C-12", "A Pinned unit cannot move or charge")


def _rush(scene: Scene) -> None:
    gait = _gait(scene.board)
    grant(scene, replace(gait, name="Rush", reach=gait.reach + inches(scene.profile("Initiative")), instead=True))
    scene.mark(scene.squad, "Rushed")


def _charge(scene: Scene) -> None:
    squad, board = scene.squad, scene.board
    native = squad.unit.has("Deep Strike") and squad.unit.side == drop.ATTACKER
    scene.insist(_may_move(board) + holds(not squad.is_("Rushed"), "OA-C-4", "It cannot charge after a Rush"))
    scene.insist(holds(native or not squad.is_("Dropped"), "OA-DA-2", "It cannot charge in the turn that it drops"))
    set_up = 1 + bisect_left(_SET_UP_STEPS, round(scene.profile("Initiative") + in_inches(squad.unit.known_move)))
    faces = scene.d6("Charge", 2)
    gait = charging(replace(_gait(board), rough_toll=0), "OA-C-9", inches(set_up + max(faces)))
    grant(scene, gait, f'a Set-up Move of {set_up}", and the higher of {faces[0]} and {faces[1]}')


def _check(scene: Scene) -> None:
    state = scene.choose("A Check against what?", ("Pinned", "Suppressed", "Stunned", "Routed", "Panic"))
    name = "Leadership" if state in ("Routed", "Panic") else "Cool"
    need, rolled = scene.profile(name), sum(scene.d6(f"{name} Check", 2))
    scene.mark(scene.squad, *["Routed" if state == "Panic" else state] * (rolled > need))
    scene.say("OA-ST-1", f"Rolled {rolled} against {name} {need}: {'failed' if rolled > need else 'passed'}")


_CARRIAGE = Carriage(
    "OA-C-15",
    embark=lambda _board: inches(2),
    disembark=lambda board: TOUCHING if board.carrier and board.carrier.is_("Dropped") else board.unit.known_move,
    drop_rule="OA-C-8",
    gait=_gait,
    coherency=drop.keeps_coherency,
)

OA = System(
    "Horus Heresy: Orbital Assault",
    phases=("movement", "shooting", "assault"),
    gait=_gait,
    may_move=_may_move,
    coherency=drop.keeps_coherency,
    claim=missions.claim,
    arrivals={
        "deep_strike": drop.DEEP_STRIKE,
        "walk_on": walk_on("OA-PF-1", _gait, drop.keeps_coherency),
        "leave": LEAVE_BUILDING,
        **_CARRIAGE.arrivals,
    },
    actions=[
        Action("Reserve roll", drop.reserve_roll, in_reserve),
        Action("Rush", _rush),
        Action("Charge", _charge),
        Action("Take a Check", _check),
        Action("Orbital strike", barrage.barrage, None),
        Action("Place an objective", missions.place_objective, None),
        dangerous_terrain("OA-C-10"),
        *assets.ACTIONS,
        *_CARRIAGE.actions,
    ],
    setup=sequence.STEPS,
    end_phase=sequence.end_phase,
    reminder=assets.reminder,
)
