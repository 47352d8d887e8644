"""Learns where a ruin's upper floors lie: from its shape, its paint, and how large the bases on each part look."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from scipy.special import expit, logit

from tabletop.shapes import Array, Point
from vision.network import CELL_PX
from vision.overhead import cells_in, cells_under, grown, shrunk
from vision.terrain.pieces import RUIN, Piece, hidden_shares, shapes_in
from vision.terrain.ruins import RAISED, STOREY

_SHADE = 0.35  # how much lightness counts beside hue, since shadows change it too
_MOTTLE_CELLS = 5  # 20 mm, which is coarser than drybrushing and finer than a floor
_DARK = 10  # added to the light, so that noise in black paint has no hue
_ROUNDS = 10  # of k-means, which starts from a good split and soon settles
_DISTINCT = 2.6  # two paints are this many times their own spread apart; one mottled paint split in two gives less
_FEWEST_CELLS = 20  # a smaller patch has no room for a floor beside its plate
_CLEARLY_HIGHER = 0.15  # in the chance of being raised; less, and they are two paints on one level
_BY_PAINT = 2  # log odds for the floor that the paint suggests
_MOST_BY_SHAPE = 4  # and for the one that the network does, which has seen only virtual ruins
_MAY_BE_A_STOREY = 0.2  # the network's chance; a plate seldom gets this much
_SAME_PAINT = 0.07  # in the colours of `paints_of`
_SAME_SURFACE_MM = 70  # about the size of a floor
_NEIGHBOUR_WEIGHT = 0.3  # well below 1, since neighbours are misjudged together
_MOST_SAY = 3  # log odds that one base can lend its neighbours
_OUT_OF_SIGHT = 6  # log odds against a floor on which a surveyed piece would hide all that shows of a base
_SPOT_MM = 12  # a base read again within this is the same evidence


def paints_of(picture: Array) -> Array:
    """For each cell, two hues and a lightness, with the mottling of the paint smoothed away."""
    light = np.log(cv2.medianBlur(shrunk(picture, CELL_PX), _MOTTLE_CELLS) + np.float32(_DARK))
    return np.asarray(light @ np.array([(1, -1, 0), (0, -1, 1), np.full(3, _SHADE / 3)], np.float32).T)


def raised_part(piece: Piece, paints: Array, raised_chance: Array) -> shapely.Geometry | None:
    """The part of a piece's silhouette that is painted unlike its plate. None if it is all of one paint."""
    inside = grown(cells_in(piece.silhouette, paints.shape[:2]), -CELL_PX)
    if inside.sum() < _FEWEST_CELLS:
        return None
    colours = paints[inside]
    offsets = colours - colours.mean(axis=0)
    second = offsets @ np.linalg.svd(offsets, full_matrices=False)[2][0] > 0
    until = (cv2.TERM_CRITERIA_COUNT, _ROUNDS, 0)
    squares, labels, centres = cv2.kmeans(
        colours, 2, second.astype(np.int32)[:, None], until, 1, cv2.KMEANS_USE_INITIAL_LABELS
    )
    second = labels.ravel() == 1
    if math.dist(*centres) <= _DISTINCT * math.sqrt(squares / len(colours)):
        return None
    # The paint says exactly where they part, and the network which of them is raised.
    higher = raised_chance[inside][second].mean() - raised_chance[inside][~second].mean()
    if abs(higher) < _CLEARLY_HIGHER:
        return None
    raised = np.full(inside.shape, -1, np.float32)
    raised[inside] = np.where(second == (higher > 0), 1, -1)
    return shapely.union_all(shapes_in(raised))


@dataclass(frozen=True)
class _Witness:
    at: Point
    paint: Array
    costs: Mapping[float, float]  # of each floor, by this base's size alone


class Floors:
    """Bases near each other on the same paint are on the same floor, so each one's size speaks for the rest."""

    def __init__(self, reference: Array, ruins: Array) -> None:
        self.reference, self.ruins, self._paints = reference, ruins, paints_of(reference)
        self._raised: dict[Piece, shapely.Geometry | None] = {}
        self._witnesses: list[_Witness] = []

    def _by_paint(self, piece: Piece) -> shapely.Geometry | None:
        if piece not in self._raised:
            self._raised[piece] = raised_part(piece, self._paints, expit(self.ruins[RAISED]))
        return self._raised[piece]

    def raised(self, piece: Piece) -> shapely.Geometry:
        """Where a ruin's walls and upper floors show, and so hide the ground."""
        if piece.is_whole:
            return shapely.union_all(piece.covers(piece.height or 0))
        return self._by_paint(piece) or shapely.union_all(shapes_in(self.ruins[RAISED])) & piece.silhouette

    def witness(self, at: Point, costs: Mapping[float, float]) -> None:
        others = [each for each in self._witnesses if math.dist(each.at, at) > _SPOT_MM]
        self._witnesses = [*others, _Witness(at, self._paint_at(at), costs)]

    def _odds_of_upstairs(self, shown: Array, piece: Piece) -> float:
        by_shape = np.clip(logit(expit(cells_under(shown, self.ruins[RAISED])).mean()), -_MOST_BY_SHAPE, _MOST_BY_SHAPE)
        raised = self._by_paint(piece)
        by_paint = 0 if raised is None else _BY_PAINT * (2 * shapely.contains_xy(raised, *shown.T).mean() - 1)
        return float(by_shape + by_paint)

    def has_no_height(self, shown: Array, pieces: Sequence[Piece]) -> bool:
        """A base there may be upstairs, in a ruin whose floors the players have not given."""
        middle = shapely.Point(shown.mean(axis=0))
        traced = (piece for piece in pieces if not piece.is_whole)
        if not any(piece.kind == RUIN and not piece.floors and piece.silhouette.contains(middle) for piece in traced):
            return False
        return self.chance_of_a_storey(shown) > _MAY_BE_A_STOREY

    def chance_of_a_storey(self, shown: Array) -> float:
        return float(expit(cells_under(shown, self.ruins[STOREY])).mean())

    def costs(self, at: Point, shown: Array, floors: Sequence[float], pieces: Sequence[Piece]) -> dict[float, float]:
        """Of each floor, for a base seen there, by all but its own size. `shown` are points on what shows of it."""
        point, paint = shapely.Point(at), self._paint_at(at)
        costs = {z: _OUT_OF_SIGHT * float(np.mean(hidden_shares(shown, z, pieces))) for z in floors}
        for piece in (p for p in pieces if p.floors and not p.is_whole and p.silhouette.contains(point)):
            upstairs = self._odds_of_upstairs(shown, piece)
            for z in (z for z in floors if z > (piece.height or 0)):
                costs[z] -= upstairs
        for other in self._witnesses:
            if (apart := math.dist(other.at, at)) > _SPOT_MM:
                unlike = (apart / _SAME_SURFACE_MM) ** 2 + (math.dist(other.paint, paint) / _SAME_PAINT) ** 2
                for z in floors:
                    against = min(other.costs.get(z, math.inf) - min(other.costs.values()), _MOST_SAY)
                    costs[z] += _NEIGHBOUR_WEIGHT * math.exp(-unlike / 2) * against
        return costs

    def _paint_at(self, at: Point) -> Array:
        return np.asarray(cells_under(np.array([at]), self._paints)[0])
