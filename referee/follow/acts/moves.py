"""Explains shifted bases as more of the unit's last move, or as a new one."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.acts.shift import AN_INCH, Shift, has_plainly_died
from referee.follow.acts.timing import has_begun
from referee.follow.acts.trips import kind_of, longest_move
from referee.follow.party import has_shifted
from referee.follow.records import Act
from referee.follow.search import Explanation
from referee.geometry.gaps import gap
from referee.rules.core.ruling import Ruling
from referee.rules.movement.kinds import CHARGED, Kind
from tabletop.shapes import Footprint


def _may_have_begun_at(account: Account, place: Footprint, act: Act) -> bool:
    """A model that came into view during the act may have been part of the way already."""
    return not account.camera.hidden or any(gap(place, start) <= priors.BESIDE for start in act.starts.values())


def _mending(shift: Shift, act: Act, is_this_turn: bool) -> float:
    """The cost of more of an act that has been called out, which is nothing if it comes at once."""
    if not is_this_turn:
        return priors.GOING_ON_AGAIN
    return priors.ADJUSTING if shift.hop >= priors.KNOCK and shift.account.is_long_past(act) else 0


def _going_on(shift: Shift, act: Act, farther: float, again: bool) -> float:
    """The cost of more of an act. Models that had moved in it go `farther`, and `again` is after it seemed over."""
    timing, has_a_phase = shift.timing, kind_of(shift.account, act).when.phases
    cost = priors.GOING_ON_AGAIN if again else priors.ADJUSTING if act.finished else 0
    cost += priors.LONG_AFTERWARDS * (act.finished and not again and shift.account.is_long_past(act))
    cost += priors.MOVED_TWICE if farther > priors.LONGEST_KNOCK and not again else 0
    if has_a_phase and (again or act.turn.phase == shift.account.turn.phase or farther > AN_INCH):
        after_losses = priors.MOVING_AFTER_LOSSES if again and timing.losses else 0
        cost += timing.within_the_turn(act.turn.phase) + after_losses
    elif timing.losses and farther > AN_INCH:
        cost += priors.MOVING_AFTER_LOSSES
    return cost


def _second_move(shift: Shift, kind: Kind, act: Act) -> list[Ruling]:
    """Only a plain move can be taken up again, to spend what is left of it."""
    plain = shift.account.system.plain_move
    is_the_same = kind.id == plain.id or (kind.id == act.kind and not kind.slip_of)
    if shift.intent or is_the_same or kind.when.slot != plain.when.slot:
        return []
    return [Ruling("GEN-2", "illegal", "It has made its move already in this turn")]


def _is_pulled_back(shift: Shift, act: Act) -> bool:
    """Whether the unit is now nearer to where the act began. It has thought better of some of it, and gains nothing."""
    if shift.timing.losses:
        return False  # it may have shot from where it stood
    own = [model for model in shift.models if model.id in act.starts]
    before = [replace(model, pinned=shift.starts[model.id]) for model in own]
    return longest_move(own, act.starts) < longest_move(before, act.starts) - priors.KNOCK


def more_of(shift: Shift, act: Act) -> Iterator[Explanation]:
    account, own, timing = shift.account, kind_of(shift.account, act), shift.timing
    is_this_turn = act.turn.index == account.turn.index
    twice = [m for m in shift.models if m.id in act.starts and has_shifted(act.starts[m.id], shift.starts[m.id])]
    farther = 0 if shift.is_mending else longest_move(twice, shift.starts)
    is_over = CHARGED in act.leaves and timing.losses and not account.system.alternating and farther > AN_INCH
    is_this_turn = is_this_turn and not (own.when.before_the_game and has_begun(account))
    if not (shift.is_mending or (is_this_turn and (shift.intent or not is_over))):
        return
    again = (act.finished or bool(timing.losses)) and farther > priors.LONGEST_KNOCK
    cost = _mending(shift, act, is_this_turn) if shift.is_mending else _going_on(shift, act, farther, again)
    starts = {m.id: shift.starts[m.id] for m in shift.models if m.dead_odds is None or has_plainly_died(m)}
    starts = {number: start for number, start in starts.items() if _may_have_begun_at(account, start, act)}
    starts |= act.starts
    touched = account.counts.changes + 1 if shift.hop >= priors.KNOCK else act.touched
    going_on = replace(act, starts=starts, touched=touched)
    if act.unlisted or (act.told and not shift.intent):
        if own.when.phases or not act.finished or shift.is_mending:
            yield shift.pricing.priced(going_on, cost, "more")
        return
    goes_on_again = again and not _is_pulled_back(shift, act)
    for kind in (each for each in shift.kinds if each.when.slot == own.when.slot):
        if kind.when.phases or not shift.intent:  # an ability that is named again gives another move
            as_kind = shift.as_kind(going_on, kind)
            second = _second_move(shift, kind, act) if goes_on_again else []
            yield shift.pricing.priced(as_kind, cost, "more", second)


def new_acts(shift: Shift) -> Iterator[Explanation]:
    latest_slot = shift.latest and not shift.latest.arrival and shift.account.way_of(shift.latest).when.slot
    for kind in shift.kinds:
        is_named_afresh = shift.intent and not (kind.when.phases and kind.when.slot == latest_slot)
        for turn, cost in shift.timing.of(kind.when):
            if is_named_afresh or shift.slot_is_free(kind, turn):
                act = shift.new_act(kind, turn)
                cost += shift.timing.straight_again() if shift.latest and shift.latest.unlisted else 0
                cost += shift.timing.being_next(kind.when, turn) if shift.hop >= priors.LONGEST_KNOCK else 0
                yield shift.pricing.priced(act, cost + shift.faintness, (kind.when.slot, turn))


def after_a_slip(shift: Shift, act: Act) -> Iterator[Explanation]:
    """A slight or doubtful move must not use up the unit's turn, since it may never have been its move."""
    finding = shift.account.findings.get(act.id)
    if not (finding and finding.judged and act.finished) or act.told or shift.is_mending:
        return
    trip, length = finding.judged.trip, finding.judged.longest.measured or 0
    is_slight = length < (priors.BESIDE if len(trip.places) == 1 < len(shift.starts) else priors.LONGEST_KNOCK)
    cost = priors.ONLY_A_SLIP if is_slight else shift.account.unless_unmade.get((act.id, act.touched), math.inf)
    if cost < math.inf and act.turn.index == shift.account.turn.index and shift.hop >= priors.LONGEST_KNOCK:
        yield from new_acts(shift.instead(shift.account.without_act(act).costing(cost)))


def after_a_plain_move(shift: Shift, act: Act) -> Iterator[Explanation]:
    """What seemed a longer move or a retreat may have been a plain move, which leaves the unit free to charge."""
    account, plain = shift.account, shift.account.system.plain_move
    is_barring = kind_of(account, act).when.slot == plain.when.slot and act.leaves != plain.leaves
    is_open = act.turn.index == account.turn.index and not (act.told or act.unlisted or shift.is_mending)
    if not (is_barring and is_open) or shift.hop < priors.KNOCK:
        return

    def going_on(kind: Kind) -> Iterator[Explanation]:
        if reread := shift.pricing.as_another_kind(act, kind):
            yield from (each for each in new_acts(shift.instead(reread)) if each.turn == act.turn.index)

    for kind in (each for each in shift.kinds if each.id == plain.id):
        yield Explanation(account.cost, partial(going_on, kind), turn=act.turn.index)
