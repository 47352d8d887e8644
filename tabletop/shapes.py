"""Lengths, bases and footprints. Everything is in millimetres and degrees, in the table frame."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from pydantic_core import core_schema

from tabletop.errors import BadInputError

Point = tuple[float, float]
Array = NDArray[Any]

MM_PER_INCH = 25.4
BASE_RANGE_MM = (5, 600)
_OVAL_CORNERS = 256  # the polygon lies within 0.01 mm of a 170 mm oval


def inches(count: float) -> float:
    """That many inches, in millimetres."""
    return count * MM_PER_INCH


def in_inches(length_mm: float) -> float:
    return length_mm / MM_PER_INCH


_UNITS_MM = {
    name: size
    for size, names in (
        (1, "mm millimetre millimeter"),
        (10, "cm centimetre centimeter"),
        (1000, "m metre meter"),
        (inches(12), "' ft foot feet"),
        (inches(1), '" in inch inche'),  # a final s is taken off first
    )
    for name in names.split()
}
_AS_TYPED = {
    "\u2019": "'",
    "\u2032": "'",
    "\u201d": '"',
    "\u2033": '"',
    "\u00bd": " 1/2",
    "\u00bc": " 1/4",
    "\u00be": " 3/4",
}
_BY = re.compile(r"[x*\u00d7]|by")
_THOUSANDS = re.compile(r"\b([1-9]\d?)[, ](\d{3})(?!\d)")
_TERM = re.compile(  # `59 3/4in`, or one of the two in `5'7"`
    r" ?(?=\.?\d)(?P<whole>\d+(?:\.\d*)?(?![\d/])|\.\d+)?[ -]?(?:(?P<over>\d{1,2})/(?P<under>[1-9]\d?))?"
    r" ?(?P<unit>[a-z]+|['\"])?\.? ?"
)
_MOST_LETTERS = 100  # in a measurement


def _terms(text: str) -> list[tuple[float, float | None]]:
    """Each figure, with its unit's size if it has one. The list is empty unless all of the text is read."""
    terms, position = [], 0
    while position < len(text):
        term = _TERM.match(text, position)
        if not term or not (term["whole"] or term["over"]):
            return []
        unit = _UNITS_MM.get((term["unit"] or "").removesuffix("s"))
        if term["unit"] and not unit:
            return []
        terms.append((float(term["whole"] or 0) + int(term["over"] or 0) / int(term["under"] or 1), unit))
        position = term.end()
    return terms


def parse_lengths(text: str, default_unit: str) -> list[float]:
    """Reads `60 by 44`, `1,524 x 1,120 mm`, `59 3/4` or `5'7"`. A unit at the end covers the numbers before it."""
    plain = " ".join(text.translate(str.maketrans(_AS_TYPED)).lower().replace("''", '"').split())
    lengths: list[float] = []
    unit = _UNITS_MM[default_unit]
    for part in reversed(_BY.split(plain)):
        terms = _terms(_THOUSANDS.sub(r"\1\2", part.strip()).replace(",", ".")) if len(text) <= _MOST_LETTERS else []
        match terms:
            case [(figure, own_unit)]:
                unit = own_unit or unit
                lengths.insert(0, figure * unit)
            case [(feet, first), (rest, second)] if first == inches(12) and second in (None, inches(1)):
                unit = first
                lengths.insert(0, inches(12 * feet + rest))
            case _:
                raise BadInputError(
                    f"Cannot read {text!r} as a measurement. Use digits, with a unit such as in, cm or mm."
                )
    return lengths


def parse_length(text: str, default_unit: str) -> float:
    lengths = parse_lengths(text, default_unit)
    if len(lengths) != 1:
        raise BadInputError(f"{text!r} should be one length, like 1600mm or 6in.")
    return lengths[0]


@dataclass(frozen=True, order=True)
class Base:
    """A round base, an oval, or (as a hull) a rectangle."""

    length: float
    width: float
    hull: bool = False

    @classmethod
    @lru_cache(256)  # a game file names the same few bases thousands of times
    def parse(cls, text: str) -> Base:
        sizes_text, hull = re.subn(r"^\s*hull\s*:", "", text.lower())
        try:
            sizes = parse_lengths(sizes_text, "mm")
        except BadInputError:
            sizes = []
        least, most = BASE_RANGE_MM
        if len(sizes) not in (1, 2) or not all(least <= size <= most for size in sizes):
            raise BadInputError(
                f"{text!r} is not a base. Write 32, 75x42 or hull:115x75, with sizes from {least} to {most} mm."
            )
        return cls(max(sizes), min(sizes), bool(hull))

    @cached_property
    def round(self) -> bool:
        return not self.hull and self.length == self.width

    @cached_property
    def reach(self) -> float:
        """The distance from the centre to the farthest point."""
        return math.hypot(self.length, self.width) / 2 if self.hull else self.length / 2

    def __str__(self) -> str:
        if self.round:
            return f"{self.length:g}"
        return f"{'hull:' * self.hull}{self.length:g}x{self.width:g}"

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(
            lambda value: value if isinstance(value, cls) else cls.parse(str(value)),
            serialization=core_schema.to_string_ser_schema(),
        )


@lru_cache(64)
def _unit_rim(count: int, hull: bool) -> Array:
    turn = np.arange(count) * math.tau / count + math.pi / 4 * hull
    unit = np.column_stack([np.cos(turn), np.sin(turn)])
    return unit / np.abs(unit).max(axis=1, keepdims=True) if hull else unit


@dataclass(frozen=True)
class Footprint:
    """A base where it meets the ground. Its true outline lies within `error` of this one."""

    base: Base
    x: float
    y: float
    angle: float = 0
    z: float = 0
    error: float = 0
    z_error: float = 0  # while its floor is in doubt

    @property
    def centre(self) -> Point:
        return (self.x, self.y)

    def at(self, centre: Point) -> Footprint:
        return replace(self, x=float(centre[0]), y=float(centre[1]))

    def as_json(self) -> dict[str, object]:
        place = {name: round(float(getattr(self, name)), 2) for name in ("x", "y", "z", "angle", "error")}
        return {**place, "base": str(self.base)}

    @cached_property
    def outline(self) -> shapely.Polygon:
        return shapely.Polygon(self.rim(4 if self.base.hull else _OVAL_CORNERS))

    def rim(self, count: int) -> Array:
        """Points around the edge; on a hull, four of them are its corners."""
        unit = _unit_rim(count, self.base.hull)
        return np.asarray((unit * (self.base.length / 2, self.base.width / 2)) @ self._axes + self.centre)

    def beyond_rim(self, points_mm: Array) -> Array:
        """How far outside the edge each point is; negative inside. On an oval, only good near the edge."""
        if self.base.round:  # the same as below, and far quicker
            offset = np.subtract(points_mm, self.centre)
            return np.asarray(np.hypot(offset[..., 0], offset[..., 1]) - self.base.reach)
        local = np.abs((points_mm - self.centre) @ self._axes.T)
        along, across = local[..., 0], local[..., 1]
        a, b = self.base.length / 2, self.base.width / 2
        if self.base.hull:
            return np.asarray(np.maximum(along - a, across - b))
        scale = np.hypot(along / a, across / b) + 1e-9
        return np.asarray((scale - 1) * scale / (np.hypot(along / a**2, across / b**2) + 1e-9 / b))

    @property
    def _axes(self) -> Array:
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        return np.array([[cos, sin], [-sin, cos]])
