"""The units of Warhammer 40,000's 11th edition, from the `wh40kdc` data set."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from referee.armies.guesses import Entry, Profile, Reading, name_key
from referee.rules.core.units import Unit, UnitType
from referee.rules.data_set import dataset
from referee.rules.systems.catalogue import SYSTEMS, RuleSet, unknown_rules
from tabletop.shapes import Base

if TYPE_CHECKING:
    from wh40kdc.data.entities import UnitView

_NAMED_FACTION = 2  # counts for as many units as this, since a title may name the enemy
_TYPES: dict[str, UnitType] = {  # the first of these keywords that it has
    "Walker": "walker",
    "Vehicle": "vehicle",
    "Fortification": "vehicle",
    "Monster": "monster",
    "Mounted": "bike",
    "Beast": "cavalry",
    "Jump Pack": "jump",
    "Infantry": "infantry",
    "Swarm": "infantry",
}
_CHARACTERISTICS = {"OC": "Objective Control", "W": "Wounds", "Ld": "Leadership"}
_CORE = re.compile(r"deep-strike|infiltrators|hover|super-heavy-walker|stealth|lone-operative|scouts-(\d+)")
# Its other movement abilities mostly lack their distances or conditions, and are left to be learnt at the table.
_EXACT_ABILITIES: tuple[tuple[str, dict[str, object], str], ...] = (
    ("ability-grant", {"ability_id": "charge-after-advance"}, "Charge after advancing"),
    ("ability-grant", {"grant_type": "charge-after-advance-or-fallback"}, "Charge after advancing or falling back"),
    ("disembark-after-move", {"after": "normal-move", "can_charge": True}, "Passengers charge after it moves"),
    (
        "disembark-after-move",
        {"after": "advance", "can_charge": False, "counts_as_normal_move": True},
        "Passengers get out after it advances",
    ),
)
_LONGEST_RULE = 200


def covers(rules: RuleSet) -> bool:
    """10th edition has no data set of its own, and most of its profiles are the same."""
    return rules in ("w10", "w11")


@cache
def _by_name() -> dict[str, list[UnitView]]:
    sheets = defaultdict(list)
    for sheet in dataset().units:
        for key in {name_key(name) for name in (sheet.name, *sheet.raw.get("aliases", ()))}:
            sheets[key].append(sheet)
    return dict(sheets)


def knows(name: str) -> bool:
    return name_key(name) in _by_name()


def _factions(reading: Reading) -> Counter[str]:
    """Scores how likely the army is to be of each faction."""
    likely = Counter(f for e in reading.entries for f in {s.faction_id for s in _by_name().get(name_key(e.name), ())})
    preamble = f" {name_key(reading.preamble)} "
    for faction in (each.raw for each in dataset().factions):
        if any(f" {name_key(name)} " in preamble for name in (faction["name"], *faction.get("aliases", ()))):
            likely.update(
                dict.fromkeys(filter(None, (faction["id"], faction.get("parent_faction_id"))), _NAMED_FACTION)
            )
    return likely


def _move(sheet: UnitView) -> float:
    """Where a unit's models differ in Move, the fastest counts, so that none is faulted wrongly."""
    return float(max(profile["M"] for profile in sheet.profiles))


def _sheet_for(entry: Entry, factions: Counter[str]) -> UnitView | None:
    """Gives None where factions share the name, differ in Move, and nothing says which is meant."""
    sheets = _by_name().get(name_key(entry.name), [])
    best = max((factions[sheet.faction_id] for sheet in sheets), default=0)
    likeliest = [sheet for sheet in sheets if factions[sheet.faction_id] == best]
    named = [sheet for sheet in likeliest if sheet.name.casefold() == entry.name.casefold()] or likeliest
    return named[0] if len({_move(sheet) for sheet in named}) == 1 else None


def _base(sheet: UnitView) -> Base | None:
    """Hulls and flying stands have no size that can be trusted."""
    size = sheet.raw.get("base_size_mm") or {}
    sides = [size[name] for name in ("diameter", "length", "width") if name in size]
    return Base(max(sides), min(sides)) if sides and not size.get("draft") else None


def _abilities(sheet: UnitView) -> Iterator[str]:
    for each in sheet.abilities:
        ability = each.raw
        if core := _CORE.fullmatch(each.id):
            yield f"Scouts ({core[1]})" if core[1] else each.name
        elif ability.get("behavior") == "passive" and not (ability.get("trigger") or ability.get("usage")):
            effect: dict[str, Any] = ability.get("effect") or {}
            does = (effect.get("type"), effect.get("modifier"))
            yield from (words for kind, modifier, words in _EXACT_ABILITIES if does == (kind, modifier))


