"""Turns a reading into bases: where each is, of which size, on which floor, and within what error."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from calibration.camera import Camera
from calibration.table import Calibration
from tabletop.shapes import BASE_RANGE_MM, Array, Base, Footprint, Point
from tabletop.tracks import Paint
from vision import network
from vision.detect.guesses import POSSIBLE, Guess, guesses_in
from vision.detect.hulls import seated
from vision.detect.paint import paint_of, spread_over
from vision.detect.reading import Reading
from vision.detect.rim import RimFit, fit_rim
from vision.detect.sizes import MOST_MISFIT, Option, as_seen_at, options_for
from vision.detect.squads import by_squadmates
from vision.overhead import cells_under
from vision.terrain.floors import Floors
from vision.terrain.pieces import Piece, floors_under

LARGE_MM = 85  # longer than this, a base does not fit the network's view and is read at half size too
LIKELY = 0.35  # confidence
_MOST_OVERLAP = 0.22  # of the smaller base: more than the errors of two that touch
_MOST_HIDDEN = 0.6  # of a base, by one on a higher floor
_OTHER_FLOOR_MM = 20
_STOREY_MM = 80  # the usual height of one, for a piece whose own is not known
_UPSTAIRS = 0.5  # chance that a storey shows; one base in 25 on the ground of a virtual piece is given more
_RULED_OUT = 4  # log odds; the stated error covers every base and floor that is less unlikely than this
_NOT_FIELDED = 5  # log odds against a base that neither army has; a list's guess may yet be wrong
_OWN_SIZE = 0.1  # in log size: further than this from every known base, a clear one is measured
_CLEAR = 0.6  # confidence
_SURELY_FLAT = 0.95  # a model taken for a token goes unruled, which is worse than a token taken for a model
_RATHER_FLAT, _POOR_BASE = 0.7, 0.8  # but one that is also a poor base, like a tray's empty socket, is no model
_MEASURED_WITHIN = 0.06  # of its length, for a base of no known size
_THICKNESS_DOUBT_MM = 1  # bases are 2 to 4 mm thick, and it is their upper edge that shows
_CERTAIN, _WIDER_FOR_DOUBT = 0.95, 2.5  # on virtual tables, a base of confidence 0.75 is half as far out again
_TRAY_MM = 2.5  # the height of a movement tray, which cannot be seen from above
_BESIDE_MM, _ON_SOMETHING = 2.5, 0.9  # a base with this share of cover just outside its rim may be on one


@dataclass(frozen=True)
class Found:
    """`floors` has a place for each height that the base could be at, when there is more than one."""

    footprint: Footprint
    confidence: float
    measured: Base  # as it shows, whatever sizes are known
    rim_doubt_mm: float
    flatness: float  # the chance that it has no figure on it
    paint: Paint
    floors: tuple[Footprint, ...] = ()
    otherwise: tuple[Footprint, ...] = ()  # as it would be on each other base that nearly fits
    flat: bool = False
    oversize: float = 0  # log of the size measured over the size of its base


@dataclass(frozen=True)
class Known:
    """What is known before the picture is read."""

    calibration: Calibration
    bases: Sequence[Base]
    any_size: bool  # a base of another size is measured, not ignored
    pieces: Sequence[Piece]
    floors: Floors
    fielded: Collection[Base] = ()  # the armies' bases, once they are known


@dataclass(frozen=True)
class _Candidate:
    guess: Guess
    answers: Sequence[Array]
    options: list[Option]
    on_unknown_height: bool
    measured: bool
    shown: Array  # points on as much of it as is not behind terrain

    @property
    def at(self) -> Point:
        return (float(self.guess.centre[0]), float(self.guess.centre[1]))

    @property
    def floor_costs(self) -> dict[float, float]:
        return {z: min(each.cost for each in self.options if each.z == z) for z in sorted({o.z for o in self.options})}


def _shown(guess: Guess, answers: Array) -> Array:
    points = spread_over(guess.as_footprint(Base(guess.length, guess.width)))
    in_view = cells_under(points, answers[network.COVER]) > 0
    return points[in_view] if in_view.any() else points


def _candidate(guess: Guess, readings: Sequence[Reading], known: Known) -> _Candidate:
    camera, answers = known.calibration.camera, [reading.answers for reading in readings]
    shown = _shown(guess, answers[-1])
    floors = floors_under(shown, guess.width, known.pieces, camera)
    on_unknown_height = floors is None or known.floors.has_no_height(shown, known.pieces)
    floors = floors or [_STOREY_MM if known.floors.chance_of_a_storey(shown) > _UPSTAIRS else 0]
    options = options_for(guess, answers, known.bases, floors, camera)
    of_known_size = any(each.misfit < _OWN_SIZE for each in options)
    possible = BASE_RANGE_MM[0] <= guess.width <= guess.length <= BASE_RANGE_MM[1]
    measured = known.any_size and possible and not of_known_size and guess.confidence > _CLEAR
    if measured:
        options = options_for(guess, answers, [guess.as_base()], floors, camera)
    return _Candidate(guess, answers, options, on_unknown_height, measured, shown)


def _refitted(candidate: _Candidate, option: Option, camera: Camera) -> RimFit:
    fit, base = option.fit, option.base
    if (seen := as_seen_at(base, option.z, camera)) != fit.footprint.base:
        fit = fit_rim(replace(fit.footprint, base=seen), candidate.answers)
    if base.hull and (seat := seated(fit.footprint, candidate.answers[-1][network.COVER], camera.eye_mm)):
        return replace(fit, footprint=seat if base.length > LARGE_MM else _midway(seat, fit.footprint))
    return fit


def _own_costs(candidate: _Candidate, known: Known) -> dict[Option, float]:
    """The cost of each option, with what else is known of the floors there, and of the armies."""
    floors = list(candidate.floor_costs)
    by_floor = dict.fromkeys(floors, 0.0)
    if floors[1:]:
        by_floor = known.floors.costs(candidate.at, candidate.shown, floors, known.pieces)
    unlisted = {each.base: _NOT_FIELDED * (each.base not in known.fielded) for each in candidate.options}
    return {option: option.cost + by_floor[option.z] + unlisted[option.base] for option in candidate.options}


def _weighed(candidates: Sequence[_Candidate], paints: Sequence[Paint], known: Known) -> list[dict[Option, float]]:
    """The cost of each one's options, once its neighbours have had their say."""
    for each in candidates:
        if each.guess.confidence > _CLEAR and len(each.floor_costs) > 1:
            known.floors.witness(each.at, each.floor_costs)
    own = [_own_costs(each, known) for each in candidates]
    by_base = [{o.base: min(cost for p, cost in costs.items() if p.base == o.base) for o in costs} for costs in own]
    said = by_squadmates(
        [each.at for each in candidates], paints, by_base, [each.guess.confidence for each in candidates]
    )
    return [{o: cost + more[o.base] for o, cost in costs.items()} for costs, more in zip(own, said, strict=True)]


