"""Limits on where a base may stand. Each both rules on a place and draws the ground that it leaves."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import shapely

from referee.geometry.gaps import gap_to_edge, half_extent
from referee.geometry.ground import Ground, clear_of, nearest_spot, on_table, wholly_within, within
from referee.rules.core.board import Board, level_with
from referee.rules.core.checks import farthest_from, gap_to_nearest, near, squadmates
from referee.rules.core.ruling import NOTHING_NEAR, Distance, Ruling, at_least, at_most
from referee.rules.core.units import SIDE_NAMES, Side, Thing
from tabletop.shapes import Footprint, Point, inches

JUST_CLEAR = inches(0.01)  # a strict bound has no nearest legal spot
_HAIR = 0.02  # covers drawing arcs as polygons
_ANOTHER_FLOOR_MM = 20
_WORTH_MEASURING = inches(4)  # past a limit, so that a legal ruling can say what it has to spare
_MEND_SEARCHES = (inches(1.5), inches(12), inches(200))  # a small search is quick, and usually enough
_MOST_MENDS = 3  # each takes some milliseconds, and the next appear as these are mended
ALL_EDGES = (0, 1, 2, 3)
EDGE_NAMES = (*(f"{side}'s edge" for side in SIDE_NAMES), "a side edge", "a side edge")


class Limit(Protocol):
    def check(self, footprint: Footprint) -> Ruling: ...

    def narrow(self, ground: Ground, footprint: Footprint) -> Ground: ...


@dataclass(frozen=True)
class Away:
    """A base must be that far from these, or with `strict`, farther. Models over `height` up or down do not count."""

    things: Sequence[Thing]
    distance: float
    rule: str
    strict: bool = False
    height: float = math.inf

    def check(self, footprint: Footprint) -> Ruling:
        nearest = gap_to_nearest(footprint, level_with(footprint, self.things, self.height))
        return at_least(self.distance, nearest, self.rule, self.strict)

    def narrow(self, ground: Ground, footprint: Footprint) -> Ground:
        away = self.distance + (JUST_CLEAR if self.strict else _HAIR)
        return clear_of(ground, footprint, [(t.shape, away) for t in level_with(footprint, self.things, self.height)])


def off(things: Sequence[Thing], rule: str) -> Away:
    """A base may touch these things, but not overlap them."""
    return Away(things, 0, rule, height=_ANOTHER_FLOOR_MM)


@dataclass(frozen=True)
class Near:
    """A base must be within a distance of at least one of these."""

    things: Sequence[Thing]
    distance: float
    rule: str
    wholly: bool = False

    def check(self, footprint: Footprint) -> Ruling:
        if self.wholly:
            distance = min(
                (farthest_from(footprint, thing) for thing in self.things),
                key=lambda each: each.length,
                default=NOTHING_NEAR,
            )
        else:
            distance = gap_to_nearest(footprint, self.things)
        return at_most(self.distance, replace(distance, to=f" from {distance.to}"), self.rule, "Stands {}")

    def narrow(self, ground: Ground, footprint: Footprint) -> Ground:
        reach = wholly_within if self.wholly else within
        return ground & shapely.union_all([reach(footprint, thing.shape, self.distance) for thing in self.things])


def _strip(size: Point, edge: int, footprint: Footprint, gap: float) -> Ground:
    """The centres that leave at most that gap to an edge."""
    axis, bounds = 1 - edge // 2, [0, 0, *size]
    depth = gap + half_extent(footprint)[axis]
    bounds[axis + 2 * (1 - edge % 2)] = size[axis] - depth if edge % 2 else depth
    return shapely.box(*bounds)


def _to_edges(footprint: Footprint, size: Point, edges: Sequence[int], wholly: bool = False) -> Distance:
    gaps = [gap_to_edge(footprint, size, edge) + 2 * wholly * half_extent(footprint)[1 - edge // 2] for edge in edges]
    return Distance(float(min(gaps)), footprint.error, to=EDGE_NAMES[edges[gaps.index(min(gaps))]])


@dataclass(frozen=True)
class Inside:
    """A base must be on the table, and a distance in from these edges."""

    size: Point
    rule: str
    distance: float = 0
    strict: bool = False
    edges: Sequence[int] = ALL_EDGES

    def check(self, footprint: Footprint) -> Ruling:
        return at_least(self.distance, _to_edges(footprint, self.size, self.edges), self.rule, self.strict)

    def narrow(self, ground: Ground, footprint: Footprint) -> Ground:
        gap = self.distance + JUST_CLEAR * self.strict
        return ground - shapely.union_all([_strip(self.size, edge, footprint, gap) for edge in self.edges])


@dataclass(frozen=True)
class ByEdge:
    """A base must be within a distance of one of these edges."""

    size: Point
    rule: str
    distance: float
    wholly: bool = False
    edges: Sequence[int] = ALL_EDGES
    whose: Side | None = None  # the edge is, since the sides may have changed ends

    def check(self, footprint: Footprint) -> Ruling:
        distance = _to_edges(footprint, self.size, self.edges, self.wholly)
        what = "Reaches {}" if self.wholly else "Stands {}"
        name = distance.to if self.whose is None else EDGE_NAMES[self.whose]
        return at_most(self.distance, replace(distance, to=f" from {name}"), self.rule, what)

    def narrow(self, ground: Ground, footprint: Footprint) -> Ground:
        spans = [2 * self.wholly * half for half in half_extent(footprint)]
        strips = [_strip(self.size, edge, footprint, self.distance - spans[1 - edge // 2]) for edge in self.edges]
        return ground & shapely.union_all(strips)


def ground_for(footprint: Footprint, limits: Sequence[Limit], size: Point, area: Ground | None = None) -> Ground:
    ground = on_table(footprint, size) & (area or shapely.box(0, 0, *size))
    # Starting small spares drawing every model on the table.
    for limit in sorted(limits, key=lambda each: isinstance(each, Away)):
        ground = limit.narrow(ground, footprint)
    return ground


def among(placed: Sequence[Footprint], limits: Sequence[Limit], but: int = -1) -> list[Limit]:
    return [*limits, off(squadmates(placed, but), "GEN-2")]


def _near_these(limit: Limit, placed: Sequence[Footprint], is_live: bool, spare: float = _WORTH_MEASURING) -> Limit:
    """The limit without the things that are too far away to matter. Real bases that seem to overlap do not."""
    if not isinstance(limit, Away):
        return limit
    things = (thing for thing in limit.things if limit.distance or not (is_live and isinstance(thing.shape, Footprint)))
    return replace(limit, things=near(things, placed, limit.distance + spare))


def allowed_places(places: Sequence[Footprint], limits: Sequence[Limit]) -> list[Footprint]:
    """The places that keep every limit, as measured and with no benefit of the doubt."""
    for limit in (_near_these(each, places, is_live=False, spare=0) for each in limits):
        places = [place for place in places if (limit.check(place).margin or 0) >= 0]
    return list(places)


def _nearest_legal(footprint: Footprint, limits: Sequence[Limit], size: Point) -> Footprint | None:
    for reach in _MEND_SEARCHES:
        ground = ground_for(footprint, limits, size, shapely.Point(footprint.centre).buffer(reach))
        if spot := nearest_spot(ground, footprint.centre):
            return footprint.at(spot)
    return None


def judge_places(
    placed: Sequence[Footprint], limits: Sequence[Limit], board: Board, mends: bool = True
) -> list[Ruling]:
    """With `mends`, the first few breaches come with the nearest place that would be legal."""
    rulings, mends_left, is_live = [], _MOST_MENDS if mends else 0, board.leeway > 0
    nearby = [_near_these(limit, placed, is_live) for limit in limits]
    for index, footprint in enumerate(placed):
        own = nearby if is_live else among(placed, nearby, index)
        checks = [limit.check(footprint).eased(board.leeway) for limit in own]
        if mends_left and any(check.verdict == "illegal" for check in checks):
            mend, mends_left = _nearest_legal(footprint, among(placed, limits, index), board.size), mends_left - 1
            checks = [replace(check, mend=mend) if check.verdict == "illegal" else check for check in checks]
        rulings += checks
    return rulings
