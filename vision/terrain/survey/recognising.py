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

_RECOGNISED = 0.88  # in overlap; a stranger of much the same size comes to less
_DARK = 30  # added to each colour, so that black paint has no hue
_SAME_LIGHTNESS, _SAME_HUE = 0.5, 0.25  # in log ratios
_MOST_TRIED = 8  # for each place: those nearest in size, since each takes a tenth of a second


def paint_in(ground: Array, grid: Grid, place: shapely.Polygon) -> tuple[int, int, int]:
    blue, green, red = np.rint(cv2.mean(ground, grid.filled(place).astype(np.uint8))[:3]).astype(int).tolist()
    return blue, green, red


def painted_like(paint: tuple[int, int, int] | None, known: Sequence[PieceNote]) -> list[PieceNote]:
    """It was another evening, so lightness may differ far more than hue."""

    def is_like(other: tuple[int, int, int] | None) -> bool:
        if not (paint and other):
            return True
        change = np.log(np.add(paint, _DARK) / np.add(other, _DARK))
        return bool(abs(change.mean()) < _SAME_LIGHTNESS and np.ptp(change) < _SAME_HUE)

    return [note for note in known if is_like(note.paint)]


def as_known(new: PieceNote, known: Sequence[PieceNote]) -> PieceNote | None:
    """With the kind and heights that players gave the piece of this shape, if there was one."""
    place = shapely.Polygon(new.outline)
    as_large = (old for old in painted_like(new.paint, known) if could_stand_on(old, place))
    laid = [moved(old, place.centroid.coords[0], turn) for old in as_large for turn in turned_to_fit(old, new)]
    old = max((each for each in laid if is_alike(each, new)), key=lambda each: likeness(each, new), default=None)
    if not old or (new.partial and not old.partial):
        return old
    return new.model_copy(update={"kind": old.kind, "height": old.height, "floors": old.floors})


def _on_sight(place: shapely.Polygon, sights: Sequence[Sight], known: Sequence[PieceNote]) -> Fit | None:
    likely = [note for note in known if could_stand_on(note, place)]
    likely.sort(key=lambda note: abs(shapely.Polygon(note.outline).area - place.area))
    fits = [fit for note in likely[:_MOST_TRIED] for fit in fits_at(note, place, sights)]
    best = max(fits, key=lambda fit: fit.overlap, default=None)
    return best if best and best.overlap > _RECOGNISED and is_clear(best, fits) else None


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
        alike = painted_like(paint_in(ground, sights[0].grid, place), whole)
        if alike and (fit := _on_sight(place, [sight.but_for(others) for sight in sights], alike)):
            found.append(fit.note)
        progress((index + 1) / len(places))
    return found
