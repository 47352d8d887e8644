"""Where a base's centre may go."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import shapely

from referee.geometry.gaps import Shape, core, half_extent, least_gap
from tabletop.shapes import Footprint, Point

Ground: TypeAlias = shapely.Geometry


def within(mover: Footprint, shape: Shape, distance: float, fineness: int = 96) -> Ground:
    """The centres that bring the mover, turned as it is, within `distance` of the shape."""
    centre, radius = core(shape)
    if mover.base.round:
        return centre.buffer(radius + mover.base.width / 2 + distance, fineness)
    rim, corners = mover.at((0, 0)).rim(4 if mover.base.hull else 64), shapely.get_coordinates(centre)
    if centre.convex_hull.area - centre.area < 1e-6:
        swept = shapely.multipoints((corners[:, None] + rim).reshape(-1, 2)).convex_hull
    else:
        edges = np.concatenate([corners[:-1, None] + rim, corners[1:, None] + rim], axis=1)
        swept = shapely.union_all([centre, *shapely.convex_hull(shapely.multipoints(edges))])
    return swept.buffer(radius + distance, fineness)


def wholly_within(mover: Footprint, shape: Shape, distance: float) -> Ground:
    """The centres that keep all of the mover within that distance. Unless it is round, this allows for any turn."""
    centre, radius = core(shape)
    return centre.buffer(radius + distance, 96).buffer(-mover.base.reach)


def on_table(mover: Footprint, size: Point) -> Ground:
    half = np.array(half_extent(mover))
    return shapely.box(*half, *(size - half))


def clear_of(ground: Ground, mover: Footprint, keep_away: Iterable[tuple[Shape, float]]) -> Ground:
    """What is left of the ground, at least each distance from each shape."""
    if ground.is_empty:
        return ground
    left, bottom, right, top = ground.bounds
    middle, reach = mover.at(((left + right) / 2, (bottom + top) / 2)), np.hypot(right - left, top - bottom) / 2
    near = [within(mover, shape, away) for shape, away in keep_away if least_gap(middle, shape) < reach + away]
    return ground - shapely.union_all(near)


def nearest_spot(ground: Ground, point: Point) -> Point | None:
    return None if ground.is_empty else shapely.shortest_line(ground, shapely.Point(point)).coords[0]
