"""A surveyed piece in three dimensions: where a base can stand on it, and what it hides from a camera."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from calibration.camera import Camera
from tabletop.shapes import Array, Point
from vision.terrain.notes import Level, MeasuredWall, PieceNote

PLATE_MM = 8  # lower than this, a piece is a plate that may carry walls or trees
_SLAB_MM = 4  # the usual thickness of a floor
_HALF_WALL_MM = 3  # of the usual thickness, which is not measured
_SAME_FLOOR_MM = 20  # a height that players correct by less than this is still that deck's
_BELOW_THE_EYE = 0.9  # of a camera's height: what is higher still would lean to the horizon


def decks_of(note: PieceNote) -> list[Level]:
    """`floors` has the last word, since players correct it. A floor with no deck may lie anywhere over the piece."""
    if not note.floors:
        return list(note.decks)
    heights, floors = sorted({deck.height for deck in note.decks}), sorted(set(note.floors))
    decks = []
    for storey, floor in enumerate(floors):
        if len(heights) == len(floors):
            outlines = [deck.outline for deck in note.decks if deck.height == heights[storey]]
        else:
            outlines = [deck.outline for deck in note.decks if abs(deck.height - floor) < _SAME_FLOOR_MM]
        decks += [Level(height=floor, outline=outline) for outline in outlines or [note.outline]]
    return decks


def surfaces_of(note: PieceNote) -> list[tuple[shapely.Polygon, float]]:
    """Each place that models stand on, with its height. A floor that was only glimpsed may reach anywhere."""
    decks = [(shapely.Polygon(note.outline if note.partial else deck.outline), deck.height) for deck in decks_of(note)]
    return [(shapely.Polygon(note.outline), note.height), *decks]


def _leant(points: Array, z: float, camera: Camera) -> Array:
    return camera.leant(points, min(z, camera.eye_mm[2] * _BELOW_THE_EYE))


def _prism(outline: Sequence[Point], low: float, high: float, camera: Camera) -> shapely.Geometry:
    foot, top = (_leant(np.array(outline), z, camera) for z in (low, high))
    edges = np.stack([foot, np.roll(foot, 1, axis=0), top, np.roll(top, 1, axis=0)], axis=1)
    return shapely.union_all([shapely.Polygon(top), *shapely.convex_hull(shapely.multipoints(edges))])


def _stretches(wall: MeasuredWall, low: float, camera: Camera) -> Iterator[shapely.Geometry]:
    joints = np.linspace(wall.ends[0], wall.ends[1], len(wall.tops) + 1)
    for index, top in enumerate(wall.tops):
        if top > low:
            corners = np.vstack([_leant(joints[index : index + 2], z, camera) for z in (low, top)])
            yield shapely.MultiPoint(corners).convex_hull.buffer(_HALF_WALL_MM, 1)


def solid_above(note: PieceNote, z: float, camera: Camera) -> shapely.Geometry:
    """Where its body and floors show in the picture from above, as far as they are higher than `z`."""
    parts = [_prism(d.outline, d.height - _SLAB_MM, d.height, camera) for d in decks_of(note) if d.height > z]
    if note.height > max(z, PLATE_MM):
        parts.append(_prism(note.outline, z, note.height, camera))
    return shapely.union_all(parts)


def screens_above(note: PieceNote, z: float, camera: Camera) -> shapely.Geometry:
    """Likewise for its walls and trees, which have windows and gaps that a base may show through."""
    crowns = [_prism(crown.outline, crown.height, crown.height, camera) for crown in note.crowns if crown.height > z]
    return shapely.union_all([*crowns, *(part for wall in note.walls for part in _stretches(wall, z, camera))])


def silhouette_of(note: PieceNote, camera: Camera) -> shapely.Geometry:
    foot = _prism(note.outline, 0, note.height, camera)
    return shapely.union_all([foot, solid_above(note, 0, camera), screens_above(note, 0, camera)])


def moved(note: PieceNote, to: Point, degrees: float) -> PieceNote:
    """Turned about the middle of its outline, which is then put at `to`."""
    middle, turn = complex(*shapely.Polygon(note.outline).centroid.coords[0]), cmath.rect(1, math.radians(degrees))

    def carried(points: Sequence[Point]) -> tuple[Point, ...]:
        places = ((complex(*point) - middle) * turn + complex(*to) for point in points)
        return tuple((round(place.real, 2), round(place.imag, 2)) for place in places)

    def levels(before: Sequence[Level]) -> tuple[Level, ...]:
        return tuple(level.model_copy(update={"outline": carried(level.outline)}) for level in before)

    walls = tuple(wall.model_copy(update={"ends": carried(wall.ends)}) for wall in note.walls)
    parts = {"decks": levels(note.decks), "crowns": levels(note.crowns), "walls": walls}
    return note.model_copy(update={"at": carried([note.at])[0], "outline": carried(note.outline), **parts})


def turned_to_fit(note: PieceNote, other: PieceNote) -> list[float]:
    """The four turns that lay the box round its outline square with the other's."""

    def axis(each: PieceNote) -> complex:
        corners = np.array(shapely.Polygon(each.outline).oriented_envelope.exterior.coords[:3]) @ (1, 1j)
        return complex(max(np.diff(corners), key=abs))

    return [math.degrees(cmath.phase(axis(other) / axis(note))) + quarter for quarter in (0, 90, 180, 270)]
