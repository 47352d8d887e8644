"""The chance that a Deep Strike has no mishap: every total of the dice, in every direction."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import shapely

from referee.rules.core.board import Board
from referee.rules.core.limits import Limit, ground_for
from referee.rules.systems.w7.rings import formation
from tabletop.shapes import Array, Base, Footprint, inches

_DIRECTIONS = np.exp(1j * (np.arange(360) + 0.5) * math.tau / 360)
_FIRST_STRIDE = 6


def chance_of_no_mishap(aim: Footprint, board: Board, safe: Sequence[Limit]) -> tuple[float, float]:
    others, house = board.squad.bases_waiting, board.house.w7
    others.remove(aim.base)
    radius = max((base.reach for base in others), default=aim.base.reach)
    for_lead, for_others = (
        ground_for(replace(aim, base=base), safe, board.size) for base in (aim.base, Base(2 * radius, 2 * radius))
    )
    all_room = for_others.buffer(-(len(others) ** 0.5 + 1) * 2 * radius - aim.base.reach, 4)
    shapely.prepare([for_lead, for_others, all_room])

    @cache
    def lands(offset: complex) -> bool:
        lead = complex(*aim.centre) + offset

        def is_clear(slots: Array) -> Array:
            return np.asarray(shapely.intersects_xy(for_others, lead.real + slots.real, lead.imag + slots.imag))

        if not (clear := shapely.intersects_xy(for_lead, lead.real, lead.imag)) or not others:
            return bool(clear)
        return bool(shapely.intersects_xy(all_room, lead.real, lead.imag)) or (
            formation(aim.base.reach, radius, len(others), is_clear, house.rings_skip_blocked_places) is not None
        )

    def share(circle: Array) -> float:
        """Looks at single degrees only where the answer changes."""
        arcs = np.column_stack([circle.reshape(-1, _FIRST_STRIDE), np.roll(circle[::_FIRST_STRIDE], -1)]).tolist()
        safe_arcs = (
            lands(a[0]) * _FIRST_STRIDE if lands(a[0]) == lands(a[-1]) else sum(map(lands, a[:-1])) for a in arcs
        )
        return sum(safe_arcs) / len(circle)

    totals = Counter(map(sum, product(range(1, 7), repeat=house.scatter_dice)))
    moved = sum(share(inches(total) * _DIRECTIONS) * ways for total, ways in totals.items()) / 6**house.scatter_dice
    chance = (lands(0j) + 2 * moved) / 3
    return chance, chance
