"""The 7th edition's moves, and the special rules that change them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from calibration.shapes import Footprint, inches
from referee.rules.actions import charging, difficult_terrain, grant, rolled_move
from referee.rules.arrivals import holds, walk_on
from referee.rules.blasts import aimed_blast, land_blast
from referee.rules.board import BUILDINGS, DIFFICULT, IMPASSABLE, OBSTACLES, Board, Squad
from referee.rules.checks import forms_one_chain
from referee.rules.gait import Gait
from referee.rules.objectives import Claim
from referee.rules.postings import LEAVE_BUILDING
from referee.rules.risks import dangerous_terrain
from referee.rules.ruling import Ruling
from referee.rules.scene import Scene
from referee.rules.system import DEPLOYMENT, Action, System, in_reserve
from referee.rules.transports import Carriage, bulk
from referee.rules.w7 import chapters, reserves

_FEARLESS = ("And They Shall Know No Fear", "Know No Fear")
_SLOW = "Slow and Purposeful"


def _is_fast(board: Board) -> bool:
    return board.unit.type in ("jump", "bike", "jetbike", "cavalry")


def _gait(board: Board) -> Gait:
    house, fast = board.house.w7, _is_fast(board)
    return Gait(
        "Move",
        "W7-C-4",
        board.unit.move or inches(house.fast_move if fast else house.move),
        inches(house.keep_from_enemies),
        "W7-C-5",
        flies=board.unit.type in ("jump", "jetbike"),
        closed=IMPASSABLE + BUILDINGS,
        rough=DIFFICULT + OBSTACLES,
        risk="none" if fast or board.unit.type == "vehicle" else "slowed",
        risk_rule="W7-C-7",
    )


def _coherency(footprints: Sequence[Footprint], board: Board) -> list[Ruling]:
    reach, height = inches(board.house.w7.coherency), inches(board.house.w7.coherency_height)
    return [forms_one_chain(footprints, reach, "W7-C-5", height).eased(board.leeway)]


def _not_slow(scene: Scene, doing: str) -> None:
    scene.insist(holds(not scene.squad.unit.has(_SLOW), "W7-SP-1", f"Slow and Purposeful: it cannot {doing}"))


def _run(scene: Scene) -> None:
    _not_slow(scene, "Run")
    rolled_move(
        "Run",
        "W7-C-6",
        lambda board: board.house.w7.run_dice,
        lambda board: replace(_gait(board), flies=False, risk="none"),
    )(scene)
    scene.mark(scene.squad, "Ran")


def _charge(scene: Scene) -> None:
    squad, board = scene.squad, scene.board
    scene.insist(holds(not squad.is_("Arrived"), "W7-DS-5", "It cannot charge in the turn that it arrives"))
    scene.insist(holds(not squad.is_("Ran", "Regrouped"), "W7-C-6", "It cannot charge after running or regrouping"))
    if squad.unit.has(_SLOW):
        scene.say("W7-SP-3", "Slow and Purposeful: what it fired does not stop the charge")
    faces = scene.d6("Charge", board.house.w7.charge_dice)
    gait = replace(_gait(board), flies=False, risk="none", rough_toll=inches(board.house.w7.difficult_charge_cost))
    grant(scene, charging(gait, "W7-C-6", inches(sum(faces))), " + ".join(map(str, faces)))


def _fall_back(scene: Scene) -> None:
    house = scene.board.house.w7
    dice = house.fast_fall_back_dice if _is_fast(scene.board) else house.fall_back_dice
    rolled_move("Fall back", "W7-C-4", lambda _: dice, lambda board: replace(_gait(board), risk="none"))(scene)
    scene.mark(scene.squad, "Falling Back")


def _passes_leadership(scene: Scene, test: str) -> bool:
    if scene.squad.unit.has(*_FEARLESS):
        scene.say("W7-NF-1", f"And They Shall Know No Fear: the {test} test is passed with no roll")
        return True
    need, faces = scene.profile("Leadership"), scene.d6(f"{test} test", 2)
    scene.say(
        "", f"Rolled {sum(faces)} against {need}: the {test} test is {'passed' if sum(faces) <= need else 'failed'}"
    )
    return sum(faces) <= need


def _regroup(scene: Scene) -> None:
    if not _passes_leadership(scene, "Regroup"):
        return
    scene.mark(scene.squad, remove=["Falling Back"])
    if scene.squad.unit.has(*_FEARLESS):
        scene.say("W7-NF-2", "It makes no Regroup move, and may move, shoot or Run, and charge")
    else:
        scene.mark(scene.squad, "Regrouped")
        grant(scene, replace(_gait(scene.board), name="Regroup", reach=inches(3), risk="none"))


def _caught(scene: Scene) -> None:
    if scene.squad.unit.has(*_FEARLESS):
        scene.mark(scene.squad, "Locked in Combat", remove=["Falling Back"])
        scene.say("W7-NF-3", "And They Shall Know No Fear: it survives, and stays locked in combat")
    else:
        scene.say("W7-NF-3", "It is destroyed. Take it off the table")


def _firing(scene: Scene) -> None:
    if scene.squad.unit.has(_SLOW):
        scene.say("W7-SP-2", "Slow and Purposeful: it counts as stationary for Heavy, Salvo and Ordnance weapons")
        scene.say("W7-SP-1", "It cannot fire Overwatch, Turbo-boost, go Flat Out or make a Sweeping Advance")
    else:
        scene.say("W7-DS-5", f"It counts as {'having moved' if scene.squad.is_('Moved', 'Arrived') else 'stationary'}")


def _fire_a_blast(scene: Scene) -> None:
    blast, skill = aimed_blast(scene), scene.number("The firer's Ballistic Skill")
    roll = scene.roll("Scatter", scene.board.house.w7.blast_scatter_dice, scatter=1)
    distance = 0 if roll.scatter[0].hit else inches(max(sum(roll.d6) - skill, 0))
    for squad, models in land_blast(blast, roll.scatter[0].carries(blast.at, distance), "W7-C-8", scene):
        scene.say("W7-C-8", f"{squad.unit.name}: {len(models)} hit")


def _deploy(scene: Scene) -> None:
    DEPLOYMENT.finish(scene)
    chapters.one_chapter_each(scene)


def _may_board(board: Board, carrier: Squad) -> list[Ruling]:
    aboard = [squad for squad in board.aboard(carrier) if squad.id != board.own]
    taken, room = sum(bulk(squad) * squad.size for squad in (*aboard, board.squad)), carrier.unit.number("Transport")
    together = all(chapters.travel_together(squad, board) for squad in aboard)
    return [
        *holds(
            taken <= room, "W7-BU-1", f"That takes {taken:g} places, Bulky models counting two, and it has {room:g}"
        ),
        *holds(together, "W7-CS-4", "Only the halves of one squad, and characters, may share a transport"),
    ]


_CARRIAGE = Carriage(
    "W7-C-9",
    embark=lambda board: inches(board.house.w7.embark),
    disembark=lambda board: inches(board.house.w7.disembark),
    wholly=True,
    gait=_gait,
    coherency=_coherency,
    may_board=_may_board,
)

W7 = System(
    "Warhammer 40,000, 7th edition",
    phases=("movement", "psychic", "shooting", "assault"),
    gait=_gait,
    coherency=_coherency,
    setup=(replace(DEPLOYMENT, finish=_deploy),),
    claim=lambda board: Claim("W7-C-9", inches(board.house.w7.objective_range), lambda _: 1, contested=True),
    arrivals={
        "deep_strike": reserves.DEEP_STRIKE,
        "misplaced": reserves.MISPLACED,
        "leave": LEAVE_BUILDING,
        **_CARRIAGE.arrivals,
        "walk_on": replace(walk_on("W7-C-1", _gait, _coherency), may=reserves.not_in_turn_one),
    },
    actions=[
        Action("Reserve roll", reserves.reserve_roll, in_reserve),
        Action("Difficult terrain", difficult_terrain("W7-C-7", _gait)),
        Action("Run", _run),
        Action("Charge", _charge),
        Action("Fall back", _fall_back),
        Action("Regroup", _regroup, lambda board: board.squad.is_("Falling Back")),
        Action("Fear test", lambda scene: _passes_leadership(scene, "Fear")),
        Action("Caught by a Sweeping Advance", _caught),
        Action("What may it fire?", _firing),
        Action("Fire a blast", _fire_a_blast, None),
        dangerous_terrain("W7-C-7", "W7-DS-5"),
        *chapters.ACTIONS,
        *_CARRIAGE.actions,
    ],
)
