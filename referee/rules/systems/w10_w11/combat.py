"""Charges, and the moves of the Fight phase."""

from __future__ import annotations

from dataclasses import dataclass, replace

from referee.rules.core.board import Board
from referee.rules.core.checks import unit_gap
from referee.rules.core.dice import Dice
from referee.rules.core.ruling import Ruling, at_most, breaches, holds
from referee.rules.core.units import Squad, Thing
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import CHARGED, FELL_BACK, Kind, Trip, When
from referee.rules.movement.melee import Melee, towards
from referee.rules.movement.transports import BAILED_OUT
from referee.rules.systems.w10_w11.edition import Edition, flies
from referee.rules.systems.w10_w11.movement import ADVANCED, RODE
from tabletop.shapes import inches

_CHARGE_RANGE, _INTERVENES_WITHIN, _OBJECTIVE_RANGE = inches(12), inches(6), inches(3)


@dataclass(frozen=True)
class Combat:
    edition: Edition

    def _charging(self, board: Board) -> Gait:
        return self.edition.with_any_flight(self.edition.walking(board, 23, 0, charging=True), board)

    def _may_charge(self, board: Board) -> list[Ruling]:
        squad, rule = board.squad, self.edition.rule
        return [
            *holds(not squad.is_(ADVANCED), rule(22), "It cannot charge after an Advance"),
            *holds(not squad.is_(FELL_BACK), rule(22), "It cannot charge after Falling Back"),
            *holds(not squad.is_(RODE), rule(28), "It cannot charge after leaving a transport that has moved"),
            *holds(not squad.is_(BAILED_OUT), rule(29), "It cannot charge out of a wreck"),
            *self.edition.melee.unengaged(board, rule(22), "It is engaged already"),
        ]

    def _within_reach(self, board: Board) -> list[Squad]:
        return [squad for squad in board.others(friendly=False) if flies(board.unit) or not squad.aloft]

    def _target_within(self, rolled: int) -> float:
        return _CHARGE_RANGE if self.edition.is_tenth else inches(rolled)

    def _reaches_its_targets(self, trip: Trip) -> list[Ruling]:
        """Its targets are the units that it ends engaged with."""
        board, melee, rule = trip.board, self.edition.melee, self.edition.rule
        enemies = self._within_reach(board)
        rulings = melee.ends_engaged(trip, rule(23), [thing for squad in enemies for thing in squad.things])
        if breaches(rulings):
            return rulings + towards(trip, board.enemies, rule(23), "it must end nearer its target")
        rolled = self._target_within(sum(trip.roll)) if trip.roll else _CHARGE_RANGE
        for target in melee.foes_at(trip.standing, enemies, board.leeway):
            gap = replace(unit_gap(board.squad.things, target.things), to=" away")
            rulings.append(at_most(rolled, gap, rule(22), "Its target was {}").eased(board.leeway))
        afterwards = trip.after.squad.possible_places
        met = [t for s in enemies if melee.may_reach(afterwards, s.possible_things, board.leeway) for t in s.things]
        nearer = towards(trip, met, rule(23), "it must end nearer its target")
        return rulings + nearer + self.edition.may_stand(trip.ends, board)

    def _may_intervene(self, board: Board) -> list[Ruling]:
        rule, reach = self.edition.rule(36), _INTERVENES_WITHIN if self.edition.is_tenth else _CHARGE_RANGE
        chargers = [t for squad in board.others(friendly=False) if squad.is_(CHARGED) for t in squad.possible_things]
        is_near = Melee(reach).may_reach(board.squad.possible_places, chargers, board.leeway)
        provoked = board.side != board.unit.side and is_near
        return [
            *holds(provoked, rule, "No enemy has just charged near it"),
            *holds(board.unit.type != "vehicle", rule, "Of Vehicles, only Walkers intervene"),
            *self.edition.melee.unengaged(board, rule, "It is engaged already"),
        ]

    def _closing_in(self, board: Board, row: int, inches_allowed: float) -> Gait:
        """Fly is no help in a melee, but nor is any turn of a model taken for a pivot."""
        return replace(self.edition.walking(board, row, inches(inches_allowed), charging=True), pivot=0)

    def _piles_in(self, trip: Trip) -> list[Ruling]:
        melee, rule = self.edition.melee, self.edition.rule(24)
        return melee.piling_in(trip, rule) + melee.ends_engaged(trip, rule)

    def _consolidates(self, trip: Trip) -> list[Ruling]:
        board, melee, rule = trip.board, self.edition.melee, self.edition.rule(25)
        on_the_enemy = melee.piling_in(trip, rule) + melee.ends_engaged(trip, rule)
        objectives = [marker.thing for marker in board.marked("objective")]
        if not breaches(on_the_enemy) or melee.foes(board):
            return on_the_enemy
        if not objectives:  # players often leave their objectives out of the referee
            return [Ruling(rule, "too_close", "It must have gone towards an objective")]
        gap = unit_gap([Thing.model("", each) for each in trip.standing], objectives)
        in_range = at_most(_OBJECTIVE_RANGE, gap, rule, "It engages nobody, and ends {} from ").eased(board.leeway)
        return [in_range, *towards(trip, objectives, rule, "it must close on the objective")]

    @property
    def kinds(self) -> list[Kind]:
        edition = self.edition

        def has_fought(board: Board, row: int) -> list[Ruling]:
            return holds(edition.melee.has_fought(board), edition.rule(row), "It is not in a fight")

        charge = Kind(
            "charge",
            "Charge",
            "Charged",
            self._charging,
            When("charge", ("charge",), 0.5),
            lambda _board: Dice(2),
            offered=lambda board: not board.squad.aloft,
            needs=self._may_charge,
            ends=self._reaches_its_targets,
            leaves=(CHARGED,),
            target_within=self._target_within,
        )
        pile_in = Kind(
            "pile_in",
            "Pile in",
            "Piled in",
            lambda board: self._closing_in(board, 24, board.house.core.pile_in),
            When("pile_in", ("fight",), 0.5, either_side=True),
            offered=charge.offered,
            needs=lambda board: has_fought(board, 24),
            ends=self._piles_in,
            leaves=(),
        )
        return [
            charge,
            pile_in,
            replace(
                pile_in,
                id="consolidate",
                name="Consolidate",
                verb="Consolidated",
                gait=lambda board: self._closing_in(board, 25, board.house.core.consolidate),
                when=When("consolidate", ("fight",), 1, either_side=True),
                needs=lambda board: has_fought(board, 25),
                ends=self._consolidates,
            ),
            replace(
                charge,
                id="heroic_intervention",
                name="Heroic Intervention",
                verb="Intervened",
                when=When("charge", ("charge",), 2.5, either_side=True, only_enemy=True),
                needs=self._may_intervene,
            ),
        ]
