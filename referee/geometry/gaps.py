"""Edge-to-edge distances. A gap is negative where things overlap."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TypeAlias

import shapely

from tabletop.shapes import Footprint, Point

Shape: TypeAlias = Footprint | shapely.Polygon


_point = lru_cache(maxsize=1024)(shapely.Point)  # making one costs more than measuring from it


def core(shape: Shape) -> tuple[shapely.Geometry, float]:
    """A shape as all that lies within a radius of something, so that circles are measured exactly."""
    if not isinstance(shape, Footprint):
        return shape, 0
    return (_point(shape.x, shape.y), shape.base.width / 2) if shape.base.round else (shape.outline, 0)


def gap(footprint: Shape, other: Shape) -> float:
    if isinstance(footprint, Footprint) and isinstance(other, Footprint) and footprint.base.round and other.base.round:
        return math.dist(footprint.centre, other.centre) - (footprint.base.width + other.base.width) / 2
    (first, first_radius), (second, second_radius) = core(footprint), core(other)
    return float((first.distance(second) or -_depth(first, second)) - first_radius - second_radius)


def _depth(first: shapely.Geometry, second: shapely.Geometry) -> float:
    """How far two things that meet reach into each other."""
    if not first.area or not second.area:
        point, polygon = sorted((first, second), key=lambda shape: shape.area)
        if polygon.area and point.length:  # a wall, and the middle of what the other covers of it
            point = (point & polygon).centroid
        return float(point.distance(polygon.boundary))
    shared = first & second
    return float(shapely.maximum_inscribed_circle(shared, 0.01).length * 2) if shared.area else 0


def gap_line(first: Shape, second: Shape) -> tuple[Point, ...]:
    """Where a tape would be held."""
    if isinstance(first, Footprint) and isinstance(second, Footprint) and first.base.round and second.base.round:
        start, end, near_radius, far_radius = first.centre, second.centre, first.base.width / 2, second.base.width / 2
    else:
        (near, near_radius), (far, far_radius) = core(first), core(second)
        start, end = shapely.get_coordinates(shapely.shortest_line(near, far)).tolist()
    length = math.dist(start, end) or 1
    x, y = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    return (start[0] + x * near_radius, start[1] + y * near_radius), (end[0] - x * far_radius, end[1] - y * far_radius)


def half_extent(footprint: Footprint) -> Point:
    """How far the base reaches from its centre along x and along y."""
    turn = math.radians(footprint.angle)
    cos, sin = abs(math.cos(turn)), abs(math.sin(turn))
    along, across = footprint.base.length / 2, footprint.base.width / 2
    if footprint.base.hull:
        return cos * along + sin * across, sin * along + cos * across
    return math.hypot(cos * along, sin * across), math.hypot(sin * along, cos * across)


def gap_to_edge(footprint: Footprint, size: Point, edge: int) -> float:
    """Edges 0 and 1 are at y = 0 and opposite; 2 and 3 are at x = 0 and opposite."""
    axis = 1 - edge // 2
    return float(
        (size[axis] - footprint.centre[axis] if edge % 2 else footprint.centre[axis]) - half_extent(footprint)[axis]
    )


def gap_to_edges(footprint: Footprint, size: Point) -> float:
    """The gap to the nearest edge, which is negative where some of the base is off the table."""
    return min(gap_to_edge(footprint, size, edge) for edge in range(4))


def least_gap(footprint: Footprint, other: Shape) -> float:
    """A quick bound, for passing over things that are far away."""
    if isinstance(other, Footprint):
        return math.hypot(footprint.x - other.x, footprint.y - other.y) - footprint.base.reach - other.base.reach
    return float(other.distance(_point(footprint.x, footprint.y))) - footprint.base.reach
