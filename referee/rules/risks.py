"""What terrain does to the models that a move took into it."""

from __future__ import annotations

from referee.rules.board import DIFFICULT, Board, Thing
from referee.rules.checks import gap_to_nearest
from referee.rules.gait import Gait
from referee.rules.moves import Move
from referee.rules.ruling import at_least
from referee.rules.scene import Scene
from referee.rules.system import Action


def models_at_risk(move: Move, scene: Scene) -> int:
    return sum(
        not scene.settle(clear, f"did moved model {n} keep out of the terrain?")
        for n, clear in enumerate(move.at_risk, 1)
    )


def losses(move: Move, gait: Gait, scene: Scene) -> int:
    lost = sum(
        not scene.settle(clear, f"is moved model {n} clear of the terrain?")
        for n, clear in enumerate(move.in_closed, 1)
    )
    if lost:
        scene.say(gait.risk_rule, f"{lost} stopped on Impassable terrain, and {'is' if lost == 1 else 'are'} destroyed")
    if gait.risk == "slowed":
        return lost
    faces = scene.d6("Difficult terrain: one for each model in it", models_at_risk(move, scene))
    crashed = sum(face <= gait.crash_on for face in faces)
    if faces:
        scene.say(gait.risk_rule, f"Rolled {', '.join(map(str, faces))} for the terrain: {crashed} lost, with no save")
    return lost + crashed


def dangerous_terrain(rule: str, on_arrival_rule: str = "") -> Action:
    """With `on_arrival_rule`, difficult terrain is dangerous to a unit that has just landed in it."""

    def pieces(board: Board) -> tuple[Thing, ...]:
        return board.pieces(DIFFICULT if on_arrival_rule and board.squad.is_("Arrived") else ["dangerous"])

    def run(scene: Scene) -> None:
        board, cited = scene.board, (scene.squad.is_("Arrived") and on_arrival_rule) or rule
        clear = (at_least(0, gap_to_nearest(model, pieces(board)), cited) for model in scene.squad.models)
        count = sum(not scene.settle(each, f"is model {n} clear of the terrain?") for n, each in enumerate(clear, 1))
        wounds = sum(face <= board.house.core.dangerous_on for face in scene.d6("Dangerous terrain", count))
        scene.say(cited, f"{count} in dangerous terrain, and {wounds} wounded")

    return Action("Dangerous terrain", run, lambda board: bool(board.squad.models and pieces(board)))
