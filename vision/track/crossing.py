"""Places a base that several cameras see, where their rays to it cross."""

from __future__ import annotations

import cmath
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from tabletop.shapes import Base, Footprint
from tabletop.tracks import Paint
from vision.detect.bases import MEASURED_WITHIN, RULED_OUT, Found, furthest_from, is_flat
from vision.detect.sizes import surprise
from vision.track.rays import ACROSS, ALONG, ON_A_FLOOR_MM, Ray
from vision.track.views import IN_VIEW

_ANY_HEIGHT_MM = 100  # scatter, which leaves the height to the rays
_NEAR_A_FLOOR_MM = 10  # besides the error of the crossing; a floor that is further off is not worth trying
_NO_SUCH_FLOOR = 4  # log odds against a height at which no floor is known
_ODD_SIZE = 2  # against a base of no known size
_BY_CHANCE = 1.5  # against two phantoms lining up
_IN_THE_AIR = 7  # against a base that is well above the table, with no terrain near it
_SUREST = 0.999  # no one reading is trusted beyond this
_HOLDS = 2.6  # times the scatter of a crossing, which then holds 99 times in 100 on virtual tables
_ASTRAY = 2  # a ray that misses by more than this, in squared scatters, is trusted the less for it
_REFITS = 4  # after this many, the vaguer of two rays that disagree has given way
_UNKNOWNS = 3  # x, y and z


@dataclass(frozen=True)
class _Crossing:
    footprint: Footprint  # with an error that takes the cameras' calibrations to err apart
    cost: float


class _Equations:
    """For the x, y and z of a base of one size: two from each ray, along it and across it, each with a scatter of 1."""

    def __init__(self, rays: Sequence[Ray], base: Base) -> None:
        self._rays, self._base = rays, base
        self._options = [ray.option(base) for ray in rays]
        terms, sums, turns = [], [], []
        for ray in rays:
            seen, lean, other_scatter = ray.seen(base), ray.lean, math.hypot(ray.calibration_mm, ray.unfitted_mm(base))
            along = cmath.rect(1, cmath.phase(lean))
            for way, scatter in ((along, ALONG), (along * 1j, ACROSS)):
                unit = np.array([way.real, way.imag]) / math.hypot(scatter * ray.doubt_as(base), other_scatter)
                terms.append((*unit, unit @ (lean.real, lean.imag)))
                sums.append(unit @ seen.centre)
            # A base that is turned half-way round is the same, so doubled angles are averaged.
            turns.append(cmath.rect(ray.weight * (not seen.base.round), math.radians(2 * seen.angle)))
        self._terms, self._sums = np.array(terms), np.array(sums)
        self._angle = 0 if base.round else math.degrees(cmath.phase(sum(turns))) / 2 % 180

    def solved(self, floor: float | None) -> _Crossing:
        """Near that floor, or at any height."""
        slack = _ANY_HEIGHT_MM if floor is None else ON_A_FLOOR_MM
        terms, sums = np.vstack([self._terms, (0, 0, 1 / slack)]), np.append(self._sums, (floor or 0) / slack)
        trust = np.ones(len(sums))
        for _ in range(_REFITS):
            spread = np.linalg.inv(terms.T @ (terms * trust[:, None]))
            x, y, z = solution = spread @ terms.T @ (sums * trust)
            misses = (terms @ solution - sums) ** 2
            by_ray = misses[:-1].reshape(-1, 2).sum(axis=1)
            if by_ray.max() < _ASTRAY:
                break
            trust[:-1] = np.repeat(np.minimum(_ASTRAY / by_ray, 1), 2)
        misfit = math.sqrt(misses @ trust)
        # Rays that miss each other by more than they should are worse than they claim.
        worse = max(1, misfit / math.sqrt(len(sums) - _UNKNOWNS))
        error = _HOLDS * math.sqrt(np.linalg.eigvalsh(spread[:2, :2])[-1]) * worse
        height = max(round(float(z)), 0) if floor is None else floor
        sizes = sum(
            ray.found.confidence * ray.cost(option.at(height, ray.view.camera))
            for ray, option in zip(self._rays, self._options, strict=True)
        )
        cost = surprise(misfit) + sizes + _NO_SUCH_FLOOR * (floor is None)
        return _Crossing(Footprint(self._base, float(x), float(y), self._angle, height, error), cost)


