"""Fills in what an army list leaves out, and marks each such figure as a guess."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from pydantic import ValidationError

from referee.armies.figures import ArmyUnit, Source, sources_given
from referee.game.profiles import Guess
from referee.rules.core.units import Unit, UnitType, name_and_value, rule_key
from referee.rules.movement.transports import TRANSPORTS
from tabletop.errors import BadInputError
from tabletop.shapes import Base
from tabletop.typed import plain_fault

_MOST_LETTERS, _MOST_RULE_LETTERS, _MOST_RULES = 60, 200, 30  # that a unit's profile holds
_IDLE_WORDS = ("the", "squad", "squadron", "detachment")  # that lists add to a name, or leave out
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


def name_key(name: str) -> str:
    """A key that is the same for `The Intercessor Squad [Legends]` and `intercessors`."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(each))
    words = re.findall(r"[^\W_]+", re.sub(r"\[.*?\]|['`\u2018\u2019]", "", plain))
    return " ".join(word.removesuffix("s") for word in words if word not in _IDLE_WORDS) or plain


@dataclass(frozen=True)
class Profile:
    """What is known of a unit from elsewhere than its list."""

    type: UnitType | None = None
    move: float | None = None  # inches
    base: Base | None = None
    rules: tuple[str, ...] | None = None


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
    sources: dict[Guess, Source] = field(default_factory=dict)  # of what was filled in
    details: list[str] = field(default_factory=list)  # its models and wargear, as the list words them

    def fill_from(self, profile: Profile, source: Source) -> None:
        """Whatever the list itself gives stays."""
        filled: list[Guess] = []
        if profile.type and (not self.type or "type" in self.guessed):
            self.type, filled = profile.type, [*filled, "type"]
        if profile.move is not None and self.move is None:
            self.move, filled = profile.move, [*filled, "move_inches"]
        if profile.base and not self.base:
            self.base, filled = profile.base, [*filled, "base"]
        if profile.rules is not None and "rules" in self.guessed:
            self.add_rules(profile.rules)
            self.carries, filled = False, [*filled, "rules"]
        self.guessed -= {*filled}
        self.sources |= dict.fromkeys(filled, source)

    def add_rules(self, rules: Iterable[str]) -> None:
        """Adds each rule that the unit does not have already, whatever its value."""
        had = {rule_key(name_and_value(rule)[0]) for rule in self.rules}
        self.rules += [rule for rule in rules if rule_key(name_and_value(rule)[0]) not in had]

    def completed(self, scale: Scale, source: Source = "listed") -> ArmyUnit:
        """The finished unit. `source` says where the figures that it was read with came from."""
        try:
            return ArmyUnit.model_validate(self._fields(scale, source))
        except ValidationError as error:
            cause = plain_fault(error.errors()[0])
            raise BadInputError(f"{self.name[:_MOST_LETTERS] or 'A unit'} cannot be played. {cause}") from error

    def _fields(self, scale: Scale, source: Source) -> dict[str, object]:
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
            "sources": sources_given(source, guessed) | {n: s for n, s in self.sources.items() if n not in guessed},
        }


@dataclass
class Reading:
    """A whole list, as far as it describes its army."""

    name: str
    entries: list[Entry]
    scale: Scale = LARGE
    game: str = ""  # as a builder's file names it
    preamble: str = ""  # which may name its faction
    total: int | None = None  # the points that it says it has
    passed_over: list[str] = field(default_factory=list)  # its lines that were taken for headings
    unread: list[str] = field(default_factory=list)  # those of them that look like a unit
    says_who_leads: bool = False
    gives_rules: bool = False  # as its player wrote them, so they are no guess even if no profile adds to them
