"""Decides which of the follower's findings are called as faults, and which are only queried."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import replace

from referee.follow import dead_pile, priors
from referee.follow.account import Account
from referee.follow.arriving import placing
from referee.follow.ledger import Finding
from referee.follow.records import Act, Model
from referee.follow.tracker import Beam
from referee.follow.whereabouts import is_among_look_alikes, is_beside, is_beside_its_like, with_doubts
from referee.game import coherency, doubts, move_calls
from referee.game.commands import arrivals, turns
from referee.game.draft import Draft
from referee.game.state import State
from referee.rules.core.ruling import breaches
from referee.rules.movement.kinds import Kind, Trip
from tabletop.tracks import may_be_read_as


def _is_out_of_sight(state: State, act: Act) -> bool:
    """Whether the camera has lost the whole unit, which may have been put back since."""
    return not state.seen_of(act.unit) and bool(state.hidden_of(act.unit))


def _may_have_crossed(best: Account, act: Act, trip: Trip) -> bool:
    """Whether another unit moved at the same time, and a base that went to stand by it may be one of its own."""
    others = [model for unit in best.acted - {act.unit} for model in best.seen_of(unit)]
    moved = (best.models[number] for number in trip.places if number in best.models)
    suspects = (model for model in moved if len(trip.places) == 1 or not model.is_confirmed)
    return any(is_beside_its_like(model, others) for model in suspects)


def _may_be_a_stray(best: Account, unit: int) -> bool:
    """Whether all that shows of the unit is one base, which arrived doubtfully or turned up as another unit moved."""
    if len(seen := best.seen_of(unit)) != 1:
        return False
    came = (best.findings.get(act.id) for act in best.acts_of(unit) if act.arrival)
    has_just_come = seen[0].changed_at == best.camera.looks and bool(best.acted - {unit})
    return has_just_come or any(finding and finding.may_be_a_jump for finding in came)


def _has_a_base_to_spare(best: Account, act: Act, finding: Finding) -> bool:
    """Whether a loose base came beside the unit as it acted, so that the one model at fault may be a phantom."""
    if finding.judged and len(breaches(finding.judged.rulings)) > 1:
        return False
    own = best.seen_of(act.unit)
    spare = (base for base in best.strangers if base.since >= act.touched - priors.PLAYED_ON)
    alike = ((base, [model for model in own if may_be_read_as(model.base, base.base)]) for base in spare)
    return len(own) > 1 and any(is_beside(base.footprint, models) for base, models in alike)


def _may_not_have_moved(best: Account, act: Act, trip: Trip) -> bool:
    """Whether its one mover may be a hidden squadmate or another unit's, or its movers may be casualties."""
    is_one_of_several = len(trip.places) == 1 < len(best.seen_of(act.unit))
    if is_one_of_several and (best.hidden_of(act.unit) or best.acted - {act.unit}):
        return True
    return trip.has_stragglers and any(dead_pile.is_where_the_dead_go(best, end) for end in trip.ends)


