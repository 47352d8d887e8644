"""What one camera has to say of the table: the bases that it found, and the ground where it sees none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import shapely

from calibration.table import Calibration
from tabletop.shapes import Array, Footprint
from vision.detect.bases import Found, as_seen
from vision.detect.paint import spread_over
from vision.overhead import cells_in, cells_under
from vision.scanner import Scan, Scanner


@dataclass(frozen=True)
class View:
    calibration: Calibration
    found: Sequence[Found]  # the faint ones too
    bare: Array  # the cells that are known to show nothing but the reference

    @classmethod
    def of(cls, scanner: Scanner, found: Sequence[Found], bare: Array) -> View:
        terrain = cells_in(shapely.GeometryCollection([piece.silhouette for piece in scanner.pieces]), bare.shape)
        return cls(scanner.calibration, found, bare & scanner.overhead.in_view & ~terrain)

    @classmethod
    def of_a_scan(cls, scanner: Scanner, scan: Scan) -> View:
        return cls.of(scanner, scan.bases, ~(scan.reading.covered | scan.arms | scanner.anchor.lost))

    def bare_share(self, footprint: Footprint) -> float:
        """How much of the ground under a base is in plain view, with nothing on it."""
        return float(cells_under(spread_over(as_seen(footprint, self.calibration.camera)), self.bare).mean())
