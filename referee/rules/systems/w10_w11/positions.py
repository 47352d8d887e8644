"""Where units and objectives stand, in the terms that 11th edition's mission cards use.

A unit is "within" an area if any part of it is, and "wholly within" it if every part is.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import shapely

from referee.geometry.gaps import gap
from referee.rules.core.board import Board
from referee.rules.core.units import SIDES, Side, Squad, opponent
from referee.rules.layouts.plan import footprints
from referee.rules.systems.w10_w11 import layouts
from referee.rules.systems.w10_w11.edition import SHOCKED
from tabletop.shapes import inches

NEAR_THE_CENTRE = inches(6)
_EQUALLY_CENTRAL = inches(1)


def objectives_by_role(board: Board, side: Side) -> dict[str, set[int]]:
    """The keys are the data set's words. The central objectives are those nearest the middle of the table."""
    markers, middle = board.marked("objective"), (board.size[0] / 2, board.size[1] / 2)
    homes = {each: {n for n, marker in enumerate(markers) if marker.side == each} for each in SIDES}
    others = {n: math.dist(marker.at, middle) for n, marker in enumerate(markers) if marker.side is None}
    central = {n for n, distance in others.items() if distance <= min(others.values()) + _EQUALLY_CENTRAL}
    return {
        "any": set(range(len(markers))),
        "your-home": homes[side],
        "opponent-home": homes[opponent(side)],
        "not home": set(range(len(markers))) - homes[side],
        "central": central,
        "expansion": others.keys() - central,
    }


def on_the_table(board: Board, side: Side) -> list[Squad]:
    return [squad for squad in board.squads if squad.unit.side == side and squad.models]


def scoring_units(board: Board, side: Side) -> list[Squad]:
    return [each for each in on_the_table(board, side) if not (each.is_(SHOCKED) or each.unit.has("Aircraft"))]


def zone(board: Board, side: Side) -> shapely.Geometry:
    return shapely.union_all([each.shape for each in board.zones(side)])


def territory(board: Board, side: Side) -> shapely.Geometry:
    """The half of the table that holds the side's zone. It is empty if the layout is no longer known."""
    if not (layout := layouts.chosen(board.facts, board.size)):
        return shapely.Polygon()
    halves, own = layouts.deployment_areas(layout, "territories", board.size), zone(board, side)
    return max(halves, key=lambda half: (half & own).area)


def _error(squad: Squad) -> float:
    return max((model.error for model in squad.models), default=0)


def is_within(squad: Squad, area: shapely.Geometry) -> bool:
    return any(area.intersects(model.outline) for model in squad.models)


def is_wholly_within(squad: Squad, area: shapely.Geometry) -> bool:
    """A base that may be inside, by the camera's error, counts as inside."""
    generous = area.buffer(_error(squad))
    return all(generous.covers(model.outline) for model in squad.models)


def is_outside(squad: Squad, area: shapely.Geometry) -> bool:
    """A base that may be outside, by the camera's error, counts as outside."""
    return not is_within(squad, area.buffer(-_error(squad)))


def is_in_terrain(squad: Squad, board: Board) -> bool:
    return any(is_within(squad, piece.polygon) for piece in footprints(board.terrain))


def from_the_centre(board: Board, squads: Sequence[Squad]) -> float:
    centre = shapely.Point(board.size[0] / 2, board.size[1] / 2)
    return min((gap(model, centre) for squad in squads for model in squad.models), default=math.inf)


def fronts(board: Board, side: Side) -> int:
    """How many quarters of the table hold a whole unit of that side, away from the centre."""
    width, depth = board.size[0] / 2, board.size[1] / 2
    quarters = [shapely.box(x, y, x + width, y + depth) for x in (0, width) for y in (0, depth)]
    outer = [squad for squad in scoring_units(board, side) if from_the_centre(board, [squad]) > NEAR_THE_CENTRE]
    return sum(any(is_wholly_within(squad, quarter) for squad in outer) for quarter in quarters)
