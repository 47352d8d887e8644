"""How far the models of a unit went."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from calibration.shapes import Footprint, inches
from referee.geometry.paths import Path, kindest_pairing, shortest_path
from referee.rules.board import Board, Thing
from referee.rules.ruling import Distance, Ruling, at_most

_SEARCH_BEYOND = inches(8)  # past the allowance, so that a fault can say by how much


def move_within(
    allowance: float,
    starts: Sequence[Footprint],
    ends: Sequence[Footprint],
    keep_away: Sequence[tuple[Thing, float]],
    board: Board,
    rule: str,
) -> list[Ruling]:
    """A ruling for each end, longest move first. No path is seen, so each model takes the shortest."""

    @cache
    def path(start: int, end: int, slack: int) -> Path:
        """With everything in the way as small (-1) or as large (1) as its error allows."""
        error = max(starts[start].error, ends[end].error)
        shapes = [(t.shape, away + slack * (t.error + error * bool(away)) - board.leeway) for t, away in keep_away]
        return shortest_path(starts[start], ends[end], shapes, board.size, allowance + _SEARCH_BEYOND)

    def length(start: int, end: int, slack: int = -1) -> float:
        way = path(start, end, slack)
        return max(way.length, allowance + _SEARCH_BEYOND) if way.blocked else way.length

    rulings = []
    for end, start in enumerate(kindest_pairing(starts, ends, length)):
        way, error = path(start, end, -1), starts[start].error + ends[end].error
        if way.blocked and way.length <= allowance:
            rulings.append(Ruling(rule, "illegal", "No way there is open", line=way.points, mend=starts[start]))
            continue
        what = "Went {} round what was in the way" if len(way.points) > 2 else "Moved {}"
        ruling = at_most(allowance, Distance(way.length, error, way.points), rule, what).eased(board.leeway)
        if ruling.verdict == "illegal":
            ruling = replace(ruling, mend=starts[start] if way.blocked else ends[end].at(way.point_at(allowance)))
        elif error and length(start, end, 1) > max(way.length, allowance + board.leeway - error) + 1e-6:
            ruling = replace(ruling, verdict="too_close")  # it may not have fitted through
        rulings.append(ruling)
    return sorted(rulings, key=lambda ruling: -(ruling.measured or 0))
