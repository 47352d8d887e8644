"""Which bases stand together."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from tabletop.pairing import distances
from tabletop.shapes import Array, Footprint


def grouped(places: Sequence[Footprint], within: float, may_join: Array | bool = True) -> list[int]:
    """Numbers each base's group. A chain of such gaps joins a group, with every base taken for round.

    `may_join` rules out the pairs for which it is false.
    """
    centres, reaches = [place.centre for place in places], np.array([place.base.reach for place in places])
    is_beside = distances(centres, centres) - reaches - reaches[:, None] <= within
    return [int(label) for label in connected_components(is_beside & may_join, directed=False)[1]]
