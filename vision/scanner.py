"""One frame to what stands where."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from calibration.shapes import Array, Base, Footprint
from calibration.table import Calibration
from vision.bases import LARGE_MM, LIKELY, Found, as_seen, find_bases
from vision.network import Network
from vision.overhead import cells_in, cells_under, grown
from vision.reading import Reading, differing, read, read_from_afar
from vision.registration import Registration, evenly_lit, hung_for
from vision.survey import Survey
from vision.terrain import Piece, PieceNote

_BROAD_MM = 40


@dataclass(frozen=True)
class Scan:
    picture: Array
    reading: Reading
    arms: Array
    found: list[Found]
    doubtful: list[Found]  # too faint to believe unless a model is expected there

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
        self.overhead, empty = hung_for(empty, calibration)
        self.cameras = {"empty": self.overhead.camera}  # as they hung for the references
        self._net = Network.load()
        self.survey = Survey(empty, notes, calibration.size_mm, self._read)
        self._registration = Registration(self.survey.empty, self.overhead)
        if terrain is not None:
            self.survey.begin(self.look(terrain), self.overhead.camera)
            self.cameras["terrain"] = self.overhead.camera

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
        readings = self._readings(picture, within)
        scan = self._find(picture, readings)
        stale = self.survey.follow(picture, within, scan.reading, self.cells_of(scan.footprints), self.overhead.camera)
        if stale is None:
            return scan
        if stale.any():
            readings = self._readings(picture, None if within is None else within | stale)
        return self._find(picture, readings)

    def _readings(self, picture: Array, within: Array | None) -> list[Reading]:
        near = self._read(picture, self.survey.reference, within)
        broad = grown(near.covered & ~near.arms(), -_BROAD_MM / 2)
        if not (broad.any() and any(base.length > LARGE_MM for base in self.bases)):
            return [near]
        wanted = grown(broad, _BROAD_MM)
        return [near, read_from_afar(self._net, picture, self.survey.reference, self.overhead.eye_px, wanted)]

    def cells_of(self, footprints: Sequence[Footprint]) -> Array:
        outlines = [shapely.Polygon(as_seen(each, self.overhead.camera).rim(16)) for each in footprints]
        return cells_in(shapely.GeometryCollection(outlines), self.overhead.on_table.shape)

    def _find(self, picture: Array, readings: Sequence[Reading]) -> Scan:
        reading, arms = readings[0], readings[0].arms()
        near_arms, size = grown(arms, 8), np.array(self.calibration.size_mm)

        def in_play(footprint: Footprint) -> bool:
            off_table = (np.abs(footprint.centre - size / 2) - size / 2).max() > footprint.base.width / 2
            return (
                not off_table and cells_under(as_seen(footprint, self.overhead.camera).rim(16), near_arms).mean() < 0.5
            )

        found = find_bases(readings, self.bases, self.pieces, self.calibration)
        found = [each for each in found if in_play(each.footprint)]
        return Scan(
            picture, reading, arms, *([f for f in found if (f.confidence > LIKELY) == sure] for sure in (True, False))
        )

    def _read(self, picture: Array, reference: Array, within: Array | None = None) -> Reading:
        wanted = grown(differing(picture, reference), 8)
        return read(self._net, picture, reference, self.overhead.eye_px, wanted if within is None else wanted & within)
