"""Works out, before anything has moved, the roll that a charge would need and how far off a unit can strike."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import shapely

from referee.geometry.gaps import gap
from referee.geometry.ground import within
from referee.rules.core.board import Board
from referee.rules.core.checks import TOUCHING, unit_gap
from referee.rules.core.limits import allowed_places
from referee.rules.core.ruling import ON_THE_BOUND
from referee.rules.core.units import Figure, Squad, Thing
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import Kind
from referee.rules.movement.legs import Leg, cheapest_leg, end_limits
from referee.rules.movement.melee import Melee
from tabletop.shapes import Footprint, Point, inches

_NEAREST = 3  # models of each unit that are tried: the one that is nearest may be walled in
_PLACES = 8  # that are tried around each target model, besides the nearest
_EVEN_ODDS = 0.5


@dataclass(frozen=True)
class Need:
    """The least total that will do, which is 0 where no dice are rolled, and the chance of it."""

    roll: int
    chance: float


@dataclass(frozen=True)
class Charge:
    """`length` is the way to the enemy, with what terrain adds. A need is None where no roll would do."""

    target: int
    length: float
    line: tuple[Point, ...]
    from_here: Need | None
    after_moving: Need | None


@dataclass(frozen=True)
class Threat:
    """How far off a unit can strike, from its bases to its victim's, over open ground."""

    even_odds: float
    at_most: float


@dataclass(frozen=True)
class Charging:
    """A unit's charge, on a board where it has yet to make it. `move` is how far it may go first."""

    kind: Kind
    melee: Melee
    board: Board
    move: float = 0

    @property
    def grip(self) -> float:
        """How far short of the enemy it may stop. What is allowed for touching is not a distance to count on."""
        return self.melee.reach if self.melee.reach > TOUCHING else 0

    @staticmethod
    def _reach(gait: Gait, rolled: int) -> float:
        return (gait.reach if gait.into_contact is None else gait.into_contact) + inches(rolled)

    def _strikes(self, gait: Gait, rolled: int) -> float:
        return self.move + min(self._reach(gait, rolled) + self.grip, self.kind.target_within(rolled))

    def longest(self, gait: Gait) -> float:
        """How far the unit can go in all, on the best roll."""
        return self.move + self._reach(gait, self.kind.dice(self.board).most)

    def farthest(self, gait: Gait) -> float:
        """How far off its target can be, on the best roll."""
        return self._strikes(gait, self.kind.dice(self.board).most)

    def threat(self) -> Threat:
        gait, chances = self.kind.gait(self.board), self.kind.dice(self.board).chances()
        likely = max(rolled for rolled, chance in chances.items() if chance >= _EVEN_ODDS)
        return Threat(self._strikes(gait, likely), self.farthest(gait))

    def _places_beside(self, start: Footprint, enemy: Thing) -> list[Footprint]:
        """Some places where the model would be engaged with that enemy, if there is room for it there."""
        rim = within(start, enemy.shape, self.melee.reach, 24).exterior
        spread = rim.interpolate([number / _PLACES for number in range(_PLACES)], normalized=True)
        spots = [rim.interpolate(rim.project(shapely.Point(start.centre))), *spread]
        z = enemy.shape.z if isinstance(enemy.shape, Footprint) else start.z
        reaches_it = self.grip and abs(z - start.z) <= self.melee.height
        return [replace(start, x=s.x, y=s.y, z=start.z if reaches_it else z) for s in spots]

    def _ways(self, figure: Figure, target: Squad, farthest: float) -> Iterator[tuple[Gait, Leg]]:
        """The model's ways to the target: on foot, and by any other gait that it may choose."""
        board, start = self.board.as_profile(figure.unit), figure.footprint
        usual = self.kind.gait(board)
        enemies = sorted(target.things, key=lambda thing: gap(start, thing.shape))[:_NEAREST]
        beside = [place for enemy in enemies for place in self._places_beside(start, enemy)]
        ends = allowed_places(beside, end_limits(usual, self.board))
        for gait in (usual, usual.otherwise):
            if not (ends and gait and gait.ends_in_zones):
                continue
            if leg := cheapest_leg(replace(gait, reach=farthest), start, ends, board):
                yield gait, leg

    def _need(self, gait: Gait, length: float, apart: float) -> Need | None:
        for rolled, chance in self.kind.dice(self.board).chances().items():
            if max(length - self._reach(gait, rolled), apart - self.kind.target_within(rolled)) <= ON_THE_BOUND:
                return Need(rolled, chance)
        return None

    def against(self, target: Squad) -> Charge | None:
        """The charge at that target, or None if it is out of range even after moving."""
        squad, farthest = self.board.squad, self.threat().at_most
        apart = unit_gap(squad.things, target.things).length
        if apart - ON_THE_BOUND > farthest:
            return None
        nearest = sorted(squad.standing, key=lambda f: min(gap(f.footprint, thing.shape) for thing in target.things))
        best, least = None, math.inf
        for figure in nearest[:_NEAREST]:
            for gait, leg in self._ways(figure, target, farthest):
                if (short := leg.cost - self._reach(gait, 0)) < least:
                    best, least = (gait, leg), short
            if best and best[1].cost <= apart:  # nothing is in its way, so no other model can do better
                break
        if not best:
            return None
        gait, leg = best
        length = leg.cost + self.melee.reach - self.grip
        after_moving = self._need(gait, length - self.move, apart - self.move) if self.move else None
        charge = Charge(target.id, length, leg.path.points, self._need(gait, length, apart), after_moving)
        return charge if charge.from_here or charge.after_moving else None
