"""What one camera has to say of the table: the bases that it found, and the ground where it sees none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import shapely

from calibration.camera import Camera
from calibration.table import Calibration
from tabletop.shapes import Array, Footprint, Point
from vision.detect.bases import Found, as_seen
from vision.detect.paint import spread_over
from vision.overhead import cells_under, to_cells
from vision.scanner import Scan, Scanner
from vision.terrain.pieces import OBJECTIVE_MAT, RUIN, Piece
from vision.terrain.surveyed import PLATE_MM, surfaces_of
from vision.track.trays import Trays

IN_VIEW = 0.8  # share of a base's ground that is open, for a camera to have had a good look at it
_NEAR_MM = 15  # an outline or a deck may be out by this much, and a base may overhang it
_FRINGE_MM = 6  # rubble and ragged edges reach this far beyond what a survey gives


@dataclass(frozen=True)
class View:
    calibration: Calibration
    pieces: Sequence[Piece]
    found: Sequence[Found]  # the faint ones too
    known: Array  # the cells whose reading is up to date, and clear of arms
    covered: Array  # those in which something hides the reference
    mat: Array  # those in which the reference shows the mat

    @classmethod
    def of(cls, scanner: Scanner, found: Sequence[Found], known: Array, covered: Array) -> View:
        known = known & scanner.overhead.in_view
        return cls(scanner.calibration, scanner.terrain, found, known, covered, scanner.open_mat)

    @classmethod
    def of_a_scan(cls, scanner: Scanner, scan: Scan) -> View:
        return cls.of(scanner, scan.bases, ~(scan.arms | scanner.anchor.lost), scan.reading.covered)

    @property
    def camera(self) -> Camera:
        return self.calibration.camera

    @cached_property
    def trays(self) -> Trays:
        return Trays(self.found, self.covered)

    @cached_property
    def _outlines(self) -> Array:
        return np.array([piece.outline for piece in self.pieces])

    @cached_property
    def _silhouettes(self) -> Array:
        return np.array([piece.silhouette for piece in self.pieces])

    def heights_at(self, point: Point) -> set[float | None]:
        """Those that a base could stand at there. None is among them on a piece whose height is not known."""
        near = list(compress(self.pieces, shapely.dwithin(self._outlines, shapely.Point(point), _NEAR_MM)))
        heights = {z for piece in near for z in _heights_on(piece, point)}
        heights |= {None for piece in near if piece.kind == RUIN and not (piece.is_whole or piece.floors)}
        on_a_piece = any(piece.survey and shapely.contains_xy(piece.outline, *point) for piece in near)
        return heights if on_a_piece else heights | {0}

    def pieces_over(self, seen: Footprint) -> list[Piece]:
        """Those that show at that place in its picture."""
        return list(
            compress(self.pieces, shapely.dwithin(self._silhouettes, shapely.Point(seen.centre), seen.base.reach))
        )

    def bare_share(self, footprint: Footprint) -> float:
        """How much of the ground under a base is in plain view, with nothing on it."""
        return self._share_in_view(footprint, self.known & ~self.covered)

    def open_share(self, footprint: Footprint) -> float:
        """How much of it no terrain hides."""
        return self._share_in_view(footprint, self.known)

    def _share_in_view(self, footprint: Footprint, cells: Array) -> float:
        seen = as_seen(footprint, self.camera)
        points = spread_over(seen)
        # From afar, an upper floor may lean right out of the picture from above.
        at = to_cells(points)
        inside = ((at > 0) & (at < np.subtract(cells.shape[::-1], 1))).all(axis=1)
        if not (shown := cells_under(points, cells) & inside).any():
            return 0
        pieces = self.pieces_over(seen)
        # Any other thing in the reference may be a tree or a wall that nobody has told of.
        on_top = (
            shapely.contains_xy(p.outline, *self.camera.lifted(points, footprint.z).T) for p in pieces if _is_plain(p)
        )
        shown &= np.any([cells_under(points, self.mat), *on_top], axis=0)
        for screen in (screen for piece in pieces for screen in _in_front_of(footprint.z, piece)):
            shown &= ~shapely.dwithin(screen, shapely.points(points), _FRINGE_MM)
        return float(shown.mean())


def _heights_on(piece: Piece, point: Point) -> set[float | None]:
    if not piece.survey:
        return {piece.height, *piece.floors}
    decks = (z for deck, z in surfaces_of(piece.survey) if deck.dwithin(shapely.Point(point), _FRINGE_MM))
    return {piece.height, *decks}


def _is_plain(piece: Piece) -> bool:
    """Whether all that stands on it is known."""
    solid = piece.height is not None and piece.height > PLATE_MM and not piece.floors
    return solid or piece.kind == OBJECTIVE_MAT or (piece.kind == RUIN and piece.is_whole)


def _in_front_of(z: float, piece: Piece) -> Sequence[shapely.Geometry]:
    """Where in the picture a piece may hide a base at that height."""
    if piece.survey:
        return piece.covers(min((0, piece.height or 0, *piece.floors), key=lambda floor: abs(floor - z)))
    return () if _is_plain(piece) and z >= (piece.height or 0) - PLATE_MM else (piece.silhouette,)
