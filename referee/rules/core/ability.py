"""An ability as data: a trigger, an effect, an amount and a limit. Its distances are in inches, as they are written."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

Trigger = Literal[
    "any_time",
    "deployment",
    "before_battle",
    "command_phase",
    "own_move",
    "own_advance",
    "own_charge",
    "arriving",
    "passengers_leave",
    "after_shooting",
    "enemy_ends_move",
    "enemy_falls_back",
    "shot_and_lost_models",
    "end_of_enemy_turn",
]
Waiver = Literal["advanced", "fell_back", "transport_moved", "transport_advanced", "first_round", "models", "terrain"]
Ban = Literal["charge", "fall_back"]
AMOUNT = r"(?:\d?d[36](?: ?\+ ?\d{1,2})?|\d{1,2}(?:\.\d+)?)"  # `6`, `D6` or `2D3+1`, in lower case
_DICE = re.compile(r"(\d?)d(\d)(?: ?\+ ?(\d+))?")


@dataclass(frozen=True)
class UseLimit:
    times: int = 1
    per: Literal["phase", "turn", "battle"] = "turn"
    by: Literal["unit", "army"] = "unit"


@dataclass(frozen=True)
class Ability:
    name: str
    when: Trigger
    does: str
    amount: str = ""
    within: float | None = None  # of the enemy that triggers it
    beyond: float | None = None  # from every enemy
    waives: tuple[Waiver, ...] = ()
    forbids: tuple[Ban, ...] = ()
    limit: UseLimit | None = None
    lasts: Literal["", "round"] = ""  # one use covers the whole army for that long

    @property
    def most(self) -> float:
        """The amount on the best roll, since a roll that nobody entered could have been anything."""
        if dice := _DICE.fullmatch(self.amount):
            count, sides, bonus = dice.groups()
            return int(count or 1) * int(sides) + int(bonus or 0)
        return float(self.amount or 0)
