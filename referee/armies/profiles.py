"""What a builder's file says of one unit: its type, Move, base, and the rules that the referee acts on."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence

from referee.armies.guesses import FIXED, Entry, type_in
from referee.armies.selections import Node
from referee.armies.wording import is_an_ability
from referee.rules.core.units import Unit, UnitType
from referee.rules.movement.transports import TRANSPORTS
from referee.rules.systems.catalogue import SYSTEMS
from tabletop.errors import BadInputError
from tabletop.shapes import Base

_STAT_KINDS = ("unit", "model", "profile", "vehicle", "walker", "detachment", "fortification", "building")
_MOVES = ("m", "move", "movement")
# These two sorts mean nothing without their value.
_NUMBERED_RULES = (*TRANSPORTS, "Dread Aura", "Invulnerable Save", "Line")
_WORDED_RULES = ("Army List", "Chapter", "Chapter Tactics", "Detachment")
_IN_NAMES = ("Terminator", "Techmarine", "Master of Signals", "Forge Lord", "Magos", "Drop Pod", "Attack Bike")
_CHARACTERISTICS = {
    "Save": ("sv", "sav", "save"),
    "Leadership": ("ld",),
    "Cool": ("cl",),
    "Initiative": ("i",),
    "Toughness": ("t",),
    "Wounds": ("w",),
    "Morale": ("morale",),
    "Objective Control": ("oc",),
}
_CAPACITY_IN_WORDS = re.compile(r"(?:transport capacity of|can transport(?: up to)?) (\d{1,3})", re.IGNORECASE)


def within(selection: Node) -> Iterator[Node]:
    yield selection
    for part in selection.selections:
        yield from within(part)


def stat_lines(selection: Node) -> list[Node]:
    return [
        profile
        for profile in selection.profiles
        if profile.kind.casefold() in _STAT_KINDS or any(c.name.casefold() in _MOVES for c in profile.characteristics)
    ]


def _number(text: str) -> str | None:
    found = re.match(r"\d{1,4}(\.\d+)?", text)
    return found[0] if found else None


def capacity(selection: Node) -> str | None:
    """The places that its own profiles give it, as a figure or in a sentence."""
    for profile in selection.profiles:
        for each in profile.characteristics:
            if each.name.casefold() in ("transport capacity", "capacity") and (figure := _number(each.value)):
                return figure if float(figure) else None
            is_about_it = "transport" in f"{profile.kind} {profile.name}".casefold()
            if is_about_it and (said := _CAPACITY_IN_WORDS.search(each.value)):
                return said[1]
    return None


def stated_type(parts: Sequence[Node]) -> UnitType | None:
    lines = [line for part in parts for line in stat_lines(part)]
    words = [each.name for part in parts for each in part.categories] + [line.kind for line in lines]
    words += [c.value for line in lines for c in line.characteristics if c.name.casefold() in ("unit type", "type")]
    return type_in(" ".join(words))


def _acted_on(small_scale: bool) -> list[str]:
    """A list for large miniatures may be played under several rule sets."""
    systems = [SYSTEMS["li"]] if small_scale else SYSTEMS.values()
    return sorted({*_NUMBERED_RULES, *(rule for system in systems for rule in system.special_rules)})


def _rules(parts: Sequence[Node], values: Mapping[str, str], small_scale: bool) -> dict[str, str]:
    """The unit's and its models' rules, with their values. Those on weapons and options may not apply."""
    named = tuple(each.name for part in parts for each in (*part.rules, *part.categories, *part.profiles))
    written, names = Unit("", 0, "infantry", None, named), " ".join(part.name for part in parts).casefold()
    rules = dict.fromkeys(filter(is_an_ability, named), "")
    for name in filter(written.has, _acted_on(small_scale)):
        value = written.value(name) or ""
        value = value.title() if name in (*_WORDED_RULES, "Cybernetica Cortex") else _number(value) or ""
        if value or name not in (*_NUMBERED_RULES, *_WORDED_RULES):
            rules[name] = value
    rules |= {name: "" for name in _IN_NAMES if re.search(rf"\b{name.casefold()}", names)}
    for name, keys in _CHARACTERISTICS.items():
        if number := _number(next((values[key] for key in keys if key in values), "")):
            rules[name] = number
    if not rules.keys() & TRANSPORTS and (places := next(filter(None, map(capacity, parts)), None)):
        rules["Transport"] = places
    return rules


def _move(written: str) -> float | None:
    """A dash is a unit that never moves, and of `20"-50"` the second is the limit."""
    if written in ("-", "\u2013", "\u2014"):
        return 0
    figure = _number(written.rpartition("-")[2].strip()) or _number(written)
    return float(figure) if figure else None


def _points(unit: Node) -> float:
    costs = (cost for part in within(unit) for cost in part.costs)
    in_points = (cost for cost in costs if re.fullmatch(r"pts|points?(\(s\))?", cost.name.casefold()))
    return sum(float(_number(cost.value) or 0) for cost in in_points)


def described(unit: Node, models: int, small_scale: bool) -> Entry:
    parts = [part for part in within(unit) if part is unit or part.type == "model" or stat_lines(part)]
    lines = [line for part in sorted(parts, key=lambda part: -part.number) for line in stat_lines(part)]
    values = {c.name.casefold(): c.value for line in reversed(lines) for c in line.characteristics}
    move = next((values[key] for key in _MOVES if key in values), "")
    kinds = " ".join([each.name for each in unit.categories] + [line.kind for line in lines]).casefold()
    entry = Entry(unit.name, models, stated_type(parts), _move(move), points=_points(unit))
    rules = _rules(parts, values, small_scale)
    if re.fullmatch(r'\d+"?\+"?', move):  # the least that it must fly, with no most
        entry.type, rules["Aircraft"] = entry.type or "vehicle", ""
    if entry.type == "vehicle" and re.search(FIXED, kinds):
        rules["Fortification"] = ""
    if models > 1:
        rules.pop("Character", None)  # a squad's sergeant does not take it into another unit
    rules.pop((entry.type or "").title(), None)  # its type says so already
    entry.rules = [f"{name} ({value})" if value else name for name, value in rules.items()]
    entry.carries = ("transport" in kinds or "Transport" in rules) and entry.type in ("vehicle", None)
    entry.details = [part.name for part in within(unit) if part is not unit]
    if not any(part.profiles or part.rules for part in parts):  # some exports leave them all out
        entry.guessed.add("rules")
    with contextlib.suppress(BadInputError):
        entry.base = Base.parse(values.get("base", ""))
    return entry
