"""The games that are refereed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from referee.rules.abilities.writing import ability_rules
from referee.rules.core.units import Unit, name_and_value, rule_key
from referee.rules.movement.transports import TRANSPORTS
from referee.rules.system import System
from referee.rules.systems.li.system import LI
from referee.rules.systems.oa.system import OA
from referee.rules.systems.w3.system import W3
from referee.rules.systems.w7.system import W7
from referee.rules.systems.w10_w11.system import W10, W11

RuleSet = Literal["li", "w7", "oa", "w3", "w10", "w11"]
SYSTEMS: dict[RuleSet, System] = {"li": LI, "oa": OA, "w3": W3, "w7": W7, "w10": W10, "w11": W11}
USUAL: RuleSet = "li"

_SHARED_ROWS = {"GEN": 5}
# Besides each game's own: what a roll may ask for, and what any unit may have.
_SHARED_RULES = (
    *("Cool", "Initiative", "Leadership", "Morale", "Objective Control", "Points", "Save", "Toughness", "Wounds"),
    *TRANSPORTS,
)


def unknown_ids(rules: Iterable[str]) -> list[str]:
    rows = _SHARED_ROWS | {prefix: count for system in SYSTEMS.values() for prefix, count in system.rows.items()}
    parts = ((rule, *rule.rpartition("-")[::2]) for rule in rules)
    return [rule for rule, prefix, number in parts if not 0 < int(number) <= rows.get(prefix, 0)]


def unknown_rules(units: Iterable[Unit], system: System) -> list[str]:
    """The special rules that it does not act on."""
    known = {rule_key(rule) for rule in (*_SHARED_RULES, *system.special_rules)}
    names = (name_and_value(rule)[0] for unit in units for rule in unit.rules if rule not in ability_rules(unit.rules))
    return [name for name in dict.fromkeys(names) if rule_key(name) not in known]
