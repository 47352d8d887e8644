"""Pairs the models that have shifted or are missing with the tracks that have shifted, are new or are in doubt."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import product
from statistics import median
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from referee.follow import dead_pile, departures, priors
from referee.follow.account import Account
from referee.follow.look import Look
from referee.follow.records import BEFORE_PLAY, Model
from referee.follow.whereabouts import is_beside
from referee.rules.abilities.effects import RETURN_MODELS
from tabletop.pairing import cheapest_pairs
from tabletop.shapes import Array, Footprint, in_inches, inches
from tabletop.tracks import ALIKE, NEXT_SIZE, Track, paint_gap

_NEVER = 1e6
_PUT_BACK_SPREAD = inches(0.25)  # of a base about the spot that it was lifted from
_SHAPE_SPREAD = inches(2.5)  # of a base's step about its squadmates'
_USUAL_MOVE, _USUAL_EXTRA = inches(6), inches(6)
_MOST_FOR_DISTANCE = 5.0  # a far longer move is a fault, and is costed as one
_HANDED_BACK = 2.0  # odds of being dead, above which handing a base to the unit does not undo the casualty
_ONE_UNIT_ACROSS = inches(8)
_ANY_SAVING = 1e-3  # so that a stranger that nobody wants keeps its own track
_SENT_AHEAD = 1  # changes, by which a model may be put down before the rest of its unit
_SHADOW = inches(4)  # from a tall figure, within which parts of it may be taken for a base
_USUAL_TABLE = 100  # models: with fewer, each casts no more phantoms
_A_PAIR = 2
_ENOUGH_FOR_A_SHAPE = 3  # bases that kept their tracks


class Match(NamedTuple):
    model: int
    track: Track
    saving: float  # over leaving both unexplained
    is_proved: bool  # or else it is a guess


def apart(model: Model, track: Track) -> float:
    assert model.track
    return math.dist(model.track.footprint.centre, track.footprint.centre)


def from_its_place(model: Model, track: Track) -> float:
    """How far the track is from where the model was last surely seen."""
    if model.is_a_guess:
        return math.dist(model.rest.centre, track.footprint.centre) if model.rest else _ONE_UNIT_ACROSS
    return apart(model, track)


def go_together(track: Track, other: Track) -> bool:
    first, second = track.footprint, other.footprint
    return first.base == second.base and math.dist(first.centre, second.centre) < _ONE_UNIT_ACROSS


def stranger_cost(account: Account, track: Track, look: Look) -> float:
    """The cost of the base being nobody's. Vision is seldom sure of a phantom."""
    if track.flat:
        return priors.TOKEN
    rarity = look.once(("phantom", track.id), lambda: _rarity_as_a_phantom(account, track.footprint))
    return priors.phantom(account.camera) + rarity + 2 * math.log(max(track.confidence, 0.1))


def _rarity_as_a_phantom(account: Account, place: Footprint) -> float:
    """The cost of a phantom being of that size, and just there. Half are part of a tall figure that stands nearby."""
    models = [model for unit in account.hosts for model in account.seen_of(unit)]
    alike = [model for model in models if model.base == place.base]
    near = sum(priors.KNOCK < math.dist(m.footprint.centre, place.centre) < _SHADOW for m in alike)
    anywhere = (len(alike) + 1) / (len(models) + 1) * math.exp(-priors.ANYWHERE)
    nearby = near / max(len(models), _USUAL_TABLE) / (math.pi * in_inches(_SHADOW) ** 2)
    return -math.log((anywhere + nearby) / 2)


def _unlikeness(model: Model, track: Track, distance: float) -> float:
    base, paint = track.footprint.base, paint_gap(model.paint, track.paint) / ALIKE
    is_next_size = base.round and model.base.round and abs(math.log(base.width / model.base.width)) < NEXT_SIZE
    if paint > 2 or (base != model.base and not (is_next_size and distance < priors.KNOCK)):
        return _NEVER
    return priors.OTHER_PAINT * max(2 * paint - 1, 0) ** 2 + (priors.OTHER_SIZE if base != model.base else 0)


