"""Turns a reading into bases: where each is, of which size, on which floor, and within what error."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy.spatial.distance import cdist

from calibration.camera import Camera
from calibration.table import Calibration
from tabletop.shapes import BASE_RANGE_MM, Array, Base, Footprint, Point
from tabletop.tracks import Paint
from vision import network
from vision.detect.guesses import CLEAR, POSSIBLE, Guess, guesses_in
from vision.detect.hulls import seated
from vision.detect.paint import paint_of, spread_over
from vision.detect.reading import FAR, MIDWAY, Reading
from vision.detect.rim import RimFit, fit_rim
from vision.detect.sizes import LARGE_MM, MOST_MISFIT, Option, as_seen_at, options_for
from vision.detect.squads import by_squadmates, kinship
from vision.overhead import cell_under, cells_under
from vision.terrain.floors import Floors
from vision.terrain.pieces import Piece, floors_under

LIKELY = 0.35  # confidence
_FROM_AFAR_MM = {FAR: 51, MIDWAY: LARGE_MM}  # by a reading's scale: anything shorter is read better at full size
_NO_RIM_MM = 15  # doubt. A guess from afar has more where its rim would lie on ground that is plainly bare
_MOST_OVERLAP = 0.22  # of the smaller base: more than the errors of two that touch
_MOST_HIDDEN = 0.6  # of a base, by one on a higher floor
_FOR_A_LARGE_OVAL = 0.2  # confidence. From close by, the end that a monster leaves in view passes for a round base
_CLOSED_MM = 0.6  # doubt in the rim of a large round base. Such an end has more, since nothing closes it
_OTHER_FLOOR_MM = 20  # more than a plate or a tray adds, and less than the lowest hill
_STOREY_MM = 80  # the usual height of one, for a piece whose own is not known
_UPSTAIRS = 0.5  # chance that a storey shows; one base in 25 on the ground of a virtual piece is given more
RULED_OUT = 4  # log odds; the stated error covers every base and floor that is less unlikely than this
_NOT_FIELDED = 5  # log odds against a base that neither army has; a list's guess may yet be wrong
# Log odds against the bases that few kits come with, beside their neighbours, until the armies are known.
_RARER = {Base(28, 28): 0.7, Base(70, 25): 0.7}
OWN_SIZE = 0.1  # in log size: further than this from every known base, a clear one is measured
_READ_SHORT = 0.16  # the same for a large round one that looks too small: from afar, 100 mm may read as 86
_FULLY_BELIEVED = 0.5  # of the most misfit that a base may have; beyond this, its confidence falls
_SURELY_FLAT = 0.95  # a model taken for a token goes unruled, which is worse than a token taken for a model
_RATHER_FLAT, _POOR_BASE = 0.7, 0.8  # but one that is also a poor base, like a tray's empty socket, is no model
MEASURED_WITHIN = 0.06  # of its length, for a base of no known size
THICKNESS_DOUBT_MM = 1  # bases are 2 to 4 mm thick, and it is their upper edge that shows
_CERTAIN, _WIDER_FOR_DOUBT = 0.95, 2.5  # on virtual tables, a base of confidence 0.75 is half as far out again
_TRAY_MM = 2.5  # the height of a movement tray, which cannot be seen from above
_BESIDE_MM, _ON_SOMETHING = 2.5, 0.9  # a base with this share of cover just outside its rim may be on one


@dataclass(frozen=True, eq=False)
class Weighing:
    """All that one camera made of a base, so that it can be weighed again beside what the others see."""

    costs: Mapping[Option, float]  # by the picture, the terrain and the armies
    fielded: Collection[Base]
    sizes_told: bool
    fitted: Option  # the likeliest, which was fitted with most care
    seen: Footprint  # that fit, on the table plane, with its error
    on_unknown_height: bool
    measured: bool  # it is of no known size

    def unlisted(self, base: Base) -> float:
        return _unlisted(base, self.fielded)

    def rarity(self, base: Base) -> float:
        return _rarity(base, self.sizes_told)

    def seen_as(self, option: Option) -> Footprint:
        return self.seen if option.base == self.fitted.base else replace(option.fit.footprint, error=self.seen.error)


@dataclass(frozen=True)
class Found:
    """`floors` has a place for each height that the base could be at, when there is more than one."""

    footprint: Footprint
    confidence: float
    measured: Base  # as it shows, whatever sizes are known
    rim_doubt_mm: float
    flatness: float  # the chance that it has no figure on it
    paint: Paint
    weighing: Weighing
    floors: tuple[Footprint, ...] = ()
    otherwise: tuple[Footprint, ...] = ()  # as it would be on each other base that nearly fits
    flat: bool = False
    oversize: float = 0  # log of the size measured over the size of its base

    @property
    def chance(self) -> float:
        """That it is a base with a figure on it."""
        return self.confidence * (1 - self.flatness)

    @property
    def looks_large(self) -> bool:
        """And is not merely the nearest known size to a bike, or to two riders, that were misread."""
        return min(self.footprint.base.length, self.measured.length) > LARGE_MM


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


def _is_that_size(guess: Guess, option: Option) -> bool:
    too_small = option.oversize < 0 and guess.length < option.fit.footprint.base.length  # and not merely narrower
    short_of_large = option.base.round and option.base.length > LARGE_MM and too_small
    return option.misfit < (_READ_SHORT if short_of_large else OWN_SIZE)


def _candidate(guess: Guess, readings: Sequence[Reading], known: Known) -> _Candidate:
    camera, answers = known.calibration.camera, [reading.answers for reading in readings]
    shown = _shown(guess, answers[-1])
    floors = floors_under(shown, guess.width, known.pieces, camera)
    on_unknown_height = floors is None or known.floors.has_no_height(shown, known.pieces)
    floors = floors or [_STOREY_MM if known.floors.chance_of_a_storey(shown) > _UPSTAIRS else 0]
    options = options_for(guess, answers, known.bases, floors, camera)
    of_known_size = any(_is_that_size(guess, option) for option in options)
    possible = BASE_RANGE_MM[0] <= guess.width <= guess.length <= BASE_RANGE_MM[1]
    measured = known.any_size and possible and not of_known_size and guess.confidence > CLEAR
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
    return {each: each.cost + by_floor[each.z] + _unlisted(each.base, known.fielded) for each in candidate.options}


def _unlisted(base: Base, fielded: Collection[Base]) -> float:
    return _NOT_FIELDED * (base not in fielded)


def _rarity(base: Base, sizes_told: bool) -> float:
    """It is no evidence, so squadmates do not lend it to each other."""
    return 0 if sizes_told else _RARER.get(base, 0)


def by_base(costs: Mapping[Option, float]) -> dict[Base, float]:
    return {each.base: min(cost for option, cost in costs.items() if option.base == each.base) for each in costs}


def _seen(candidate: _Candidate, best: Option, camera: Camera) -> Footprint:
    fit = _refitted(candidate, best, camera)
    error = fit.error_mm + _lean_on_a_tray(fit.footprint, candidate.answers[-1], camera)
    error = math.hypot(error, _lean_of(THICKNESS_DOUBT_MM, fit.footprint, camera))
    if candidate.measured:
        error += MEASURED_WITHIN * best.base.length
    else:
        error *= widening_for(candidate.guess.confidence)
    return replace(fit.footprint, error=error)


def _found(
    candidate: _Candidate, paint: Paint, own: Mapping[Option, float], said: Mapping[Base, float], known: Known
) -> Found:
    """`said` are the costs that its squadmates put on each size."""
    told = bool(known.fielded) or not known.any_size
    costs = {option: cost + said[option.base] + _rarity(option.base, told) for option, cost in own.items()}
    guess, best = candidate.guess, min(costs, key=costs.__getitem__)
    seen = _seen(candidate, best, known.calibration.camera)
    weighing = Weighing(own, known.fielded, told, best, seen, candidate.on_unknown_height, candidate.measured)
    misfit = min(option.misfit for option in own)
    confidence = guess.confidence * min(1, _FULLY_BELIEVED + 1 - misfit / MOST_MISFIT)
    flat = best.base.round and is_flat(guess.flat, confidence)
    found = Found(seen, confidence, guess.as_base(), best.fit.doubt_mm, guess.flat, paint, weighing, flat=flat)
    return placed(found, costs, known.calibration)


def widening_for(confidence: float) -> float:
    return 1 + _WIDER_FOR_DOUBT * max(0, _CERTAIN - confidence)


def is_flat(flatness: float, confidence: float) -> bool:
    return flatness > (_RATHER_FLAT if confidence < _POOR_BASE else _SURELY_FLAT)


def placed(found: Found, costs: Mapping[Option, float], calibration: Calibration) -> Found:
    """On the base and floor that cost least, with an error that covers any other that is still likely."""
    weighing, floors = found.weighing, sorted({option.z for option in costs})
    best, *others = sorted(costs, key=costs.__getitem__)

    def on_floor(z: float) -> Footprint:
        return _lifted(weighing.seen_as(best), best.base, z, calibration)

    chosen = on_floor(best.z)
    places = {each: _lifted(weighing.seen_as(each), each.base, each.z, calibration) for each in others}
    rivals = [place for each, place in places.items() if costs[each] < costs[best] + RULED_OUT]
    if weighing.on_unknown_height:
        storey = round(best.z / _STOREY_MM)
        rivals += [on_floor(max(storey + step, 0) * _STOREY_MM) for step in (-1, 1)]
    z_error = max((abs(each.z - best.z) for each in rivals), default=0)
    return replace(
        found,
        footprint=replace(chosen, error=chosen.error + furthest_from(chosen, rivals), z_error=z_error),
        floors=tuple(map(on_floor, floors)) if floors[1:] else (),
        otherwise=tuple(_widened(place, chosen, z_error) for each, place in places.items() if each.base != best.base),
        oversize=best.oversize,
    )


def furthest_from(chosen: Footprint, rivals: Iterable[Footprint]) -> float:
    """How far out its outline would be, if one of these were right."""

    def apart(rival: Footprint) -> float:
        if chosen.base.round and rival.base.round:
            return math.dist(chosen.centre, rival.centre) + abs(chosen.base.reach - rival.base.reach)
        return float(shapely.hausdorff_distance(chosen.outline, rival.outline))

    return max(map(apart, rivals), default=0)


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


def _lifted(seen: Footprint, base: Base, z: float, calibration: Calibration) -> Footprint:
    x, y = calibration.camera.lifted(np.array(seen.centre), z).tolist()
    return Footprint(base, x, y, seen.angle % 180, z, math.hypot(seen.error, calibration.error_at((x, y), z)))


def as_seen(footprint: Footprint, camera: Camera) -> Footprint:
    """Where a footprint appears on the table plane."""
    return Footprint(as_seen_at(footprint.base, footprint.z, camera), *_seen_at(footprint, camera), footprint.angle)


def _seen_at(footprint: Footprint, camera: Camera) -> Point:
    """As `Camera.leant` gives it, which is slow for one point."""
    x, y, height = camera.eye_mm
    scale = height / (height - footprint.z)
    return (x + (footprint.x - x) * scale, y + (footprint.y - y) * scale)


def centred_in(footprint: Footprint, camera: Camera, cells: Array) -> bool:
    return bool(cell_under(_seen_at(footprint, camera), cells))


def overlap(first: Footprint, second: Footprint, camera: Camera | None = None) -> bool:
    """By more than two bases can: on one floor, or in a camera's picture if they are said to be on different ones."""
    most = _MOST_OVERLAP
    if abs(first.z - second.z) > _OTHER_FLOOR_MM:
        if not camera:
            return False
        first, second, most = as_seen(first, camera), as_seen(second, camera), _MOST_HIDDEN
    if math.dist(first.centre, second.centre) > first.base.reach + second.base.reach:
        return False
    a, b = shapely.Polygon(first.rim(24)), shapely.Polygon(second.rim(24))
    return bool((a & b).area > most * min(a.area, b.area))


