"""What a roster says of one unit: its type, Move, and the rules that the referee acts on. Bases are only guessed."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence

from calibration.errors import BadInputError
from calibration.shapes import Base
from referee.armies.selections import Node
from referee.rules.transports import TRANSPORTS
from referee.rules.units import Unit, UnitType

_STAT_KINDS = ("unit", "model", "profile", "vehicle", "walker", "detachment")
_MOVES = ("m", "move", "movement")
_TYPES: dict[UnitType, str] = {
    "jetbike": r"jetbike",
    "bike": r"\bbike|mounted",
    "jump": r"\bjump\b",
    "walker": r"walker|dreadnought|\bknight\b|\btitan\b",
    "cavalry": r"cavalry",
    "infantry": r"infantry",
    "vehicle": r"vehicle|\btank\b",
}
_PLAIN_RULES = (
    *("And They Shall Know No Fear", "Armoured", "Bulky", "Combat Squads", "Cybernetica Cortex", "Deep Strike"),
    *("Drop Pod", "Fly", "Fortification", "Infiltrate", "Infiltrators", "Knight", "Orbital Defence", "Outflank"),
    *("Paragon", "Skimmer", "Slow and Purposeful", "Titan"),
)
_NUMBERED_RULES = (*TRANSPORTS, "Bulky", "Dread Aura", "Invulnerable Save", "Line")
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
    "Transport": ("transport capacity", "capacity"),
}
_BASES = {"bike": "75x42", "jetbike": "60", "cavalry": "60x35", "walker": "60", "vehicle": "hull:115x75"}
_SMALL_BASES = {"walker": "32", "vehicle": "hull:45x28"}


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


def _rules(parts: Sequence[Node], values: Mapping[str, str]) -> list[str]:
    """Those on weapons and options may not apply, so only the unit's and its models' count."""
    named = tuple(each.name for part in parts for each in (*part.rules, *part.categories, *part.profiles))
    written, names = Unit("", 0, "infantry", None, named), " ".join(part.name for part in parts).casefold()
    rules = {name: written.value(name) for name in _PLAIN_RULES if written.has(name)}
    rules = {name: value.title() if value and name == "Cybernetica Cortex" else None for name, value in rules.items()}
    rules |= {name: None for name in _IN_NAMES if name.casefold() in names}
    for name, keys in _CHARACTERISTICS.items():
        if number := _number(next((values[key] for key in keys if key in values), "")):
            rules[name] = number
    rules |= {name: number for name in _NUMBERED_RULES if (number := _number(written.value(name) or ""))}
    return [f"{name} ({value})"[:60] if value else name for name, value in rules.items()]


def _base(values: Mapping[str, str], kind: UnitType, rules: Sequence[str], small_scale: bool) -> Base:
    with contextlib.suppress(BadInputError):
        return Base.parse(values.get("base", ""))
    on_foot = "25" if small_scale else "40" if "Terminator" in rules else "32"
    return Base.parse((_SMALL_BASES if small_scale else _BASES).get(kind, on_foot))


def listed(unit: Node, models: int, small_scale: bool) -> dict[str, object]:
    parts = [part for part in within(unit) if part is unit or part.type == "model" or stat_lines(part)]
    lines = [line for part in sorted(parts, key=lambda part: -part.number) for line in stat_lines(part)]
    capacities = [line for part in parts for line in part.profiles if line.kind.casefold() == "transport"]
    values = {c.name.casefold(): c.value for line in reversed(lines + capacities) for c in line.characteristics}
    words = [each.name for part in parts for each in part.categories] + [line.kind for line in lines]
    said = " ".join([*words, values.get("unit type", "")]).casefold()
    kind: UnitType = next((kind for kind, pattern in _TYPES.items() if re.search(pattern, said)), "infantry")
    rules = _rules(parts, values)
    costs = (
        cost
        for part in within(unit)
        for cost in part.costs
        if re.fullmatch(r"pts|points?(\(s\))?", cost.name.casefold())
    )
    points = sum(float(_number(cost.value) or 0) for cost in costs)
    move = next(
        filter(None, (_number(values.get(key, "")) for key in _MOVES)), 6 if kind in ("infantry", "walker") else 12
    )
    return {
        "name": unit.name[:60],
        "models": models,
        "type": kind,
        "move_inches": move,
        "base": _base(values, kind, rules, small_scale),
        "rules": rules[:29] + [f"Points ({points:g})"] * bool(points),
    }
