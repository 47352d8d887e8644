"""A calibration: the table's size, the camera over it, and how far its measurements can be trusted."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import ConfigDict, Field, NonNegativeFloat, field_validator
from scipy.ndimage import map_coordinates

from calibration.camera import Camera, Frozen
from calibration.mat import unpacked
from calibration.plain_files import read_json, write_bytes
from calibration.turning import Tagged, turned, turns_to_match
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point, inches, parse_lengths

SIDE_RANGE_MM = (150, 4000)
_HEIGHT_RANGE_MM = (200, 6000)
# What is usual, by the unit that a bare figure might be in. Where two overlap, the player is asked.
_USUAL_LONG_SIDE_MM = {"ft": (900, 3700), "in": (330, 2500), "cm": (750, 3100), "mm": (311, 4000)}
_USUAL_HEIGHT_MM = {"m": (500, 3000), "ft": (900, 3100), "in": (500, 2500), "cm": (800, 4000), "mm": (500, 4000)}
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
    mat_in_part: bool = False  # much of that is blurred, since a person may have been in it
    ignores_tags: bool = False  # it is known to be for photos as they are stored, and not as their tags turn them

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

    def half_turned(self) -> Calibration:
        """The same, when the table's origin is put in the opposite corner."""
        errors = tuple(row[::-1] for row in self.error_mm[::-1])
        return self.model_copy(update={"camera": self.camera.half_turned(self.size_mm), "error_mm": errors})

    def check_size(self, picture: Array, source: object) -> None:
        size, wanted = picture.shape[1::-1], self.camera.lens.size_px
        if size != wanted:
            mend = "Turn its picture, and lock its rotation" if size == wanted[::-1] else "Set the camera to that size"
            raise BadInputError(
                f"{source} is {size[0]}x{size[1]} pixels, but the calibration is for {wanted[0]}x{wanted[1]}. "
                f"{mend}, or calibrate again."
            )

    def turns_for(self, photo: Tagged) -> int:
        """The quarter turns that put a stored picture the calibration's way round, if any give it the right size."""
        size_px = self.camera.lens.size_px
        candidates, likely = photo.turns_that_give(size_px), 0 if self.ignores_tags else photo.turns
        if likely in candidates and not (likely and self.mat):
            return likely  # even if the mat looks upside down, for then the camera has been hung the other way round
        if not (candidates and self.mat):
            return next(iter(candidates), 0)
        return turns_to_match(photo.stored, unpacked(self.mat, size_px), candidates, likely)

    def fitted(self, photo: Tagged, source: object) -> Array:
        """A photo the calibration's way round. One of another size is refused."""
        picture = turned(photo.stored, self.turns_for(photo))
        self.check_size(picture, source)
        return picture


def error_grid_points(size_mm: Point) -> Array:
    axes = np.linspace(0, size_mm[0], ERROR_GRID[1]), np.linspace(0, size_mm[1], ERROR_GRID[0])
    return np.dstack(np.meshgrid(*axes)).reshape(-1, 2)


def table_corners(size_mm: Point) -> Array:
    return np.asarray(np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float) * size_mm)


def _as_meant(text: str, usual_mm: dict[str, tuple[int, int]]) -> list[float]:
    """Figures with no unit are in the one unit that makes the largest of them usual."""
    readings = {unit: parse_lengths(text, unit) for unit in usual_mm}
    if readings["in"] == readings["mm"]:
        return readings["mm"]
    likely = [unit for unit, (least, most) in usual_mm.items() if least <= max(readings[unit]) <= most]
    if len(likely) != 1:
        written = " or ".join(f"{text.strip()} {unit}" for unit in likely or ("in", "cm"))
        raise BadInputError(f"Which unit is {text.strip()} in? Write {written}.")
    return readings[likely[0]]


def parse_table_size(text: str) -> Point:
    sides, (least, most) = parse_lengths(text, "in"), SIDE_RANGE_MM
    in_whole_feet = all(round(side / inches(12), 6).is_integer() for side in sides)  # so 96x48 is never centimetres
    if len(sides) == 2 and not (in_whole_feet and max(sides) <= _USUAL_LONG_SIDE_MM["in"][1]):
        sides = _as_meant(text, _USUAL_LONG_SIDE_MM)
    if len(sides) != 2 or not all(least <= side <= most for side in sides):
        raise BadInputError(
            f"{text!r} is not a table size from {least} to {most} mm a side. Write it like 60x44in or 152x112cm."
        )
    return (max(sides), min(sides))


def parse_camera_height(text: str) -> float:
    (height, *others), (least, most) = _as_meant(text, _USUAL_HEIGHT_MM), _HEIGHT_RANGE_MM
    if others or not least <= height <= most:
        raise BadInputError(f"A height of {text} is not one length from {least} to {most} mm, like 160cm or 63in.")
    return height
