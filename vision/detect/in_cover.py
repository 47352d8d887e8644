"""Finds models by their figures, where terrain that has no picture of its own hides their bases or matches them.

The network knows nothing of these armies, but the plain models in the same picture show which colours to look for."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import shapely

from calibration.camera import Camera
from tabletop.shapes import Array, Base, Footprint
from vision import network
from vision.detect.bases import LIKELY, Found, Known, as_seen, weighed, without_overlaps
from vision.detect.colours import bins_of, shares_at, shares_of
from vision.detect.guesses import Guess
from vision.detect.paint import spread_over
from vision.detect.parts import lies_on_the_figure
from vision.detect.reading import Reading
from vision.overhead import MARGIN, cells_in, cells_under
from vision.terrain.pieces import OBJECTIVE_MAT

_PLAIN = 0.9  # chance of a base with a figure, for its colours to be learnt
_FEWEST_PLAIN = 4  # models. Fewer may all be hatches and barrels
_INFANTRY, _LARGEST_INFANTRY_MM = Base(28, 28), 45
_HEIGHTS_MM, _SLIMMER = (3, 12, 21), 0.85  # at which a figure is looked for, and its width beside its base's
_AROUND_MM = 20  # of a piece: the mat there is ground too, and a figure on its edge leans out over it
_LEAST_GROUND_MM2 = 3000  # on a smaller piece, the figure would be much of what is taken for the ground
_GROUND_COUNTS = 3  # a colour that is this many times commoner on the models than on the ground is half theirs
_RARE = 1e-4  # share of the models. A rarer colour is only noise
_APART_MM = 8  # between two figures, and from the rim of a model that is already found
_WITHIN_MM = 8  # the base's centre is about this near to where its figure suggests
_NEARBY = np.mgrid[-2:3, -2:3].reshape(2, -1).T * network.CELL_PX  # steps to the cells that are so near
# The share of a figure that must be in the armies' colours. It is more, the less the network saw of a centre there.
_ENOUGH, _FOR_EACH_LOG_ODDS = 0.25, 0.02
_NOTHING_THERE = -7  # log odds of a centre. The grey side of a hill has less
_CONFIDENCE = 0.4  # just enough to count, so that any other evidence outweighs it


def with_those_in_cover(found: list[Found], picture: Array, reading: Reading, known: Known) -> list[Found]:
    """Adds a base under each figure on terrain that none of those found accounts for."""
    camera = known.calibration.camera
    pieces = [piece.silhouette for piece in known.pieces if piece.kind != OBJECTIVE_MAT]
    infantry = (each for each in found if each.footprint.base.length <= _LARGEST_INFANTRY_MM)
    plain = [as_seen(each.footprint, camera) for each in infantry if each.chance > _PLAIN]
    if not pieces or len(plain) < _FEWEST_PLAIN:
        return found
    believed = [as_seen(each.footprint, camera) for each in found if each.confidence > LIKELY]
    armies = shares_at(picture, np.array([_on_the_figure(each, camera) for each in plain])).mean(axis=0)
    centres = np.where(reading.covered, reading.answers[network.CENTRE], _NOTHING_THERE)
    search = _Search(picture, centres, camera, armies, believed)
    guesses = [(_like_the_nearest(centre, plain), [reading]) for piece in pieces for centre in search.on(piece)]
    return without_overlaps([*found, *map(_widened, weighed(guesses, picture, known))], camera)


def _on_the_figure(seen: Footprint, camera: Camera) -> Array:
    points = (spread_over(seen) - seen.centre) * _SLIMMER + seen.centre
    return np.vstack([camera.leant(points, height) for height in _HEIGHTS_MM])


def _like_the_nearest(centre: Array, plain: Sequence[Footprint]) -> Guess:
    across = min(plain, key=lambda each: math.dist(each.centre, centre)).base.width
    return Guess(_CONFIDENCE, centre, across, across, hull=0, stretch=0, corners=0, flat=0)


def _widened(found: Found) -> Found:
    """Its rim may not show at all."""
    footprint, seen = (
        replace(each, error=math.hypot(each.error, _WITHIN_MM)) for each in (found.footprint, found.weighing.seen)
    )
    return replace(found, footprint=footprint, weighing=replace(found.weighing, seen=seen))


@dataclass(frozen=True)
class _Search:
    picture: Array
    centres: Array  # the network's log odds, for each cell
    camera: Camera
    armies: Array  # the share of each colour on the plain models
    believed: Sequence[Footprint]  # as they show

    def on(self, piece: shapely.Polygon) -> Iterator[Array]:
        """Where there seem to be the bases of figures that no model accounts for."""
        if not (self.centres[cells_in(piece, self.centres.shape)] > _NOTHING_THERE).any():
            return  # as in a game, where most pieces were not read again
        left, top, right, bottom = (np.array(piece.buffer(_AROUND_MM).bounds) + MARGIN).astype(int).clip(0).tolist()
        bins, corner = bins_of(self.picture[top:bottom, left:right]), np.array([left, top]) - MARGIN
        on_it = _filled([shapely.get_coordinates(piece.exterior) - corner], bins.shape)
        free = ~_filled([self._hidden_by(each) - corner for each in self.believed], bins.shape)
        if (on_it & free).sum() < _LEAST_GROUND_MM2:
            return
        ground = sum(shares_of(bins[part][None])[0] for part in (on_it & free, ~on_it))
        of_an_army = (self.armies / (self.armies + _GROUND_COUNTS * ground + _RARE))[bins] * free
        shares = cv2.filter2D(of_an_army.astype(np.float32), -1, self._figure_on(piece))
        peaks = on_it & (shares == cv2.dilate(shares, np.ones((2 * _APART_MM + 1,) * 2)))
        for row, column in np.argwhere(peaks & (shares > _ENOUGH)):
            centre = np.add(corner, (column, row), dtype=float)
            if self._is_a_figure(centre, shares[row, column]) and self._stands_apart(Footprint(_INFANTRY, *centre)):
                yield centre

    def _is_a_figure(self, centre: Array, share: float) -> bool:
        odds = cells_under(centre + _NEARBY, self.centres).max()
        return bool(odds > _NOTHING_THERE and share + _FOR_EACH_LOG_ODDS * odds > _ENOUGH)

    def _hidden_by(self, model: Footprint) -> Array:
        """The outline of its base and its figure, which is about as tall as that is wide."""
        rim = model.rim(16)
        shoulders = self.camera.leant((rim - model.centre) * _SLIMMER + model.centre, model.base.width)
        return cv2.convexHull(np.vstack([rim, shoulders]).astype(np.float32))[:, 0]

    def _figure_on(self, piece: shapely.Polygon) -> Array:
        """A kernel that is centred on a base, and covers its figure as that leans there."""
        seen = Footprint(_INFANTRY, *piece.centroid.coords[0])
        x, y = (_on_the_figure(seen, self.camera) - seen.centre).T
        reach = math.ceil(np.abs([x, y]).max())
        counts: Array = np.histogram2d(y, x, np.arange(-reach, reach + 2) - 0.5)[0]
        return cv2.blur(counts / len(x), (5, 5))

    def _stands_apart(self, seen: Footprint) -> bool:
        return not any(
            each.beyond_rim(np.array(seen.centre)) < _APART_MM or lies_on_the_figure(seen, each, self.camera)
            for each in self.believed
        )


def _filled(outlines: Sequence[Array], shape: tuple[int, ...]) -> Array:
    pixels = np.zeros(shape, np.uint8)
    for outline in outlines:
        cv2.fillPoly(pixels, [np.rint(outline).astype(np.int32)], (1,))
    return pixels > 0
