"""One frame to what stands where."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import shapely

from calibration.camera import Triple
from calibration.table import Calibration
from tabletop.shapes import Array, Base, Footprint, Point, inches
from vision.detect.afar import from_afar
from vision.detect.bases import LIKELY, Found, Known, as_seen, find_bases, without_overlaps
from vision.detect.company import Company
from vision.detect.edges import by_their_edges
from vision.detect.ends import Ends
from vision.detect.in_cover import with_those_in_cover
from vision.detect.parts import bodies_of
from vision.detect.reading import Reading, differing, looked_at_again, read, read_from_afar
from vision.detect.scale import ScaleCheck
from vision.detect.scenery import Outlines, Scenery
from vision.detect.sizes import LARGE_MM, STANDARD_BASES
from vision.detect.vague import vague_rims
from vision.network import CELL_PX, QUICK, Network
from vision.overhead import Overhead, cell_under, cells_in, cells_under, grown, patched, shrunk
from vision.register.anchor import Anchor
from vision.register.light import Bands, evenly_lit
from vision.register.registration import hung_for
from vision.terrain.changes import TerrainChanges
from vision.terrain.floors import Floors
from vision.terrain.mats import with_markers_known
from vision.terrain.notes import PieceNote
from vision.terrain.pieces import OBJECTIVE_MAT, Piece
from vision.terrain.ruins import read_ruins

_SLIVER_MM = 10  # narrower ground hides no base
_UNNAMED_MM = inches(3)  # a storey: the height taken for a piece until players give its own
_A_MONSTER = 0.6  # confidence in a large base, for what reaches off the table from it to be its wing
_ARM_EDGE_MM = 8  # blur and shadow reach this far beyond an arm
_UNDER_AN_ARM = 0.5  # of a rim: with this much under one, it is a knuckle or a cuff
_ROUND_A_CHANGE_MM = 8  # a base that is painted like the mat reaches this far beyond what plainly differs


@dataclass(frozen=True)
class Scan:
    picture: Array
    reading: Reading
    arms: Array
    found: list[Found]
    doubtful: list[Found]  # too faint to believe unless a model is expected there
    scenery: Outlines

    @property
    def bases(self) -> list[Found]:
        return [*self.found, *self.doubtful]

    @property
    def footprints(self) -> list[Footprint]:
        return [each.footprint for each in self.found]

    @property
    def models(self) -> list[Footprint]:
        """All but the bare discs."""
        return [each.footprint for each in self.found if not each.flat]


def _monsters(found: Sequence[Found]) -> list[Footprint]:
    return [each.footprint for each in found if each.footprint.base.length > LARGE_MM and each.confidence > _A_MONSTER]


class Scanner:
    """Keeps the references and the terrain, and follows the camera if it is knocked.

    With no `bases` it knows the standard ones, and measures any other."""

    def __init__(
        self,
        calibration: Calibration,
        bases: Sequence[Base],
        empty: Array,
        terrain: Array | None = None,
        notes: Sequence[PieceNote] = (),
    ) -> None:
        self._as_calibrated = calibration
        self.bases, self.any_size = bases or STANDARD_BASES, not bases
        overhead, empty = hung_for(empty, calibration)
        self.anchor = Anchor(empty, overhead)
        self.cameras = {"empty": self.overhead.camera}  # as they hung for the references
        self.drawn: list[Piece] = []  # by the players
        self.struck_out: list[Point] = []  # a point on each piece that they say is not there
        self.fielded: Collection[Base] = ()  # the armies' bases, once they are known
        self.scale = ScaleCheck(calibration.size_mm)
        self._net = Network.load()
        self._open_mat = empty, np.ones_like(self.overhead.on_table)  # with the reference that it is of
        self.survey = TerrainChanges(empty, notes, calibration.size_mm, self._read)
        if terrain is not None:
            self.survey.begin(self._in_the_same_light(self.anchor.first_picture(terrain)), self.overhead.camera)
            self.cameras["terrain"] = self.overhead.camera
        else:
            self.survey.begin(None, self.overhead.camera)
        self.floors = Floors(self.survey.reference, self.survey.ruins)

    @property
    def pieces(self) -> list[Piece]:
        return self.survey.pieces

    @property
    def terrain(self) -> list[Piece]:
        """The pieces, as the players have corrected them."""
        struck_out = shapely.MultiPoint(self.struck_out)
        return [*(piece for piece in self.pieces if not piece.outline.intersects(struck_out)), *self.drawn]

    @property
    def open_mat(self) -> Array:
        """The cells in which the reference shows no terrain."""
        if self._open_mat[0] is not self.survey.reference:
            self._open_mat = self.survey.reference, ~differing(self.survey.reference, self.survey.empty)
        return self._open_mat[1]

    @property
    def overhead(self) -> Overhead:
        return self.anchor.overhead

    @property
    def calibration(self) -> Calibration:
        """With the camera where it hangs now."""
        error = np.add(self._as_calibrated.error_mm, self.anchor.error_mm).tolist()
        return self._as_calibrated.model_copy(update={"camera": self.overhead.camera, "error_mm": error})

    def hidden_ground(self) -> shapely.Geometry:
        """Where a model on the ground cannot be seen: behind terrain, and under a ruin's floors."""
        camera = self.overhead.camera
        tall = (p.described(p.kind, _UNNAMED_MM, (), camera) if p.height is None else p for p in self.pieces)
        behind = [piece.silhouette - piece.outline for piece in (*tall, *self.drawn)]
        under = [self.floors.raised(piece) for piece in self.pieces if piece.floors or piece.survey]
        table = shapely.box(0, 0, *self.overhead.size_mm)
        return shapely.union_all([*behind, *under]).buffer(-_SLIVER_MM / 2).buffer(_SLIVER_MM / 2) & table

    def hurry(self) -> None:
        """From now on, pictures are read by the network's quick copy."""
        self._net = Network.load(QUICK)

    def learn(self, base: Base) -> None:
        """A base that was measured is a known size from then on, so that its model keeps it."""
        if base not in self.bases:
            self.bases = [*self.bases, base]

    def check_size(self, frame: Array) -> None:
        self._as_calibrated.check_size(frame, "The camera's picture")

    def look(self, frame: Array) -> Array:
        """The frame from above, lined up with the references and in their light."""
        return self._in_the_same_light(self.anchor.picture(frame))

    def look_at_part(self, frame: Array, cells: Array, earlier: Array) -> Array:
        """Likewise in some cells of an earlier picture, for a camera that has not moved since."""
        picture = patched(earlier, cells, self._in_the_same_light(self.overhead.picture(frame, cells)))
        self.anchor.last_seen = picture
        return picture

    def _in_the_same_light(self, picture: Array) -> Array:
        reference, lost = self.survey.reference, self.anchor.lost
        picture = evenly_lit(picture, reference)
        picture = Bands(self.overhead.camera_px[..., 1]).levelled(picture, shrunk(reference, CELL_PX))
        return patched(picture, lost, reference) if lost.any() else picture

    def hang_at(self, eye_mm: Triple) -> None:
        """For pictures that are already from above, where only the lean matters."""
        camera = self.overhead.camera.model_copy(update={"eye_mm": eye_mm})
        self.anchor.overhead = Overhead(camera, self.overhead.size_mm)

    def find_again(self, frame: Array, last_seen: Array) -> None:
        """The camera may have been hung again since that picture, whose models and terrain mark even a plain cloth."""
        self.anchor.find_again(frame, last_seen)

    def scan(self, picture: Array, within: Array | None = None) -> Scan:
        """`within` limits the work to some cells."""
        readings = self._readings(picture, within)
        scan = self._find(picture, readings)
        models = self.cells_of(scan.footprints)
        camera = self.overhead.camera
        bodies = bodies_of(_monsters(scan.found), scan.reading.covered, camera)
        stale = self.survey.follow(picture, within, scan.reading, models, bodies, scan.scenery, camera)
        if stale is not None:
            if stale.any():
                readings = self._readings(picture, None if within is None else within | stale)
            scan = self._find(picture, readings)
        self.scale.add(scan.found)
        return scan

    def _readings(self, picture: Array, within: Array | None) -> list[Reading]:
        near = self._read(picture, self.survey.reference, within)
        # In a game a ruling must be quick, and the armies' numbers settle a size that a vague rim leaves in doubt.
        vague = not self.fielded and vague_rims(near.answers)
        near = looked_at_again(near, self._net, picture, self.survey.reference, self.overhead.eye_px, vague, within)
        smaller = partial(read_from_afar, self._net, picture, self.survey.reference, self.overhead.eye_px)
        return [near, *from_afar(near, self.bases, smaller, self.fielded)]

    def cells_of(self, footprints: Sequence[Footprint]) -> Array:
        outlines = [shapely.Polygon(as_seen(each, self.overhead.camera).rim(16)) for each in footprints]
        return cells_in(shapely.GeometryCollection(outlines), self.overhead.on_table.shape)

    def _find(self, picture: Array, readings: Sequence[Reading]) -> Scan:
        if self.floors.reference is not self.survey.reference or self.floors.ruins is not self.survey.ruins:
            self.floors = Floors(self.survey.reference, self.survey.ruins)
        known = Known(self.calibration, self.bases, self.any_size, self.terrain, self.floors, self.fielded)
        mats = [piece.outline for piece in self.pieces if piece.kind == OBJECTIVE_MAT]
        new_mats = [disc for disc in mats if cell_under(disc.centroid.coords[0], self.open_mat)]
        near = with_markers_known(readings[0], new_mats, picture, self.survey.reference, self._read)
        found, scenery = self._scenery(picture, readings[0]).taken_from(
            find_bases([near, *readings[1:]], picture, known)
        )
        found = by_their_edges(found, picture, near.covered, self.overhead.camera)
        found = Ends(picture, near.covered, self.calibration).made_whole(found)
        company = Company(picture, readings[0], self.overhead.camera, "terrain" in self.cameras)
        found = without_overlaps([*company.judged(found), *scenery.markers], self.overhead.camera)
        if not company.terrain_photographed:
            found = with_those_in_cover(found, picture, readings[0], known)
        arms = readings[0].arms(but_for=self.cells_of(_monsters(found)))
        near_arms = grown(arms, _ARM_EDGE_MM)
        found = [each for each in found if self._in_play(each.footprint, near_arms)]
        likely = [each for each in found if each.confidence > LIKELY]
        doubtful = [each for each in found if each.confidence <= LIKELY]
        return Scan(picture, readings[0], arms, likely, doubtful, scenery)

    def _scenery(self, picture: Array, reading: Reading) -> Scenery:
        listed = {*self.fielded, *(() if self.any_size else self.bases)}
        ruins = partial(read_ruins, picture, self.survey.reference, self.overhead.eye_px)
        return Scenery(
            picture, reading, self.overhead.camera, listed, "terrain" in self.cameras, self.struck_out, ruins
        )

    def _in_play(self, footprint: Footprint, arms: Array) -> bool:
        middle = np.array(self.overhead.size_mm) / 2
        off_table = (np.abs(footprint.centre - middle) - middle).max() > footprint.base.width / 2
        return (
            not off_table and cells_under(as_seen(footprint, self.overhead.camera).rim(16), arms).mean() < _UNDER_AN_ARM
        )

    def _read(self, picture: Array, reference: Array, within: Array | None = None) -> Reading:
        wanted = grown(differing(picture, reference, within), _ROUND_A_CHANGE_MM)
        return read(self._net, picture, reference, self.overhead.eye_px, wanted if within is None else wanted & within)
