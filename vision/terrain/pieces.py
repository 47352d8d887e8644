"""Terrain: what players say of each piece, and its outline on the ground as the camera finds it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
import shapely
from scipy.optimize import least_squares

from calibration.camera import Camera
from tabletop.shapes import Array, Point
from vision import network
from vision.detect.reading import Reading
from vision.network import CELL_PX
from vision.overhead import MARGIN, cells_in, grown
from vision.terrain.notes import OUTLINE_ERROR_MM, PieceNote
from vision.terrain.outlines import largest, parted_at_necks
from vision.terrain.surveyed import PLATE_MM, decks_of, screens_above, silhouette_of, solid_above, surfaces_of
from vision.terrain.walls import Wall

MIN_AREA_MM2 = 500  # a short barricade; anything smaller is a token or a die
UNNAMED = "terrain"
RUIN = "ruin"
OBJECTIVE_MAT = "objective_mat"
MAT_ACROSS_MM, _MAT_HEIGHT_MM = (130, 215), 1  # three inches of range around a point, or around a 40 mm marker
_ON_CIRCLE_MM, _TRULY_ROUND = 2.5, 0.6  # no hill is so round along this share of its edge; models hide the rest
_MOST_STEPS = 25  # of a circle's fit. One to a true disc has settled by then
_NEAR_MM = 15  # a point that players give may miss its piece by this much
_ALL_ON_IT = 0.9  # of a base; with more than the rest beyond a tall piece, it may be on the ground behind it
_LEAST_BREADTH = 1 / 5  # area over perimeter, in base widths: a narrower top, like a barricade's, holds no base
_SURFACE_SLACK_MM = 3  # a centre that is measured this far beyond a surface may yet be on it
# These may narrow upwards, and then overhang their foot as if they had only this share of their height.
_SHEER = {"hill": 0.6, "barricade": 0.4}
_MAYBE, _FAINT = 1.5, 1  # added to logits, so that a piece painted like the mat stays whole
_NEVER = -10  # the logit of a cell that is ruled out
_TRACED_MM, _KEPT_MM = 0.8, 0.5  # tolerances that take out the steps of pixels, and no real corner
_PLATE_EDGE_MM = 2  # the footing is read a little inside a plate's edge
_SLIVER_MM = 6  # what is narrower is the top of a wall that leans out over the edge
_LEAST_STANDING = 1 / 5  # of a silhouette: a footprint smaller than this was misread
_LEANS_MM, _BESIDE_BASE_MM = 28, 8  # how far a piece shows beyond its footing, and a figure beyond its base
_ON_ITS_FOOTING = 1 / 3  # of a patch, for it to be a piece and not something that leans


@dataclass(frozen=True)
class Piece:
    kind: str
    outline: shapely.Polygon
    silhouette: shapely.Polygon  # all that it hides of the mat
    height: float | None = None
    floors: tuple[float, ...] = ()
    footing: shapely.Geometry | None = field(default=None, compare=False)
    walls: tuple[Wall, ...] = ()  # as they would be if it is a ruin
    survey: PieceNote | None = None  # its measured shape, if it has one
    camera: Camera | None = field(default=None, compare=False)  # that a surveyed piece is seen by
    _covers: dict[float, tuple[shapely.Geometry, shapely.Geometry]] = field(
        default_factory=dict, compare=False, init=False, repr=False
    )

    @classmethod
    def surveyed(cls, note: PieceNote, camera: Camera) -> Piece:
        outline, whole = shapely.Polygon(note.outline), silhouette_of(note, camera)
        silhouette = largest(whole if whole.geom_type == "Polygon" else whole.convex_hull)  # crowns may lean clear
        floors, walls = sorted({deck.height for deck in decks_of(note)}), tuple(wall.ends for wall in note.walls)
        return cls(note.kind, outline, silhouette, note.height, tuple(floors), outline, walls, note, camera)

    @property
    def is_whole(self) -> bool:
        """It was surveyed from all round, so it has no floor or wall but those that are known."""
        return bool(self.survey and not self.survey.partial)

    def covers(self, z: float) -> tuple[shapely.Geometry, shapely.Geometry]:
        """Where in the picture a surveyed piece is in front of things at height `z`: solidly, and with gaps."""
        assert self.survey
        assert self.camera
        if z not in self._covers:
            self._covers[z] = solid_above(self.survey, z, self.camera), screens_above(self.survey, z, self.camera)
            shapely.prepare(self._covers[z])
        return self._covers[z]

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
        if self.survey:
            said = {"kind": kind, "height": self.height if height is None else height, "floors": floors}
            return Piece.surveyed(self.survey.model_copy(update=said | ({} if floors else {"decks": ()})), camera)
        outline = _standing(self.silhouette, self.footing, height and height * _SHEER.get(kind, 1), camera)
        return replace(self, kind=kind, outline=outline, height=height, floors=floors)

    def error(self, camera: Camera) -> float:
        """Its far side is hidden, and may be sheer after all."""
        if self.survey:
            return self.survey.error
        middle, doubt = np.array(self.outline.centroid.coords[0]), (self.height or 0) * (1 - _SHEER.get(self.kind, 1))
        return OUTLINE_ERROR_MM + round(float(np.linalg.norm(camera.leant(middle, doubt) - middle)))

    @property
    def corners(self) -> tuple[Point, ...]:
        return tuple((round(x, 1), round(y, 1)) for x, y in self.outline.exterior.coords[:-1])


def shapes_in(logits: Array) -> list[shapely.Polygon]:
    """The solid outlines of where a mask holds, traced to a millimetre."""
    if logits.max() <= 0:
        return []
    fine = cv2.resize(np.tanh(logits / 2), None, fx=CELL_PX, fy=CELL_PX) > 0
    contours, _ = cv2.findContours(fine.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = [contour.reshape(-1, 2) - MARGIN for contour in contours if cv2.contourArea(contour) > MIN_AREA_MM2]
    # A contour runs through the middles of the outermost pixels.
    return [largest(shapely.Polygon(contour).simplify(_TRACED_MM).buffer(0.5, join_style="mitre")) for contour in large]


def _standing(
    silhouette: shapely.Polygon, footing: shapely.Geometry, height: float | None, camera: Camera
) -> shapely.Polygon:
    if height is not None and height > PLATE_MM:
        # The foot and the top both lie within the silhouette, so the footprint is where they can overlap.
        outline = silhouette & shapely.transform(silhouette, lambda points: camera.lifted(points, height))
    else:
        # Trees hide much of a plate, so only what leans out beyond all that shows of it is cut away.
        plate = (silhouette & footing).convex_hull
        outline = (silhouette & plate.buffer(_PLATE_EDGE_MM)).buffer(-_SLIVER_MM / 2)
        outline = outline.buffer(_SLIVER_MM / 2, join_style="mitre") & silhouette
    outline = largest(outline)
    return outline.simplify(_KEPT_MM) if outline.area > _LEAST_STANDING * silhouette.area else silhouette


def _one_to_a_piece(patch: shapely.Polygon, footing: shapely.Geometry) -> list[shapely.Polygon]:
    """A tree's crown has a neck too, but no footing of its own."""
    return parted_at_necks(patch, lambda core: (core & footing).area > _ON_ITS_FOOTING * core.area)


