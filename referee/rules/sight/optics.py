"""A game's rules of sight, as data. A camera knows only bases and terrain, so it can prove only what is not seen."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from referee.geometry.gaps import core
from referee.geometry.sight_lines import HAIR_MM, Bases, Screen
from referee.rules.core.board import OBSTACLES, Board, Terrain
from referee.rules.core.units import Figure, Squad, Unit, footprints
from tabletop.shapes import Array, Base, Footprint, inches

FIRED, HAS_FIRED = "fired", "has_fired"  # a deed, and the action that tells of it
SEEN_THROUGH = ("wood", "ruin")
_SEEN_OVER = (*OBSTACLES, "crater", "difficult", "dangerous", "sideline")
_TALLEST = 1.5  # times the length of its base: few vehicles or monsters stand higher
_FINEST_BUMP_MM = 0.5  # of an outline. Each corner takes time


class Vantage(NamedTuple):
    """Where a rule lifts a unit above its models."""

    own: float | None = None
    target: float | None = None
    adds_to_range: float = 0
    rule: str = ""


@dataclass(frozen=True)
class Hiding:
    """Some models that are partly in a screen are seen only from near by, until their unit fires."""

    rule: str
    within: float
    may_hide: Callable[[Unit], bool]


@dataclass(frozen=True)
class Optics:
    """Besides its `screens`, any piece that is taller than the line blocks it."""

    rule: str = ""
    screens: tuple[str, ...] = ()  # the terrain whose footprint blocks at any height, unless the target is in it
    screen_rule: str = ""
    sees_out_if_partly_in: Callable[[Unit], bool] = lambda _unit: True  # or else only from wholly inside
    aloft_sees_all: bool = False  # and is seen by all
    obscuring: tuple[str, ...] = SEEN_THROUGH  # the terrain that leaves a line to the players' eyes
    walls_obscure_below: float = 0  # as do walls, between models no taller than this
    hiding: Hiding | None = None
    has_arcs: bool = True  # so it matters which way a hull faces
    vantage: Callable[[Squad, Squad | None, Board], Vantage] = lambda _own, _target, _board: Vantage()

    def screens_sight(self, piece: Terrain) -> bool:
        return piece.kind in self.screens and not piece.is_only_a_wall

    def is_solid(self, piece: Terrain) -> bool:
        return piece.kind not in (*self.screens, *SEEN_THROUGH, *_SEEN_OVER)


def on_show(squad: Squad) -> tuple[Figure, ...]:
    """The models that can see and be seen. Hidden ones count from where they were, and a garrison is its building."""
    if not (squad.walls and squad.waiting):
        return squad.standing + squad.hidden
    first, second, third = np.array(core(squad.walls.shape)[0].oriented_envelope.exterior.coords[:3])
    across, along = sorted((second - first, third - second), key=np.linalg.norm)
    base = Base(math.hypot(*along), math.hypot(*across), hull=True)
    x, y = (first + third) / 2
    building = Footprint(base, x, y, math.degrees(math.atan2(along[1], along[0])), error=squad.walls.error)
    return (*squad.standing, *(figure._replace(footprint=building) for figure in squad.waiting))


@lru_cache(1024)
def screen_of(shape: shapely.Geometry, grown_by: float = 0) -> Screen:
    return Screen.of(shape.simplify(_FINEST_BUMP_MM), grown_by)


def _height(figure: Figure, board: Board) -> float:
    usual, is_big = inches(board.house.core.eye_height), figure.unit.type in ("vehicle", "walker", "monster")
    return max(usual, _TALLEST * figure.footprint.base.length) if is_big else usual


class Standing:
    """How some models stand among some pieces. Its tables are by model and piece."""

    def __init__(self, figures: Sequence[Figure], pieces: Sequence[Terrain], board: Board, above: float | None) -> None:
        self.figures, self.places = figures, footprints(figures)
        self.tops: Array = np.array([f.footprint.z + (above or _height(f, board)) for f in figures])
        self.errors: Array = np.array([place.error for place in self.places])
        cores, radii = zip(*map(core, self.places), strict=True)
        self.cores: Array = np.array(cores, dtype=object)[:, None]
        self.radii: Array = np.array(radii)[:, None]
        areas = np.array([screen_of(piece.polygon).area for piece in pieces], dtype=object)
        self.doubts: Array = self.errors[:, None] + np.array([piece.error for piece in pieces])
        x, y = np.array([place.centre for place in self.places]).T[:, :, None]
        self.is_on: Array = shapely.intersects_xy(areas, x, y)
        self._polygons: Array = np.array([piece.polygon for piece in pieces], dtype=object)
        # What is plainly far from a piece is not measured to it exactly.
        left, bottom, right, top = shapely.bounds(areas).reshape(-1, 4).T
        boxed = np.hypot(np.maximum(left - x, x - right).clip(0), np.maximum(bottom - y, y - top).clip(0))
        self.gaps: Array = boxed - np.array([place.base.reach for place in self.places])[:, None]
        model, piece = np.nonzero(self.gaps <= self.doubts)
        self.gaps[model, piece] = shapely.distance(self.cores[model, 0], self._polygons[piece]) - self.radii[model, 0]

    def bases(self, slack: int = 0) -> Bases:
        """The models' bases. With `slack`, they are as large (1) or as small (-1) as the camera's error allows."""
        errors = self.doubts.max(axis=1, initial=0) if slack > 0 else self.errors
        return Bases.of(self.places, slack * errors)

    def partly_in(self, slack: int = 0) -> Array:
        """Whether each model is partly in each piece: possibly (slack 1) or surely (-1).

        An overlapping hull's gap is 0.
        """
        overlaps = (self.gaps == 0) & (self.radii == 0) & (self.is_on | (slack * self.doubts >= 0))
        return np.asarray((self.gaps < slack * self.doubts) | overlaps)

    def wholly_in(self, slack: int = 0) -> Array:
        wholly = np.zeros(self.is_on.shape, bool)
        for model, piece in zip(*np.nonzero(self.is_on), strict=True):
            margin = self.radii[model, 0] - slack * self.doubts[model, piece] - HAIR_MM
            middle, area = self.cores[model, 0], self._polygons[piece]
            if margin > 0:  # measuring to the outline is far quicker than drawing the base
                wholly[model, piece] = area.covers(middle) and area.boundary.distance(middle) >= margin
            else:
                wholly[model, piece] = (base := middle.buffer(margin)).is_empty or area.covers(base)
        return wholly

    def sees_out_of(self, optics: Optics, slack: int = 0) -> Array:
        is_enough = np.array([optics.sees_out_if_partly_in(figure.unit) for figure in self.figures])[:, None]
        partly = self.partly_in(slack)
        return partly if is_enough.all() else np.where(is_enough, partly, self.wholly_in(slack))
