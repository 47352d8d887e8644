"""How the terrain compares with the chosen layout."""

from __future__ import annotations

from collections.abc import Sequence

from typing_extensions import TypedDict

from referee.dashboard.messages.table import Line
from tabletop.shapes import Point


class LayoutAdvice(TypedDict):
    text: str
    at: Point
    places: Sequence[Line]
    to: Point | None
    is_missing: bool


class Layout(TypedDict):
    name: str
    advice: list[LayoutAdvice]
    has_walls: bool
    lacks_floors: bool  # some ruin has an upper floor whose height nobody has given
    walled: list[int]  # the pieces whose walls are the layout's
