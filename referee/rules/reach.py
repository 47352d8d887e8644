"""The ground that a model could move to."""

from __future__ import annotations

import math

import numpy as np
import shapely

from calibration.shapes import Footprint
from referee.geometry.ground import Ground, within
from referee.rules.board import OBSTACLES, Board, level_with
from referee.rules.gait import Gait
from referee.rules.limits import ground_for
from referee.rules.moves import end_limits


def _shadow(wall: Ground, eye: Footprint, reach: float) -> Ground:
    """The wall and all that lies behind it, as seen from the model."""
    corners = shapely.get_coordinates(wall.exterior)
    away = corners - eye.centre
    far = corners + away / np.linalg.norm(away, axis=1, keepdims=True) * 4 * reach
    edges = np.stack([corners[:-1], corners[1:], far[1:], far[:-1]], axis=1)
    return shapely.union_all([wall, *shapely.convex_hull(shapely.multipoints(edges))])


def reachable(gait: Gait, start: Footprint, board: Board) -> Ground:
    """In a straight line over open ground, so all of it is legal; a way round or through terrain may reach more."""
    disc = shapely.Point(start.centre).buffer(gait.reach, 64)
    costly = gait.rough * (gait.rough_rate > 1 or gait.rough_toll > 0) + OBSTACLES * (gait.obstacle_toll > 0)
    zone = gait.zone if gait.into_contact is None else 0
    walls = [(piece, 0.0) for piece in board.pieces(gait.closed + costly)]
    walls += [(enemy, zone) for enemy in level_with(start, board.enemies, gait.zone_height or math.inf)]
    grown = [within(start, thing.shape, away + 0.1, 12).segmentize(5) for thing, away in walls if not gait.flies]
    shadows = [_shadow(wall, start, gait.reach) for wall in grown if wall.intersects(disc)]
    return ground_for(start, end_limits(gait, board), board.size, disc) - shapely.union_all(shadows)
