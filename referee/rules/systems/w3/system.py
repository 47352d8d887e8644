"""The 3rd edition's troop types."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from referee.rules.core.board import DIFFICULT, MOVEMENT, Board
from referee.rules.core.checks import forms_one_chain
from referee.rules.core.dice import Dice
from referee.rules.core.ruling import Ruling, holds
from referee.rules.core.scene import Scene
from referee.rules.movement import manoeuvres
from referee.rules.movement.gait import Gait, Risk
from referee.rules.movement.kinds import CHARGED, FELL_BACK, MOVED, Kind, When
from referee.rules.movement.melee import Melee
from referee.rules.system import Action, System
from referee.rules.systems.w3.names import RULE_NAMES
from tabletop.shapes import Footprint, inches

_MELEE = Melee()


@dataclass(frozen=True)
class _Troops:
    """One type of troops. Its distances are in inches."""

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
    reach, rule = board.house.w3.coherency, "W3-G-1" if board.unit.type == "jump" else "W3-C-2"
    if board.unit.type in ("cavalry", "bike"):
        reach, rule = 2, _troops(board).rule
    return [forms_one_chain(footprints, inches(reach), rule).eased(board.leeway)]


def _is_free(board: Board) -> list[Ruling]:
    foes = [] if board.unit.type == "vehicle" else [foe for foe in _MELEE.foes(board) if foe.unit.type != "vehicle"]
    return holds(not foes, "W3-C-3", "It is in close combat")


def _pursuing(board: Board) -> Gait:
    return replace(_gait(board), rule=_troops(board).pursuit_rule, reach=0)


def _pursuit_dice(board: Board) -> Dice:
    return Dice(_troops(board).pursuit_dice)


def _has_won(board: Board) -> list[Ruling]:
    """Whether the unit's enemies are dead, or have fallen back. One that nobody saw flee may have been its own."""
    routed = any(enemy.is_(FELL_BACK) and not enemy.fled_from for enemy in board.others(friendly=False))
    won = (routed or _MELEE.has_fought(board)) and not _MELEE.foes(board)
    return holds(won, _troops(board).pursuit_rule, "It has won no combat to advance from")


_MOVES = [
    Kind("move", "Move", "Moved", _gait, needs=_is_free),
    manoeuvres.slowed(_gait, _is_free),
    Kind(
        "charge",
        "Charge",
        "Charged",
        lambda board: manoeuvres.charging(_gait(board), _troops(board).rule, inches(_troops(board).charge)),
        When("charge", ("assault",), 0.5),
        needs=_is_free,
        ends=lambda trip: _MELEE.ends_engaged(trip, "W3-C-3"),
        leaves=(CHARGED,),
    ),
    manoeuvres.pile_in(_gait, _MELEE, "assault", "GEN-2"),
    manoeuvres.consolidation(_gait, _MELEE, "assault", "GEN-2"),
    Kind(
        "sweeping_advance",
        "Advance after combat",
        "Advanced",
        lambda board: manoeuvres.charging(_pursuing(board), _troops(board).pursuit_rule),
        When("consolidate", ("assault",), 3, either_side=True),
        _pursuit_dice,
        needs=_has_won,
        leaves=(),
    ),
    manoeuvres.fleeing(_pursuing, _MELEE, ("shooting", "assault"), _pursuit_dice, "W3-C-2"),
    manoeuvres.reaction(_gait),
    *manoeuvres.by_ability(_gait, "GEN-2"),
]


def _firing(scene: Scene) -> None:
    unit = scene.squad.unit
    if unit.type in ("bike", "jetbike"):
        short = scene.board.house.w3.rapid_fire_range
        scene.say("W3-BK-3", f'It fires as if stationary: two rapid fire shots within {short:g}", and heavy weapons')
        if unit.is_a("Attack Bike"):
            scene.say("W3-AB-1", "An attack bike fires two weapons, and fights as one model with two attacks")
        return
    rule = {"jump": "W3-JP-3", "cavalry": "W3-CV-3"}.get(unit.type, "W3-C-2")
    if scene.squad.is_(MOVED):
        scene.say(rule, "It moved: no full rapid fire, and no heavy weapons")
    else:
        scene.say(rule, "It stood still, and may fire everything")


def _saving(scene: Scene) -> None:
    kind = scene.squad.unit.type
    if kind in ("bike", "jetbike"):
        scene.say("W3-BK-4", "+1 Toughness, its normal save, and no cover")
    elif kind == "cavalry":
        cover = "moved, so gets no" if scene.squad.is_(MOVED) else "stood still, so gets"
        scene.say("W3-CV-4", f"The rider's Toughness. It {cover} cover saves")
    else:
        scene.say("W3-JP-4" if kind == "jump" else "W3-C-2", "Its own Toughness, and its normal saves")


W3 = System(
    "Warhammer 40,000, 3rd edition",
    phases=(MOVEMENT, "shooting", "assault"),
    deadly_phases=("shooting", "assault"),
    rounds=lambda house: house.w3.rounds,
    moves=manoeuvres.with_a_move_and_charge(_MOVES, _MELEE),
    melee=_MELEE,
    coherency=_coherency,
    claim=None,
    rule_names=RULE_NAMES,
    special_rules=("Attack Bike", "Independent Character", "Infiltrate"),
    actions=[Action("firing", "What may it fire?", _firing), Action("saving", "What does it save on?", _saving)],
    statuses={manoeuvres.FALLING_BACK: "Falling Back"},
    move_by_type=True,
    characters=("Independent Character",),
)
