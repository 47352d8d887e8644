"""House rules: every figure that is assumed, and every gap in the rules that had to be decided. In inches."""

from __future__ import annotations

from typing import Annotated

from pydantic import ConfigDict, Field

from calibration.typed import Inches, Typed

Reach = Annotated[Inches, Field(ge=0, le=120)]
Need = Annotated[int, Field(ge=1, le=7)]  # on a D6
Times = Annotated[float, Field(ge=1, le=10)]


class _Section(Typed):
    model_config = ConfigDict(extra="forbid")


class Core(_Section):
    pile_in: Reach = 3
    consolidate: Reach = 3
    reaction: Reach = 6


class Li(_Section):
    march: Times = 2  # LI-C-4
    infantry_march: Times = 3
    charge: Times = 2
    coherency: Reach = 2  # LI-C-5
    engagement_zone: Reach = 1  # LI-C-6
    difficult_cost: Times = 2  # LI-C-7
    obstacle_cost: Reach = 1
    objective_range: Reach = 3  # LI-C-10
    hit_stays: bool = True  # Q1
    shift_clears_friends_by: Reach = 0  # Q3
    others_wholly_within: bool = False  # Q4


class W7(_Section):
    reserves_arrive_on: Need = 3  # W7-C-1
    move: Reach = 6  # W7-C-4
    fast_move: Reach = 12
    coherency: Reach = 2  # W7-C-5
    coherency_height: Reach = 6
    keep_from_enemies: Reach = 1
    difficult_charge_cost: Reach = 2  # W7-C-6
    objective_range: Reach = 3  # W7-C-9
    scatter_dice: Annotated[int, Field(ge=1, le=4)] = 2  # W7-DS-2
    mishap_within: Reach = 1  # W7-DS-4


class Oa(_Section):
    attacker_drops_freely: bool = True  # Q9
    hit_stays: bool = True  # Q12
    buildings_are_not_cratered: bool = True  # Q13
    core_tactical_strength: bool = False  # Q18


class W3(_Section):
    move: Reach = 6  # W3-C-2
    charge: Reach = 6
    coherency: Reach = 2
    rapid_fire_range: Reach = 12
    crash_on: Annotated[int, Field(ge=0, le=6)] = 1  # Q23


class HouseRules(_Section):
    core: Core = Core()
    li: Li = Li()
    w7: W7 = W7()
    oa: Oa = Oa()
    w3: W3 = W3()
