"""How well some bases fit a unit that is still to be deployed: by size, place and paint."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from statistics import median

from referee.follow.priors import BESIDE
from referee.follow.records import Model
from referee.game.state import State
from referee.rules.core.checks import gap_to_nearest
from referee.rules.core.units import Squad
from referee.rules.core.zones import infiltrates
from tabletop.shapes import Base, inches
from tabletop.tracks import ALIKE, paint_gap

_SAME_MM = 1  # a 28 mm base and a 28.5 mm one
_MISREAD_MM, _MISREAD_SHARE = 4.5, 0.12  # 28 mm is read for 25 or 32, but 32 is seldom read for 25 or 40
_LEAST_HULL_MM = 44  # a list's hull is only a guess, so any hull or large base may be it
_OWN_GROUND = inches(9)  # from a deployed unit: armies begin at least twice as far apart


def base_misfit(seen: Base, listed: Base) -> int | None:
    """Gives 0 for the same size, 1 for a size that is easily misread as it, and None for any other."""
    apart = max(abs(seen.length - listed.length), abs(seen.width - listed.width))
    if apart <= _SAME_MM and seen.hull == listed.hull:
        return 0
    if listed.hull and (seen.hull or seen.length >= max(_LEAST_HULL_MM, listed.width)):
        return 1
    return 1 if apart <= max(_MISREAD_MM, _MISREAD_SHARE * listed.length) else None


def usual_base(models: Sequence[Model]) -> Base:
    return Counter(model.base for model in models).most_common(1)[0][0]


def size_misfit(squad: Squad, models: Sequence[Model]) -> int | None:
    misfits = (base_misfit(usual_base(models), base) for base in set(squad.bases_waiting))
    return min((each for each in misfits if each is not None), default=None)


def may_stand(squad: Squad, models: Sequence[Model], state: State) -> bool:
    """Whether the bases are in the unit's zone. With no zones set, they only have to be away from the enemy."""
    if infiltrates(squad):
        return True
    if zones := state.board(None).zones(squad.unit.side):
        return all(gap_to_nearest(model.footprint, zones).length <= 0 for model in models)
    down = [each for each in state.squads if each.standing and not infiltrates(each)]
    near = {each.unit.side for each in down if gap_to_nearest(models[0].footprint, each.things).length < _OWN_GROUND}
    return not near or squad.unit.side in near


def gap_from_its_paint(squad: Squad, models: Sequence[Model], state: State) -> float | None:
    """How far the bases' paint is from the unit's in earlier games, if any game has shown it."""
    known = [each.known_paint for each in state.models_of(squad.id, "reserve") if each.known_paint]
    return median(paint_gap(known[0], model.paint) for model in models) if known and models[0].paint else None


def painted_so(squads: list[Squad], models: Sequence[Model], state: State) -> list[Squad]:
    """Leaves out the units that earlier games have shown in other paint, unless none matches in today's light."""
    gaps = [gap_from_its_paint(squad, models, state) for squad in squads]
    best = min((each for each in gaps if each is not None), default=math.inf)
    if best > ALIKE:
        return squads
    return [squad for squad, each in zip(squads, gaps, strict=True) if each is None or each < best + ALIKE]


def to_deploy(state: State) -> list[Squad]:
    return [squad for squad in state.squads if state.sheet(squad.id).to_deploy and squad.waiting]


def is_begun(squad: Squad, models: Sequence[Model]) -> bool:
    return any(gap_to_nearest(model.footprint, squad.things).length < BESIDE for model in models)


def sameness(squad: Squad) -> object:
    """Units that agree in this can only be told apart by their players, so either will do."""
    return squad.unit.side, squad.unit.name, squad.unit.move, len(squad.standing), tuple(squad.bases_waiting)


def could_be_among(state: State, models: Sequence[Model]) -> list[Squad]:
    """The units whose bases are about that size, and that may stand there."""
    sized = (squad for squad in to_deploy(state) if size_misfit(squad, models) is not None)
    return [squad for squad in sized if may_stand(squad, models, state)]
