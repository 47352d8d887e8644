"""The three missions: their objectives, and who wins."""

from __future__ import annotations

import math

import shapely

from calibration.shapes import inches
from referee.rules.arrivals import holds
from referee.rules.board import BUILDINGS, SIDE_NAMES, Board, Marker, Squad
from referee.rules.limits import Away, Inside, Limit
from referee.rules.oa.drop import ATTACKER, DEFENDER
from referee.rules.objectives import Claim, holders
from referee.rules.scene import Scene
from referee.rules.system import OVER, SCORES

PLANETFALL, DECAPITATION, BREAK_THE_LINE = 1, 2, 3
NAMES = {PLANETFALL: "Planetfall", DECAPITATION: "Decapitation", BREAK_THE_LINE: "Break the Line"}
OBJECTIVES = {PLANETFALL: 5, DECAPITATION: 3, BREAK_THE_LINE: 0}  # that the Defender places
_CANNOT_HOLD = ("Locked in Combat", "Pinned", "Routed", "Stunned", "Suppressed")


def mission(board: Board) -> int:
    return board.facts.get("mission", PLANETFALL)


def claim(board: Board) -> Claim:
    def strength(squad: Squad) -> float:
        if squad.is_(*_CANNOT_HOLD) or squad.unit.has("Fortification"):
            return 0
        if board.house.oa.core_tactical_strength:
            return 1 + squad.unit.number("Line", 0)
        return squad.unit.number("Line", 1) * squad.unit.number("Bulky", 1)

    return Claim("OA-OJ-2", inches(3), strength, barred_rule="OA-OJ-1")


def place_objective(scene: Scene) -> None:
    """In Decapitation, the first is the Command Node."""
    board, placed = scene.board, scene.board.marked("objective")
    node = mission(board) == DECAPITATION and not placed
    at = scene.point("Tap the building that is the Command Node" if node else "Tap the middle of the objective")
    marker, building = Marker("objective", at, diameter=inches(board.house.oa.marker_diameter)), board.piece_at(at)
    if node:
        central = math.dist(at, (board.size[0] / 2, board.size[1] / 2)) <= inches(board.house.oa.node_from_centre)
        scene.insist(
            holds(
                building and building.kind in BUILDINGS and central, "OA-M-2", "The Node is a Building near the centre"
            )
        )
        marker = Marker("objective", at, outline=building.outline) if building else marker
    apart: list[Limit] = [
        Away([each.thing for each in placed], inches(6), "OA-SQ-3", strict=True),
        Inside(board.size, "OA-SQ-3", inches(6), strict=True),
    ]
    scene.insist(limit.check(marker.footprint) for limit in apart)
    scene.markers = (*board.markers, marker)
    scene.say("OA-SQ-3", f"Objective {len(placed) + 1} is placed")


def garrison_of(marker: Marker, board: Board) -> list[Squad]:
    return [s for s in board.squads if s.walls and s.waiting and s.walls.shape.covers(shapely.Point(marker.at))]  # type: ignore[union-attr]


def the_line(board: Board) -> list[Marker]:
    """Every Barricade and garrisoned Building in the Defender's half."""
    markers = [
        (p.kind, Marker("objective", p.polygon.representative_point().coords[0], outline=p.outline))
        for p in board.terrain
    ]
    return [
        marker
        for kind, marker in markers
        if (marker.at[1] > board.size[1] / 2) == bool(board.edge_of(DEFENDER))
        and (kind == "barricade" or (kind in BUILDINGS and garrison_of(marker, board)))
    ]


def _secondaries(scene: Scene, side: int) -> int:
    board, name = scene.board, SIDE_NAMES[side]
    if mission(board) == BREAK_THE_LINE:
        left = [sum(bool(s.models or s.waiting) for s in board.squads if s.unit.side == each) for each in (0, 1)]
        return int(left[side] > left[1 - side])  # Last Man Standing
    points = 2 * scene.yes(f"Did {name} slay the enemy Warlord?")
    return points + (mission(board) == PLANETFALL and scene.yes(f"Did {name} destroy a unit in its first turn?"))


def decide_the_victor(scene: Scene, last_standing: int | None = None) -> None:
    board, held = scene.board, holders(claim(scene.board), scene)
    worth = [1] * len(held)
    if mission(board) == DECAPITATION and held:
        inside = any(squad.unit.side == ATTACKER for squad in garrison_of(board.marked("objective")[0], board))
        worth[0] = 0 if held[0] == ATTACKER and not inside else 3
    scores = [
        (
            sum(points for points, holder in zip(worth, held, strict=True) if holder == side)
            + 3 * (side == last_standing)
            + (_secondaries(scene, side) if board.house.oa.secondaries_count else 0),
            sum(
                squad.unit.side != side and not (squad.models or squad.waiting) and bool(squad.lost or squad.lifted)
                for squad in board.squads
            ),
        )
        for side in (0, 1)
    ]
    scene.say(f"OA-M-{mission(board)}", f"{NAMES[mission(board)]}: Blue {scores[0][0]} VP, Red {scores[1][0]} VP")
    winner = "It is a draw" if scores[0] == scores[1] else f"{SIDE_NAMES[scores[1] > scores[0]]} wins"
    scene.say(
        "OA-OJ-3",
        winner
        + f", having destroyed {max(scores)[1]} to {min(scores)[1]}"
        * (scores[0][0] == scores[1][0] and scores[0] != scores[1]),
    )
    scene.facts |= {OVER: 1, **{SCORES[side]: scores[side][0] for side in (0, 1)}}
