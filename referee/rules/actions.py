"""What players can ask for in every game."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from calibration.errors import BadInputError
from calibration.shapes import inches
from referee.rules import postings, sight
from referee.rules.board import BUILDINGS, DIFFICULT, IMPASSABLE, OBSTACLES, Board, Marker, Terrain
from referee.rules.gait import Gait
from referee.rules.objectives import holders
from referee.rules.ruling import tape
from referee.rules.scene import Scene
from referee.rules.system import Action, System
from referee.rules.zones import set_zones

_ANYWHERE = inches(500)
STATES = ("Pinned", "Suppressed", "Stunned", "Routed", "Locked in Combat", "Falling Back")


def grant(scene: Scene, gait: Gait, working: str = "") -> None:
    scene.gait = gait
    scene.say(gait.rule, f"{gait.name}{f' ({working})' * bool(working)}: up to {tape(gait.into_contact or gait.reach)}")


def charging(gait: Gait, rule: str, reach: float) -> Gait:
    return replace(gait, name="Charge", rule=rule, reach=reach, into_contact=reach, must_engage=True)


def rolled_move(
    name: str, rule: str, dice: Callable[[Board], int], usual: Callable[[Board], Gait]
) -> Callable[[Scene], None]:
    def run(scene: Scene) -> None:
        faces = scene.d6(name, dice(scene.board))
        grant(
            scene,
            replace(usual(scene.board), name=name, rule=rule, reach=inches(sum(faces))),
            " + ".join(map(str, faces)),
        )

    return run


def difficult_terrain(rule: str, usual: Callable[[Board], Gait]) -> Callable[[Scene], None]:
    def run(scene: Scene) -> None:
        faces = scene.d6("Difficult terrain", 2)
        gait = replace(
            usual(scene.board), name="Through difficult terrain", rule=rule, reach=inches(max(faces)), instead=True
        )
        grant(scene, replace(gait, risk="none"), "the higher of {} and {}".format(*faces))

    return run


def _set_state(scene: Scene) -> None:
    state = scene.choose("Switch which state on or off?", STATES)
    was = scene.squad.is_(state)
    scene.mark(scene.squad, state, remove=[state] * was)
    scene.say("", f"{'No longer' if was else 'Now'} {state}")


def _remove_marker(scene: Scene) -> None:
    at, markers = scene.point("Tap the marker to take away"), scene.board.markers
    nearest = min(
        (each for each in markers if each.kind != "deployment_zone"),
        key=lambda marker: math.dist(marker.at, at),
        default=None,
    )
    scene.markers = tuple(marker for marker in markers if marker is not nearest)
    scene.say("", f"Removed {nearest.thing.name}" if nearest else "There are no markers")


def _name_piece(scene: Scene) -> None:
    if not (piece := scene.board.piece_at(scene.point("Tap the piece"))):
        raise BadInputError("There is no terrain there. Tap inside an outline.")
    kind = scene.choose("What does it count as?", ("hill", *BUILDINGS, *DIFFICULT, *OBSTACLES, *IMPASSABLE, "platform"))
    scene.names.append((piece.polygon.representative_point().coords[0], kind))
    scene.say("", f"The {piece.kind} now counts as: {kind}")


def _draw_sideline(scene: Scene) -> None:
    (x0, y0), (x1, y1) = scene.point("Tap one corner of where the dead will go"), scene.point("Tap the opposite corner")
    scene.features.append(Terrain("sideline", ((x0, y0), (x1, y0), (x1, y1), (x0, y1))))
    scene.say("", "Whatever is put beyond the sideline is off the table")


def actions_of(system: System) -> dict[str, Action]:
    """Its own first."""

    def short_move(name: str, setting: str, engages: bool) -> Action:
        def run(scene: Scene) -> None:
            reach = inches(getattr(scene.board.house.core, setting))
            gait = replace(system.gait(scene.board), name=name, rule="GEN-2", reach=reach, must_engage=False)
            grant(scene, replace(gait, into_contact=reach if engages else None))

        return Action(name, run)

    def free_move(scene: Scene) -> None:
        scene.gait = Gait(
            "Free move", "GEN-2", _ANYWHERE, 0, "GEN-2", into_contact=_ANYWHERE, flies=True, closed=(), level=True
        )
        scene.say("GEN-2", "A free move, of any length")

    def place_objective(scene: Scene) -> None:
        marker = Marker("objective", scene.point("Tap the middle of the objective"), diameter=system.objective_mm)
        piece = scene.board.piece_at(marker.at) if system.terrain_objectives else None
        scene.markers = (*scene.board.markers, replace(marker, outline=piece.outline) if piece else marker)
        scene.say("", f"Objective {len(scene.board.marked('objective')) + 1} is placed")

    def count_objectives(scene: Scene) -> None:
        if system.claim and not holders(system.claim(scene.board), scene):
            scene.say("", "There are no objectives. Place one first")

    scoring = [
        Action("Place an objective", place_objective, None),
        Action("Who holds the objectives?", count_objectives, None),
    ]
    shared = [
        short_move("Pile in", "pile_in", engages=True),
        short_move("Consolidate", "consolidate", engages=True),
        short_move("Reaction move", "reaction", engages=False),
        short_move("Fall back", "fall_back", engages=False),
        Action("Free move", free_move),
        Action("Range and sight", sight.range_and_sight, lambda board: bool(board.squad.things)),
        Action("Set a state", _set_state),
        *postings.ACTIONS,
        Action("Name a piece of terrain", _name_piece, None),
        Action("Set the deployment zones", set_zones, None),
        Action("Draw a sideline", _draw_sideline, None),
        *(scoring if system.claim else []),
        Action("Remove a marker", _remove_marker, None),
    ]
    own = {action.name: action for action in system.actions}
    return own | {action.name: action for action in shared if action.name not in own}