def find_pieces(
    reading: Reading, notes: Sequence[PieceNote], camera: Camera, size_mm: Point, models: Array | None = None
) -> list[Piece]:
    """From a reading against the empty mat. Among `models`, a patch with no note must look like terrain."""
    stands = reading.footing
    footing, ignored = shapely.union_all(shapes_in(stands + _MAYBE)), reading.arms()
    if models is not None:  # they cover the mat too, and a piece leans only so far from its footing
        ignored |= ~grown(stands > 0, _LEANS_MM) | (grown(models, _BESIDE_BASE_MM) & (stands < 0))
    pieces = []
    shows = np.maximum(reading.answers[network.COVER] + _FAINT, reading.answers[network.FOOTING])
    patches = shapes_in(np.where(ignored, _NEVER, shows))
    for silhouette in (part for patch in patches for part in _one_to_a_piece(patch, footing)):
        named = [note for note in notes if silhouette.distance(shapely.Point(note.at)) < _NEAR_MM]
        named = [note for note in named if silhouette.contains(shapely.Point(note.at))] or named
        if not named and (disc := as_disc(silhouette)):
            pieces.append(Piece.mat(disc))
        elif not named and (
            models is None or (stands[cells_in(silhouette, stands.shape)] > 0).mean() > _ON_ITS_FOOTING
        ):
            pieces.append(Piece(UNNAMED, _standing(silhouette, footing, None, camera), silhouette, footing=footing))
        for note, part in zip(named, _shared_out(silhouette, named), strict=True):
            pieces.append(
                Piece(UNNAMED, part, part, footing=footing).described(note.kind, note.height, note.floors, camera)
            )
    table = shapely.box(0, 0, *size_mm)
    return [piece for piece in pieces if table.contains(piece.outline.centroid)]


