"""Entering and leaving a building."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from referee.rules.core.board import BUILDINGS, DEPLOYMENT, Board, Terrain
from referee.rules.core.checks import gap_to
from referee.rules.core.effects import Destroy, Withdraw
from referee.rules.core.limits import Limit, Near
from referee.rules.core.ruling import Ruling, at_most, holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import Posting, ids
from referee.rules.movement.arrivals import Arrival
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import MOVED, When
from referee.rules.movement.legs import end_limits
from referee.rules.system import Action
from tabletop.errors import BadInputError
from tabletop.shapes import Footprint

GARRISONED = "garrisoned"  # a deed


@dataclass(frozen=True)
class Garrisoning:
    """One game's rules for buildings. `reach` is as far as a unit can go to get in or out."""

    rule: str
    leave_rule: str
    gait: Callable[[Board], Gait]
    reach: Callable[[Board], float]
    may_enter: Callable[[Board], list[Ruling]]

    def may_garrison(self, board: Board, building: Terrain) -> list[Ruling]:
        held = any(enemy.walls and enemy.posting.building == building.id for enemy in board.others(friendly=False))
        rulings = [*self.may_enter(board), *holds(not held, self.rule, "The enemy holds that building")]
        if board.phase == DEPLOYMENT:
            return rulings
        gaps = (gap_to(figure.footprint, building.thing) for figure in board.squad.standing + board.squad.lifted)
        return rulings + [
            at_most(self.reach(board), gap, self.rule, "It has {} to go to ").eased(board.leeway) for gap in gaps
        ]

    def _enter(self, scene: Scene) -> None:
        squad, building = scene.squad, scene.board.piece_at(scene.point("Tap the building"))
        if not building or building.kind not in BUILDINGS:
            raise BadInputError("That is not a building. Tap inside one, or name the piece first.")
        scene.insist(self.may_garrison(scene.board, building))
        scene.do(Withdraw(squad.id, ids(squad.standing + squad.lifted), Posting(building=building.id)))
        scene.say(self.rule, f"It garrisons the {building.kind}, and is measured from its walls. Take it off the table")

    @property
    def actions(self) -> list[Action]:
        def may_ask(board: Board) -> bool:
            squad = board.squad
            return bool((squad.size or squad.lifted) and board.pieces(BUILDINGS)) and not squad.walls

        return [Action("garrison", "Garrison a building", self._enter, may_ask)]

    def _outside(self, _lead: Footprint | None, board: Board) -> list[Limit]:
        walls = [board.squad.walls] if board.squad.walls else []
        return [Near(walls, self.reach(board), self.leave_rule), *end_limits(self.gait(board), board)]

    @property
    def leaving(self) -> Arrival:
        return Arrival(
            "leave",
            "Leave the building",
            self._outside,
            lambda _footprints, _board: [],
            lambda _board: (self.leave_rule, "That was its move"),
            lambda board: holds(not board.squad.is_(GARRISONED), self.leave_rule, "It has only just gone in"),
            When(),
            leaves=lambda _board: (MOVED,),
            offered=lambda board: bool(board.squad.walls),
        )


def lose_models(scene: Scene) -> None:
    """Asks for the casualties of a unit that the camera cannot see."""
    squad = scene.squad
    count = min(scene.number(f"How many of its {len(squad.waiting)} are lost?"), len(squad.waiting))
    last_first = sorted(squad.waiting, key=lambda figure: figure.unit != squad.unit)  # characters die last
    scene.do(Destroy(ids(last_first[:count])))
    scene.say("", f"{count} lost, and {len(squad.waiting) - count} left")