def _most_went_too_far(best: Account, act: Act, finding: Finding) -> bool:
    """Whether more of its models went too far than a mix-up would account for."""
    too_far = sum(ruling.travelled for ruling in breaches(finding.judged.rulings)) if finding.judged else 0
    return too_far > max(len(best.seen_of(act.unit)) // 2, 1)


def _may_hold_anothers_tracks(best: Account, act: Act) -> bool:
    """Where tracks pass between look-alikes, most faults are false that come with their act, or arrive among them."""
    if not priors.passes_ids_on(best.camera):
        return False
    own = best.seen_of(act.unit)
    is_in_a_crowd = act.arrival and any(is_among_look_alikes(best, model) for model in own)
    others = {model.base for unit in best.acted - {act.unit} for model in best.party(unit).models}
    return bool(is_in_a_crowd) or (act.unit in best.acted and any(model.base in others for model in own))


def _is_muddled(best: Account, act: Act, finding: Finding) -> bool:
    """Whether there is any sign that the act's bases have been mixed up with others."""
    if finding.cost > priors.ABSURD or (finding.judged and _may_not_have_moved(best, act, finding.judged.trip)):
        return True
    return not _most_went_too_far(best, act, finding) and (
        _may_be_a_stray(best, act.unit)
        or _has_a_base_to_spare(best, act, finding)
        or bool(finding.judged and _may_have_crossed(best, act, finding.judged.trip))
        or _may_hold_anothers_tracks(best, act)
    )


def _is_broken(account: Account, act: Act) -> bool:
    judged = move_calls.judge(account, act)
    return bool(judged and any(act.finished or not each.awaits for each in breaches(judged.rulings)))


def _rests_on_a_doubtful_base(best: Account, act: Act) -> bool:
    """Whether the move would pass as some kind, but for bases that may not be the models that they are taken for."""
    own = best.seen_of(act.unit)
    was_in_a_hand = 2 * sum(not model.is_confirmed for model in own) > len(own)
    units = (unit for unit in best.hosts if unit != act.unit or not was_in_a_hand)
    cautious, slot = with_doubts(best, (m for unit in units for m in best.seen_of(unit))), best.way_of(act).when.slot
    if cautious is best or not _is_broken(best, act):
        return False
    board = best.board_for(act)
    kinds = (way for way in best.ways(act.unit) if isinstance(way, Kind) and way.when.slot == slot)
    usual = (kind for kind in kinds if kind.when.rarity is not None and kind.offered(board) and not act.told)
    readings = (replace(act, kind=kind.id, uses=kind.uses) for kind in usual)
    return not all(_is_broken(cautious, each) for each in (act, *readings) if not best.overuse(each))


def _arrives_by_a_doubtful_base(best: Account, act: Act) -> bool:
    """Whether the arrival would pass, but for other units' bases that may not be the models that they are taken for."""
    cautious = with_doubts(best, (model for unit in best.hosts if unit != act.unit for model in best.seen_of(unit)))
    return cautious is not best and placing.kindest(cautious, [act]).is_legal


def _is_complete(state: State, act: Act) -> bool:
    now = state.acts.get(act.id)
    return bool(now and now.arrival and now.arrival.done)


def _handled(before: State, best: Account) -> frozenset[int]:
    """The units that have had a base put down or shifted since `before`, whoever it was then taken for."""
    known = before.followed()

    def is_news(model: Model) -> bool:
        was = known.get(model.track.id) if model.track else None
        return not was or math.dist(was.footprint.centre, model.footprint.centre) >= priors.KNOCK

    return frozenset(unit for unit in best.hosts if any(map(is_news, best.seen_of(unit))))


class Verdicts:
    """Rules on the best account's acts, as it takes over from the game as it was `before`.

    A fault shows as its unit is handled, as it finishes, or at a tap. One that shows at any other time comes of
    reading the past anew. It is as likely a misreading, and is too late to mend, so it is only queried.
    """

    def __init__(self, draft: Draft, beam: Beam, before: State, is_a_sighting: bool) -> None:
        self._draft, self._beam, self._best, self._before = draft, beam, beam.accounts[0], before
        self._handled = _handled(before, self._best) if is_a_sighting else frozenset(self._best.hosts)

    def _is_timely(self, act: Act) -> bool:
        was = self._before.acts.get(act.id)
        was_under_way = was is not None and not was.finished and was.turn.index == act.turn.index
        return act.told or act.unit in self._handled or was_under_way

    def _was_at_fault_as_another_act(self, act: Act) -> bool:
        """Whether the same change to the table was called already, and is only being given another name."""
        was = self._before.latest_act(act.unit)
        call = was and self._before.call_on(was)
        return bool(was and call and call.is_fault and was.id not in self._best.acts and was.touched == act.touched)

    def _is_a_second_thought(self, act: Act, finding: Finding) -> bool:
        """Where a move ends is settled only as its unit finishes, but how far it went shows at once."""
        state = self._draft.state
        if act.told or ((call := state.call_on(act)) and call.is_fault) or self._was_at_fault_as_another_act(act):
            return False
        if call and call.asks and not self._is_timely(act):
            return True  # it was queried as it finished, and only other units have acted since
        broken = breaches(finding.judged.rulings) if finding.judged else []
        is_short_of_models = state.hidden_of(act.unit) or act.unit in self._before.fresh_losses()
        has_acted_again = self._best.latest_act(act.unit) != act
        should_have_shown = any(each.travelled for each in broken) or (
            broken and (is_short_of_models or has_acted_again)
        )
        has_passed = act.touched < self._best.counts.changes
        return not self._is_timely(act) or self._best.is_long_past(act) or bool(should_have_shown and has_passed)

    def _may_be_misread(self, act: Act) -> bool:
        """Whether a slip of the camera is about as likely as what the act is taken for."""
        finding, best = self._best.findings.get(act.id, Finding(0, False)), self._best
        could_be_muddled = (best.camera.hidden > 0 or len(best.acted) > 1) and not act.told
        return finding.may_be_a_jump or (could_be_muddled and _is_muddled(best, act, finding))

    def _is_sure(self, act: Act) -> bool:
        return self._is_timely(act) and not self._may_be_misread(act)

    def say(self, act: Act, finding: Finding) -> None:
        draft, state, best = self._draft, self._draft.state, self._best
        doubt, call = doubts.of_the_verdict(self._beam, act, finding), state.call_on(act)
        is_long_past, is_late = best.is_long_past(act), self._is_a_second_thought(act, finding)
        is_unsure = is_late or self._may_be_misread(act)
        if finding.judged:
            is_new = not (call and call.is_fault)
            is_unsure = is_unsure or _is_out_of_sight(state, act) or (is_new and not state.seen_of(act.unit))
            is_unsure = is_unsure or (not finding.judged.is_legal and _rests_on_a_doubtful_base(best, act))
            move_calls.say(draft, state.acts[act.id], finding.judged, "" if is_long_past else doubt, is_unsure)
            earlier = self._before.latest_act(act.unit)
            if earlier and not doubt and act.id not in self._before.acts:
                self._point_out(doubts.of_a_lifted_bar(self._beam, act, earlier), act.unit)
        elif act.arrival and state.latest_act(act.unit) == state.acts[act.id]:
            has_passed = not finding.is_fault and act.touched < best.counts.changes
            if (is_long_past or has_passed) and act.finished and not (call and (call.is_fault or call.asks)):
                return  # the table that it came on to has changed since
            is_unsure = is_unsure or (finding.is_fault and _arrives_by_a_doubtful_base(best, act))
            doubt = doubt or doubts.of_a_charge_on_arriving(best, act)
            arrivals.advance(draft, state.acts[act.id], "" if is_late and is_long_past else doubt, is_unsure)
            if not _is_complete(state, act) and _is_complete(draft.state, act):
                self._point_out(doubts.of_who_arrived(self._beam, act), act.unit)

    def _point_out(self, doubt: str, unit: int) -> None:
        if doubt:
            self._draft.note(doubt, unit, amber=True)

    def on_finishing(self, act: Act) -> None:
        if act.id in self._draft.state.acts and (act.id in self._before.acts or not self._best.is_long_past(act)):
            has_gaps = bool(act.arrival and self._best.hidden_of(act.unit))  # that hidden models may fill
            is_sure = self._is_sure(act) and not has_gaps
            turns.rule_on_finishing(self._draft, self._draft.state.acts[act.id], self._before, is_sure)

    def _may_go_on(self, act: Act) -> bool:
        is_taken_up = act.unit in self._handled and act.touched == self._best.counts.changes
        return (is_taken_up and act.turn == self._best.turn) or coherency.is_half_moved(self._draft.state, act.unit)

    def on_the_rest(self, found: Collection[int]) -> None:
        """Rules on the acts that were `found` afresh or are in doubt, and on open matters whose models have changed."""
        draft, best, before = self._draft, self._best, self._before
        changed = (model for number, model in best.models.items() if model is not before.models.get(number))
        touched = {best.host_of(m.unit) for m in changed if m.unit and m != before.models.get(m.id)}
        for act in sorted(best.acts.values(), key=lambda each: each.touched):
            call = draft.state.call_on(act)
            is_under_way = act.arrival and not act.arrival.done and act.unit in touched
            is_lost = call and call.is_fault and act.unit in touched and _is_out_of_sight(draft.state, act)
            if act.id in draft.state.acts and (act.id in found or is_under_way or is_lost or (call and call.asks)):
                if finding := best.findings.get(act.id, Finding(0, False) if act.arrival else None):
                    self.say(act, finding)
                if act.id in found and act.finished and not act.arrival and act == best.latest_act(act.unit):
                    coherency.judge(draft, act.unit, self._is_sure(act), self._may_go_on(act))
        for unit in touched:
            coherency.judge_again(draft, unit, unit in self._handled)