def _ranges(sheet: UnitView, entry: Entry) -> list[str]:
    """The ranges of the weapons that the list gives the unit, or of all that it may have if the list names none."""
    wargear = f" {name_key(' , '.join(entry.details))} "
    weapons = [weapon for weapon in sheet.weapons if f" {name_key(weapon.name)} " in wargear] or sheet.weapons
    ranges = {profile.get("range") for weapon in weapons for profile in weapon.profiles}
    in_inches = sorted(each for each in ranges if isinstance(each, int))
    return [f"Range ({'/'.join(map(str, in_inches))})"] if in_inches else []


def _acted_on(found: Iterable[str], rules: RuleSet) -> list[str]:
    return [rule for rule in found if not unknown_rules([Unit("", 0, "infantry", None, (rule,))], SYSTEMS[rules])]


def _rules(sheet: UnitView, kind: UnitType | None, rules: RuleSet) -> list[str]:
    keywords = [each for each in sheet.keywords if each not in ("Transport", (kind or "").title())]
    figures = ((name, sheet.profiles[0].get(key)) for key, name in _CHARACTERISTICS.items())
    found = [*keywords, *_abilities(sheet), *(f"{name} ({value})" for name, value in figures if value is not None)]
    if places := (sheet.raw.get("transport_capacity") or {}).get("capacity"):
        found.append(f"Transport ({places})")
    return _acted_on(found, rules)


def _leading(sheet: UnitView, army: Sequence[tuple[Entry, UnitView | None]]) -> list[str]:
    """A unit that the data set lacks may be one that it can lead."""
    if not (role := sheet.raw.get("attachment_role")):
        return []
    allowed = {each.id for each in dataset().bodyguards_attachable_from(sheet.id)}
    led = dict.fromkeys(entry.name for entry, its in army if not its or its.id in allowed)
    whom = f"May lead ({'/'.join(led)})"
    return [role.title(), *([whom] if led and len(whom) <= _LONGEST_RULE else [])]


def _named_models(sheet: UnitView, entry: Entry) -> int:
    """Counts the models in the lines under the unit that name one of its kinds of model."""
    kinds = [name_key(each["name"]) for each in (dataset().unit_composition_of(sheet.raw) or {}).get("models", ())]
    weapons, count = {name_key(weapon.name) for weapon in sheet.weapons}, 0
    for line in entry.details:
        so_many = re.match(r"(\d+) ?[x\u00d7] ", line)
        name = name_key(re.split(r":| w/| with ", line[so_many.end() if so_many else 0 :])[0])
        if name not in weapons and any(f" {name} " in f" {kind} " or name.endswith(kind) for kind in kinds):
            count += int(so_many[1]) if so_many else 1
    return count


def _count_models(sheet: UnitView, entry: Entry) -> None:
    """Works out the number of models, where the list's layout did not show it."""
    if "models" not in entry.guessed or not (sizes := sheet.model_count):
        return
    by_points = {tier["models"] for tier in sheet.points if tier["cost"] == entry.points}
    named = _named_models(sheet, entry)
    sure = [
        named,
        *(by_points if len(by_points) == 1 else ()),
        *([sizes["min"]] if sizes["min"] == sizes["max"] else ()),
    ]
    if count := next((each for each in sure if sizes["min"] <= each <= sizes["max"]), None):
        entry.models, entry.sources["models"] = count, "datasheet"
        entry.guessed.discard("models")
    else:
        entry.models = max(entry.models, sizes["min"])


def fill_from_datasheets(reading: Reading, rules: RuleSet) -> list[Entry]:
    """Gives the entries that have no datasheet."""
    factions = _factions(reading)
    army = [(entry, _sheet_for(entry, factions)) for entry in reading.entries]
    for entry, sheet in army:
        if not sheet:
            continue
        kind = next((kind for keyword, kind in _TYPES.items() if keyword in sheet.keywords), None)
        own = _rules(sheet, kind, rules)
        if "rules" in entry.guessed and not reading.says_who_leads:  # so far, that it leads was a guess
            entry.rules = [rule for rule in entry.rules if rule != "Leader"]
            own += _leading(sheet, army)
        _count_models(sheet, entry)
        was_a_guess = "rules" in entry.guessed
        entry.fill_from(Profile(kind, _move(sheet), _base(sheet), tuple(own)), "datasheet")
        entry.carries = "Transport" in sheet.keywords if was_a_guess else entry.carries
        entry.add_rules(_acted_on(_ranges(sheet, entry), rules))
    return [entry for entry, sheet in army if not sheet]
