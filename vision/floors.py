"""Learns where a ruin's upper floors lie: from its paint, and from how large the bases on each part look."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from calibration.shapes import Array, Point
from vision.network import CELL_PX
from vision.overhead import cells_in, cells_under, grown, shrunk
from vision.terrain import Piece, shapes_in

_SHADE = 0.35  # how much lightness counts beside hue, since shadows change it too
_DISTINCT = 2.6  # two paints are this many times their own spread apart; one mottled paint split in two gives less
_RIM_MM = 8  # a plate shows all round its edge, except where walls lean over it
_CLEARLY_MORE = 0.1  # of that rim
_BY_PAINT = 3  # log odds for the floor that the paint suggests
_SAME_PAINT = 0.07  # in the colours of `paints_of`
_SAME_SURFACE_MM = 70  # about the size of a floor
_NEIGHBOUR_WEIGHT = 0.7  # below 1, since neighbours are misjudged together
_MOST_SAY = 3  # log odds that one base can lend its neighbours
_SPOT_MM = 12  # a base read again within this is the same evidence


def paints_of(picture: Array) -> Array:
    """For each cell, two hues and a lightness, with the mottling of the paint smoothed away."""
    light = np.log(cv2.medianBlur(shrunk(picture, CELL_PX), 5) + np.float32(10))
    return np.asarray(light @ np.array([(1, -1, 0), (0, -1, 1), np.full(3, _SHADE / 3)], np.float32).T)


def raised_part(piece: Piece, paints: Array) -> shapely.Geometry | None:
    """The part of a piece's silhouette that is painted unlike its plate. None if it is all of one paint."""
    inside, ground = (grown(cells_in(shape, paints.shape[:2]), -CELL_PX) for shape in (piece.silhouette, piece.outline))
    rim = (ground & ~grown(ground, -_RIM_MM))[inside]
    if not rim.any():
        return None
    colours = paints[inside]
    offsets = colours - colours.mean(axis=0)
    second = offsets @ np.linalg.svd(offsets, full_matrices=False)[2][0] > 0
    until = (cv2.TERM_CRITERIA_COUNT, 10, 0)
    squares, labels, centres = cv2.kmeans(
        colours, 2, second.astype(np.int32)[:, None], until, 1, cv2.KMEANS_USE_INITIAL_LABELS
    )
    second = labels.ravel() == 1
    more_of_rim = second[rim].mean() - 0.5
    if math.dist(*centres) <= _DISTINCT * math.sqrt(squares / len(colours)) or abs(more_of_rim) < _CLEARLY_MORE / 2:
        return None
    raised = np.full(inside.shape, -1, np.float32)
    raised[inside] = np.where(second == (more_of_rim > 0), -1, 1)
    return shapely.union_all(shapes_in(raised))


@dataclass(frozen=True)
class _Witness:
    at: Point
    paint: Array
    costs: Mapping[float, float]  # of each floor, by this base's size alone


class Floors:
    """Bases near each other on the same paint are on the same floor, so each one's size speaks for the rest."""

    def __init__(self, reference: Array) -> None:
        self.reference, self._paints = reference, paints_of(reference)
        self._raised: dict[Piece, shapely.Geometry | None] = {}
        self._witnesses: list[_Witness] = []

    def raised(self, piece: Piece) -> shapely.Geometry | None:
        """Where its walls and upper floors show, and so hide the ground."""
        if piece not in self._raised:
            self._raised[piece] = raised_part(piece, self._paints) if piece.floors else None
        return self._raised[piece]

    def witness(self, at: Point, costs: Mapping[float, float]) -> None:
        others = [each for each in self._witnesses if math.dist(each.at, at) > _SPOT_MM]
        self._witnesses = [*others, _Witness(at, self._paint_at(at), costs)]

    def costs(self, at: Point, floors: Sequence[float], pieces: Sequence[Piece]) -> dict[float, float]:
        """Of each floor, for a base seen there, by all but its own size."""
        costs, point, paint = dict.fromkeys(floors, 0.0), shapely.Point(at), self._paint_at(at)
        for piece in (piece for piece in pieces if piece.silhouette.contains(point)):
            if (raised := self.raised(piece)) is not None:
                for z in floors:
                    if (z > (piece.height or 0)) != raised.contains(point):
                        costs[z] += _BY_PAINT
        for other in self._witnesses:
            if (apart := math.dist(other.at, at)) > _SPOT_MM:
                unlike = (apart / _SAME_SURFACE_MM) ** 2 + (math.dist(other.paint, paint) / _SAME_PAINT) ** 2
                for z in floors:
                    against = min(other.costs.get(z, math.inf) - min(other.costs.values()), _MOST_SAY)
                    costs[z] += _NEIGHBOUR_WEIGHT * math.exp(-unlike / 2) * against
        return costs

    def _paint_at(self, at: Point) -> Array:
        return np.asarray(cells_under(np.array([at]), self._paints)[0])
