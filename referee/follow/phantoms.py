"""What it costs for a base to be nobody's."""

from __future__ import annotations

import math
from collections.abc import Sequence

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.departures import was_just_lifted
from referee.follow.look import Look
from tabletop.shapes import Footprint, in_inches, inches
from tabletop.tracks import Track

_SHADOW = inches(4)  # from a tall figure, within which parts of it may be taken for a base
_USUAL_SIZE = 40  # mm: a longer rim is less often imagined
_USUAL_TABLE = 100  # models: with fewer, each casts no more phantoms
_USUAL_UNIT = 10  # likewise


def stranger_cost(account: Account, track: Track, look: Look) -> float:
    """The cost of the base being nobody's. Vision is seldom sure of a phantom."""
    if track.flat:
        return priors.TOKEN
    rarity = look.once(("phantom", track.id), lambda: _rarity_as_a_phantom(account, track.footprint, look))
    return priors.phantom(account.camera) + rarity + 2 * math.log(max(track.confidence, 0.1))


def _put_down(account: Account, look: Look) -> list[Footprint]:
    """Where bases have just been put down, if a unit has been carried or was in a hand."""
    followed = account.followed()

    def is_carried(track: Track) -> bool:
        model = followed.get(track.id)
        return bool(model and model.unit and math.dist(model.footprint.centre, track.footprint.centre) > priors.BESIDE)

    if carried := [track.footprint for track in look.tracks if is_carried(track)]:
        return carried
    in_hand = {m.base for unit in account.hosts for m in account.party(unit).lost if was_just_lifted(account, m)}
    return [track.footprint for track in look.tracks if track.id not in followed and track.footprint.base in in_hand]


def _in_the_shadow_of(figures: Sequence[Footprint], place: Footprint) -> float:
    """For each square inch, how many of those could cast a phantom there."""
    alike = (figure for figure in figures if figure.base == place.base)
    near = sum(priors.KNOCK < math.dist(figure.centre, place.centre) < _SHADOW for figure in alike)
    return near / (math.pi * in_inches(_SHADOW) ** 2)


def _rarity_as_a_phantom(account: Account, place: Footprint, look: Look) -> float:
    """The cost of a phantom being of that size, and just there.

    Half are part of a tall figure that stands nearby. As many again come with a figure, as it is put down.
    """
    models = [model for unit in account.hosts for model in account.seen_of(unit)]
    alike = [model for model in models if model.base == place.base]
    anywhere = (len(alike) + 1) / (len(models) + 1) * math.exp(-priors.ANYWHERE)
    nearby = _in_the_shadow_of([model.footprint for model in alike], place) / max(len(models), _USUAL_TABLE)
    put_down = look.once("put down", lambda: _put_down(account, look))
    nearby += _in_the_shadow_of(put_down, place) / max(len(put_down), _USUAL_UNIT)
    for_its_size = 2 * math.log(max(place.base.width / _USUAL_SIZE, 1))
    return for_its_size - math.log((anywhere + nearby) / 2)
