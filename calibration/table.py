"""A calibration: the table's size, the camera over it, and how far its measurements can be trusted."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import ConfigDict, Field, NonNegativeFloat, field_validator
from scipy.ndimage import map_coordinates

from calibration.camera import Camera, Frozen
from calibration.errors import BadInputError
from calibration.files import read_json, write_bytes
from calibration.shapes import Array, Point, inches, parse_length, parse_lengths

SIDE_RANGE_MM = (150, 4000)
_HEIGHT_RANGE_MM = (200, 6000)
_UNLIKELY_INCHES = 90  # few rooms have so much above a table, so a bare number this large is in some other unit
ERROR_GRID = (7, 9)  # rows along y and columns along x, from edge to edge
Side = Annotated[float, Field(ge=SIDE_RANGE_MM[0], le=SIDE_RANGE_MM[1])]


class Calibration(Frozen):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    format: Literal[1] = 1
    size_mm: tuple[Side, Side]
    camera: Camera
    error_mm: tuple[tuple[NonNegativeFloat, ...], ...]  # on ERROR_GRID; holds 99 times in 100
    height_doubt: NonNegativeFloat  # the share by which the camera's height may be wrong
    mat: bytes = b""  # a JPEG, written as base64

    @field_validator("error_mm")
    @classmethod
    def _is_a_grid(cls, rows: tuple[tuple[float, ...], ...]) -> tuple[tuple[float, ...], ...]:
        if [len(row) for row in rows] != [ERROR_GRID[1]] * ERROR_GRID[0]:
            raise ValueError("must be {} rows of {}".format(*ERROR_GRID))
        return rows

    @classmethod
    def read(cls, path: Path) -> Calibration:
        return read_json(path, cls, "a calibration from `referee calibrate`")

    def write(self, path: Path) -> None:
        write_bytes(path, self.model_dump_json(indent=1).encode())

    def error_at(self, point_mm: Point, z: float = 0) -> float:
        place = np.divide(point_mm, self.size_mm)[::-1] * np.subtract(ERROR_GRID, 1)
        flat = map_coordinates(np.array(self.error_mm), place[:, None], order=1, mode="nearest")[0]
        lean = np.linalg.norm(self.camera.leant(np.array(point_mm), z) - point_mm)
        return float(flat + lean * self.height_doubt)

    def check_size(self, picture: Array, source: object) -> None:
        size, wanted = picture.shape[1::-1], self.camera.lens.size_px
        if size != wanted:
            raise BadInputError(
                f"{source} is {size[0]}x{size[1]} pixels, but the calibration is for {wanted[0]}x{wanted[1]}. "
                "Set the camera to that size, or calibrate again."
            )


def error_grid_points(size_mm: Point) -> Array:
    axes = np.linspace(0, size_mm[0], ERROR_GRID[1]), np.linspace(0, size_mm[1], ERROR_GRID[0])
    return np.dstack(np.meshgrid(*axes)).reshape(-1, 2)


def table_corners(size_mm: Point) -> Array:
    return np.asarray(np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float) * size_mm)


def parse_table_size(text: str) -> Point:
    sides = parse_lengths(text, "in")
    least, most = SIDE_RANGE_MM
    if len(sides) != 2 or not all(least <= side <= most for side in sides):
        raise BadInputError(
            f"{text!r} is not a table size from {least} to {most} mm a side. "
            "Write 60x44 for inches, or add the unit: 152x112cm, 1521x1116mm."
        )
    return (max(sides), min(sides))


def parse_camera_height(text: str) -> float:
    height, (least, most) = parse_length(text, "in"), _HEIGHT_RANGE_MM
    if text.strip()[-1].isdigit() and height >= inches(_UNLIKELY_INCHES):
        raise BadInputError(f"A height of {text} needs its unit, like {text.strip()}cm, 1600mm or 63in.")
    if not least <= height <= most:
        raise BadInputError(f"A height of {text} is not from {least} to {most} mm. Add the unit, like 1600mm or 63in.")
    return height
