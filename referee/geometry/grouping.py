"""Which bases stand together."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tabletop.pairing import distances
from tabletop.shapes import Array, Footprint


def grouped(places: Sequence[Footprint], within: float, may_join: Array | bool = True) -> list[int]:
    """Numbers each base's group. A chain of such gaps joins a group, with every base taken for round.

    `may_join` rules out the pairs for which it is false.
    """
    centres, reaches = [place.centre for place in places], np.array([place.base.reach for place in places])
    is_beside = (distances(centres, centres) - reaches - reaches[:, None] <= within) & may_join
    # Each takes the lowest number beside it. For a few bases that is far quicker than SciPy's connected components.
    groups = np.arange(len(places))
    while (groups != (lowest := np.where(is_beside, groups, groups[:, None]).min(axis=1))).any():
        groups = lowest
    return [int(group) for group in groups]
