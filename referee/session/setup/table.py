"""What vision needs to know of a table, and how a game file keeps it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
from pydantic import TypeAdapter, ValidationError

from calibration.files import as_jpeg, from_stored
from calibration.mat import without_the_room
from calibration.rig import Rig
from calibration.table import Calibration
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Base, Point
from vision.overhead import MARGIN
from vision.scanner import Scanner
from vision.terrain.notes import PieceNote
from vision.threads import side_by_side

MAX_BASES = 40
KEPT_MM = MARGIN + 24  # around the table: all that vision looks at, with room for a knock
_QUALITY = 97  # every later picture is compared with these
# Games that were saved before there were rigs hold one calibration.
_TABLE: TypeAdapter[tuple[Rig | Calibration, tuple[Base, ...], tuple[PieceNote, ...]]] = TypeAdapter(
    tuple[Rig | Calibration, tuple[Base, ...], tuple[PieceNote, ...]]
)


def _file_name(photo: str, camera: int) -> str:
    return f"{photo}-{camera + 1}.jpg" if camera else f"{photo}.jpg"


@dataclass(frozen=True)
class TableSetup:
    """`empty` holds a photo from each camera of the rig. So does `terrain`, but for those that took none."""

    rig: Rig
    bases: tuple[Base, ...]
    empty: tuple[Array, ...]
    terrain: tuple[Array | None, ...] = ()
    notes: tuple[PieceNote, ...] = ()

    @property
    def size_mm(self) -> Point:
        return self.rig.size_mm

    def saw_it_bare(self, camera: int) -> bool:
        """If the terrain was laid out first, its picture stands in for that of the empty mat."""
        terrain = self.terrain[camera] if self.terrain else None
        return terrain is None or not np.array_equal(terrain, self.empty[camera])

    def with_camera(self, camera: int, calibration: Calibration, empty: Array, terrain: Array | None) -> TableSetup:
        """In place of one, or after the last."""
        cameras = [*zip_longest(self.rig.calibrations, self.empty, self.terrain)]
        cameras[camera : camera + 1] = [(calibration, empty, terrain)]
        calibrations, empties, terrains = zip(*cameras, strict=True)
        return replace(self, rig=Rig.of(*calibrations), empty=empties, terrain=terrains)

    def scanners(self) -> list[Scanner]:
        def scanner(camera: int) -> Scanner:
            terrain = self.terrain[camera] if self.terrain[camera:] else None
            return Scanner(self.rig.calibrations[camera], self.bases, self.empty[camera], terrain, self.notes)

        return side_by_side(scanner, range(len(self.empty)))

    def stored(self, scanners: Sequence[Scanner]) -> dict[str, bytes]:
        contents = {"table.json": _TABLE.dump_json((self.rig, self.bases, self.notes))}
        for camera, scanner in enumerate(scanners):
            contents[_file_name("terrain", camera)] = b""  # in place of any that the file holds
            for name, hung in scanner.cameras.items():
                photo = without_the_room(getattr(self, name)[camera], hung, self.size_mm, KEPT_MM)
                contents[_file_name(name, camera)] = as_jpeg(photo, _QUALITY)
        return contents

    @classmethod
    def from_stored(cls, contents: Mapping[str, bytes]) -> TableSetup:
        def jpegs(name: str) -> list[bytes]:
            return [contents[_file_name(name, camera)] for camera in range(len(rig.calibrations))]

        try:
            cameras, bases, notes = _TABLE.validate_json(contents["table.json"])
            rig = cameras if isinstance(cameras, Rig) else Rig.of(cameras)
            terrain = tuple(from_stored(jpeg) if jpeg else None for jpeg in jpegs("terrain"))
            return cls(
                rig, bases, tuple(map(from_stored, jpegs("empty"))), terrain if any(jpegs("terrain")) else (), notes
            )
        except (KeyError, ValidationError) as error:
            raise BadInputError("The game file's table set-up is damaged. Give the table options again.") from error