def as_disc(silhouette: shapely.Polygon) -> shapely.Polygon | None:
    """Its circle, if it has the size and shape of an objective mat."""
    across = 2 * math.sqrt(silhouette.area / math.pi)
    if across < MAT_ACROSS_MM[0] * _TRULY_ROUND:
        return None
    edge = shapely.get_coordinates(silhouette.exterior.interpolate(np.linspace(0, 1, 90), normalized=True))

    def off_circle(circle: Array) -> Array:
        return np.asarray(np.linalg.norm(edge - circle[:2], axis=1) - circle[2])

    def slopes(circle: Array) -> Array:
        inward = circle[:2] - edge
        return np.column_stack([inward / np.linalg.norm(inward, axis=1, keepdims=True), np.full(len(edge), -1)])

    start = (*silhouette.centroid.coords[0], across / 2)
    x, y, radius = least_squares(off_circle, start, slopes, loss="cauchy", max_nfev=_MOST_STEPS).x
    disc = shapely.Point(x, y).buffer(abs(radius), 12)
    traced = shapely.dwithin(shapely.points(disc.exterior.coords), silhouette.exterior, _ON_CIRCLE_MM).mean()
    return disc if MAT_ACROSS_MM[0] < 2 * radius < MAT_ACROSS_MM[1] and traced > _TRULY_ROUND else None


def _shared_out(silhouette: shapely.Polygon, notes: Sequence[PieceNote]) -> list[shapely.Polygon]:
    """Pieces that touch show as one patch; each takes the part nearest its note."""
    if len({note.at for note in notes}) < max(len(notes), 2):
        return [silhouette] * len(notes)
    regions = shapely.voronoi_polygons(shapely.MultiPoint([n.at for n in notes]), extend_to=silhouette, ordered=True)
    return [largest(silhouette & region) for region in regions.geoms]


def _has_room(surface: shapely.Polygon, width: float) -> bool:
    return bool(surface.area / surface.length > width * _LEAST_BREADTH)


def heights_at(centre: Point, width: float, pieces: Sequence[Piece]) -> list[float]:
    """The heights at which surveyed pieces let a base stand with its centre truly there, lowest first."""
    point, heights, on_mat = shapely.Point(centre), set(), True
    for piece in pieces:
        if piece.survey and piece.outline.distance(point) < width:
            on_mat &= not piece.outline.buffer(-_SURFACE_SLACK_MM).contains(point)
            under = ((shape, z) for shape, z in surfaces_of(piece.survey) if shape.dwithin(point, _SURFACE_SLACK_MM))
            heights |= {z for shape, z in under if _has_room(shape, width)}
    return sorted(heights | {0} if on_mat else heights)


def hidden_shares(shown: Array, z: float, pieces: Sequence[Piece]) -> tuple[float, float]:
    """Of these points of the picture, if they are at height `z`: behind what is solid, and behind anything."""
    behind = np.zeros((2, len(shown)), bool)
    for piece in (piece for piece in pieces if piece.survey):
        behind |= [shapely.contains_xy(cover, *shown.T) for cover in piece.covers(z)]
    return float(behind[0].mean()), float(behind.any(axis=0).mean())


def _surveyed_floors(shown: Array, width: float, pieces: Sequence[Piece], camera: Camera) -> list[float]:
    """Those that the ray meets, and on which a base would not be wholly out of sight."""
    levels = {z for piece in pieces for z in (0, piece.height or 0, *piece.floors)}
    met = [z for z in levels if z in heights_at(camera.lifted(shown.mean(axis=0), z).tolist(), width, pieces)]
    return [z for z in met if hidden_shares(shown, z, pieces)[0] < _ALL_ON_IT] or met


def floors_under(shown: Array, width: float, pieces: Sequence[Piece], camera: Camera) -> list[float] | None:
    """The heights at which a base could stand, lowest first. None on a piece of unknown height.

    `shown` are points on what shows of it: the middle of one that is half behind a building seems to be on the roof."""
    seen_at = shown.mean(axis=0)
    in_line = [piece for piece in pieces if shapely.intersects_xy(piece.silhouette, *seen_at)]
    floors = _surveyed_floors(shown, width, [piece for piece in in_line if piece.survey], camera)
    for piece in (piece for piece in in_line if not piece.survey):
        if piece.height is None:
            return None
        if piece.height > PLATE_MM and shapely.contains_xy(piece.silhouette, *shown.T).mean() < _ALL_ON_IT:
            floors.append(0)
        for floor in (piece.height, *piece.floors):
            centre = shapely.Point(camera.lifted(seen_at, floor))
            if piece.outline.contains(centre) and _has_room(piece.outline, width):
                floors.append(floor)
    return sorted(set(floors)) or [0]
