"""Learns the units of a mustered army as they are put on the table. Where two could be meant, the page asks."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, groupby
from statistics import median

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from referee.follow.priors import BESIDE
from referee.follow.records import Model
from referee.game.commands import Assign, units
from referee.game.draft import Draft
from referee.game.state import State
from referee.rules.core.checks import gap_to_nearest
from referee.rules.core.units import Squad, rule_key
from referee.rules.core.zones import infiltrates
from tabletop.shapes import Base, inches
from tabletop.tracks import ALIKE, paint_gap

_SAME_MM = 1  # a 28 mm base and a 28.5 mm one
_MISREAD_MM, _MISREAD_SHARE = 4.5, 0.12  # 28 mm is read for 25 or 32, but 32 is seldom read for 25 or 40
_LEAST_HULL_MM = 44  # a list's hull is only a guess, so any hull or large base may be it
_OWN_GROUND = inches(9)  # from a deployed unit: armies begin at least twice as far apart
_SURE_OF_A_SIZE = 3  # bases that are read alike
_MOST_OFFERED = 3
_MOST_LEADERS = 2  # of one unit: a Leader and a Support
Learnt = tuple[list[Model], Squad]  # which unit those bases are


def _misfit(seen: Base, listed: Base) -> int | None:
    """Gives 0 for the same size, 1 for a size that is easily misread as it, and None for any other."""
    apart = max(abs(seen.length - listed.length), abs(seen.width - listed.width))
    if apart <= _SAME_MM and seen.hull == listed.hull:
        return 0
    if listed.hull and (seen.hull or seen.length >= max(_LEAST_HULL_MM, listed.width)):
        return 1
    return 1 if apart <= max(_MISREAD_MM, _MISREAD_SHARE * listed.length) else None


def _usual_base(models: Sequence[Model]) -> Base:
    return Counter(model.base for model in models).most_common(1)[0][0]


def _size_misfit(squad: Squad, models: Sequence[Model]) -> int | None:
    misfits = (_misfit(_usual_base(models), base) for base in set(squad.bases_waiting))
    return min((each for each in misfits if each is not None), default=None)


def _may_stand(squad: Squad, models: Sequence[Model], state: State) -> bool:
    """Whether the bases are in the unit's zone. With no zones set, they only have to be away from the enemy."""
    if infiltrates(squad):
        return True
    if zones := state.board(None).zones(squad.unit.side):
        return all(gap_to_nearest(model.footprint, zones).length <= 0 for model in models)
    down = [each for each in state.squads if each.standing and not infiltrates(each)]
    near = {each.unit.side for each in down if gap_to_nearest(models[0].footprint, each.things).length < _OWN_GROUND}
    return not near or squad.unit.side in near


def _paint_gap(squad: Squad, models: Sequence[Model], state: State) -> float | None:
    """How far the bases' paint is from the unit's in earlier games, if any game has shown it."""
    known = [each.known_paint for each in state.models_of(squad.id, "reserve") if each.known_paint]
    return median(paint_gap(known[0], model.paint) for model in models) if known and models[0].paint else None


def _painted_so(squads: list[Squad], models: Sequence[Model], state: State) -> list[Squad]:
    """Leaves out the units that earlier games have shown in other paint, unless none matches in today's light."""
    gaps = [_paint_gap(squad, models, state) for squad in squads]
    best = min((each for each in gaps if each is not None), default=math.inf)
    if best > ALIKE:
        return squads
    return [squad for squad, each in zip(squads, gaps, strict=True) if each is None or each < best + ALIKE]


def _to_deploy(state: State) -> list[Squad]:
    return [squad for squad in state.squads if state.sheet(squad.id).to_deploy and squad.waiting]


def _is_begun(squad: Squad, models: Sequence[Model]) -> bool:
    return any(gap_to_nearest(model.footprint, squad.things).length < BESIDE for model in models)


def _likeness(squad: Squad) -> object:
    """Units that agree in this can only be told apart by their players, so either will do."""
    return squad.unit.side, squad.unit.name, squad.unit.move, len(squad.standing), tuple(squad.bases_waiting)


def _could_be_among(state: State, models: Sequence[Model]) -> list[Squad]:
    """The units whose bases are about that size, and that may stand there."""
    sized = (squad for squad in _to_deploy(state) if _size_misfit(squad, models) is not None)
    return [squad for squad in sized if _may_stand(squad, models, state)]


def _is_a_leader(squad: Squad, state: State) -> bool:
    return squad.size == 1 and squad.unit.is_a(*state.system.characters)


def _would_lead(leader: Squad, squad: Squad, state: State) -> bool:
    """A list may say which unit a character is attached to: `Leader (Pickets)`."""
    named = leader.unit.value(*state.system.characters)
    is_its_own = not named or rule_key(named) == rule_key(squad.unit.name)
    is_a_bodyguard = squad.unit.side == leader.unit.side and not _is_a_leader(squad, state)
    return is_a_bodyguard and is_its_own and leader.unit.may_lead(squad.unit)


def _leading_a_neighbour(candidates: list[Squad], models: Sequence[Model], state: State) -> list[Squad]:
    """Of several characters that one base could be, those that would lead the unit that it stands beside."""
    if not all(_is_a_leader(each, state) for each in candidates):
        return candidates
    beside = [squad for squad in state.squads if _is_begun(squad, models)]
    return [each for each in candidates if any(_would_lead(each, squad, state) for squad in beside)] or candidates


