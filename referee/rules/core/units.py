"""A unit's profile, and the unit as it stands on the table."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from referee.geometry.gaps import Shape
from referee.rules.core.ability import Ability
from referee.rules.core.accords import Accord, is_among
from referee.rules.core.ruling import ANY_DISTANCE
from tabletop.errors import BadInputError
from tabletop.shapes import Base, Footprint, inches

MAX_MODELS_IN_UNIT, MAX_UNITS, MAX_RULES = 100, 200, 30

Side = Literal[0, 1]
SIDES: tuple[Side, Side] = (0, 1)
SIDE_NAMES = ("Blue", "Red")  # Blue owns the edge y = 0
UnitType = Literal["infantry", "cavalry", "walker", "vehicle", "bike", "jump", "jetbike", "monster"]

_COHERENCY = inches(2)  # in every game
_SPELLINGS = {"defense": "defence", "armored": "armoured", "&": "and"}
_TRAILING_FIGURE = re.compile(r"(.*?)[\s:]*(\d[\d.]*\s*[\"\u201d\u2033+]?)")


def opponent(side: Side) -> Side:
    return SIDES[1 - side]


def _words(text: str) -> list[str]:
    return text.casefold().replace("_", " ").replace("-", " ").split()


@lru_cache(4096)
def rule_key(name: str) -> str:
    """A key that is the same for any letter case, spelling or plural of a special rule's name."""
    return " ".join(_SPELLINGS.get(word, word).removesuffix("s") for word in _words(name))


def name_and_value(rule: str) -> tuple[str, str]:
    """Splits a rule like `Dread Aura (8)`, `Scouts 6"` or `Fly` into its name and its value."""
    name, bracket, value = rule.partition("(")
    if not bracket and (figure := _TRAILING_FIGURE.fullmatch(rule.strip())):
        name, value = figure.groups()
    return name.strip(), " ".join(_words(value.rstrip(") ")))


@dataclass(frozen=True)
class Unit:
    """Special rules are written as in the books, with any value in brackets: `Dread Aura (8)`."""

    name: str
    side: Side
    type: UnitType
    move: float | None
    rules: tuple[str, ...] = ()
    abilities: tuple[Ability, ...] = ()

    def __hash__(self) -> int:
        return hash((self.name, self.side))  # it is hashed for every model, and its abilities are slow to

    def can(self, does: str) -> Ability | None:
        return next((ability for ability in self.abilities if ability.does == does), None)

    @cached_property
    def _values(self) -> dict[str, str]:
        return {rule_key(name): value for name, value in map(name_and_value, reversed(self.rules))}

    def value(self, *rules: str) -> str | None:
        """The value of the first of these rules that the unit has, or None if it has none of them."""
        return next((self._values[key] for key in map(rule_key, rules) if key in self._values), None)

    def has(self, *rules: str) -> bool:
        return self.value(*rules) is not None

    def is_a(self, *titles: str) -> bool:
        """Whether the unit has one of these titles, as a rule or in its name."""
        return self.has(*titles) or any(f" {rule_key(title)} " in f" {rule_key(self.name)} " for title in titles)

    def may_lead(self, other: Unit) -> bool:
        """A character may lead any unit, unless a rule names them: `May lead (Pickets/Hounds)`."""
        named = self.value("May lead")
        return not named or rule_key(other.name).rstrip(")") in (rule_key(name) for name in named.split("/"))

    def number(self, rule: str, default: float | None = None) -> float:
        text = (self.value(rule) or "").strip('"\u201d\u2033+ ')
        if text.replace(".", "", 1).isdecimal():
            return float(text)
        if text or default is None:
            raise BadInputError(f"{self.name}: {rule} needs a number, like {rule} (4).")
        return default

    @property
    def allowance(self) -> float:
        """The unit's Move. One that nobody has given is no limit, so the unit is never faulted on a guess."""
        return ANY_DISTANCE if self.move is None else self.move


class Thing(NamedTuple):
    """Something to measure to."""

    name: str
    shape: Shape
    error: float
    accord: Accord | None = None  # that its unit is over some distance from the one that measures

    @classmethod
    def model(cls, name: str, footprint: Footprint) -> Thing:
        return cls(name, footprint, footprint.error)


class Figure(NamedTuple):
    """One model, with its own profile. One that is off the table is where it was last seen, if it has been."""

    id: int
    unit: Unit
    footprint: Footprint
    hull: int | None = None  # the model that it rides in


def footprints(figures: Iterable[Figure]) -> tuple[Footprint, ...]:
    return tuple(figure.footprint for figure in figures)


def somewhere_among(mates: Sequence[Footprint], figure: Figure) -> Figure:
    """Places a hidden model whose unit has moved. Its error covers wherever it could stand in coherency."""
    if not mates:
        return figure
    middle = sum(mate.x for mate in mates) / len(mates), sum(mate.y for mate in mates) / len(mates)
    spread = max(math.dist(middle, mate.centre) + mate.base.reach for mate in mates)
    error = spread + _COHERENCY + figure.footprint.base.reach
    return figure._replace(footprint=replace(figure.footprint.at(middle), error=error))


