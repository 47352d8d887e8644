"""Every camera at one table, calibrated in one table frame."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from calibration.camera import Frozen
from calibration.plain_files import read_json, write_bytes
from calibration.table import Calibration
from tabletop.shapes import Point

MAX_CAMERAS = 4
_MAX_FILE_MB = 2 * MAX_CAMERAS  # each calibration holds a picture of the mat
_WHAT = "a calibration from `referee calibrate`"


class _Header(Frozen):
    format: Literal[1, 2] = 1


class Rig(Frozen):
    """Cameras are known by their place in `calibrations`. A file of format 1 holds one camera's calibration alone."""

    format: Literal[2] = 2
    calibrations: Annotated[tuple[Calibration, ...], Field(min_length=1, max_length=MAX_CAMERAS)]

    @field_validator("calibrations")
    @classmethod
    def _are_of_one_table(cls, calibrations: tuple[Calibration, ...]) -> tuple[Calibration, ...]:
        if len({calibration.size_mm for calibration in calibrations}) > 1:
            raise ValueError("must all be of one table")
        return calibrations

    @classmethod
    def of(cls, *calibrations: Calibration) -> Rig:
        return cls(calibrations=calibrations)

    @classmethod
    def read(cls, path: Path) -> Rig:
        if read_json(path, _Header, _WHAT, _MAX_FILE_MB).format == 1:
            return cls.of(Calibration.read(path))
        return read_json(path, cls, _WHAT, _MAX_FILE_MB)

    @property
    def size_mm(self) -> Point:
        return self.calibrations[0].size_mm

    def as_file(self) -> bytes:
        """A rig of one is written in format 1, which every release reads."""
        stored = self.calibrations[0] if len(self.calibrations) == 1 else self
        return stored.model_dump_json(indent=1).encode()

    def write(self, path: Path) -> None:
        write_bytes(path, self.as_file())
