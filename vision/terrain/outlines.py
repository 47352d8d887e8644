"""Tidies traced outlines: most plates, floors and buildings are rectangles, and a trace rounds their corners."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count

import cv2
import numpy as np
import shapely
from scipy.optimize import least_squares

from tabletop.shapes import Array, Point
from vision.terrain.grid import Grid
from vision.terrain.notes import MAX_CORNERS

_A_RECTANGLE = 0.75  # of the edge lies on the fitted one; no oval comes near this
_ON_EDGE_MM = 2.5  # a trace wanders this much
_MOSTLY = 0.85  # overlap of the two, so that a wing or a large bite is not lost
_SAMPLES = 160  # along an edge, which puts them a few millimetres apart
_STRAYS = 8  # per cent of the edge on each side, that is left out of the first guess at a rectangle
_NEAR_ENOUGH_MM = 1  # a pixel
_NECKS_MM = (14, 36)  # between narrow plates whose corners touch, and broad ones that overlap a little
_BROAD_CORE_MM2 = 1500  # of what is left without that rim: a plate has more, and a stump of wall has less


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
    bounds = np.percentile([turned.real, turned.imag], (_STRAYS, 100 - _STRAYS), axis=1).ravel()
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


def parted_at_necks(
    patch: shapely.Polygon, is_a_piece: Callable[[shapely.Polygon], bool] = bool
) -> list[shapely.Polygon]:
    """Pieces that touch at a corner show as one patch, with a neck between two broad cores."""
    parts = [patch]
    for neck in _NECKS_MM:
        parts = [share for part in parts for share in _nearest_to(_cores(part, neck, is_a_piece), part)]
    return parts


def _cores(patch: shapely.Polygon, neck: float, is_a_piece: Callable[[shapely.Polygon], bool]) -> list[shapely.Polygon]:
    cores = shapely.get_parts(patch.buffer(-neck / 2))
    return [core for core in cores if core.area > _BROAD_CORE_MM2 and is_a_piece(core)]


def _nearest_to(cores: Sequence[shapely.Polygon], patch: shapely.Polygon) -> list[shapely.Polygon]:
    """For each core, the part of the patch that is nearer to it than to any other."""
    if len(cores) < 2:
        return [patch]
    grid = Grid.over(patch.bounds, 1, margin_mm=2)
    away = [cv2.distanceTransform((~grid.filled(core)).astype(np.uint8), cv2.DIST_L2, 5) for core in cores]
    nearest = np.argmin(away, axis=0)
    return [largest(patch & grid.traced(nearest == index)[0]) for index in range(len(cores))]


def corners_of(shape: shapely.Polygon) -> tuple[Point, ...]:
    """As many as a note may hold, however the piece sprawls."""
    rings = (largest(shapely.set_precision(shape.simplify(_NEAR_ENOUGH_MM * n), 0.1)).exterior for n in count(1))
    ring = next(each for each in rings if len(each.coords) <= MAX_CORNERS)
    return tuple((round(x, 1), round(y, 1)) for x, y in ring.coords[:-1])
