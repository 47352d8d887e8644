"""Knows pieces again in a new layout: by their measured shape after a walk, or by their silhouettes without one."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from vision.terrain.fitting import Fit, Sight, fits_at, is_alike, likeness
from vision.terrain.notes import PieceNote
from vision.terrain.survey.steps import Progress
from vision.terrain.surveyed import moved, turned_to_fit

_AREA_RANGE = (0.5, 1.25)  # a piece's, over that of the ground that it seems to cover, which its lean adds to
_RECOGNISED = 0.85  # in overlap
_CLEARLY_BEST = 0.015  # over any fit that would put a floor or a wall elsewhere
_MOST_TRIED = 8  # for each place


def as_known(new: PieceNote, known: Sequence[PieceNote]) -> PieceNote | None:
    """With the kind and heights that players gave the piece of this shape, if there was one."""
    middle = shapely.Polygon(new.outline).centroid.coords[0]
    area = shapely.Polygon(new.outline).area
    as_large = (old for old in known if _AREA_RANGE[0] < shapely.Polygon(old.outline).area / area < _AREA_RANGE[1])
    laid = [moved(old, middle, turn) for old in as_large for turn in turned_to_fit(old, new)]
    old = max((each for each in laid if is_alike(each, new)), key=lambda each: likeness(each, new), default=None)
    if not old:
        return None
    if new.partial and not old.partial:
        return old
    return new.model_copy(update={"kind": old.kind, "height": old.height, "floors": old.floors})


def _on_sight(place: shapely.Polygon, sights: Sequence[Sight], known: Sequence[PieceNote]) -> Fit | None:
    ratios = [shapely.Polygon(note.outline).area / place.area for note in known]
    likely = [n for n in np.argsort(np.abs(np.log(ratios))) if _AREA_RANGE[0] < ratios[n] < _AREA_RANGE[1]]
    fits = [fit for n in likely[:_MOST_TRIED] for fit in fits_at(known[n], place, sights)]
    best = max(fits, key=lambda fit: fit.overlap, default=None)
    if not best or best.overlap < _RECOGNISED:
        return None
    rivals = (fit for fit in fits if fit.overlap > best.overlap - _CLEARLY_BEST)
    return best if all(is_alike(rival.note, best.note) for rival in rivals) else None


def known_on_sight(
    places: Sequence[shapely.Polygon], sights: Sequence[Sight], known: Sequence[PieceNote], progress: Progress
) -> list[PieceNote]:
    """A set of terrain often has several of one piece, so each may be found more than once."""
    whole, found = [note for note in known if not note.partial], []
    for index, place in enumerate(places):
        others = [other for other in places if other is not place]
        if fit := _on_sight(place, [sight.but_for(others) for sight in sights], whole):
            found.append(fit.note)
        progress((index + 1) / len(places))
    return found
