"""Tells models from scenery that the reference does not show: terrain with no picture of its own, and objective mats.

From afar a wood looks like a large base, and a ruin like a tank. From close by, a dome on a roof looks like a model."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import shapely
from scipy.special import expit

from calibration.camera import Camera
from tabletop.shapes import Array, Base, Footprint, Point, inches
from tabletop.tracks import ALIKE, NEXT_SIZE, paint_gap
from vision import network
from vision.detect.bases import LIKELY, Found, as_seen
from vision.detect.paint import spread_over
from vision.detect.reading import Reading
from vision.detect.sizes import LARGE_MM, STANDARD_BASES
from vision.overhead import cells_in, cells_under
from vision.terrain.pieces import MAT_ACROSS_MM, as_disc, shapes_in
from vision.terrain.ruins import RAISED

# A large thing is terrain if the network's log odds of footing, over all of it, are above one of these:
_FOR_A_MAT = 0
_FOR_A_STRANGER = {110: -1, 150: 0}  # by its length in mm
_FOR_A_HULL = {130: 0, 175: 1.5}  # by its length in mm. Buildings seldom have less, and only the largest tanks more
_FOR_A_PLAIN_HULL = {130: 0, 170: 1.5, 190: 3}  # few buildings are taken for a hull so surely
_FOR_A_STANDARD_BASE = {100: -1, 160: 2.5}  # a monster's has less than a copse of its size
_FOR_AN_EXPECTED_MODEL = 2.5  # the broad base of a Knight looks nearly this much like terrain
_UNDER_A_SQUAD = -2.5  # a transport with its passengers set on top has less

_LONGEST_MM = max(base.length for base in STANDARD_BASES)
CRISP_MM = 2  # doubt in a rim. A moulded base has less, and the edge of a wood or a hill has more
PLAINLY_A_MODEL, _PLAINLY_A_HULL = 0.8, 0.95  # confidence
_WELL_INSIDE_MM = 5  # a neighbour that only touches it has its centre a whole radius outside
A_SQUAD = 2  # models. A turret may pass for one, but nothing on a large model passes for two
_FULL_TRAY = 0.3  # of a movement tray, at least, is under its bases
_A_FIGURE = 0.2  # share of a disc that stands up. Virtual models on 160 mm bases have a quarter or more
_MAY_BE_FLAT = 0.1  # chance. The network gives a large model next to none
_ROUGH = 0.3  # of its radius, by which the first guess at a mat may be out
_MARKER, _CONCENTRIC_MM = Base(40, 40), 3  # a model is seldom put down so exactly
_COHERENCY_MM = inches(2)
_ALONE_ON_TERRAIN = 0.95  # chance of a base with a figure, which a hatch or a barrel seldom reaches
_STRANGER_ON_TERRAIN, _STRANGER = 0.7, 0.5  # the same, among models that are not like it; and off terrain
_AMONG_ITS_SQUAD = 0.2  # on virtual tables, many fainter ones are only the gaps in a crowd
_JUST_LIKELY = LIKELY + 0.01
_A_TOKEN = 0.8  # chance of no figure; a model that is given this much has squadmates that look like it
# In lengths of its base: how high a figure's bulk is, and how far to one side. A squadmate is seldom so well in line.
_FIGURE_HEIGHTS, _IN_LINE = (0.6, 1.5), 0.2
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
        riders = standing_on(seen, [self._seen(each) for each in figures if each.confidence > PLAINLY_A_MODEL])
        under_a_squad = len(riders) >= A_SQUAD
        footing = self._footing_at(spread_over(seen)).mean()
        is_sold = base in self.listed or base in STANDARD_BASES
        mat_sized = base.round and MAT_ACROSS_MM[0] < large.measured.width < MAT_ACROSS_MM[1]
        if mat_sized and footing < _FOR_A_MAT and (under_a_squad or not is_sold or self._is_bare(large)):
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
        if base in STANDARD_BASES and large.rim_doubt_mm < CRISP_MM:
            return _by_length(_FOR_A_STANDARD_BASE, base)
        if base.hull:
            return _by_length(_FOR_A_PLAIN_HULL if large.confidence > _PLAINLY_A_HULL else _FOR_A_HULL, base)
        return -math.inf if base.length > _LONGEST_MM else _by_length(_FOR_A_STRANGER, base)

    @cached_property
    def _upright(self) -> Array:
        return np.asarray(expit(self.read_ruins()[RAISED]))

    def _is_bare(self, disc: Found) -> bool:
        if disc.flatness > _MAY_BE_FLAT:
            return True
        return bool(cells_under(spread_over(self._seen(disc)), self._upright).mean() < _A_FIGURE)

    def _disc(self, mat: Found) -> shapely.Polygon:
        """A mat is too large for the network to measure well, so its edge is traced where that shows."""
        radius = math.sqrt(mat.measured.length * mat.measured.width) / 2
        rough = shapely.Point(self._seen(mat).centre).buffer(radius, 12)
        cover = self.reading.answers[network.COVER]
        patches = shapes_in(np.where(cells_in(rough.buffer(radius * _ROUGH), cover.shape), cover, -1))
        return as_disc(max(patches, key=lambda patch: patch.area, default=rough)) or rough

    def _second_thoughts(self, small: Found, figures: Sequence[Found], mats: Sequence[shapely.Polygon]) -> Found:
        """The disc in a mat's middle is its marker. Any other is judged by the company that it keeps."""
        seen = self._seen(small)
        middle = shapely.Point(seen.centre)
        if small.footprint.base == _MARKER and any(mat.centroid.distance(middle) < _CONCENTRIC_MM for mat in mats):
            return replace(small, flat=True)
        if small.flat or (chance := small.confidence * (1 - small.flatness)) > _ALONE_ON_TERRAIN:
            return small
        near = [each for each in figures if _in_coherency(seen, self._seen(each))]
        if chance < PLAINLY_A_MODEL and any(self._is_the_head_of(seen, each) for each in near):
            return replace(small, confidence=min(small.confidence, LIKELY))
        if any(_vouches_for(small, each) for each in near):
            # Its terrain is in no reference, so the network has less to go by.
            believed = not self.terrain_photographed and chance > _AMONG_ITS_SQUAD
            return replace(small, confidence=max(small.confidence, _JUST_LIKELY)) if believed else small
        if small.flatness > _A_TOKEN and small.footprint.base.round:
            return replace(small, flat=True)
        if chance < self._least_chance(seen, in_company=bool(near)):
            return replace(small, confidence=min(small.confidence, LIKELY))
        return small

    def _is_the_head_of(self, seen: Footprint, model: Found) -> bool:
        """Whether it lies just where that model's figure leans. From the side, its shoulders look like a base."""
        foot, (x, y, height) = self._seen(model), self.camera.eye_mm
        lean = (complex(*foot.centre) - complex(x, y)) / height
        if model.confidence < PLAINLY_A_MODEL or not lean:
            return False
        up = (complex(*seen.centre) - complex(*foot.centre)) / lean / foot.base.length
        return _FIGURE_HEIGHTS[0] < up.real < _FIGURE_HEIGHTS[1] and abs(up.imag * abs(lean)) < _IN_LINE

    def _least_chance(self, seen: Footprint, in_company: bool) -> float:
        """For a base with no squadmate to count, unless a model is expected. It may be part of a piece."""
        around = replace(seen, base=Base(seen.base.length + 2 * _BESIDE_MM, seen.base.width + 2 * _BESIDE_MM))
        if np.median(self._footing_at(around.rim(24))) >= 0:
            return _STRANGER_ON_TERRAIN if in_company else _ALONE_ON_TERRAIN
        return 0 if self.terrain_photographed or in_company else _STRANGER


def standing_on(large: Footprint, figures: Sequence[Footprint]) -> list[Footprint]:
    return [each for each in figures if large.beyond_rim(np.array(each.centre)) < -_WELL_INSIDE_MM]


def _by_length(limits: Mapping[int, float], base: Base) -> float:
    return float(np.interp(base.length, list(limits), list(limits.values())))


def _in_coherency(one: Footprint, other: Footprint) -> bool:
    apart = math.dist(one.centre, other.centre)
    return one.base.width / 2 < apart < one.base.reach + other.base.reach + _COHERENCY_MM


def _vouches_for(doubtful: Found, other: Found) -> bool:
    """It is plainly a model, of much the same size and paint."""
    same_size = abs(math.log(doubtful.footprint.base.length / other.footprint.base.length)) < NEXT_SIZE
    is_plain = other.confidence * (1 - other.flatness) > PLAINLY_A_MODEL
    return is_plain and same_size and paint_gap(doubtful.paint, other.paint) < ALIKE
