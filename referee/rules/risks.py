"""Dangerous terrain."""

from __future__ import annotations

from referee.rules.core.board import DIFFICULT, Board
from referee.rules.core.checks import gap_to_nearest
from referee.rules.core.ruling import at_least
from referee.rules.core.scene import Scene
from referee.rules.core.units import Thing
from referee.rules.movement.kinds import DROPPED
from referee.rules.system import Action


def dangerous_terrain(rule: str, on_arrival_rule: str = "") -> Action:
    """With `on_arrival_rule`, difficult terrain is dangerous to a unit that has just landed in it."""

    def has_landed(board: Board) -> bool:
        return bool(on_arrival_rule) and board.squad.is_(DROPPED)

    def pieces(board: Board) -> tuple[Thing, ...]:
        return board.pieces(DIFFICULT if has_landed(board) else ["dangerous"])

    def run(scene: Scene) -> None:
        board = scene.board
        cited = on_arrival_rule if has_landed(board) else rule
        clear = (at_least(0, gap_to_nearest(model, pieces(board)), cited) for model in scene.squad.models)
        count = sum(not scene.settle(each, f"is model {n} clear of the terrain?") for n, each in enumerate(clear, 1))
        wounds = sum(face <= board.house.core.dangerous_on for face in scene.d6("Dangerous terrain", count))
        scene.say(cited, f"{count} in dangerous terrain, and {wounds} wounded")

    return Action("dangerous_terrain", "Dangerous terrain", run, lambda b: bool(b.squad.models and pieces(b)))
