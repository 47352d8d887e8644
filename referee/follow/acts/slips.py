"""Explains shifted bases as a slip of the camera: one of them is not the model that it was taken for."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from referee.follow import departures, finishing, priors
from referee.follow.account import Account
from referee.follow.acts.shift import Explain, Shift
from referee.follow.arriving.arrivals import fresh_strangers
from referee.follow.ledger import Remark
from referee.follow.phantoms import stranger_cost
from referee.follow.records import Model
from referee.follow.search import Explanation
from referee.follow.whereabouts import (
    accounted_for,
    doubted,
    hidden_look_alike,
    is_beside,
    is_beside_its_like,
    parted_from_their_bases,
)
from tabletop.pairing import cheapest_pairs, distances


def mistaken(shift: Shift, explain: Explain) -> Iterator[Explanation]:
    """The base that went farthest may never have been this unit's, if the camera has ever lost that model."""
    account = shift.account

    is_new = (m for m in shift.models if m.dead_odds is not None or m.changed_at == account.camera.looks)
    suspects = [m for m in (shift.models if len(shift.models) == 1 else is_new) if account.may_be_mistaken(m)]
    is_vouched_for = shift.is_mending or shift.unit in shift.look.owners.values()
    if suspects and len(account.seen_of(shift.unit)) > 1 and not is_vouched_for:
        farthest = max(suspects, key=lambda each: math.dist(shift.starts[each.id].centre, each.footprint.centre))
        without = account.with_models([doubted(account, farthest)]).costing(priors.MISTAKEN)
        yield Explanation(without.cost, lambda: explain(shift.instead(without)))


def leapt(shift: Shift, explain: Explain) -> Iterator[Explanation]:
    """A model went from view as a phantom or a hidden one came, and vision took the one for the other."""
    account, seen = shift.account, shift.account.seen_of(shift.unit)
    carried = [m for m in shift.far if m.track and m.track.id not in shift.look.owners]
    is_all_that_happened = len(seen) == 1 and shift.moving == {shift.unit}  # and something made the camera look
    if is_all_that_happened or not (carried and priors.passes_ids_on(account.camera)):
        return

    def oddness(model: Model) -> tuple[bool, float]:
        is_apart = not is_beside(model.footprint, (mate for mate in seen if mate is not model))
        return is_apart, min(math.dist(start.centre, model.footprint.centre) for start in shift.starts.values())

    stray = max(carried, key=oddness)
    assert stray.track
    without_it = parted_from_their_bases(account, [stray], account.counts.changes).costing(priors.LEAPING)
    if found := hidden_look_alike(account, stray):
        guess = replace(found, status="on_table", track=stray.track, is_a_guess=True, changed_at=account.camera.looks)
        without_it = without_it.with_models([guess], forget=[without_it.followed()[stray.track.id]])
        without_it = without_it.costing(priors.WITH_ITS_UNIT + departures.absence_cost(account, found, shift.look))
    else:
        without_it = without_it.costing(stranger_cost(account, stray.track, shift.look))
    yield Explanation(without_it.cost, lambda: explain(shift.instead(without_it)))


def _odd_one_out(shift: Shift, movers: Sequence[Model], spare: Model) -> Model:
    """Of one base too many, the one without which the rest have best kept their formation."""
    bases = [*movers, spare]
    starts, ends = np.array([shift.starts[m.id].centre for m in movers]), np.array([m.footprint.centre for m in bases])
    kept = cheapest_pairs(distances(starts - starts.mean(axis=0), ends - ends.mean(axis=0)) ** 2).values()
    return next(base for index, base in enumerate(bases) if index not in kept)


def displaced(shift: Shift, explain: Explain) -> Iterator[Explanation]:
    """A phantom came as the unit was put down, and was given the id of a model whose own base is left over."""
    account, look = shift.account, shift.look
    for spare in fresh_strangers(account) if priors.passes_ids_on(account.camera) and not look.owners else ():
        movers = [model for model in shift.far if model.base == spare.base]
        if len(movers) < 2 or not is_beside_its_like(spare, movers):
            continue
        if (odd := _odd_one_out(shift, movers, spare)) is not spare and odd.track and spare.track:
            loose = replace(spare, track=odd.track, rest=odd.footprint, anchor=odd.footprint)
            cost = stranger_cost(account, odd.track, look) - stranger_cost(account, spare.track, look)
            swapped = account.with_models([replace(odd, track=spare.track), loose]).costing(cost + priors.IN_FORMATION)
            yield Explanation(swapped.cost, partial(explain, shift.instead(swapped)))
            return


def beyond_telling(shift: Shift) -> Account:
    """Where bases are missed, a move that makes no sense more likely shows that models have been mixed up."""
    account = shift.account
    if shift.hop >= priors.LONGEST_KNOCK:  # as for any act, or this would be a way round what the last unit owes
        account = finishing.finished(account, but=shift.moving)
    if not account.camera.hidden or shift.unit in shift.look.owners.values():
        return accounted_for(account, shift.models).costing(priors.INEXPLICABLE)
    said = Remark("The referee cannot tell what this move was, and has not ruled on it", shift.unit, amber=True)
    cost = priors.MIXED_UP + min(priors.EACH_FURTHER_MIXED_UP * (len(shift.models) - 1), priors.MOST_FURTHER_MIXED_UP)
    cost += priors.MISTAKEN * all(model.is_confirmed for model in shift.models)
    return account.with_models(doubted(account, m) for m in shift.models).saying(said).costing(cost)
