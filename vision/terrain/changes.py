"""Keeps the terrain, and the reference picture that shows it, up to date as pieces are nudged, removed or added."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import shapely

from calibration.camera import Camera
from tabletop.shapes import Array, Point
from vision.detect.reading import Reading, differing
from vision.detect.scenery import Outlines
from vision.network import CELL_PX
from vision.overhead import cells_in, eye_in_picture, grown, in_pixels, patched
from vision.terrain.fitting import Sight, found_again
from vision.terrain.mats import discs_in
from vision.terrain.notes import PieceNote
from vision.terrain.pieces import OBJECTIVE_MAT, Piece, find_pieces, shapes_in
from vision.terrain.ruins import OUTPUTS, WALL, read_ruins
from vision.terrain.walls import walls_in

Reader = Callable[[Array, Array, Array | None], Reading]  # picture, reference, cells wanted
_LEAST_VACATED = (0.05, 12)  # as a share of the piece, and in cells: less is a hand's shadow or a flicker
_AROUND_MM = 60  # is read again with a piece, since the network needs to see the mat beside it
_FRINGE_MM = 20  # rubble, twigs and shadows reach this far beyond what was surveyed
_SHADOW_MM = 24  # beyond a silhouette
_MOSTLY_MODELS = 0.6  # of a patch, for it to be a huddle of bases and not a piece
_MOSTLY_A_BODY = 0.75  # of a patch. A wing may spread yet wider than is allowed for
_STILL_THERE = 0.25  # of a surveyed outline is unlike the mat, even where the piece is painted to match it
_FIGURE_MM = 16  # beyond its base, a figure hides the piece that it stands on
_MOST_SHARED = 0.25  # of a new piece, with those that are known: a tall one leans over its neighbour
_SURE = 1.5  # logit: a new piece must be this plain, for a tank or a tray is a little like one
_SAME_SIZE = 0.4  # in log area: a piece leans differently, and so shows a different size, in another place


class TerrainChanges:
    def __init__(self, empty: Array, notes: Sequence[PieceNote], size_mm: Point, read: Reader) -> None:
        self.empty = self.reference = empty
        self.pieces: list[Piece] = []
        self.ruins: Array = np.zeros((OUTPUTS, *np.floor_divide(empty.shape[:2], CELL_PX)), np.float32)  # as last read
        self._notes, self._size_mm, self._read = [note for note in notes if not note.outline], size_mm, read
        self._surveyed = [note for note in notes if note.outline]
        self._unlike_mat: dict[Piece, Array] = {}  # the cells by which each piece shows
        self._removed: list[Piece] = []
        self._last_read: tuple[Array | None, Array] = None, self.ruins  # a picture, and the ruins in it

    def begin(self, terrain: Array | None, camera: Camera) -> None:
        """From a picture with the terrain and no models. Without one, only surveyed pieces are known as yet."""
        surveyed = [Piece.surveyed(note, camera) for note in self._surveyed]
        if terrain is None:
            self._adopt(surveyed, self.empty, camera)
            return
        self.reference = terrain
        unlike, reading = differing(terrain, self.empty), self._read(terrain, self.empty, None)
        traced = find_pieces(reading, self._notes, camera, self._size_mm)
        # If nothing at all is new, the terrain was on the mat for the first picture too.
        self._removed = [piece for piece in surveyed if traced and _is_missing(piece, unlike, camera)]
        self._adopt([piece for piece in surveyed if piece not in self._removed], terrain, camera)
        self._find_surveyed(terrain, reading, np.zeros_like(unlike), [], self._beside_surveyed(traced), camera)
        self._adopt(self._beside_surveyed(traced), terrain, camera)

    def _beside_surveyed(self, traced: Sequence[Piece]) -> list[Piece]:
        """Those that are not just a tracing of a surveyed piece."""
        known = shapely.union_all([piece.silhouette for piece in self.pieces if piece.survey]).buffer(_FRINGE_MM)
        return [piece for piece in traced if _is_new(piece.silhouette, known)]

    def _find_surveyed(
        self,
        picture: Array,
        reading: Reading,
        models: Array,
        nudged: Sequence[Piece],
        strangers: Sequence[Piece],
        camera: Camera,
    ) -> None:
        """Looks for each surveyed piece that has left its place: close by if it was `nudged`, and among `strangers`."""
        missing = [piece for piece in self._removed if piece.survey]
        if not missing or not (strangers or nudged):
            return
        sight = Sight.of(reading, self._ruins_in(picture, camera), camera, self._size_mm)
        sight = sight.without(in_pixels(grown(models, _FIGURE_MM))[..., 0])
        for old in missing:
            others = sight.grid.filled(shapely.GeometryCollection([piece.silhouette for piece in self.pieces]))
            places = [piece.outline for piece in strangers]
            if old.survey and (note := found_again(old.survey, old in nudged, places, sight.without(others))):
                self._removed.remove(old)
                self._adopt([Piece.surveyed(note, camera)], picture, camera)

    def _adopt(self, pieces: list[Piece], picture: Array, camera: Camera) -> None:
        if not pieces:
            return
        unlike = differing(picture, self.empty)
        if any(piece.kind != OBJECTIVE_MAT for piece in pieces):
            pieces = self._with_walls(pieces, self._ruins_in(picture, camera))
        self.pieces = [*self.pieces, *pieces]
        self._unlike_mat |= {
            piece: grown(cells_in(piece.silhouette, unlike.shape), -CELL_PX) & unlike for piece in pieces
        }
        self._notes = [n for n in self._notes if not any(p.silhouette.contains(shapely.Point(n.at)) for p in pieces)]

    def _ruins_in(self, picture: Array, camera: Camera) -> Array:
        """It is slow, and one picture may be asked about several times."""
        if self._last_read[0] is not picture:
            self._last_read = picture, read_ruins(picture, self.empty, eye_in_picture(camera))
        return self._last_read[1]

    def _with_walls(self, pieces: Sequence[Piece], ruins: Array) -> list[Piece]:
        known = shapely.union_all([piece.silhouette for piece in self.pieces])  # which may be crowded by now
        self.ruins = np.where(cells_in(known, ruins.shape[1:]), self.ruins, ruins)
        return [p if p.is_whole or p.walls else replace(p, walls=walls_in(p.silhouette, ruins[WALL])) for p in pieces]

    def swap(self, old: Piece, new: Piece) -> None:
        self.pieces = [new if piece is old else piece for piece in self.pieces]
        self._unlike_mat[new] = self._unlike_mat.pop(old)

    def _disturbed(self, picture: Array, within: Array | None) -> list[Piece]:
        """Pieces that have left bare mat where they stood."""
        suspects = [piece for piece in self.pieces if within is None or (self._unlike_mat[piece] & within).any()]
        if not suspects:
            return []
        theirs = None if within is None else np.any([self._unlike_mat[piece] for piece in suspects], axis=0)
        bare, (share, cells) = ~grown(differing(picture, self.empty, theirs), CELL_PX), _LEAST_VACATED
        showing = ((piece, self._unlike_mat[piece]) for piece in suspects)
        return [piece for piece, own in showing if (own & bare).sum() > max(own.sum() * share, cells)]

    def follow(
        self,
        picture: Array,
        within: Array | None,
        reading: Reading,
        models: Array,
        bodies: Array,
        scenery: Outlines,
        camera: Camera,
    ) -> Array | None:
        """If the terrain changed, the cells where the reference did.

        `models` are cells that bases already explain, and `bodies` those of giants and monsters."""
        laid = self._lay([*scenery.mats, *discs_in(reading, models)], picture, camera)
        likely = cells_in(shapely.union_all(scenery.pieces), models.shape)
        reading = reading.favouring_terrain(likely)
        plain = [patch for patch in shapes_in(reading.footing - _SURE) if not _is_of_models(patch, models, bodies)]
        stale = self._follow_pieces(picture, within, reading, plain, models, likely, camera)
        return np.zeros_like(models) if stale is None and laid else stale

    def _lay(self, mats: Sequence[shapely.Polygon], picture: Array, camera: Camera) -> bool:
        """Whether any of these objective mats was new. A disc that players have named is left to be what they say."""
        before, named = len(self.pieces), shapely.MultiPoint([note.at for note in self._notes])
        for disc in mats:
            if _is_new(disc, shapely.union_all([piece.silhouette for piece in self.pieces])) and disc.disjoint(named):
                self._adopt([Piece.mat(disc)], picture, camera)
        return len(self.pieces) > before

    def _follow_pieces(
        self,
        picture: Array,
        within: Array | None,
        reading: Reading,
        plain: Sequence[shapely.Polygon],
        models: Array,
        likely: Array,
        camera: Camera,
    ) -> Array | None:
        shape, gone = models.shape, self._disturbed(picture, within)
        known = shapely.union_all([piece.silhouette for piece in self.pieces if piece not in gone])
        fresh = [patch for patch in plain if _is_new(patch, known)]
        if not gone and not fresh:
            return None

        def around(patches: Sequence[shapely.Polygon]) -> Array:
            return grown(cells_in(shapely.union_all(patches), shape), _AROUND_MM)

        vacated = [piece.silhouette for piece in gone]
        # Only part of a piece may be plainly terrain, and all of it must be read.
        whole = [patch for patch in shapes_in(reading.footing) if shapely.intersects(patch, fresh).any()]
        against_mat = reading
        if self.reference is not self.empty or within is not None:
            against_mat = self._read(picture, self.empty, around([*whole, *vacated])).favouring_terrain(likely)
        # An arm may still be moving what is near it. It says nothing of the terrain elsewhere.
        arms = against_mat.arms()
        settled = shapely.union_all([patch for patch in fresh if not (arms & around([patch])).any()])
        if (arms & around(vacated)).any() or (settled.is_empty and not gone):
            return None
        settled |= shapely.union_all(vacated)
        self.pieces = [piece for piece in self.pieces if piece not in gone]
        self._removed += gone
        stale = np.zeros(shape, bool)
        for piece in gone:
            del self._unlike_mat[piece]
            # The reference must stop showing it, and its shadow.
            cleared = grown(cells_in(piece.silhouette, shape), _SHADOW_MM) & ~grown(cells_in(known, shape), CELL_PX)
            stale |= cleared
            self.reference = patched(self.reference, cleared, self.empty)

        @cache
        def traced(*notes: PieceNote) -> list[Piece]:
            return find_pieces(against_mat, notes, camera, self._size_mm, models)

        def newcomers(notes: Sequence[PieceNote]) -> list[Piece]:
            found = traced(*notes)
            new = [piece for piece in found if _is_new(piece.outline, known) and piece.silhouette.intersects(settled)]
            return self._beside_surveyed(new)

        before = len(self.pieces)
        self._find_surveyed(picture, against_mat, models, gone, newcomers(self._notes), camera)
        returned = [(old, new) for new in newcomers(self._notes) if (old := self._recognised(new))]
        notes = [_note_on(new, old) for old, new in returned if old.height is not None]
        self._adopt(newcomers([*self._notes, *notes]), picture, camera)
        return stale if gone or len(self.pieces) > before else None

    def _recognised(self, piece: Piece) -> Piece | None:
        """A piece of about the size of one that was taken away is that piece."""
        area = piece.silhouette.area
        alike = [old for old in self._removed if abs(math.log(old.silhouette.area / area)) < _SAME_SIZE]
        old = min(alike, key=lambda each: each.outline.centroid.distance(piece.outline.centroid), default=None)
        if piece.height is not None or not old:
            return None
        self._removed.remove(old)
        return old


def _is_new(shape: shapely.Polygon, known: shapely.Geometry) -> bool:
    return bool((shape & known).area < shape.area * _MOST_SHARED)


def _is_of_models(patch: shapely.Polygon, models: Array, bodies: Array) -> bool:
    """A piece that is half hidden behind a monster is found once that has moved on."""
    cells = cells_in(patch, models.shape)
    return bool(models[cells].mean() >= _MOSTLY_MODELS or bodies[cells].mean() > _MOSTLY_A_BODY)


def _is_missing(piece: Piece, unlike_mat: Array, camera: Camera) -> bool:
    """The survey may be of an earlier layout."""
    own = cells_in(piece.outline, unlike_mat.shape)
    return bool(camera.shows(piece.corners).all() and own.any() and unlike_mat[own].mean() < _STILL_THERE)


def _note_on(new: Piece, old: Piece) -> PieceNote:
    at = new.outline.representative_point().coords[0]
    return PieceNote(kind=old.kind, at=at, height=old.height or 0, floors=old.floors)
