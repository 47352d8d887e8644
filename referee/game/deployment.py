"""Learns the units of a mustered army as they are put on the table. Where two could be meant, the page asks."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import compress, groupby
from statistics import median

import shapely

from referee.follow.priors import BESIDE
from referee.follow.records import Model
from referee.game.commands import Assign, units
from referee.game.draft import Draft
from referee.game.state import State
from referee.rules.core.checks import gap_to_nearest
from referee.rules.core.units import Squad
from tabletop.tracks import ALIKE, paint_gap


def _may_stand(squad: Squad, models: Sequence[Model], state: State) -> bool:
    zones = state.board(None).zones(squad.unit.side)
    return all(gap_to_nearest(model.footprint, zones).length <= 0 for model in models if zones)


def _painted_so(squads: list[Squad], models: Sequence[Model], state: State) -> list[Squad]:
    """Those that earlier games have not shown in other paint. All of them, if none matches today's light."""

    def gap(squad: Squad) -> float | None:
        known = [each.known_paint for each in state.models_of(squad.id, "reserve") if each.known_paint]
        return median(paint_gap(known[0], model.paint) for model in models) if known and models[0].paint else None

    gaps = [gap(squad) for squad in squads]
    best = min((each for each in gaps if each is not None), default=math.inf)
    if best > ALIKE:
        return squads
    return [squad for squad, each in zip(squads, gaps, strict=True) if each is None or each < best + ALIKE]


def _meant(state: State, models: Sequence[Model]) -> Squad | None:
    fitting = [
        s
        for s in state.squads
        if state.sheet(s.id).to_deploy
        and s.bases_waiting.count(models[0].base) >= len(models)
        and _may_stand(s, models, state)
    ]
    fitting = _painted_so(fitting, models, state)
    begun = [s for s in fitting if any(gap_to_nearest(m.footprint, s.things).length < BESIDE for m in models)]
    whole = [s for s in fitting if not s.models and len(s.waiting) == len(models)]
    # The first few of a larger unit look just like the whole of a smaller one.
    candidates = begun or (fitting if whole else [])
    return candidates[0] if len({(squad.unit, tuple(squad.bases_waiting)) for squad in candidates}) == 1 else None


def loose_groups(state: State) -> list[list[Model]]:
    """Bases in no unit, by which are alike and stand together."""
    by_base = groupby(sorted(state.models_of(None), key=lambda model: model.base), lambda model: model.base)
    return [group for _, alike in by_base for group in _together([*alike])]


def _together(loose: Sequence[Model]) -> list[list[Model]]:
    rings = [shapely.Point(m.footprint.centre).buffer(m.base.reach + BESIDE / 2, 4) for m in loose]
    groups = shapely.get_parts(shapely.union_all(rings))
    centres = shapely.centroid(rings)
    return [list(compress(loose, shapely.contains(group, centres))) for group in groups]


def learn(draft: Draft, strangers: Sequence[int]) -> None:
    if not (strangers and draft.state.setting_up and draft.state.mustering):
        return
    for group in loose_groups(draft.state):
        if any(model.id in strangers for model in group) and (squad := _meant(draft.state, group)):
            units.assign(draft, Assign(models=tuple(model.id for model in group), unit=squad.id))