def _meant(state: State, models: Sequence[Model], is_finished: bool) -> Squad | None:
    """The first few of a larger unit look just like the whole of a smaller one, until the player `is_finished`."""
    fitting = [squad for squad in _could_be_among(state, models) if len(squad.waiting) >= len(models)]
    fitting = _painted_so(fitting, models, state)
    exact = [squad for squad in fitting if _size_misfit(squad, models) == 0]
    begun = [squad for squad in fitting if _is_begun(squad, models)]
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
    candidates = _leading_a_neighbour(candidates, models, state)
    return candidates[0] if len(set(map(_likeness, candidates))) == 1 else None


def _leaders_model(leader: Squad, models: Sequence[Model], state: State) -> Model:
    """Picks the character out by its base, then by its paint in earlier games, then by being unlike the rest."""

    def doubt(model: Model) -> tuple[bool, float, float]:
        oddness = median(paint_gap(model.paint, other.paint) for other in models) if model.paint else 0
        return _size_misfit(leader, [model]) != 0, _paint_gap(leader, [model], state) or 0, -oddness

    return min(models, key=doubt)


def _have_different_roles(leaders: Sequence[Squad], state: State) -> bool:
    return all(sum(each.unit.is_a(role) for each in leaders) <= 1 for role in state.system.characters)


def _as_a_led_unit(state: State, group: list[Model], is_finished: bool) -> list[Learnt]:
    """A whole unit together with its characters, on bases of one size, where the count allows only one such reading."""
    possible = _could_be_among(state, group)
    units_there = _painted_so([squad for squad in possible if not _is_a_leader(squad, state)], group, state)
    for squad in units_there:
        may_be_all_of_it = len(squad.waiting) == len(group) or (len(squad.waiting) > len(group) and not is_finished)
        if may_be_all_of_it or _is_begun(squad, group):
            return []
    readings: dict[object, tuple[Squad, tuple[Squad, ...]]] = {}
    for squad in (each for each in units_there if not each.models):
        able = [each for each in possible if _is_a_leader(each, state) and _would_lead(each, squad, state)]
        if 0 < (extra := len(group) - len(squad.waiting)) <= _MOST_LEADERS:
            for leaders in (each for each in combinations(able, extra) if _have_different_roles(each, state)):
                readings.setdefault((_likeness(squad), frozenset(map(_likeness, leaders))), (squad, leaders))
    if len(readings) > 1:  # paint from an earlier game may show which character it is
        readings = {key: each for key, each in readings.items() if all(_is_seen_in(group, c, state) for c in each[1])}
    if len(readings) != 1:
        return []
    ((squad, leaders),), rest, learnt = readings.values(), [*group], []
    for leader in leaders:
        rest.remove(model := _leaders_model(leader, rest, state))
        learnt.append(([model], leader))
    return [(rest, squad), *learnt]


def _is_seen_in(group: Sequence[Model], leader: Squad, state: State) -> bool:
    gaps = (_paint_gap(leader, [model], state) for model in group)
    return any(each is not None and each <= ALIKE for each in gaps)


def loose_groups(state: State) -> list[list[Model]]:
    """Groups the bases that are in no unit, by which are about the same size and stand together."""
    if not (loose := sorted(state.models_of(None), key=lambda model: model.id)):
        return []
    centres, reaches = [model.footprint.centre for model in loose], np.array([model.base.reach for model in loose])
    bases = sorted({model.base for model in loose})
    alike = np.array([[None not in (_misfit(a, b), _misfit(b, a)) for b in bases] for a in bases])
    kinds = [bases.index(model.base) for model in loose]
    beside = cdist(centres, centres) - reaches - reaches[:, None] < BESIDE
    count, labels = connected_components(beside & alike[np.ix_(kinds, kinds)], directed=False)
    return [[model for model, label in zip(loose, labels, strict=True) if label == group] for group in range(count)]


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
        if learnt := _as_a_led_unit(state, group, is_finished):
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
        for _, leader in (each for each in leaders if each[0][0].base == _usual_base(troops)):
            text = "It is taken to be the model that its paint suggests. If that is wrong, tap the right one"
            draft.note(f"{text}, and pick {leader.unit.name} under Belongs to", leader.id)


def _label(state: State, squad: Squad) -> str:
    """The unit's name, with whatever tells it from others of that name."""
    title = state.title(squad.id)
    if squad.standing:
        return f"{title} (the rest of it)"
    namesakes = [each for each in _to_deploy(state) if state.title(each.id) == title]
    if len({len(each.waiting) for each in namesakes}) > 1:
        return f"{title} ({len(squad.waiting)} model{'s' if squad.waiting[1:] else ''})"
    if len(set(map(_likeness, namesakes))) > 1:
        return f"{title} (number {[each.id for each in namesakes].index(squad.id) + 1} in the list)"
    return title


def likely_units(state: State, models: Sequence[Model]) -> list[tuple[int, str]]:
    """The few that these bases are likeliest to be, the best first, each with its words for a button."""

    def doubt(squad: Squad) -> tuple[bool, bool, bool, int, int, float, bool]:
        misfit, painted = _size_misfit(squad, models), _paint_gap(squad, models, state)
        is_in_its_half = (models[0].footprint.y > state.size[1] / 2) == bool(state.board(None).edge_of(squad.unit.side))
        return (
            not _may_stand(squad, models, state),
            misfit is None,
            bool(squad.standing) and not _is_begun(squad, models),
            abs(len(squad.waiting) - len(models)) + (len(squad.waiting) < len(models) - 1) * len(models),
            misfit or 0,
            ALIKE if painted is None else painted,
            not is_in_its_half,
        )

    ranked = {_likeness(squad): squad for squad in sorted(_to_deploy(state), key=doubt)[::-1]} if models else {}
    return [(squad.id, _label(state, squad)) for squad in sorted(ranked.values(), key=doubt)[:_MOST_OFFERED]]
