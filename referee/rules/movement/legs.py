"""How far each model went. No path is seen, so each takes the cheapest that it may."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from referee.geometry.gaps import gap
from referee.geometry.pairing import kindest_pairing
from referee.geometry.paths import Clearance, Course, Going, Path
from referee.rules.core.board import OBSTACLES, Board, level_with
from referee.rules.core.checks import gap_to_nearest, near
from referee.rules.core.limits import Away, Inside, Limit, off
from referee.rules.core.ruling import ON_THE_BOUND, Distance, Ruling, at_least, at_most, tape, verdict_of
from referee.rules.core.units import Thing
from referee.rules.movement.gait import Gait
from tabletop.pairing import distances
from tabletop.shapes import Array, Footprint, inches

_SEARCH_BEYOND = inches(8)  # past the allowance, so that a fault can say by how much
_WORTH_NAMING = inches(0.05)  # as a part of what a move cost
_GENTLE_RISE = inches(2)  # a hill's slope is walked up; anything higher is climbed


@dataclass(frozen=True)
class Leg:
    """One model's move. `extra` is what it paid for climbing and turning."""

    start: Footprint
    end: Footprint
    path: Path
    extra: float = 0

    @property
    def cost(self) -> float:
        return self.path.cost + self.extra

    @property
    def error(self) -> float:
        return self.start.error + self.end.error


def climb_cost(gait: Gait, along: float, rise: float, board: Board) -> float:
    if rise <= gait.free_step or gait.level or not board.house.core.climbing_counts:
        return 0
    return math.hypot(along, rise) - along if gait.flies or rise <= _GENTLE_RISE else rise


def _climb(gait: Gait, start: Footprint, end: Footprint, board: Board) -> float:
    """Only a change of height that is certain counts."""
    rise = abs(end.z - start.z) - start.z_error - end.z_error
    return climb_cost(gait, math.dist(start.centre, end.centre), rise, board)


def _pivot(gait: Gait, start: Footprint, end: Footprint) -> float:
    if not gait.pivot or end.base.round:
        return 0
    looks_alike_every = 90 if end.base.length == end.base.width else 180
    turned = abs((end.angle - start.angle + looks_alike_every / 2) % looks_alike_every - looks_alike_every / 2)
    return gait.pivot if turned >= gait.least_pivot else 0


