"""The units that the page offers for bases that could be more than one."""

from __future__ import annotations

from collections.abc import Sequence

from referee.follow import sidelines
from referee.follow.records import BEFORE_PLAY, Model
from referee.game.deployment.likeness import (
    gap_from_its_paint,
    is_begun,
    may_stand,
    sameness,
    size_misfit,
    to_deploy,
)
from referee.game.state import State
from referee.rules.core.units import Squad
from tabletop.tracks import ALIKE

_MOST_OFFERED = 3


def _label(state: State, squad: Squad) -> str:
    """The unit's name, with whatever tells it from others of that name."""
    title = state.title(squad.id)
    if squad.standing:
        return f"{title} (the rest of it)"
    namesakes = [each for each in to_deploy(state) if state.title(each.id) == title]
    if len({len(each.waiting) for each in namesakes}) > 1:
        return f"{title} ({len(squad.waiting)} model{'s' if squad.waiting[1:] else ''})"
    if len(set(map(sameness, namesakes))) > 1:
        return f"{title} (number {[each.id for each in namesakes].index(squad.id) + 1} in the list)"
    return title


def _are_parked(state: State, models: Sequence[Model]) -> bool:
    """Whether they stand as models do that only wait to come on: along the table's edge, or on a transport."""
    places = [model.footprint for model in models]
    is_alone_by_the_edge = len(places) == 1 and sidelines.is_by_the_edge(state, places[0])
    are_on_a_roof = all(sidelines.is_on_a_roof(state, place) for place in places)
    return is_alone_by_the_edge or are_on_a_roof or sidelines.are_set_out(state, places)


def never_named(state: State, models: Sequence[Model]) -> list[Squad]:
    """The units that seem to be in Reserve, and may have been deployed as these bases with nobody saying so."""
    if any(model.since != BEFORE_PLAY for model in models) or _are_parked(state, models):
        return []
    off = (squad for squad in state.squads if squad.in_reserve and size_misfit(squad, models) is not None)
    return [squad for squad in off if len(models) <= len(squad.waiting) < 2 * len(models)]


def likely_units(state: State, models: Sequence[Model]) -> list[tuple[int, str]]:
    """The few that these bases are likeliest to be, the best first, each with its words for a button."""
    if not models:
        return []

    def doubt(squad: Squad) -> tuple[bool, bool, bool, int, int, float, bool]:
        misfit, painted = size_misfit(squad, models), gap_from_its_paint(squad, models, state)
        is_in_its_half = (models[0].footprint.y > state.size[1] / 2) == bool(state.board(None).edge_of(squad.unit.side))
        return (
            not may_stand(squad, models, state),
            misfit is None,
            bool(squad.standing) and not is_begun(squad, models),
            abs(len(squad.waiting) - len(models)) + (len(squad.waiting) < len(models) - 1) * len(models),
            misfit or 0,
            ALIKE if painted is None else painted,
            not is_in_its_half,
        )

    possible = to_deploy(state) if state.mustering else never_named(state, models)
    ranked = {sameness(squad): squad for squad in sorted(possible, key=doubt)[::-1]}
    return [(squad.id, _label(state, squad)) for squad in sorted(ranked.values(), key=doubt)[:_MOST_OFFERED]]