def ids(figures: Iterable[Figure]) -> tuple[int, ...]:
    return tuple(figure.id for figure in figures)


@dataclass(frozen=True)
class Posting:
    """The transport that a unit rides in, or the piece of terrain that it garrisons."""

    carrier: int | None = None
    building: int | None = None


@dataclass(frozen=True)
class Squad:
    """A unit as it stands now, together with the characters that have joined it."""

    id: int
    unit: Unit
    standing: tuple[Figure, ...] = ()
    waiting: tuple[Figure, ...] = ()  # in Reserve, aboard or in a building
    lifted: tuple[Figure, ...] = ()  # taken off just now: casualties, unless they are in a player's hand
    dead: tuple[Figure, ...] = ()
    hidden: tuple[Figure, ...] = ()  # on the table, and out of sight: they may excuse a breach, and never make one
    fallen: tuple[Footprint, ...] = ()  # where models stood that it has lost in this turn
    fled_from: tuple[Footprint, ...] = ()  # where its models stood, if it has just lost its nerve
    status: tuple[str, ...] = ()  # with what it has done in its latest turn
    order: str | None = None  # unless it is known only to a token
    posting: Posting = Posting()
    walls: Thing | None = None  # of the building that it garrisons
    aloft: bool = False  # so that others pass under it and are not held by it
    split_from: int | None = None  # the unit that it was once half of
    accords: tuple[Accord, ...] = ()  # that its player has said
    kept_away_by: Accord | None = None  # from the unit that is being ruled on

    @cached_property
    def models(self) -> tuple[Footprint, ...]:
        return footprints(self.standing)

    @property
    def possible_places(self) -> tuple[Footprint, ...]:
        return self.models + footprints(self.hidden)

    @cached_property
    def possible_things(self) -> tuple[Thing, ...]:
        return self.things + self.things_of(self.hidden)

    @property
    def bases_waiting(self) -> list[Base]:
        return [figure.footprint.base for figure in self.waiting]

    @cached_property
    def profiles(self) -> tuple[Unit, ...]:
        """The profiles of its living models: the unit's own, and its characters'."""
        living = dict.fromkeys(figure.unit for figure in (*self.standing, *self.hidden, *self.waiting))
        return tuple(living) or (self.unit,)

    def remembering(self, status: tuple[str, ...], order: str | None, fallen: tuple[Footprint, ...]) -> Squad:
        """A copy that shares what is known of where its models stand, since boards are made by the dozen."""
        if (status, order, fallen) == (self.status, self.order, self.fallen):
            return self
        copy = object.__new__(Squad)
        vars(copy).update(vars(self), things=self.things, status=status, order=order, fallen=fallen)
        return copy

    def agreed_apart_from(self, other: Squad) -> Accord | None:
        """The longest distance that is agreed, whichever player said it."""
        own = [each for each in self.accords if each.other == other.id]
        theirs = [each.turned_round(other.id) for each in other.accords if each.other == self.id]
        distances = (each for each in own + theirs if each.is_agreed and each.over)
        return max(distances, key=lambda each: each.over or 0, default=None)

    def is_agreed_unseen_by(self, other: Squad) -> bool:
        return any(each.is_agreed and each.other == other.id and each.over is None for each in self.accords)

    def as_measured_from(self, other: Squad) -> Squad:
        accord = self.agreed_apart_from(other) if self.accords or other.accords else None
        return replace(self, kept_away_by=accord) if accord else self

    def all_have(self, *rules: str) -> bool:
        return all(unit.has(*rules) for unit in self.profiles)

    def any_has(self, *rules: str) -> bool:
        return any(unit.has(*rules) for unit in self.profiles)

    @property
    def size(self) -> int:
        return len(self.standing) + len(self.hidden) + len(self.waiting)

    @property
    def lost(self) -> int:
        return len(self.lifted) + len(self.dead)

    @property
    def in_reserve(self) -> bool:
        return bool(self.waiting) and self.posting == Posting()

    @property
    def in_play(self) -> tuple[Figure, ...]:
        """The models that are on the table, or in a building on it."""
        return self.standing + self.waiting if self.walls else self.standing

    def is_(self, *statuses: str) -> bool:
        return any(status in self.status for status in statuses)

    @cached_property
    def things(self) -> tuple[Thing, ...]:
        return self.things_of(self.in_play)

    def _thing(self, figure: Figure) -> Thing:
        accord, place = self.kept_away_by, figure.footprint
        has_stayed = accord and is_among(place, accord.places)
        return Thing(figure.unit.name, place, place.error, accord if has_stayed else None)

    def things_of(self, figures: Iterable[Figure]) -> tuple[Thing, ...]:
        """A garrison is measured from its walls, once."""
        figures = tuple(figures)
        inside = ids(self.waiting) if self.walls else ()
        things = [self._thing(each) for each in figures if each.id not in inside]
        if self.walls and len(things) < len(figures):
            things.append(self.walls._replace(name=self.unit.name))
        return tuple(things)
