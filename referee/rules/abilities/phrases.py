"""Reads what an ability does, and on what conditions, from the terms of `vocabulary`.

Nothing is read unless every term is understood, since half a rule would mislead.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from referee.rules.core.ability import AMOUNT, UseLimit

Fields = dict[str, Any]  # of an Ability
_TIMES = {"once": 1, "twice": 2}
_FIGURE = r"(\d{1,2}(?:\.\d+)?)"
_AMOUNT = re.compile(rf"(?<!\S){AMOUNT}(?!\S)")
_BARS = {"advance": "advanced", "fall_back": "fell_back"}
_BONUSES = {
    "move": ("add_move", "own_move"),
    "movement": ("add_move", "own_move"),
    "advance": ("add_roll", "own_advance"),
    "charge": ("add_roll", "own_charge"),
}


def _limit(found: re.Match[str]) -> Fields:
    times, per, army = found.groups()
    period: Any = "battle" if per == "game" else per
    return {"limit": UseLimit(_TIMES.get(times) or int(times[0]), period, "army" if army else "unit")}


_CONDITIONS: dict[str, Callable[[re.Match[str]], Fields]] = {
    r"before (?:battle|game|turn_1)(?: starts| begins)?|pre ?(?:game|battle)|after deployment": lambda _: {
        "when": "before_battle"
    },
    r"(?:in |each |every )?command phase": lambda _: {"when": "command_phase"},
    r"(?:when|after) enemy (?:(?:ends|finishes) )?move|react": lambda _: {"when": "enemy_ends_move"},
    r"after shoot": lambda _: {"when": "after_shooting"},
    r"(?:when|after) hurt": lambda _: {"when": "shot_and_lost_models"},
    r"(?:at )?end enemy turn": lambda _: {"when": "end_of_enemy_turn"},
    rf"within {_FIGURE}": lambda found: {"within": float(found[1])},
    rf"(?:when |ending )?(?:beyond {_FIGURE}(?: away)?|{_FIGURE} away)(?: from (?:all |any )?enemy)?": lambda found: {
        "beyond": float(found[1] or found[2])
    },
    r"(?:cannot|no) charge(?: afterwards| after$)?": lambda _: {"forbids": ("charge",)},
    r"(once|twice|[1-9] times) (?:per |each )?(phase|turn|battle|game)( for (?:whole )?army)?": _limit,
    r"(?:lasts|lasting|for) (?:1 )?round": lambda _: {"lasts": "round"},
}

# In these, N stands for the amount, wherever it was written.
_A_BAR = r"(?:advance|fall_back)"
_ANY_BARS = rf"{_A_BAR}(?: (?:or |and )?{_A_BAR})?"
_AND_SHOOTS = r"(?:(?:and |or )?shoot )?"
_CROSSED = r"(?:terrain|enemy(?: models)?|models)"
_ALL_CROSSED = rf"{_CROSSED}(?: (?:and|or) (?:through )?{_CROSSED})?"
_ARRIVES = r"(?:arrive(?: anywhere| deep_strike)?|deep_strike)"
_EFFECTS: dict[str, Fields] = {
    r"N (?:fixed )?advance(?: fixed)?": {"does": "fix_advance", "when": "own_advance"},
    r"assault ramps?|passengers charge after (?:transport )?move|charge after disembark"
    r"|(?:passengers |move (?:and )?)?disembark and charge": {
        "does": "permit",
        "when": "passengers_leave",
        "waives": ("transport_moved",),
    },
    r"assault vehicle|(?:passengers )?disembark after (?:transport )?advance|advance and disembark": {
        "does": "permit",
        "when": "passengers_leave",
        "waives": ("transport_advanced",),
    },
    rf"{_ANY_BARS} {_AND_SHOOTS}and charge|(?:shoot (?:and|or) )?charge {_AND_SHOOTS}(?:after|when) {_ANY_BARS}": {
        "does": "permit",
        "when": "own_charge",
    },
    rf"(?:move|(?:go|pass|walk|step|phase)(?:e?s)?) through {_ALL_CROSSED}|ignores? {_ALL_CROSSED} (?:when|for) move": {
        "does": "pass_through",
        "when": "own_move",
    },
    r"(?:return|back|go(?:es)?|pick up and put)(?: in)? reserve|(?:return|back) deep_strike|upp?y down?y": {
        "does": "to_reserves",
        "when": "end_of_enemy_turn",
    },
    r"N (?:revive(?: models)?|return models|models return)": {"does": "return_models", "when": "command_phase"},
    r"redeploy": {"does": "set_up", "when": "before_battle"},
    r"teleport(?: anywhere)?": {"does": "set_up", "when": "any_time"},
    r"deploy anywhere": {"does": "set_up", "when": "deployment"},
    rf"{_ARRIVES} (?:from reserve )?(?:in |from )?turn_1|turn_1 {_ARRIVES}": {
        "does": "set_up",
        "when": "arriving",
        "waives": ("first_round",),
    },
    rf"{_ARRIVES}|N deep_strike": {"does": "set_up", "when": "arriving"},
    r"enemy cannot fall_back|no fall_back for enemy|stops enemy (?:from )?fall_back": {
        "does": "hinder",
        "when": "enemy_falls_back",
        "forbids": ("fall_back",),
    },
    r"enemy (?:test (?:when )?fall_back|fall_back test)": {"does": "hinder", "when": "enemy_falls_back"},
    r"N (?:surge(?: move)?(?: towards)?|move towards)": {"does": "surge", "when": "shot_and_lost_models"},
    r"N (?:(?:move |jump )?shoot (?:and )?(?:move|jump|scoot|fade))": {"does": "move", "when": "after_shooting"},
    r"N (?:(?:extra|free) )?move": {"does": "move", "when": "any_time"},
    r"extra move": {"does": "move", "when": "any_time", "amount": "6"},
}
_MOVES = ("move", "surge")
# A condition on any other effect would not be heeded, so such words are refused.
_HEEDED_BY = {
    "when": (*_MOVES, "set_up", "to_reserves", "return_models"),
    "within": (*_MOVES, "hinder"),
    "beyond": (*_MOVES, "set_up", "to_reserves", "return_models"),
}


def conditions_in(terms: str) -> tuple[Fields, str]:
    """The conditions, and the terms that are left. One that contradicts another is left, so nothing will be read."""
    fields: Fields = {}
    for pattern, read in _CONDITIONS.items():
        for found in re.finditer(rf"(?<!\S)(?:and )?(?:{pattern})(?!\S)", terms):
            if all(fields.get(name, value) == value for name, value in read(found).items()):
                fields |= read(found)
                terms = " ".join(terms.replace(found[0], " ", 1).split())
    return fields, terms.removeprefix("and ")


def _bonuses(terms: str, amount: str) -> list[Fields]:
    """One bonus may be to several things: `+1 to advance and charge`."""
    thing = r"(?:move(?:ment)?|advance(?: move)?|charge(?: move)?)"
    things = rf"{thing}(?: (?:or )?{thing})*(?: and {thing})?"
    forms = rf"plus N {things}|{things} plus N|plus {things} N|(?:N extra|extra N) movement|move N (?:fu|fa)rther"
    if not re.fullmatch(forms, terms):
        return []
    named = dict.fromkeys(_BONUSES[each.split()[0]] for each in re.findall(rf"{thing}\b", terms))
    return [{"does": does, "when": when, "amount": amount} for does, when in named]


def _waived(does: str, words: list[str]) -> tuple[str, ...]:
    if does == "permit":
        return tuple(bar for word, bar in _BARS.items() if word in words)
    return tuple(each for each, said in (("models", {"models", "enemy"}), ("terrain", {"terrain"})) if said & {*words})


def _effect(terms: str, is_conditional: bool) -> list[Fields]:
    amounts = _AMOUNT.findall(terms)
    if len(amounts) > 1:
        return []
    terms = _AMOUNT.sub("N", terms)
    if amounts and (bonuses := _bonuses(terms, amounts[0])):
        return bonuses
    if terms in ("N move", "extra N move", "N extra move") and not is_conditional:
        return []  # as likely the unit's own Move, or a bonus to it
    if terms == "N" and is_conditional:  # as in `reactive D6`
        terms = "move N"
    words = [word for word in terms.split() if word != "N"]
    shape = " ".join(["N", *words] if amounts else words)
    implied = next((fields for pattern, fields in _EFFECTS.items() if re.fullmatch(pattern, shape)), None)
    if not implied:
        return []
    if shape == "N advance" and not re.fullmatch("[1-6]", amounts[0]):
        return []  # the usual roll, or the whole distance
    if implied["does"] in ("permit", "pass_through"):
        return [{"waives": _waived(implied["does"], words), **implied}]
    if amounts and implied["does"] == "set_up":
        return [] if "d" in amounts[0] else [{**implied, "beyond": float(amounts[0])}]
    return [{**implied, "amount": amounts[0]} if amounts else implied]


def _effects(terms: str, is_conditional: bool) -> list[Fields]:
    """One effect, or two with `and` between."""
    if whole := _effect(terms, is_conditional):
        return whole
    for joint in re.finditer(" and ", terms):
        first, second = _effect(terms[: joint.start()], False), _effect(terms[joint.end() :], False)
        if first and second:
            return first + second
    return []


def _under(conditions: Fields, effect: Fields) -> Fields | None:
    does, conditions = effect["does"], dict(conditions)
    if conditions.get("when") == "command_phase" and does not in _HEEDED_BY["when"]:
        del conditions["when"]  # that is when it is declared, and not when it is used
    unheeded = {name for name, heeding in _HEEDED_BY.items() if name in conditions and does not in heeding}
    if unheeded - ({"within"} if conditions.get("when") == "enemy_ends_move" else set()):  # which is part of that
        return None
    if does == "hinder" and "forbids" in conditions:
        return None
    return effect | conditions


def read(terms: str) -> list[Fields]:
    """The fields of each ability that the terms give."""
    if terms == "teleport":
        return []  # as likely a way to arrive
    conditions, rest = conditions_in(terms)
    abilities = [_under(conditions, effect) for effect in _effects(rest, "when" in conditions)]
    return [each for each in abilities if each] if all(abilities) else []
