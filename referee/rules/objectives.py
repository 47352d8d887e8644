"""Who holds each objective."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from calibration.shapes import Footprint
from referee.rules.board import SIDE_NAMES, Marker, Side, Squad
from referee.rules.checks import between
from referee.rules.ruling import Ruling, at_most
from referee.rules.scene import Scene


@dataclass(frozen=True)
class Claim:
    """With `contested`, any enemy in range denies an objective; otherwise the greater strength takes it."""

    rule: str
    reach: float
    strength: Callable[[Squad], float]  # of each model
    height: float = math.inf
    contested: bool = False
    terrain_reach: float | None = None  # instead, where a piece of terrain is the objective
    barred_rule: str = ""  # cited for a unit in range that counts for nothing

    def _holder(self, blue: float, red: float) -> Side | None:
        return None if blue == red or (self.contested and blue and red) else 0 if blue > red else 1

    def holder(self, marker: Marker, number: int, scene: Scene) -> Side | None:
        ranges: list[tuple[Squad, Ruling]] = []
        reach = self.terrain_reach if marker.outline and self.terrain_reach is not None else self.reach
        for squad in scene.board.squads:
            near = [t for t in squad.things if not isinstance(t.shape, Footprint) or t.shape.z <= self.height]
            checks = [at_most(reach, between(thing, marker.thing), self.rule, "{} from ") for thing in near]
            checks *= len(squad.waiting) if squad.walls else 1
            ranges += [(squad, check) for check in checks if check.verdict != "illegal"]
            if self.barred_rule and not self.strength(squad) and ranges and ranges[-1][0] is squad:
                scene.say(self.barred_rule, f"{squad.unit.name} cannot hold objective {number}")

        def total(side: Side, counts: Callable[[int, Ruling], bool]) -> float:
            return sum(self.strength(s) for n, (s, r) in enumerate(ranges) if s.unit.side == side and counts(n, r))

        (blue, most_blue), (red, most_red) = (
            (total(side, lambda _, r: r.verdict == "legal"), total(side, lambda *_: True)) for side in (0, 1)
        )
        if len({self._holder(b, r) for b in (blue, most_blue) for r in (red, most_red)}) > 1:

            def measured(index: int, check: Ruling) -> bool:
                return scene.settle(check, f"is the marked model ({index + 1}) in range of objective {number}?")

            blue, red = total(0, measured), total(1, measured)
        holder = self._holder(blue, red)
        who = "Nobody" if holder is None else SIDE_NAMES[holder]
        scene.say(self.rule, f"{who} holds objective {number}, Blue {blue:g} to Red {red:g}")
        return holder


def holders(claim: Claim, scene: Scene) -> list[Side | None]:
    return [claim.holder(marker, n, scene) for n, marker in enumerate(scene.board.marked("objective"), 1)]