def find_bases(readings: Sequence[Reading], picture: Array, known: Known) -> list[Found]:
    """From a reading and, for large bases, any from afar. They may overlap."""
    guesses = [(guess, readings[:1]) for guess in guesses_in(readings[0].answers)]
    for far in readings[1:]:
        least = _FROM_AFAR_MM[far.scale]
        guesses += [(guess, [far, readings[0]]) for guess in guesses_in(far.answers) if guess.length > least]
    return weighed([(guess, sources) for guess, sources in guesses if guess.confidence > POSSIBLE], picture, known)


def weighed(guesses: Sequence[tuple[Guess, Sequence[Reading]]], picture: Array, known: Known) -> list[Found]:
    """Each guess comes with the readings to fit its rim to."""
    candidates = [_candidate(guess, sources, known) for guess, sources in guesses]
    candidates = [each for each in candidates if each.options]
    paints = [paint_of(each.options[0].fit.footprint, picture, known.calibration.camera) for each in candidates]
    for each in candidates:
        if each.guess.confidence > CLEAR and len(each.floor_costs) > 1:
            known.floors.witness(each.at, each.floor_costs)
    own = [_own_costs(each, known) for each in candidates]
    kin = kinship([each.at for each in candidates], paints, [each.guess.confidence for each in candidates])
    evidence = zip(candidates, paints, own, by_squadmates(kin, [*map(by_base, own)]), strict=True)
    found = [_found(candidate, paint, costs, said, known) for candidate, paint, costs, said in evidence]
    return [each for each in found if each.confidence > POSSIBLE and each.rim_doubt_mm < _NO_RIM_MM]


