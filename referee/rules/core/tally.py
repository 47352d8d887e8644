"""What the table shows of a turn, which is all that a mission is scored by."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from referee.rules.core.board import Board
from referee.rules.core.objectives import Claim
from referee.rules.core.units import Side, Squad, Unit, opponent

Holders = Sequence[Side | None]  # of each objective


@dataclass(frozen=True)
class Losses:
    """The models that one unit lost in one turn."""

    began: Squad  # the unit as it stood when the turn began
    slain: tuple[Unit, ...]  # the profile of each model that it lost
    is_destroyed: bool
    starting_strength: int


@dataclass(frozen=True)
class Tally:
    """One side's view of a turn."""

    board: Board
    side: Side
    claim: Claim
    holders: Holders
    held_at_first: frozenset[int] | None = None  # the side's objectives as its turn began, if that was seen
    losses: tuple[Losses, ...] = ()
    earlier_losses: tuple[Losses, ...] = ()  # in the turn before

    @property
    def enemy(self) -> Side:
        return opponent(self.side)

    @property
    def enemy_losses(self) -> list[Losses]:
        return [each for each in self.losses if each.began.unit.side == self.enemy]

    @property
    def kills(self) -> list[Losses]:
        """The enemy units that were destroyed."""
        return [each for each in self.enemy_losses if each.is_destroyed]

    def held(self, among: Iterable[int]) -> set[int]:
        """Which of those objectives the side holds."""
        return {number for number in among if self.holders[number] == self.side}

    def reached_by(self, squad: Squad) -> set[int]:
        """The objectives that the unit is in range of."""
        markers = enumerate(self.board.marked("objective"))
        return {number for number, marker in markers if self.claim.reaches(squad, marker)}
