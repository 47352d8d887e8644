"""The 3rd edition's troop types."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from calibration.shapes import Footprint, inches
from referee.rules.actions import charging, difficult_terrain, grant, rolled_move
from referee.rules.board import DIFFICULT, Board
from referee.rules.checks import forms_one_chain
from referee.rules.gait import Gait, Risk
from referee.rules.ruling import Ruling
from referee.rules.scene import Scene
from referee.rules.system import Action, System


@dataclass(frozen=True)
class _Troops:
    """In inches."""

    rule: str
    move: float
    charge: float
    risk: Risk
    risk_rule: str
    pursuit_rule: str
    pursuit_dice: int = 3
    flies: bool = False


_BIKES = _Troops("W3-BK-1", 12, 6, "crossing", "W3-BK-2", "W3-BK-5")
_TROOPS = {
    "jump": _Troops("W3-JP-1", 12, 6, "landing", "W3-JP-2", "W3-JP-5", flies=True),
    "cavalry": _Troops("W3-CV-1", 6, 12, "crossing", "W3-CV-2", "W3-CV-5"),
    "bike": _BIKES,
    "jetbike": replace(_BIKES, risk="either_end", risk_rule="W3-JB-1", flies=True),
}


def _troops(board: Board) -> _Troops:
    house = board.house.w3
    on_foot = _Troops("W3-C-2", house.move, house.charge, "slowed", "W3-C-2", "W3-C-2", house.fall_back_dice)
    return _TROOPS.get(board.unit.type, on_foot)


def _gait(board: Board) -> Gait:
    troops = _troops(board)
    return Gait(
        "Move",
        troops.rule,
        board.unit.move or inches(troops.move),
        inches(1),
        "W3-C-3",
        flies=troops.flies,
        stopped_by_closed=not board.house.w3.fliers_cross_impassable,
        rough=DIFFICULT,
        risk=troops.risk,
        risk_rule=troops.risk_rule,
        crash_on=board.house.w3.crash_on,
    )


def _coherency(footprints: Sequence[Footprint], board: Board) -> list[Ruling]:
    mounted = board.unit.type in ("cavalry", "bike")
    reach, rule = (
        (2, _troops(board).rule)
        if mounted
        else (board.house.w3.coherency, "W3-G-1" if board.unit.type == "jump" else "W3-C-2")
    )
    return [forms_one_chain(footprints, inches(reach), rule).eased(board.leeway)]


def _charge(scene: Scene) -> None:
    troops = _troops(scene.board)
    grant(scene, charging(_gait(scene.board), troops.rule, inches(troops.charge)))


def _pursuit(name: str, engages: bool) -> Action:
    def run(scene: Scene) -> None:
        troops = _troops(scene.board)
        rolled_move(name, troops.pursuit_rule, lambda _: troops.pursuit_dice, _gait)(scene)
        if engages and scene.gait:
            scene.gait = replace(scene.gait, into_contact=scene.gait.reach)

    return Action(name, run)


def _firing(scene: Scene) -> None:
    unit, moved = scene.squad.unit, scene.squad.is_("Moved")
    if unit.type in ("bike", "jetbike"):
        short = scene.board.house.w3.rapid_fire_range
        scene.say("W3-BK-3", f'It fires as if stationary: two rapid fire shots within {short:g}", and heavy weapons')
        if unit.has("Attack Bike"):
            scene.say("W3-AB-1", "An attack bike fires two weapons, and fights as one model with two attacks")
        return
    rule = {"jump": "W3-JP-3", "cavalry": "W3-CV-3"}.get(unit.type, "W3-C-2")
    scene.say(
        rule,
        "It moved: no full rapid fire, and no heavy weapons" if moved else "It stood still, and may fire everything",
    )


def _saving(scene: Scene) -> None:
    kind, moved = scene.squad.unit.type, scene.squad.is_("Moved")
    if kind in ("bike", "jetbike"):
        scene.say("W3-BK-4", "+1 Toughness, its normal save, and no cover")
    elif kind == "cavalry":
        scene.say(
            "W3-CV-4",
            f"The rider's Toughness. It {'moved, so gets no' if moved else 'stood still, so gets'} cover saves",
        )
    else:
        scene.say("W3-JP-4" if kind == "jump" else "W3-C-2", "Its own Toughness, and its normal saves")


W3 = System(
    "Warhammer 40,000, 3rd edition",
    phases=("movement", "shooting", "assault"),
    gait=_gait,
    coherency=_coherency,
    claim=None,
    actions=[
        Action("Difficult terrain", difficult_terrain("W3-C-2", _gait), lambda board: _troops(board).risk == "slowed"),
        Action("Charge", _charge),
        _pursuit("Advance after combat", engages=True),
        _pursuit("Fall back", engages=False),
        Action("What may it fire?", _firing),
        Action("What does it save on?", _saving),
    ],
)
