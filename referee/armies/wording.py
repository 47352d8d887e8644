"""Tells a unit's Move from an ability that lets it move."""

import re

from referee.rules.abilities.writing import ability_in

INCHES = r"[\d.]+ ?(?:\"|''|\u201d|\u2033|in|inch|inches)"
_ONLY_A_MOVE = re.compile(rf"moves?[:=]? ?(?:{INCHES}|[\d.]+)\+?", re.I)


def is_an_ability(words: str) -> bool:
    """`Move 6 after shooting` is one. In a list, `Move 6` by itself is the unit's Move."""
    return bool(ability_in(words)) and not _ONLY_A_MOVE.fullmatch(words)
