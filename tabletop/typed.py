"""Fields as people type them: any letter case, stray spaces, and lengths with or without a unit."""

from __future__ import annotations

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import ErrorDetails

from tabletop.shapes import in_inches, parse_length


def plain_word(text: object) -> object:
    """`First Fire` and `first_fire` are the same word."""
    return "_".join(text.lower().replace("-", " ").split()) if isinstance(text, str) else text


def _signed_length(text: str, default_unit: str) -> float:
    size = text.strip().removeprefix("-")
    return parse_length(size, default_unit) * (1 if size == text.strip() else -1)


Word = Annotated[str, BeforeValidator(plain_word), Field(min_length=1, max_length=40)]
Millimetres = Annotated[
    float,
    BeforeValidator(lambda value: _signed_length(value, "mm") if isinstance(value, str) else value),
    Field(ge=-25_000, le=25_000),
]
Height = Annotated[Millimetres, Field(ge=0, le=500)]
Floors = Annotated[tuple[Height, ...], Field(max_length=10)]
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
    """In our own words: the library's are for programmers."""
    if template := _FAULTS.get(fault["type"]):
        return template.format_map(fault.get("ctx", {})).rstrip(".")
    wanted = _WANTED.get(fault["type"].partition("_")[0])
    return f"it must be {wanted}" if wanted else "it cannot be read"


def plain_fault(fault: ErrorDetails) -> str:
    """Names the field as a form would."""
    field = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), "That")
    return f"{field.removesuffix('_inches').replace('_', ' ').capitalize()}: {plain_cause(fault)}."
