"""What it costs for a base to be nobody's."""

from __future__ import annotations

import math

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.look import Look
from tabletop.shapes import Footprint, in_inches, inches
from tabletop.tracks import Track

_SHADOW = inches(4)  # from a tall figure, within which parts of it may be taken for a base
_USUAL_SIZE = 40  # mm: a longer rim is less often imagined
_USUAL_TABLE = 100  # models: with fewer, each casts no more phantoms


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
    for_its_size = 2 * math.log(max(place.base.width / _USUAL_SIZE, 1))
    return for_its_size - math.log((anywhere + nearby) / 2)
