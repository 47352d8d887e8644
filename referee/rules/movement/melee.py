"""Who is engaged with whom, which is only ever read from the table."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from referee.geometry import gaps
from referee.rules.core.board import Board, level_with
from referee.rules.core.checks import TOUCHING, gap_to_nearest, near, nearness_test, unit_gap
from referee.rules.core.ruling import NOTHING_NEAR, Distance, Ruling, at_most, holds, tape
from referee.rules.core.units import Squad, Thing
from referee.rules.movement.kinds import CHARGED, MOVED, Trip
from tabletop.shapes import Footprint, inches

_WORTH_MEASURING = inches(15)  # past any charge
_SURELY_MOVED = inches(1)  # less, and a model in a crowded melee may only have been jostled


def _gap(models: Sequence[Footprint], things: Sequence[Thing], height: float, within: float) -> Distance:
    nearby = near(things, models, within)
    nearest = (gap_to_nearest(model, level_with(model, nearby, height)) for model in models if nearby)
    return min(nearest, key=lambda each: each.length, default=NOTHING_NEAR)


def _neighbours(
    models: Sequence[Footprint], things: Sequence[Thing], height: float, within: float
) -> Iterator[tuple[Footprint, Thing]]:
    nearby = near(things, models, within)
    return ((model, thing) for model in models for thing in level_with(model, near(nearby, [model], within), height))


def towards(trip: Trip, things: Sequence[Thing], rule: str, what: str) -> list[Ruling]:
    """Each moved model ends no farther from those than it began, unless it may be closing on a hidden enemy."""
    breached, hidden = _not_towards(trip, things, rule, what), trip.board.hidden_enemies
    return _not_towards(trip, [*things, *hidden], rule, what) if breached and hidden else breached


def _not_towards(trip: Trip, things: Sequence[Thing], rule: str, what: str) -> list[Ruling]:
    """The breaches that remain however the starts and ends are paired."""
    nearby = near(things, trip.starts, _WORTH_MEASURING)
    if not nearby:
        return []
    before, after = (
        sorted((gap_to_nearest(place, nearby) for place in places), key=lambda each: each.length)
        for places in (trip.starts, trip.ends)
    )
    rulings = []
    for start, end in zip(before, after, strict=True):
        ruling = at_most(max(start.length, TOUCHING), replace(end, error=start.error + end.error), rule, "{}")
        text = f"A model ends {tape(end.length)} from {end.to}, and began {tape(start.length)} away: {what}"
        rulings.append(replace(ruling, text=text).eased(trip.board.leeway))
    return [ruling for ruling in rulings if ruling.verdict == "illegal"]


def touching_stay(trip: Trip, rule: str) -> list[Ruling]:
    enemies = near(trip.board.enemies, trip.starts, inches(1))
    left = [a for a in trip.starts if all(math.dist(a.centre, b.centre) > _SURELY_MOVED for b in trip.ends)]
    touching = [start for start in left if gap_to_nearest(start, enemies).length <= TOUCHING - start.error]
    return holds(not touching, rule, "A model that was touching an enemy has moved")


@dataclass(frozen=True)
class Melee:
    """Models within `reach` of an enemy are engaged with it."""

    reach: float = TOUCHING
    height: float = math.inf

    def _grips(self, gap: Distance, leeway: float) -> bool:
        if self.reach <= TOUCHING:
            return gap.length <= self.reach  # which allows for a usual error already
        return gap.length + gap.error + leeway <= self.reach

    def foes(self, board: Board, squad: Squad | None = None) -> list[Squad]:
        """The enemy units that it is sure to be engaged with."""
        squad = squad or board.squad
        enemies = (
            each.as_measured_from(squad)
            for each in board.squads
            if each.unit.side != squad.unit.side and not each.aloft
        )
        if squad.aloft:
            return []
        if squad.walls:
            return [each for each in enemies if self._grips(unit_gap(each.things, squad.things), board.leeway)]
        return self.foes_at(squad.models, list(enemies), board.leeway)

    def foes_at(self, models: Sequence[Footprint], enemies: Sequence[Squad], leeway: float) -> list[Squad]:
        may_be_near = nearness_test(models, self.reach)
        nearby = (each for each in enemies if any(map(may_be_near, each.things)))
        return [each for each in nearby if self._grips(_gap(models, each.things, self.height, self.reach), leeway)]

    def may_reach(self, models: Sequence[Footprint], things: Sequence[Thing], leeway: float) -> bool:
        reach = self.reach + leeway
        return any(
            gaps.gap(model, thing.shape) - model.error - thing.error <= reach
            for model, thing in _neighbours(models, things, self.height, reach)
        )

    def may_be_engaged(self, board: Board) -> bool:
        """Whether the unit is engaged, given the benefit of every doubt and of every hidden model."""
        return self.may_reach(board.squad.possible_places, board.enemies + board.hidden_enemies, board.leeway)

    def unengaged(self, board: Board, rule: str, otherwise: str) -> list[Ruling]:
        return holds(not self.foes(board), rule, otherwise)

    def engaged(self, board: Board, rule: str, otherwise: str) -> list[Ruling]:
        return holds(self.may_be_engaged(board), rule, otherwise)

    def has_fought(self, board: Board) -> bool:
        """Whether the unit charged, or is engaged, or was until casualties or flight parted it from the enemy."""
        squad = board.squad
        gone = (place for enemy in board.others(friendly=False) for place in enemy.fallen + enemy.fled_from)
        own, enemies = squad.models + squad.fallen, [*board.enemies, *(Thing.model("", place) for place in gone)]
        if squad.is_(CHARGED):
            return True
        is_its_turn = board.side == squad.unit.side  # and then the enemy's charges were made before it moved
        was_charged = not is_its_turn and any(enemy.is_(CHARGED) for enemy in board.others(friendly=False))
        if squad.is_(MOVED) and not was_charged:  # it had the benefit of the doubt then, as unengaged
            return self._grips(_gap(own, enemies, self.height, self.reach), board.leeway)
        return self.may_reach(squad.possible_places + squad.fallen, [*enemies, *board.hidden_enemies], board.leeway)

    def ends_engaged(self, trip: Trip, rule: str, targets: Sequence[Thing] | None = None) -> list[Ruling]:
        gap = _gap(trip.standing, trip.board.enemies if targets is None else targets, self.height, _WORTH_MEASURING)
        if gap.length == math.inf:
            ruling = Ruling(rule, "illegal", "There is no enemy to engage")
        else:
            ruling = at_most(self.reach, replace(gap, to=f" from {gap.to}"), rule, "Ends {}").eased(trip.board.leeway)
        if ruling.verdict != "illegal":
            return [ruling]
        if (trip.after.squad.hidden or trip.board.hidden_enemies) and self.may_be_engaged(trip.after):
            return [
                replace(
                    ruling, verdict="too_close", text="No model in view is in engagement range, so check a hidden one"
                )
            ]
        if self.reach <= TOUCHING and gap.length < math.inf:
            ruling = replace(ruling, text=f"Ends {tape(gap.length)} from {gap.to}; it must be in base contact")
        return [replace(ruling, awaits=trip.has_stragglers and gap.length < math.inf)]

    def engages_only_the_nearest(self, trip: Trip, rule: str) -> list[Ruling]:
        """Any enemy unit that may have been the nearest, as the move began, counts as the nearest."""
        own, leeway = trip.board.squad.possible_things, trip.board.leeway
        enemies = [each for each in trip.board.others(friendly=False) if each.things and not each.aloft]
        away = {each.id: unit_gap(own, each.possible_things) for each in enemies}
        nearest = min((each.length + each.error for each in away.values()), default=0)
        farther = [each for each in enemies if away[each.id].length - away[each.id].error - leeway > nearest]
        return [
            Ruling(rule, "illegal", f"It ends engaged with {each.unit.name}, which was not the nearest enemy")
            for each in self.foes_at(trip.ends, farther, leeway)
        ]

    def piling_in(self, trip: Trip, rule: str) -> list[Ruling]:
        """Those that touch an enemy stay, and the others close in."""
        return towards(trip, trip.board.enemies, rule, "it must close on the enemy") + touching_stay(trip, rule)
