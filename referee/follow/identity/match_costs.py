"""What it costs for one track to be one model."""

from __future__ import annotations

import math
from statistics import median

from referee.follow import departures, priors
from referee.follow.identity.contest import Contest, from_its_place
from referee.follow.phantoms import stranger_cost
from referee.follow.records import BEFORE_PLAY, NO_TRACK, Model
from referee.rules.abilities.effects import RETURN_MODELS
from tabletop.shapes import in_inches, inches
from tabletop.tracks import ALIKE, Track, may_be_read_as, paint_gap

NEVER = 1e6
_PUT_BACK_SPREAD = inches(0.25)  # of a base about the spot that it was lifted from
_SHAPE_SPREAD = inches(2.5)  # of a base's step about its squadmates'
_USUAL_MOVE, _USUAL_EXTRA = inches(6), inches(6)
_MOST_FOR_DISTANCE = 5.0  # a far longer move is a fault, and is costed as one
_HANDED_BACK = 2.0  # odds of being dead, above which handing a base to the unit does not undo the casualty
_ANY_SAVING = 1e-3  # so that a stranger that nobody wants keeps its own track
_SENT_AHEAD = 1  # changes, by which a model may be put down before the rest of its unit
_A_PAIR = 2
_ENOUGH_FOR_A_SHAPE = 3  # bases that kept their tracks


def _for_its_paint(model: Model, track: Track) -> float:
    unlikeness = paint_gap(model.paint, track.paint) / ALIKE
    return NEVER if unlikeness > 2 else priors.OTHER_PAINT * max(2 * unlikeness - 1, 0) ** 2


