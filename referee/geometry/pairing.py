"""Which of several look-alike models went where."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tabletop.pairing import cheapest_pairs
from tabletop.shapes import Array

_NO_WAY_MM = 100_000  # stands in for an endless distance, which the solver refuses


def kindest_pairing(lengths: Array, bounds: Sequence[float]) -> list[int]:
    """Gives the end (a column) that each start (a row) goes to.

    Every length is kept within the least of the bounds that allows it. Beyond that the unit keeps its shape, so an
    overlong move is neither shared out nor piled on one model.
    """
    squares = np.minimum(lengths, _NO_WAY_MM) ** 2
    for bound in sorted(bounds):
        over = lengths > bound
        pairs = cheapest_pairs(np.where(over, float(_NO_WAY_MM) ** 2, squares))
        if not any(over[pair] for pair in pairs.items()):
            return list(pairs.values())
    return list(cheapest_pairs(squares).values())
