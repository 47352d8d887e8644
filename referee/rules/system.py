"""A game system: numbers, hooks and procedures over the shared checks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from calibration.shapes import Footprint
from referee.rules.arrivals import Arrival
from referee.rules.board import Board
from referee.rules.gait import Gait
from referee.rules.objectives import Claim
from referee.rules.ruling import Ruling
from referee.rules.scene import Scene
from referee.rules.zones import deployed_in_their_zones


def on_table(board: Board) -> bool:
    return bool(board.squad.models)


def in_reserve(board: Board) -> bool:
    return board.squad.in_reserve


@dataclass(frozen=True)
class Action:
    """Something that players ask for on the dashboard. With no `offered`, it is for the table and not a unit."""

    name: str
    run: Callable[[Scene], object]
    offered: Callable[[Board], bool] | None = on_table


@dataclass(frozen=True)
class Step:
    """Part of setting up. `finish` runs when the players move on from it."""

    name: str
    text: str
    finish: Callable[[Scene], None] = lambda _scene: None


DEPLOYMENT = Step(
    "deployment", "Deploy the armies and group them into units, then start round 1.", deployed_in_their_zones
)
SCORES = ("score of side 0", "score of side 1")  # facts
OVER = "game over"  # a phase, and the fact that leads to it


def _anything_goes(_board: Board) -> list[Ruling]:
    return []


@dataclass(frozen=True)
class System:
    name: str
    phases: tuple[str, ...]  # one of them is "movement"
    gait: Callable[[Board], Gait]  # of an ordinary move
    coherency: Callable[[Sequence[Footprint], Board], list[Ruling]]
    claim: Callable[[Board], Claim] | None
    arrivals: Mapping[str, Arrival] = field(default_factory=dict)
    actions: Sequence[Action] = ()
    may_move: Callable[[Board], list[Ruling]] = _anything_goes  # breaches only
    uses_orders: bool = False  # and both players act in each phase, rather than taking whole turns
    objective_mm: float = 0
    terrain_objectives: bool = False  # one that is put on a piece is that whole piece
    setup: tuple[Step, ...] = (DEPLOYMENT,)
    end_phase: Callable[[Scene], None] = lambda _scene: None
    reminder: Callable[[Board], str | None] = lambda _board: None  # of something that is due
