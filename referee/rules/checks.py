"""Checks that every game system shares."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import shapely

from calibration.shapes import Footprint, inches
from referee.geometry.gaps import core, gap, gap_line, least_gap
from referee.rules.board import Thing
from referee.rules.ruling import NOTHING_NEAR, Distance, Ruling, at_most

TOUCHING = inches(0.125)


def gap_to(footprint: Footprint, thing: Thing) -> Distance:
    return between(Thing.model("", footprint), thing)


def between(first: Thing, second: Thing) -> Distance:
    return Distance(
        gap(first.shape, second.shape), first.error + second.error, gap_line(first.shape, second.shape), second.name
    )


def unit_gap(own: Iterable[Thing], others: Sequence[Thing]) -> Distance:
    """Between the nearest two."""
    return min((between(a, b) for a in own for b in others), key=lambda each: each.length, default=NOTHING_NEAR)


def gap_to_nearest(footprint: Footprint, things: Iterable[Thing]) -> Distance:
    """With an error that also covers any other thing that could be the nearest."""
    nearest, least, floor = None, np.inf, np.inf
    for bound, thing in sorted(((least_gap(footprint, t.shape), t) for t in things), key=lambda pair: pair[0]):
        if bound - thing.error < least:
            apart = gap(footprint, thing.shape)
            floor = min(floor, apart - thing.error)
            if apart < least:
                nearest, least = thing, apart
    if nearest is None:
        return NOTHING_NEAR
    return replace(gap_to(footprint, nearest), error=footprint.error + max(nearest.error, least - floor))


def farthest_from(footprint: Footprint, thing: Thing) -> Distance:
    """To the part of the base that is farthest away."""
    (middle, radius), rim = core(thing.shape), footprint.rim(4 if footprint.base.hull else 360)
    apart = shapely.distance(shapely.points(rim), middle)
    return Distance(float(apart.max()) - radius, footprint.error + thing.error, to=thing.name)


def squadmates(footprints: Sequence[Footprint], but: int) -> list[Thing]:
    return [Thing.model("a model of its own unit", f) for index, f in enumerate(footprints) if index != but]


def forms_one_chain(footprints: Sequence[Footprint], reach: float, rule: str, height: float = np.inf) -> Ruling:
    """Ruled on the widest link of the tightest chain. No link spans more than `height` up or down."""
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
