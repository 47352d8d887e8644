"""Rules on a move of any gait. No path is seen, so each model takes the cheapest that it may."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from calibration.shapes import Footprint, inches
from referee.geometry.gaps import Shape
from referee.geometry.paths import Path, kindest_pairing, shortest_path
from referee.geometry.tolls import Toll, cheapest_path
from referee.rules.board import OBSTACLES, Board, Thing, level_with
from referee.rules.checks import TOUCHING, gap_to_nearest
from referee.rules.gait import Gait
from referee.rules.limits import Away, Inside, Limit, judge_places, off
from referee.rules.ruling import ON_THE_BOUND, Distance, Ruling, at_least, at_most, verdict_of

_SEARCH_BEYOND = inches(8)  # past the allowance, so that a fault can say by how much


@dataclass(frozen=True)
class Move:
    """`rulings` begin with the longest path. The others have one for each end, illegal where it is touched."""

    rulings: list[Ruling]
    engaged: bool
    at_risk: list[Ruling]
    in_closed: list[Ruling]
    mended: Callable[[], list[Ruling]]  # every breach, with where its model could go, which is slow to find


class _Ways:
    """`slack` makes everything in the way as small (-1) or as large (1) as its error allows."""

    def __init__(
        self, gait: Gait, reach: float, starts: Sequence[Footprint], ends: Sequence[Footprint], board: Board
    ) -> None:
        self._gait, self._starts, self._ends, self._board = gait, starts, ends, board
        self._reach, self.longest = reach, reach + _SEARCH_BEYOND
        self.path = cache(self._path)

    def _shapes(self, things: Sequence[Thing], away: float, error: float, slack: int) -> list[tuple[Shape, float]]:
        return [(t.shape, away + slack * (t.error + error * bool(away)) - self._board.leeway) for t in things]

    def _path(self, start: int, end: int, slack: int = -1, skirting: bool = False) -> Path:
        """A climb is taken as one even slope, which is the least that it could be."""
        way, first, last = self._level_path(start, end, slack, skirting), self._starts[start], self._ends[end]
        rise = abs(last.z - first.z) - first.z_error - last.z_error
        if rise <= 0 or self._gait.level or not self._board.house.core.climbing_counts:
            return way
        return replace(way, toll=way.toll + math.hypot(way.length, rise) - way.length)

    def _level_path(self, start: int, end: int, slack: int, skirting: bool) -> Path:
        gait, board, first, last = self._gait, self._board, self._starts[start], self._ends[end]
        error, enemies = max(first.error, last.error), level_with(last, board.enemies, gait.zone_height or math.inf)
        walls = self._shapes(board.pieces(gait.closed + gait.rough * (skirting and not gait.flies)), 0, error, slack)
        if gait.flies:
            return shortest_path(first, last, walls * gait.stopped_by_closed, board.size, self.longest)
        walls += self._shapes(enemies, gait.zone if gait.into_contact is None else 0, error, slack)
        costs = [(gait.rough, gait.rough_rate, gait.rough_toll, True), (OBSTACLES, 1, gait.obstacle_toll, False)]
        tolls = [
            Toll(self._shapes(board.pieces(kinds), 0, error, slack), rate, flat, once)
            for kinds, rate, flat, once in costs
            if rate > 1 or flat
        ]
        return cheapest_path(first, last, walls, board.size, self.longest, tolls, self._reach - 2 * error)

    def cost(self, start: int, end: int, slack: int = -1, skirting: bool = False) -> float:
        way = self.path(start, end, slack, skirting)
        return max(way.cost, self.longest) if way.blocked else way.cost


def _length_ruling(
    gait: Gait, reach: float, ways: _Ways, pair: tuple[int, int], start: Footprint, end: Footprint, leeway: float
) -> Ruling:
    way, error = ways.path(*pair), start.error + end.error
    if way.blocked and way.length <= reach:
        return Ruling(gait.rule, "illegal", "No way there is open", line=way.points, mend=start)
    what = (
        "Spent {} with the terrain"
        if way.toll
        else "Went {} round what was in the way"
        if way.points[2:]
        else "Moved {}"
    )
    ruling = at_most(reach, Distance(way.cost, error, way.points), gait.rule, what)
    ruling = replace(ruling, travelled=True).eased(leeway)
    if ruling.verdict == "illegal":
        return replace(ruling, mend=start if way.blocked else end.at(way.point_at(max(reach - way.toll, 0))))
    if error and ways.cost(*pair, 1) > max(way.cost, reach + leeway - error) + 1e-6:
        return replace(ruling, verdict="too_close")  # it may not have fitted through
    return ruling


def end_limits(gait: Gait, board: Board) -> list[Limit]:
    closed = () if gait.closed_is_deadly else board.pieces(gait.closed)
    limits: list[Limit] = [Inside(board.size, "GEN-2"), off([*closed, *board.friends, *board.enemies], "GEN-2")]
    if gait.into_contact is None:
        limits.append(Away(board.enemies, gait.zone, gait.zone_rule, strict=True, height=gait.zone_height or math.inf))
    return limits


def _contact(gait: Gait, ends: Sequence[Footprint], board: Board) -> Ruling:
    gaps = (gap_to_nearest(end, level_with(end, board.enemies, gait.zone_height or math.inf)) for end in ends)
    nearest = min(gaps, key=lambda distance: distance.length)
    if nearest.length == math.inf:
        return Ruling(gait.rule, "illegal", "There is no enemy to engage")
    return at_most(gait.contact or TOUCHING, replace(nearest, to=f" from {nearest.to}"), gait.rule, "Ends {}")


def judge_move(
    gait: Gait, starts: Sequence[Footprint], ends: Sequence[Footprint], board: Board, mends: bool = True
) -> Move:
    """Coherency is ruled on apart, when the unit has finished."""
    contact = _contact(gait, ends, board).eased(board.leeway) if gait.into_contact is not None else None
    engaged = bool(contact and contact.verdict != "illegal")
    reach = gait.into_contact if engaged and gait.into_contact else gait.reach
    ways = _Ways(gait, reach, starts, ends, board.around([*starts, *ends], (reach + _SEARCH_BEYOND) / 2 + gait.zone))
    error = min(each.error for each in starts) + min(each.error for each in ends)
    bounds = [reach + ON_THE_BOUND + more for more in (-error, board.leeway + error)]
    pairs = [(start, end) for end, start in enumerate(kindest_pairing(starts, ends, ways.cost, bounds))]
    rulings = [_length_ruling(gait, reach, ways, (s, e), starts[s], ends[e], board.leeway) for s, e in pairs]
    rulings.sort(key=lambda ruling: -(ruling.measured or 0))
    if contact and (gait.must_engage or (contact.verdict == "too_close" and (rulings[0].measured or 0) > gait.reach)):
        rulings.append(contact)
    stayed = [end for end in ends if any(start.centre == end.centre for start in starts)]
    mates, moved = (
        off([Thing.model(board.unit.name, end) for end in stayed], "GEN-2"),
        [end for end in ends if end not in stayed],
    )
    nearby = [*end_limits(gait, board.around(ends, gait.zone + inches(1))), mates]
    rulings += [Ruling(gait.also, "legal", "It crosses whatever is in its way", decisive=True)] * bool(gait.also)
    rough, closed = board.pieces(gait.rough), board.pieces(gait.closed)

    def risk(start: int, end: int) -> Ruling:
        stops = {"landing": [ends[end]], "none": []}.get(gait.risk, [starts[start], ends[end]])
        checks = [at_least(0, gap_to_nearest(place, rough), gait.risk_rule) for place in stops]
        if (
            gait.risk in ("crossing", "slowed")
            and verdict_of(checks) != "illegal"
            and ways.path(start, end, -1, True) != ways.path(start, end)
        ):
            way_round = Distance(ways.cost(start, end, -1, True), starts[start].error + ends[end].error)
            checks.append(at_most(reach, way_round, gait.risk_rule, "The way round is {}"))
        return Ruling(gait.risk_rule, verdict_of(checks), "Touches difficult terrain")

    at_risk = [
        risk(start, end) for start, end in pairs if gait.risk != "none" and starts[start].centre != ends[end].centre
    ]
    in_closed = [at_least(0, gap_to_nearest(end, closed), gait.risk_rule) for end in ends if gait.closed_is_deadly]

    def mended() -> list[Ruling]:
        return rulings + judge_places(moved, [*end_limits(gait, board), mates], board, nearby)

    if mends:
        return Move(mended(), engaged, at_risk, in_closed, mended)
    places = [] if verdict_of(rulings) == "illegal" else judge_places(moved, nearby, board, mends=False)
    return Move(rulings + places, engaged, at_risk, in_closed, mended)
