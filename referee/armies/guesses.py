"""Fills in what an army list leaves out, and marks each such figure as a guess."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from referee.armies.figures import sources_given
from referee.game.commands import Guess
from referee.rules.core.units import Unit, UnitType
from referee.rules.movement.transports import TRANSPORTS
from tabletop.shapes import Base

_MOST_LETTERS, _MOST_RULE_LETTERS, _MOST_RULES = 60, 200, 30  # that a unit's profile holds
FIXED = r"fortification|\bbuilding|bunker"
_TYPES: dict[UnitType, str] = {  # the first that fits, since a walker is often a vehicle too
    "jetbike": r"jetbike",
    "bike": r"\bbike|mounted",
    "jump": r"\bjump\b",
    "walker": r"walker|dreadnought|\bknight\b|\btitan\b",
    "cavalry": r"cavalry",
    "monster": r"monster|monstrous",
    "infantry": r"infantry",
    "vehicle": rf"vehicle|\btanks?\b|aircraft|gunship|speeder|\bdrop pod|{FIXED}",
}


@dataclass(frozen=True)
class Scale:
    """What is usual in games of one size of miniature."""

    figures: dict[UnitType, tuple[int, str]]  # the Move in inches, and the base
    places: int  # in a transport


LARGE = Scale(
    {
        "infantry": (6, "32"),
        "jump": (12, "32"),
        "bike": (12, "75x42"),
        "jetbike": (12, "60"),
        "cavalry": (10, "60x35"),
        "walker": (8, "60"),
        "monster": (8, "60"),
        "vehicle": (12, "hull:115x75"),
    },
    places=12,
)
SMALL = Scale(
    {
        "infantry": (5, "25"),
        "jump": (7, "25"),
        "bike": (10, "25"),
        "jetbike": (10, "25"),
        "cavalry": (10, "25"),
        "walker": (5, "32"),
        "monster": (5, "32"),
        "vehicle": (8, "hull:45x28"),
    },
    places=2,
)


def type_in(words: str) -> UnitType | None:
    return next((kind for kind, pattern in _TYPES.items() if re.search(pattern, words, re.IGNORECASE)), None)


@dataclass
class Entry:
    """A unit as far as its list describes it. `guessed` names what was only inferred."""

    name: str
    models: int
    type: UnitType | None = None
    move: float | None = None
    base: Base | None = None
    rules: list[str] = field(default_factory=list)
    points: float = 0
    carries: bool = False
    guessed: set[Guess] = field(default_factory=set)

    def completed(self, scale: Scale) -> dict[str, object]:
        """The fields of an `ArmyUnit`."""
        kind = self.type or type_in(self.name) or ("vehicle" if self.carries else "infantry")
        (move, base), rules = scale.figures[kind], list(self.rules)
        unit = Unit(self.name, 0, kind, None, tuple(rules))
        if scale is LARGE and kind == "infantry" and unit.is_a("Terminator"):
            base = "40"
        if unit.is_a("Fortification", "Bunker", "Drop Pod"):
            move = 0
        given: dict[Guess, object] = {"type": self.type, "move_inches": self.move, "base": self.base}
        guessed = self.guessed | {name for name, value in given.items() if value is None}
        if self.carries and not unit.has(*TRANSPORTS):
            rules.append(f"Transport ({scale.places})")
            guessed.add("rules")
        if self.points:
            rules = [*rules[: _MOST_RULES - 1], f"Points ({self.points:g})"]
        return {
            "name": self.name[:_MOST_LETTERS],
            "models": self.models,
            "type": kind,
            "move_inches": move if self.move is None else self.move,
            "base": self.base or base,
            "rules": [rule[:_MOST_RULE_LETTERS] for rule in rules[:_MOST_RULES]],
            "sources": sources_given("listed", guessed),
        }
