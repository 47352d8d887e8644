"""Deployment zones."""

from __future__ import annotations

import shapely

from calibration.errors import BadInputError
from calibration.shapes import Point, inches
from referee.rules.board import SIDE_NAMES, Marker, Side
from referee.rules.checks import farthest_from
from referee.rules.ruling import at_most
from referee.rules.scene import Scene

_MOST_CORNERS = 8


def _strips(size: Point, axis: int, depth: float) -> list[shapely.Polygon]:
    near, far = [0, 0, *size], [0, 0, *size]
    near[2 + axis], far[axis] = depth, size[axis] - depth
    return [shapely.box(*near), shapely.box(*far)]


def _drawn(scene: Scene, side: str) -> shapely.Polygon:
    corners = scene.choose(f"How many corners has {side}'s zone?", map(str, range(3, _MOST_CORNERS + 1)))
    zone = shapely.Polygon([scene.point(f"Tap corner {n + 1} of {side}'s zone") for n in range(int(corners))])
    if not (zone.is_valid and zone.area):
        raise BadInputError("That outline crosses itself. Tap the corners in order around it.")
    return zone


def set_zones(scene: Scene) -> None:
    board, shapes = scene.board, ("Along the short edges", "Along the long edges", "Draw them", "None")
    shape = shapes.index(scene.choose("Where are the deployment zones?", shapes))
    if shape < 2:
        depth = inches(scene.number("How deep is each zone, in inches?"))
        if not 0 < depth <= board.size[shape] / 2 + inches(0.5):
            raise BadInputError("A zone reaches from its edge to the middle of the table at most.")
        zones = _strips(board.size, shape, depth)
    else:
        zones = [_drawn(scene, side) for side in SIDE_NAMES * (shape == 2)]
    sides: tuple[Side, Side] = (0, 1)
    scene.markers = (
        *(marker for marker in board.markers if marker.kind != "deployment_zone"),
        *(
            Marker("deployment_zone", zone.centroid.coords[0], side, outline=tuple(zone.exterior.coords[:-1]))
            for side, zone in zip(sides, zones, strict=False)
        ),
    )
    scene.say("", "The deployment zones are set" if zones else "There are no deployment zones")


def deployed_in_their_zones(scene: Scene) -> None:
    board = scene.board
    for squad in (each for each in board.squads if not each.unit.has("Infiltrate", "Infiltrators")):
        for zone in board.zones(squad.unit.side):
            beyond = (farthest_from(model, zone) for model in squad.models)
            what = squad.unit.name.replace("{", "{{").replace("}", "}}") + " reaches {} beyond "
            scene.insist(at_most(0, each, "GEN-1", what).eased(board.leeway) for each in beyond if each.length > 0)
