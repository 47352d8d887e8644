"""Abilities as people write them: in plain words among a unit's rules, or as objects in a match."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from referee.rules.abilities.effects import EFFECTS
from referee.rules.core.ability import AMOUNT, Ability, Ban, Trigger, UseLimit, Waiver
from referee.rules.core.units import Unit
from tabletop.typed import Inches, Typed, Word, plain_word

_INCH_MARKS = re.compile(r"(?<=\d) ?(?:[\"\u201d\u2033]|''|inch(?:es)?\b)")
_PUNCTUATION = re.compile(r"[(),;'\u2019_-]|\.(?!\d)")
_FILLER = {"a", "an", "and", "but", "can", "it", "its", "may", "of", "the", "then", "this", "unit"}
_TIMES = {"once": 1, "twice": 2}
_FIGURE = r"(\d{1,2}(?:\.\d+)?)"


def _limit(found: re.Match[str]) -> dict[str, Any]:
    times, per, army = found.groups()
    period: Any = "battle" if per == "game" else per
    return {"limit": UseLimit(_TIMES.get(times) or int(times[0]), period, "army" if army else "unit")}


_CLAUSES: dict[str, Callable[[re.Match[str]], dict[str, Any]]] = {
    r"before the (?:battle|game|first turn)": lambda _: {"when": "before_battle"},
    r"in (?:its|my|your|the) command phase": lambda _: {"when": "command_phase"},
    r"after (?:it shoots|it has shot|shooting)": lambda _: {"when": "after_shooting"},
    r"(?:when|after) an enemy (?:unit )?(?:ends (?:a|its) move|moves)": lambda _: {"when": "enemy_ends_move"},
    r"(?:when|after) (?:it is |being )?shot(?: at)?|after losing models": lambda _: {"when": "shot_and_lost_models"},
    r"at the end of (?:the|my|your) (?:enemy|opponent)(?: ?s)? turn": lambda _: {"when": "end_of_enemy_turn"},
    rf"within {_FIGURE}": lambda found: {"within": float(found[1])},
    rf"(?:if |ending )?(?:more than|over|beyond) {_FIGURE}(?: away)?(?: from (?:all |the |any )?enem(?:y|ies))?": (
        lambda found: {"beyond": float(found[1])}
    ),
    r"(?:cannot|can t|may not|no) charge": lambda _: {"forbids": ("charge",)},
    r"(once|twice|[1-9] times) (?:per|a|each) (phase|turn|battle|game)( for the (?:whole )?army)?": _limit,
    r"(?:lasts |lasting |for )(?:a|the|one) round": lambda _: {"lasts": "round"},
}


def _plain(text: str) -> str:
    return " ".join(_PUNCTUATION.sub(" ", _INCH_MARKS.sub("", text.casefold()).replace("&", " and ")).split())


def _clauses(text: str) -> dict[str, Any] | None:
    """Reads an ability's conditions. It gives None unless it understands all, since half a rule would mislead."""
    fields: dict[str, Any] = {}
    for pattern, read in _CLAUSES.items():
        if found := re.search(rf"\b(?:{pattern})\b", text):
            fields |= read(found)
            text = text.replace(found[0], " ")
    return fields if set(text.split()) <= _FILLER else None


@lru_cache(4096)
def ability_in(rule: str) -> Ability | None:
    """Reads a rule like `Extra Move (6)`, or `Skulk: move D6 when an enemy ends a move within 9, once per turn`."""
    name, _, words = rule.rpartition(":")
    text = _plain(words)
    for does, effect in EFFECTS.items():
        for pattern, implied in effect.phrases.items():
            found = re.search(rf"(?<!\w)(?:{pattern})\b", text)
            if found and (clauses := _clauses(text.replace(found[0], " "))) is not None:
                return Ability((name or words).strip(), does=does, **{**implied, **found.groupdict(), **clauses})
    return ability_in(rule.replace(":", " ")) if name else None


def _read(rules: Sequence[str]) -> Iterator[tuple[Sequence[str], Ability]]:
    """Rules are listed with commas between, so the clauses of one ability may have been parted from it."""
    for first, rule in enumerate(rules):
        if ability := ability_in(rule):
            last = first + 1
            while last < len(rules) and (more := _clauses(_plain(rules[last]))):
                ability, last = replace(ability, **more), last + 1
            yield rules[first:last], ability


def ability_rules(rules: Sequence[str]) -> set[str]:
    """The rules that are an ability, or part of one."""
    return {rule for written, _ in _read(rules) for rule in written}


def with_its_abilities(unit: Unit, was: Unit | None = None) -> Unit:
    """The unit with the abilities that its rules spell out, and those that it `was` given in any other way."""
    typed_before = [ability for _, ability in _read(was.rules)] if was else []
    given = (ability for ability in (was or unit).abilities if ability not in typed_before)
    return replace(unit, abilities=tuple(dict.fromkeys([*given, *(ability for _, ability in _read(unit.rules))])))


def _an_amount(written: object) -> str:
    if not re.fullmatch(AMOUNT, amount := _plain(str(written))):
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
