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
from tabletop.shapes import Array, Base, Footprint, Point
from vision import network
from vision.detect.bases import LIKELY, Found, as_seen
from vision.detect.colours import likeness
from vision.detect.company import PLAINLY_A_MODEL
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
_FOR_NO_ARMY = 0.5  # in colours that no plain model has. An ally that is painted apart seldom has more
_UNDER_A_SQUAD = -2.5  # a transport with its passengers set on top has less

_LONGEST_MM = max(base.length for base in STANDARD_BASES)
CRISP_MM = 2  # doubt in a rim. A moulded base has less, and the edge of a wood or a hill has more
_PLAINLY_A_HULL = 0.95  # confidence
_WELL_INSIDE_MM = 5  # a neighbour that only touches it has its centre a whole radius outside
A_SQUAD = 2  # models. A turret may pass for one, but nothing on a large model passes for two
_FULL_TRAY = 0.3  # of a movement tray, at least, is under its bases
_A_FIGURE = 0.2  # share of a disc that stands up. Virtual models on 160 mm bases have a quarter or more
_FEET_AND_HIPS = (0, 0.5)  # heights, in widths of a base. From the side, only a giant's shins show on its base
_MAY_BE_FLAT = 0.1  # chance. The network gives a large model next to none
_ROUGH = 0.3  # of its radius, by which the first guess at a mat may be out
_AN_ARMY = 10  # plain models, for their colours to say anything
# The least likeness to an army, by footing. Large virtual models have 0.49 or more, and most woods under 0.4.
# Beside an army on green bases a wood has more, so the more a thing is like terrain, the more it needs.
_ARMY_COLOURS = {_FOR_NO_ARMY: 0.42, 2: 0.6}
_MARKER, _CONCENTRIC_MM = Base(40, 40), 3  # a model is seldom put down so exactly


@dataclass(frozen=True)
class Outlines:
    """Of the scenery that looked like large bases, as it shows."""

    mats: list[shapely.Polygon]
    pieces: list[shapely.Polygon]
    markers: list[Found]  # in the middles of those mats


@dataclass(frozen=True)
class Scenery:
    """What can be told of it in one picture."""

    picture: Array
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
        markers = [replace(each, flat=True) for each in small if self._is_a_marker(each, mats)]
        small = [each for each in small if not self._is_a_marker(each, mats)]
        return [*models, *small], Outlines(mats, pieces, markers)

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
        if footing > _FOR_NO_ARMY and base not in self.listed and self._is_of_no_army(seen, footing, figures):
            return "terrain"
        return "terrain" if footing > self._most_footing(large) else "model"

    def _is_of_no_army(self, seen: Footprint, footing: float, figures: Sequence[Found]) -> bool:
        plain = [self._seen(each) for each in figures if each.chance > PLAINLY_A_MODEL]
        least = np.interp(footing, list(_ARMY_COLOURS), list(_ARMY_COLOURS.values()))
        return len(plain) >= _AN_ARMY and likeness([seen], plain, self.picture, self.camera).max() < least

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
        points, foot = spread_over(disc.footprint), disc.footprint
        at_heights = (self.camera.leant(points, foot.z + share * foot.base.width) for share in _FEET_AND_HIPS)
        return all(cells_under(each, self._upright).mean() < _A_FIGURE for each in at_heights)

    def _disc(self, mat: Found) -> shapely.Polygon:
        """A mat is too large for the network to measure well, so its edge is traced where that shows."""
        radius = math.sqrt(mat.measured.length * mat.measured.width) / 2
        rough = shapely.Point(self._seen(mat).centre).buffer(radius, 12)
        cover = self.reading.answers[network.COVER]
        patches = shapes_in(np.where(cells_in(rough.buffer(radius * _ROUGH), cover.shape), cover, -1))
        return as_disc(max(patches, key=lambda patch: patch.area, default=rough)) or rough

    def _is_a_marker(self, small: Found, mats: Sequence[shapely.Polygon]) -> bool:
        middle = shapely.Point(self._seen(small).centre)
        return small.footprint.base == _MARKER and any(mat.centroid.distance(middle) < _CONCENTRIC_MM for mat in mats)


def standing_on(large: Footprint, figures: Sequence[Footprint]) -> list[Footprint]:
    return [each for each in figures if large.beyond_rim(np.array(each.centre)) < -_WELL_INSIDE_MM]


def _by_length(limits: Mapping[int, float], base: Base) -> float:
    return float(np.interp(base.length, list(limits), list(limits.values())))
