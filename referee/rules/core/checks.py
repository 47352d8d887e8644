"""Checks that every game system shares."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import shapely

from referee.geometry.gaps import core, gap, gap_line, least_gap
from referee.rules.core.accords import JUST_OVER, is_among
from referee.rules.core.ruling import NOTHING_NEAR, Distance, Ruling, at_most
from referee.rules.core.units import Thing
from tabletop.shapes import Footprint, inches

TOUCHING = inches(0.125)


def gap_to(footprint: Footprint, thing: Thing) -> Distance:
    return between(Thing.model("", footprint), thing)


def between(first: Thing, second: Thing) -> Distance:
    return Distance(
        gap(first.shape, second.shape), first.error + second.error, gap_line(first.shape, second.shape), second.name
    )


def unit_gap(own: Iterable[Thing], others: Sequence[Thing]) -> Distance:
    """The gap between the nearest two models."""
    gaps = (
        gap_to_nearest(thing.shape, others)
        if isinstance(thing.shape, Footprint)
        else min((between(thing, other) for other in others), key=lambda each: each.length, default=NOTHING_NEAR)
        for thing in own
    )
    return min(gaps, key=lambda each: each.length, default=NOTHING_NEAR)


def near(things: Iterable[Thing], places: Sequence[Footprint], distance: float) -> list[Thing]:
    """Quickly leaves out what is sure to be farther than that from all of these places."""
    return list(filter(nearness_test(places, distance), things))


def nearness_test(places: Sequence[Footprint], distance: float) -> Callable[[Thing], bool]:
    """Gives the quick test that `near` makes, for use on several lots of things."""
    if not places:
        return lambda _: False
    distance += max(place.base.reach + place.error for place in places)
    left, right = min(place.x for place in places) - distance, max(place.x for place in places) + distance
    bottom, top = min(place.y for place in places) - distance, max(place.y for place in places) + distance

    def may_be_near(thing: Thing) -> bool:
        if isinstance(shape := thing.shape, Footprint):
            span = shape.base.reach + thing.error
            return left - span < shape.x < right + span and bottom - span < shape.y < top + span
        x0, y0, x1, y1 = shape.bounds
        return bool(
            x0 - thing.error < right
            and x1 + thing.error > left
            and y0 - thing.error < top
            and y1 + thing.error > bottom
        )

    return may_be_near


def _as_agreed(footprint: Footprint, thing: Thing) -> Distance | None:
    """The distance that the players have agreed, where that is more than the camera is sure of."""
    accord = thing.accord
    if not (accord and accord.over and is_among(footprint, accord.other_places)):
        return None
    measured = gap_to(footprint, thing)
    if measured.length - measured.error > accord.over:
        return None
    return Distance(accord.over + JUST_OVER, 0, measured.line, f"{thing.name} (as agreed)")


def gap_to_nearest(footprint: Footprint, things: Iterable[Thing]) -> Distance:
    """The gap to the nearest thing, with an error that also covers any other that could be the nearest."""
    nearest, least, floor, agreed = None, np.inf, np.inf, NOTHING_NEAR
    for bound, thing in sorted(((least_gap(footprint, t.shape), t) for t in things), key=lambda pair: pair[0]):
        if thing.accord and (distance := _as_agreed(footprint, thing)):
            agreed = min(agreed, distance, key=lambda each: each.length)
        elif bound - thing.error < least:
            apart = gap(footprint, thing.shape)
            floor = min(floor, apart - thing.error)
            if apart < least:
                nearest, least = thing, apart
    if nearest is None or agreed.length < floor - footprint.error:
        return agreed
    error = footprint.error + max(nearest.error, least - floor)
    return Distance(least, error, gap_line(footprint, nearest.shape), nearest.name)


def farthest_from(footprint: Footprint, thing: Thing) -> Distance:
    """The distance from the thing to the farthest part of the base."""
    (middle, radius), rim = core(thing.shape), footprint.rim(4 if footprint.base.hull else 360)
    apart = shapely.distance(shapely.points(rim), middle)
    return Distance(float(apart.max()) - radius, footprint.error + thing.error, to=thing.name)


def squadmates(footprints: Sequence[Footprint], but: int) -> list[Thing]:
    return [Thing.model("a model of its own unit", f) for index, f in enumerate(footprints) if index != but]


def forms_one_chain(footprints: Sequence[Footprint], reach: float, rule: str, height: float = np.inf) -> Ruling:
    """Rules on the widest link of the tightest chain. No link spans more than `height` up or down."""
    joined, outside = footprints[0], dict.fromkeys(range(1, len(footprints)), (np.inf, footprints[0]))
    links = []
    while outside:
        for index, (least, _) in outside.items():
            other = footprints[index]
            if (
                abs(other.z - joined.z) <= height
                and least_gap(joined, other) < least
                and (apart := gap(joined, other)) < least
            ):
                outside[index] = (apart, joined)
        index = min(outside, key=lambda each: outside[each][0])
        joined = footprints[index]
        links.append((*outside.pop(index), joined))
    if not links:
        return Ruling(rule, "legal", "One model is always in coherency")
    widest, first, second = max(links, key=lambda link: link[0])
    if widest == np.inf:
        return Ruling(rule, "illegal", "Coherency: part of the unit is too far above the rest")
    error = max(apart + a.error + b.error for apart, a, b in links) - widest
    return at_most(reach, Distance(widest, error, gap_line(first, second)), rule, "Coherency: the widest gap is {}")
