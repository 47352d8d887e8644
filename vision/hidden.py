"""The ground that terrain hides from the camera, as the camera itself shows it."""

from __future__ import annotations

from dataclasses import dataclass

import shapely

from tabletop.shapes import Array
from vision.scanner import Scanner


@dataclass(frozen=True)
class HiddenGround:
    patches_px: tuple[Array, ...] = ()
    share: float = 0  # of the table

    @classmethod
    def seen_by(cls, scanner: Scanner) -> HiddenGround:
        ground, (width, depth) = scanner.hidden_ground(), scanner.overhead.size_mm
        outlines = (patch.exterior.simplify(1) for patch in shapely.get_parts(ground) if patch.area)
        patches = tuple(scanner.overhead.camera.to_pixels(shapely.get_coordinates(each)) for each in outlines)
        return cls(patches, ground.area / (width * depth))
