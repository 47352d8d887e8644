"""Models that stand together in the same paint are mostly on the same base, so each one's size speaks for the rest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from tabletop.shapes import Array, Base, Point
from tabletop.tracks import ALIKE, Paint

_TOGETHER_MM = 80  # coherency keeps squadmates about this near
_STRANGERS = 0.1  # are counted of every size, so that a leader on a larger base still wins where its rim is clear
_CONFORMITY = 1.25  # above 1, since a squad is more often all of one size than a random draw would be
_ROUNDS = 4  # few counts change after this many


def kinship(places: Sequence[Point], paints: Sequence[Paint], trust: Sequence[float]) -> Array:
    """For each model, how far each other one is to be taken for its squadmate, from 0 to 1."""
    if not places:
        return np.zeros((0, 0))
    unlike = (cdist(places, places) / _TOGETHER_MM) ** 2 + cdist(paints, paints) ** 2 / len(paints[0]) / ALIKE**2 * 2
    weights = np.exp(-unlike / 2) * trust
    np.fill_diagonal(weights, 0)
    return np.asarray(weights)


def by_squadmates(kin: Array, costs: Sequence[Mapping[Base, float]]) -> list[dict[Base, float]]:
    """For each model, the cost that its neighbours put on each base that it could have.

    Units in one paint mingle, so a size is as likely as it is common among them. Each round counts the vague ones
    afresh, by what their own neighbours said in the last: this is expectation-maximisation."""
    if not costs:
        return []
    bases = list(dict.fromkeys(base for each in costs for base in each))
    own = np.array([[each.get(base, np.inf) for base in bases] for each in costs])
    counts = np.ones_like(own)
    for _ in range(_ROUNDS):
        counts = _STRANGERS + kin @ softmax(np.log(counts) - own, axis=1)
    said = (dict(zip(bases, row, strict=True)) for row in (-_CONFORMITY * np.log(counts)).tolist())
    return [
        {base: row[base] - min(row[other] for other in each) for base in each}
        for row, each in zip(said, costs, strict=True)
    ]
