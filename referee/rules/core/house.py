"""House rules: every figure that is assumed, and every gap in the rules that had to be decided. In inches."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from referee.rules.core.ruling import Ruling
from tabletop.typed import Inches, Typed

Reach = Annotated[Inches, Field(ge=0, le=120)]
Need = Annotated[int, Field(ge=1, le=7)]  # on a D6
Times = Annotated[float, Field(ge=1, le=10)]
Dice = Annotated[int, Field(ge=1, le=4)]
Rounds = Annotated[int, Field(ge=1, le=99)]
Count = Annotated[int, Field(ge=0, le=9999)]
RuleId = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^\w{2,3}(-\w{1,3})?-\d\d?$")]


class _Section(Typed):
    model_config = ConfigDict(extra="forbid")


class Core(_Section):
    any_part_counts: bool = True  # of a base, as off the table or in terrain; otherwise its middle
    pile_in: Reach = 3
    consolidate: Reach = 3
    reaction: Reach = 6
    fall_back: Reach = 6  # where the game gives no distance
    near_miss: Reach = 1  # a move this little over its Move may be a slip, and is pointed out
    eye_height: Reach = 1.2  # of a model, for line of sight
    climbing_counts: bool = True  # GEN-2
    dangerous_on: Annotated[int, Field(ge=0, le=6)] = 1  # LI-C-7, W7-C-7
    off: Annotated[tuple[RuleId, ...], Field(max_length=200)] = ()  # rules that raise no faults


class Li(_Section):
    rounds: Rounds = 6  # LI-C-1
    near_miss: Reach = 1  # with no Order entered, a move this little over an Advance is pointed out
    march: Times = 2  # LI-C-4
    infantry_march: Times = 3
    charge: Times = 2
    coherency: Reach = 2  # LI-C-5
    engagement_zone: Reach = 1  # LI-C-6
    difficult_cost: Times = 2  # LI-C-7
    obstacle_cost: Reach = 1
    only_infantry_garrison: bool = True
    objective_range: Reach = 3  # LI-C-10
    hit_stays: bool = True
    shift_clears_friends_by: Reach = 0
    shift_clears_objectives_by: Reach = 0
    others_wholly_within: bool = False
    others_may_chain: bool = False
    disembark: Reach = 2  # and embarking
    pop_up_adds_range: bool = False
    overwatch_penalty: Need = 2  # LI-C-8


class W7(_Section):
    rounds: Rounds = 7  # W7-C-3: at most
    sure_rounds: Rounds = 5  # after which it is rolled for
    goes_on_with: Need = 3  # the first time
    reserves_arrive_on: Need = 3  # W7-C-1
    reserves_all_arrive_in: Annotated[int, Field(ge=2, le=99)] = 4
    move: Reach = 6  # W7-C-4
    fast_move: Reach = 12
    fall_back_dice: Dice = 2
    fast_fall_back_dice: Dice = 3
    coherency: Reach = 2  # W7-C-5
    coherency_height: Reach = 6
    keep_from_enemies: Reach = 1
    run_dice: Dice = 1  # W7-C-6
    charge_dice: Dice = 2
    difficult_charge_cost: Reach = 2
    blast_scatter_dice: Dice = 2  # W7-C-8
    objective_range: Reach = 3  # W7-C-9
    embark: Reach = 2
    disembark: Reach = 6
    scatter_dice: Dice = 2  # W7-DS-2
    rings_skip_blocked_places: bool = False  # W7-DS-3
    mishap_within: Reach = 1  # W7-DS-4


class Oa(_Section):
    free_barricades: Annotated[int, Field(ge=0, le=99)] = 6
    points_for_a_barricade: Count = 0  # if set, they are free at this rate instead
    attacker_drops_freely: bool = True
    every_attacker_may_drop: bool = False
    sudden_death: bool = False  # OA-C-17
    seize_the_initiative: bool = True
    seize_on: Need = 6
    lost_lead_loses_all: bool = False
    survivors_within: Reach = 6
    hit_stays: bool = True
    buildings_are_not_cratered: bool = True
    beacon_cancels_web: bool = False
    defenders_strip: Reach = 18
    assets_before_deployment: bool = False
    marker_diameter: Reach = 0
    redoubt_armour_lasts: bool = False
    core_tactical_strength: bool = False
    secondaries_count: bool = True
    node_from_centre: Reach = 12
    deploy_wholly_within: bool = True
    round_up: bool = False  # OA-C-1
    orbital_defence: Reach = 12
    initiative: Need = 6  # of a unit that has none typed: high, so that no Rush is faulted on a guess


class W3(_Section):
    rounds: Rounds = 6
    move: Reach = 6  # W3-C-2
    charge: Reach = 6
    coherency: Reach = 2
    fall_back_dice: Dice = 2
    rapid_fire_range: Reach = 12
    fliers_cross_impassable: bool = True
    crash_on: Annotated[int, Field(ge=0, le=6)] = 1


class Current(_Section):
    """The house rules of 10th and 11th editions."""

    rounds: Rounds = 5  # W10-10
    tournament_reserves: bool = True  # W10-30: none arrive in round 1, or after round 3
    least_pivot: Annotated[float, Field(ge=0, le=180)] = 20  # degrees; hands turn a model a little


class HouseRules(_Section):
    core: Core = Core()
    li: Li = Li()
    w7: W7 = W7()
    oa: Oa = Oa()
    w3: W3 = W3()
    current: Current = Current()

    def heeding(self, rulings: Iterable[Ruling]) -> list[Ruling]:
        """A breach of a rule that is switched off is no breach."""
        return [
            replace(r, verdict="legal", text=f"{r.text} (this rule is not being checked)", mend=None)
            if r.verdict == "illegal" and r.rule in self.core.off
            else r
            for r in rulings
        ]
