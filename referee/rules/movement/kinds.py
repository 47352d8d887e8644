"""A kind of move: when it is made, what it needs, how far it goes and what it leaves behind."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from referee.rules.core.ability import Ability
from referee.rules.core.board import MOVEMENT, Board
from referee.rules.core.dice import Dice
from referee.rules.core.ruling import Ruling
from referee.rules.core.scene import Scene
from referee.rules.core.units import Figure, footprints, somewhere_among
from referee.rules.movement.gait import Gait
from tabletop.shapes import Footprint, Point

# What acts leave behind in every game. A unit remembers these until its next turn.
MOVED, ARRIVED, DROPPED, DISEMBARKED, CHARGED = "moved", "arrived", "dropped", "disembarked", "charged"
FELL_BACK = "fell_back"
DIFFICULT_TERRAIN = "difficult_terrain"  # the kind for a slowed move, in the games that roll for one


@dataclass(frozen=True)
class When:
    """A unit makes at most one act of each `slot` in a turn. With no `phases`, it may come at any time.

    `rarity` is how unusual the act is: each 1 makes it about three times less likely than a plain move. With None it
    is never guessed, so players have to name it.
    """

    slot: str = MOVEMENT
    phases: tuple[str, ...] = (MOVEMENT,)
    rarity: float | None = 0
    either_side: bool = False  # so also in the opponent's turn
    before_the_game: bool = False
    only_enemy: bool = False  # and never in its own


@dataclass(frozen=True)
class Trip:
    """Where some of a unit's models have gone. On its `board`, they are where they began."""

    board: Board
    places: Mapping[int, Footprint]  # by model
    roll: tuple[int, ...] = ()  # if it was entered
    reach: float | None = None  # if the players named it

    @cached_property
    def movers(self) -> tuple[Figure, ...]:
        return tuple(figure for figure in self.board.squad.standing if figure.id in self.places)

    @cached_property
    def starts(self) -> tuple[Footprint, ...]:
        return footprints(self.movers)

    @cached_property
    def ends(self) -> tuple[Footprint, ...]:
        return tuple(self.places[figure.id] for figure in self.movers)

    @property
    def standing(self) -> tuple[Footprint, ...]:
        """Where the whole unit stands after the trip."""
        return self.after.squad.models

    @cached_property
    def after(self) -> Board:
        squad = self.board.squad
        moved = tuple(each._replace(footprint=self.places.get(each.id, each.footprint)) for each in squad.standing)
        hidden = tuple(somewhere_among(footprints(moved), figure) for figure in squad.hidden)
        return self.board.with_own(replace(squad, standing=moved, hidden=hidden))

    @property
    def has_stragglers(self) -> bool:
        """Whether some of the unit has not moved, and so may yet follow."""
        return len(self.places) < len(self.board.squad.standing) + len(self.board.squad.lifted)


@dataclass(frozen=True)
class Crossing:
    """What a trip passed through, which may cost the unit models."""

    trip: Trip
    paths: tuple[tuple[Point, ...], ...]
    pushed_through: int  # models that needed their gait's other choice
    rules: frozenset[str]  # that the gaits which they took cite besides their own


def no_breach(_board: Board) -> list[Ruling]:
    return []


def always(_board: Board) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Kind:
    id: str
    name: str
    verb: str  # "Advanced"
    gait: Callable[[Board], Gait]
    when: When = field(default_factory=When)
    dice: Callable[[Board], Dice] = lambda _board: Dice()
    offered: Callable[[Board], bool] = always  # to such a unit at all
    needs: Callable[[Board], list[Ruling]] = no_breach  # as the move begins
    ends: Callable[[Trip], list[Ruling]] = lambda _trip: []
    leaves: tuple[str, ...] = (MOVED,)
    slip_of: str = ""  # the plain move, where a little too much of that is likelier than this
    names_its_reach: bool = False  # the players say how far it may go
    lets: str = ""  # of a special move: what the rule lets the unit do, which is how players pick one
    target_within: Callable[[int], float] = lambda _rolled: math.inf  # of a charge, in a straight line
    target_rule: str = ""  # by which the roll must cover that line too, if it must
    losses: Callable[[Crossing, Scene], int] = lambda _crossing, _scene: 0  # besides what terrain takes
    uses: tuple[Ability, ...] = ()
