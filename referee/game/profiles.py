"""A unit's profile as players and army lists give it, with the limits on each figure."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from referee.game.message import Message
from referee.rules.core.units import MAX_MODELS_IN_UNIT, MAX_RULES, MAX_UNITS, UnitType
from tabletop.shapes import Base
from tabletop.typed import Inches

MOST_MOVE_INCHES = 120
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]
Rule = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]  # or an ability


class Profile(Message):
    name: Name
    type: UnitType = "infantry"
    move_inches: Annotated[Inches, Field(ge=0, le=MOST_MOVE_INCHES)] | None = None
    rules: Annotated[tuple[Rule, ...], Field(max_length=MAX_RULES)] = ()


Guess = Literal["models", "type", "move_inches", "base", "rules"]
# As the camera saw it in an earlier game: three levels of each of three colours.
KnownPaint = Annotated[
    tuple[Annotated[int, Field(ge=0, le=400)], ...], Field(max_length=9, exclude_if=lambda paint: not paint)
]


class Listed(Profile):
    """A unit in an army list. `guessed` names the fields that the list did not give, and no player has confirmed."""

    models: Annotated[int, Field(ge=1, le=MAX_MODELS_IN_UNIT)]
    base: Base
    guessed: Annotated[tuple[Guess, ...], Field(max_length=5)] = ()
    paint: KnownPaint = ()


ListedUnits = Annotated[tuple[Listed, ...], Field(min_length=1, max_length=MAX_UNITS)]
