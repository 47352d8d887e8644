"""One strike of the orbital barrage."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import shapely

from calibration.shapes import Point, inches
from referee.rules.arrivals import scattered
from referee.rules.board import BUILDINGS, Marker, Terrain
from referee.rules.checks import gap_to
from referee.rules.ruling import at_most
from referee.rules.scene import Scene

_BLAST_RADIUS = inches(5) / 2


@dataclass(frozen=True)
class Strike:
    outcome: Literal["misfire", "off_target", "direct_hit"]
    lands: Point
    hits: dict[int, int]  # models under the blast, by unit


def strike(aim: Point, scene: Scene) -> Strike:
    (face,) = scene.d6("Orbital strike")
    if face == 1:
        scene.say("OA-OB-2", "Rolled 1: a misfire")
        return Strike("misfire", aim, {})
    scene.say("OA-OB-2", f"Rolled {face}: {'a Direct Hit' if face >= 4 else 'off target'}")
    blast = Marker("blast", aim)
    if face < 4:
        blast = Marker("blast", scattered(blast.footprint, scene, 2, "OA-OB-2", scene.board.house.oa.hit_stays).centre)
    hits = {}
    for squad in scene.board.squads:
        under = [at_most(_BLAST_RADIUS, gap_to(model, blast.thing), "OA-OB-3", "{} from ") for model in squad.models]
        questions = (
            f"is model {n} of {squad.unit.name}, {check.text}, under the blast?" for n, check in enumerate(under, 1)
        )
        if count := sum(map(scene.settle, under, questions)):
            hits[squad.id] = count
            scene.say("OA-OB-3", f"{squad.unit.name}: {count} hit at Strength 9, AP 2, Damage 2, with no Cover Saves")
    return Strike("direct_hit" if face >= 4 else "off_target", blast.at, hits)


def barrage(scene: Scene) -> None:
    board = scene.board
    strikes = (len(board.marked("objective")) + 1) // 2
    scene.say("OA-OB-1", f"The objectives give the Attacker {strikes} in all")
    result = strike(scene.point("Tap where the strike is aimed"), scene)
    blast = Marker("blast", result.lands, diameter=2 * _BLAST_RADIUS)
    scene.markers = (*(m for m in board.markers if m.kind != "blast"), *[blast] * (result.outcome != "misfire"))
    for squad in (each for each in board.squads if each.id in result.hits):
        need, rolled = scene.profile("Cool", squad), sum(scene.d6(f"Cool Check for {squad.unit.name} ({squad.id})", 2))
        scene.mark(squad, *["Pinned"] * (rolled > need))
        scene.say(
            "OA-OB-4",
            f"{squad.unit.name} rolled {rolled} against {need}: {'Pinned' if rolled > need else 'not Pinned'}",
        )
    struck = [piece for piece in board.terrain if piece.polygon.covers(shapely.Point(result.lands))]
    if result.outcome != "direct_hit" or not struck:
        return
    proof = BUILDINGS if board.house.oa.buildings_are_not_cratered else ("fortification",)
    if any(piece.kind in proof for piece in struck):
        scene.say("OA-OB-6", f"The {struck[0].kind} takes a Glancing Hit")
    else:
        scene.craters.append(Terrain("crater", tuple(map(tuple, blast.footprint.rim(48).tolist()))))
        scene.say("OA-OB-5", 'The terrain there becomes a Crater, 5" across')
