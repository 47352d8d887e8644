"""Players park models that are not in play along the table's edge, or on the roof of their transport."""

from __future__ import annotations

import math
from collections.abc import Sequence

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.look import Look
from referee.follow.records import Model
from referee.follow.whereabouts import parted_from_their_bases
from referee.geometry.gaps import gap, gap_to_edges
from referee.rules.movement.transports import is_transport
from tabletop.shapes import Footprint, inches
from tabletop.tracks import Track

_SIDELINE = inches(3)  # from the edge: room for three ranks
_AT_THE_EDGE = inches(1)
_TIDYING = inches(6)  # parked models are shoved this far along the edge, to make room


def is_by_the_edge(account: Account, place: Footprint) -> bool:
    return gap_to_edges(place, account.size) <= _SIDELINE


def are_set_out(account: Account, places: Sequence[Footprint]) -> bool:
    """Whether they stand as a unit does that is only waiting: right at the edge, out of the way."""
    gaps = [gap_to_edges(place, account.size) for place in places]
    return len(gaps) > 1 and min(gaps) <= _AT_THE_EDGE and max(gaps) <= _SIDELINE


def _stands_on(place: Footprint, hull: Footprint) -> bool:
    return hull.base.reach > place.base.reach and gap(place, hull) < -place.base.reach


def is_on_a_roof(account: Account, place: Footprint) -> bool:
    transports = (squad for squad in account.squads if is_transport(squad))
    return any(_stands_on(place, hull) for squad in transports for hull in squad.models)


def is_brought_on(account: Account, base: Model, track: Track, look: Look) -> bool:
    """Whether a base that was parked has been carried into play."""
    was, now = base.footprint, track.footprint
    if account.setting_up or not any(account.party(unit).waiting for unit in account.hosts):
        return False
    was_parked = is_by_the_edge(account, was) or is_on_a_roof(account, was)
    has_just_come = base.changed_at >= max(account.camera.looks - priors.PLAYED_ON, 0)  # so it may be being placed
    least = priors.KNOCK if has_just_come or not is_by_the_edge(account, now) else _TIDYING
    rides_on = is_on_a_roof(account, now) or any(_stands_on(now, other.footprint) for other in look.tracks)
    return was_parked and math.dist(was.centre, now.centre) > least and not rides_on


def taken_off(account: Account, unit: int, shifted: Sequence[Model]) -> Account | None:
    """The account in which the unit has vanished, and its bases are nobody's, if all that is left of it is parked."""
    if len(shifted) < len(account.seen_of(unit)) or account.party(unit).waiting:
        return None
    if all(is_on_a_roof(account, model.footprint) for model in shifted):
        cost = priors.ON_THE_ROOF
    elif all(is_by_the_edge(account, model.footprint) for model in shifted):
        cost = priors.PARKED
    else:
        return None
    return parted_from_their_bases(account, shifted).costing(cost)
