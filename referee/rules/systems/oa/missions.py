"""The three missions: their objectives, and who wins."""

from __future__ import annotations

import math

from referee.rules.core.board import BUILDINGS, Board, Marker
from referee.rules.core.effects import EndGame, Mark, SetFact
from referee.rules.core.limits import Away, Inside, Limit
from referee.rules.core.objectives import Claim, holders
from referee.rules.core.ruling import holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import SIDE_NAMES, SIDES, Squad, Unit
from referee.rules.system import SCORES
from referee.rules.systems.oa.drop import ATTACKER, DEFENDER
from referee.rules.systems.oa.movement import STATUSES, is_locked
from tabletop.shapes import inches

PLANETFALL, DECAPITATION, BREAK_THE_LINE = 1, 2, 3
NAMES = {PLANETFALL: "Planetfall", DECAPITATION: "Decapitation", BREAK_THE_LINE: "Break the Line"}
OBJECTIVES = {PLANETFALL: 5, DECAPITATION: 3, BREAK_THE_LINE: 0}  # that the Defender places
_SUDDEN_DEATH_POINTS = 3


def mission(board: Board) -> int:
    return board.facts.get("mission", PLANETFALL)


def claim(board: Board) -> Claim:
    def strength(unit: Unit) -> float:
        if board.house.oa.core_tactical_strength:
            return 1 + unit.number("Line", 0)
        return unit.number("Line", 1) * unit.number("Bulky", 1)

    def barred(squad: Squad) -> tuple[str, ...]:
        if squad.unit.has("Fortification"):
            return ("OA-C-14",)
        if is_locked(squad, board):
            return ("OA-OJ-1", "OA-C-18")
        return ("OA-OJ-1",) if squad.is_(*STATUSES) else ()

    return Claim("OA-OJ-2", inches(3), strength, barred, unopposed_rule="OA-OJ-1")


def place_objective(scene: Scene) -> None:
    """In Decapitation, the first is the Command Node."""
    board, placed = scene.board, scene.board.marked("objective")
    node = mission(board) == DECAPITATION and not placed
    number, wanted = len(placed) + 1, OBJECTIVES[mission(board)]
    which = f"objective {number} of {wanted}" if number <= wanted else "the objective"
    at = scene.point("Tap the building that is the Command Node" if node else f"Tap the middle of {which}")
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
    scene.do(Mark(marker))
    scene.say("OA-SQ-3", f"Objective {number} is placed")


def garrison_of(marker: Marker, board: Board) -> list[Squad]:
    building = board.piece_at(marker.at)
    return [squad for squad in board.squads if building and squad.walls and squad.posting.building == building.id]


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
        left = [sum(bool(s.size) for s in board.squads if s.unit.side == each) for each in (0, 1)]
        return int(left[side] > left[1 - side])  # Last Man Standing
    points = 2 * scene.yes(f"Did {name} slay the enemy Warlord?")
    return points + (mission(board) == PLANETFALL and scene.yes(f"Did {name} destroy a unit in its first turn?"))


def decide_the_victor(scene: Scene, last_standing: int | None = None) -> None:
    board, held = scene.board, holders(claim(scene.board), scene)
    worth = [1] * len(held)
    if mission(board) == DECAPITATION and held:
        inside = any(squad.unit.side == ATTACKER for squad in garrison_of(board.marked("objective")[0], board))
        worth[0] = 0 if held[0] == ATTACKER and not inside else 3
    points = [sum(each for each, holder in zip(worth, held, strict=True) if holder == side) for side in SIDES]
    for side in SIDES:
        points[side] += _SUDDEN_DEATH_POINTS if side == last_standing else 0
        points[side] += _secondaries(scene, side) if board.house.oa.secondaries_count else 0
    kills = [sum(s.unit.side != side and not s.size and s.lost > 0 for s in board.squads) for side in SIDES]
    scene.say(f"OA-M-{mission(board)}", f"{NAMES[mission(board)]}: Blue {points[0]} VP, Red {points[1]} VP")
    if points[0] != points[1]:
        scene.say("OA-OJ-3", f"{SIDE_NAMES[points[1] > points[0]]} wins")
    elif kills[0] != kills[1]:
        scene.say("OA-OJ-3", f"{SIDE_NAMES[kills[1] > kills[0]]} wins, having destroyed {max(kills)} to {min(kills)}")
    else:
        scene.say("OA-OJ-3", "It is a draw")
    scene.do(*(SetFact(SCORES[side], points[side]) for side in SIDES), EndGame())
