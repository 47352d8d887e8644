"""What the two editions share: their numbers, coherency, and how a model gets over the table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from referee.rules.core.board import BUILDINGS, OBSTACLES, Board, level_with
from referee.rules.core.checks import forms_one_chain, gap_to, near, squadmates
from referee.rules.core.limits import Away, off
from referee.rules.core.ruling import Ruling, at_most, breaches, holds
from referee.rules.core.units import Squad, Thing, Unit
from referee.rules.movement.gait import Gait
from referee.rules.movement.melee import Melee
from tabletop.shapes import Base, Footprint, inches

HEIGHT = inches(5)  # of engagement, coherency and objectives
SHOCKED, HOVERING = "battle_shocked", "hovering"  # statuses
LEADERS = ("Leader", "Support")
SHOCK_TEST = "shock_test"  # an action
DENSE, LIGHT = (*BUILDINGS, "ruin", "wood"), (*OBSTACLES, "wreck")  # 11th edition's classes of terrain
_COHERENCY, _SPAN = inches(2), inches(9)
_LARGE_UNIT = 7  # models, from which each needs two neighbours in 10th edition
_LOW_TERRAIN = inches(2)
WALL_HEIGHT = inches(4)  # the least that a wall of unknown height can be
_FLIGHT_COST, _HOVERING_MOVE = inches(2), inches(20)
_NORMAL_ROWS = (11, 12, 31)  # Normal moves and Advances


def is_big(unit: Unit) -> bool:
    return unit.type in ("vehicle", "walker", "monster") or unit.has("Monster", "Vehicle")


def flies(unit: Unit) -> bool:
    return unit.has("Fly", "Aircraft") or unit.type in ("jump", "jetbike")


def passes_walls(unit: Unit) -> bool:
    return unit.type in ("infantry", "jump") or unit.has("Infantry", "Beast")


def keeps_low(unit: Unit) -> bool:
    """Whether the unit is Infantry, a Beast or a Swarm, which terrain shelters."""
    return (passes_walls(unit) and not is_big(unit)) or unit.has("Swarm")


def is_aircraft(unit: Unit, status: Sequence[str]) -> bool:
    return unit.has("Aircraft") and HOVERING not in status


def on_the_ground(board: Board) -> bool:
    return not board.squad.aloft


def within_its_reach(board: Board) -> list[Squad]:
    """The enemies that it can charge and fight: Aircraft only if it flies."""
    return [squad for squad in board.others(friendly=False) if flies(board.unit) or not squad.aloft]


@dataclass(frozen=True)
class Edition:
    number: int
    engagement: float
    from_enemies: float  # on arrival
    reserve_share: float  # of an army's points

    @property
    def is_tenth(self) -> bool:
        return self.number == 10

    @property
    def melee(self) -> Melee:
        return Melee(self.engagement, HEIGHT)

    def rule(self, row: int) -> str:
        return f"W{self.number}-{row}"

    def tall_terrain(self, board: Board) -> list[tuple[Thing, float]]:
        """What it must go round or climb. A height that nobody has given counts in its favour, except a wall's."""
        unit = board.unit
        through = passes_walls(unit) or (not self.is_tenth and unit.has("Swarm", "Mobile"))
        walls = [] if through else [(wall, WALL_HEIGHT) for piece in board.terrain for wall in piece.wall_things]
        solid = (*BUILDINGS, *LIGHT, "hill", "platform") if self.is_tenth else () if through else (*BUILDINGS, "wood")
        return walls + [
            (p.thing, p.height) for p in board.terrain if p.kind in solid and p.height and p.height > _LOW_TERRAIN
        ]

    def _pivot(self, board: Board) -> float:
        """On a round base no turn can be seen."""
        return inches(2 if is_big(board.unit) else 1) if self.is_tenth else 0

    def big_friends(self, board: Board) -> list[Squad]:
        """The friendly vehicles and monsters that the unit must go round."""
        friends = board.others(friendly=True) if self.is_tenth and is_big(board.unit) else ()
        return [squad for squad in friends if is_big(squad.unit) and not squad.aloft]

    def _models_in_the_way(self, board: Board, row: int, strides: bool) -> tuple[Thing, ...]:
        squads = [squad for squad in board.others(friendly=False) if not squad.aloft] + self.big_friends(board)
        if strides:
            squads = [squad for squad in squads if squad.unit.has("Titanic")]
        elif is_big(board.unit) and not self.is_tenth and row in _NORMAL_ROWS:
            squads = [squad for squad in squads if is_big(squad.unit)]
        return tuple(thing for squad in squads for thing in squad.things)

    def walking(self, board: Board, row: int, reach: float, charging: bool = False) -> Gait:
        strides = board.unit.has("Super-heavy Walker") and not charging
        return Gait(
            "GEN-2" if row == 11 else self.rule(row),
            reach,
            self.engagement,
            self.rule(2),
            HEIGHT,
            crosses_zones=charging or not self.is_tenth or strides,
            ends_in_zones=charging,
            in_the_way=self._models_in_the_way(board, row, strides),
            free_step=_LOW_TERRAIN,
            climbs=() if strides else tuple(self.tall_terrain(board)),
            climb_rule=self.rule(18 if any(piece.kind == "ruin" for piece in board.terrain) else 17),
            pivot=self._pivot(board),
            pivot_rule=self.rule(16),
            least_pivot=board.house.current.least_pivot,
        )

    def with_any_flight(self, on_foot: Gait, board: Board) -> Gait:
        if not flies(board.unit):
            return on_foot
        flying = replace(on_foot, flies=True, shuns_bystanders=False, also=self.rule(20))
        if self.is_tenth:
            return flying
        cost = 0 if board.unit.has("Hover") else _FLIGHT_COST
        return replace(on_foot, otherwise=replace(flying, reach=on_foot.reach - cost, climbs=(), level=True))

    def move(self, board: Board) -> float:
        is_hovering = self.is_tenth and board.unit.has("Aircraft") and board.squad.is_(HOVERING)
        return _HOVERING_MOVE if is_hovering else board.unit.allowance

    def gait(self, board: Board) -> Gait:
        """How the unit makes a Normal move."""
        return self.with_any_flight(self.walking(board, 11, self.move(board)), board)

    def may_stand(self, ends: Sequence[Footprint], board: Board) -> list[Ruling]:
        """Only some models may stop above the ground floor."""
        unit = board.unit
        climber = not self.is_tenth and (unit.type == "monster" or unit.has("Monster", "Swarm"))
        rulings = self._off_the_barricades(ends, board) if self.is_tenth else []
        if passes_walls(unit) or flies(unit) or climber:
            return rulings
        pieces = (board.piece_at(end.centre) for end in ends if end.z - end.z_error > _LOW_TERRAIN)
        upstairs = [piece.kind for piece in pieces if piece and piece.kind in (("ruin",) if self.is_tenth else DENSE)]
        return rulings + holds(
            not upstairs, self.rule(18), f"It may stop only on a {''.join(upstairs[:1])}'s ground floor"
        )

    def _off_the_barricades(self, ends: Sequence[Footprint], board: Board) -> list[Ruling]:
        """A barricade's lean fattens its outline, so only a base's middle is taken to show that it is on one."""
        barricades = near(board.pieces(OBSTACLES), ends, 0)
        middles = (replace(end, base=Base(0, 0)) for end in ends if barricades)
        on_one = breaches(off(barricades, "").check(middle).eased(board.leeway) for middle in middles)
        return holds(not on_one, self.rule(17), "It may not stop on a barricade")

    def clear_of_aircraft(self, ends: Sequence[Footprint], board: Board) -> list[Ruling]:
        """An Aircraft holds nobody, but no move may end engaged with it."""
        aircraft = [thing for squad in board.others(friendly=False) if squad.aloft for thing in squad.things]
        away = Away(aircraft, self.engagement, self.rule(21), strict=True)
        return breaches(away.check(end).eased(board.leeway) for end in ends if aircraft)

    def grounded(self, board: Board) -> list[Ruling]:
        return holds(not board.squad.aloft, self.rule(21), "An Aircraft makes no such move")

    def _neighbours(self, footprints: Sequence[Footprint], index: int) -> list[Ruling]:
        model, mates, rule = footprints[index], squadmates(footprints, index), self.rule(3)
        gaps = sorted((gap_to(model, mate) for mate in level_with(model, mates, HEIGHT)), key=lambda d: d.length)
        if self.is_tenth:
            if len(gaps) < 2:
                return holds(False, rule, "Coherency: a model has too few squadmates on its level")
            return [
                at_most(_COHERENCY, replace(gaps[1], to=""), rule, "Coherency: a model's second squadmate is at {}")
            ]
        if len(gaps) < len(mates):
            return holds(False, rule, 'Coherency: two models are over 5" apart in height')
        return [at_most(_SPAN, replace(gaps[-1], to=""), rule, "Coherency: the unit spans {}")]

    def coherency(self, footprints: Sequence[Footprint], board: Board) -> list[Ruling]:
        rulings = [forms_one_chain(footprints, _COHERENCY, self.rule(3), HEIGHT)]
        if len(footprints) >= (_LARGE_UNIT if self.is_tenth else 2):
            rulings += [ruling for index in range(len(footprints)) for ruling in self._neighbours(footprints, index)]
        return [ruling.eased(board.leeway) for ruling in rulings]
