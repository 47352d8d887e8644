"""Knows pieces again in a new layout: by their measured shape after a walk, or by their silhouettes without one."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from tabletop.shapes import Array
from vision.terrain.fitting import Fit, Sight, could_stand_on, fits_at, is_alike, is_clear, likeness
from vision.terrain.grid import Grid
from vision.terrain.notes import PieceNote
from vision.terrain.survey.steps import Progress
from vision.terrain.surveyed import moved, turned_to_fit

Paint = tuple[int, int, int]

_RECOGNISED = 0.85  # in overlap, less the cost of its paint; a stranger of much the same size comes to less
_BY_ONE_CAMERA = 0.05  # more is asked of one view, in which many shapes look alike
_WITH_WALLS = 0.05  # and of a ruin, since its plate is often a standard size and a wrong wall would give wrong rulings
_SAME_SET = 1 / 3  # of the pieces: fewer than this are chance likenesses in another set of terrain
_DARK = 30  # added to each colour, so that black paint has no hue
_SAME_LIGHTNESS, _SAME_HUE = 0.3, 0.1  # in log ratios: it was another evening, so lightness differs more than hue
# In overlap, for each log ratio beyond those. It is small, as a stand sees other sides of a piece than the walk did.
_PAINT_COST = 0.3
_OTHER_PAINT = 0.05  # that cost between two walks, which see a piece alike
_MOST_TRIED = 8  # for each place: those nearest in size, since each takes a tenth of a second


def paint_in(ground: Array, grid: Grid, place: shapely.Polygon) -> Paint:
    blue, green, red = np.rint(cv2.mean(ground, grid.filled(place).astype(np.uint8))[:3]).astype(int).tolist()
    return blue, green, red


def _paint_cost(one: Paint | None, other: Paint | None) -> float:
    if not (one and other):
        return 0
    change = np.log(np.add(one, _DARK) / np.add(other, _DARK))
    return float(_PAINT_COST * (max(abs(change.mean()) - _SAME_LIGHTNESS, 0) + max(np.ptp(change) - _SAME_HUE, 0)))


def as_known(new: PieceNote, known: Sequence[PieceNote]) -> PieceNote | None:
    """With the kind and heights that players gave the piece of this shape, if there was one."""
    place = shapely.Polygon(new.outline)
    as_large = (old for old in known if could_stand_on(old, place) and _paint_cost(old.paint, new.paint) < _OTHER_PAINT)
    laid = [moved(old, place.centroid.coords[0], turn) for old in as_large for turn in turned_to_fit(old, new)]
    old = max((each for each in laid if is_alike(each, new)), key=lambda each: likeness(each, new), default=None)
    if not old or (new.partial and not old.partial):
        return old
    return new.model_copy(update={"kind": old.kind, "height": old.height, "floors": old.floors})


def _on_sight(place: shapely.Polygon, paint: Paint, sights: Sequence[Sight], known: Sequence[PieceNote]) -> Fit | None:
    likely = [n for n in known if could_stand_on(n, place) and _paint_cost(n.paint, paint) < 1 - _RECOGNISED]
    likely.sort(key=lambda note: abs(shapely.Polygon(note.outline).area - place.area))
    fits = [fit for note in likely[:_MOST_TRIED] for fit in fits_at(note, place, sights)]
    fits = [Fit(fit.note, fit.overlap - _paint_cost(fit.note.paint, paint)) for fit in fits]
    best = max(fits, key=lambda fit: fit.overlap, default=None)
    if not best or not is_clear(best, fits):
        return None
    needed = _RECOGNISED + (0 if sights[1:] else _BY_ONE_CAMERA) + (_WITH_WALLS if best.note.walls else 0)
    return best if best.overlap > needed else None


def known_on_sight(
    places: Sequence[shapely.Polygon],
    sights: Sequence[Sight],
    ground: Array,
    known: Sequence[PieceNote],
    progress: Progress,
) -> list[PieceNote]:
    """A set of terrain often has several of one piece, so each may be found more than once."""
    whole, found = [note for note in known if not note.partial], []
    for index, place in enumerate(places):
        others = [other for other in places if other is not place]
        paint = paint_in(ground, sights[0].grid, place)
        if whole and (fit := _on_sight(place, paint, [sight.but_for(others) for sight in sights], whole)):
            found.append(fit.note)
        progress((index + 1) / len(places))
    return found if len(found) >= _SAME_SET * len(places) else []
