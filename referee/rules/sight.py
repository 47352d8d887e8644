"""Range, arcs and line of sight. Sight is only advice, since windows are not known."""

from __future__ import annotations

import math
from typing import Literal

import numpy as np
import shapely

from calibration.shapes import Footprint, Point, inches
from referee.rules.board import OBSTACLES, Board, Squad, Thing
from referee.rules.checks import unit_gap
from referee.rules.ruling import tape
from referee.rules.scene import Scene

POPPED_UP = "Popped up"
POP_UP_HEIGHT = inches(10)
_SEEN_THROUGH = ("wood", "ruin")
Sight = Literal["clear", "obscured", "blocked"]
_BEST_FIRST: tuple[Sight, ...] = ("clear", "obscured", "blocked")


def _eyes(thing: Thing, squad: Squad | None, board: Board) -> tuple[Point, float]:
    above = POP_UP_HEIGHT if squad and squad.is_(POPPED_UP) else inches(board.house.core.eye_height)
    if isinstance(thing.shape, Footprint):
        return thing.shape.centre, thing.shape.z + above
    return thing.shape.centroid.coords[0], above


def _along(start: tuple[Point, float], end: tuple[Point, float], board: Board) -> Sight:
    line, sight = shapely.LineString([start[0], end[0]]), _BEST_FIRST[0]
    for piece in board.terrain:
        within = shapely.intersects_xy(piece.polygon, *np.transpose([start[0], end[0]])).any()
        if (
            within
            or piece.kind in (*OBSTACLES, "crater", "difficult", "dangerous", "sideline")
            or not piece.polygon.crosses(line)
        ):
            continue
        shares = shapely.line_locate_point(
            line, shapely.points(shapely.get_coordinates(line & piece.polygon)), normalized=True
        )
        lowest = min(start[1] + (end[1] - start[1]) * shares)
        if piece.kind in _SEEN_THROUGH or piece.height is None:
            sight = "obscured"
        elif piece.height > lowest:
            return "blocked"
    return sight


def sight_of(things: list[Thing], squad: Squad | None, target: Squad, board: Board) -> Sight:
    """The best line between any two of their models."""
    lines = (
        _along(_eyes(own, squad, board), _eyes(other, target, board), board)
        for own in things
        for other in target.things
    )
    return min(lines, key=_BEST_FIRST.index)


def off_axis(origin: Point, angle: float, point: Point) -> float:
    """In degrees, from 0 to 180."""
    return abs((math.degrees(math.atan2(point[1] - origin[1], point[0] - origin[0])) - angle + 180) % 360 - 180)


def range_and_sight(scene: Scene) -> None:
    board, squad = scene.board, scene.squad
    target = scene.pick("To which unit?", (other for other in board.others(friendly=False) if other.things))
    distance, popped = unit_gap(squad.things, target.things), squad.is_(POPPED_UP) != target.is_(POPPED_UP)
    length = math.hypot(max(distance.length, 0), POP_UP_HEIGHT * (popped and board.house.li.pop_up_adds_range))
    scene.say("GEN-1", f"{target.unit.name} is {tape(length)} away, give or take {tape(distance.error)}", distance.line)
    for model in (
        m for m in squad.models if not m.base.round and m.outline.distance(shapely.Point(distance.line[0])) < 1
    ):
        ahead = abs(off_axis(model.centre, model.angle, distance.line[-1]) - 90) >= 45
        scene.say("", f"It is in the nearest model's {'front or rear' if ahead else 'side'} arc")
    rule = "LI-SK-4" if squad.is_(POPPED_UP) else "LI-SK-5" if popped else ""
    scene.say(rule, f"Sight looks {sight_of(squad.things, squad, target, board)}; check by eye")
