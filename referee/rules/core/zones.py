"""Deployment zones."""

from __future__ import annotations

from dataclasses import replace

import shapely

from referee.rules.core.board import Marker
from referee.rules.core.checks import farthest_from
from referee.rules.core.effects import Mark
from referee.rules.core.limits import Away
from referee.rules.core.ruling import at_most
from referee.rules.core.scene import Scene
from referee.rules.core.units import SIDE_NAMES, SIDES, Squad
from tabletop.errors import BadInputError
from tabletop.shapes import Point, inches

_MOST_CORNERS = 8
_SHAPES = {
    "short_edges": "Along the short edges",
    "long_edges": "Along the long edges",
    "drawn": "Draw them",
    "none": "None",
}
INFILTRATING = ("Infiltrate", "Infiltrators")


def _strips(size: Point, axis: int, depth: float) -> list[shapely.Polygon]:
    near, far = [0, 0, *size], [0, 0, *size]
    near[2 + axis], far[axis] = depth, size[axis] - depth
    return [shapely.box(*near), shapely.box(*far)]


def _drawn(scene: Scene, side: str) -> shapely.Polygon:
    corners = scene.choose(
        f"How many corners has {side}'s zone?", {str(n): str(n) for n in range(3, _MOST_CORNERS + 1)}
    )
    zone = shapely.Polygon([scene.point(f"Tap corner {n + 1} of {side}'s zone") for n in range(int(corners))])
    if not (zone.is_valid and zone.area):
        raise BadInputError("That outline crosses itself. Tap the corners in order around it.")
    return zone


def _chosen_zones(scene: Scene) -> list[shapely.Polygon]:
    shape, size = scene.choose("Where are the deployment zones?", _SHAPES), scene.board.size
    if shape == "none":
        return []
    if shape == "drawn":
        return [_drawn(scene, side) for side in SIDE_NAMES]
    axis, depth = 0 if shape == "short_edges" else 1, inches(scene.number("How deep is each zone, in inches?"))
    if not 0 < depth <= size[axis] / 2 + inches(0.5):
        raise BadInputError("A zone reaches from its edge to the middle of the table at most.")
    return _strips(size, axis, depth)


def set_zones(scene: Scene) -> None:
    zones = _chosen_zones(scene)
    scene.do(*(Mark(marker, on=False) for marker in scene.board.marked("deployment_zone")))
    for side, zone in zip(SIDES, zones, strict=False):
        scene.do(
            Mark(Marker("deployment_zone", zone.centroid.coords[0], side, outline=tuple(zone.exterior.coords[:-1])))
        )
    scene.say("", "The deployment zones are set" if zones else "There are no deployment zones")


def infiltrates(squad: Squad) -> bool:
    return all(
        unit.has(*INFILTRATING) or any(ability.when == "deployment" for ability in unit.abilities)
        for unit in squad.profiles
    )


def deployed_in_their_zones(scene: Scene) -> None:
    board = scene.board
    for squad in (each for each in board.squads if not infiltrates(each)):
        for zone in board.zones(squad.unit.side):
            beyond = (farthest_from(model, zone) for model in squad.models)
            what = squad.unit.name.replace("{", "{{").replace("}", "}}") + " reaches {} beyond "
            scene.insist(at_most(0, each, "GEN-1", what).eased(board.leeway) for each in beyond if each.length > 0)


def infiltrated(scene: Scene, rule: str, from_enemies: float, from_zone: float, strict: bool) -> None:
    """Rules on the units that were set up outside their own zone. Without zones, none is known to have been."""
    for squad in (each for each in scene.board.squads if infiltrates(each)):
        board, side = replace(scene.board, own=squad.id), squad.unit.side
        outside = [
            m for m in squad.models for zone in board.zones(side) if farthest_from(m, zone).length > board.leeway
        ]
        limits = [Away(board.enemies, from_enemies, rule, strict), Away(board.zones(1 - side), from_zone, rule, strict)]
        checks = (limit.check(model).eased(board.leeway) for model in outside for limit in limits)
        scene.insist(replace(check, text=f"{squad.unit.name}: {check.text}") for check in checks)
