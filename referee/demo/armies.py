"""The demo's armies, and where they begin."""

from __future__ import annotations

from dataclasses import dataclass

from hardware.virtual.miniatures import Sculpt, stand, trooper
from referee.game.commands import FormUnit
from tabletop.shapes import Base, Point

_STAND, _SQUAD, _HEAVY, _TANK = Base(25, 25), Base(32, 32), Base(40, 40), Base(46, 28, hull=True)
_DEEP_STRIKE = ("Deep Strike",)


@dataclass(frozen=True)
class Detachment:
    """One of the demo's units. With no places, it waits in Reserve."""

    unit: FormUnit
    base: Base
    places: tuple[Point, ...]
    sculpt: Sculpt = trooper


def _waiting(name: str, base: Base, models: int, move: float, sculpt: Sculpt = trooper) -> Detachment:
    unit = FormUnit(name=name, side=0, move_inches=move, rules=_DEEP_STRIKE, reserve=(base,) * models)
    return Detachment(unit, base, (), sculpt)


# Several tiny figures to a base.
TACTICALS = Detachment(
    FormUnit(name="Tacticals", side=0, move_inches=5), _STAND, ((330, 95), (375, 120), (420, 95), (465, 120)), stand
)
PREDATORS = Detachment(
    FormUnit(name="Predators", side=0, type="vehicle", move_inches=9), _TANK, ((130, 90), (195, 105))
)
AUXILIA = Detachment(
    FormUnit(name="Auxilia", side=1, move_inches=5), _STAND, ((560, 625), (605, 645), (650, 620), (695, 640)), stand
)
MALCADORS = Detachment(
    FormUnit(name="Malcadors", side=1, type="vehicle", move_inches=8), _TANK, ((980, 635), (1040, 615))
)
TERMINATORS = _waiting("Terminators", _SQUAD, 4, 5, stand)

# One figure to a base.
MARINES = Detachment(
    FormUnit(name="Marines", side=0, move_inches=6), _SQUAD, ((290, 110), (340, 115), (390, 110), (440, 115))
)
SCOUTS = Detachment(FormUnit(name="Scouts", side=0, move_inches=6), _SQUAD, ((90, 80), (140, 95), (190, 80)))
RAIDERS = Detachment(
    FormUnit(name="Raiders", side=1, move_inches=6), _SQUAD, ((540, 630), (590, 645), (640, 625), (690, 640))
)
BRUTES = Detachment(FormUnit(name="Brutes", side=1, move_inches=6), _HEAVY, ((310, 505), (370, 505), (430, 505)))
VETERANS = _waiting("Terminators", _HEAVY, 3, 5)
DROP_TROOPS = _waiting("Assault Squad", _SQUAD, 4, 6)
