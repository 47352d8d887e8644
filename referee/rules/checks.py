"""Checks that every game system shares."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from calibration.shapes import Footprint, Point, inches
from referee.geometry.gaps import gap, gap_line, gap_to_edges, least_gap
from referee.rules.board import Thing
from referee.rules.ruling import NOTHING_NEAR, Distance, Ruling, at_least, at_most

TOUCHING = inches(0.125)
_ANOTHER_FLOOR_MM = 20


def gap_to(footprint: Footprint, thing: Thing) -> Distance:
    line = gap_line(footprint, thing.shape)
    return Distance(gap(footprint, thing.shape), footprint.error + thing.error, line, thing.name)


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


def stays_on_table(footprint: Footprint, size: Point, rule: str) -> Ruling:
    return at_least(0, Distance(gap_to_edges(footprint, size), footprint.error, to="the table's edge"), rule)


def stands_clear(footprint: Footprint, things: Iterable[Thing], rule: str) -> Ruling:
    level = (
        thing
        for thing in things
        if not isinstance(thing.shape, Footprint) or abs(thing.shape.z - footprint.z) < _ANOTHER_FLOOR_MM
    )
    return at_least(0, gap_to_nearest(footprint, level), rule)


def squadmates(footprints: Sequence[Footprint], but: int) -> list[Thing]:
    return [Thing.model("a model of its own unit", f) for index, f in enumerate(footprints) if index != but]


def in_contact(footprint: Footprint, enemies: Iterable[Thing]) -> bool:
    """Whether it could be touching one."""
    distance = gap_to_nearest(footprint, enemies)
    return distance.length - distance.error <= TOUCHING


def forms_one_chain(footprints: Sequence[Footprint], reach: float, rule: str) -> Ruling:
    """Ruled on the widest link of the tightest chain."""
    joined, outside = footprints[0], dict.fromkeys(range(1, len(footprints)), (np.inf, footprints[0]))
    links = []
    while outside:
        for index, (least, _) in outside.items():
            if least_gap(joined, footprints[index]) < least and (apart := gap(joined, footprints[index])) < least:
                outside[index] = (apart, joined)
        index = min(outside, key=lambda each: outside[each][0])
        joined = footprints[index]
        links.append((*outside.pop(index), joined))
    if not links:
        return Ruling(rule, "legal", "One model is always in coherency")
    widest, first, second = max(links, key=lambda link: link[0])
    error = max(apart + a.error + b.error for apart, a, b in links) - widest
    return at_most(reach, Distance(widest, error, gap_line(first, second)), rule, "Coherency: the widest gap is {}")
