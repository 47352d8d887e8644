"""The line from a camera through a base that it found, and how nearly two of them meet."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tabletop.shapes import Array, Base, Footprint
from vision.detect.bases import Found, widening_for
from vision.detect.paint import spread_over
from vision.detect.sizes import Option, as_seen_at, size_of, surprise
from vision.terrain.pieces import Piece, hidden_shares
from vision.track.views import View

# The scatter of a fitted centre, for each millimetre of the network's doubt in its rim; measured on virtual tables.
# A figure hides the far side of its own base, so the scatter along the ray is the greater.
ALONG, ACROSS = 1.25, 0.75
ON_A_FLOOR_MM = 1.5  # the scatter of a rim's height about its floor's, from thick bases, trays and the survey
# It also grows as the root of the rim's misfit, counted from the least that any fit has, and is as above for the usual.
_LEAST_MISFIT_MM, _USUAL_MISFIT_MM = 0.15, 0.27
_READ_BY_ITS_TRAY = 0.5  # log odds against, for a base that is in one: it happens about as often as not
# An option allows for being read too large far more than too small. Away from trays the two are nearly as common.
_LARGER_WITH_NO_TRAY, _SMALLER_WITH_NO_TRAY = 0.75, 1.2  # times its doubt
_VAGUE_MM, _MOST_HEDGED = (0.4, 0.9), 0.22  # doubt in a rim, and the share of the way that its size is then drawn
_COMMONEST_MM, _HEDGED_UP_TO_MM = 29, 45  # larger bases are drawn no further
_SIGMAS = 3  # a stated error, which holds 99 times in 100, is this many times the scatter each way
_HULL, _MEASURED = 0.015, 0.03  # of its length: the scatter that an unseen far side adds, and an unknown size
_OTHER_CORNERS = 0.15  # of its length: how far a round base lies from a hull that it was taken for
_UNLIKE = 0.1  # in log size: the scatter between two cameras' first guesses at one base
_SHARP = 0.04  # of a base's size: the scatter of two rays to one that is in plain view
_NEAREST = 0.1  # of a camera's height: rays that meet any nearer to it than this meet by chance


def _hedged_by(option: Option) -> float:
    """In log size. The less the network sees of a round base, the nearer to the commonest size it reads it."""
    share = np.interp(option.fit.doubt_mm, _VAGUE_MM, (0, _MOST_HEDGED)) * option.base.round
    return float(share * math.log(min(option.base.length, _HEDGED_UP_TO_MM) / _COMMONEST_MM))


@dataclass(frozen=True, eq=False)
class Ray:
    view: View
    found: Found

    @cached_property
    def lean(self) -> complex:
        """How far it runs across the table, for each millimetre that it falls."""
        x, y, height = self.view.camera.eye_mm
        return (complex(*self.found.weighing.seen.centre) - complex(x, y)) / height

    @cached_property
    def doubt_mm(self) -> float:
        weighing = self.found.weighing
        rough = weighing.fitted.base.length * (_MEASURED if weighing.measured else _HULL * weighing.fitted.base.hull)
        return math.hypot(weighing.fitted.fit.doubt_mm, rough) * widening_for(self.found.confidence)

    @property
    def weight(self) -> float:
        return self.doubt_mm**-2

    @cached_property
    def calibration_mm(self) -> float:
        """The scatter that its calibration adds."""
        return self.view.calibration.error_at(self.found.footprint.centre) / _SIGMAS

    def hidden_shares(self, z: float) -> tuple[float, float]:
        """Of its base, if that is at this height: behind what is solid, and behind anything, by the survey."""
        return hidden_shares(spread_over(self.found.weighing.seen), z, self._pieces_in_line)

    @cached_property
    def _pieces_in_line(self) -> list[Piece]:
        return self.view.pieces_over(self.found.weighing.seen)

    def _fitted_as(self, base: Base) -> Option | None:
        return next((each for each in self.found.weighing.costs if each.base == base), None)

    def option(self, base: Base) -> Option:
        return self._fitted_as(base) or self.found.weighing.fitted.on(base)

    @cached_property
    def _is_among_trays(self) -> bool:
        return self.view.trays.are_near(self.found.weighing.seen)

    def _is_read_by_its_tray(self, option: Option) -> bool:
        # A base that is fitted to its tray's edge is drawn to one side, so the likeliest fit gives the middle.
        seen = replace(self.found.weighing.seen, base=as_seen_at(option.base, option.z, self.view.camera))
        return self.view.trays.explain(seen, option.oversize)

    def cost(self, option: Option) -> float:
        """Of that size and height, by this picture."""
        oversize, doubt = option.oversize + _hedged_by(option), option.size_doubt
        if not self._is_among_trays:
            doubt *= _LARGER_WITH_NO_TRAY if oversize > 0 else _SMALLER_WITH_NO_TRAY
        cost = replace(option, oversize=oversize, size_doubt=doubt).cost
        if self._is_read_by_its_tray(option):
            return min(cost, min(each.shape_cost for each in self.found.weighing.costs) + _READ_BY_ITS_TRAY)
        return cost

    def seen(self, base: Base) -> Footprint:
        """On the table plane, if it is of that size."""
        return self.found.weighing.seen_as(self._fitted_as(base) or self.found.weighing.fitted)

    def doubt_as(self, base: Base) -> float:
        """A rim that suits a base badly, like that of the tray under it, places it badly too."""
        fit = (self._fitted_as(base) or self.found.weighing.fitted).fit
        return self.doubt_mm * math.sqrt((fit.misfit_mm + _LEAST_MISFIT_MM) / (_USUAL_MISFIT_MM + _LEAST_MISFIT_MM))

    def unfitted_mm(self, base: Base) -> float:
        """The scatter that is added by taking it for a base that its rim was not fitted to."""
        own = self.found.weighing.fitted.base
        apart = abs(own.reach - base.reach) + _OTHER_CORNERS * base.length * (own.hull != base.hull)
        return 0 if self._fitted_as(base) else apart / 2


@dataclass(frozen=True)
class Meetings:
    """For every pair of rays from two cameras, the point where they come nearest."""

    at: Array  # complex
    z: Array
    z_scatter: Array
    cost: Array  # of their missing each other, of the base looking another size to each, and of vagueness

    @classmethod
    def of(cls, these: Sequence[Ray], those: Sequence[Ray]) -> Meetings:
        ground_a, lean_a, scatter_a, size_a, eye_a = (each[:, None] for each in _as_columns(these))
        ground_b, lean_b, scatter_b, size_b, eye_b = _as_columns(those)
        # Cameras that stand together give rays that never part, and so say nothing of height.
        parting = np.where(lean_a == lean_b, np.finfo(float).eps, lean_a - lean_b)
        apart, scatter = (ground_a - ground_b) / parting, np.hypot(scatter_a, scatter_b) / np.abs(parting)
        z = apart.real
        nearer = np.log(np.maximum(1 - z / eye_a, _NEAREST) / np.maximum(1 - z / eye_b, _NEAREST))
        cost = surprise(apart.imag / (ACROSS * scatter)) + surprise((size_a - size_b + nearer) / _UNLIKE)
        vague = np.hypot(scatter_a, scatter_b) / np.exp((size_a + size_b) / 2) / _SHARP
        cost += np.log(np.maximum(vague, 1)) * 2  # the chance of meeting by luck grows both along and across
        return cls(ground_a - lean_a * z, z, ALONG * scatter, cost)


def _as_columns(rays: Sequence[Ray]) -> tuple[Array, ...]:
    return (
        np.array([complex(*ray.found.weighing.seen.centre) for ray in rays]),
        np.array([ray.lean for ray in rays]),
        np.array([math.hypot(ray.doubt_mm, ray.calibration_mm) for ray in rays]),
        np.log([size_of(ray.found.measured) for ray in rays]),
        np.array([ray.view.camera.eye_mm[2] for ray in rays]),
    )
