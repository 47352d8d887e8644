"""Pairs the models that have shifted or are missing with the tracks that have shifted, are new or are in doubt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from referee.follow import priors
from referee.follow.identity.contest import Contest
from referee.follow.identity.match_costs import NEVER, MatchCosts
from referee.follow.records import Model
from tabletop.pairing import cheapest_pairs
from tabletop.shapes import Array
from tabletop.tracks import Track


class Match(NamedTuple):
    model: int
    track: Track
    saving: float  # over leaving both unexplained
    is_proved: bool  # or else it is a guess
    moved_with_its_unit: bool  # on a track that it had already, which no phantom or stranger does


def _is_proved(contest: Contest, model: Model, index: int, over_a_phantom: float, over_a_rival: float) -> bool:
    """Whether the base is surely this unit's, given how much likelier that is than each other reading."""
    camera, unit, hop = contest.account.camera, contest.unit(model), contest.hops[index]
    if not (unit and camera.hidden) or contest.owners[index] or contest.tracks[index].id in contest.look.owners:
        return True
    company = contest.company(unit, index)
    if contest.is_with(unit, index) is None:  # all of the unit is missing, so most of it should turn up
        is_moving = bool(hop) or (hop is None and 0 < contest.lifted[unit, model.base] <= 2 * company)
        if is_moving and company > 1:  # whatever the rivals, or a unit could move with none of its models
            return over_a_phantom >= priors.LIKELIER
        is_moving = is_moving and (bool(hop) or not contest.is_busy_with_others(unit))
    else:
        is_put_down = contest.is_moving(unit) or (contest.is_in_hand(model) and company > 1)
        is_moving = hop != 0 and is_put_down and bool(model.rest or hop)
    wanted = priors.LIKELIER if is_moving else priors.FAR_LIKELIER
    is_likely = over_a_phantom >= wanted and over_a_rival >= priors.LIKELIER
    is_on_its_spot = contest.is_on_its_spot(model, index)
    return is_likely and not (hop == 0 and not is_on_its_spot and contest.may_be_anothers(unit, index))


def _table_of_costs(contest: Contest, cost: MatchCosts, kept_back: frozenset[int]) -> Array:
    """A row for each model, and a column for each track."""
    costs, rows = np.full((len(contest.models), len(contest.tracks)), NEVER), dict(enumerate(contest.models))
    row_of, columns = {model.id: row for row, model in rows.items()}, []
    for index, holder in enumerate(contest.holders):
        if holder and contest.is_settled(index):
            costs[row_of[holder.id], index] = priors.SAME_TRACK
            del rows[row_of[holder.id]]
        else:
            columns.append(index)
    for (row, model), index in product(rows.items(), columns):
        costs[row, index] = cost.of(model, index, contest.tracks[index].id in kept_back)
    return costs


def _refunds_for_a_handful(contest: Contest, present: Collection[int]) -> list[float]:
    """What each model would get back of the cost of vanishing. Several that are picked up together share one cost."""
    units = [m.is_seen and m.track and m.track.id not in present and contest.unit(m) for m in contest.models]
    lifted = Counter(filter(None, units))
    return [max(priors.VANISHING - priors.IN_HAND / lifted[unit], 0) if unit else 0 for unit in units]


def best_matches(contest: Contest, kept_back: frozenset[int]) -> tuple[list[Match], float]:
    """The likeliest matches, and the cost of all that has changed.

    The tracks that are `kept_back` are nobody's, unless they stand just where a model stood.
    """
    models, tracks, cost = contest.models, contest.tracks, MatchCosts(contest)
    unexplained = [cost.of_nobody(index) for index in range(len(tracks))]
    vanishing = [priors.VANISHING if model.unit and model.is_seen else 0 for model in models]
    savings = np.reshape(vanishing, (-1, 1)) + unexplained - _table_of_costs(contest, cost, kept_back)
    present = {track.id for track in tracks}
    refunds = np.reshape(_refunds_for_a_handful(contest, present), (-1, 1))
    rows = {index: row for row, index in cheapest_pairs(refunds - savings, 0).items()}

    # A guess whose base has gone gives back some of what it saved.
    total = sum(vanishing) + priors.VANISHING * sum(
        m.is_a_guess and m.track.id not in present for m in models if m.track
    )
    for index, holder in enumerate(contest.holders):
        saving = savings[rows[index], index] if index in rows else 0
        if contest.hops[index] != 0:
            total += unexplained[index] - saving
        elif holder and not holder.unit:  # it has been paid for as a stranger until now
            total += priors.still_there(contest.account.camera) - saving
        elif holder and index not in rows:  # a guess was paid for when it came, whoever has it now
            total += max(unexplained[index] - cost.of(holder, index), 0)
    return list(_matches(contest, rows, savings, vanishing)), float(total)


def _matches(contest: Contest, rows: Mapping[int, int], savings: Array, vanishing: Sequence[float]) -> Iterator[Match]:
    """`rows` gives the model that each track goes to."""
    models = contest.models
    units, at_stake = np.array([contest.unit(model) or 0 for model in models]), np.zeros(len(models))
    for index, row in rows.items():  # a model that is in view would have to give up its own track to be a rival
        at_stake[row] = savings[row, index] if contest.holders[index] is models[row] and models[row].is_seen else 0
    # Models that are on the move fill the very places of the dead, so those take more to rule out.
    is_moving = np.array([bool(unit) and contest.is_moving(int(unit)) for unit in units])
    for index, row in rows.items():
        saving = float(savings[row, index])
        as_rivals = savings[:, index] - at_stake + priors.TAKING_ITS_PLACE * (is_moving & ~is_moving[row])
        rival = as_rivals[(units != units[row]) & (units != 0)].max(initial=-NEVER)
        is_proved = _is_proved(contest, models[row], index, saving - vanishing[row], saving - rival)
        yield Match(models[row].id, contest.tracks[index], saving, is_proved, contest.has_moved_with_its_unit(index))
