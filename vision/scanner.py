"""One frame to what stands where."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from calibration.camera import Triple
from calibration.shapes import Array, Base, Footprint, Point
from calibration.table import Calibration
from vision.bases import LARGE_MM, LIKELY, Found, as_seen, find_bases
from vision.network import Network
from vision.overhead import Overhead, cells_in, cells_under, grown
from vision.reading import Reading, differing, looked_at_again, read, read_from_afar
from vision.registration import CannotSeeError, Registration, evenly_lit, hung_for
from vision.survey import Survey
from vision.terrain import Piece, PieceNote

_BROAD_MM = 40
_REHUNG_MM = 1
_BY_MODELS_MM = 5  # they lean differently from another place, so they line pictures up less well than a print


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
        self.drawn: list[Piece] = []  # by the players
        self.struck_out: list[Point] = []  # a point on each piece that they say is not there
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

    def hang_at(self, eye_mm: Triple) -> None:
        """For pictures that are already from above, where only the lean matters."""
        self.overhead = Overhead(self.overhead.camera.model_copy(update={"eye_mm": eye_mm}), self.overhead.size_mm)
        self.calibration = self.calibration.model_copy(update={"camera": self.overhead.camera})

    def find_again(self, frame: Array, last_seen: Array) -> None:
        """The camera may have been hung again since that picture, whose models and terrain mark even a plain cloth."""
        with contextlib.suppress(CannotSeeError):
            overhead, _ = Registration(last_seen, self.overhead).align(frame, self.overhead, _REHUNG_MM)
            if overhead is not self.overhead and not self._registration.has_landmarks:
                wider = (np.array(self.calibration.error_mm) + _BY_MODELS_MM).tolist()
                self.calibration = self.calibration.model_copy(update={"error_mm": wider})
            self.overhead = overhead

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
        near = looked_at_again(near, self._net, picture, self.survey.reference, self.overhead.eye_px)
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

        real = [p for p in self.pieces if not p.outline.intersects(shapely.MultiPoint(self.struck_out))]
        found = find_bases(readings, self.bases, [*real, *self.drawn], self.calibration)
        found = [each for each in found if in_play(each.footprint)]
        return Scan(
            picture, reading, arms, *([f for f in found if (f.confidence > LIKELY) == sure] for sure in (True, False))
        )

    def _read(self, picture: Array, reference: Array, within: Array | None = None) -> Reading:
        wanted = grown(differing(picture, reference), 8)
        return read(self._net, picture, reference, self.overhead.eye_px, wanted if within is None else wanted & within)
