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
    any_part_counts: bool = True  # Q2: of a base, as off the table or in terrain; otherwise its middle
    pile_in: Reach = 3
    consolidate: Reach = 3
    reaction: Reach = 6
    eye_height: Reach = 1.2  # of a model, for line of sight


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
    disembark: Reach = 2  # Q5, and embarking
    pop_up_adds_range: bool = False  # Q6
    overwatch_penalty: Need = 2  # LI-C-8


class W7(_Section):
    reserves_arrive_on: Need = 3  # W7-C-1
    move: Reach = 6  # W7-C-4
    fast_move: Reach = 12
    coherency: Reach = 2  # W7-C-5
    coherency_height: Reach = 6
    keep_from_enemies: Reach = 1
    difficult_charge_cost: Reach = 2  # W7-C-6
    objective_range: Reach = 3  # W7-C-9
    embark: Reach = 2
    disembark: Reach = 6
    scatter_dice: Annotated[int, Field(ge=1, le=4)] = 2  # W7-DS-2
    mishap_within: Reach = 1  # W7-DS-4


class Oa(_Section):
    free_barricades: Annotated[int, Field(ge=0, le=99)] = 6  # Q8
    attacker_drops_freely: bool = True  # Q9
    seize_the_initiative: bool = False  # Q10
    survivors_within: Reach = 6  # Q11
    hit_stays: bool = True  # Q12
    buildings_are_not_cratered: bool = True  # Q13
    beacon_cancels_web: bool = False  # Q14
    defenders_strip: Reach = 18  # Q15
    marker_diameter: Reach = 0  # Q16
    redoubt_armour_lasts: bool = False  # Q17
    core_tactical_strength: bool = False  # Q18
    secondaries_count: bool = True  # Q19
    node_from_centre: Reach = 12  # Q20
    orbital_defence: Reach = 12  # Q22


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
