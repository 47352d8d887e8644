"""Tells a character from the unit that it is put down with."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from statistics import median
from typing import NamedTuple

from referee.follow.records import Model
from referee.game.deployment.likeness import (
    could_be_among,
    gap_from_its_paint,
    is_begun,
    painted_so,
    sameness,
    size_misfit,
)
from referee.game.state import State
from referee.rules.core.units import Squad, rule_key
from tabletop.tracks import ALIKE, paint_gap

_MOST_LEADERS = 2  # of one unit: a Leader and a Support
Learnt = tuple[list[Model], Squad]  # which unit those bases are


class _LedUnit(NamedTuple):
    squad: Squad
    leaders: tuple[Squad, ...]


def _is_a_leader(squad: Squad, state: State) -> bool:
    return squad.size == 1 and squad.unit.is_a(*state.system.characters)


def _would_lead(leader: Squad, squad: Squad, state: State) -> bool:
    """A list may say which unit a character is attached to: `Leader (Pickets)`."""
    named = leader.unit.value(*state.system.characters)
    is_its_own = not named or rule_key(named) == rule_key(squad.unit.name)
    is_a_bodyguard = squad.unit.side == leader.unit.side and not _is_a_leader(squad, state)
    return is_a_bodyguard and is_its_own and leader.unit.may_lead(squad.unit)


def leading_a_neighbour(candidates: list[Squad], models: Sequence[Model], state: State) -> list[Squad]:
    """Narrows the characters that one base could be to those that would lead the unit that it stands beside."""
    if not all(_is_a_leader(each, state) for each in candidates):
        return candidates
    beside = [squad for squad in state.squads if is_begun(squad, models)]
    return [each for each in candidates if any(_would_lead(each, squad, state) for squad in beside)] or candidates


def _is_seen_in(group: Sequence[Model], leader: Squad, state: State) -> bool:
    gaps = (gap_from_its_paint(leader, [model], state) for model in group)
    return any(each is not None and each <= ALIKE for each in gaps)


def _leaders_model(leader: Squad, models: Sequence[Model], state: State) -> Model:
    """Picks the character out by its base, then by its paint in earlier games, then by being unlike the rest."""

    def doubt(model: Model) -> tuple[bool, float, float]:
        oddness = median(paint_gap(model.paint, other.paint) for other in models) if model.paint else 0
        return size_misfit(leader, [model]) != 0, gap_from_its_paint(leader, [model], state) or 0, -oddness

    return min(models, key=doubt)


def _have_different_roles(leaders: Sequence[Squad], state: State) -> bool:
    return all(sum(each.unit.is_a(role) for each in leaders) <= 1 for role in state.system.characters)


def _led_units(state: State, group: list[Model], units: list[Squad], characters: list[Squad]) -> list[_LedUnit]:
    """Each unit that makes up the group's number together with one or two characters. Look-alikes count once."""
    found: dict[object, _LedUnit] = {}
    for squad in units:
        able, extra = [each for each in characters if _would_lead(each, squad, state)], len(group) - len(squad.waiting)
        for leaders in combinations(able, extra) if 0 < extra <= _MOST_LEADERS and not squad.models else ():
            if _have_different_roles(leaders, state):
                found.setdefault((sameness(squad), frozenset(map(sameness, leaders))), _LedUnit(squad, leaders))
    return [*found.values()]


def as_a_led_unit(state: State, group: list[Model], is_finished: bool) -> list[Learnt]:
    """Reads the group as a whole unit and then its characters, where the count allows only one such reading."""
    possible = could_be_among(state, group)
    characters = [squad for squad in possible if _is_a_leader(squad, state)]
    units = painted_so([squad for squad in possible if squad not in characters], group, state)
    for squad in units:
        may_be_all_of_it = len(squad.waiting) == len(group) or (len(squad.waiting) > len(group) and not is_finished)
        if may_be_all_of_it or is_begun(squad, group):
            return []
    readings = _led_units(state, group, units, characters)
    if len(readings) > 1:  # paint from an earlier game may show which character it is
        readings = [each for each in readings if all(_is_seen_in(group, leader, state) for leader in each.leaders)]
    if len(readings) != 1:
        return []
    troops, learnt = [*group], []
    for leader in readings[0].leaders:
        model = _leaders_model(leader, troops, state)
        troops.remove(model)
        learnt.append(([model], leader))
    return [(troops, readings[0].squad), *learnt]
