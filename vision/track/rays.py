"""The line from a camera through a base that it found, and how nearly two of them meet."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tabletop.shapes import Array, Base, Footprint
from vision.detect.bases import Found, widening_for
from vision.detect.sizes import Option, size_of, surprise
from vision.track.views import View

# The scatter of a fitted centre, for each millimetre of the network's doubt in its rim; measured on virtual tables.
# A figure hides the far side of its own base, so the scatter along the ray is the greater.
ALONG, ACROSS = 1.25, 0.75
ON_A_FLOOR_MM = 1.5  # the scatter of a rim's height about its floor's, from thick bases, trays and the survey
_SIGMAS = 3  # a stated error, which holds 99 times in 100, is this many times the scatter each way
_HULL, _MEASURED = 0.015, 0.03  # of its length: the scatter that an unseen far side adds, and an unknown size
_OTHER_CORNERS = 0.15  # of its length: how far a round base lies from a hull that it was taken for
_UNLIKE = 0.1  # in log size: the scatter between two cameras' first guesses at one base
_SHARP = 0.04  # of a base's size: the scatter of two rays to one that is in plain view
_NEAREST = 0.1  # of a camera's height: rays that meet any nearer to it than this meet by chance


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

    def _fitted_as(self, base: Base) -> Option | None:
        return next((each for each in self.found.weighing.costs if each.base == base), None)

    def option(self, base: Base) -> Option:
        return self._fitted_as(base) or self.found.weighing.fitted.on(base)

    def seen(self, base: Base) -> Footprint:
        """On the table plane, if it is of that size."""
        return self.found.weighing.seen_as(self._fitted_as(base) or self.found.weighing.fitted)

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
