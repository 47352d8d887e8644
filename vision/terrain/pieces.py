"""Terrain: what players say of each piece, and its outline on the ground as the camera finds it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import shapely
from pydantic import Field
from scipy.optimize import least_squares

from calibration.camera import Camera
from calibration.files import read_json
from tabletop.shapes import Array, Point
from tabletop.typed import Floors, Height, Millimetres, Typed, Word
from vision import network
from vision.detect.reading import Reading
from vision.network import CELL_PX
from vision.overhead import MARGIN, cells_in, grown
from vision.terrain.walls import Wall

MAX_PIECES = 200
MIN_AREA_MM2 = 500
_OUTLINE_ERROR_MM = 5
UNNAMED = "terrain"
RUIN = "ruin"
OBJECTIVE_MAT = "objective_mat"
MAT_ACROSS_MM, _MAT_HEIGHT_MM = (130, 215), 1  # three inches of range around a point, or around a 40 mm marker
_ON_CIRCLE_MM, _TRULY_ROUND = 2.5, 0.6  # no hill is so round along this share of its edge; models hide the rest
_PLATE_MM = 8  # lower than this, a piece is a plate that may carry walls or trees
_NEAR_MM = 15
_ALL_ON_IT = 0.9  # of a base; with more than the rest beyond a tall piece, it may be on the ground behind it
# These may narrow upwards, and then overhang their foot as if they had only this share of their height.
_SHEER = {"hill": 0.6, "barricade": 0.4}
_MAYBE, _FAINT = 1.5, 1  # added to logits, so that a piece painted like the mat stays whole


class PieceNote(Typed):
    """`floors` are the heights of any further surfaces that models stand on."""

    kind: Word
    at: tuple[Millimetres, Millimetres]
    height: Height
    floors: Floors = ()


def read_notes(path: Path) -> list[PieceNote]:
    return read_json(path, Annotated[list[PieceNote], Field(max_length=MAX_PIECES)], "a list of terrain pieces")  # type: ignore[arg-type]


@dataclass(frozen=True)
class Piece:
    kind: str
    outline: shapely.Polygon
    silhouette: shapely.Polygon  # all that it hides of the mat
    height: float | None = None
    floors: tuple[float, ...] = ()
    footing: shapely.Geometry | None = field(default=None, compare=False)
    walls: tuple[Wall, ...] = ()  # as they would be if it is a ruin

    @classmethod
    def drawn(
        cls, kind: str, outline: shapely.Polygon, height: float, floors: tuple[float, ...], camera: Camera
    ) -> Piece:
        top = shapely.transform(outline, lambda points: camera.leant(points, max([height, *floors])))
        return cls(kind, outline, (outline | top).convex_hull, height, floors)

    @classmethod
    def mat(cls, disc: shapely.Polygon) -> Piece:
        return cls(OBJECTIVE_MAT, disc, disc, _MAT_HEIGHT_MM, footing=disc)

    def described(self, kind: str, height: float | None, floors: tuple[float, ...], camera: Camera) -> Piece:
        """Its height says how far it leans."""
        outline = _standing(self.silhouette, self.footing, height and height * _SHEER.get(kind, 1), camera)
        return replace(self, kind=kind, outline=outline, height=height, floors=floors)

    def error(self, camera: Camera) -> float:
        """Its far side is hidden, and may be sheer after all."""
        middle, doubt = np.array(self.outline.centroid.coords[0]), (self.height or 0) * (1 - _SHEER.get(self.kind, 1))
        return _OUTLINE_ERROR_MM + round(float(np.linalg.norm(camera.leant(middle, doubt) - middle)))

    @property
    def corners(self) -> tuple[Point, ...]:
        return tuple((round(x, 1), round(y, 1)) for x, y in self.outline.exterior.coords[:-1])


def shapes_in(logits: Array) -> list[shapely.Polygon]:
    """The solid outlines of where a mask holds, traced to a millimetre."""
    fine = cv2.resize(np.tanh(logits / 2), None, fx=CELL_PX, fy=CELL_PX) > 0
    contours, _ = cv2.findContours(fine.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = [contour.reshape(-1, 2) - MARGIN for contour in contours if cv2.contourArea(contour) > MIN_AREA_MM2]
    # A contour runs through the middles of the outermost pixels.
    return [_largest(shapely.Polygon(contour).simplify(0.8).buffer(0.5, join_style="mitre")) for contour in large]


def _largest(shape: shapely.Geometry) -> shapely.Polygon:
    polygons = [part for part in shapely.get_parts(shape) if part.area]
    return shapely.Polygon(max(polygons, key=lambda part: part.area).exterior if polygons else None)


def _standing(
    silhouette: shapely.Polygon, footing: shapely.Geometry, height: float | None, camera: Camera
) -> shapely.Polygon:
    if height is not None and height > _PLATE_MM:
        # The foot and the top both lie within the silhouette, so the footprint is where they can overlap.
        outline = silhouette & shapely.transform(silhouette, lambda points: camera.lifted(points, height))
    else:
        # Trees hide much of a plate, so only what leans out beyond all that shows of it is cut away.
        plate = (silhouette & footing).convex_hull
        outline = (silhouette & plate.buffer(2)).buffer(-3).buffer(3, join_style="mitre") & silhouette
    outline = _largest(outline)
    return outline.simplify(0.5) if outline.area > silhouette.area / 5 else silhouette


def find_pieces(
    reading: Reading, notes: Sequence[PieceNote], camera: Camera, size_mm: Point, models: Array | None = None
) -> list[Piece]:
    """From a reading against the empty mat. Among `models`, a patch with no note must look like terrain."""
    stands = reading.footing
    footing, ignored = shapely.union_all(shapes_in(stands + _MAYBE)), reading.arms()
    if models is not None:  # they cover the mat too, and a piece leans only so far from its footing
        ignored |= ~grown(stands > 0, 28) | (grown(models, 8) & (stands < 0))
    pieces = []
    shows = np.maximum(reading.answers[network.COVER] + _FAINT, reading.answers[network.FOOTING])
    for silhouette in shapes_in(np.where(ignored, -10, shows)):
        named = [note for note in notes if silhouette.distance(shapely.Point(note.at)) < _NEAR_MM]
        named = [note for note in named if silhouette.contains(shapely.Point(note.at))] or named
        if not named and (disc := as_disc(silhouette)):
            pieces.append(Piece.mat(disc))
        elif not named and (models is None or (stands[cells_in(silhouette, stands.shape)] > 0).mean() > 1 / 3):
            pieces.append(Piece(UNNAMED, _standing(silhouette, footing, None, camera), silhouette, footing=footing))
        for note, part in zip(named, _shared_out(silhouette, named), strict=True):
            pieces.append(
                Piece(UNNAMED, part, part, footing=footing).described(note.kind, note.height, note.floors, camera)
            )
    table = shapely.box(0, 0, *size_mm)
    return [piece for piece in pieces if table.contains(piece.outline.centroid)]


def as_disc(silhouette: shapely.Polygon) -> shapely.Polygon | None:
    """Its circle, if it has the size and shape of an objective mat."""
    edge = shapely.get_coordinates(silhouette.exterior.interpolate(np.linspace(0, 1, 90), normalized=True))
    across = 2 * math.sqrt(silhouette.area / math.pi)

    def off_circle(circle: Array) -> Array:
        return np.asarray(np.linalg.norm(edge - circle[:2], axis=1) - circle[2])

    x, y, radius = least_squares(off_circle, (*silhouette.centroid.coords[0], across / 2), loss="cauchy").x
    disc = shapely.Point(x, y).buffer(abs(radius), 12)
    traced = shapely.dwithin(shapely.points(disc.exterior.coords), silhouette.exterior, _ON_CIRCLE_MM).mean()
    return disc if MAT_ACROSS_MM[0] < 2 * radius < MAT_ACROSS_MM[1] and traced > _TRULY_ROUND else None


def _shared_out(silhouette: shapely.Polygon, notes: Sequence[PieceNote]) -> list[shapely.Polygon]:
    """Pieces that touch show as one patch; each takes the part nearest its note."""
    if len({note.at for note in notes}) < max(len(notes), 2):
        return [silhouette] * len(notes)
    regions = shapely.voronoi_polygons(shapely.MultiPoint([n.at for n in notes]), extend_to=silhouette, ordered=True)
    return [_largest(silhouette & region) for region in regions.geoms]


def floors_under(shown: Array, width: float, pieces: Sequence[Piece], camera: Camera) -> list[float] | None:
    """The heights at which a base could stand, lowest first. None on a piece of unknown height.

    `shown` are points on what shows of it: the middle of one that is half behind a building seems to be on the roof."""
    floors: list[float] = []
    seen_at = shown.mean(axis=0)
    for piece in pieces:
        if piece.silhouette.distance(shapely.Point(seen_at)) > 0:
            continue
        if piece.height is None:
            return None
        if piece.height > _PLATE_MM and shapely.contains_xy(piece.silhouette, *shown.T).mean() < _ALL_ON_IT:
            floors.append(0)
        for floor in (piece.height, *piece.floors):
            centre = shapely.Point(camera.lifted(seen_at, floor))
            if piece.outline.contains(centre) and piece.outline.area / piece.outline.length > width / 5:
                floors.append(floor)
    return sorted(set(floors)) or [0]
