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
    any_part_counts: bool = True  # of a base, as off the table or in terrain; otherwise its middle
    pile_in: Reach = 3
    consolidate: Reach = 3
    reaction: Reach = 6
    fall_back: Reach = 6  # where the game gives no distance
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
    hit_stays: bool = True
    shift_clears_friends_by: Reach = 0
    others_wholly_within: bool = False
    disembark: Reach = 2  # and embarking
    pop_up_adds_range: bool = False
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
    free_barricades: Annotated[int, Field(ge=0, le=99)] = 6
    attacker_drops_freely: bool = True
    seize_the_initiative: bool = False
    survivors_within: Reach = 6
    hit_stays: bool = True
    buildings_are_not_cratered: bool = True
    beacon_cancels_web: bool = False
    defenders_strip: Reach = 18
    marker_diameter: Reach = 0
    redoubt_armour_lasts: bool = False
    core_tactical_strength: bool = False
    secondaries_count: bool = True
    node_from_centre: Reach = 12
    orbital_defence: Reach = 12


class W3(_Section):
    move: Reach = 6  # W3-C-2
    charge: Reach = 6
    coherency: Reach = 2
    rapid_fire_range: Reach = 12
    crash_on: Annotated[int, Field(ge=0, le=6)] = 1


class HouseRules(_Section):
    core: Core = Core()
    li: Li = Li()
    w7: W7 = W7()
    oa: Oa = Oa()
    w3: W3 = W3()
