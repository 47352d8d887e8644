"""When everything slides one way, the camera gives each id to the nearest base, which is often a neighbour's."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.look import Look
from tabletop.pairing import cheapest_pairs, distances

_FEWEST_BASES = 20  # fewer may be one unit on the move
_MOST_OF_THEM = 0.6  # of the bases in view


def _ids_after_a_slide(account: Account, look: Look) -> dict[int, int]:
    """The new id of each base that has slid, by its old one. It is empty unless most have slid, and all alike."""
    before = {number: model.track.footprint.centre for number, model in account.followed().items() if model.track}
    enough = max(_MOST_OF_THEM * len(before), _FEWEST_BASES)
    steps = [np.subtract(track.footprint.centre, before[track.id]) for track in look.tracks if track.id in before]
    if len(steps) < enough or np.linalg.norm(step := np.median(steps, axis=0)) < priors.KNOCK:
        return {}
    apart = distances(np.array([*before.values()]) + step, [track.footprint.centre for track in look.tracks])
    pairs, numbers = cheapest_pairs(apart, priors.KNOCK), [*before]
    return {numbers[old]: look.tracks[new].id for old, new in pairs.items()} if len(pairs) >= enough else {}


def with_ids_put_right(account: Account, look: Look) -> Account:
    """The account in which each model that slid has the id that its base has now."""
    if not (slid := look.once("slid", lambda: _ids_after_a_slide(account, look))):
        return account
    taken_by = {new: old for old, new in slid.items()}

    def spare_id(number: int) -> int:
        """For a base that was not seen to slide: its own, or else the one that was given up for it."""
        while number in taken_by:
            number = taken_by[number]
        return number

    ids = {number: slid[number] if number in slid else spare_id(number) for number in account.followed()}
    followed = account.followed().values()
    return account.with_models(replace(m, track=replace(m.track, id=ids[m.track.id])) for m in followed if m.track)
