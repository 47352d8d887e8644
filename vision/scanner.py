"""One frame to what stands where."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from calibration.shapes import Array, Base, Footprint
from calibration.table import Calibration
from vision.bases import LARGE_MM, Found, as_seen, find_bases
from vision.network import Network
from vision.overhead import Overhead, cells_in, cells_under, grown
from vision.reading import Reading, differing, read, read_from_afar
from vision.registration import Registration, evenly_lit
from vision.survey import Survey
from vision.terrain import Piece, PieceNote

_BROAD_MM = 40


@dataclass(frozen=True)
class Scan:
    picture: Array
    reading: Reading
    arms: Array
    found: list[Found]

    @property
    def footprints(self) -> list[Footprint]:
        return [each.footprint for each in self.found]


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
        self._net = Network.load()
        self.survey = Survey(self.overhead.picture(empty), notes, calibration.size_mm, self._read)
        self._registration = Registration(self.survey.empty, self.overhead)
        if terrain is not None:
            self.survey.begin(self.look(terrain), self.overhead.camera)

    @property
    def pieces(self) -> list[Piece]:
        return self.survey.pieces

    def look(self, frame: Array) -> Array:
        """The frame from above, lined up with the references and in their light."""
        self.overhead, picture = self._registration.align(frame, self.overhead)
        self.calibration = self.calibration.model_copy(update={"camera": self.overhead.camera})
        return evenly_lit(picture, self.survey.reference)

    def scan(self, picture: Array, within: Array | None = None) -> Scan:
        """`within` limits the work to some cells."""
        scan = self._find(picture, self._read(picture, self.survey.reference, within))
        changed = self.survey.follow(picture, scan.reading, self.cells_of(scan.footprints), self.overhead.camera)
        if changed is None:
            return scan
        return self._find(
            picture, self._read(picture, self.survey.reference, None if within is None else within | changed)
        )

    def cells_of(self, footprints: Sequence[Footprint]) -> Array:
        outlines = [shapely.Polygon(as_seen(each, self.overhead.camera).rim(16)) for each in footprints]
        return cells_in(shapely.GeometryCollection(outlines), self.overhead.on_table.shape)

    def _find(self, picture: Array, reading: Reading) -> Scan:
        arms = reading.arms()
        near_arms, size = grown(arms, 8), np.array(self.calibration.size_mm)

        def in_play(footprint: Footprint) -> bool:
            off_table = (np.abs(footprint.centre - size / 2) - size / 2).max() > footprint.base.width / 2
            return (
                not off_table and cells_under(as_seen(footprint, self.overhead.camera).rim(16), near_arms).mean() < 0.5
            )

        readings, broad = [reading], grown(reading.covered & ~arms, -_BROAD_MM / 2)
        if broad.any() and any(base.length > LARGE_MM for base in self.bases):
            wanted = grown(broad, _BROAD_MM)
            readings.append(read_from_afar(self._net, picture, self.survey.reference, self.overhead.eye_px, wanted))
        found = find_bases(readings, self.bases, self.pieces, self.calibration)
        return Scan(picture, reading, arms, [each for each in found if in_play(each.footprint)])

    def _read(self, picture: Array, reference: Array, within: Array | None = None) -> Reading:
        wanted = grown(differing(picture, reference), 8)
        return read(self._net, picture, reference, self.overhead.eye_px, wanted if within is None else wanted & within)
