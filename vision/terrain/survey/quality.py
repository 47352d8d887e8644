"""Says whether a walk is good enough to use, and what it left in doubt."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import shapely

from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point
from vision.terrain.notes import PieceNote
from vision.terrain.pieces import UNNAMED
from vision.terrain.survey.views import View

_FEWEST_PAIRS = 4  # one for each side
_WIDEST_GAP = math.radians(200)  # of the way round with no picture; a table against a wall leaves about 180
_UNSEEN_SIDE = math.radians(170)  # a wider gap round a piece may hide a floor behind its wall
_WORTH_SAYING = 0.25  # of the pictures, that could not be used
_HOW = "Walk slowly all the way round, with the phone at chest height, tipped down at the middle of the table."

Pairs = Sequence[tuple[View, View]]


class PoorWalkError(BadInputError):
    pass


def _widest_gap(views: Sequence[View], middle: Array) -> float:
    bearings = np.sort([math.atan2(*(view.eye[:2] - middle)) for view in views])
    return float(np.diff(bearings, append=bearings[0] + math.tau).max())


def check_walk(taken: int, placed: Sequence[View], pairs: Pairs, size_mm: Point) -> None:
    if taken <= _FEWEST_PAIRS:
        raise PoorWalkError(f"The walk has too few different pictures: {taken}, where 12 or more are best. {_HOW}")
    if len(placed) <= _FEWEST_PAIRS:
        raise PoorWalkError(
            f"Only {len(placed)} of the walk's {taken} pictures could be matched to this table. "
            f"They may be blurred or dark, or the terrain may have been moved since its photo. {_HOW}"
        )
    if _widest_gap(placed, np.divide(size_mm, 2)) > _WIDEST_GAP:
        raise PoorWalkError(f"The walk's usable pictures go less than half of the way round the table. {_HOW}")
    if len(pairs) < _FEWEST_PAIRS:
        raise PoorWalkError("The walk's pictures are too far apart. Take one at every step, 12 or more in all.")


def is_seen_all_round(region: shapely.Polygon, pairs: Pairs) -> bool:
    middle = np.array(region.centroid.coords)
    seeing = [view for pair in pairs if all(view.camera.shows(middle)[0] for view in pair) for view in pair]
    return len(seeing) > 2 and _widest_gap(seeing, middle[0]) < _UNSEEN_SIDE


def doubts_about(taken: int, placed: Sequence[View], notes: Sequence[PieceNote], has_bare_mat: bool) -> list[str]:
    doubts = []
    if (lost := taken - len(placed)) > _WORTH_SAYING * taken:
        doubts.append(f"{lost} of the walk's {taken} pictures could not be used, as they are blurred or off the table.")
    if partial := sum(note.partial for note in notes):
        doubts.append(f"{partial} of the pieces showed from one side only. Check their floors and walls.")
    if flat := sum(note.kind == UNNAMED for note in notes):
        doubts.append(f"Nothing stands on {flat} of the pieces, so only you can say what they are.")
    if not has_bare_mat:
        doubts.append("With no picture of the bare mat, a thin plate may be missed. Check the outlines.")
    return doubts
