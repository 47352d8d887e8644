"""The ground that a model could move to."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from referee.geometry.ground import Ground, on_table, within
from referee.geometry.spread import spread
from referee.rules.core.board import OBSTACLES, Board, level_with
from referee.rules.core.limits import ground_for
from referee.rules.core.units import Thing
from referee.rules.movement.gait import Gait
from referee.rules.movement.legs import climb_cost, end_limits
from tabletop.shapes import Footprint


def _shadow(wall: Ground, eye: Footprint, reach: float) -> Ground:
    """The wall and all that lies behind it, as seen from the model."""
    corners = shapely.get_coordinates(wall.exterior)
    away = corners - eye.centre
    far = corners + away / np.linalg.norm(away, axis=1, keepdims=True) * 4 * reach
    edges = np.stack([corners[:-1], corners[1:], far[1:], far[:-1]], axis=1)
    return shapely.union_all([wall, *shapely.convex_hull(shapely.multipoints(edges))])


def reachable(gait: Gait, start: Footprint, board: Board) -> Ground:
    """The ground that a model can reach. It is exact in the open, and a little short round or through anything."""
    disc = shapely.Point(start.centre).buffer(gait.reach, 64)

    def around(things: Sequence[Thing], away: float = 0) -> list[Ground]:
        return [area for t in things if (area := within(start, t.shape, away + 0.1, 12)).intersects(disc)]

    walls = around(board.pieces(gait.closed)) if gait.stopped_by_closed or not gait.flies else []
    costly = [(area, 1.0, 2 * height) for thing, height in gait.climbs for area in around([thing])]
    if not gait.flies:
        enemies = level_with(start, board.enemies, gait.zone_height)
        walls += around(enemies, 0 if gait.crosses_zones else gait.zone) + around(gait.in_the_way or ())
        for kinds, rate, toll in ((gait.rough, gait.rough_rate, gait.rough_toll), (OBSTACLES, 1, gait.obstacle_toll)):
            costly += [(area, rate, toll) for area in around(board.pieces(kinds)) if rate > 1 or toll]
    shadows = [_shadow(area.segmentize(5), start, gait.reach) for area in (*walls, *(area for area, *_ in costly))]
    ground = disc - shapely.union_all(shadows)
    if shadows:
        ground |= spread(start.centre, gait.reach, on_table(start, board.size) - shapely.union_all(walls), costly)
    for height, areas in _other_levels(start, board):
        if climb := climb_cost(gait, max(gait.reach - height, 0), height, board):
            left = gait.reach - climb
            ground -= areas - shapely.Point(start.centre).buffer(max(left, 0), 64)
    return ground_for(start, end_limits(gait, board), board.size, disc) & ground


def _other_levels(start: Footprint, board: Board) -> list[tuple[float, Ground]]:
    """The other levels that a model could stop on: how far up or down each is, and where."""
    raised = [(abs(piece.height - start.z), piece.polygon) for piece in board.terrain if piece.height]
    return [*raised, (start.z, shapely.box(0, 0, *board.size) - shapely.union_all([area for _, area in raised]))]
