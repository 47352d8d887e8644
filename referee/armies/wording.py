"""Tells a unit's Move from an ability that lets it move."""

import re
from collections.abc import Sequence

from referee.rules.abilities.vocabulary import terms
from referee.rules.abilities.writing import abilities_in, as_the_books_have_it, leads_in, written_abilities

INCHES = r"[\d.]+ ?(?:\"|''|\u201d|\u2033|in|inch|inches)"
_ONLY_A_MOVE = re.compile(rf"moves?[:=]? ?(?:{INCHES}|[\d.]+)\+?", re.I)


def is_an_ability(words: str) -> bool:
    """`Move 6 after shooting` is one. In a list, `Move 6` by itself is the unit's Move."""
    return bool(abilities_in(words)) and not _ONLY_A_MOVE.fullmatch(words)


def continuing_an_ability(parts: Sequence[str]) -> set[int]:
    """The places of the parts that go on from the one before, as in `when shot, move 6`."""
    words = [
        "" if _ONLY_A_MOVE.fullmatch(part) and not leads_in(before) else part
        for before, part in zip(["", *parts], parts, strict=False)
    ]
    return {place for places, _ in written_abilities(words) for place in places[1:]}


def is_a_way_to_set_up(words: str) -> bool:
    """Whether they say Deep Strike, Infiltrate or Scouts. `Infiltrators` and `Scouts (5)` may as well be models."""
    rule = as_the_books_have_it(words)
    is_scouting = re.fullmatch(r"scout \d+", terms(rule)) and re.search(INCHES, words)
    return bool(is_scouting) or terms(rule) == "deep_strike" or rule.casefold() == "infiltrate"