class _Measuring:
    """Measures models on equal bases.

    `slack` makes what is in the way as small (-1) or large (1) as its error allows.
    """

    def __init__(
        self, gait: Gait, starts: Sequence[Footprint], ends: Sequence[Footprint], board: Board, slack: int = -1
    ) -> None:
        self._gait, self._starts, self._ends, self._board, self._slack = gait, starts, ends, board, slack
        self._error = max(each.error for each in (*starts, *ends))
        surest = min(each.error for each in starts) + min(each.error for each in ends)
        kindest_first = (-surest, 0, board.leeway, board.leeway + surest)
        self._bounds = [gait.reach + ON_THE_BOUND + more for more in kindest_first]
        self._extras: Array = np.array([[_climb(gait, a, b, board) + _pivot(gait, a, b) for b in ends] for a in starts])
        self._straight: Array = distances([each.centre for each in starts], [each.centre for each in ends])

    def _clearances(self, things: Sequence[Thing], away: float = 0) -> list[Clearance]:
        own_error = self._error if away else 0
        within = near(things, [*self._starts, *self._ends], (self._gait.reach + _SEARCH_BEYOND) / 2 + away)
        return [(t.shape, away + self._slack * (t.error + own_error) - self._board.leeway) for t in within]

    def _hurdles(self) -> list[tuple[Clearance, float]]:
        gait, hurdles = self._gait, []
        if gait.obstacle_toll and not gait.flies:
            hurdles += [(each, gait.obstacle_toll) for each in self._clearances(self._board.pieces(OBSTACLES))]
        along = float(self._straight.min())
        for thing, height in gait.climbs:
            # What a model starts or ends on is paid for by its change of height.
            if all(gap(place, thing.shape) > -place.base.width / 4 for place in (*self._starts, *self._ends)):
                toll = math.hypot(along, 2 * height) - along if gait.flies else 2 * height
                hurdles += [(each, toll) for each in self._clearances([thing])]
        return hurdles

    def _course(self, skirting: bool) -> Course:
        """With `skirting`, it keeps out of rough terrain altogether."""
        gait, board = self._gait, self._board
        walls = self._clearances(board.pieces(gait.closed)) if gait.stopped_by_closed or not gait.flies else []
        rough = [] if gait.flies else self._clearances(board.pieces(gait.rough))
        if not gait.flies:
            walls += self._clearances(gait.in_the_way or ()) + self._clearances(gait.shunned, gait.zone)
            if gait.in_the_way is None or not gait.crosses_zones:
                enemies = level_with(self._ends[0], board.enemies, gait.zone_height)
                walls += self._clearances(enemies, 0 if gait.crosses_zones else gait.zone)
        if skirting:
            going = Going(walls + rough, hurdles=self._hurdles())
        else:
            going = Going(walls, rough if gait.rough_rate > 1 else (), gait.rough_rate, self._hurdles())
        starts, ends = ([each.centre for each in places] for places in (self._starts, self._ends))
        return Course(self._ends[0].base.width, starts, ends, going, board.size)

    def _legs(self, pairing: Sequence[int], path: Callable[[int, int], Path]) -> list[Leg]:
        return [
            Leg(self._starts[start], self._ends[end], path(start, end), float(self._extras[start, end]))
            for start, end in enumerate(pairing)
        ]

    def straight_legs(self) -> list[Leg]:
        pairing = kindest_pairing(self._straight + self._extras, self._bounds)
        return self._legs(pairing, lambda start, end: Path((self._starts[start].centre, self._ends[end].centre)))

    def cheapest_end(self) -> Footprint:
        """The end that costs least from the first start."""
        costs = self._course(skirting=False).routes(self._bounds[-1]).costs + self._extras
        return self._ends[int(np.argmin(costs[0]))]

    def legs(self, skirting: bool = False) -> list[Leg]:
        straight, course, limit = self.straight_legs(), self._course(skirting), self._bounds[-1]
        too_far = any(leg.cost > limit for leg in straight)
        if too_far or course.is_open([self._ends.index(leg.end) for leg in straight]):
            return straight
        routes = course.routes(limit)
        # A pair with no way between them is still paired by how far apart they are.
        costs = np.where(np.isfinite(routes.costs), routes.costs, self._straight + limit + _SEARCH_BEYOND)
        legs = sorted(self._legs(kindest_pairing(costs + self._extras, self._bounds), routes.path), key=_longest_first)
        for index, leg in enumerate(legs):  # the figure that is shown, and any that makes a fault, must be exact
            if (index and leg.cost <= limit) or (not leg.path.toll and leg.cost <= limit):
                break
            legs[index] = replace(leg, path=course.closer_look(leg.path, limit + _SEARCH_BEYOND))
            if legs[index].cost > limit:
                break
        return legs


def _longest_first(leg: Leg) -> float:
    return -leg.cost


def _by_base(
    gait: Gait, starts: Sequence[Footprint], ends: Sequence[Footprint], board: Board, slack: int = -1
) -> list[_Measuring]:
    pairs = sorted(zip(starts, ends, strict=True), key=lambda pair: pair[1].base)
    groups = [list(alike) for _, alike in groupby(pairs, lambda pair: pair[1].base)]
    return [_Measuring(gait, [a for a, _ in group], [b for _, b in group], board, slack) for group in groups]


def straight_legs(gait: Gait, starts: Sequence[Footprint], ends: Sequence[Footprint], board: Board) -> list[Leg]:
    """The least that the move can have cost, which is quick to find."""
    return [leg for group in _by_base(gait, starts, ends, board) for leg in group.straight_legs()]


def legs_of(
    gait: Gait, starts: Sequence[Footprint], ends: Sequence[Footprint], board: Board, slack: int = -1
) -> list[Leg]:
    """Among equal bases, any start may have gone to any end."""
    legs = []
    for group in _by_base(gait, starts, ends, board, slack):
        own = group.legs()
        if gait.rough_toll and not gait.flies and board.pieces(gait.rough):
            own = _cheaper_of(own, group.legs(skirting=True), gait, board)
        legs += own
    return legs


def cheapest_leg(gait: Gait, start: Footprint, ends: Sequence[Footprint], board: Board) -> Leg | None:
    """The leg to whichever of those places costs least."""
    nearest = min(ends, key=lambda end: math.dist(start.centre, end.centre))
    (leg,) = legs_of(gait, [start], [nearest], board)
    if leg.cost <= math.dist(start.centre, nearest.centre) + _WORTH_NAMING:
        return leg
    end = _Measuring(gait, [start] * len(ends), ends, board).cheapest_end()
    legs = [leg, *legs_of(gait, [start], [end], board)]
    return min((each for each in legs if not each.path.blocked), key=lambda each: each.cost, default=None)


