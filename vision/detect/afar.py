"""Reads the picture again at smaller sizes, wherever a base may be too large for the network's view."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

import shapely

from tabletop.shapes import Array, Base
from vision.detect.guesses import CLEAR, Guess, guesses_in
from vision.detect.reading import FAR, MIDWAY, Reading
from vision.detect.sizes import LARGE_MM, MOST_MISFIT
from vision.overhead import cells_in, grown

_BROAD_MM = 40  # a model that covers less than this across is on no large base
_WIDTHS_MM = (55, 140)  # from afar, a monster's end looks broader than the first. Over the second, only half size fits
_WORTH_A_LOOK = 0.3  # confidence
_ABOUT_AN_END_MM = 50  # the rest of that base reaches about this far beyond the part that was taken for it


def _needs_a_closer_look(guess: Guess, fielded: Collection[Base]) -> bool:
    """In a game a ruling must be quick, so a clear guess that fits just one of the armies' bases is left at that."""
    if guess.confidence > CLEAR and sum(guess.misfit(base) < MOST_MISFIT for base in set(fielded)) == 1:
        return False
    return _WIDTHS_MM[0] < guess.width < _WIDTHS_MM[1] and guess.confidence > _WORTH_A_LOOK and not guess.as_base().hull


def from_afar(
    near: Reading, bases: Sequence[Base], read: Callable[[Array, float], Reading], fielded: Collection[Base] = ()
) -> list[Reading]:
    """`read` takes the cells that are wanted, and the scale."""
    large = [base for base in bases if base.length > LARGE_MM]
    broad = grown(grown(near.covered & ~near.arms(but_for=near.covered), -_BROAD_MM / 2), _BROAD_MM)
    if not (large and broad.any()):
        return []
    far = read(broad, FAR)
    ends = [
        shapely.Point(guess.centre).buffer(guess.width / 2 + _ABOUT_AN_END_MM, 4)
        for guess in guesses_in(far.answers)
        if _needs_a_closer_look(guess, fielded)
    ]
    if not ends or all(base.hull for base in large):
        return [far]
    return [read(broad & cells_in(shapely.union_all(ends), broad.shape), MIDWAY), far]
