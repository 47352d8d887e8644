"""Abilities as people write them: in plain words among a unit's rules, or as objects in a match."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from referee.rules.abilities import phrases
from referee.rules.abilities.effects import EFFECTS
from referee.rules.abilities.vocabulary import plain, terms
from referee.rules.core.ability import AMOUNT, Ability, Ban, Trigger, UseLimit, Waiver
from referee.rules.core.units import Unit, name_and_value, rule_key
from tabletop.typed import Inches, Typed, Word, plain_word

_NAMED = re.compile(r"(.+)(?::| [-\u2013\u2014] )(.+)")
_NOT_A_NAME = ("enemy", "no", "not", "cannot")
_NAMED_SURGE = re.compile(r"(?!(?:no|not|cannot|enemy|stops|minus|plus) )[a-z]+ (surge (?:move )?\d?d6.*)")
_OPENING_A_CLAUSE = re.compile(r"(?:when|after|before|at|in|each|every|once|twice) ")
_OPENING_A_LIST = ("advance", "fall_back", "move")  # as in `advance, shoot and charge`
_OPENING_A_BONUS_LIST = re.compile(r"\d to \w+$")  # as in `+1 to move, advance and charge`
_OWN_RULES = ("Deep Strike", "Scouts", "Infiltrate", "Infiltrators")  # which the games act on by name
_MOST_PARTS = 5  # that commas may have cut one ability into


def _is_an_own_rule(rule: str) -> bool:
    name, value = name_and_value(rule)
    return rule_key(name) in map(rule_key, _OWN_RULES) and not re.search("[a-z]", plain(value))


@lru_cache(4096)
def as_the_books_have_it(rule: str) -> str:
    """`can deepstrike` gives `Deep Strike`, and `6" scout move` gives `Scouts (6)`. Other words stay as they are."""
    if _is_an_own_rule(rule):
        return rule
    said = terms(rule)
    if scouts := re.fullmatch(r"(\d+) scout(?: move)?|scout(?: move)?(?: (\d+))?", said):
        return f"Scouts ({scouts[1] or scouts[2]})" if any(scouts.groups()) else "Scouts"
    return {"deep_strike": "Deep Strike", "infiltrate": "Infiltrate"}.get(said, rule)


@lru_cache(4096)
def _is_all_conditions(words: str) -> bool:
    conditions, rest = phrases.conditions_in(terms(words))
    return bool(conditions) and not rest


def _fields(words: str) -> list[phrases.Fields]:
    # `+1 Move and can charge after advancing` is two things, and no bonus to both.
    halves = re.split(r"(?:\band|&) (?:can|may) ", words, maxsplit=1, flags=re.IGNORECASE)
    apart = [phrases.read(terms(half)) for half in halves]
    if all(apart):
        return [fields for half in apart for fields in half]
    surge = _NAMED_SURGE.fullmatch(said := terms(words))
    return phrases.read(said) or (phrases.read(surge[1]) if surge else [])


@lru_cache(4096)
def abilities_in(rule: str) -> tuple[Ability, ...]:
    """Reads a rule like `+1 to advance and charge`, or `Skulk: move D6 when an enemy ends a move, once per turn`."""
    if _is_an_own_rule(as_the_books_have_it(rule)):
        return ()
    name, found = rule.strip(), []
    if named := _NAMED.fullmatch(name):
        if terms(named[1]) in _NOT_A_NAME:
            return ()
        found = (_is_all_conditions(named[1]) and _fields(rule)) or _fields(named[2])
        name = named[1].strip() if found else name
    found = found or _fields(rule)
    abilities = [Ability(name, **fields) for fields in found]
    if len(abilities) > 1:  # uses are counted by name, and one use gives them all
        return tuple(replace(a, name=f"{name} ({a.when.removeprefix('own_')})") if a.limit else a for a in abilities)
    return tuple(abilities)


def leads_in(rule: str) -> bool:
    """Whether the words need what follows their comma, as `after shooting` does."""
    return terms(rule) in _OPENING_A_LIST or bool(_OPENING_A_CLAUSE.match(terms(rule)) and _is_all_conditions(rule))


def _one_at_the_start(rules: Sequence[str]) -> tuple[int, tuple[Ability, ...]]:
    """How many of the rules make up the first one's abilities, and those."""
    main = next((n for n, rule in enumerate(rules) if not leads_in(rule)), len(rules))
    if not (abilities := main < len(rules) and abilities_in(", ".join(rules[: main + 1]))):
        return 1, ()
    count, name = main + 1, abilities[0].name
    is_a_list = bool(_OPENING_A_BONUS_LIST.search(plain(rules[main])))
    while count < len(rules) and (longer := abilities_in(", ".join(rules[: count + 1]))):
        if not (_is_all_conditions(rules[count]) or (is_a_list and len(longer) > len(abilities))):
            break
        count, abilities = count + 1, longer if len(longer) > 1 else (replace(longer[0], name=name),)
    return count, abilities


def written_abilities(rules: Sequence[str]) -> Iterator[tuple[range, tuple[Ability, ...]]]:
    """Rules are listed with commas between, so one ability may lie in several. Gives its places in the list."""
    first = 0
    while first < len(rules):
        count, abilities = _one_at_the_start(rules[first : first + _MOST_PARTS])
        if abilities:
            yield range(first, first + count), abilities
        first += count


def ability_rules(rules: Sequence[str]) -> set[str]:
    """The rules that are an ability, or part of one."""
    return {rules[place] for places, _ in written_abilities(rules) for place in places}


def _typed(unit: Unit) -> list[Ability]:
    return [ability for _, abilities in written_abilities(unit.rules) for ability in abilities]


def with_its_abilities(unit: Unit, was: Unit | None = None) -> Unit:
    """The unit with the abilities that its rules spell out, and those that it `was` given in any other way."""
    typed_before = _typed(was) if was else []
    given = (ability for ability in (was or unit).abilities if ability not in typed_before)
    rules = tuple(map(as_the_books_have_it, unit.rules))
    return replace(unit, rules=rules, abilities=tuple(dict.fromkeys([*given, *_typed(unit)])))


def _an_amount(written: object) -> str:
    if not re.fullmatch(AMOUNT, amount := plain(str(written))):
        raise ValueError('An amount is a number, or dice such as "D3+3"')
    return amount


def _an_effect(does: str) -> str:
    if does not in EFFECTS:
        raise ValueError(f"{does!r} is nothing that an ability does. Use one of: {', '.join(EFFECTS)}")
    return does


_PLAIN = BeforeValidator(plain_word)
_Distance = Annotated[Inches, Field(ge=0, le=120)]


class _WrittenLimit(Typed):
    times: Annotated[int, Field(ge=1)] = 1
    per: Annotated[Literal["phase", "turn", "battle"], _PLAIN] = "turn"
    by: Annotated[Literal["unit", "army"], _PLAIN] = "unit"


class WrittenAbility(Typed):
    name: Annotated[str, Field(min_length=1, max_length=60)]
    when: Annotated[Trigger, _PLAIN]
    does: Annotated[Word, AfterValidator(_an_effect)]
    amount: Annotated[str, BeforeValidator(_an_amount)] = ""
    within: _Distance | None = None
    beyond: _Distance | None = None
    waives: tuple[Annotated[Waiver, _PLAIN], ...] = ()
    forbids: tuple[Annotated[Ban, _PLAIN], ...] = ()
    limit: _WrittenLimit | None = None
    lasts: Annotated[Literal["", "round"], _PLAIN] = ""

    @property
    def ability(self) -> Ability:
        return Ability(**{**dict(self), "limit": self.limit and UseLimit(**dict(self.limit))})
