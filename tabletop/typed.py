"""Fields as people type them: any letter case, stray spaces, and lengths with or without a unit."""

from __future__ import annotations

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import ErrorDetails

from tabletop.shapes import in_inches, parse_length

_MOST_HEIGHT_MM = 500  # of terrain
# Not the space in `3 1/2` or `79 mm`, nor the comma in `7,5`.
_BETWEEN_LENGTHS = re.compile(r"[;&]|\band\b|,(?!\d(?!\d))|(?<!\s)\s++(?=\d)(?!\d+/)", re.IGNORECASE)
_LAST_UNIT = re.compile(r"(?<=\d)\s*+[^\d\s.,/]\D*$")


def plain_word(text: object) -> object:
    """`First Fire` and `first_fire` are the same word."""
    return "_".join(text.lower().replace("-", " ").split()) if isinstance(text, str) else text


def _signed_length(text: str, default_unit: str) -> float:
    size = text.strip().removeprefix("-")
    return parse_length(size, default_unit) * (1 if size == text.strip() else -1)


def parse_length_near(text: str, expected_mm: float) -> tuple[float, str | None]:
    """Gives millimetres, and the unit assumed for a bare figure: the one that comes nearest to what is expected.

    Units differ by 2.54 times or more, so a wrong measurement is not hidden by the choice."""
    readings = {unit: parse_length(text, unit) for unit in ("mm", "cm", "in", "ft", "m")}
    if readings["mm"] == readings["m"]:
        return readings["mm"], None
    unit = min(readings, key=lambda each: abs(readings[each] - expected_mm) / (readings[each] + expected_mm))
    return readings[unit], unit


def _in_millimetres(value: object) -> object:
    return _signed_length(value, "mm") if isinstance(value, str) else value


def _is_a_height(mm: float) -> float:
    if not 0 <= mm <= _MOST_HEIGHT_MM:
        raise ValueError(f"that is {mm:g} mm, and it must be from 0 to {_MOST_HEIGHT_MM} mm")
    return mm


def _lengths_in(text: str) -> list[float]:
    """A unit at the end covers the bare figures before it, as in `3, 6"`."""
    parts = [part for part in _BETWEEN_LENGTHS.split(text.strip()) if part.strip()]
    unit = next((found[0] for part in parts[-1:] if (found := _LAST_UNIT.search(part))), "")
    return [_signed_length(part if _LAST_UNIT.search(part) else part + unit, "mm") for part in parts]


def _each_length(given: object) -> object:
    """Several may be typed together, as in `79 155` or `3" and 6"`."""
    items = [given] if isinstance(given, str | int | float) else given
    if not isinstance(items, list | tuple):
        return given
    return tuple(length for item in items for length in (_lengths_in(item) if isinstance(item, str) else [item]))


Word = Annotated[str, BeforeValidator(plain_word), Field(min_length=1, max_length=40)]
Millimetres = Annotated[float, BeforeValidator(_in_millimetres), Field(ge=-25_000, le=25_000)]
Height = Annotated[float, BeforeValidator(_in_millimetres), AfterValidator(_is_a_height)]
Floors = Annotated[tuple[Height, ...], Field(max_length=10), BeforeValidator(_each_length)]
Inches = Annotated[
    float,
    BeforeValidator(
        lambda value: round(in_inches(_signed_length(value, "in")), 9) if isinstance(value, str) else value
    ),
    Field(ge=-1000, le=1000),
]


class Typed(BaseModel):
    """An object in a file that a person may have written."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _plain_keys(cls, given: object) -> object:
        return {plain_word(key): value for key, value in given.items()} if isinstance(given, dict) else given


# By pydantic's name for the fault. The braces take its limits.
_FAULTS = {
    "missing": "it is missing",
    "extra_forbidden": "there is no such field",
    "too_short": "give at least {min_length}",
    "too_long": "give at most {max_length}",
    "string_too_short": "it is empty",
    "string_too_long": "use at most {max_length} letters",
    "greater_than": "it must be over {gt:g}",
    "greater_than_equal": "it must be {ge:g} or more",
    "less_than": "it must be under {lt:g}",
    "less_than_equal": "it must be {le:g} or less",
    "literal_error": "it must be {expected}",
    "union_tag_invalid": "{tag} is not known",
    "json_invalid": "it is not valid JSON ({error})",
    "value_error": "{error}",
}
_WANTED = {  # by the first word of that name
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "string": "text",
    "list": "a list",
    "tuple": "a list",
    "dict": "a set of named fields",
    "model": "a set of named fields",
    "dataclass": "a set of named fields",
}


def plain_cause(fault: ErrorDetails) -> str:
    """Says what is wrong in our own words, since the library's are for programmers."""
    if template := _FAULTS.get(fault["type"]):
        return template.format_map(fault.get("ctx", {})).rstrip(".")
    wanted = _WANTED.get(fault["type"].partition("_")[0])
    return f"it must be {wanted}" if wanted else "it cannot be read"


def plain_fault(fault: ErrorDetails) -> str:
    """Names the field as a form would."""
    field = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), "That")
    return f"{field.removesuffix('_inches').replace('_', ' ').capitalize()}: {plain_cause(fault)}."