def _found(candidate: _Candidate, paint: Paint, costs: Mapping[Option, float], calibration: Calibration) -> Found:
    floors = list(candidate.floor_costs)
    best, *others = sorted(costs, key=costs.__getitem__)
    fit = _refitted(candidate, best, calibration.camera)
    error = fit.error_mm + _lean_on_a_tray(fit.footprint, candidate.answers[-1], calibration.camera)
    error = math.hypot(error, _lean_of(_THICKNESS_DOUBT_MM, fit.footprint, calibration.camera))
    if candidate.measured:
        error += _MEASURED_WITHIN * best.base.length
    else:
        error *= 1 + _WIDER_FOR_DOUBT * max(0, _CERTAIN - candidate.guess.confidence)
    chosen = _lifted(fit.footprint, error, best.base, best.z, calibration)
    places = {each: _lifted(each.fit.footprint, error, each.base, each.z, calibration) for each in others}
    rivals = [place for each, place in places.items() if costs[each] < costs[best] + _RULED_OUT]
    if candidate.on_unknown_height:
        storey = round(best.z / _STOREY_MM)
        next_floors = (max(storey + step, 0) * _STOREY_MM for step in (-1, 1))
        rivals += [_lifted(fit.footprint, error, best.base, z, calibration) for z in next_floors]
    or_another = max((shapely.hausdorff_distance(chosen.outline, each.outline) for each in rivals), default=0)
    z_error = max((abs(each.z - best.z) for each in rivals), default=0)
    confidence = candidate.guess.confidence * min(1, 1.5 - best.misfit / MOST_MISFIT)
    flat = candidate.guess.flat > (_RATHER_FLAT if confidence < _POOR_BASE else _SURELY_FLAT)
    return Found(
        replace(chosen, error=chosen.error + float(or_another), z_error=z_error),
        confidence,
        candidate.guess.as_base(),
        fit.doubt_mm,
        candidate.guess.flat,
        paint,
        tuple(_lifted(fit.footprint, error, best.base, z, calibration) for z in floors) if floors[1:] else (),
        tuple(_widened(place, chosen, z_error) for each, place in places.items() if each.base != best.base),
        flat and best.base.round,
        best.oversize,
    )


