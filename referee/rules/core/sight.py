"""Range, arcs and line of sight. Sight is only advice, since windows are not known."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import shapely

from referee.rules.core.board import OBSTACLES, Board
from referee.rules.core.checks import unit_gap
from referee.rules.core.ruling import Distance, tape
from referee.rules.core.scene import Scene
from referee.rules.core.units import Squad, Thing
from tabletop.shapes import Footprint, Point, inches

_SEEN_THROUGH = ("wood", "ruin")
_SEEN_OVER = (*OBSTACLES, "crater", "difficult", "dangerous", "sideline")
_ON_THE_HULL_MM = 1
Sight = Literal["clear", "obscured", "blocked"]
_BEST_FIRST: tuple[Sight, ...] = ("clear", "obscured", "blocked")


class Vantage(NamedTuple):
    """Where a rule lifts a unit's eyes above its models."""

    own: float | None = None
    target: float | None = None
    adds_to_range: float = 0
    rule: str = ""


LEVEL = Vantage()


def _eyes(thing: Thing, above: float | None, board: Board) -> tuple[Point, float]:
    height = inches(board.house.core.eye_height) if above is None else above
    if isinstance(thing.shape, Footprint):
        return thing.shape.centre, thing.shape.z + height
    return thing.shape.centroid.coords[0], height


def _along(start: tuple[Point, float], end: tuple[Point, float], board: Board) -> Sight:
    line, sight = shapely.LineString([start[0], end[0]]), _BEST_FIRST[0]
    for piece in board.terrain:
        within = shapely.intersects_xy(piece.polygon, *np.transpose([start[0], end[0]])).any()
        if within or piece.kind in _SEEN_OVER or not piece.polygon.crosses(line):
            continue
        crossings = shapely.points(shapely.get_coordinates(line & piece.polygon))
        lowest = min(start[1] + (end[1] - start[1]) * shapely.line_locate_point(line, crossings, normalized=True))
        if piece.kind in _SEEN_THROUGH or piece.height is None:
            sight = "obscured"
        elif piece.height > lowest:
            return "blocked"
    return sight


def sight_of(things: Sequence[Thing], target: Squad, board: Board, vantage: Vantage = LEVEL) -> Sight:
    """The best line between any two of their models."""
    lines = (
        _along(_eyes(own, vantage.own, board), _eyes(other, vantage.target, board), board)
        for own in things
        for other in target.things
    )
    return min(lines, key=_BEST_FIRST.index)


def off_axis(origin: Point, angle: float, point: Point) -> float:
    """In degrees, from 0 to 180."""
    return abs((math.degrees(math.atan2(point[1] - origin[1], point[0] - origin[0])) - angle + 180) % 360 - 180)


def has_a_target(board: Board) -> bool:
    return bool(board.squad.things) and any(other.things for other in board.others(friendly=False))


def pick_target(scene: Scene) -> Squad:
    return scene.pick("To which unit?", (other for other in scene.board.others(friendly=False) if other.things))


def _say_arc(scene: Scene, distance: Distance) -> None:
    for model in scene.squad.models:
        if not model.base.round and model.outline.distance(shapely.Point(distance.line[0])) < _ON_THE_HULL_MM:
            ahead = abs(off_axis(model.centre, model.angle, distance.line[-1]) - 90) >= 45
            scene.say("", f"It is in the nearest model's {'front or rear' if ahead else 'side'} arc")


def range_and_sight(scene: Scene, target: Squad, vantage: Vantage = LEVEL) -> None:
    distance = unit_gap(scene.squad.things, target.things)
    length = math.hypot(max(distance.length, 0), vantage.adds_to_range)
    scene.say("GEN-1", f"{target.unit.name} is {tape(length)} away, give or take {tape(distance.error)}", distance.line)
    _say_arc(scene, distance)
    scene.say(vantage.rule, f"Sight looks {sight_of(scene.squad.things, target, scene.board, vantage)}; check by eye")
