"""Which model each of the camera's tracks is. Its own ids are only one piece of the evidence."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from statistics import median

import numpy as np
from scipy.optimize import linear_sum_assignment

from referee.follow import departures, priors
from referee.follow.account import Account, Remark
from referee.follow.look import Look
from referee.follow.records import BEFORE_PLAY, Model
from referee.follow.whereabouts import gone, is_beside
from referee.rules.abilities.effects import RETURN_MODELS
from tabletop.shapes import inches
from tabletop.tracks import ALIKE, NEXT_SIZE, Track, paint_gap

Pair = tuple[Model, Track]
_NEVER = 1e6
_PUT_BACK_SPREAD = inches(0.25)  # of a base about the spot that it was lifted from
_SHAPE_SPREAD = inches(2.5)  # of a base's step about its squadmates'
_USUAL_MOVE, _USUAL_EXTRA = inches(6), inches(6)
_MOST_FOR_DISTANCE = 5.0  # a far longer move is a fault, and is costed as one
_HANDED_BACK = 2.0  # odds of being dead, above which handing a base to the unit does not undo the casualty
_ONE_UNIT_ACROSS = inches(8)
_DUBIOUS = 7.0  # a match that saves less than this may lose it again as a fault, so the other reading is kept too
_ENOUGH_FOR_A_SHAPE = 3  # bases that kept their tracks


def _apart(model: Model, track: Track) -> float:
    assert model.track
    return math.dist(model.track.footprint.centre, track.footprint.centre)


def _is_only_noise(old: Track, new: Track) -> bool:
    was, now = old.footprint, new.footprint
    turned = 0 if now.base.round else math.radians(abs((was.angle - now.angle + 90) % 180 - 90)) * now.base.reach
    is_as_sharp = now.error >= was.error and (now.base, now.z, now.z_error) == (was.base, was.z, was.z_error)
    is_alike = (old.hidden, old.floors, old.flat, old.by_hand) == (new.hidden, new.floors, new.flat, new.by_hand)
    return is_as_sharp and is_alike and max(math.dist(was.centre, now.centre), turned) <= was.error


def news(account: Account, tracks: Sequence[Track]) -> list[Track]:
    """Those that say more than was known."""
    known = {number: model.track for number, model in account.followed().items() if model.track}
    return [track for track in tracks if not (track.id in known and _is_only_noise(known[track.id], track))]


def seen_as(model: Model, track: Track, keeps_its_pin: bool = False) -> Model:
    if model.track and track.floors == model.track.floors and model.track.footprint in track.floors:
        track = replace(track, footprint=model.track.footprint)  # the floor that the players picked
    stayed = model.track and _apart(model, track) < priors.KNOCK
    pinned, before = model.pinned if stayed or keeps_its_pin else None, model.footprint
    now, status = pinned or track.footprint, "on_table" if model.status in ("hidden", "unseen") else model.status
    # Learning how high a model stands shifts it, by no more than its error.
    is_only_a_floor = now.z_error < before.z_error and math.dist(before.centre, now.centre) <= before.error
    rest, anchor = (None, None) if is_only_a_floor and model.rest == before else (model.rest, model.anchor)
    base = track.footprint.base
    return replace(model, base=base, status=status, track=track, pinned=pinned, rest=rest or now, anchor=anchor or now)


def stranger_cost(account: Account, track: Track, look: Look) -> float:
    """Phantoms are mostly of the commonest sizes, and vision is seldom sure of them."""
    if track.flat:
        return priors.TOKEN
    sizes = look.once("sizes", lambda: Counter(model.base for model in account.models.values() if model.unit))
    size = -math.log((sizes[track.footprint.base] + 1) / (sizes.total() + 1))
    return priors.phantom(account.camera) + priors.ANYWHERE + size + 2 * math.log(max(track.confidence, 0.1))


class _Matching:
    """Of the models that have shifted or are missing, with the tracks that have shifted or are new."""

    def __init__(self, account: Account, look: Look, models: Sequence[Model], tracks: Sequence[Track]) -> None:
        self._account, self._look, self.models, self.tracks = account, look, models, tracks
        by_id = {track.id: track for track in tracks}
        self._kept = {m.id: by_id[m.track.id] for m in models if m.is_followed and m.track and m.track.id in by_id}
        self._owners = {
            track.id: self._unit(account.models[n]) for n, track in self._kept.items() if account.models[n].unit
        }
        self._movers: dict[int | None, list[Pair]] = defaultdict(list)
        for number, track in self._kept.items():
            self._movers[self._unit(account.models[number])].append((account.models[number], track))
        self._lifted = Counter((self._unit(m), m.base) for m in models if m.rest and m.status != "casualty")
        self._company = [sum(_go_together(track, other) for other in tracks) for track in tracks]
        self._is_with, self._step = cache(self._stands_with), cache(self._usual_step)

    def _unit(self, model: Model) -> int | None:
        return model.unit and self._account.host_of(model.unit)

    def _stands_with(self, unit: int, index: int) -> bool | None:
        """None if none of the unit is to be seen."""
        left = {model.id for model in self.models}
        mates = [model for model in self._account.seen_of(unit) if model.id not in left]
        mates += [replace(model, track=track, pinned=None) for model, track in self._movers.get(unit, ())]
        place = self.tracks[index].footprint
        if not (mates := [mate for mate in mates if mate.footprint is not place]):
            return None
        return is_beside(place, mates, priors.BESIDE * (1 + (len(self._account.hidden_of(unit)) > 1)))

    def _usual_step(self, unit: int) -> complex | None:
        steps = [complex(*t.footprint.centre) - complex(*m.footprint.centre) for m, t in self._movers.get(unit, ())]
        if len(steps) < _ENOUGH_FOR_A_SHAPE:
            return None
        return complex(median(step.real for step in steps), median(step.imag for step in steps))

    def _carried(self, model: Model, index: int, apart: float) -> float:
        """The cost of its having been carried there. What a whole unit does at once is shared among its bases."""
        account, unit, track = self._account, self._unit(model), self.tracks[index]
        usual = (account.units[model.unit].move or _USUAL_MOVE if model.unit else _USUAL_MOVE) + _USUAL_EXTRA
        shared = 0 if account.setting_up else min((apart / usual) ** 2, _MOST_FOR_DISTANCE)
        is_its_own = self._kept.get(model.id) is track
        if not unit and not is_its_own and account.units and model.since != BEFORE_PLAY:
            return _NEVER  # one phantom does not move to become another
        if not unit:
            return shared + priors.PICKED_UP + (priors.SAME_TRACK if is_its_own else priors.ASTRAY)
        own = priors.SAME_TRACK if is_its_own else priors.WITH_ITS_UNIT
        if not model.is_hidden and (step := self._step(unit)) is not None:  # a hidden one may have left that place
            off = abs(complex(*track.footprint.centre) - complex(*model.footprint.centre) - step)
            own += min((off / _SHAPE_SPREAD) ** 2 / 2, priors.MOST_RESHAPING)
            own += priors.ASTRAY if is_its_own and self._is_with(unit, index) is False else 0
        if not is_its_own:
            is_moving = self._movers.get(unit) or unit == account.acting
            is_in_hand = departures.was_just_lifted(account, model) or (
                model.status == "unseen" and unit in self._look.called_out
            )
            if self._is_with(unit, index) is False:
                own += priors.ASTRAY if is_in_hand or not is_moving else priors.STRAGGLING
            if not (is_moving or is_in_hand):
                shared += priors.PICKED_UP + (priors.MOVED_UNSEEN if model.is_hidden and account.seen_of(unit) else 0)
            shared += priors.NEW_TRACK if model.is_seen and track.id not in self._owners else 0
        absence = departures.absence_cost(account, model, self._look)
        own, shared = (own + absence, shared) if model.is_hidden else (own, shared + absence)
        return own + shared / max(min(self._lifted[unit, model.base], self._company[index]), 1)

    def _found_with_its_unit(self, model: Model, index: int, apart: float) -> float:
        """The cost for a model whose last place says little: its unit has moved since, or it was taken for dead."""
        unit = self._unit(model)
        if not unit or (is_with := self._is_with(unit, index)) is False:
            return _NEVER
        if is_with:
            return priors.WITH_ITS_UNIT + departures.absence_cost(self._account, model, self._look)
        return self._carried(model, index, apart)

    def _is_surely_dead(self, model: Model) -> bool:
        return model.status == "casualty" and departures.dead_odds(self._account, model, self._look) > _HANDED_BACK

    def cost(self, model: Model, index: int, only_in_place: bool) -> float:
        track, unit = self.tracks[index], self._unit(model)
        is_its_own, apart = self._kept.get(model.id) is track, _apart(model, track)
        if (owner := self._look.owners.get(track.id)) and self._account.host_of(owner) != unit:
            return _NEVER
        looks = 0.0 if is_its_own or owner else _unlikeness(model, track, apart)
        if only_in_place and (model.status == "casualty" or apart > priors.LONGEST_JUMP) and unit and not owner:
            return _NEVER
        if looks >= _NEVER or (owner and (self._is_surely_dead(model) or model.base != track.footprint.base)):
            return _NEVER
        if is_its_own and not unit and apart == 0:  # the longer a stranger stays, the less likely it is to be a phantom
            return _lingering(self._account, model)
        if owner:  # wherever it stands
            return min((apart / _USUAL_MOVE) ** 2, _MOST_FOR_DISTANCE)
        in_place = _NEVER
        if apart <= priors.LONGEST_KNOCK and not (unit and self._owners.get(track.id) == unit and not is_its_own):
            in_place = min((apart / _PUT_BACK_SPREAD) ** 2 / 2, priors.KNOCKED + apart / inches(1))
            in_place += departures.absence_cost(self._account, model, self._look)
        if only_in_place:
            elsewhere = _NEVER
        elif model.rest and model.status != "casualty":
            elsewhere = self._carried(model, index, apart)
        else:
            elsewhere = self._found_with_its_unit(model, index, apart)
        cost = min(in_place, elsewhere)
        if unit and model.status in ("casualty", "unseen") and (self._is_with(unit, index) or apart < priors.KNOCK):
            is_listed = any(each.can(RETURN_MODELS) for each in self._account.squad(unit).profiles)
            cost = min(cost, priors.RETURNED if is_listed else priors.RETURNED_UNLISTED)
        return cost + looks

    def best(self, kept_back: frozenset[int]) -> tuple[list[tuple[int, Track, float]], float]:
        """Each model's id with its track and what the match saves, and the cost of it all.

        The tracks that are `kept_back` are nobody's, unless they stand just where a model stood.
        """
        account, tracks = self._account, self.tracks
        costs = np.array([[self.cost(m, n, t.id in kept_back) for n, t in enumerate(tracks)] for m in self.models])
        told = self._look.owners
        unexplained = [priors.INEXPLICABLE if t.id in told else stranger_cost(account, t, self._look) for t in tracks]
        vanishing = [priors.VANISHING if model.unit and model.is_seen else 0 for model in self.models]
        savings = np.reshape(vanishing, (-1, 1)) + unexplained - costs.reshape(len(self.models), len(tracks))
        rows, columns = linear_sum_assignment(np.maximum(savings, 0), maximize=True)
        matches = [(self.models[m].id, tracks[t], float(savings[m, t])) for m, t in zip(rows, columns, strict=True)]
        matches = [each for each in matches if each[2] > 0]
        return matches, sum(unexplained) + sum(vanishing) - sum(saving for *_, saving in matches)


def _lingering(account: Account, stranger: Model) -> float:
    return min(2 * priors.STILL_THERE * (account.camera.looks - stranger.changed_at), priors.ANYWHERE)


def _go_together(track: Track, other: Track) -> bool:
    first, second = track.footprint, other.footprint
    return first.base == second.base and math.dist(first.centre, second.centre) < _ONE_UNIT_ACROSS


def _unlikeness(model: Model, track: Track, apart: float) -> float:
    base, paint = track.footprint.base, paint_gap(model.paint, track.paint) / ALIKE
    is_next_size = base.round and model.base.round and abs(math.log(base.width / model.base.width)) < NEXT_SIZE
    if paint > 2 or (base != model.base and not (is_next_size and apart < priors.KNOCK)):
        return _NEVER
    return priors.OTHER_PAINT * max(2 * paint - 1, 0) ** 2 + (priors.OTHER_SIZE if base != model.base else 0)


def _is_missing(account: Account, model: Model) -> bool:
    if model.status == "reserve":
        return departures.may_be_in_hand(account, model)
    return bool(model.track) and not model.lingers and (model.is_hidden or model.status in ("unseen", "casualty"))


def _with_the_bystanders(account: Account, look: Look, keeps_pins: bool) -> tuple[Account, list[Model], list[Track]]:
    """Takes in what needs no matching. It also gives the models and the tracks that do."""
    followed = account.followed()
    changed, forgotten, models, tracks = [], [], [], []

    for track in look.once("news", lambda: news(account, look.tracks)):
        model = followed.get(track.id)
        if not (model and model.track):
            tracks.append(track)
        elif model.status == "on_table" and _apart(model, track) >= priors.KNOCK:
            models.append(model)
            tracks.append(track)
        else:
            changed.append(departures.dead_one_shifted(account, model, seen_as(model, track, keeps_pins)))
    for model in (followed[track] for track in dict.fromkeys(look.gone) if track in followed):
        if model.status == "on_table":
            models.append(model)
        elif model.lingers and model.track:
            fell = replace(model.track, footprint=model.rest or model.footprint)
            changed.append(replace(model, lingers=False, track=fell))
        else:
            forgotten.append(model)
    return account.with_models(changed, forgotten), models, tracks


def _bound(
    account: Account, pairs: Sequence[Pair], left: Sequence[Model], tracks: Sequence[Track], keeps_pins: bool
) -> Account:
    """`left` are the models whose own tracks have shifted or gone."""
    camera, found, returned = account.camera, [], Counter[int]()
    for model, track in pairs:
        if model.status == "reserve":
            account = departures.put_down_again(account, model, [each.id for each, _ in pairs])
            model = account.models[model.id]
        was_dead, is_a_miss = model.status == "casualty", _apart(model, track) < priors.KNOCK
        if model.unit and was_dead and not is_a_miss:
            returned[model.unit] += 1
        elif (
            model.unit and model.status in ("unseen", "casualty") and is_a_miss
        ):  # the hidden were counted as they went
            camera = replace(camera, misses=camera.misses + (not departures.was_just_lifted(account, model)))
        elif model.status == "hidden" and is_a_miss:
            camera = replace(camera, found=camera.found + 1)
        if was_dead:
            model = replace(model, status="unseen", rest=None, anchor=None)
        is_a_guess = model.is_a_guess or (account.camera.hidden > 0 and not (is_a_miss or model.rest or keeps_pins))
        seen = replace(seen_as(model, track, keeps_pins), is_a_guess=bool(model.unit and is_a_guess))
        found.append(
            seen if model.unit or model.since == BEFORE_PLAY or model.track == track else _newcomer(account, seen)
        )
    paired, taken = {model.id for model, _ in pairs}, {track.id for _, track in pairs}
    lifted = [replace(gone(account, model), dead_odds=None) for model in left if model.id not in paired]
    phantoms = sum(
        not m.unit and m.since != BEFORE_PLAY and m.track.id not in taken
        for m in left
        if m.track and m.id not in paired
    )
    was_covered = (m.track for m, new in pairs if m.track and m.is_followed and m not in left and m.track.id != new.id)
    spare = [*(track for track in tracks if track.id not in taken), *was_covered]
    numbers = count(account.counts.models + 1)
    strangers = [_newcomer(account, seen_as(Model(next(numbers), t.footprint.base, "on_table"), t)) for t in spare]
    account = account.but(camera=replace(camera, phantoms=camera.phantoms + phantoms))
    for unit, number in returned.items():
        account = account.saying(Remark(f"{number} {'is' if number == 1 else 'are'} back with the unit", unit))
    recognised = [
        model
        for model in lifted
        if not model.unit and model.track and model.track.id in taken and model.track in tracks
    ]
    return account.with_models([*found, *lifted, *strangers], forget=recognised)


def _newcomer(account: Account, model: Model) -> Model:
    """A loose base that comes or is moved during play may be the start of an arrival."""
    in_play = account.camera.looks > 1 and not account.setting_up
    return replace(model, since=account.counts.changes if in_play else BEFORE_PLAY, changed_at=account.camera.looks)


def associations(account: Account, look: Look, keeps_pins: bool = False) -> Iterator[tuple[Account, bool]]:
    """The likeliest first, and then those that doubt its new bases. With `True`, it is only for an arrival."""
    if look.tracks or look.gone:
        camera, statuses = account.camera, Counter(model.status for model in account.models.values())
        bases, hidden = camera.bases + statuses["on_table"], camera.hidden + statuses["hidden"]
        account = account.but(camera=replace(camera, looks=camera.looks + 1, bases=bases, hidden=hidden))
    account, left, tracks = _with_the_bystanders(account, look, keeps_pins)
    busy = {model.id for model in left}
    waiting = [
        m for m in account.seen_of(None) if m.since != BEFORE_PLAY and m.id not in busy and m.track and not m.track.flat
    ]
    waiting = waiting if look.tracks or look.gone else []
    left, tracks = [*left, *waiting], [*tracks, *(model.track for model in waiting if model.track)]
    numbers, widths = {model.id for model in left}, {track.footprint.base.width for track in tracks}
    sizes = {
        base
        for base in look.once("bases", lambda: {m.base for m in account.models.values()})
        if any(abs(math.log(base.width / width)) < NEXT_SIZE for width in widths)
    }
    away = (model for model in account.models.values() if not model.is_seen and model.id not in numbers)
    models = [*left, *(model for model in away if model.base in sizes and _is_missing(account, model))]
    gist = tuple((m.id, m.unit, m.status, m.rest is None, m.dead_odds, account.has_just_gone(m)) for m in models)

    def matched(kept_back: frozenset[int]) -> tuple[Account, list[tuple[Track, float]]]:
        """With the new tracks that it takes for models on the move."""
        key = (gist, account.acting, kept_back, tuple((t.id, t.footprint.x) for t in tracks))
        matches, cost = look.once(key, lambda: _Matching(account, look, models, tracks).best(kept_back))
        pairs = [(account.models[number], track) for number, track, _ in matches]
        old = {model.track.id for model in left if model.track and model.unit}
        carried = [
            (track, saving)
            for (model, track), (*_, saving) in zip(pairs, matches, strict=True)
            if model.unit and track.id not in old
            if model.status == "casualty" or _apart(model, track) > priors.LONGEST_JUMP
        ]
        still = [model for model, track in pairs if model.track is track or (model.track == track and not model.unit)]
        cost += sum(priors.STILL_THERE - _lingering(account, model) for model in still)
        return _bound(account, pairs, left, tracks, keeps_pins).costing(cost), carried

    likeliest, carried = matched(frozenset())
    yield likeliest, False
    moved = {model.track.id for model in likeliest.models.values() if model.track and model.rest != model.footprint}
    loose = {m.track.id for m in likeliest.seen_of(None) if m.track and m.changed_at == likeliest.camera.looks}
    if dubious := frozenset(track.id for track, saving in carried if saving < _DUBIOUS and track.id in moved):
        yield matched(dubious | loose)[0], False
    awaited = {model.base for model in account.models.values() if model.status == "reserve"}
    if (wanted := frozenset(track.id for track, _ in carried if track.footprint.base in awaited)) - dubious:
        yield matched(wanted | dubious | loose)[0], True
