"""One frame to what stands where."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from calibration.shapes import Array, Base
from calibration.table import Calibration
from vision.bases import Found, as_seen, find_bases
from vision.network import Network
from vision.overhead import Overhead, cells_under, grown
from vision.reading import Reading, differing, read
from vision.registration import Registration, evenly_lit
from vision.terrain import Piece, PieceNote, find_pieces


@dataclass(frozen=True)
class Scan:
    picture: Array
    reading: Reading
    arms: Array
    found: list[Found]


class Scanner:
    """Keeps the references and the terrain, and follows the camera if it is knocked."""

    def __init__(
        self,
        calibration: Calibration,
        bases: Sequence[Base],
        empty: Array,
        terrain: Array | None = None,
        notes: Sequence[PieceNote] = (),
    ) -> None:
        self.calibration, self.bases = calibration, bases
        self.overhead = Overhead(calibration.camera, calibration.size_mm)
        self._net, self._notes = Network.load(), notes
        self._empty = self.reference = self.overhead.picture(empty)
        self._registration = Registration(self._empty, self.overhead)
        self.pieces: list[Piece] = []
        if terrain is not None:
            self.reference = self.look(terrain)
            reading = self._read(self.reference, self._empty)
            self.pieces = find_pieces(reading, notes, self.overhead.camera, calibration.size_mm)

    def look(self, frame: Array) -> Array:
        """The frame from above, lined up with the references and in their light."""
        self.overhead, picture = self._registration.align(frame, self.overhead)
        self.calibration = self.calibration.model_copy(update={"camera": self.overhead.camera})
        return evenly_lit(picture, self.reference)

    def scan(self, picture: Array, within: Array | None = None) -> Scan:
        """`within` limits the work to some cells."""
        reading = self._read(picture, self.reference, within)
        arms = reading.arms()
        near_arms, width, depth = grown(arms, 8), *self.calibration.size_mm
        found = [
            each
            for each in find_bases(reading, self.bases, self.pieces, self.calibration)
            if -each.footprint.base.width / 2
            < min(*each.footprint.centre, width - each.footprint.x, depth - each.footprint.y)
            and cells_under(as_seen(each.footprint, self.overhead.camera).rim(16), near_arms).mean() < 0.5
        ]
        return Scan(picture, reading, arms, found)

    def _read(self, picture: Array, reference: Array, within: Array | None = None) -> Reading:
        wanted = grown(differing(picture, reference), 8)
        return read(self._net, picture, reference, self.overhead.camera, wanted if within is None else wanted & within)
