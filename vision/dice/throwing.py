"""Tells a throw from the other things that players do with dice."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Mapping, Sequence

import numpy as np

from tabletop.pairing import cheapest_pairs
from tabletop.shapes import Footprint
from tabletop.throws import Die, Thrown

SAME_PLACE_MM = 3  # two readings of a die that has not moved lie this close
_NUDGE_MM = 35  # a die that is brushed or straightened goes no farther, and keeps its face
_TURN_MM = 15  # a counter that is turned to another face is put back this near
_BESIDE_MM = 25  # from a base's edge to the middle of its wound counter
_FEWEST_SLID = 3  # fewer dice than this often show the same faces again by chance
_MOSTLY = 0.7  # of the dice that left their places; chance accounts for up to half
_ONE_BY_ONE_S = 0.5  # between dice that are set down; a hand that drops several draws back from them sooner
_MOST_BATCHES, _MOST_FORMER = 8, 60


def paired(these: Sequence[Die], those: Sequence[Die], within_mm: float, any_face: bool = False) -> dict[Die, Die]:
    """Each of `these` with one of `those` nearby that shows the same. An unread face may be any."""

    def cost(one: Die, other: Die) -> float:
        alike = any_face or one.face == other.face or None in (one.face, other.face)
        return min(math.dist(one.centre, other.centre) / within_mm, 1) if alike else 1

    costs = np.array([cost(one, other) for one in these for other in those]).reshape(len(these), len(those))
    return {these[a]: those[b] for a, b in cheapest_pairs(costs, 1).items()}


def _beside_a_model(die: Die, models: Sequence[Footprint]) -> bool:
    """A scatter die counts nothing, and is meant to be thrown close to its model."""
    near = any(model.beyond_rim(np.array(die.centre)) < _BESIDE_MM for model in models)
    return near and die.face not in ("arrow", "hit")


def _pushed_aside(come: Sequence[Die], gone: Sequence[Die]) -> bool:
    """Whether the dice that came are all of those that went, or just the hits: every one from some number up."""
    now, before = (Counter(die.face for die in dice) for dice in (come, gone))
    if now == before:
        return len(come) >= _FEWEST_SLID
    # A logo or an unread face may be a hit or a miss, so only the numbers say where the line was drawn.
    numbers = [die.face for die in come if isinstance(die.face, int)]
    if len(numbers) < _FEWEST_SLID or not now <= before:
        return False
    return all(now[face] == before[face] for face in before if isinstance(face, int) and face >= min(numbers))


def _only_handled(come: Sequence[Die], gone: Sequence[Die], models: Sequence[Footprint]) -> bool:
    """Whether every die that came was set down as a counter, turned where it lay, or pushed aside with the rest."""
    if _pushed_aside(come, gone):
        return True
    turned = paired(come, gone, _TURN_MM, any_face=True)
    return all(die in turned or _beside_a_model(die, models) for die in come)


def _set_down(dice: Sequence[Die], let_go_at: Mapping[Die, float]) -> bool:
    """Whether a hand put each in its place, one at a time. A handful that is dropped may lie under the hand too."""
    if not all(die in let_go_at for die in dice):
        return False
    return bool((np.diff(sorted(let_go_at[die] for die in dice)) > _ONE_BY_ONE_S).all())


class Throws:
    """Remembers the last throw, so as to know a re-roll."""

    def __init__(self) -> None:
        self._lying: dict[Die, Die] = {}  # what is left of it: each die as it lies now, and as it was reported
        self._picked_up: list[list[Die]] = []  # the rest, in the batches that they went in
        self._former: deque[Die] = deque(maxlen=_MOST_FORMER)  # any that went lately, which may be under a book

    def explain(
        self,
        come: Sequence[Die],
        gone: Sequence[Die],
        models: Sequence[Footprint],
        let_go_at: Mapping[Die, float] | None = None,
    ) -> Thrown | None:
        """From the dice that have appeared on the table, and those that have left their places.

        `let_go_at` has the time at which a hand left each die that came out from under one."""
        if come and len(paired(come, list(self._former), SAME_PLACE_MM)) == len(come):
            come = []
        self._former += gone
        nudged = paired(come, gone, _NUDGE_MM)
        # Where many dice are picked up and thrown again, some land by chance near where their like lay.
        if len(nudged) < len(come) and len(nudged) < _MOSTLY * len(gone):
            nudged = {}
        self._lying.update({new: self._lying.pop(old) for new, old in nudged.items() if old in self._lying})
        come, gone = [die for die in come if die not in nudged], [die for die in gone if die not in nudged.values()]
        if batch := [self._lying.pop(die) for die in gone if die in self._lying]:
            self._picked_up = [*self._picked_up, batch][-_MOST_BATCHES:]
        if all(die.face is None for die in come) or _only_handled(come, gone, models):
            return None
        counters = paired(come, [die for die in gone if _beside_a_model(die, models)], _TURN_MM, any_face=True)
        dice = tuple(die for die in come if die not in counters)
        return self._thrown(dice) if dice and not _set_down(dice, let_go_at or {}) else None

    def _thrown(self, dice: tuple[Die, ...]) -> Thrown:
        again: list[Die] = []
        while self._lying and self._picked_up and len(again) < len(dice):
            again += self._picked_up.pop()
        if len(again) != len(dice):
            again, self._lying = [], {}
        self._lying, self._picked_up = self._lying | {die: die for die in dice}, []
        return Thrown(dice, tuple(again))
