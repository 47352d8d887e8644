"""Tells models from scenery that the reference does not show: terrain with no picture of its own, and objective mats.

From afar a wood looks like a large base, and a ruin like a tank. From close by, a dome on a roof looks like a model."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import shapely
from scipy.special import expit

from calibration.camera import Camera
from tabletop.shapes import Array, Base, Footprint, Point, inches
from vision import network
from vision.bases import LARGE_MM, LIKELY, Found, as_seen
from vision.overhead import cells_in, cells_under
from vision.paint import spread_over
from vision.reading import Reading
from vision.ruins import RAISED
from vision.sizes import STANDARD_BASES
from vision.terrain import MAT_ACROSS_MM, as_disc, shapes_in

# A large thing is terrain if the network's log odds of footing, over all of it, are above one of these:
_FOR_A_STRANGER = 0
_FOR_A_HULL = {130: 0, 175: 1.5}  # by its length in mm. Buildings seldom have less, and only the largest tanks more
_FOR_AN_EXPECTED_MODEL = 2.5  # the broad base of a Knight looks nearly this much like terrain
_UNDER_A_SQUAD = -2.5  # a transport with its passengers set on top has less

_LONGEST_MM = max(base.length for base in STANDARD_BASES)
_CRISP_MM = 2  # doubt in a rim. A moulded base has less, and the edge of a wood or a hill has more
_PLAINLY_A_MODEL = 0.8  # confidence
_WELL_INSIDE_MM = 5  # a neighbour that only touches it has its centre a whole radius outside
_A_SQUAD = 2  # models. A turret may pass for one, but nothing on a large model passes for two
_FULL_TRAY = 0.3  # of a movement tray, at least, is under its bases
_A_FIGURE = 0.2  # share of a disc that stands up. Virtual models on 160 mm bases have a quarter or more
_ROUGH = 0.3  # of its radius, by which the first guess at a mat may be out
_MARKER, _CONCENTRIC_MM = Base(40, 40), 3  # a model is seldom put down so exactly
_COHERENCY_MM = inches(2)
_ALONE_ON_TERRAIN = 0.95  # chance of a base with a figure, which a hatch or a barrel seldom reaches
_BESIDE_MM = 8  # from a base's rim to the ground that it stands on


@dataclass(frozen=True)
class Outlines:
    """Of the scenery that looked like large bases, as it shows."""

    mats: list[shapely.Polygon]
    pieces: list[shapely.Polygon]


@dataclass(frozen=True)
class Scenery:
    """What can be told of it in one picture."""

    reading: Reading
    camera: Camera
    listed: Collection[Base]  # the sizes that players have said they use
    terrain_photographed: bool  # if so, new terrain is far rarer than a large model
    struck_out: Sequence[Point]  # where players say that there is no terrain
    read_ruins: Callable[[], Array]  # slow, and seldom needed

    def taken_from(self, found: Sequence[Found]) -> tuple[list[Found], Outlines]:
        """The bases that are no scenery, and the scenery. `found` holds both a piece and what stands on it."""
        small = [each for each in found if each.footprint.base.length <= LARGE_MM]
        figures = [each for each in small if each.confidence > LIKELY and not each.flat]
        large = [(each, self._kind(each, figures)) for each in found if each.footprint.base.length > LARGE_MM]
        mats = [self._disc(each) for each, kind in large if kind == "mat" and each.confidence > LIKELY]
        models = [each for each, kind in large if kind == "model"]
        pieces = [self._seen(each).outline for each, kind in large if kind == "terrain" and each.confidence > LIKELY]
        return [*models, *(self._second_thoughts(each, figures, mats) for each in small)], Outlines(mats, pieces)

    def _seen(self, found: Found) -> Footprint:
        return as_seen(found.footprint, self.camera)

    def _footing_at(self, points: Array) -> Array:
        return cells_under(points, self.reading.answers[network.FOOTING])

    def _kind(self, large: Found, figures: Sequence[Found]) -> Literal["model", "terrain", "mat"]:
        seen, base = self._seen(large), large.footprint.base
        plain = (self._seen(each) for each in figures if each.confidence > _PLAINLY_A_MODEL)
        riders = [each for each in plain if seen.beyond_rim(np.array(each.centre)) < -_WELL_INSIDE_MM]
        under_a_squad = len(riders) >= _A_SQUAD
        footing = self._footing_at(spread_over(seen)).mean()
        is_sold = base in self.listed or base in STANDARD_BASES
        mat_sized = base.round and MAT_ACROSS_MM[0] < large.measured.width < MAT_ACROSS_MM[1]
        if mat_sized and footing < _FOR_A_STRANGER and (under_a_squad or not is_sold or self._is_bare(seen)):
            return "mat"
        if under_a_squad:
            is_a_tray = sum(each.outline.area for each in riders) > _FULL_TRAY * seen.outline.area
            return "model" if base.hull and footing < _UNDER_A_SQUAD and not is_a_tray else "terrain"
        if self.terrain_photographed or any(seen.beyond_rim(np.array(point)) < 0 for point in self.struck_out):
            return "model"
        return "terrain" if footing > self._most_footing(large) else "model"

    def _most_footing(self, large: Found) -> float:
        """That it may have and still be a model. The longer a model is, the more its middle looks like terrain."""
        base = large.footprint.base
        if base in self.listed:
            return math.inf if base.length > _LONGEST_MM else _FOR_AN_EXPECTED_MODEL
        if base in STANDARD_BASES and large.rim_doubt_mm < _CRISP_MM:
            return _FOR_AN_EXPECTED_MODEL
        if base.hull:
            return float(np.interp(base.length, list(_FOR_A_HULL), list(_FOR_A_HULL.values())))
        return -math.inf if base.length > _LONGEST_MM else _FOR_A_STRANGER

    @cached_property
    def _upright(self) -> Array:
        return np.asarray(expit(self.read_ruins()[RAISED]))

    def _is_bare(self, seen: Footprint) -> bool:
        return bool(cells_under(spread_over(seen), self._upright).mean() < _A_FIGURE)

    def _disc(self, mat: Found) -> shapely.Polygon:
        """A mat is too large for the network to measure well, so its edge is traced where that shows."""
        radius = math.sqrt(mat.measured.length * mat.measured.width) / 2
        rough = shapely.Point(self._seen(mat).centre).buffer(radius, 12)
        cover = self.reading.answers[network.COVER]
        patches = shapes_in(np.where(cells_in(rough.buffer(radius * _ROUGH), cover.shape), cover, -1))
        return as_disc(max(patches, key=lambda patch: patch.area, default=rough)) or rough

    def _second_thoughts(self, small: Found, figures: Sequence[Found], mats: Sequence[shapely.Polygon]) -> Found:
        """The disc in a mat's middle is its marker. What may be part of a piece counts only if a model is expected."""
        seen = self._seen(small)
        middle = shapely.Point(seen.centre)
        if small.footprint.base == _MARKER and any(mat.centroid.distance(middle) < _CONCENTRIC_MM for mat in mats):
            return replace(small, flat=True)
        if small.confidence * (1 - small.flatness) < _ALONE_ON_TERRAIN and self._alone_on_terrain(seen, figures):
            return replace(small, confidence=min(small.confidence, LIKELY))
        return small

    def _alone_on_terrain(self, seen: Footprint, figures: Sequence[Found]) -> bool:
        around = replace(seen, base=Base(seen.base.length + 2 * _BESIDE_MM, seen.base.width + 2 * _BESIDE_MM))
        if np.median(self._footing_at(around.rim(24))) < 0:
            return False
        others = map(self._seen, figures)
        return not any(0 < seen.beyond_rim(np.array(each.centre)) < each.base.reach + _COHERENCY_MM for each in others)
