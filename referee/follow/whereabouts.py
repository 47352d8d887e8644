"""Models leave the table, alive or dead, and come back. Each function gives the account as it then is."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress, count

import numpy as np
from scipy.spatial.distance import cdist

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.records import BEFORE_PLAY, NO_TRACK, Model, Status
from referee.geometry.gaps import gap
from referee.geometry.grouping import grouped
from referee.rules.core.units import Posting
from tabletop.pairing import cheapest_pairs, distances
from tabletop.shapes import Footprint, inches
from tabletop.tracks import Track, may_be_read_as

_LONGEST_EXTRA = inches(12)  # that dice add to a Move


def is_beside(place: Footprint, others: Iterable[Model], within: float = priors.BESIDE) -> bool:
    reach, centre = within + place.base.reach, place.centre
    near = (m for m in others if math.dist(m.footprint.centre, centre) <= reach + m.base.reach)
    return any(gap(place, model.footprint) <= within for model in near)


def is_beside_its_like(model: Model, others: Iterable[Model]) -> bool:
    return is_beside(model.footprint, (other for other in others if other.base == model.base))


def together(first: Model, among: Sequence[Model], within: float) -> list[Model]:
    """The models that are joined to the first by a chain of such gaps."""
    models = sorted({model.id: model for model in (first, *among)}.values(), key=lambda model: model.id)
    labels = grouped([model.footprint for model in models], within)
    own = labels[[model.id for model in models].index(first.id)]
    return [model for model, label in zip(models, labels, strict=True) if label == own]


def engaged_units(account: Account) -> frozenset[int]:
    """The units that stand in a fight, by a quick measure that takes every base for round."""
    sides: tuple[list[Model], list[Model]] = ([], [])
    for unit in account.hosts:
        sides[account.units[unit].side].extend(account.seen_of(unit))
    if not all(sides):
        return frozenset()
    blue, red = (np.array([(*m.footprint.centre, m.base.width / 2) for m in models]) for models in sides)
    is_near = cdist(blue[:, :2], red[:, :2]) - blue[:, 2:] - red[:, 2] <= account.system.melee.reach
    fighting = (*compress(sides[0], is_near.any(axis=1)), *compress(sides[1], is_near.any(axis=0)))
    return frozenset(account.host_of(model.unit) for model in fighting if model.unit)


def on_its_own_base(model: Model, track: Track) -> Track:
    """A unit's model keeps its size, unless the camera has had a sharper view of it."""
    read, known = track.footprint, model.track
    if read.base == model.base or not (model.unit and may_be_read_as(model.base, read.base)):
        return track
    if known and read.error < known.footprint.error:
        return track
    floors = tuple(replace(floor, base=model.base) for floor in track.floors)
    return replace(track, footprint=replace(read, base=model.base), floors=floors)


def accounted_for(account: Account, models: Iterable[Model]) -> Account:
    """Their next move is measured from where they stand."""
    return account.with_models(
        m if m.rest is m.anchor is m.footprint else replace(m, rest=m.footprint, anchor=m.footprint) for m in models
    )


def longest_likely_move(account: Account, unit: int) -> float:
    """Roughly the farthest that the unit goes in any one act, in any of the games."""
    usual = account.units[unit].move or 0
    return max(2 * usual, usual + _LONGEST_EXTRA)


def mean_step(models: Sequence[Model]) -> complex:
    """How far they have gone as a group, which does not depend on which of them is which."""
    steps = [complex(*model.footprint.centre) - complex(*model.rest.centre) for model in models if model.rest]
    return sum(steps) / max(len(steps), 1)


def with_starts_shifted(account: Account, shifted: Sequence[Model]) -> Account:
    """Moves where those models began their last act, so that the shift uses up none of it."""
    for act in filter(None, map(account.latest_act, {account.host_of(m.unit) for m in shifted if m.unit})):
        own = [(model, model.rest) for model in shifted if model.rest and model.id in act.starts]
        apart = distances([rest.centre for _, rest in own], [model.footprint.centre for model, _ in own])
        starts = dict(act.starts)
        for was, now in cheapest_pairs(apart**2).items():  # look-alikes may have been swapped
            (model, rest), end = own[was], own[now][0].footprint
            start = starts[model.id]
            starts[model.id] = start.at((start.x + end.x - rest.x, start.y + end.y - rest.y))
        account = account.with_act(replace(act, starts=starts))
    return account


def put_back(account: Account, places: Mapping[int, Footprint]) -> Account:
    """The account with those models where they stood before. One look may hold several acts, made in any order."""
    models = (account.models[number] for number in places if number in account.models)
    return account.with_models(replace(model, pinned=places[model.id]) for model in models if model.is_seen)


def gone(account: Account, model: Model) -> Model:
    """The model, having left the table just now."""
    when = BEFORE_PLAY if account.setting_up else account.turn.index
    changes, looks = account.counts.changes, account.camera.looks
    return replace(model, status="unseen", since=changes, gone_in=when, changed_at=looks, is_a_guess=False)


def is_among_look_alikes(account: Account, model: Model) -> bool:
    """Whether it stands beside models of the same size, in another unit that may be short of a base."""
    own = account.host_of(model.unit or 0)
    parties = (account.party(unit) for unit in account.hosts if unit != own)
    return is_beside_its_like(model, (other for party in parties if party.may_lack_a_base for other in party.seen))


