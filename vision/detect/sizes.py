"""Which base a guess could be, and on which floor: a higher floor makes a base look larger."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar, cast

import numpy as np

from calibration.camera import Camera
from tabletop.shapes import Array, Base
from vision.detect.guesses import CLEAR, Guess
from vision.detect.rim import RimFit, fit_rim

_ROUND = "25 28 32 40 50 60 80 90 100 130 160"
_OVAL = "60x35 70x25 75x42 90x52 105x70 120x92 150x95 170x105"
STANDARD_BASES = tuple(map(Base.parse, f"{_ROUND} {_OVAL}".split()))
LARGE_MM = 85  # longer than this, a base does not fit the network's view and is read at half size too
MOST_MISFIT = 0.22  # in log size: beyond this, it is not that base
_RIVAL = 0.14  # a base that misfits by this much more than the best is not worth a fit
# Unless the rim is vague: then one within this many doubts is tried too, so that the error can cover it.
_OUTSIDER, _OUTSIDER_DOUBTS, _AGAINST_AN_OUTSIDER = 0.25, 6, 2.5  # the last is in log odds
_LEAST_SHAPE_CHANCE = 0.02  # the network is now and then sure that a base is a hull, and wrong
# The rest were measured on virtual tables.
_SIZE_DOUBT, _TYPICAL_MM = 0.055, 30  # in log size, for each millimetre of doubt in the rim of a base this large
_LEAST_SIZE_DOUBT = 0.015  # bases of one nominal size differ by about this
_LOOKS_SMALLER = 0.015  # in log size, since a bevel's foot hardly shows
_OFTEN_LARGER = 2  # times the doubt: trays, packs and markers add to a base, and little takes from it
_SELDOM_ADDED_TO_MM = 40  # a round base as broad as this is seldom on a tray, and no pack or marker is broader
_SHAPE_DOUBT = 0.08  # in log aspect, at least
_ASPECT_OVER_SIZE = 2  # in doubt: a size is the mean of two log lengths, and an aspect is their difference
_BY_RIM_MISFIT = 2  # log odds against a shape, for each time that its rim's misfit grows by e
_LEAST_RIM_MISFIT_MM = 0.15  # even the right base misses by this

_Values = TypeVar("_Values", float, Array)


@dataclass(frozen=True, eq=False)
class Option:
    """A base on a floor, that a guess could be."""

    base: Base
    z: float
    fit: RimFit  # at the height that suits this base best
    misfit: float  # in log size, to the network's first guess or to the rim, whichever it suits better
    oversize: float  # log of the size measured, over the size that this base would show there
    size_doubt: float
    shape_cost: float

    @property
    def cost(self) -> float:
        """The negative log of its likelihood, up to a constant."""
        excess = self.oversize + _LOOKS_SMALLER
        added_to = excess > 0 and not (self.base.round and self.base.width >= _SELDOM_ADDED_TO_MM)
        return self.shape_cost + surprise(excess / self.size_doubt / (_OFTEN_LARGER if added_to else 1))

    def at(self, z: float, camera: Camera) -> Option:
        """The same base at another height."""
        nearer = math.log((camera.eye_mm[2] - self.z) / (camera.eye_mm[2] - z))
        return replace(self, z=z, oversize=self.oversize - nearer)

    def on(self, base: Base) -> Option:
        """Another base, to which the rim was not fitted."""
        shape = _stretch_cost(self.base, base) - (base.hull != self.base.hull) * math.log(_LEAST_SHAPE_CHANCE)
        oversize = self.oversize + math.log(size_of(self.base) / size_of(base))
        return replace(self, base=base, oversize=oversize, shape_cost=self.shape_cost + shape + _AGAINST_AN_OUTSIDER)


def as_seen_at(base: Base, z: float, camera: Camera) -> Base:
    scale = 1 / (1 - z / camera.eye_mm[2])
    return Base(base.length * scale, base.width * scale, base.hull)


def size_of(base: Base | Guess) -> float:
    return math.sqrt(base.length * base.width)


def surprise(deviations: _Values) -> _Values:
    """Student's t with four degrees of freedom: the network is now and then far out."""
    return cast(_Values, 2.5 * np.log1p(deviations**2 / 4))


def _stretch_cost(shown: Base | Guess, base: Base, size_doubt: float = 0) -> float:
    """Where a rider hides the far end of its oval, the rim is vague and the network's first guess is far too long."""
    doubt = max(_SHAPE_DOUBT, _ASPECT_OVER_SIZE * size_doubt)
    return surprise(math.log(shown.length / shown.width * base.width / base.length) / doubt)


def _shape_cost(guess: Guess, base: Base, rim_misfit_mm: float, size_doubt: float) -> float:
    by_corners = -math.log(max(1 - abs(guess.hull - base.hull), _LEAST_SHAPE_CHANCE))
    by_rim = _BY_RIM_MISFIT * math.log1p(rim_misfit_mm / _LEAST_RIM_MISFIT_MM)
    return _stretch_cost(guess, base, size_doubt) + by_corners + by_rim


def _size_doubt(fit: RimFit, guess: Guess) -> float:
    return max(_LEAST_SIZE_DOUBT, _SIZE_DOUBT * fit.doubt_mm * math.sqrt(_TYPICAL_MM / size_of(guess)))


def options_for(
    guess: Guess, answers: Sequence[Array], bases: Sequence[Base], floors: Sequence[float], camera: Camera
) -> list[Option]:
    """The network's first guess only says which bases to try. Seen from the side it is often a tenth too small."""
    nearest = {base: min((as_seen_at(base, z, camera) for z in floors), key=guess.misfit) for base in bases}
    best = min(map(guess.misfit, nearest.values()), default=math.inf)
    if best > MOST_MISFIT:
        return []

    def fitted(least: float, most: float) -> dict[Base, RimFit]:
        wanted = {base: seen for base, seen in nearest.items() if least <= guess.misfit(seen) - best < most}
        return {base: fit_rim(guess.as_footprint(seen), answers) for base, seen in wanted.items()}

    fits = fitted(0, _RIVAL)
    doubt = min(_size_doubt(fit, guess) for fit in fits.values())
    outsiders = fitted(_RIVAL, min(_OUTSIDER_DOUBTS * doubt, _OUTSIDER)) if guess.length <= LARGE_MM else {}
    # Rims of one shape differ only in size, which is weighed apart. But large sizes are so far apart that a fit of
    # the wrong one settles on one side of the rim, and measures little that is amiss.
    round_misfit = min((fit.misfit_mm for base, fit in fits.items() if base.round), default=0)
    rim_shows = guess.confidence > CLEAR and guess.length <= LARGE_MM
    options = []
    for base, fit in (fits | outsiders).items():
        measured = max(size_of(nearest[base]) + 2 * fit.excess_mm, 1)
        rim_misfit = round_misfit if base.round and guess.length <= LARGE_MM else fit.misfit_mm
        shape_cost = _shape_cost(guess, base, rim_misfit, doubt)
        shape_cost += _AGAINST_AN_OUTSIDER * (base in outsiders)
        for z in floors:
            seen = as_seen_at(base, z, camera)
            oversize = math.log(measured / size_of(seen))
            by_rim = math.hypot(oversize, 2 * fit.misfit_mm / measured) + guess.hull_misfit(base)
            misfit = min(guess.misfit(seen), by_rim) if rim_shows else guess.misfit(seen)
            options.append(Option(base, z, fit, misfit, oversize, doubt, shape_cost))
    return options