def _meets_rough(leg: Leg, gait: Gait, board: Board) -> bool:
    rough = [(thing.shape, -thing.error - board.leeway) for thing in board.pieces(gait.rough)]
    starts, ends = leg.path.points[:-1], leg.path.points[1:]
    return not Course(leg.end.base.width, starts, ends, Going(rough=rough), board.size).is_open(range(len(ends)))


def _cheaper_of(through: list[Leg], skirting: list[Leg], gait: Gait, board: Board) -> list[Leg]:
    def tolled(leg: Leg) -> Leg:
        toll = gait.rough_toll if _meets_rough(leg, gait, board) else 0
        return replace(leg, path=replace(leg.path, toll=leg.path.toll + toll))

    options = [[tolled(leg) for leg in legs] for legs in (through, skirting)]
    if {(leg.start, leg.end) for leg in through} != {(leg.start, leg.end) for leg in skirting}:
        return min(options, key=lambda legs: max(leg.cost for leg in legs))
    round_it = {leg.start: leg for leg in options[1]}
    return [min(leg, round_it[leg.start], key=lambda each: each.cost) for leg in options[0]]


def length_ruling(gait: Gait, leg: Leg, verb: str, leeway: float) -> Ruling:
    path = leg.path
    if path.blocked:
        return Ruling(
            gait.rule, "illegal", "It has no way through to there", line=path.points, mend=leg.start, travelled=True
        )
    what = f"{verb} {{}}"
    if _pivot(gait, leg.start, leg.end):
        what += " with a pivot"
    elif leg.extra > _WORTH_NAMING:
        what += " with the climb"
    elif path.toll > _WORTH_NAMING:
        what += " with the terrain"
    elif path.points[2:]:
        what += " round what was in the way"
    ruling = at_most(gait.reach, Distance(leg.cost, leg.error, path.points), gait.rule, what)
    ruling = replace(ruling, travelled=True).eased(leeway)
    if ruling.verdict != "illegal":
        return ruling
    if not gait.reach:
        ruling = replace(ruling, text=f"{what.format(tape(leg.cost))}, but it may not move")
    return replace(ruling, mend=leg.end.at(path.point_at(max(gait.reach - path.toll - leg.extra, 0))))


def rules_behind(gait: Gait, legs: Sequence[Leg]) -> list[Ruling]:
    """The rules that the lengths rest on."""
    said = []
    if gait.also:
        said.append((gait.also, "A special rule lets it cross what is in the way"))
    if gait.climb_rule and any(leg.path.toll or leg.path.blocked or leg.start.z != leg.end.z for leg in legs):
        said.append((gait.climb_rule, "Tall terrain is gone round, or its height is paid for"))
    if any(_pivot(gait, leg.start, leg.end) for leg in legs):
        said.append((gait.pivot_rule, "A pivot is paid for once"))
    return [Ruling(rule, "legal", text, decisive=True) for rule, text in said]


def end_limits(gait: Gait, board: Board) -> list[Limit]:
    closed = () if gait.closed_is_deadly else board.pieces(gait.closed)
    walls = [wall for piece in board.terrain for wall in piece.wall_things]
    limits: list[Limit] = [Inside(board.size, "GEN-2"), off([*closed, *board.friends, *board.enemies], "GEN-2")]
    if walls:
        limits.append(off(walls, gait.climb_rule or "GEN-2"))
    if not gait.ends_in_zones:
        limits.append(Away(board.enemies, gait.zone, gait.zone_rule, strict=True, height=gait.zone_height))
    return limits


def keeping_clear(gait: Gait, legs: Sequence[Leg], board: Board) -> list[Ruling]:
    """For each model, whether it kept out of the rough terrain that would make it roll."""
    rough = board.pieces(gait.rough)
    if gait.risk == "none" or not rough:
        return []

    def clear(leg: Leg) -> Ruling:
        stops = [leg.end] if gait.risk == "landing" else [leg.start, leg.end]
        checks = [at_least(0, gap_to_nearest(place, rough), gait.risk_rule) for place in stops]
        crosses = gait.risk in ("crossing", "slowed") and _meets_rough(leg, gait, board)
        if crosses and verdict_of(checks) != "illegal":
            (way_round,) = _Measuring(gait, [leg.start], [leg.end], board).legs(skirting=True)
            checks.append(at_most(gait.reach, Distance(way_round.cost, leg.error), gait.risk_rule, "{}"))
        return Ruling(gait.risk_rule, verdict_of(checks), "Touches difficult terrain")

    return [clear(leg) for leg in legs]