def _widened(place: Footprint, chosen: Footprint, z_error: float) -> Footprint:
    """If the likeliest reading was wrong, the floor is in doubt too."""
    apart = math.dist(place.centre, chosen.centre)
    return replace(place, error=place.error + apart, z_error=max(z_error, abs(place.z - chosen.z)))


def _lean_on_a_tray(seen: Footprint, answers: Array, camera: Camera) -> float:
    """How far out a base would be, if what surrounds it is a tray or a mat that it stands on."""
    around = Base(seen.base.length + 2 * _BESIDE_MM, seen.base.width + 2 * _BESIDE_MM, seen.base.hull)
    if (cells_under(replace(seen, base=around).rim(24), answers[network.COVER]) > 0).mean() < _ON_SOMETHING:
        return 0
    return _lean_of(_TRAY_MM, seen, camera)


def _lean_of(height: float, seen: Footprint, camera: Camera) -> float:
    return math.dist(seen.centre, camera.lifted(seen.centre, height))


def _midway(first: Footprint, second: Footprint) -> Footprint:
    return Footprint(first.base, (first.x + second.x) / 2, (first.y + second.y) / 2, (first.angle + second.angle) / 2)


def _lifted(seen: Footprint, error: float, base: Base, z: float, calibration: Calibration) -> Footprint:
    x, y = calibration.camera.lifted(np.array(seen.centre), z).tolist()
    return Footprint(base, x, y, seen.angle % 180, z, math.hypot(error, calibration.error_at((x, y), z)))


def as_seen(footprint: Footprint, camera: Camera) -> Footprint:
    """Where a footprint appears on the table plane."""
    x, y = camera.leant(np.array(footprint.centre), footprint.z).tolist()
    return Footprint(as_seen_at(footprint.base, footprint.z, camera), x, y, footprint.angle)


def overlap(first: Footprint, second: Footprint, camera: Camera) -> bool:
    """By more than two bases can: on one floor, or in the picture if they are said to be on different ones."""
    most = _MOST_OVERLAP
    if abs(first.z - second.z) > _OTHER_FLOOR_MM:
        first, second, most = as_seen(first, camera), as_seen(second, camera), _MOST_HIDDEN
    if math.dist(first.centre, second.centre) > first.base.reach + second.base.reach:
        return False
    a, b = shapely.Polygon(first.rim(24)), shapely.Polygon(second.rim(24))
    return bool((a & b).area > most * min(a.area, b.area))


def find_bases(readings: Sequence[Reading], picture: Array, known: Known) -> list[Found]:
    """From a reading and, for large bases, one from afar. They may overlap."""
    guesses = [(guess, readings[:1]) for guess in guesses_in(readings[0].answers)]
    for far in readings[1:]:
        guesses += [(guess, readings[::-1]) for guess in guesses_in(far.answers) if guess.length > LARGE_MM * 0.6]
    candidates = [_candidate(guess, sources, known) for guess, sources in guesses if guess.confidence > POSSIBLE]
    candidates = [each for each in candidates if each.options]
    paints = [paint_of(each.options[0].fit.footprint, picture, known.calibration.camera) for each in candidates]
    weighed = zip(candidates, paints, _weighed(candidates, paints, known), strict=True)
    found = [_found(each, paint, costs, known.calibration) for each, paint, costs in weighed]
    return [each for each in found if each.confidence > POSSIBLE]


def without_overlaps(found: Sequence[Found], camera: Camera) -> list[Found]:
    """Of those that overlap, the likelier is kept."""

    def rank(each: Found) -> tuple[bool, float]:
        # A turret looks like a base, but a tank does not look like anything else.
        return (each.footprint.base.length > LARGE_MM and each.confidence > LIKELY, each.confidence)

    ranked = sorted(found, key=rank, reverse=True)
    seen = [as_seen(each.footprint, camera) for each in ranked]
    near = shapely.STRtree([shapely.Point(each.centre).buffer(each.base.reach, 2) for each in seen])
    kept: dict[int, Found] = {}
    for index, each in enumerate(ranked):
        rivals = (kept[other] for other in near.query(near.geometries[index]) if other in kept)
        if not any(overlap(each.footprint, rival.footprint, camera) for rival in rivals):
            kept[index] = each
    return list(kept.values())
