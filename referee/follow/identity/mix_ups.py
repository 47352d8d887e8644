"""Which bases move together shows whose they are, and so which models have been given the wrong base."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.identity.contest import apart
from referee.follow.look import Look
from referee.follow.records import Model
from referee.follow.whereabouts import is_beside_its_like

Moved = Mapping[int | None, Sequence[Model]]  # by unit, each where it stands now


def _carried(account: Account, look: Look) -> list[Model]:
    """The models and guesses whose tracks have been carried off at this look, each where it stands now."""
    followed, carried = account.followed(), []
    for track in (each for each in look.tracks if each.id in followed and each.id not in look.owners):
        model = followed[track.id]
        if (model.is_seen or model.is_a_guess) and apart(model, track) > priors.LONGEST_JUMP:
            carried.append(replace(model, track=track, pinned=None))
    return carried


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
