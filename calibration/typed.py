"""Fields as people type them: any letter case, stray spaces, and lengths with or without a unit."""

from __future__ import annotations

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from calibration.shapes import in_inches, parse_length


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
