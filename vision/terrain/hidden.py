"""The ground that terrain hides from the camera, as the camera itself shows it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import shapely
from shapely.ops import split

from tabletop.shapes import Array, Point
from vision.scanner import Scanner

Outlines = tuple[tuple[Point, ...], ...]
_NEAR_ENOUGH_MM = 2  # far less than a base, and it keeps an outline to a few corners


def _without_holes(ground: shapely.Geometry) -> Iterator[shapely.Polygon]:
    """What a piece hides may lie all round it, and is then cut in two through the piece."""
    for patch in (each for each in shapely.get_parts(ground) if each.area):
        if patch.interiors:
            x, (_, bottom, _, top) = shapely.Polygon(patch.interiors[0]).representative_point().x, patch.bounds
            yield from _without_holes(split(patch, shapely.LineString([(x, bottom - 1), (x, top + 1)])))
        else:
            yield patch


def outlines_of(ground: shapely.Geometry) -> Outlines:
    rings = (patch.simplify(_NEAR_ENOUGH_MM).exterior.coords[:-1] for patch in _without_holes(ground))
    return tuple(tuple((round(x, 1), round(y, 1)) for x, y in ring) for ring in rings)


def hidden_from_all(scanners: Sequence[Scanner]) -> shapely.Geometry:
    return shapely.intersection_all([scanner.hidden_ground() for scanner in scanners])


@dataclass(frozen=True)
class HiddenGround:
    patches_px: tuple[Array, ...] = ()
    share: float = 0  # of the table

    @classmethod
    def seen_by(cls, scanners: Sequence[Scanner], camera: int) -> HiddenGround:
        """The ground that no camera sees, in this one's pixels."""
        scanner = scanners[camera]
        ground, (width, depth) = hidden_from_all(scanners), scanner.overhead.size_mm
        outlines = (patch.exterior.simplify(1) for patch in shapely.get_parts(ground) if patch.area)
        patches = tuple(scanner.overhead.camera.to_pixels(shapely.get_coordinates(each)) for each in outlines)
        return cls(patches, ground.area / (width * depth))
