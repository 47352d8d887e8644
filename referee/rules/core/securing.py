"""An objective that is secured stays held with nobody on it, until the enemy outscores its side as a phase ends."""

from __future__ import annotations

from referee.rules.core.board import Board, Marker
from referee.rules.core.effects import SetFact
from referee.rules.core.objectives import Claim, as_seen, secured_by, securing_fact
from referee.rules.core.ruling import holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import SIDE_NAMES, Side, Squad, opponent


def _secured(marker: Marker, side: Side | None) -> SetFact:
    return SetFact(securing_fact(marker), 0 if side is None else side + 1, is_dated=True)


def _held_by(squad: Squad, claim: Claim, board: Board) -> list[tuple[int, Marker]]:
    """The objectives that it is in range of and that its side holds, with their numbers."""
    near = [(n, each) for n, each in enumerate(board.marked("objective"), 1) if claim.is_in_range(squad, each)]
    holders = as_seen(claim, board) if near else []
    return [(number, marker) for number, marker in near if holders[number - 1] == squad.unit.side]


def secure(claim: Claim, scene: Scene) -> None:
    """The players say that an ability has secured the objectives that this unit holds."""
    side, held = scene.squad.unit.side, _held_by(scene.squad, claim, scene.board)
    scene.insist(holds(held, claim.rule, "It is not in range of an objective that its side holds"))
    for number, marker in held:
        scene.do(_secured(marker, side))
        scene.say(claim.rule, f"{SIDE_NAMES[side]} holds objective {number} until the enemy outscores it there")


def may_change(claim: Claim, board: Board) -> bool:
    """Whether any objective is secured, or any unit secures by itself. It is quick to tell."""
    objectives = board.marked("objective")
    secures = objectives and any(squad.any_has(*claim.secured_with) for squad in board.squads)
    return bool(secures) or any(secured_by(marker, board) is not None for marker in objectives)


def as_the_phase_ends(claim: Claim, board: Board) -> list[SetFact]:
    changes = [
        _secured(marker, None)
        for marker, holder in zip(board.marked("objective"), as_seen(claim, board), strict=True)
        if (side := secured_by(marker, board)) is not None and holder == opponent(side)
    ]
    if board.phase == claim.secured_in:
        own = (s for s in board.squads if s.unit.side == board.side and s.any_has(*claim.secured_with))
        changes += [_secured(marker, board.side) for squad in own for _, marker in _held_by(squad, claim, board)]
    return changes
