"""How a unit gets over the table in one kind of move, as numbers."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Literal

from referee.rules.core.board import IMPASSABLE
from referee.rules.core.units import Thing

# When a model that meets rough terrain has to roll: for how far it gets ("slowed"), or for its life.
Risk = Literal["none", "slowed", "crossing", "landing", "either_end"]


@dataclass(frozen=True)
class Gait:
    rule: str
    reach: float  # before any dice

    # Other models
    zone: float  # kept from enemies
    zone_rule: str
    zone_height: float = math.inf  # enemies farther up or down than this do not count
    crosses_zones: bool = False
    ends_in_zones: bool = False
    into_contact: float | None = None  # its reach instead, if it ends touching an enemy
    in_the_way: tuple[Thing, ...] | None = None  # the models that it goes round, if those are not just the enemies
    shuns_bystanders: bool = False  # it crosses the zones only of the units that it ends engaged with
    shunned: tuple[Thing, ...] = ()  # so these, on one trip

    # Terrain
    flies: bool = False
    closed: tuple[str, ...] = IMPASSABLE
    stopped_by_closed: bool = False  # even though it flies
    closed_is_deadly: bool = False  # rather than forbidden
    rough: tuple[str, ...] = ()  # the terrain that the next four are about
    rough_rate: float = 1
    rough_toll: float = 0  # paid once
    risk: Risk = "none"
    risk_rule: str = ""
    crash_on: int = 1
    obstacle_toll: float = 0

    # Height and turning
    level: bool = False  # measured level with the table, so that climbing is free
    free_step: float = 0  # a rise that costs nothing
    climbs: tuple[tuple[Thing, float], ...] = ()  # what it goes round, or over at that height
    climb_rule: str = ""
    pivot: float = 0
    pivot_rule: str = ""
    least_pivot: float = 0  # degrees

    also: str = ""  # a further rule that the move rests on
    otherwise: Gait | None = None  # what the unit may choose instead

    def farther(self, length: float) -> Gait:
        return replace(self, reach=self.reach + length, otherwise=self.otherwise and self.otherwise.farther(length))