class MatchCosts:
    def __init__(self, contest: Contest) -> None:
        self._contest = contest

    def of_nobody(self, index: int) -> float:
        """The cost of the track being no model's, which grows for as long as it lasts."""
        contest = self._contest
        track = contest.tracks[index]
        if track.id in contest.look.owners:
            return priors.INEXPLICABLE
        holder, hop = contest.holders[index], contest.hops[index]
        cost = stranger_cost(contest.account, track, contest.look)
        if holder and hop == 0:
            camera = contest.account.camera
            return cost + priors.still_there(camera) * (camera.looks - holder.changed_at)
        return cost + priors.PICKED_UP * bool(hop and not contest.owners[index])  # phantoms stay where they are

    def of(self, model: Model, index: int, only_in_place: bool = False) -> float:
        """The cost of the track being that model. With `only_in_place`, the model cannot have been carried there."""
        contest = self._contest
        track, unit, is_its_own = contest.tracks[index], contest.unit(model), contest.holders[index] is model
        distance = from_its_place(model, track)
        if owner := contest.look.owners.get(track.id):
            return self._as_told(model, track, owner, distance)
        if only_in_place and unit and (model.status == "casualty" or distance > priors.LONGEST_JUMP):
            return NEVER
        if not self._is_worth_costing(model, index, distance):
            return NEVER
        is_a_stranger = not unit and model.since != BEFORE_PLAY and bool(contest.account.units)
        if is_its_own and not unit and (distance == 0 or is_a_stranger):
            return self.of_nobody(index) - _ANY_SAVING
        if is_a_stranger:  # one phantom does not move to become another
            is_renamed = distance < priors.KNOCK and not contest.holders[index]
            return self.of_nobody(index) - _ANY_SAVING if is_renamed else NEVER
        cost = self._in_place(model, index, distance)
        if not only_in_place and (model.is_seen or not contest.is_on_the_pile(index)):
            elsewhere = self._elsewhere(model, index, distance)
            is_dead = model.status in ("casualty", "unseen") or (model.is_a_guess and (model.dead_odds or 0) > 0)
            if unit and is_dead and (contest.is_with(unit, index) or distance < priors.KNOCK):
                elsewhere = min(elsewhere, self._returned(unit, is_standing=contest.holders[index] is model))
            cost = min(cost, elsewhere + self._for_being_there_first(model, index))
        if is_its_own and model.is_a_guess:
            cost += self._for_its_size(model, track) - priors.SECOND_THOUGHTS
            return cost + priors.STRAGGLING * contest.has_gone_off_with_others(unit, index)
        if is_its_own:
            return cost
        is_crossed = bool(contest.owners[index]) and not (model.is_seen and model.base in contest.may_cross)
        return cost + self._for_its_size(model, track) + _for_its_paint(model, track) + priors.CROSSED * is_crossed

    def _for_its_size(self, model: Model, track: Track) -> float:
        if track.footprint.base == model.base:
            return 0
        is_misread = may_be_read_as(model.base, track.footprint.base)
        return priors.other_size(self._contest.account.camera) if is_misread else NEVER

    def _as_told(self, model: Model, track: Track, owner: int, distance: float) -> float:
        """Players have said whose the track is, wherever it stands."""
        contest = self._contest
        account = contest.account
        is_dead = model.status == "casualty" and departures.dead_odds(account, model, contest.look) > _HANDED_BACK
        if is_dead or account.host_of(owner) != contest.unit(model):
            return NEVER
        return min((distance / _USUAL_MOVE) ** 2, _MOST_FOR_DISTANCE) + self._for_its_size(model, track)

    def _is_worth_costing(self, model: Model, index: int, distance: float) -> bool:
        """A quick test. A model that is missing from a unit which stands still can only turn up by that unit."""
        contest = self._contest
        unit, base = contest.unit(model), contest.tracks[index].footprint.base
        if contest.holders[index] is model or distance < priors.KNOCK:
            return True
        if base != model.base:  # only its squadmates can speak for a base of another size
            return bool(unit and may_be_read_as(model.base, base) and contest.is_with(unit, index) is not False)
        if not unit or model.is_seen or distance < priors.LONGEST_KNOCK:
            return True
        if contest.is_with(unit, index) is not False:
            return True
        is_on_its_way = not contest.account.camera.hidden or contest.is_moving(unit) or contest.is_in_hand(model)
        return is_on_its_way and model.status != "casualty"

    def _in_place(self, model: Model, index: int, distance: float) -> float:
        contest = self._contest
        owner, is_its_own = contest.owners[index], contest.holders[index] is model
        if distance > priors.LONGEST_KNOCK or (owner and owner == contest.unit(model) and not is_its_own):
            return NEVER
        has_a_new_track = bool(model.unit) and model.is_seen and not (is_its_own or owner)
        shift = min((distance / _PUT_BACK_SPREAD) ** 2 / 2, priors.KNOCKED + in_inches(distance))
        if not model.is_seen and contest.is_on_its_spot(model, index):
            shift = priors.ON_THE_VERY_SPOT
        return shift + contest.absence(model.id) + priors.NEW_TRACK * has_a_new_track

    def _elsewhere(self, model: Model, index: int, distance: float) -> float:
        """The cost of its being there, and not where it was last seen."""
        contest = self._contest
        if not (unit := contest.unit(model)):
            return self._loose_base_carried(model, index, distance)
        if model.is_seen:
            return self._carried(model, unit, index, distance)
        found, is_with = self._found_with_its_unit(model, unit, index), contest.is_with(unit, index)
        holder, has_a_start = contest.holders[index], model.rest and model.status != "casualty" and not model.is_a_guess
        is_free = contest.hops[index] != 0 or not (holder and holder.unit)
        is_apart = is_with is False or (is_with is None and contest.lifted[unit, model.base] > _A_PAIR)
        if is_apart and contest.account.camera.hidden and contest.company(unit, index) < _A_PAIR:
            return found  # a lone base is left as a stranger, until more of the unit joins it
        if is_with is None or (has_a_start and is_free and not (model.is_hidden and is_with)):
            return min(found, self._carried(model, unit, index, distance))
        return found

    def _for_being_there_first(self, model: Model, index: int) -> float:
        """The cost of the base having stood there while the model was in view, or well before its unit came by."""
        contest = self._contest
        holder, account, unit = contest.holders[index], contest.account, contest.unit(model)
        if not holder or holder is model or contest.hops[index] != 0:
            return 0
        act, is_old = account.latest_act(unit), account.counts.changes - holder.since > _SENT_AHEAD
        has_come_since = contest.is_carried(unit) or (act and act.touched > holder.since)
        came_as_it_went = holder.changed_at == model.changed_at
        if model.is_seen or (has_come_since and is_old and not holder.unit and not came_as_it_went):
            return NEVER
        return priors.MISTAKEN * (not model.is_a_guess and model.changed_at > holder.changed_at)

    def _returned(self, unit: int, is_standing: bool) -> float:
        """The cost of a dead model being put back. Several come back by one use of an ability, and share its cost.

        One that `is_standing` there as a guess was put back earlier, so what happens now has no bearing on it.
        """
        contest = self._contest
        is_listed = any(each.can(RETURN_MODELS) for each in contest.account.squad(unit).profiles)
        cost = priors.RETURNED if is_listed else priors.RETURNED_UNLISTED
        if is_standing or contest.is_carried(unit):
            return cost
        if any(map(contest.is_carried, contest.movers)):
            return cost + priors.WHILE_OTHERS_MOVE
        come = sum(hop is None and bool(contest.is_with(unit, index)) for index, hop in enumerate(contest.hops))
        return priors.WITH_ITS_UNIT + (cost - priors.WITH_ITS_UNIT) / max(come, 1)

    def _found_with_its_unit(self, model: Model, unit: int, index: int) -> float:
        """The cost for a model that is missing, by how well the base stands with the rest of its unit."""
        contest = self._contest
        gaps, is_moving = contest.gaps(unit)[index], contest.is_moving(unit)
        is_its_own = contest.holders[index] is model
        if contest.is_with(unit, index):
            mean_gap = in_inches(max(gaps[0], 0) + min(gaps[-1], priors.BESIDE)) / 2
            cost = priors.WITH_ITS_UNIT + priors.FOR_EACH_INCH_APART * (mean_gap - 1)
        elif not gaps and contest.is_where_it_was_lost(unit, index):
            cost = priors.WITH_ITS_UNIT
        elif is_its_own:
            cost = priors.WITH_ITS_UNIT + priors.ASTRAY
            cost += 0 if gaps else self._for_distance(model, from_its_place(model, contest.tracks[index]))
        else:
            return NEVER
        if model.rest and model.status != "casualty" and not (is_moving or is_its_own):
            cost += priors.FOUND_ELSEWHERE
        comes_from_nowhere = not (is_moving or is_its_own or contest.hops[index])  # a move is what shows most
        if model.status != "unseen" and comes_from_nowhere:
            cost += max(-math.log(priors.chance_of_finding(contest.account.camera)) - priors.REAPPEARING, 0)
        if (contest.hops[index] or 0) > priors.LONGEST_JUMP and not is_moving:
            cost += priors.MOVED_UNSEEN
        return cost + contest.absence(model.id)

    def _carried(self, model: Model, unit: int, index: int, distance: float) -> float:
        """The cost of its having been carried there. What a whole unit does at once is shared among its bases."""
        contest = self._contest
        is_with, movers = contest.is_with(unit, index), contest.movers.get(unit, ())
        shared = self._for_distance(model, distance)
        if contest.holders[index] is model:
            own, is_astray = priors.SAME_TRACK, is_with is False and len(movers) >= _ENOUGH_FOR_A_SHAPE
            if model.base in contest.may_cross:
                own += self._reshaping(model, unit, contest.tracks[index]) + priors.ASTRAY * is_astray
            else:
                own += priors.STRAGGLING * is_astray
        else:
            own = priors.WITH_ITS_UNIT + self._reshaping(model, unit, contest.tracks[index])
            is_moving, is_in_hand = movers or unit == contest.account.acting, contest.is_in_hand(model)
            if is_with is None:
                shared += priors.WITHIN_ITS_MOVE
            elif not is_with:
                own += priors.ASTRAY if is_in_hand or not is_moving else priors.STRAGGLING
            if not (is_moving or is_in_hand):
                went_first_unseen = bool(model.is_hidden and contest.account.seen_of(unit))
                shared += priors.PICKED_UP + priors.MOVED_UNSEEN * went_first_unseen
            had_a_track = model.is_seen and model.track and model.track.id != NO_TRACK
            is_misread = contest.tracks[index].footprint.base != model.base  # which gives it a new track anyway
            if had_a_track and not (contest.owners[index] or is_misread):  # those that kept theirs do not share in that
                own, shared = (own + priors.NEW_TRACK, shared) if movers else (own, shared + priors.NEW_TRACK)
        if model.is_hidden:
            own += contest.absence(model.id)
        else:
            shared += contest.absence(model.id)
        return own + shared / max(min(contest.lifted[unit, model.base], contest.company(unit, index)), 1)

    def _loose_base_carried(self, model: Model, index: int, distance: float) -> float:
        contest = self._contest
        own = priors.SAME_TRACK if contest.holders[index] is model else priors.ASTRAY
        look_alikes = (unit for unit, pairs in contest.movers.items() if unit and pairs[0][0].base == model.base)
        own += priors.STRAGGLING * any(contest.is_moving(unit) and contest.is_with(unit, index) for unit in look_alikes)
        return self._for_distance(model, distance) + priors.PICKED_UP + own

    def _reshaping(self, model: Model, unit: int, track: Track) -> float:
        """The cost of its going another way than its squadmates."""
        steps = [
            complex(*t.footprint.centre) - complex(*m.footprint.centre) for m, t in self._contest.movers.get(unit, ())
        ]
        if len(steps) < _ENOUGH_FOR_A_SHAPE or model.is_hidden:  # a hidden one may have left the place that it had
            return 0
        usual = complex(median(step.real for step in steps), median(step.imag for step in steps))
        off = abs(complex(*track.footprint.centre) - complex(*model.footprint.centre) - usual)
        return min((off / _SHAPE_SPREAD) ** 2 / 2, priors.MOST_RESHAPING)

    def _for_distance(self, model: Model, distance: float) -> float:
        usual = ((model.unit and self._contest.account.units[model.unit].move) or _USUAL_MOVE) + _USUAL_EXTRA
        return 0 if self._contest.account.setting_up else min((distance / usual) ** 2, _MOST_FOR_DISTANCE)
