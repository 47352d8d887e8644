"""Models that stand together in the same paint are mostly on the same base, so each one's size speaks for the rest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial.distance import cdist

from tabletop.shapes import Array, Base, Point
from tabletop.tracks import ALIKE, Paint

_TOGETHER_MM = 80  # coherency keeps squadmates about this near
_ONE_SAY = 2.5  # log odds that one neighbour can lend
_ALL_SAY = 3.5  # and all of them: a leader on a larger base must still win, where its rim is clear


def kinship(places: Sequence[Point], paints: Sequence[Paint], trust: Sequence[float]) -> Array:
    """For each model, how far each other one is to be taken for its squadmate, from 0 to 1."""
    if not places:
        return np.zeros((0, 0))
    unlike = (cdist(places, places) / _TOGETHER_MM) ** 2 + cdist(paints, paints) ** 2 / len(paints[0]) / ALIKE**2 * 2
    weights = np.exp(-unlike / 2) * trust
    np.fill_diagonal(weights, 0)
    return np.asarray(weights)


def by_squadmates(kin: Array, costs: Sequence[Mapping[Base, float]]) -> list[dict[Base, float]]:
    """For each model, the cost that its neighbours put on each base that it could have."""
    against = {
        base: np.array([min(each.get(base, np.inf) - min(each.values()), _ONE_SAY) for each in costs])
        for base in {base for each in costs for base in each}
    }
    said = [{base: float(row @ against[base]) for base in own} for row, own in zip(kin, costs, strict=True)]
    return [{base: min(cost - min(each.values()), _ALL_SAY) for base, cost in each.items()} for each in said]
