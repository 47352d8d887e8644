"""A layout, and how like it a table's terrain is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import shapely

from referee.geometry.fitting import overlap
from referee.rules.core.board import Terrain

WITHOUT_WALLS = "layout_without_walls"  # a fact
GIVE_FLOORS = "layout_floors"  # an action
_NOT_TERRAIN = ("sideline", "objective_mat", "wreck")
_RESEMBLES = 0.4  # of overlap. Two layouts share a quarter of their ground by chance
_SURE = 0.6  # and more than this with few others
_CLEAR_LEAD = 0.06  # over the next: the two most alike differ by twice this


@dataclass(frozen=True, eq=False)
class Layout:
    id: str
    name: str
    areas: tuple[Terrain, ...]
    is_turned: bool = False  # end for end

    @cached_property
    def ground(self) -> shapely.Geometry:
        return ground_of(self.areas)


def footprints(terrain: Iterable[Terrain]) -> list[Terrain]:
    """The pieces that a layout could have a place for."""
    return [p for p in terrain if p.kind not in _NOT_TERRAIN and not p.is_only_a_wall and p.polygon.area]


def ground_of(pieces: Iterable[Terrain]) -> shapely.Geometry:
    return shapely.union_all([piece.ground for piece in pieces])


def likeliest(layouts: Sequence[Layout], terrain: Iterable[Terrain]) -> tuple[list[Layout], bool]:
    """The layouts like the terrain, best first and each its better way round; and whether the first is sure."""
    ground = ground_of(footprints(terrain))
    best: dict[str, tuple[float, Layout]] = {}
    for likeness, layout in sorted(((overlap(each.ground, ground), each) for each in layouts), key=lambda e: -e[0]):
        best.setdefault(layout.id, (likeness, layout))
    first, second, *_ = [*(likeness for likeness, _ in best.values()), 0, 0]
    alike = [layout for likeness, layout in best.values() if likeness >= _RESEMBLES]
    return alike, first >= _SURE and first - second >= _CLEAR_LEAD
