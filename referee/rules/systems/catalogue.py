"""The games that are refereed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from referee.rules.abilities.writing import ability_rules
from referee.rules.core.units import Unit, name_and_value, rule_key
from referee.rules.core.zones import INFILTRATING
from referee.rules.movement.transports import TRANSPORTS
from referee.rules.sight.answers import RANGE
from referee.rules.system import System
from referee.rules.systems.li.system import LI
from referee.rules.systems.oa.system import OA
from referee.rules.systems.w3.system import W3
from referee.rules.systems.w7.system import W7
from referee.rules.systems.w10_w11.system import W10, W11

RuleSet = Literal["li", "w7", "oa", "w3", "w10", "w11"]
SYSTEMS: dict[RuleSet, System] = {"li": LI, "oa": OA, "w3": W3, "w7": W7, "w10": W10, "w11": W11}
USUAL: RuleSet = "li"

_RULE_NAMES = {
    "GEN-1": "Measuring",
    "GEN-2": "Movement",
    "GEN-3": "The scatter die",
    "GEN-4": "Re-rolls and roll-offs",
    "GEN-5": "Base sizes",
    **{rule: name for system in SYSTEMS.values() for rule, name in system.rule_names.items()},
}
# Besides each game's own: what a roll may ask for, and what any unit may have.
_SHARED_RULES = (
    *("Cool", "Initiative", "Leadership", "Morale", "Objective Control", "Points", "Save", "Toughness", "Wounds"),
    *TRANSPORTS,
    *INFILTRATING,
    "May lead",
    RANGE,
)


def rule_name(rule: str) -> str:
    """What players call it. An id that is no rule's, as in a house rule or an old game, stands for itself."""
    return _RULE_NAMES.get(rule, rule)


def unknown_ids(rules: Iterable[str]) -> list[str]:
    return [rule for rule in rules if rule not in _RULE_NAMES]


def unknown_rules(units: Iterable[Unit], system: System) -> list[str]:
    """The units' special rules that the game does not act on."""
    known = {rule_key(rule) for rule in (*_SHARED_RULES, *system.special_rules)}
    names = (name_and_value(rule)[0] for unit in units for rule in unit.rules if rule not in ability_rules(unit.rules))
    return [name for name in dict.fromkeys(names) if rule_key(name) not in known]
