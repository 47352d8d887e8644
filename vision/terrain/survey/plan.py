"""Draws what the survey found over the ground, for players to hold against the table."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from tabletop.shapes import Array, Point, in_inches
from vision.overhead import cropped
from vision.terrain.notes import PieceNote
from vision.terrain.surveyed import PLATE_MM, decks_of

# Blue, green and red, as the picture is.
_OUTLINE, _DECK, _WALL, _CROWN, _TEXT = (0, 230, 255), (255, 190, 70), (50, 50, 255), (80, 200, 60), (255, 255, 255)
_TINT = 0.45
_DIMMED = 0.7  # the ground, so that the lines stand out on any mat
_TEXT_MM = 22


def label_of(note: PieceNote) -> str:
    words = note.kind.replace("_", " ")
    if note.height > PLATE_MM:
        words += f' {in_inches(note.height):.1f}"'
    if note.floors:
        words += f", floor{'s' * (len(note.floors) > 1)} " + " ".join(f'{in_inches(z):.1f}"' for z in note.floors)
    return words


def _write(plan: Array, text: str, middle_px: Array) -> None:
    scale = cv2.getFontScaleFromHeight(cv2.FONT_HERSHEY_SIMPLEX, _TEXT_MM)
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 2)
    room = np.subtract(plan.shape[1::-1], (width + 6, 10))
    x, y = np.clip(middle_px - (width / 2, -height / 2), (6, height + 6), room).astype(int).tolist()
    plan[max(y - height - 4, 0) : y + 8, max(x - 4, 0) : x + width + 4] //= 4
    cv2.putText(plan, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, scale, _TEXT, 2, cv2.LINE_AA)


def plan_of(ground: Array, notes: Sequence[PieceNote], size_mm: Point, traced: Sequence[shapely.Polygon] = ()) -> Array:
    """Only the table, with y up, and a pixel to a millimetre. Of `traced` pieces, nothing is known but the outline."""
    plan = cv2.convertScaleAbs(cropped(ground, size_mm), alpha=_DIMMED)

    def pixels(points: Sequence[Point]) -> Array:
        return np.array([(round(x), len(plan) - 1 - round(y)) for x, y in points], np.int32)

    for note in notes:
        shapes = [(note.outline, _OUTLINE), *((crown.outline, _CROWN) for crown in note.crowns)]
        for outline, colour in [*shapes, *((deck.outline, _DECK) for deck in decks_of(note))]:
            if colour != _OUTLINE or note.height > PLATE_MM:
                cv2.addWeighted(cv2.fillPoly(plan.copy(), [pixels(outline)], colour), _TINT, plan, 1 - _TINT, 0, plan)
            cv2.polylines(plan, [pixels(outline)], True, colour, 3, cv2.LINE_AA)
        cv2.polylines(plan, [pixels(wall.ends) for wall in note.walls], False, _WALL, 8, cv2.LINE_AA)
    cv2.polylines(plan, [pixels(shape.exterior.coords) for shape in traced], True, _TEXT, 2, cv2.LINE_AA)
    labels = [(shapely.Polygon(note.outline), label_of(note)) for note in notes]
    for shape, label in [*labels, *((shape, "not measured") for shape in traced)]:
        _write(plan, label, pixels([(shape.centroid.x, shape.bounds[1] - _TEXT_MM)])[0])
    return plan
