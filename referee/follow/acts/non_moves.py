"""Explains shifted bases that are no move: a knock, or a model that is put aside or brought back."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from referee.follow import dead_pile, departures, leaving, priors, sidelines
from referee.follow.account import Account
from referee.follow.acts.shift import AN_INCH, Explain, Shift
from referee.follow.arriving import arrivals
from referee.follow.ledger import Remark
from referee.follow.records import Model
from referee.follow.search import Candidate, Explanation
from referee.follow.whereabouts import (
    accounted_for,
    is_beside,
    mean_step,
)
from referee.rules.core.ruling import tape
from tabletop.shapes import inches

_BY_EYE = inches(0.6)  # as near as a model is put to where one stood, with nothing to mark the spot


def _asking_to_put_it_back(shift: Shift) -> str:
    if len(shift.far) == len(shift.starts) and shift.timing.is_its_turn:  # so it may as well be a short move
        return f"It has shifted {tape(shift.hop)}. If that was a knock, put it back"
    return f"A model was knocked {tape(shift.hop)}. Put it back"


def knocked(shift: Shift) -> Iterator[Account]:
    account, far = shift.account, shift.far
    if shift.drift >= priors.LONGEST_KNOCK or (shift.is_mending and not far):
        return
    cost = 0.0
    if far and shift.drift >= priors.KNOCK:  # or else they have been put back
        cost = (
            priors.KNOCKED
            + priors.EACH_FURTHER_KNOCKED * (len(far) - 1)
            + priors.KNOCKED_HARD * len(far) * (shift.hop > AN_INCH)
        )
    if shift.is_at_work and shift.drift >= priors.KNOCK:
        cost += max(priors.jump(account.camera, len(shift.starts)) - priors.KNOCKED, 0)
    elif shift.is_mending:
        cost += priors.KNOCKED
    if len(far) == 1 and cost and shift.moving - {shift.unit}:
        account = account.but(camera=replace(account.camera, jumps=account.camera.jumps + 1))
    if min(shift.hop, shift.drift) > AN_INCH and all(model.dead_odds is None for model in far):
        account = account.saying(Remark(_asking_to_put_it_back(shift), shift.unit))
    elif shift.hop > AN_INCH and shift.drift < priors.KNOCK:
        account = account.saying(Remark("The model is back in its place", shift.unit))
    yield account.with_models(replace(model, rest=model.footprint) for model in shift.models).costing(cost)


def put_back_roughly(shift: Shift) -> Iterator[Account]:
    """Models that were off the table are stood about where they were. As a group, they have gone nowhere."""
    if shift.is_mending or shift.hop > priors.BESIDE or any(model.dead_odds is None for model in shift.far):
        return
    if len(shift.models) > 1 and abs(mean_step(shift.models)) < _BY_EYE:
        yield accounted_for(shift.account, shift.models).costing(priors.SLOPPILY_PUT_BACK)


def other_casualty(shift: Shift) -> Iterator[Account]:
    """A model seems to step into a dead squadmate's place, when that one is put back and it is taken off instead."""
    account = shift.account
    lost = [m for m in account.party(shift.unit).lost if m.gone_in == account.turn.index and m.dead_odds is not None]

    def fills_a_gap(model: Model) -> bool:
        places = (each.rest for each in lost if each.rest and each.base == model.base)
        return any(math.dist(place.centre, model.footprint.centre) < _BY_EYE for place in places)

    is_a_few = 0 < len(shift.far) <= min(len(lost), len(account.seen_of(shift.unit)) // 2)
    if is_a_few and not (shift.is_at_work or shift.intent) and all(map(fills_a_gap, shift.far)):
        yield accounted_for(account, shift.models).costing(priors.OTHER_CASUALTY * len(shift.far))


def found_elsewhere(shift: Shift) -> Iterator[Account]:
    """Models that were out of view may have moved at any time since. Those taken for dead may have been healed."""
    others = [model for model in shift.account.seen_of(shift.unit) if model not in shift.models]

    def is_excused(model: Model) -> bool:
        if model.dead_odds is None:
            return math.dist(shift.starts[model.id].centre, model.footprint.centre) < priors.KNOCK
        return model.dead_odds < 0 or (not shift.is_at_work and is_beside(model.footprint, others))

    if any(model.dead_odds is not None for model in shift.models) and all(map(is_excused, shift.models)):
        in_view_soon = shift.is_at_work and all(m.changed_at >= shift.account.camera.looks - 1 for m in shift.models)
        cost = priors.miss(shift.account.camera) if in_view_soon else priors.FOUND_ELSEWHERE
        yield accounted_for(shift.account, shift.models).costing(cost)


def laid_aside(shift: Shift, explain: Explain) -> Iterator[Candidate]:
    if with_its_dead := dead_pile.added_to(shift.account, shift.unit, shift.models):
        yield from explain(shift.instead(with_its_dead))


def _is_beyond_its_move(shift: Shift) -> bool:
    return shift.hop > (shift.account.units[shift.unit].move or 0) + priors.LONGEST_KNOCK


def parked(shift: Shift) -> Iterator[Account]:
    """The unit has left the table alive, though its bases are still in view."""
    is_worth_trying = _is_beyond_its_move(shift) or departures.vanished(shift.account, shift.unit)
    if is_worth_trying and (off := sidelines.taken_off(shift.account, shift.unit, shift.models)):
        yield from leaving.alive(off, shift.unit, shift.look)


def brought_on(shift: Shift) -> Iterator[Explanation]:
    """The unit was taken to be in play, but it was only waiting at the table's edge."""
    account, is_on_its_way = shift.account, shift.is_at_work and shift.latest and not shift.latest.arrival
    was_by_the_edge = (sidelines.is_by_the_edge(account, start) for start in shift.starts.values())
    if _is_beyond_its_move(shift) and not is_on_its_way and all(was_by_the_edge):
        from_the_edge = partial(arrivals.from_the_edge, account, shift.unit, shift.look, shift.arrival_id)
        yield Explanation(account.cost + priors.PARKED, from_the_edge)
