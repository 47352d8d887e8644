"""Makes one set of bases out of what every camera found."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tabletop.pairing import cheapest_pairs
from tabletop.shapes import Array, Base
from vision.detect.bases import LIKELY, Found, clear_of_each_other, overlap
from vision.detect.company import PLAINLY_A_MODEL
from vision.detect.guesses import POSSIBLE
from vision.detect.sizes import surprise
from vision.detect.squads import by_squadmates, kinship
from vision.track.crossing import Crossed
from vision.track.lone import Lone
from vision.track.rays import ON_A_FLOOR_MM, Meetings, Ray
from vision.track.views import View

_ONE_BASE = 7  # log odds that two rays which meet exactly, on a floor, are to one base
_OFF_ANY_FLOOR = 9  # against rays that meet where no floor is known, as they often do along a rank of models
_ON_SOME_PIECE = 2  # against that, on a piece whose height is not known
_THROUGH_A_FLOOR = 6  # against a ray that passes through what is solid
_WHOLLY = (0.85, 1)  # shares of a base. With less behind it, a camera may have found the rest
_HEIGHTS_MM = (-40, 320)  # from the worst misreading of a tank, to the top floor of the tallest ruins
_BEYOND_DOUBT, _SEVERAL = 3, 3  # log odds over any other size; and bases, since one may be misread


@dataclass(frozen=True)
class Fused:
    found: Found
    cameras: frozenset[int]  # those that found it


def _blocked(ray: Ray, floor: float) -> float:
    """Against a base on that floor, if a floor above it would hide it. The ray is then to a base on that one."""
    behind_solid, _ = ray.hidden_shares(floor)
    return float(np.interp(behind_solid, _WHOLLY, (0, _THROUGH_A_FLOOR)))


def _height_cost(pair: Sequence[Lone], at: complex, z: float, scatter: float) -> float:
    floors = {floor for each in pair for floor in each.ray.view.heights_at((at.real, at.imag))}
    unknown = None in floors or any(each.ray.found.weighing.on_unknown_height for each in pair)
    off_each = [
        surprise((z - floor) / math.hypot(scatter, ON_A_FLOOR_MM)) + sum(_blocked(each.ray, floor) for each in pair)
        for floor in floors
        if floor is not None
    ]
    return min([*off_each, _ON_SOME_PIECE if unknown else _OFF_ANY_FLOOR])


def _odds_of_being_one(these: Sequence[Lone], those: Sequence[Lone]) -> Array:
    """In logs, for each pair of bases from two cameras."""
    meet = Meetings.of([each.ray for each in these], [each.ray for each in those])
    odds = np.zeros(meet.cost.shape)
    for a, b in np.argwhere((meet.cost < _ONE_BASE) & (meet.z > _HEIGHTS_MM[0]) & (meet.z < _HEIGHTS_MM[1])):
        pair = (these[a], those[b])
        faintness = -sum(math.log(each.confidence) for each in pair) / len(pair)
        cost = meet.cost[a, b] + _height_cost(pair, meet.at[a, b], meet.z[a, b], meet.z_scatter[a, b]) + faintness
        # Two that cannot be where each camera would put them are the likelier one, on a floor that nobody told of.
        odds[a, b] = _ONE_BASE - cost + (min(each.refuted for each in pair) if cost > _ONE_BASE else 0)
    return odds


def _grouped(cameras: Sequence[Sequence[Lone]]) -> list[list[Lone]]:
    """Into the bases that they are, with at most one from each camera."""
    group_of = {each: [each] for found in cameras for each in found}
    for these, those in combinations(filter(None, cameras), 2):
        for a, b in cheapest_pairs(-_odds_of_being_one(these, those), 0).items():
            joined = group_of[these[a]] + group_of[those[b]]
            if len({each.camera for each in joined}) == len(joined):
                group_of |= dict.fromkeys(joined, joined)
    return [group for each, group in group_of.items() if each is group[0]]


def _plainly_fielded(costs: Sequence[Mapping[Base, float]]) -> set[Base]:
    """The sizes that several bases have beyond doubt. However few kits come with one, these armies have it."""
    ranked = (sorted(each, key=each.__getitem__) for each in costs)
    sure = Counter(
        best
        for (best, *others), each in zip(ranked, costs, strict=True)
        if all(each[other] > each[best] + _BEYOND_DOUBT for other in others)
    )
    return {base for base, count in sure.items() if count >= _SEVERAL}


def _weighed(groups: Sequence[Sequence[Lone]]) -> Iterator[Fused]:
    """Squadmates have their say afresh, now that each is counted once and most are measured from two sides."""
    bases = [Crossed.of([each.ray for each in group]) if group[1:] else group[0] for group in groups]
    kin = kinship([each.centre for each in bases], [each.paint for each in bases], [each.confidence for each in bases])
    costs = [each.costs for each in bases]
    by_squad, fielded = by_squadmates(kin, costs), _plainly_fielded(costs)
    plain = [any(each.confidence > PLAINLY_A_MODEL and not each.ray.found.flat for each in group) for group in groups]
    sizes = [min(own, key=lambda size: own[size] + said[size]) for own, said in zip(costs, by_squad, strict=True)]
    for group, base, said, akin in zip(groups, bases, by_squad, kin * plain, strict=True):
        rarity = group[0].ray.found.weighing.rarity
        with_rarity = {size: cost + rarity(size) * (size not in fielded) for size, cost in said.items()}
        if isinstance(base, Crossed):
            found = base.found(with_rarity)
        else:
            found = base.found(with_rarity, {size: akin[[each == size for each in sizes]].sum() for size in set(sizes)})
        yield Fused(found, frozenset(each.camera for each in group))


def _rank(base: Fused) -> tuple[bool, bool, int, float]:
    """A turret looks like a base, so a large one comes first. Then come more cameras, and a crisper rim."""
    found = base.found
    return (
        found.confidence > LIKELY,
        found.looks_large,
        len(base.cameras),
        found.confidence / (1 + found.rim_doubt_mm),
    )


def fused(views: Mapping[int, View]) -> list[Fused]:
    """The faint ones too. `views` are those of the cameras that have anything to say, by camera."""
    if len(views) == 1:  # it has weighed all that there is to weigh
        return [Fused(found, frozenset(views)) for view in views.values() for found in view.found]
    cameras = [
        [Lone(camera, Ray(view, found), [views[other] for other in views if other != camera]) for found in view.found]
        for camera, view in views.items()
    ]
    bases = sorted((each for each in _weighed(_grouped(cameras)) if each.found.confidence > POSSIBLE), key=_rank)[::-1]

    def clash(one: int, other: int) -> bool:
        return overlap(bases[one].found.footprint, bases[other].found.footprint)

    return [bases[index] for index in clear_of_each_other([each.found.footprint for each in bases], clash)]


def believed(views: Mapping[int, View]) -> list[Found]:
    """All but the faint ones, which count only where a model is missing."""
    return [each.found for each in fused(views) if each.found.confidence > LIKELY]