def without_overlaps(found: Sequence[Found], camera: Camera) -> list[Found]:
    """Of those that overlap, the likelier is kept."""

    def rank(each: Found) -> tuple[bool, bool, float]:
        # A turret looks like a base, but a tank does not look like anything else. A model may stand on a token.
        believed = each.confidence > LIKELY
        base = each.footprint.base
        large = believed and each.looks_large
        known_oval = large and not (base.round or base.hull or each.weighing.measured)
        no_end = known_oval or (large and base.round and each.rim_doubt_mm < _CLOSED_MM)
        return (large, believed and not each.flat, each.confidence + _FOR_A_LARGE_OVAL * no_end)

    ranked = sorted(found, key=rank, reverse=True)

    def clash(one: int, other: int) -> bool:
        return overlap(ranked[one].footprint, ranked[other].footprint, camera)

    return [ranked[index] for index in clear_of_each_other([as_seen(each.footprint, camera) for each in ranked], clash)]


def within_reach(these: Sequence[Footprint], those: Sequence[Footprint]) -> Array:
    """For each pair, whether they are near enough to touch."""
    centres = (np.array([each.centre for each in places]).reshape(-1, 2) for places in (these, those))
    reaches = ([each.base.reach for each in places] for places in (these, those))
    return np.asarray(cdist(*centres) <= np.add.outer(*reaches))


def clear_of_each_other(ranked: Sequence[Footprint], clash: Callable[[int, int], bool]) -> list[int]:
    """The indices of those that clash with none that is kept ahead of them."""
    kept = np.zeros(len(ranked), bool)
    for index, near in enumerate(within_reach(ranked, ranked)):
        kept[index] = not any(clash(index, int(other)) for other in np.flatnonzero(near & kept))
    return [int(index) for index in np.flatnonzero(kept)]
