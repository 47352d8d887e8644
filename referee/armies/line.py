"""A unit typed in one line: `10 Tactical Squad, 32mm, move 6, Deep Strike`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import get_args

from pydantic import ValidationError

from referee.armies.figures import ArmyUnit
from referee.armies.filling import fill_in
from referee.armies.guesses import LARGE, SMALL, Entry, Reading
from referee.armies.known import KnownUnits
from referee.armies.wording import INCHES, continuing_an_ability, is_an_ability
from referee.rules.core.units import UnitType
from referee.rules.systems.catalogue import RuleSet
from tabletop.errors import BadInputError
from tabletop.typed import plain_fault

MAX_LINE = 600
_LEAST_BARE_BASE = 25  # mm; a smaller figure by itself is as likely a Move
MOST_IN_BRACKETS = 30  # models; builders put points there, and few units cost less

# A comma is a decimal point in `28,5mm` and `move 6,5`, and inside brackets it belongs to the rule.
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d ?mm)|(?<=[ m:]\d),(?=5(?![\d.]|\s*(?:\"|in|x|model)))", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;](?![^(]*\))")
_COLUMN = re.compile(r"[\t|]")  # in a row of a spreadsheet or a table
_BULLET = re.compile(r"^\s*(?:[\u2022\u00b7*\u2013-]|\d{1,2}[.)])\s+")
_POINTS = re.compile(r"[(\[]?\b([1-9],\d{3}|\d{1,4}) ?(?:pts?|points?)\b[)\]]?", re.IGNORECASE)
_COUNT_FIRST = re.compile(r"[x\u00d7]?(?P<models>\d{1,4})(?: ?[x\u00d7]? |[x\u00d7])(?P<name>.+)", re.IGNORECASE)
_SEVERAL_UNITS = re.compile(r"(\d) ?[x\u00d7] ?(\d+ .+)", re.IGNORECASE)
_COUNT_LAST = re.compile(r"(?P<name>.+?)(?: x| ?\u00d7| ?\((?=\d+ models?\))) ?(?P<models>\d{1,4})( models?\))?", re.I)
_IN_BRACKETS = re.compile(r"(?P<name>.+?) ?\((?P<models>\d{1,4})\)")
_MODELS = re.compile(
    r"(\d{1,4}) ?(?:models?|miniatures?|stands?|strong|[x\u00d7])|(?:[x\u00d7]|models:?) ?(\d{1,4})", re.I
)
_MOVE = re.compile(
    rf"(?:m|mv|moves?|movement)[:=]? ?(\d[^a-z]*[a-z]*\W*)|({INCHES})(?: move(?:ment)?)?|([\d.]+) move(?:ment)?", re.I
)
_BASE_WORDS = re.compile(r"\b(?:on|round|oval|bases?)\b:?", re.IGNORECASE)
_BASE = re.compile(r"(hull:? ?)?(\d(?:[\d. x*\u00d7]|by|mm|cm)*)( hull)?", re.IGNORECASE)
# A figure that its unit or a word marks as one, so that it needs no comma before it.
_MARKED = re.compile(
    rf"""(?: (?:m|mv|moves?|movement)[:=]?\ ?{INCHES.replace(" ", "[ ]")} (?:\ move)?
           | (?:mv|moves?|movement)[:=]?\ ?[\d.]+ | m[:=]?\ ?\d\d?$
           | {INCHES.replace(" ", "[ ]")} (?:\ move(?:ment)?)?
           | (?:on\ )?(?:hull:?\ ?)? (?:\d{{2,3}}\ ?[x\u00d7]\ ?\d{{2,3}}(?:\ ?mm)? | [\d.]+\ ?mm)
             (?:\ (?:hull|round|oval|bases?))*
           | \d{{1,4}}\ ?models?
         )(?![\w+])""",
    re.IGNORECASE | re.VERBOSE,
)
_WORD_START = re.compile(r"(?<=[ (])")
_BETWEEN = " :/-\u2013\u2014"  # what people put between figures, besides commas
_TYPES: dict[str, UnitType] = {kind: kind for kind in get_args(UnitType)} | {
    "tank": "vehicle",
    "jump troop": "jump",
    "jump infantry": "jump",
    "biker": "bike",
    "jet bike": "jetbike",
    "dreadnought": "walker",
    "mounted": "cavalry",
    "monstrous creature": "monster",
}


def _name_and_count(text: str) -> dict[str, object]:
    if several := _SEVERAL_UNITS.fullmatch(text):
        raise BadInputError(f"Is that {several[1]} units? Then write {several[2]} once for each.")
    if counted := _COUNT_FIRST.fullmatch(text) or _COUNT_LAST.fullmatch(text):
        return dict(counted.groupdict())
    if not (counted := _IN_BRACKETS.fullmatch(text)):
        return {"name": text}
    if int(figure := counted["models"]) > MOST_IN_BRACKETS:
        raise BadInputError(f"Is {figure} its points or its models? Write {figure} points, or {figure} models.")
    return dict(counted.groupdict())


def parts_of(line: str) -> list[str]:
    return [" ".join(part.split()) for part in _SEPARATOR.split(line)]


def _peeled(text: str) -> list[str]:
    """Parts `32mm move 6 Deep Strike` into its figures, and the words that are left."""
    parts = []
    while (text := text.strip(_BETWEEN)) and not is_an_ability(text) and (figure := _MARKED.match(text)):
        parts.append(figure[0])
        text = text[figure.end() :]
    return [*parts, text] if text else parts


def _name_and_parts(line: str) -> list[str]:
    """The name ends at a comma, or at the first figure. After that, a part with any words in it is one rule."""
    first, *later = parts_of(_COLUMN.sub(";", _BULLET.sub("", line).strip(" \t|").removesuffix(".")))
    starts = (found.start() for found in _WORD_START.finditer(first))
    parts = [first]
    if start := next((at for at in starts if _MARKED.match(first, at)), 0):
        name, rest = first[:start], first[start:]
        inside = rest.replace(")", ",", 1) if name.endswith("(") else rest
        parts = [name.rstrip(_BETWEEN + "("), *(piece for part in parts_of(inside) for piece in _peeled(part))]
    for part in filter(None, later):
        figures = _peeled(part)
        parts += figures if all(map(_MARKED.fullmatch, figures)) else [part]
    return parts


def _figure(part: str) -> tuple[str, str] | None:
    """The field that this part of the line gives, with its value, unless it is a rule."""
    if is_an_ability(part):
        return None
    if part.isdecimal() and int(part) < _LEAST_BARE_BASE:
        raise BadInputError(f'Is {part} its Move or its models? Write {part}" or {part} models.')
    if models := _MODELS.fullmatch(part):
        return "models", models[1] or models[2]
    if move := _MOVE.fullmatch(part):
        return "move_inches", move[1] or move[2] or move[3]
    if base := _BASE.fullmatch(_BASE_WORDS.sub("", part).strip()):
        return "base", f"hull:{base[2]}" if base[1] or base[3] else base[2]
    kind = _TYPES.get(part.casefold().removesuffix("s"))
    return ("type", kind) if kind else None


def read_unit(fields: Mapping[str, object]) -> ArmyUnit:
    try:
        return ArmyUnit.model_validate(fields)
    except ValidationError as error:
        raise BadInputError(plain_fault(error.errors()[0])) from error


def read_typed(line: str) -> ArmyUnit:
    if len(line) > MAX_LINE:
        raise BadInputError(f"A unit's line holds at most {MAX_LINE} characters.")
    points = [f"Points ({found[1].replace(',', '')})"] if (found := _POINTS.search(line)) else []
    line = _DECIMAL_COMMA.sub(".", _POINTS.sub("", line, count=1))
    first, *parts = _name_and_parts(line)
    unit, rules = _name_and_count(first), []
    continuing = continuing_an_ability(parts)
    # A bare figure comes last, since it is whichever the line still lacks.
    for place, part in sorted(enumerate(parts), key=lambda each: each[1].isdecimal()):
        if part.isdecimal() and "models" not in unit and unit.keys() >= {"base", "move_inches"}:
            unit["models"] = part
        elif place in continuing or not (figure := _figure(part)):
            rules.append(part)
        elif unit.setdefault(*figure) != figure[1]:
            raise BadInputError(f"The line says both {unit[figure[0]]} and {part}. Leave one out.")
    if "+" in (move := str(unit.get("move_inches"))):  # the least that it must fly, with no most
        unit["move_inches"], rules = move.replace("+", ""), list(dict.fromkeys([*rules, "Aircraft"]))
    guessed = [figure for figure in ("base", "type") if figure not in unit]
    _, usual_base = LARGE.figures[_TYPES[str(unit.get("type", "infantry"))]]
    return read_unit({"models": 1, "base": usual_base, **unit, "rules": rules + points, "guessed": guessed})


def as_entry(unit: ArmyUnit) -> Entry:
    base = None if "base" in unit.guessed else unit.base
    kind = None if "type" in unit.guessed else unit.type
    return Entry(unit.name, unit.models, kind, unit.move_inches, base, [*unit.rules], guessed={"rules"})


def read_line(line: str, rules: RuleSet | None = None, known: KnownUnits | None = None) -> ArmyUnit:
    """What the line leaves out is filled in, if that game has a unit of its name."""
    unit = read_typed(line)
    reading = Reading("", [entry := as_entry(unit)], SMALL if rules == "li" else LARGE)
    if rules:
        fill_in(reading, rules, known)
    if not entry.sources:
        return unit
    entry.guessed.discard("rules")
    return entry.completed(reading.scale, "typed")
