"""Playing by intent: what both players have agreed of two units, whatever the camera measures."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tabletop.shapes import Footprint, Point, inches

_UNMOVED = inches(0.3)  # a smaller shift may be a sleeve or a jogged table
JUST_OVER = inches(0.001)  # enough for a rule that says "more than", and too little for a tape to show


def is_among(place: Footprint, places: tuple[Point, ...]) -> bool:
    """Whether a model stands at one of those places. Ids will not do, since the camera may swap squadmates."""
    return any(math.dist(place.centre, each) <= _UNMOVED for each in places)


@dataclass(frozen=True)
class Accord:
    """Said of a unit by its player: it is `over` that far from an enemy unit, or with None, out of its sight."""

    other: int
    over: float | None
    places: tuple[Point, ...]  # of its models, as it was said
    other_places: tuple[Point, ...]
    is_agreed: bool = False  # by the other player. Until then it counts for nothing

    def turned_round(self, unit: int) -> Accord:
        """The same distance, as the other unit has it."""
        return Accord(unit, self.over, self.other_places, self.places, self.is_agreed)
