"""One patch of virtual table, as things are put on it."""

from __future__ import annotations

from dataclasses import dataclass, field

import shapely

from hardware.virtual.solids import Paint, Thing
from tabletop.shapes import Array, Footprint

TILE_MM = 256


@dataclass(frozen=True)
class Model:
    footprint: Footprint
    thing: Thing
    flat: bool = False


@dataclass
class Layout:
    lasting: list[Thing] = field(default_factory=list)  # in both pictures
    gone: list[Thing] = field(default_factory=list)  # in the reference only
    new: list[Thing] = field(default_factory=list)
    footings: list[shapely.Polygon] = field(default_factory=list)
    floors: list[tuple[shapely.Polygon, float]] = field(default_factory=list)
    taken: list[shapely.Polygon] = field(default_factory=list)
    grounds: list[tuple[Array, Paint]] = field(default_factory=list)  # the middle and the paint of each surface
    models: list[Model] = field(default_factory=list)
    storeys: list[tuple[shapely.Polygon, float]] = field(default_factory=list)
    markers: list[Array] = field(default_factory=list)  # printed circles, which a base on them can be mistaken for

    def floor_under(self, outline: shapely.Polygon, upstairs: bool = False) -> float | None:
        """None where the spot is taken, or straddles an edge."""
        if shapely.intersects(outline, self.taken).any():
            return None
        if upstairs and (above := [height for floor, height in self.storeys if floor.contains(outline)]):
            return max(above)
        under = [(floor, height) for floor, height in self.floors if floor.intersects(outline)]
        return next((height if floor.contains(outline) else None for floor, height in under), 0)