def _as_circles(tracks: Sequence[Track]) -> Array:
    return np.array([(*track.footprint.centre, track.footprint.base.reach, track.id) for track in tracks])


class Matching:
    """A track is named by its index in `tracks`. Its holder is the model that had it until this look."""

    def __init__(self, account: Account, look: Look, models: Sequence[Model], tracks: Sequence[Track]) -> None:
        self._account, self._look, self._models, self._tracks = account, look, models, tracks
        followed = {model.track.id: model for model in models if model.track and model.is_followed}
        self._holders = [followed.get(track.id) for track in tracks]
        self._owners = [self._unit(m) if m and not m.is_a_guess else None for m in self._holders]
        # How far each track has gone at this look. It is None for a new one.
        self._hops = [holder and apart(holder, track) for holder, track in zip(self._holders, tracks, strict=True)]
        self._movers: dict[int | None, list[tuple[Model, Track]]] = defaultdict(list)
        for unit, holder, track in zip(self._owners, self._holders, tracks, strict=True):
            if unit and holder:
                self._movers[unit].append((holder, track))
        self._lifted = Counter((self._unit(m), m.base) for m in models if m.rest and m.status != "casualty")
        on_the_move = Counter(pairs[0][0].base for pairs in self._movers.values() if len(pairs) > 1)
        self._may_cross = {base for base, units in on_the_move.items() if units > 1}  # look-alikes that move at once
        self._gaps, self._company = cache(self._gaps_to), cache(self._coming_with)
        self._is_with, self._is_moving = cache(self._stands_with), cache(self._has_set_off)
        self._is_on_the_pile = cache(lambda index: dead_pile.is_on_it(account, tracks[index].footprint))
        self._absence = cache(lambda number: departures.absence_cost(account, account.models[number], look))

    def _unit(self, model: Model) -> int | None:
        return model.unit and self._account.host_of(model.unit)

    def _has_set_off(self, unit: int) -> bool:
        return unit == self._account.acting or self._is_carried(unit)

    def _is_carried(self, unit: int | None) -> bool:
        """Whether any of the unit's bases has been carried somewhere at this very look."""
        return any(apart(model, track) > priors.LONGEST_JUMP for model, track in self._movers.get(unit, ()))

    def _is_busy_with_others(self, unit: int) -> bool:
        """Whether the players' hands are on other units, which makes one new base likelier to be a phantom."""
        present = {track.id for track in self._tracks}
        is_lifted = (m.is_seen and m.track and m.track.id not in present for m in self._models if m.unit)
        return any(is_lifted) or any(self._is_carried(other) for other in self._movers if other != unit)

    def _is_in_hand(self, model: Model) -> bool:
        is_called_out = model.status == "unseen" and self._unit(model) in self._look.called_out
        return is_called_out or departures.was_just_lifted(self._account, model)

    def _coming_with(self, unit: int, index: int) -> int:
        """How many bases that could be the unit's have just been put down about there."""
        tracks = zip(self._tracks, self._owners, self._hops, strict=True)
        return sum(
            go_together(self._tracks[index], t) for t, owner, hop in tracks if hop != 0 and owner in (None, unit)
        )

    def _gaps_to(self, unit: int) -> list[list[float]]:
        """The gaps from each track to the nearest two others that are surely the unit's."""
        unsettled = {model.id for model in self._models}
        mates = [model.track for model in self._account.seen_of(unit) if model.id not in unsettled and model.track]
        mates += [track for _, track in self._movers.get(unit, ())]
        if not mates:
            return [[] for _ in self._tracks]
        own, theirs = _as_circles(self._tracks), _as_circles(mates)
        gaps = cdist(own[:, :2], theirs[:, :2]) - own[:, 2:3] - theirs[:, 2]
        gaps[own[:, 3:] == theirs[:, 3]] = math.inf
        return [[gap for gap in row if gap < math.inf] for row in np.sort(gaps)[:, :2].tolist()]

    def _stands_with(self, unit: int, index: int) -> bool | None:
        """Whether the track stands with the unit, or None if none of the unit is to be seen."""
        if not (gaps := self._gaps(unit)[index]):
            return None
        return gaps[0] <= priors.BESIDE * (1 + (len(self._account.hidden_of(unit)) > 1))

    def _is_settled(self, index: int) -> bool:
        """Whether the track has moved among its own unit. Which of those look-alikes it is does not matter."""
        track, unit = self._tracks[index], self._owners[index]
        if not unit or track.id in self._look.owners or track.footprint.base in self._may_cross:
            return False
        return bool(self._is_with(unit, index)) and self._gaps(unit)[index][-1] <= 2 * priors.BESIDE

    def _reshaping(self, model: Model, unit: int, track: Track) -> float:
        """The cost of its going another way than its squadmates."""
        steps = [complex(*t.footprint.centre) - complex(*m.footprint.centre) for m, t in self._movers.get(unit, ())]
        if len(steps) < _ENOUGH_FOR_A_SHAPE or model.is_hidden:  # a hidden one may have left the place that it had
            return 0
        usual = complex(median(step.real for step in steps), median(step.imag for step in steps))
        off = abs(complex(*track.footprint.centre) - complex(*model.footprint.centre) - usual)
        return min((off / _SHAPE_SPREAD) ** 2 / 2, priors.MOST_RESHAPING)

    def _for_distance(self, model: Model, distance: float) -> float:
        usual = ((model.unit and self._account.units[model.unit].move) or _USUAL_MOVE) + _USUAL_EXTRA
        return 0 if self._account.setting_up else min((distance / usual) ** 2, _MOST_FOR_DISTANCE)

    def _loose_base_carried(self, model: Model, index: int, distance: float) -> float:
        own = priors.SAME_TRACK if self._holders[index] is model else priors.ASTRAY
        look_alikes = (unit for unit, pairs in self._movers.items() if unit and pairs[0][0].base == model.base)
        own += priors.STRAGGLING * any(self._is_moving(unit) and self._is_with(unit, index) for unit in look_alikes)
        return self._for_distance(model, distance) + priors.PICKED_UP + own

    def _carried(self, model: Model, unit: int, index: int, distance: float) -> float:
        """The cost of its having been carried there. What a whole unit does at once is shared among its bases."""
        is_with, movers = self._is_with(unit, index), self._movers.get(unit, ())
        shared = self._for_distance(model, distance)
        if self._holders[index] is model:
            own, is_astray = priors.SAME_TRACK, is_with is False and len(movers) >= _ENOUGH_FOR_A_SHAPE
            if model.base in self._may_cross:
                own += self._reshaping(model, unit, self._tracks[index]) + priors.ASTRAY * is_astray
            else:
                own += priors.STRAGGLING * is_astray
        else:
            own = priors.WITH_ITS_UNIT + self._reshaping(model, unit, self._tracks[index])
            is_moving, is_in_hand = movers or unit == self._account.acting, self._is_in_hand(model)
            if is_with is None:
                shared += priors.WITHIN_ITS_MOVE
            elif not is_with:
                own += priors.ASTRAY if is_in_hand or not is_moving else priors.STRAGGLING
            if not (is_moving or is_in_hand):
                shared += priors.PICKED_UP + priors.MOVED_UNSEEN * bool(model.is_hidden and self._account.seen_of(unit))
            shared += priors.NEW_TRACK * (model.is_seen and not self._owners[index])
        if model.is_hidden:
            own += self._absence(model.id)
        else:
            shared += self._absence(model.id)
        return own + shared / max(min(self._lifted[unit, model.base], self._company(unit, index)), 1)

    def _found_with_its_unit(self, model: Model, unit: int, index: int) -> float:
        """The cost for a model that is missing, by how well the base stands with the rest of its unit."""
        gaps, is_its_own, is_moving = self._gaps(unit)[index], self._holders[index] is model, self._is_moving(unit)
        if self._is_with(unit, index):
            mean_gap = in_inches(max(gaps[0], 0) + min(gaps[-1], priors.BESIDE)) / 2
            cost = priors.WITH_ITS_UNIT + priors.FOR_EACH_INCH_APART * (mean_gap - 1)
        elif is_its_own:
            cost = priors.WITH_ITS_UNIT + priors.ASTRAY
            cost += 0 if gaps else self._for_distance(model, from_its_place(model, self._tracks[index]))
        else:
            return _NEVER
        if model.rest and model.status != "casualty" and not (is_moving or is_its_own):
            cost += priors.FOUND_ELSEWHERE
        if (self._hops[index] or 0) > priors.LONGEST_JUMP and not is_moving:
            cost += priors.MOVED_UNSEEN
        return cost + self._absence(model.id)

    def _elsewhere(self, model: Model, index: int, distance: float) -> float:
        """The cost of its being there, and not where it was last seen."""
        if not (unit := self._unit(model)):
            return self._loose_base_carried(model, index, distance)
        if model.is_seen:
            return self._carried(model, unit, index, distance)
        found, is_with = self._found_with_its_unit(model, unit, index), self._is_with(unit, index)
        holder, has_a_start = self._holders[index], model.rest and model.status != "casualty" and not model.is_a_guess
        is_free = self._hops[index] != 0 or not (holder and holder.unit)
        is_apart = is_with is False or (is_with is None and self._lifted[unit, model.base] > _A_PAIR)
        if is_apart and self._account.camera.hidden and self._company(unit, index) < _A_PAIR:
            return found  # a lone base is left as a stranger, until more of the unit joins it
        if is_with is None or (has_a_start and is_free and not (model.is_hidden and is_with)):
            return min(found, self._carried(model, unit, index, distance))
        return found

    def _is_on_its_spot(self, model: Model, index: int) -> bool:
        track, rest = self._tracks[index], model.rest
        return rest is not None and from_its_place(model, track) <= math.hypot(rest.error, track.footprint.error)

    def _in_place(self, model: Model, index: int, distance: float) -> float:
        owner, is_its_own = self._owners[index], self._holders[index] is model
        if distance > priors.LONGEST_KNOCK or (owner and owner == self._unit(model) and not is_its_own):
            return _NEVER
        has_a_new_track = bool(model.unit) and model.is_seen and not (is_its_own or owner)
        shift = min((distance / _PUT_BACK_SPREAD) ** 2 / 2, priors.KNOCKED + in_inches(distance))
        if not model.is_seen and self._is_on_its_spot(model, index):
            shift = priors.ON_THE_VERY_SPOT
        return shift + self._absence(model.id) + priors.NEW_TRACK * has_a_new_track

    def _returned(self, unit: int) -> float:
        """The cost of a dead model being put back. Several come back by one use of an ability, and share its cost."""
        is_listed = any(each.can(RETURN_MODELS) for each in self._account.squad(unit).profiles)
        cost = priors.RETURNED if is_listed else priors.RETURNED_UNLISTED
        if self._is_carried(unit):
            return cost
        if any(map(self._is_carried, self._movers)):
            return cost + priors.WHILE_OTHERS_MOVE
        come = sum(hop is None and bool(self._is_with(unit, index)) for index, hop in enumerate(self._hops))
        return priors.WITH_ITS_UNIT + (cost - priors.WITH_ITS_UNIT) / max(come, 1)

    def _as_told(self, model: Model, track: Track, owner: int, distance: float) -> float:
        """Players have said whose the track is, wherever it stands."""
        account = self._account
        is_dead = model.status == "casualty" and departures.dead_odds(account, model, self._look) > _HANDED_BACK
        if is_dead or account.host_of(owner) != self._unit(model) or model.base != track.footprint.base:
            return _NEVER
        return min((distance / _USUAL_MOVE) ** 2, _MOST_FOR_DISTANCE)

    def _is_worth_costing(self, model: Model, index: int, distance: float) -> bool:
        """A quick test. A model that is missing from a unit which stands still can only turn up by that unit."""
        unit, is_its_size = self._unit(model), model.base == self._tracks[index].footprint.base
        if self._holders[index] is model or distance < priors.KNOCK:
            return True
        if not is_its_size or not unit or model.is_seen or distance < priors.LONGEST_KNOCK:
            return is_its_size
        if self._is_with(unit, index) is not False:
            return True
        is_on_its_way = not self._account.camera.hidden or self._is_moving(unit) or self._is_in_hand(model)
        return is_on_its_way and model.status != "casualty"

    def _for_being_there_first(self, model: Model, index: int) -> float:
        """The cost of the base having stood there while the model was in view, or well before its unit came by."""
        holder, account, unit = self._holders[index], self._account, self._unit(model)
        if not holder or holder is model or self._hops[index] != 0:
            return 0
        act, is_old = account.latest_act(unit), account.counts.changes - holder.since > _SENT_AHEAD
        has_come_since = self._is_carried(unit) or (act and act.touched > holder.since)
        if model.is_seen or (has_come_since and is_old and not holder.unit):
            return _NEVER
        return priors.MISTAKEN * (not model.is_a_guess and model.changed_at > holder.changed_at)

    def _cost(self, model: Model, index: int, only_in_place: bool = False) -> float:
        track, unit, is_its_own = self._tracks[index], self._unit(model), self._holders[index] is model
        distance = from_its_place(model, track)
        if owner := self._look.owners.get(track.id):
            return self._as_told(model, track, owner, distance)
        if only_in_place and unit and (model.status == "casualty" or distance > priors.LONGEST_JUMP):
            return _NEVER
        if not self._is_worth_costing(model, index, distance):
            return _NEVER
        is_a_stranger = not unit and model.since != BEFORE_PLAY and bool(self._account.units)
        if is_its_own and not unit and (distance == 0 or is_a_stranger):
            return self._as_nobody(index) - _ANY_SAVING
        if is_a_stranger:  # one phantom does not move to become another
            is_renamed = distance < priors.KNOCK and not self._holders[index]
            return self._as_nobody(index) - _ANY_SAVING if is_renamed else _NEVER
        cost = self._in_place(model, index, distance)
        if not only_in_place and (model.is_seen or not self._is_on_the_pile(index)):
            elsewhere = self._elsewhere(model, index, distance)
            is_dead = model.status in ("casualty", "unseen") or (model.is_a_guess and (model.dead_odds or 0) > 0)
            if unit and is_dead and (self._is_with(unit, index) or distance < priors.KNOCK):
                elsewhere = min(elsewhere, self._returned(unit))
            cost = min(cost, elsewhere + self._for_being_there_first(model, index))
        if is_its_own:
            return cost - priors.SECOND_THOUGHTS * model.is_a_guess
        is_crossed = bool(self._owners[index]) and not (model.is_seen and model.base in self._may_cross)
        return cost + _unlikeness(model, track, distance) + priors.CROSSED * is_crossed

    def _is_proved(self, model: Model, index: int, over_a_phantom: float, over_a_rival: float) -> bool:
        """Whether the base is surely this unit's, given how much likelier that is than each other reading."""
        camera, unit, hop = self._account.camera, self._unit(model), self._hops[index]
        if not (unit and camera.hidden) or self._owners[index] or self._tracks[index].id in self._look.owners:
            return True
        company = self._company(unit, index)
        if self._is_with(unit, index) is None:  # all of the unit is missing, so most of it should turn up
            is_moving = bool(hop) or (hop is None and 0 < self._lifted[unit, model.base] <= 2 * company)
            if is_moving and company > 1:  # whatever the rivals, or a unit could move with none of its models
                return over_a_phantom >= priors.LIKELIER
            is_moving = is_moving and (bool(hop) or not self._is_busy_with_others(unit))
        else:
            is_put_down = self._is_moving(unit) or (self._is_in_hand(model) and company > 1)
            is_moving = hop != 0 and is_put_down and bool(model.rest or hop)
        wanted = priors.LIKELIER if is_moving else priors.FAR_LIKELIER
        is_likely = over_a_phantom >= wanted and over_a_rival >= priors.LIKELIER
        is_on_its_spot = self._is_on_its_spot(model, index)
        return is_likely and not (hop == 0 and not is_on_its_spot and self._may_be_anothers(unit, index))

    def _may_be_anothers(self, unit: int, index: int) -> bool:
        """Whether the base is apart from the unit, or near another's look-alikes. Its staying then proves nothing."""
        account, place = self._account, self._tracks[index].footprint
        others = (m for host in account.hosts if host != unit for m in account.seen_of(host) if m.base == place.base)
        return self._is_with(unit, index) is False or is_beside(place, others, 2 * priors.BESIDE)

    def _as_nobody(self, index: int) -> float:
        track = self._tracks[index]
        if track.id in self._look.owners:
            return priors.INEXPLICABLE
        cost, holder, hop = stranger_cost(self._account, track, self._look), self._holders[index], self._hops[index]
        if holder and hop == 0:
            return cost + priors.STILL_THERE * (self._account.camera.looks - holder.changed_at)
        return cost + priors.PICKED_UP * bool(hop)  # phantoms stay where they are

    def _costs(self, kept_back: frozenset[int]) -> Array:
        """A row for each model, and a column for each track."""
        costs, rows = np.full((len(self._models), len(self._tracks)), _NEVER), dict(enumerate(self._models))
        row_of, columns = {model.id: row for row, model in rows.items()}, []
        for index, holder in enumerate(self._holders):
            if holder and self._is_settled(index):
                costs[row_of[holder.id], index] = priors.SAME_TRACK
                del rows[row_of[holder.id]]
            else:
                columns.append(index)
        for (row, model), index in product(rows.items(), columns):
            costs[row, index] = self._cost(model, index, self._tracks[index].id in kept_back)
        return costs

    def best(self, kept_back: frozenset[int]) -> tuple[list[Match], float]:
        """The likeliest matches, and the cost of all that has changed.

        The tracks that are `kept_back` are nobody's, unless they stand just where a model stood.
        """
        models, tracks = self._models, self._tracks
        unexplained = [self._as_nobody(index) for index in range(len(tracks))]
        vanishing = [priors.VANISHING if model.unit and model.is_seen else 0 for model in models]
        savings = np.reshape(vanishing, (-1, 1)) + unexplained - self._costs(kept_back)
        chosen = {t: m for m, t in cheapest_pairs(-savings, 0).items()}

        units, at_stake = np.array([self._unit(model) or 0 for model in models]), np.zeros(len(models))
        for t, m in chosen.items():  # a model that is in view would have to give up its own track to be a rival
            at_stake[m] = savings[m, t] if self._holders[t] is models[m] and models[m].is_seen else 0
        # Models that are on the move fill the very places of the dead, so those take more to rule out.
        is_moving = np.array([bool(unit) and self._is_moving(int(unit)) for unit in units])
        matches = []
        for t, m in chosen.items():
            as_rivals = savings[:, t] - at_stake + priors.TAKING_ITS_PLACE * (is_moving & ~is_moving[m])
            rival = as_rivals[(units != units[m]) & (units != 0)].max(initial=-_NEVER)
            is_proved = self._is_proved(models[m], t, savings[m, t] - vanishing[m], savings[m, t] - rival)
            matches.append(Match(models[m].id, tracks[t], float(savings[m, t]), is_proved))

        present = {track.id for track in tracks}  # a guess whose base has gone gives back some of what it saved
        cost = priors.VANISHING * sum(m.is_a_guess and m.track.id not in present for m in models if m.track)
        cost += sum(vanishing) - sum(vanishing[m] for m in chosen.values())
        for t, holder in enumerate(self._holders):
            if self._hops[t] != 0:
                cost += unexplained[t] + (vanishing[chosen[t]] - savings[chosen[t], t] if t in chosen else 0)
            elif t in chosen and holder and not holder.unit:  # it has been paid for as a stranger until now
                cost += priors.STILL_THERE - savings[chosen[t], t] + vanishing[chosen[t]]
            elif t in chosen:  # it was paid for when it came, whoever has it now
                continue
            elif holder and holder.is_a_guess:
                cost += max(unexplained[t] - self._cost(holder, t), 0)
        return matches, float(cost)
