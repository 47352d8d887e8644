"""The Deep Strike formation: rings around the lead model, each filled before the next (W7-DS-3)."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from referee.rules.core.board import Board
from referee.rules.core.checks import TOUCHING, gap_to_nearest
from referee.rules.core.ruling import Ruling, at_most
from referee.rules.core.units import Thing
from tabletop.shapes import Array, Footprint

_TURNS = 720
_EVERY_TURN = np.exp(1j * np.arange(_TURNS) * math.tau / _TURNS)


def first_ring_holds(lead_radius: float, radius: float) -> int:
    return int(math.pi / math.asin(radius / (lead_radius + radius)) + 1e-6)


def _ring(number: int, lead_radius: float, radius: float) -> Array:
    """The centres of one ring about the lead, as complex numbers. Equal bases nest like a honeycomb."""
    if math.isclose(lead_radius, radius):
        corners = 2 * radius * number * np.exp(1j * np.arange(7) * math.pi / 3)
        return np.linspace(corners[:-1], corners[1:], number, endpoint=False).ravel()
    out = lead_radius + radius * (2 * number - 1)
    count = first_ring_holds(out - radius, radius)
    return np.asarray(out * np.exp(1j * np.arange(count) * math.tau / count))


def formation(
    lead_radius: float, radius: float, count: int, is_clear: Callable[[Array], Array], skipping: bool = False
) -> Array | None:
    """Centres for `count` models at some turn of the rings where all are clear, if there is one."""
    turns = _EVERY_TURN
    if skipping:
        return _skipping_blocked_places(lead_radius, radius, count, is_clear)
    if count < first_ring_holds(lead_radius, radius):
        return _part_of_first_ring(turns * (lead_radius + radius), radius, count, is_clear)
    chosen, fits, number = np.empty((_TURNS, 0), complex), np.ones(_TURNS, bool), 0
    while (wanted := count - chosen.shape[1]) > 0:
        slots = turns[:, None] * _ring(number := number + 1, lead_radius, radius)
        clear = is_clear(slots)
        fits &= clear.sum(axis=1) >= min(wanted, slots.shape[1])
        chosen = np.hstack(
            [chosen, np.take_along_axis(slots, np.argsort(~clear, axis=1, stable=True), axis=1)[:, :wanted]]
        )
    return chosen[fits][fits.sum() // 2] if fits.any() else None


def _skipping_blocked_places(
    lead_radius: float, radius: float, count: int, is_clear: Callable[[Array], Array]
) -> Array | None:
    """Each place that is used touches one in the ring inside it."""
    for turn in _EVERY_TURN[::10]:
        chosen, inner, reach = np.empty(0, complex), np.zeros(1, complex), lead_radius + radius
        for number in range(1, count + 1):
            slots = turn * _ring(number, lead_radius, radius)
            inner = slots[is_clear(slots) & (np.abs(slots[:, None] - inner) < reach + TOUCHING).any(axis=1)]
            chosen, reach = np.append(chosen, inner), 2 * radius
            if len(chosen) >= count:
                return chosen[:count]
            if not inner.size:
                break
    return None


def _part_of_first_ring(spots: Array, radius: float, count: int, is_clear: Callable[[Array], Array]) -> Array | None:
    """Models in an unfilled first ring need not touch each other, so they may stand wherever there is room."""
    clear = np.flatnonzero(is_clear(spots))
    apart = math.ceil(math.asin(radius / abs(spots[0])) / math.pi * _TURNS - 1e-6)
    twice = np.concatenate([clear, clear + _TURNS, [4 * _TURNS]])
    places = [clear]
    for _ in range(count - 1):
        places.append(twice[np.minimum(np.searchsorted(twice, places[-1] + apart), len(twice) - 1)])
    fits = np.flatnonzero(places[-1] + apart <= clear + _TURNS)
    return spots[np.array(places)[:count, fits[len(fits) // 2]] % _TURNS] if fits.size else None


def stands_in_rings(footprints: Sequence[Footprint], board: Board) -> list[Ruling]:
    inner, waiting, rulings = list(footprints[:1]), list(footprints[1:]), []
    number = 0
    while waiting:
        things = [Thing.model("the ring inside it" if number else "the lead model", each) for each in inner]
        checks = {
            f: at_most(TOUCHING, gap_to_nearest(f, things), "W7-DS-3", "It must touch, and stands {} from ")
            for f in waiting
        }
        checks = {footprint: check.eased(board.leeway) for footprint, check in checks.items()}
        inner = [footprint for footprint, check in checks.items() if check.verdict != "illegal"]
        widest = max(footprint.base.reach for footprint in waiting)
        holds = len(_ring(number := number + 1, footprints[0].base.width / 2, widest))
        waiting = [footprint for footprint in waiting if footprint not in inner]
        rulings += [checks[footprint] for footprint in inner]
        if len(inner) < (1 if board.house.w7.rings_skip_blocked_places else holds):
            return rulings + [checks[footprint] for footprint in waiting]
    return rulings
