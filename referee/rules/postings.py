"""Garrisons, wrecks, characters and going back to Reserve: alike in every game."""

from __future__ import annotations

import math
from dataclasses import replace

from calibration.errors import BadInputError
from calibration.shapes import Footprint, inches
from referee.rules.arrivals import Arrival, holds
from referee.rules.board import BUILDINGS, Board, Posting, Terrain
from referee.rules.checks import gap_to, unit_gap
from referee.rules.limits import Away, Inside, Limit, Near, off
from referee.rules.ruling import at_most
from referee.rules.scene import Scene
from referee.rules.system import Action

_JOINS_WITHIN = inches(2)
_USUAL_MOVE = inches(6)


def _garrison(scene: Scene) -> None:
    board, squad = scene.board, scene.squad
    building = board.piece_at(at := scene.point("Tap the building"))
    if not building or building.kind not in BUILDINGS:
        raise BadInputError("That is not a building. Tap inside one, or name the piece first.")
    scene.insist(
        holds(
            squad.unit.type == "infantry" or not board.house.li.only_infantry_garrison,
            "LI-C-7",
            "Only Infantry can garrison a building",
        )
    )
    going = squad.models + squad.lifted
    if board.phase != "deployment":
        reach = squad.unit.move or _USUAL_MOVE
        scene.insist(
            at_most(reach, gap_to(m, building.thing), "GEN-2", "It has {} to go to ").eased(board.leeway) for m in going
        )
    scene.withdrawn += going
    scene.postings[squad.id] = Posting(building=at, joined=squad.posting.joined)
    scene.say("GEN-1", f"It garrisons the {building.kind}, and is measured from its walls. Take it off the table")


def _outside(_lead: Footprint | None, board: Board) -> list[Limit]:
    walls = board.squad.things[-1:]
    return [
        Near(walls, board.unit.move or _USUAL_MOVE, "GEN-2"),
        Inside(board.size, "GEN-2"),
        Away(board.enemies, inches(1), "GEN-2", strict=True),
        off([*board.friends, *board.pieces(BUILDINGS)], "GEN-2"),
    ]


LEAVE_BUILDING = Arrival(
    "Leave the building",
    lambda _board: [],
    _outside,
    lambda _footprints, _board: [],
    lambda _board: ("GEN-2", "That was its move"),
    offered=lambda board: bool(board.squad.walls),
    may_be_tidied=False,
)


def _return_to_reserve(scene: Scene) -> None:
    scene.withdrawn += scene.squad.models + scene.squad.lifted
    scene.postings[scene.squad.id] = Posting(joined=scene.squad.posting.joined)
    scene.say("", "It goes into Reserve. Take it off the table")


def _wreck(scene: Scene) -> None:
    models = scene.squad.models
    at = scene.point("Tap the vehicle") if models[1:] else models[0].centre
    wreck = min(models, key=lambda model: math.dist(model.centre, at))
    scene.wrecked.append(wreck)
    scene.features.append(
        Terrain("wreck", tuple(map(tuple, wreck.rim(4 if wreck.base.hull else 24).tolist())), error=wreck.error)
    )
    scene.say("", "It is a wreck: leave it where it is, as difficult terrain")


def _join(scene: Scene) -> None:
    board, squad = scene.board, scene.squad
    host = scene.pick(
        "Join which unit?", (s for s in board.others(friendly=True) if s.size and s.posting.joined is None)
    )
    if squad.models and host.models:
        scene.insist(
            [
                at_most(_JOINS_WITHIN, unit_gap(squad.things, host.things), "GEN-1", "It stands {} from ").eased(
                    board.leeway
                )
            ]
        )
    scene.postings[squad.id] = replace(squad.posting, joined=host.id)
    scene.say("", f"It joins {host.unit.name}, and keeps coherency with them")


def _leave(scene: Scene) -> None:
    scene.postings[scene.squad.id] = replace(scene.squad.posting, joined=None)
    scene.say("", "It is on its own again")


def _was_on_table(board: Board) -> bool:
    return bool(board.squad.models or board.squad.lifted)


ACTIONS = [
    Action(
        "Garrison a building", _garrison, lambda b: bool(b.squad.size and b.pieces(BUILDINGS)) and not b.squad.walls
    ),
    Action("Return to Reserve", _return_to_reserve, _was_on_table),
    Action(
        "Become a wreck", _wreck, lambda board: bool(board.squad.models) and board.unit.type in ("vehicle", "walker")
    ),
    Action("Join a unit", _join, lambda board: board.squad.size == 1 and board.squad.posting.joined is None),
    Action("Leave its unit", _leave, lambda board: board.squad.posting.joined is not None),
]
