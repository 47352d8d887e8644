"""Which base a guess could be, and on which floor: a higher floor makes a base look larger."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from calibration.camera import Camera
from tabletop.shapes import Array, Base
from vision.detect.guesses import Guess
from vision.detect.rim import RimFit, fit_rim

_ROUND = "25 28 32 40 50 60 80 90 100 130 160"
_OVAL = "60x35 70x25 75x42 90x52 105x70 120x92 150x95 170x105"
STANDARD_BASES = tuple(map(Base.parse, f"{_ROUND} {_OVAL}".split()))
MOST_MISFIT = 0.22  # in log size: beyond this, it is not that base
_RIVAL = 0.14  # a base that misfits by this much more than the best is not worth a fit
_BY_RIM = 0.8  # the rim tells a size about twice as well as the network's first guess does
_SIZE_DOUBT = 0.055  # in log size, for each millimetre of doubt in a 30 mm rim; measured on virtual tables
_LEAST_SIZE_DOUBT = 0.015  # bases of one nominal size differ by about this
_LOOKS_SMALLER = 0.015  # in log size, since a bevel's foot hardly shows; measured on virtual tables
_OFTEN_LARGER = 2  # times the doubt: trays, packs and markers add to a base, and little takes from it
_SHAPE_DOUBT = 0.06  # in log aspect


@dataclass(frozen=True)
class Option:
    """`cost` is the negative log of its likelihood, up to a constant."""

    base: Base
    z: float
    fit: RimFit  # at the height that suits this base best
    misfit: float
    oversize: float  # log of the size measured, over the size that this base would show there
    cost: float


def as_seen_at(base: Base, z: float, camera: Camera) -> Base:
    scale = 1 / (1 - z / camera.eye_mm[2])
    return Base(base.length * scale, base.width * scale, base.hull)


def _size(base: Base | Guess) -> float:
    return math.sqrt(base.length * base.width)


def _surprise(deviations: float) -> float:
    """Student's t with four degrees of freedom: the network is now and then far out."""
    return 2.5 * math.log1p(deviations**2 / 4)


def options_for(
    guess: Guess, answers: Sequence[Array], bases: Sequence[Base], floors: Sequence[float], camera: Camera
) -> list[Option]:
    nearest = {base: min((as_seen_at(base, z, camera) for z in floors), key=guess.misfit) for base in bases}
    best = min(map(guess.misfit, nearest.values()), default=math.inf)
    if best > MOST_MISFIT:
        return []
    fits = {
        base: fit_rim(guess.as_footprint(seen), answers)
        for base, seen in nearest.items()
        if guess.misfit(seen) < best + _RIVAL
    }
    rim_doubt = min(fit.doubt_mm for fit in fits.values())
    size_doubt = max(_LEAST_SIZE_DOUBT, _SIZE_DOUBT * rim_doubt * math.sqrt(30 / _size(guess)))
    options = []
    for base, fit in fits.items():
        by_rim = max(_size(nearest[base]) + 2 * fit.excess_mm, 1)
        measured = _BY_RIM * math.log(by_rim) + (1 - _BY_RIM) * math.log(_size(guess))
        stretch = math.log(guess.length / guess.width * base.width / base.length)
        shape = _surprise(stretch / _SHAPE_DOUBT) - math.log(max(1 - abs(guess.hull - base.hull), 0.02))
        for z in floors:
            seen = as_seen_at(base, z, camera)
            oversize = measured - math.log(_size(seen))
            deviations = (oversize + _LOOKS_SMALLER) / size_doubt
            cost = shape + _surprise(deviations / (_OFTEN_LARGER if deviations > 0 else 1))
            options.append(Option(base, z, fit, guess.misfit(seen), oversize, cost))
    return options
