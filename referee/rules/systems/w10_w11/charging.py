"""Charges and Heroic Interventions."""

from __future__ import annotations

from dataclasses import dataclass, replace

from referee.rules.core.board import Board
from referee.rules.core.checks import unit_gap
from referee.rules.core.dice import Dice
from referee.rules.core.ruling import Ruling, at_most, breaches, holds, tape
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import CHARGED, FELL_BACK, Kind, Trip, When
from referee.rules.movement.melee import Melee, towards
from referee.rules.movement.transports import BAILED_OUT
from referee.rules.systems.w10_w11.edition import SHOCKED, Edition, on_the_ground, within_its_reach
from referee.rules.systems.w10_w11.movement import ADVANCED, FOUGHT_OUT, RODE
from tabletop.shapes import inches

_CHARGE_RANGE, _INTERVENES_WITHIN = inches(12), inches(6)
_CAPPED_ROLL = 6  # of an intervention at an enemy that has not charged


@dataclass(frozen=True)
class Charges:
    edition: Edition

    def _gait(self, board: Board) -> Gait:
        on_foot = self.edition.walking(board, 23, 0, charging=True)
        return self.edition.with_any_flight(replace(on_foot, shuns_bystanders=self.edition.is_tenth), board)

    def _may_charge(self, board: Board) -> list[Ruling]:
        squad, rule = board.squad, self.edition.rule
        return [
            *holds(not squad.is_(ADVANCED), rule(22), "It cannot charge after an Advance"),
            *holds(not squad.is_(FELL_BACK), rule(22), "It cannot charge after Falling Back"),
            *holds(not squad.is_(RODE), rule(28), "It cannot charge after leaving a transport that has moved"),
            *holds(not squad.is_(BAILED_OUT), rule(29), "It cannot charge out of a wreck"),
            *holds(not squad.is_(FOUGHT_OUT), rule(28), "It cannot charge after a combat disembark"),
            *self.edition.melee.unengaged(board, rule(22), "It is engaged already"),
            *self.edition.grounded(board),
        ]

    def _target_within(self, rolled: int) -> float:
        return _CHARGE_RANGE if self.edition.is_tenth else min(inches(rolled), _CHARGE_RANGE)

    def _reaches_its_targets(self, trip: Trip, within: float = _CHARGE_RANGE) -> list[Ruling]:
        """A charge's targets are the units that it ends engaged with."""
        board, melee, rule = trip.board, self.edition.melee, self.edition.rule
        enemies = within_its_reach(board)
        rulings = melee.ends_engaged(trip, rule(23), [thing for squad in enemies for thing in squad.things])
        if breaches(rulings):
            return rulings + towards(trip, board.enemies, rule(23), "it must end nearer its target")
        rolled = min(self._target_within(sum(trip.roll)), within) if trip.roll else within
        for target in melee.foes_at(trip.standing, enemies, board.leeway):
            gap = replace(unit_gap(board.squad.things, target.things), to=" away")
            rulings.append(at_most(rolled, gap, rule(22), "Its target was {}").eased(board.leeway))
        afterwards = trip.after.squad.possible_places
        met = [t for s in enemies if melee.may_reach(afterwards, s.possible_things, board.leeway) for t in s.things]
        nearer = towards(trip, met, rule(23), "it must end nearer its target")
        return rulings + nearer + self.edition.may_stand(trip.ends, board)

    def _able_to_intervene(self, board: Board) -> list[Ruling]:
        edition, squad, rule = self.edition, board.squad, self.edition.rule(36)
        able = ("Walker",) if edition.is_tenth else ("Walker", "Character")
        is_a_tank = (squad.unit.type == "vehicle" or squad.unit.has("Vehicle")) and squad.unit.type != "walker"
        who = " and ".join(f"{each}s" for each in able)
        return [
            *holds(board.side != squad.unit.side, rule, "It is made in the opponent's turn"),
            *holds(not is_a_tank or squad.unit.has(*able), rule, f"Of Vehicles, only {who} intervene"),
            *holds(not squad.is_(SHOCKED), edition.rule(33), "A Battle-shocked unit cannot use a Stratagem"),
            *edition.melee.unengaged(board, rule, "It is engaged already"),
            *edition.grounded(board),
        ]

    def _may_intervene(self, board: Board) -> list[Ruling]:
        reach = _INTERVENES_WITHIN if self.edition.is_tenth else _CHARGE_RANGE
        chargers = [t for squad in board.others(friendly=False) if squad.is_(CHARGED) for t in squad.possible_things]
        is_near = Melee(reach).may_reach(board.squad.possible_places, chargers, board.leeway)
        return holds(is_near, self.edition.rule(36), "No enemy has just charged near it") + self._able_to_intervene(
            board
        )

    def _meets_a_charger(self, trip: Trip) -> list[Ruling]:
        met = self.edition.melee.foes(trip.after)
        is_fair = all(squad.is_(CHARGED) for squad in met) and not (self.edition.is_tenth and met[1:])
        only = "It may engage only the unit that charged"
        return self._reaches_its_targets(trip) + holds(is_fair, self.edition.rule(36), only)

    def _may_leap(self, board: Board) -> list[Ruling]:
        enemies = board.enemies + board.hidden_enemies
        is_near = Melee(_INTERVENES_WITHIN).may_reach(board.squad.possible_places, enemies, board.leeway)
        none_near = f"No enemy is within {tape(_INTERVENES_WITHIN)}"
        return holds(is_near, self.edition.rule(36), none_near) + self._able_to_intervene(board)

    @property
    def kinds(self) -> list[Kind]:
        edition = self.edition
        charge = Kind(
            "charge",
            "Charge",
            "Charged",
            self._gait,
            When("charge", ("charge",), 0.5),
            lambda _board: Dice(2),
            offered=on_the_ground,
            needs=self._may_charge,
            ends=self._reaches_its_targets,
            leaves=(CHARGED,),
            target_within=self._target_within,
            target_rule="" if edition.is_tenth else edition.rule(22),
        )
        intervention = replace(
            charge,
            id="heroic_intervention",
            name="Heroic Intervention",
            verb="Intervened",
            when=When("charge", ("charge",), 2.5, either_side=True, only_enemy=True),
            needs=self._may_intervene,
            ends=self._meets_a_charger,
        )
        at_any_enemy = replace(
            intervention,
            id="heroic_intervention_nearby",
            name="Heroic Intervention, at any enemy near by",
            when=replace(intervention.when, rarity=3),
            dice=lambda _board: Dice(2, cap=_CAPPED_ROLL),
            needs=self._may_leap,
            ends=lambda trip: self._reaches_its_targets(trip, _INTERVENES_WITHIN),
        )
        return [charge, intervention] if edition.is_tenth else [charge, intervention, at_any_enemy]
