"""Moves that must close on something: each model on whichever was nearest to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from referee.geometry.gaps import gap
from referee.rules.core.checks import TOUCHING
from referee.rules.core.ruling import ON_THE_BOUND, Distance, Ruling, at_most, breaches, tape
from referee.rules.core.units import Thing
from referee.rules.movement.kinds import Trip
from tabletop.pairing import cheapest_pairs, distances
from tabletop.shapes import Array, Footprint

Goal = Sequence[Thing]  # the models of one unit
_NEVER = 1e6  # the cost of pairing a start with an end that cannot be its own


def gaps_to(places: Sequence[Footprint], goals: Sequence[Goal]) -> Array:
    """The gap from each place (a row) to each goal (a column)."""
    return np.array([[min(gap(place, thing.shape) for thing in goal) for goal in goals] for place in places])


class Closing:
    """A trip, measured to some goals. Its tables are by moved model and goal."""

    def __init__(self, trip: Trip, goals: Sequence[Goal], reach: float) -> None:
        self._trip, self._goals, self._reach = trip, goals, reach
        self.before, self.after = gaps_to(trip.starts, goals), gaps_to(trip.ends, goals)
        self._own_error = max(place.error for place in (*trip.starts, *trip.ends))
        self._errors: Array = np.array([max(thing.error for thing in goal) for goal in goals])
        self.doubt: Array = self._own_error + self._errors + trip.board.leeway + ON_THE_BOUND  # of a gap to each

    def nearest(self, among: Array | bool = True) -> Array:
        """The goals that may be as near as the nearest of those."""
        bound = np.where(among, self.before + self.doubt, np.inf).min(axis=1, keepdims=True)
        return np.asarray(self.before - self.doubt <= bound)

    def _kindest(self, overs: Array) -> tuple[int, int, int]:
        """Given how far out each start, end and goal are: the worst of them, under the best pairing."""
        trip = self._trip
        apart = distances([start.centre for start in trip.starts], [end.centre for end in trip.ends])
        is_its_own = np.array([[start.base == end.base for end in trip.ends] for start in trip.starts])
        is_its_own &= apart <= self._reach + 2 * self._own_error + trip.board.leeway + ON_THE_BOUND
        least = overs.min(axis=2).clip(0, _NEVER)
        start, end = max(cheapest_pairs(least + _NEVER * ~is_its_own).items(), key=lambda pair: least[pair])
        return start, end, int(overs[start, end].argmin())

    def closes(self, choices: Array, rule: str, what: str) -> list[Ruling]:
        """The breach, unless each model ends no farther from one of its `choices`."""
        bounds, errors = np.maximum(self.before, TOUCHING), 2 * (self._own_error + self._errors)
        overs = np.where(choices[:, None], self.after - bounds[:, None] - errors - self._trip.board.leeway, np.inf)
        start, end, goal = self._kindest(overs)
        after, before, name = self.after[end, goal], self.before[start, goal], self._goals[goal][0].name
        ruling = at_most(float(bounds[start, goal]), Distance(float(after), float(errors[goal])), rule, "{}")
        text = f"A model ends {tape(after)} from {name}, and began {tape(before)} away: {what}"
        return breaches([replace(ruling, text=text).eased(self._trip.board.leeway)])

    def keeps_hold(self, within: float) -> bool:
        """Whether, for each goal, as many models may be that near it as surely were."""
        held, holding = (
            (self.before + self.doubt <= within).sum(axis=0),
            (self.after - self.doubt <= within).sum(axis=0),
        )
        return bool((holding >= held).all())
