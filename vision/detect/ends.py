"""Finds the ovals of riders in a crowd. The network sees one only faintly, or takes an end of it for a round base."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from calibration.camera import Camera
from calibration.table import Calibration
from tabletop.shapes import Array, Base, Footprint, inches
from vision.detect.bases import LIKELY, Found, as_seen, overlap, placed, without_overlaps
from vision.detect.company import JUST_LIKELY, PLAINLY_A_MODEL
from vision.detect.edges import Edges
from vision.detect.paint import paint_of, spread_over
from vision.detect.sizes import as_seen_at
from vision.overhead import cells_under

_LONGEST_MM = 90  # riders on longer ovals seldom stand in ranks
_COHERENCY_MM = inches(2)
_SAME_PAINT = 8  # less than one model's may differ by, since an army's infantry are painted much like its riders
_PAINT_OF_AN_END = 14  # an end shows more of the basing, and less of the rider, than a whole oval does
_CRISP_MM = 0.48  # doubt in a rim. An oval's end has more, since nothing closes it
_SIZE_OF_AN_END = (0.55, 1.15)  # of an oval's width
_SIZE_OF_A_SIDE = (0.8, 1.2)  # of its length
_HEADINGS = range(0, 360, 10)
_ENOUGH_EDGE, _EDGE_IN_A_RANK = 0.35, 0.15  # shares of the near rim. In a rank, squadmates hide most of it
_AS_GOOD_AS_ITS_END = 0.7  # of the end's share. With less, the rim plainly curves on round a smaller base
_BROADSIDE = 0.5  # cosine of the angle from straight across the line of sight
_PARALLEL = 15  # degrees
_IN_LINE, _NEXT_IN_RANK = 0.3, 1.4  # from centre to centre, in an oval's lengths along it and its widths across it
_COVERED = 0.95  # share of an oval. Its rim may be a little out, but no more of it can be bare ground
_FOR_THE_OVAL = 2  # log odds: few enough that the stated error still covers the round base
_ROUGH_MM = 6  # the error of an oval that is placed by its edge alone


def _squadmates(found: Found, models: Sequence[Found], paint_within: float) -> list[Found]:
    alike = (each for each in models if np.sqrt(np.mean(np.subtract(found.paint, each.paint) ** 2)) < paint_within)
    return [each for each in alike if shapely.dwithin(found.footprint.outline, each.footprint.outline, _COHERENCY_MM)]


def _is_a_rider(found: Found) -> bool:
    base = found.footprint.base
    return not (base.round or base.hull or found.weighing.measured) and base.length <= _LONGEST_MM


def _in_rank_with(place: Footprint, rider: Footprint) -> bool:
    """Facing the same way, and next to it either abreast or in file."""
    apart = complex(place.x - rider.x, place.y - rider.y) / cmath.rect(1, math.radians(rider.angle))
    nearer, further = sorted((abs(apart.real) / rider.base.length, abs(apart.imag) / rider.base.width))
    parallel = abs((place.angle - rider.angle + 90) % 180 - 90) < _PARALLEL
    return parallel and nearer < _IN_LINE and further < _NEXT_IN_RANK


def _may_be_an_end(found: Found, oval: Base) -> bool:
    base, vague = found.footprint.base, found.rim_doubt_mm >= _CRISP_MM
    return base.round and vague and _SIZE_OF_AN_END[0] < base.width / oval.width < _SIZE_OF_AN_END[1]


def _may_be_a_side(found: Found, oval: Base) -> bool:
    """Seen broadside, an oval's near rim and the rider who leans beyond it make a round base of its length."""
    base, vague = found.footprint.base, found.rim_doubt_mm >= _CRISP_MM
    return base.round and vague and _SIZE_OF_A_SIDE[0] < found.measured.length / oval.length < _SIZE_OF_A_SIDE[1]


def _may_be_part_of(found: Found, oval: Base) -> bool:
    return _may_be_an_end(found, oval) or _may_be_a_side(found, oval)


def _ovals_for(end: Found, riders: Sequence[Found], models: Sequence[Found]) -> set[Base]:
    """The squad's ovals that it could be part of. A squadmate on a crisp round base of its size rules that out."""
    possible = [each for each in riders if _may_be_part_of(end, each.footprint.base)]
    ovals = {each.footprint.base for each in _squadmates(end, possible, _PAINT_OF_AN_END)}
    crisp = [each for each in models if each.rim_doubt_mm < _CRISP_MM and each.footprint.base == end.footprint.base]
    return set() if ovals and _squadmates(end, crisp, _PAINT_OF_AN_END) else ovals


