"""Tidies traced outlines: most plates, floors and buildings are rectangles, and a trace rounds their corners."""

from __future__ import annotations

import numpy as np
import shapely
from scipy.optimize import least_squares

from tabletop.shapes import Array, Point

_A_RECTANGLE = 0.75  # of the edge lies on the fitted one; no oval comes near this
_ON_EDGE_MM = 2.5
_MOSTLY = 0.85  # overlap of the two, so that a wing or a large bite is not lost
_SAMPLES = 160
_NEAR_ENOUGH_MM = 1


def overlap(first: shapely.Geometry, second: shapely.Geometry) -> float:
    shared = (first & second).area
    return float(shared / (first.area + second.area - shared)) if shared else 0


def largest(shape: shapely.Geometry) -> shapely.Polygon:
    """Its largest part, without holes."""
    polygons = [part for part in shapely.get_parts(shape) if part.area]
    return shapely.Polygon(max(polygons, key=lambda part: part.area).exterior if polygons else None)


def along_edge(shape: shapely.Polygon) -> Array:
    places = shape.exterior.interpolate(np.linspace(0, 1, _SAMPLES, endpoint=False), normalized=True)
    return np.asarray(shapely.get_coordinates(places))


def as_rectangle(shape: shapely.Polygon) -> shapely.Polygon | None:
    """The one that most of its edge follows, if there is one."""
    if shape.is_empty:
        return None
    edge, middle = along_edge(shape) @ (1, 1j), complex(*shape.centroid.coords[0])
    first, second = np.array(shape.oriented_envelope.exterior.coords[:2]) @ (1, 1j)

    def outside(box: Array) -> Array:
        local = (edge - middle) * np.exp(-1j * box[4])
        return np.asarray(
            np.max([box[0] - local.real, box[1] - local.imag, local.real - box[2], local.imag - box[3]], 0)
        )

    heading = np.angle(second - first)
    turned = (edge - middle) * np.exp(-1j * heading)
    bounds = np.percentile([turned.real, turned.imag], (8, 92), axis=1).ravel()
    box = least_squares(outside, (*bounds, heading), loss="cauchy", x_scale=(1, 1, 1, 1, 0.01)).x
    corners = np.array(shapely.box(*box[:4]).exterior.coords) @ (1, 1j) * np.exp(1j * box[4]) + middle
    rectangle = shapely.Polygon(np.column_stack([corners.real, corners.imag]))
    follows = (np.abs(outside(box)) < _ON_EDGE_MM).mean() > _A_RECTANGLE
    return rectangle if follows and overlap(rectangle, shape) > _MOSTLY else None


def sides_of(shape: shapely.Geometry) -> tuple[float, float]:
    """Its width and its length."""
    first, second, third = shapely.get_coordinates(shape.oriented_envelope)[:3]
    width, length = sorted((float(np.linalg.norm(second - first)), float(np.linalg.norm(third - second))))
    return width, length


def corners_of(shape: shapely.Polygon) -> tuple[Point, ...]:
    tolerance = _NEAR_ENOUGH_MM * max(1, shape.length / 1000)  # which keeps a sprawling piece within a note's limit
    simple = shapely.set_precision(shape.simplify(tolerance), 0.1)
    ring = largest(simple).exterior
    return tuple((round(x, 1), round(y, 1)) for x, y in ring.coords[:-1])
