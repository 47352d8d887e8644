"""The models and the tracks that have to be matched at one look, and how they stand to one another."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.spatial.distance import cdist

from referee.follow import dead_pile, departures, priors
from referee.follow.account import Account
from referee.follow.look import Look
from referee.follow.records import NO_TRACK, Model
from referee.follow.whereabouts import is_beside
from referee.geometry.gaps import gap
from tabletop.shapes import Array, Footprint, inches
from tabletop.tracks import Track, may_be_read_as

_ONE_UNIT_ACROSS = inches(8)


def apart(model: Model, track: Track) -> float:
    assert model.track
    return math.dist(model.track.footprint.centre, track.footprint.centre)


def from_its_place(model: Model, track: Track) -> float:
    """How far the track is from where the model was last surely seen."""
    if model.is_a_guess or (model.track and model.track.id == NO_TRACK):
        return math.dist(model.rest.centre, track.footprint.centre) if model.rest else _ONE_UNIT_ACROSS
    return apart(model, track)


def go_together(track: Track, other: Track) -> bool:
    first, second = track.footprint, other.footprint
    return may_be_read_as(first.base, second.base) and math.dist(first.centre, second.centre) < _ONE_UNIT_ACROSS


def _as_circles(tracks: Sequence[Track]) -> Array:
    return np.array([(*track.footprint.centre, track.footprint.base.reach, track.id) for track in tracks])


class Contest:
    """A track is named by its index in `tracks`. Its holder is the model that had it until this look.

    Its owner is that model's unit, unless the base was only a guess.
    """

    def __init__(self, account: Account, look: Look, models: Sequence[Model], tracks: Sequence[Track]) -> None:
        self.account, self.look, self.models, self.tracks = account, look, models, tracks
        followed = {model.track.id: model for model in models if model.track and model.is_followed}
        self.holders = [followed.get(track.id) for track in tracks]
        self.owners = [self.unit(m) if m and not m.is_a_guess else None for m in self.holders]
        # How far each track has gone at this look. It is None for a new one.
        self.hops = [holder and apart(holder, track) for holder, track in zip(self.holders, tracks, strict=True)]
        self.movers: dict[int | None, list[tuple[Model, Track]]] = defaultdict(list)
        for unit, holder, track in zip(self.owners, self.holders, tracks, strict=True):
            if unit and holder:
                self.movers[unit].append((holder, track))
        self.lifted = Counter((self.unit(m), m.base) for m in models if m.rest and m.status != "casualty")
        on_the_move = Counter(pairs[0][0].base for pairs in self.movers.values() if len(pairs) > 1)
        self.may_cross = {base for base, units in on_the_move.items() if units > 1}  # look-alikes that move at once
        self.gaps, self.company = cache(self._gaps_to), cache(self._coming_with)
        self.is_with, self.is_moving = cache(self._stands_with), cache(self._has_set_off)
        self._last_seen = cache(self._where_it_was_last_seen)
        self.is_on_the_pile = cache(lambda index: dead_pile.is_on_it(account, tracks[index].footprint))
        self.absence = cache(lambda number: departures.absence_cost(account, account.models[number], look))

    def unit(self, model: Model) -> int | None:
        return model.unit and self.account.host_of(model.unit)

    def _has_set_off(self, unit: int) -> bool:
        return unit == self.account.acting or self.is_carried(unit)

    def is_carried(self, unit: int | None) -> bool:
        """Whether any of the unit's bases has been carried somewhere at this very look."""
        return any(apart(model, track) > priors.LONGEST_JUMP for model, track in self.movers.get(unit, ()))

    def is_busy_with_others(self, unit: int) -> bool:
        """Whether the players' hands are on other units, which makes one new base likelier to be a phantom."""
        present = {track.id for track in self.tracks}
        is_lifted = (m.is_seen and m.track and m.track.id not in present for m in self.models if m.unit)
        return any(is_lifted) or any(self.is_carried(other) for other in self.movers if other != unit)

    def is_in_hand(self, model: Model) -> bool:
        is_called_out = model.status == "unseen" and self.unit(model) in self.look.called_out
        return is_called_out or departures.was_just_lifted(self.account, model)

    def _coming_with(self, unit: int, index: int) -> int:
        """How many bases that could be the unit's have just been put down about there."""
        tracks = zip(self.tracks, self.owners, self.hops, strict=True)
        return sum(go_together(self.tracks[index], t) for t, owner, hop in tracks if hop != 0 and owner in (None, unit))

    def _gaps_to(self, unit: int) -> list[list[float]]:
        """The gaps from each track to the nearest two others that are surely the unit's."""
        unsettled = {model.id for model in self.models}
        mates = [model.track for model in self.account.seen_of(unit) if model.id not in unsettled and model.track]
        mates += [track for _, track in self.movers.get(unit, ())]
        if not mates:
            return [[] for _ in self.tracks]
        own, theirs = _as_circles(self.tracks), _as_circles(mates)
        gaps = cdist(own[:, :2], theirs[:, :2]) - own[:, 2:3] - theirs[:, 2]
        gaps[own[:, 3:] == theirs[:, 3]] = math.inf
        return [[gap for gap in row if gap < math.inf] for row in np.sort(gaps)[:, :2].tolist()]

    def _stands_with(self, unit: int, index: int) -> bool | None:
        """Whether the track stands with the unit, or None if none of the unit is to be seen."""
        if not (gaps := self.gaps(unit)[index]):
            return None
        return gaps[0] <= priors.BESIDE * (1 + (len(self.account.hidden_of(unit)) > 1))

    def _where_it_was_last_seen(self, unit: int) -> list[Footprint]:
        missing = [model for model in self.account.party(unit).models if model.rest]
        latest = max((model.since for model in missing), default=0)
        return [model.rest for model in missing if model.rest and model.since == latest]

    def is_where_it_was_lost(self, unit: int, index: int) -> bool:
        """Whether the track stands by the place where the last of the unit went from view."""
        return any(gap(place, self.tracks[index].footprint) <= priors.BESIDE for place in self._last_seen(unit))

    def is_settled(self, index: int) -> bool:
        """Whether the track has moved among its own unit. Which of those look-alikes it is does not matter."""
        track, unit = self.tracks[index], self.owners[index]
        if not unit or track.id in self.look.owners or track.footprint.base in self.may_cross:
            return False
        return bool(self.is_with(unit, index)) and self.gaps(unit)[index][-1] <= 2 * priors.BESIDE

    def has_moved_with_its_unit(self, index: int) -> bool:
        unit, hop = self.owners[index], self.hops[index] or 0
        return bool(unit and hop > priors.LONGEST_JUMP and len(self.movers[unit]) > 1 and self.is_with(unit, index))

    def is_on_its_spot(self, model: Model, index: int) -> bool:
        track, rest = self.tracks[index], model.rest
        return rest is not None and from_its_place(model, track) <= math.hypot(rest.error, track.footprint.error)

    def has_gone_off_with_others(self, unit: int | None, index: int) -> bool:
        """Whether the base has moved along with another unit's look-alikes, while its own unit stood still."""
        base = self.tracks[index].footprint.base
        if (self.hops[index] or 0) <= priors.LONGEST_JUMP or self.is_carried(unit):
            return False
        alike = (other for other, pairs in self.movers.items() if any(model.base == base for model, _ in pairs))
        return any(other and self.is_carried(other) and self.is_with(other, index) for other in alike)

    def may_be_anothers(self, unit: int, index: int) -> bool:
        """Whether the base is apart from the unit, or near another's look-alikes. Its staying then proves nothing."""
        account, place = self.account, self.tracks[index].footprint
        others = (m for host in account.hosts if host != unit for m in account.seen_of(host) if m.base == place.base)
        return self.is_with(unit, index) is False or is_beside(place, others, 2 * priors.BESIDE)
