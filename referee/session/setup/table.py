"""What vision needs to know of a table, and how a game file keeps it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from calibration.files import as_jpeg, from_stored
from calibration.mat import without_the_room
from calibration.table import Calibration
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Base
from vision.overhead import MARGIN
from vision.scanner import Scanner
from vision.terrain.notes import PieceNote

MAX_BASES = 40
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

    def stored(self, scanner: Scanner) -> dict[str, bytes]:
        contents = {"table.json": _TABLE.dump_json((self.calibration, self.bases, self.notes)), "terrain.jpg": b""}
        for name, camera in scanner.cameras.items():
            photo = without_the_room(getattr(self, name), camera, self.calibration.size_mm, MARGIN + 24)
            contents[f"{name}.jpg"] = as_jpeg(photo, 97)
        return contents

    @classmethod
    def from_stored(cls, contents: Mapping[str, bytes]) -> TableSetup:
        try:
            calibration, bases, notes = _TABLE.validate_json(contents["table.json"])
            terrain = from_stored(contents["terrain.jpg"]) if contents["terrain.jpg"] else None
            return cls(calibration, bases, from_stored(contents["empty.jpg"]), terrain, notes)
        except (KeyError, ValidationError) as error:
            raise BadInputError("The game file's table set-up is damaged. Give the table options again.") from error
