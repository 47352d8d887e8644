"""Learns the units of a mustered army as they are put on the table."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

import numpy as np

from referee.follow.priors import BESIDE
from referee.follow.records import Model
from referee.game.commands import Assign, units
from referee.game.deployment.leaders import Learnt, as_a_led_unit, leading_a_neighbour
from referee.game.deployment.likeness import (
    base_misfit,
    could_be_among,
    is_begun,
    painted_so,
    sameness,
    size_misfit,
    usual_base,
)
from referee.game.draft import Draft
from referee.game.state import State
from referee.geometry.grouping import grouped
from referee.rules.core.units import Squad

_SURE_OF_A_SIZE = 3  # bases that are read alike


def _meant(state: State, models: Sequence[Model], is_finished: bool) -> Squad | None:
    """The first few of a larger unit look just like the whole of a smaller one, until the player `is_finished`."""
    fitting = [squad for squad in could_be_among(state, models) if len(squad.waiting) >= len(models)]
    fitting = painted_so(fitting, models, state)
    exact = [squad for squad in fitting if size_misfit(squad, models) == 0]
    begun = [squad for squad in fitting if is_begun(squad, models)]
    whole = [squad for squad in fitting if not squad.models and len(squad.waiting) == len(models)]
    if begun:
        # A character that is put down beside its unit is not one of the unit's last few.
        candidates = [squad for squad in begun if squad in exact] or (
            begun if not any(s in exact for s in whole) else []
        )
    elif is_finished:
        nearly_whole = [squad for squad in fitting if not squad.models and 2 * len(models) > len(squad.waiting)]
        candidates = [squad for squad in whole if squad in exact] or whole or nearly_whole
    elif any(squad in exact for squad in whole):
        candidates = exact if len(models) >= _SURE_OF_A_SIZE else fitting
    else:
        candidates = fitting if whole else []
    candidates = leading_a_neighbour(candidates, models, state)
    return candidates[0] if len(set(map(sameness, candidates))) == 1 else None


def loose_groups(state: State) -> list[list[Model]]:
    """Groups the bases that are in no unit, by which are about the same size and stand together."""
    if not (loose := sorted(state.models_of(None), key=lambda model: model.id)):
        return []
    bases = sorted({model.base for model in loose})
    alike = np.array([[None not in (base_misfit(a, b), base_misfit(b, a)) for b in bases] for a in bases])
    kinds = [bases.index(model.base) for model in loose]
    labels = grouped([model.footprint for model in loose], BESIDE, alike[np.ix_(kinds, kinds)])
    return [[m for m, label in zip(loose, labels, strict=True) if label == group] for group in sorted(set(labels))]


def _readings(group: list[Model]) -> Iterator[list[Model]]:
    """A group may be one unit, or else a unit and its leader on bases of nearly one size."""
    yield group
    parts = [[*alike] for _, alike in groupby(sorted(group, key=lambda model: model.base), lambda model: model.base)]
    if len(parts) > 1:
        yield max(parts, key=len)


def _next_learnt(state: State, fresh: Collection[int], is_over: bool) -> list[Learnt]:
    for group in loose_groups(state):
        if all(model.track and model.track.flat for model in group):  # these are tokens
            continue
        is_finished = is_over or not any(model.id in fresh for model in group)
        if learnt := as_a_led_unit(state, group, is_finished):
            return learnt
        for models in _readings(group):
            if (models is group or is_finished) and (squad := _meant(state, models, is_finished)):
                return [(models, squad)]
    return []


def learn(draft: Draft, strangers: Sequence[int], is_over: bool = False) -> None:
    """`strangers` have just been put down, so any other group is as it is meant to be. Each unit rules others out."""
    if not (strangers or is_over):
        return
    for _ in draft.state.models_of(None):
        if not (draft.state.setting_up and (learnt := _next_learnt(draft.state, strangers, is_over))):
            return
        for models, squad in learnt:
            units.assign(draft, Assign(models=tuple(model.id for model in models), unit=squad.id))
        (troops, _), *leaders = learnt
        for _, leader in (each for each in leaders if each[0][0].base == usual_base(troops)):
            text = "It is taken to be the model that its paint suggests. If that is wrong, tap the right one"
            draft.note(f"{text}, and pick {leader.unit.name} under Belongs to", leader.id)
