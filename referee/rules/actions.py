"""What players can ask for in every game."""

from __future__ import annotations

import math

from referee.rules.core.board import Board, Terrain
from referee.rules.core.checks import unit_gap
from referee.rules.core.effects import AddPiece, Declare, Destroy, Join, Mark, Withdraw
from referee.rules.core.objectives import holders
from referee.rules.core.ruling import at_most, tape
from referee.rules.core.scene import Scene
from referee.rules.core.units import Posting, Squad, ids
from referee.rules.core.zones import set_zones
from referee.rules.movement.garrisons import lose_models
from referee.rules.movement.kinds import Kind
from referee.rules.movement.transports import is_transport
from referee.rules.sight.answers import has_a_target, range_and_sight
from referee.rules.system import Action, System
from tabletop.shapes import inches

JOINS_WITHIN = inches(2)
PLACE_OBJECTIVE = "place_objective"  # an action, whose first question is where
SPECIAL_MOVE = "special_move"  # an action
RECALLED = "recalled"  # a status: it was lifted into Reserve in mid-battle


def _declaring(kind: Kind) -> Action:
    """Names a unit's move, before or after it is made."""

    def run(scene: Scene) -> None:
        board, dice = scene.board, kind.dice(scene.board)
        gait, faces = kind.gait(board), scene.d6(kind.name, dice.count)
        named = inches(scene.number("How far may it go, in inches?")) if kind.names_its_reach else None
        scene.do(Declare(scene.squad.id, kind.id, faces, named))
        reach = gait.into_contact or gait.reach + inches(dice.total(faces) if faces else 0)
        reach = reach if named is None else named
        working = f" ({', '.join(map(str, faces))})" if faces else ""
        limit = f"up to {tape(reach)}" if reach < max(board.size) else "any distance"
        scene.say(gait.rule, f"{kind.name}{working}: {limit}")

    def offered(board: Board) -> bool:
        return bool(board.squad.models) and kind.offered(board)

    return Action(kind.id, kind.name, run, offered, listed=not kind.lets)


def _special_move(system: System) -> Action:
    """One way in to all the moves that only a special rule allows."""
    kinds = {kind.id: kind for kind in system.moves if kind.lets}

    def run(scene: Scene) -> None:
        options = {kind.id: kind.lets for kind in kinds.values() if kind.offered(scene.board)}
        _declaring(kinds[scene.choose("What does the rule let it do?", options)]).run(scene)

    return Action(SPECIAL_MOVE, "Use a special rule", run, lambda board: bool(board.squad.models))


def _return_to_reserve(scene: Scene) -> None:
    squad = scene.squad
    scene.do(Withdraw(squad.id, ids(squad.standing + squad.lifted), Posting()))
    scene.mark(squad, RECALLED)
    scene.say("", "It goes into Reserve. Take it off the table")


def _wreck(scene: Scene) -> None:
    hulls = scene.squad.standing
    at = scene.point("Tap the vehicle") if hulls[1:] else hulls[0].footprint.centre
    wreck = min(hulls, key=lambda hull: math.dist(hull.footprint.centre, at))
    outline = wreck.footprint.rim(4 if wreck.footprint.base.hull else 24).tolist()
    scene.do(Destroy((wreck.id,)), AddPiece(Terrain("wreck", tuple(map(tuple, outline)), error=wreck.footprint.error)))
    scene.say("", "It is a wreck: leave it where it is, as difficult terrain")


def _hosts(board: Board) -> list[Squad]:
    return [other for other in board.others(friendly=True) if other.size and not is_transport(other)]


def _join(scene: Scene) -> None:
    board, squad = scene.board, scene.squad
    host = scene.pick("Join which unit?", _hosts(board))
    if squad.models and host.models:
        gap = unit_gap(squad.things, host.things)
        scene.insist([at_most(JOINS_WITHIN, gap, "GEN-1", "It stands {} from ").eased(board.leeway)])
    scene.do(Join(squad.id, host.id))
    scene.say("", f"It joins {host.unit.name}, and they are one unit")


def _may_join(board: Board) -> bool:
    return board.squad.size == 1 and not is_transport(board.squad) and bool(_hosts(board))


def _remove_marker(scene: Scene) -> None:
    at, markers = scene.point("Tap the marker to take away"), scene.board.markers
    loose = (marker for marker in markers if marker.kind != "deployment_zone")
    if nearest := min(loose, key=lambda marker: math.dist(marker.at, at), default=None):
        scene.do(Mark(nearest, on=False))
    scene.say("", f"Removed {nearest.thing.name}" if nearest else "There are no markers")


def _draw_sideline(scene: Scene) -> None:
    (x0, y0), (x1, y1) = scene.point("Tap one corner of where the dead will go"), scene.point("Tap the opposite corner")
    scene.do(AddPiece(Terrain("sideline", ((x0, y0), (x1, y0), (x1, y1), (x0, y1)))))
    scene.say("", "Models that are put there count as off the table")


def _setting_a_status(system: System) -> Action:
    def run(scene: Scene) -> None:
        changes = {
            status: f"{'No longer' if scene.squad.is_(status) else 'Now'} {name}"
            for status, name in system.statuses.items()
        }
        status = scene.choose("What has changed?", changes)
        scene.mark(scene.squad, status, on=not scene.squad.is_(status))
        scene.say("", changes[status])

    return Action("set_status", "Change its status", run)


def _scoring(system: System) -> list[Action]:
    def place(scene: Scene) -> None:
        scene.do(Mark(system.objective_at(scene.point("Tap the middle of the objective"), scene.board)))
        scene.say("", f"Objective {len(scene.board.marked('objective')) + 1} is placed")

    def count(scene: Scene) -> None:
        if system.claim and not holders(system.claim(scene.board), scene):
            scene.say("", "There are no objectives. Place one first")

    return [
        Action(PLACE_OBJECTIVE, "Place an objective", place, None),
        Action("count_objectives", "Who holds the objectives?", count, None),
    ]


def _is_in_play(board: Board) -> bool:
    return bool(board.squad.standing or board.squad.lifted)


def _may_be_wrecked(board: Board) -> bool:
    return bool(board.squad.models) and board.unit.type in ("vehicle", "walker")


def actions_of(system: System) -> dict[str, Action]:
    """The game's actions by their ids. A game's own action takes the place of a shared one."""
    shared = [
        _special_move(system),
        Action(
            "range_and_sight",
            "Range and sight",
            lambda s: range_and_sight(s, system.optics, system.sight_remarks),
            has_a_target,
        ),
        _setting_a_status(system),
        Action("lose_models", "Casualties", lose_models, lambda board: bool(board.squad.waiting)),
        *([Action("recall", "Return to Reserve", _return_to_reserve, _is_in_play)] if system.arrivals else []),
        Action("wreck", "Become a wreck", _wreck, _may_be_wrecked),
        Action("join", "Join a unit", _join, _may_join),
        Action("set_zones", "Set the deployment zones", set_zones, None),
        Action("draw_sideline", "Mark a place for the dead", _draw_sideline, None),
        *(_scoring(system) if system.claim else []),
        Action("remove_marker", "Remove a marker", _remove_marker, None),
    ]
    own = {action.id: action for action in (*map(_declaring, system.moves), *system.actions)}
    return own | {action.id: action for action in shared if action.id not in own}
