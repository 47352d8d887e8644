"""What vision needs to know of a table, and how a game file keeps it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from pydantic import TypeAdapter, ValidationError

from calibration.errors import BadInputError
from calibration.shapes import Array, Base
from calibration.table import Calibration
from referee.record.pictures import as_jpeg, from_stored
from vision.overhead import MARGIN
from vision.scanner import Scanner
from vision.terrain import PieceNote

_TABLE = TypeAdapter(tuple[Calibration, tuple[Base, ...], tuple[PieceNote, ...]])


@dataclass(frozen=True)
class TableSetup:
    calibration: Calibration
    bases: tuple[Base, ...]
    empty: Array
    terrain: Array | None = None
    notes: tuple[PieceNote, ...] = ()

    def scanner(self) -> Scanner:
        return Scanner(self.calibration, self.bases, self.empty, self.terrain, self.notes)

    def stored(self) -> dict[str, bytes]:
        photos = {"empty.jpg": self.empty, "terrain.jpg": self.terrain}
        return {"table.json": _TABLE.dump_json((self.calibration, self.bases, self.notes))} | {
            name: b"" if photo is None else as_jpeg(self._without_the_room(photo), 97) for name, photo in photos.items()
        }

    @classmethod
    def from_stored(cls, contents: Mapping[str, bytes]) -> TableSetup:
        try:
            calibration, bases, notes = _TABLE.validate_json(contents["table.json"])
            terrain = from_stored(contents["terrain.jpg"]) if contents["terrain.jpg"] else None
            return cls(calibration, bases, from_stored(contents["empty.jpg"]), terrain, notes)
        except (KeyError, ValidationError) as error:
            raise BadInputError("The game file's table set-up is damaged. Give the table options again.") from error

    def _without_the_room(self, photo: Array) -> Array:
        """Game files get sent to friends, and the camera hangs in someone's home."""
        reach = MARGIN + 24
        axes = (np.linspace(-reach, side + reach, 24) for side in self.calibration.size_mm)
        pixels = self.calibration.camera.to_pixels(np.dstack(np.meshgrid(*axes)).reshape(-1, 2))
        table = np.zeros_like(photo)
        cv2.fillConvexPoly(table, cv2.convexHull(np.clip(pixels, -9999, 19_999).astype(np.int32)), (1, 1, 1))
        return np.asarray(photo * table)
