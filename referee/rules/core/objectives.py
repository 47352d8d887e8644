"""Who holds each objective."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, Literal

from referee.rules.core.board import Board, Marker
from referee.rules.core.checks import between, near
from referee.rules.core.ruling import Ruling, at_most
from referee.rules.core.scene import Scene, UnansweredError
from referee.rules.core.units import SIDE_NAMES, SIDES, Side, Squad, Thing, Unit
from tabletop.errors import BadInputError
from tabletop.shapes import Footprint

TOO_CLOSE: Final = "too close"
Holder = Side | Literal["too close"] | None


@dataclass(frozen=True)
class _Presence:
    """A model, or a whole garrison, that may be in range."""

    side: Side
    strength: float
    in_range: Ruling


@dataclass(frozen=True)
class Claim:
    """With `contested`, any enemy in range denies an objective; otherwise the greater strength takes it."""

    rule: str
    reach: float
    strength: Callable[[Unit], float]  # of each model
    barred: Callable[[Squad], tuple[str, ...]] = lambda _squad: ()  # the rules by which it counts for nothing
    height: float = math.inf
    contested: bool = False
    terrain_reach: float | None = None  # instead, and at any height, where a piece of terrain is the objective
    unopposed_rule: str = ""  # cited instead where only one side is in range
    secured_with: tuple[str, ...] = ()  # the rules of a unit that secures what it holds
    secured_in: str = ""  # as this phase of its own turn ends

    def _holder(self, blue: float, red: float, secured: Side | None) -> Side | None:
        if blue == red or (self.contested and blue and red):
            return secured
        return 0 if blue > red else 1

    def _in_range(self, squad: Squad, marker: Marker) -> list[_Presence]:
        reach, height = self.reach, self.height
        if marker.outline and self.terrain_reach is not None:
            reach, height = self.terrain_reach, math.inf
        figures = squad.standing + squad.hidden if near([marker.thing], squad.possible_places, reach + 1) else ()
        bodies = [(Thing.model(f.unit.name, f.footprint), self.strength(f.unit)) for f in figures]
        if squad.walls:
            bodies.append((squad.walls, sum(self.strength(figure.unit) for figure in squad.waiting)))
        presences = [
            _Presence(squad.unit.side, strength, at_most(reach, between(thing, marker.thing), self.rule, "{} from "))
            for thing, strength in bodies
            if not isinstance(thing.shape, Footprint) or thing.shape.z <= height
        ]
        return [each for each in presences if each.in_range.verdict != "illegal"]

    def reaches(self, squad: Squad, marker: Marker) -> bool:
        """Whether the unit may be in range, even if it cannot hold the objective."""
        return bool(self._in_range(squad, marker))

    def is_in_range(self, squad: Squad, marker: Marker) -> bool:
        """Whether the unit may be in range, and counts towards holding the objective."""
        return not self.barred(squad) and self.reaches(squad, marker)

    def holder(self, marker: Marker, number: int, scene: Scene) -> Side | None:
        present: list[_Presence] = []
        for squad in scene.board.squads:
            own = self._in_range(squad, marker)
            rules = self.barred(squad) if own else ()
            for rule in rules:
                scene.say(rule, f"{squad.unit.name} cannot hold objective {number}")
            if not rules:
                present += own
        sure = _totals([each for each in present if each.in_range.verdict == "legal"])
        most = _totals(present)
        (blue, red), secured = sure, secured_by(marker, scene.board)
        if len({self._holder(b, r, secured) for b in (sure[0], most[0]) for r in (sure[1], most[1])}) > 1:
            question = f"is the marked model in range of objective {number}?"
            blue, red = _totals([each for each in present if scene.settle(each.in_range, question)])
        holder = self._holder(blue, red, secured)
        who = "Nobody" if holder is None else SIDE_NAMES[holder]
        rule = self.rule if blue and red else self.unopposed_rule or self.rule
        how = ", since it is secured" if holder is not None and blue == red else ""
        scene.say(rule, f"{who} holds objective {number}, Blue {blue:g} to Red {red:g}{how}")
        return holder


def securing_fact(marker: Marker) -> str:
    """The fact that says who has secured the objective. Its value is 1 more than the side, or 0 for nobody."""
    return f"secured at {marker.at[0]:.0f} {marker.at[1]:.0f}"


def secured_by(marker: Marker, board: Board) -> Side | None:
    return (None, *SIDES)[board.facts.get(securing_fact(marker), 0)]


def _totals(present: list[_Presence]) -> list[float]:
    return [sum(each.strength for each in present if each.side == side) for side in SIDES]


def holders(claim: Claim, scene: Scene) -> list[Side | None]:
    return [claim.holder(marker, n, scene) for n, marker in enumerate(scene.board.marked("objective"), 1)]


def as_seen(claim: Claim, board: Board) -> list[Holder]:
    """Who holds each objective, when there is nobody to measure what the camera cannot tell."""

    def holder(marker: Marker) -> Holder:
        try:
            return claim.holder(marker, 0, Scene(board))
        except (UnansweredError, BadInputError):
            return TOO_CLOSE

    return [holder(marker) for marker in board.marked("objective")]
