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
from vision.detect.bases import LIKELY, Found, by_base, placed
from vision.detect.company import PLAINLY_A_MODEL
from vision.detect.parts import lies_on_the_figure
from vision.detect.scenery import A_SQUAD, CRISP_MM, standing_on
from vision.detect.sizes import LARGE_MM, Option
from vision.terrain.pieces import OBJECTIVE_MAT
from vision.terrain.surveyed import PLATE_MM
from vision.track.rays import Ray
from vision.track.views import IN_VIEW, View

_REFUTED = 7  # log odds against a base where another camera sees all the ground bare
_REFUTED_UPSTAIRS = 3  # there a ragged wall, that was surveyed as lower than it is, passes for bare floor
_BARE = (0.4, 0.9)  # shares of that ground. Less may be paint like the mat's, or a wall that is taller than was thought
_ENOUGH_TO_JUDGE = 0.6  # share of its ground. Where terrain hides the rest, this much stands for all
_PARTLY_BARE = (0.15, 0.5)  # shares, to the camera that found it. Few bases in plain view leave more than 0.1
_DOUBTED = 4  # log odds at most, against one of a squad. Then it is likelier that a wall is taller than was thought
_COVERED = 0.1  # share of its ground. If no more is bare, the other camera sees a large base and only cannot read it
_UNFOUND = 2.5  # log odds against a base with no squad, that another camera should have found or that none can see
_IN_A_SQUAD = 0.2  # kinship with others: as much as one model of like paint two inches off
_BEHIND_SOMETHING = 2  # log odds for a faint one of a squad, that is partly hidden. Three in four of them are real
_HIDDEN = 0.3  # share of its ground. With less in view, a camera seldom finds a base
_A_RIM_MM = 0.9  # misfit. A figure that is taken for a base mostly has more
_MOSTLY = 0.7  # of an area. The broadest base in common use covers less of a mat
_SUREST = 0.995  # a banner can look this much like a base

Kin = Mapping[Base, float]  # how near akin a model is to the plain ones of each size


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
    return view.open_share(place) > IN_VIEW and not is_there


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
        bare = view.bare_share(place)
        of_what_shows = bare and bare / max(view.open_share(place), _ENOUGH_TO_JUDGE)
        most = _REFUTED_UPSTAIRS if place.z > PLATE_MM else _REFUTED
        return most * float(np.interp(of_what_shows, _BARE, (0, 1)))

    @cached_property
    def _against_floors(self) -> dict[float, float]:
        places = self.ray.found.floors or (self.ray.found.footprint,)
        return {place.z: sum(self._against(place, view) for view in self.others) for place in places}

    @cached_property
    def _cut_off(self) -> dict[float, float]:
        """Against each floor. A base that is half under one would show whole to its own camera, if it stood on it."""
        bare = {place.z: self.ray.view.bare_share(place) for place in self.ray.found.floors}
        return {z: _REFUTED * float(np.interp(share, _PARTLY_BARE, (0, 1))) for z, share in bare.items()}

    @property
    def refuted(self) -> float:
        """The log odds that the others put against it, on whichever floor suits it best."""
        costs, against = self.ray.found.weighing.costs, self._against_floors
        return min(cost + against.get(option.z, 0) for option, cost in costs.items()) - min(costs.values())

    def found(self, said: Mapping[Base, float], kin: Kin) -> Found:
        """`said` are the costs that the other models put on each size."""
        costs = {
            option: cost + self._against_floors.get(option.z, 0) + self._cut_off.get(option.z, 0) + said[option.base]
            for option, cost in self._own_costs.items()
        }
        found = placed(self.ray.found, costs, self.ray.view.calibration)
        if not (against := self._odds_against(found.footprint, kin)):
            return found
        return replace(found, confidence=float(expit(logit(min(found.confidence, _SUREST)) - against)))

    def _odds_against(self, place: Footprint, kin: Kin) -> float:
        """In logs. In a squad, the others may hide it from a camera that has the ground in view."""
        against = self.refuted
        if sum(kin.values()) < _IN_A_SQUAD:
            unfound = any(_should_have_found(place, view) for view in self.others)
            return max(against, _UNFOUND * (unfound or self._is_out_of_sight(place)))
        if not against and kin.get(place.base, 0) > _IN_A_SQUAD and self._is_faint_for_being_hidden(place):
            return -_BEHIND_SOMETHING
        return against if place.base.length > LARGE_MM else min(against, _DOUBTED)

    def _is_out_of_sight(self, place: Footprint) -> bool:
        """Even of the camera that found it, by the survey. The crown of a tree looks like a base."""
        _, behind_anything = self.ray.hidden_shares(place.z)
        return behind_anything > IN_VIEW

    def _is_faint_for_being_hidden(self, place: Footprint) -> bool:
        """Whether no other camera has it in view, and what shows is a rim, and no part of a surer model."""
        found, view = self.ray.found, self.ray.view
        if found.confidence >= LIKELY or found.flat or found.weighing.fitted.fit.misfit_mm > _A_RIM_MM:
            return False
        if any(other.open_share(place) > _HIDDEN for other in self.others):
            return False
        feet = (each.weighing.seen for each in view.found if each.confidence > found.confidence)
        return not any(lies_on_the_figure(found.weighing.seen, foot, view.camera) for foot in feet)
