"""The units that the page offers for bases that could be more than one."""

from __future__ import annotations

from collections.abc import Sequence

from referee.follow.records import Model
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


def likely_units(state: State, models: Sequence[Model]) -> list[tuple[int, str]]:
    """The few that these bases are likeliest to be, the best first, each with its words for a button."""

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

    ranked = {sameness(squad): squad for squad in sorted(to_deploy(state), key=doubt)[::-1]} if models else {}
    return [(squad.id, _label(state, squad)) for squad in sorted(ranked.values(), key=doubt)[:_MOST_OFFERED]]