def _places_in(seen: Footprint, oval: Base, camera: Camera) -> Iterator[Footprint]:
    """Where an oval may lie, of which this is one end; or if it is too broad for that, whose near side it shares."""
    towards = cmath.phase(complex(*camera.eye_mm[:2]) - complex(*seen.centre))
    for heading in _HEADINGS:
        if seen.base.width < _SIZE_OF_AN_END[1] * oval.width:
            step = cmath.rect(oval.reach - seen.base.reach, math.radians(heading))
        elif math.cos(across := math.radians(heading + 90) - towards) > _BROADSIDE:
            step = cmath.rect(seen.base.reach - oval.width / 2, across + towards)
        else:
            continue
        yield Footprint(oval, seen.x + step.real, seen.y + step.imag, heading)


def _has_room(oval: Found, models: Sequence[Found]) -> bool:
    """Its own ends are not in its way, and nor is a doubtful round base, which is likelier part of its rider."""

    def gives_way(each: Found) -> bool:
        inside = oval.footprint.beyond_rim(each.footprint.rim(16)).max() < _ROUGH_MM
        return _may_be_an_end(each, oval.footprint.base) and (inside or each.chance < PLAINLY_A_MODEL)

    return all(gives_way(each) for each in models if overlap(oval.footprint, each.footprint))


def _clear_of(ovals: Sequence[Found], found: Sequence[Found]) -> list[Found]:
    return [each for each in found if not any(overlap(each.footprint, oval.footprint) for oval in ovals)]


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
        """With each oval that its squad bears out, in place of whatever else was read on that oval."""
        if not any(map(_is_a_rider, found)):
            return list(found)
        figures = sorted((each for each in found if not each.flat), key=lambda each: -each.confidence)
        models = without_overlaps([each for each in figures if each.confidence > LIKELY], self.calibration.camera)
        riders = [each for each in models if _is_a_rider(each) and each.confidence > PLAINLY_A_MODEL]
        # The network places an oval better than an end does, so its own come first.
        suspects = [each for each in figures if _is_a_rider(each) and not any(each is model for model in models)]
        suspects += [each for each in figures if each.footprint.base.round]
        whole: list[Found] = []
        while riders:  # each that is found speaks for the next in its rank
            before = len(whole)
            for suspect in suspects:
                if _clear_of(whole, [suspect]) and (oval := self._oval_for(suspect, riders, models)):
                    whole.append(replace(oval, confidence=max(oval.confidence, JUST_LIKELY)))
                    models = [oval, *_clear_of([oval], models)]
            riders = whole[before:]
        return [*whole, *_clear_of(whole, found)]

    def _oval_for(self, suspect: Found, riders: Sequence[Found], models: Sequence[Found]) -> Found | None:
        """The one whose rim shows best, of those that are painted like their squad and that there is room for."""
        for share, oval in self._readings(suspect, riders, models):
            same_base = [each for each in riders if each.footprint.base == oval.footprint.base]
            paint = _SAME_PAINT if _may_be_an_end(suspect, oval.footprint.base) else _PAINT_OF_AN_END
            squad = _squadmates(oval, same_base, paint) or _squadmates(suspect, same_base, paint)
            plain = share >= _ENOUGH_EDGE and suspect.confidence > LIKELY
            in_rank = any(_in_rank_with(oval.footprint, each.footprint) for each in squad)
            is_a_side = _may_be_a_side(suspect, oval.footprint.base)
            in_the_way = [each for each in models if not (is_a_side and each is suspect)]
            if squad and (plain or in_rank) and _has_room(oval, in_the_way):
                return oval
        return None

    def _readings(
        self, suspect: Found, riders: Sequence[Found], models: Sequence[Found]
    ) -> Iterator[tuple[float, Found]]:
        """The ovals that it may be, each with the share of its near rim that shows, from the most to the least."""
        camera, z = self.calibration.camera, suspect.footprint.z
        bases = {suspect.footprint.base} if _is_a_rider(suspect) else _ovals_for(suspect, riders, models)
        if not bases:
            return
        seen, places = as_seen(suspect.footprint, camera), []
        edges = Edges(self.picture, self.covered, camera, seen.centre, max(base.length for base in bases))
        own_share, _ = edges.snapped(seen)
        if _is_a_rider(suspect):
            if own_share >= _EDGE_IN_A_RANK and not suspect.measured.round:
                yield own_share, suspect
            return
        for base in bases:
            for place in _places_in(seen, as_seen_at(base, z, camera), camera):
                if cells_under(spread_over(place), self.covered).mean() > _COVERED:
                    places.append((*edges.snapped(place), base))
        for share, place, base in sorted(places, key=lambda each: each[0], reverse=True):
            to_beat = own_share * _AS_GOOD_AS_ITS_END if _may_be_an_end(suspect, base) else own_share
            if share >= max(_EDGE_IN_A_RANK, to_beat):
                whole = _as_an_oval(suspect, base, place, self.calibration)
                yield share, replace(whole, paint=paint_of(whole.footprint, self.picture, camera))
