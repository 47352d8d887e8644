"""The pieces file: what players say of each piece, or what the survey measured."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import shapely
from pydantic import AfterValidator, Field, model_validator

from calibration.plain_files import read_json
from tabletop.shapes import Point
from tabletop.typed import Floors, Height, Millimetres, Typed, Word

MAX_PIECES = 200
MAX_CORNERS = 200
MAX_PARTS = 24  # of each sort, in one piece
USUAL_PLATE_MM = 3  # MDF or plasticard
OUTLINE_ERROR_MM = 5  # where nothing better is known


def _encloses_ground(corners: tuple[Point, ...]) -> tuple[Point, ...]:
    if corners and (len(corners) < 3 or not shapely.Polygon(corners).is_valid):
        raise ValueError("it must go once around, by three corners or more, and not cross itself")
    return corners


Byte = Annotated[int, Field(ge=0, le=255)]
Place = tuple[Millimetres, Millimetres]
Outline = Annotated[tuple[Place, ...], Field(max_length=MAX_CORNERS), AfterValidator(_encloses_ground)]


class Level(Typed):
    """A level shape above the table."""

    height: Height
    outline: Annotated[Outline, Field(min_length=3)]


class MeasuredWall(Typed):
    """`tops` are its heights in equal stretches, from its first end to its second."""

    ends: tuple[Place, Place]
    tops: Annotated[tuple[Height, ...], Field(min_length=1, max_length=MAX_CORNERS)]


class PieceNote(Typed):
    """`floors` are the heights of any further surfaces that models stand on.

    A note with an `outline` is surveyed: the piece is taken as given, and is not traced from a picture."""

    kind: Word
    at: Place
    height: Height
    floors: Floors = ()
    outline: Outline = ()
    decks: Annotated[tuple[Level, ...], Field(max_length=MAX_PARTS)] = ()  # where each floor lies
    walls: Annotated[tuple[MeasuredWall, ...], Field(max_length=MAX_PARTS)] = ()
    crowns: Annotated[tuple[Level, ...], Field(max_length=MAX_PARTS)] = ()  # of trees, which only hide things
    error: Annotated[Millimetres, Field(ge=0)] = OUTLINE_ERROR_MM
    top: Height = 0  # of its highest part as measured, by which it is known again whatever players have corrected
    paint: tuple[Byte, Byte, Byte] | None = None  # likewise: its mean blue, green and red
    partial: bool = False  # it was not seen from all round, so it may have more floors, and its walls are guesses

    @model_validator(mode="after")
    def _parts_have_an_outline(self) -> PieceNote:
        if (self.decks or self.walls or self.crowns) and not self.outline:
            raise ValueError("a piece with decks, walls or crowns needs its outline too")
        return self


def read_notes(path: Path) -> list[PieceNote]:
    return read_json(path, Annotated[list[PieceNote], Field(max_length=MAX_PIECES)], "a list of terrain pieces")  # type: ignore[arg-type]
