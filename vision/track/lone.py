"""Weighs a base that one camera found by what the others see in its place.

A phantom on a tall figure or a banner falls on different ground in each view, and the others see that ground bare."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from tabletop.shapes import Base, Footprint, Point
from tabletop.tracks import Paint
from vision.detect.bases import Found, by_base, placed
from vision.detect.company import PLAINLY_A_MODEL
from vision.detect.scenery import A_SQUAD, CRISP_MM, standing_on
from vision.detect.sizes import LARGE_MM, Option
from vision.terrain.pieces import OBJECTIVE_MAT
from vision.track.rays import Ray
from vision.track.views import View

_REFUTED = 7  # log odds against a base where another camera sees all the ground bare
_BARE = (0.4, 0.9)  # shares of that ground. Less may be paint like the mat's, or a wall that is taller than was thought
_PARTLY_BARE = (0.25, 0.75)  # likewise for the camera that found it, which would have found less of a faint one
_DOUBTED = 4  # log odds at most, against one of a squad. Then it is likelier that a wall is taller than was thought
_COVERED = 0.1  # share of its ground. If no more is bare, the other camera sees a large base and only cannot read it
_UNFOUND = 2.5  # log odds against a base with no squad about it, that another camera has in view and does not find
_IN_VIEW = 0.8  # share of its ground
_MOSTLY = 0.7  # of an area. The broadest base in common use covers less of a mat
_SUREST = 0.995  # a banner can look this much like a base


def _is_scenery(found: Found, view: View) -> bool:
    """Whether a large base is, to this camera, an objective mat or something that a squad stands on."""
    if (place := found.footprint).base.length <= LARGE_MM:
        return False
    for mat in (piece.outline for piece in view.pieces if piece.kind == OBJECTIVE_MAT):
        # A monster may stand on a mat, but then it shows a rim of its own.
        whole = mat if found.rim_doubt_mm < CRISP_MM else place.outline
        if (mat & place.outline).area > _MOSTLY * whole.area:
            return True
    plain = (each.footprint for each in view.found if each.confidence > PLAINLY_A_MODEL and not each.flat)
    return len(standing_on(place, [each for each in plain if each.base.length <= LARGE_MM])) >= A_SQUAD


def _should_have_found(place: Footprint, view: View) -> bool:
    is_there = place.base.length > LARGE_MM and view.bare_share(place) < _COVERED
    return view.open_share(place) > _IN_VIEW and not is_there


@dataclass(frozen=True, eq=False)
class Lone:
    camera: int
    ray: Ray
    others: Sequence[View]

    @property
    def centre(self) -> Point:
        return self.ray.found.footprint.centre

    @property
    def paint(self) -> Paint:
        return self.ray.found.paint

    @property
    def confidence(self) -> float:
        return self.ray.found.confidence

    @cached_property
    def _own_costs(self) -> dict[Option, float]:
        return {each: cost - each.cost + self.ray.cost(each) for each, cost in self.ray.found.weighing.costs.items()}

    @property
    def costs(self) -> dict[Base, float]:
        """Of each size, by the picture and the armies."""
        return by_base(self._own_costs)

    def _against(self, place: Footprint, view: View) -> float:
        if _is_scenery(self.ray.found, view):
            return _REFUTED
        if self.ray.found.weighing.on_unknown_height:  # the other may be looking at the wrong place
            return 0
        return _REFUTED * float(np.interp(view.bare_share(place), _BARE, (0, 1)))

    @cached_property
    def _against_floors(self) -> dict[float, float]:
        places = self.ray.found.floors or (self.ray.found.footprint,)
        against = {place.z: sum(self._against(place, view) for view in self.others) for place in places}
        if places[1:]:  # a base that is half under a floor would be all in view, if it stood on that floor
            for place in places:
                against[place.z] += _REFUTED * float(np.interp(self.ray.view.bare_share(place), _PARTLY_BARE, (0, 1)))
        return against

    @property
    def refuted(self) -> float:
        """The log odds that the others put against it, on whichever floor suits it best."""
        costs, against = self.ray.found.weighing.costs, self._against_floors
        return min(cost + against.get(option.z, 0) for option, cost in costs.items()) - min(costs.values())

    def found(self, said: Mapping[Base, float], in_a_squad: bool) -> Found:
        """`said` are the costs that its squadmates put on each size. In a squad, they may hide it from the others."""
        found, weighing = self.ray.found, self.ray.found.weighing
        costs = {
            option: cost + self._against_floors.get(option.z, 0) + said[option.base] + weighing.rarity(option.base)
            for option, cost in self._own_costs.items()
        }
        found, against = placed(found, costs, self.ray.view.calibration), self.refuted
        if in_a_squad and found.footprint.base.length <= LARGE_MM:
            against = min(against, _DOUBTED)
        elif not in_a_squad and any(_should_have_found(found.footprint, view) for view in self.others):
            against = max(against, _UNFOUND)
        if not against:
            return found
        return replace(found, confidence=float(expit(logit(min(found.confidence, _SUREST)) - against)))
