"""A unit typed in one line: `10 Tactical Squad, 32mm, move 6, Deep Strike`."""

from __future__ import annotations

import re
from typing import get_args

from pydantic import ValidationError

from calibration.errors import BadInputError
from calibration.files import first_fault
from referee.game.commands import Listed
from referee.rules.units import UnitType

MAX_LINE = 600
_COUNT = re.compile(r"(\d{1,4}) ?[x\u00d7]? (.+)|(.+?) ?(?:[x\u00d7] ?(\d{1,4})|\((\d{1,4})\))", re.IGNORECASE)
_MOVE = re.compile(r"m(?:ove)?:? ?(\d.*)|([\d.]+ ?(?:\"|''|\u201d|\u2033|in|inch|inches))", re.IGNORECASE)
_BASE = re.compile(r"(?:base:? ?)?((?:hull:? ?)?\d[\d. x*\u00d7]*(?:mm)?)(?: base)?", re.IGNORECASE)
_LEAST_BARE_BASE = 25


def read_line(line: str) -> Listed:
    if len(line) > MAX_LINE:
        raise BadInputError(f"A unit's line holds at most {MAX_LINE} characters.")
    # Commas inside brackets belong to the rule.
    first, *parts = (" ".join(part.split()) for part in re.split(r"[,;](?![^(]*\))", line))
    counted = _COUNT.fullmatch(first)
    name, models = (counted[2] or counted[3], counted[1] or counted[4] or counted[5]) if counted else (first, "1")
    unit: dict[str, object] = {"name": name, "models": models, "base": "32"}
    rules = []
    for part in filter(None, parts):
        if part.isdecimal() and int(part) < _LEAST_BARE_BASE:
            raise BadInputError(f'Is {part} the Move or the base? Write {part}" or {part}mm.')
        if move := _MOVE.fullmatch(part):
            unit["move_inches"] = move[1] or move[2]
        elif base := _BASE.fullmatch(part):
            unit["base"] = re.sub(r"(?i)hull:? ?", "hull:", base[1])
        elif (word := part.casefold().removesuffix("s")) in get_args(UnitType):
            unit["type"] = word
        else:
            rules.append(part)
    try:
        return Listed.model_validate(unit | {"rules": rules})
    except ValidationError as error:
        raise BadInputError(f"Cannot read that unit. {first_fault(error)}") from error