def _as_measured(rays: Sequence[Ray], z: float) -> Base | None:
    """By those cameras that found it to be of no known size."""
    if not (rays := [ray for ray in rays if ray.found.weighing.measured]):
        return None
    scales = np.array([1 - z / ray.view.camera.eye_mm[2] for ray in rays])
    sides = np.array([(ray.found.measured.length, ray.found.measured.width) for ray in rays]) * scales[:, None]
    length, width = np.average(sides, axis=0, weights=[ray.weight for ray in rays]).round().tolist()
    return Base(length, width, max(rays, key=lambda ray: ray.weight).found.measured.hull)


@dataclass(frozen=True)
class Crossed:
    """A base that several cameras see, before its size is chosen."""

    rays: Sequence[Ray]
    crossings: Sequence[_Crossing]  # for each size and floor
    measured: Base | None  # the one of those sizes that is not a known one
    in_the_air: bool  # like the lid of a can, or a giant's shield

    @classmethod
    def of(cls, rays: Sequence[Ray]) -> Crossed:
        rays = sorted(rays, key=lambda ray: -ray.found.confidence)
        rough = _Equations(rays, rays[0].found.weighing.fitted.base).solved(None).footprint
        floors = {z for ray in rays for z in ray.view.heights_at(rough.centre)}
        near = [z for z in floors if z is not None and abs(z - rough.z) < _NEAR_A_FLOOR_MM + rough.error]
        known = [each.base for ray in rays if not ray.found.weighing.measured for each in ray.found.weighing.costs]
        measured = _as_measured(rays, rough.z)
        equations = [_Equations(rays, base) for base in dict.fromkeys(filter(None, [*known, measured]))]
        crossings = [each.solved(floor) for each in equations for floor in (*near, None)]
        return cls(rays, crossings, None if measured in known else measured, floors == {0} and not near)

    @property
    def centre(self) -> tuple[float, float]:
        return self.crossings[0].footprint.centre

    @property
    def confidence(self) -> float:
        """Faint readings add up, since two cameras seldom err at the same place."""
        chances = np.minimum([ray.found.confidence for ray in self.rays], _SUREST)
        together = max(logit(chances).sum() + _BY_CHANCE * (len(chances) - 1), logit(chances[0]))
        return float(expit(together - _IN_THE_AIR * self.in_the_air))

    @property
    def paint(self) -> Paint:
        return tuple(np.mean([ray.found.paint for ray in self.rays], axis=0).round().astype(int).tolist())

    @property
    def costs(self) -> dict[Base, float]:
        """Of each size, by the pictures and the armies."""
        bases = dict.fromkeys(each.footprint.base for each in self.crossings)
        return {base: min(self._cost(each) for each in self.crossings if each.footprint.base == base) for base in bases}

    def _cost(self, crossing: _Crossing) -> float:
        base = crossing.footprint.base
        return crossing.cost + self.rays[0].found.weighing.unlisted(base) + _ODD_SIZE * (base == self.measured)

    def found(self, said: Mapping[Base, float]) -> Found:
        """`said` are the costs that its squadmates put on each size."""
        surest = self.rays[0].found
        costs = {each.footprint: self._cost(each) + said[each.footprint.base] for each in self.crossings}
        best, *others = sorted(costs, key=costs.__getitem__)
        likeliest = {each.base: each for each in reversed(others) if each.base != best.base}.values()
        rivals = [each for each in likeliest if costs[each] < costs[best] + RULED_OUT]
        weights = [ray.found.confidence for ray in self.rays]
        flatness = float(np.average([ray.found.flatness for ray in self.rays], weights=weights))
        # A neighbour's figure may lean over a token in one view, but a model's own cannot be missing from either.
        seen_bare = any(ray.found.flat and ray.view.open_share(best) > IN_VIEW for ray in self.rays)
        return replace(
            surest,
            footprint=replace(best, error=self._error(best) + furthest_from(best, rivals)),
            confidence=self.confidence,
            paint=self.paint,
            floors=(),
            otherwise=tuple(replace(each, error=self._error(each)) for each in likeliest),
            flatness=flatness,
            flat=best.base.round and (seen_bare or is_flat(flatness, surest.confidence)),
        )

    def _error(self, place: Footprint) -> float:
        """Cameras that were calibrated together share their errors, so what the crossing averaged away is put back."""
        weights = [math.hypot(ray.doubt_mm, ray.calibration_mm) ** -2 for ray in self.rays]
        calibration = np.average([ray.view.calibration.error_at(place.centre) for ray in self.rays], weights=weights)
        averaged_away = calibration * math.sqrt(1 - 1 / len(self.rays))
        unknown_size = (place.base == self.measured) * MEASURED_WITHIN * place.base.length
        return math.hypot(place.error, averaged_away) + unknown_size
