"""Which bases move together shows whose they are, and so which models have been given the wrong base."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.identity.contest import apart
from referee.follow.look import Look
from referee.follow.records import BEFORE_PLAY, Model
from referee.follow.whereabouts import is_beside, is_beside_its_like
from tabletop.tracks import ALIKE, Track, paint_gap

_IN_ONE_UNIT = 2 * priors.BESIDE  # between two of its bases, with a hidden one between them
Moved = Mapping[int | None, Sequence[Model]]  # by unit, each where it stands now


def _carried(account: Account, look: Look) -> list[Model]:
    """The models and guesses whose tracks have been carried off at this look, each where it stands now."""
    followed = account.followed()

    def has_hopped(track: Track) -> bool:
        return track.id in followed and apart(followed[track.id], track) > priors.LONGEST_JUMP

    hopped = look.once("hopped", lambda: list(filter(has_hopped, look.tracks)))
    own = ((followed[track.id], track) for track in hopped if track.id in followed and track.id not in look.owners)
    return [replace(model, track=track, pinned=None) for model, track in own if model.is_seen or model.is_a_guess]


def _by_unit(account: Account, carried: Sequence[Model]) -> Moved:
    moved = defaultdict(list)
    for model in carried:
        moved[account.host_of(model.unit) if model.unit and model.is_seen else None].append(model)
    return moved


def proved_by_moving(account: Account, look: Look) -> Iterator[Model]:
    """The guesses whose bases have gone off with their squadmates, as they stood until then. Phantoms do not."""
    moved = _by_unit(account, _carried(account, look) if account.camera.hidden else [])
    for guess in (model for model in moved.get(None, ()) if model.unit):
        joined = [unit for unit, models in moved.items() if unit and is_beside_its_like(guess, models)]
        if joined == [account.host_of(guess.unit or 0)]:
            was = account.models[guess.id]
            yield replace(was, is_a_guess=False, dead_odds=None, rest=was.footprint, anchor=was.footprint)


def has_a_new_id(account: Account, look: Look) -> bool:
    """Whether a base has gone as its like came, and the camera did not take the one for the other."""
    followed = account.followed()
    went = [followed[number] for number in look.gone if number in followed]
    came = (track for track in look.tracks if track.id not in followed)
    return any(t.footprint.base == m.base and paint_gap(t.paint, m.paint) < ALIKE for t in came for m in went)


def leaps(account: Account, look: Look) -> list[Model]:
    """The models and loose bases whose tracks may well have passed to other bases at this look."""
    carried, was = _carried(account, look) if priors.passes_ids_on(account.camera) else [], account.models

    def has_company(model: Model) -> bool:
        others = [each for each in carried if each is not model]
        fellows = (each for each in others if is_beside(was[model.id].footprint, [was[each.id]], 2 * _IN_ONE_UNIT))
        return is_beside(model.footprint, fellows, _IN_ONE_UNIT)

    def is_trusted(model: Model) -> bool:
        unit = model.unit and account.host_of(model.unit)
        if math.dist(model.footprint.centre, was[model.id].footprint.centre) < priors.LONGEST_KNOCK:
            return True
        if has_company(model):
            return True
        if not unit:
            return model.since == BEFORE_PLAY
        mates = [mate for mate in account.seen_of(unit) if mate.id != model.id]
        if unit == account.acting and is_beside(model.footprint, mates):
            return True
        if model.is_a_guess:
            return False
        return not mates or len(carried) == 1

    return [was[model.id] for model in carried if not is_trusted(model)]


def mixed_up(account: Account, look: Look) -> list[Model]:
    """The models whose bases this look puts in doubt."""
    moved = _by_unit(account, _carried(account, look))
    suspects = (*_deserters(account, moved), *_stand_ins(account, moved))
    return [account.models[model.id] for model in suspects]


def _deserters(account: Account, moved: Moved) -> Iterator[Model]:
    """Those that moved alone, and went to stand by look-alikes of another unit that is on the move."""
    busy = {account.acting: account.seen_of(account.acting), **moved}
    for unit, models in moved.items():
        others = [model for other, own in busy.items() if other and other != unit for model in own]
        if unit and len(models) == 1 and is_beside_its_like(models[0], others):
            yield models[0]


def _stand_ins(account: Account, moved: Moved) -> Iterator[Model]:
    """Those that stayed where they were, while a base that was not surely anybody's moved off with their unit."""
    for unit, models in moved.items():
        followers = [loose.base for loose in moved.get(None, ()) if unit and is_beside_its_like(loose, models)]
        gone = {model.id for model in models}
        stayed = (model for model in account.seen_of(unit) if model.id not in gone and model.base in followers)
        yield from [model for model in stayed if account.may_be_mistaken(model)][: len(followers)]
