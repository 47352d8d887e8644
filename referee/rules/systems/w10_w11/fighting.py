"""The moves of the Fight phase: piling in and consolidating."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from referee.rules.core.board import Board
from referee.rules.core.checks import unit_gap
from referee.rules.core.ruling import Ruling, Verdict, at_most, breaches, holds, tape
from referee.rules.core.units import Squad, Thing
from referee.rules.movement.closing import Closing
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import Kind, Trip, When
from referee.rules.movement.melee import Melee, touching_stay, towards
from referee.rules.systems.w10_w11.edition import Edition, on_the_ground, within_its_reach
from tabletop.shapes import inches

_OBJECTIVE_RANGE = inches(3)
_PILES_IN_FROM, _CONSOLIDATES_FROM = inches(5), inches(3)  # in 11th edition, when it is unengaged


@dataclass(frozen=True)
class Fighting:
    edition: Edition

    def _gait(self, board: Board, row: int, inches_allowed: float) -> Gait:
        """Fly is no help in a melee."""
        return self.edition.walking(board, row, inches(inches_allowed), charging=True)

    def _on_a_unit(self, trip: Trip, rule: str, chosen_within: float) -> list[Ruling]:
        """It must close on the nearest unit that it is engaged with, or if none, on any within that distance."""
        board, melee = trip.board, self.edition.melee
        enemies = within_its_reach(board)
        foes = melee.foes_at(board.squad.models, enemies, board.leeway)
        if not (goals := _within(melee if foes else Melee(chosen_within), board, enemies)):
            return holds(False, rule, f"It is unengaged, and no enemy is within {tape(chosen_within)}")
        reach = inches(max(board.house.core.pile_in, board.house.core.consolidate))
        closing = Closing(trip, [squad.possible_things for squad in goals], reach)
        choices = closing.nearest(np.array([any(squad is foe for foe in foes) for squad in goals]))
        what = "it must close on the unit that it is fighting"
        kept = holds(closing.keeps_hold(melee.reach), rule, "A model that was engaged must stay engaged")
        return closing.closes(choices, rule, what) or kept

    def _on_the_enemy(self, trip: Trip, row: int, chosen_within: float) -> list[Ruling]:
        edition, rule = self.edition, self.edition.rule(row)
        enemies = [thing for squad in within_its_reach(trip.board) for thing in squad.things]
        if edition.is_tenth:
            closes = towards(trip, enemies, rule, "it must close on the enemy")
        else:
            closes = self._on_a_unit(trip, rule, chosen_within)
        return [*closes, *touching_stay(trip, rule), *edition.melee.ends_engaged(trip, rule, enemies)]

    def _on_an_objective(self, trip: Trip) -> list[Ruling]:
        board, rule, rulings = trip.board, self.edition.rule(25), []
        if not (objectives := board.marked("objective")):
            # Players often leave their objectives out of the referee. A written situation lists all that there are.
            verdict: Verdict = "too_close" if board.leeway else "illegal"
            return [Ruling(rule, verdict, "It engages nobody, so it must have gone towards an objective")]
        for marker in objectives:
            reach = 0 if marker.outline else _OBJECTIVE_RANGE
            gap = unit_gap([Thing.model("", each) for each in trip.after.squad.possible_places], [marker.thing])
            checks = [at_most(reach, replace(gap, to=f" from {gap.to}"), rule, "It engages nobody, and ends {}")]
            if not self.edition.is_tenth:
                gap = unit_gap(board.squad.possible_things, [marker.thing])
                checks.append(at_most(_CONSOLIDATES_FROM, replace(gap, to=f" from {gap.to}"), rule, "It began {}"))
            rulings.append(min((check.eased(board.leeway) for check in checks), key=_spare))
        things = [marker.thing for marker in objectives]
        closes = towards(trip, things, rule, "it must close on the objective") if self.edition.is_tenth else []
        return [max(rulings, key=_spare), *closes]

    def _piles_in(self, trip: Trip) -> list[Ruling]:
        return self._on_the_enemy(trip, 24, _PILES_IN_FROM) + self.edition.may_stand(trip.ends, trip.board)

    def _consolidates(self, trip: Trip) -> list[Ruling]:
        board, edition = trip.board, self.edition
        stands, on_the_enemy = edition.may_stand(trip.ends, board), self._on_the_enemy(trip, 25, _CONSOLIDATES_FROM)
        holding = edition.melee if edition.is_tenth else Melee(_CONSOLIDATES_FROM, edition.melee.height)
        engages_unaided = not board.marked("objective") and edition.melee.foes(trip.after)
        if not breaches(on_the_enemy) or holding.foes(board) or engages_unaided:
            return on_the_enemy + stands
        return self._on_an_objective(trip) + stands

    @property
    def kinds(self) -> list[Kind]:
        edition = self.edition

        def has_fought(board: Board, row: int) -> list[Ruling]:
            fought = holds(edition.melee.has_fought(board), edition.rule(row), "It is not in a fight")
            return fought + edition.grounded(board)

        pile_in = Kind(
            "pile_in",
            "Pile in",
            "Piled in",
            lambda board: self._gait(board, 24, board.house.core.pile_in),
            When("pile_in", ("fight",), 0.5, either_side=True),
            offered=on_the_ground,
            needs=lambda board: has_fought(board, 24),
            ends=self._piles_in,
            leaves=(),
        )
        consolidate = replace(
            pile_in,
            id="consolidate",
            name="Consolidate",
            verb="Consolidated",
            gait=lambda board: self._gait(board, 25, board.house.core.consolidate),
            when=When("consolidate", ("fight",), 1, either_side=True),
            needs=lambda board: has_fought(board, 25),
            ends=self._consolidates,
        )
        return [pile_in, consolidate]


def _spare(ruling: Ruling) -> float:
    return ruling.margin or 0


def _within(reach: Melee, board: Board, enemies: list[Squad]) -> list[Squad]:
    """The enemies that may be within that reach, given the benefit of every doubt."""
    return [
        each for each in enemies if reach.may_reach(board.squad.possible_places, each.possible_things, board.leeway)
    ]
