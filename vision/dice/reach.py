"""Whether a camera can read dice, and what would help where it cannot."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from calibration.camera import Camera
from calibration.table import error_grid_points
from tabletop.shapes import Point
from vision.dice.on_tables import MOST_LEAN, flat_lean

ENOUGH_PX = 16  # along a die's side, for about four plain dice in five to be read
_LARGE_MM, _SMALL_MM = 16, 12
_MOST_OF_IT = 0.75  # of the table. Players throw wherever there is room, but seldom in a corner
_WORTH_TRYING = 0.25  # of the table. With less, most throws would land where they cannot be read
_RIM = 0.05  # of the table, along each edge, where nobody throws


@dataclass(frozen=True)
class Reach:
    reads: bool
    note: str | None


def _more_pixels(px_per_mm: float, side_mm: int, camera: Camera) -> str:
    across = math.ceil(max(camera.lens.size_px) * ENOUGH_PX / (px_per_mm * side_mm) / 100) * 100
    return (
        f"A {side_mm} mm die spans {math.floor(px_per_mm * side_mm)} pixels, and needs {ENOUGH_PX}. "
        f"Fill the picture with the table, or use a camera with {across} pixels across."
    )


def reach_of(camera: Camera, size_mm: Point) -> Reach:
    points = error_grid_points(size_mm) * (1 - 2 * _RIM) + np.multiply(size_mm, _RIM)
    overhead = np.linalg.norm(flat_lean(camera, points), axis=1) <= MOST_LEAN
    if overhead.mean() < _WORTH_TRYING:
        return Reach(False, "Dice are not read: the camera sees too much of their sides. Hang it over the table.")
    px_per_mm = np.array([1 / camera.mm_per_px(point) for point in points])
    readable, usual = overhead & (px_per_mm * _LARGE_MM >= ENOUGH_PX), np.quantile(px_per_mm[overhead], 1 - _MOST_OF_IT)
    if readable.mean() < _WORTH_TRYING:
        return Reach(False, f"Dice are not read. {_more_pixels(usual, _LARGE_MM, camera)}")
    if readable.mean() < _MOST_OF_IT:
        return Reach(True, "Dice are read only near the camera. Throw them there, or use a camera above the table.")
    if usual * _SMALL_MM < ENOUGH_PX:
        return Reach(True, f"Throw {_LARGE_MM} mm dice. {_more_pixels(usual, _SMALL_MM, camera)}")
    return Reach(True, None)
