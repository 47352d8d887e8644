"""Finds the ovals of riders in a crowd, of which the network sees only an end and takes it for a round base."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import shapely

from calibration.table import Calibration
from tabletop.shapes import Array, Base, Footprint, inches
from vision.detect.bases import LIKELY, Found, as_seen, overlap, placed, without_overlaps
from vision.detect.edges import Edges
from vision.detect.paint import spread_over
from vision.detect.sizes import as_seen_at
from vision.overhead import cells_under

_LONGEST_MM = 90  # riders on longer ovals seldom stand in ranks
_COHERENCY_MM = inches(2)
_SAME_PAINT = 8  # less than one model's may differ by, since an army's infantry are painted much like its riders
_CRISP_MM = 0.48  # doubt in a rim. An oval's end has more, since nothing closes it
_SIZE_OF_AN_END = (0.55, 1.15)  # of an oval's width
_HEADINGS = range(0, 360, 10)
_ENOUGH_EDGE = 0.35  # share of the near rim
_COVERED = 0.95  # share of an oval. Its rim may be a little out, but no more of it can be bare ground
_FOR_THE_OVAL = 2  # log odds: few enough that the stated error still covers the round base
_ROUGH_MM = 6  # the error of an oval that is placed by its edge alone


def _are_squadmates(one: Found, other: Found) -> bool:
    alike = np.sqrt(np.mean(np.subtract(one.paint, other.paint) ** 2)) < _SAME_PAINT
    return bool(alike and shapely.dwithin(one.footprint.outline, other.footprint.outline, _COHERENCY_MM))


def _is_a_rider(found: Found) -> bool:
    base = found.footprint.base
    return not (base.round or base.hull or found.weighing.measured) and base.length <= _LONGEST_MM


def _ovals_for(end: Found, models: Sequence[Found]) -> set[Base]:
    """The squad's ovals that it could be an end of. A squadmate on a crisp round base of its size rules that out."""
    base = end.footprint.base
    if not base.round or end.rim_doubt_mm < _CRISP_MM:
        return set()
    squad = [each for each in models if _are_squadmates(end, each)]
    if any(each.footprint.base == base and each.rim_doubt_mm < _CRISP_MM for each in squad):
        return set()
    ovals = (each.footprint.base for each in squad if _is_a_rider(each))
    return {oval for oval in ovals if _SIZE_OF_AN_END[0] < base.width / oval.width < _SIZE_OF_AN_END[1]}


def _as_an_oval(end: Found, base: Base, seen: Footprint, calibration: Calibration) -> Found:
    """The round base stays among what it may be."""
    weighing, costs = end.weighing, dict(end.weighing.costs)
    fit = replace(weighing.fitted.fit, footprint=seen)
    for option, cost in weighing.costs.items():
        if option.base == weighing.fitted.base:
            oval = replace(option, base=base, fit=fit, shape_cost=option.shape_cost - _FOR_THE_OVAL)
            costs[oval] = cost - _FOR_THE_OVAL
    best = min((each for each in costs if each.base == base), key=costs.__getitem__)
    weighing = replace(weighing, costs=costs, fitted=best, seen=replace(seen, error=_ROUGH_MM), measured=False)
    return placed(replace(end, measured=base, weighing=weighing), costs, calibration)


@dataclass(frozen=True)
class Ends:
    picture: Array
    covered: Array
    calibration: Calibration

    def made_whole(self, found: Sequence[Found]) -> list[Found]:
        """With an oval in place of each end that has one, and of whatever else was read on that oval."""
        if not any(map(_is_a_rider, found)):
            return list(found)
        camera = self.calibration.camera
        models = without_overlaps([each for each in found if each.confidence > LIKELY and not each.flat], camera)
        suspects = [(each, _ovals_for(each, models)) for each in models]
        others = [each for each, bases in suspects if not bases]
        whole: list[Found] = []
        for end, bases in suspects:
            if bases and (oval := self._oval_of(end, bases, [*others, *whole])):
                whole.append(oval)
        return [*whole, *(f for f in found if not any(overlap(f.footprint, each.footprint) for each in whole))]

    def _oval_of(self, end: Found, bases: set[Base], others: Sequence[Found]) -> Found | None:
        """The one whose rim shows best, of those that there is room for."""
        camera, z = self.calibration.camera, end.footprint.z
        seen, places = as_seen(end.footprint, camera), []
        edges = Edges(self.picture, self.covered, camera, seen.centre, max(base.length for base in bases))
        for base, heading in product(bases, _HEADINGS):
            oval, turn = as_seen_at(base, z, camera), np.radians(heading)
            centre = seen.centre + np.array([np.cos(turn), np.sin(turn)]) * (oval.reach - seen.base.reach)
            place = Footprint(oval, centre[0], centre[1], heading)
            if cells_under(spread_over(place), self.covered).mean() > _COVERED:
                places.append((*edges.snapped(place), base))
        for share, place, base in sorted(places, key=lambda each: each[0], reverse=True):
            if share < _ENOUGH_EDGE:
                break
            whole = _as_an_oval(end, base, place, self.calibration)
            if not any(overlap(whole.footprint, each.footprint) for each in others):
                return whole
        return None