def hidden_look_alike(account: Account, model: Model) -> Model | None:
    """A hidden model of the same size, from a unit that this one stands beside."""
    for unit in account.hosts:
        alike = [each for each in account.models_of(unit, "hidden") if each.base == model.base]
        if alike and is_beside(model.footprint, (mate for mate in account.seen_of(unit) if mate.id != model.id)):
            return alike[0]
    return None


def confirmed(model: Model) -> Model:
    """The model, whose base is surely its own: it was found on its very spot, or has moved with its squadmates."""
    return replace(model, changed_at=BEFORE_PLAY)


def doubted(account: Account, model: Model) -> Model:
    """The model, whose base may be another unit's after all."""
    return replace(model, is_a_guess=True, rest=None, anchor=None, dead_odds=0.0, changed_at=account.camera.looks)


def with_doubts(account: Account, suspects: Iterable[Model]) -> Account:
    """The account in which each of those bases that may be mistaken is only a guess."""
    return account.with_models(doubted(account, model) for model in suspects if account.may_be_mistaken(model))


def guessed_wrongly(model: Model) -> Model:
    """The model, as it was before a base was taken for it."""
    status: Status = "casualty" if (model.dead_odds or 0) > 0 else "hidden"
    return replace(model, status=status, track=Track(NO_TRACK, model.rest or model.footprint), is_a_guess=False)


def never_found(account: Account, model: Model, near: Footprint, dead_odds: float) -> Model:
    """The model, which should be about there and has not been seen."""
    track = Track(NO_TRACK, replace(near, base=model.base))
    missing = replace(gone(account, model), track=track, rest=None, anchor=None, dead_odds=dead_odds)
    return replace(missing, status="unseen" if dead_odds > 0 else "hidden")


def destroyed(account: Account, models: Sequence[Model]) -> Account:
    """Makes them casualties, whatever killed them. Those aboard a transport that was never down die with it."""
    alive = [model for model in models if model.status != "casualty"]
    under_way = (act.arrival for act in account.acts.values() if act.arrival and not act.arrival.done)
    arriving = {number for arrival in under_way for number in arrival.models}
    never_down = {model.id for model in alive if model.status == "reserve" or model.id in arriving}
    aboard = [m for m in account.models.values() if m.status == "reserve" and m.hull in never_down and m not in alive]
    return account.with_models(
        replace(
            m if m.status == "unseen" else gone(account, m), status="casualty", lingers=m.is_followed, dead_odds=None
        )
        for m in (*alive, *aboard)
    )


def released(account: Account, models: Sequence[Model], since: int = BEFORE_PLAY) -> Account:
    """They go off the table alive. Whatever still stands there is a loose base until it is picked up."""
    numbers = count(account.counts.models + 1)
    left = [
        Model(next(numbers), model.base, "on_table", None, model.track, model.footprint, model.footprint, since=since)
        for model in models
        if model.status == "on_table"
    ]
    left = left if since == BEFORE_PLAY else [replace(base, changed_at=account.camera.looks) for base in left]
    off = (
        replace(model, status="reserve", pinned=None, rest=None, anchor=None, dead_odds=None, is_a_guess=False)
        for model in models
    )
    return account.with_models([*off, *left])


def parted_from_their_bases(account: Account, shifted: Sequence[Model], since: int = BEFORE_PLAY) -> Account:
    """They have vanished from where they stood, and the bases that they seemed to move to are loose, as of `since`."""
    where_they_were = (replace(m, track=replace(m.track, footprint=m.rest)) for m in shifted if m.track and m.rest)
    vanished = [replace(gone(account, model), dead_odds=None) for model in where_they_were]
    return released(account, shifted, since).with_models(vanished).costing(priors.VANISHING * len(vanished))


def withdrawn(account: Account, unit: int, models: Sequence[Model], posting: Posting) -> Account:
    """Takes them into Reserve, a building or a transport. Passengers are spread evenly over its hulls."""
    account, leaving, carrier = released(account, models), {model.id for model in models}, posting.carrier
    hulls = account.models_of(carrier, "on_table", "hidden", "reserve") or account.models_of(carrier, "unseen")
    riders = [m.hull for m in account.models.values() if m.status == "reserve" and m.id not in leaving]
    load = {hull.id: riders.count(hull.id) for hull in hulls if carrier}
    seated = []
    for model in models:
        if hull := min(load, key=load.__getitem__, default=None):
            load[hull] += 1
        seated.append(replace(account.models[model.id], hull=hull))
    return account.with_models(seated).with_sheet(unit, posting=posting)


def marked(account: Account, unit: int, status: str, on: bool = True) -> Account:
    others = tuple(each for each in account.sheet(unit).status if each != status)
    return account.with_sheet(unit, status=(*others, status) if on else others)


def remembering(account: Account, unit: int, *deeds: str) -> Account:
    recent = (each for each in account.sheet(unit).deeds if each[1].round >= account.turn.round - 1)
    return account.with_sheet(unit, deeds=(*recent, *((deed, account.turn) for deed in deeds)))


def joined(account: Account, unit: int, host: int | None) -> Account:
    """Any characters that were with it go along, and its own acts are forgotten."""
    party = [number for number in account.units if unit in (number, account.host_of(number))]
    if host is not None:
        host = account.host_of(host)
        for act in account.acts_of(unit):
            account = account.without_act(act)
    for each in party:
        account = account.with_sheet(each, joined=None if host == each else host)
    return account
