"""From above, a helmet between two shoulder pads looks like a three. The base under it gives it away."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from tabletop.shapes import Array
from tabletop.throws import Die
from vision.overhead import cells_in
from vision.scanner import Scanner

_AROUND_MM = 50  # from any part of a model to the far edge of its base
_PLAINLY_A_BASE = 0.98  # confidence; a die or two are now and then taken for a base, but less surely


def apart_from_models(dice: Sequence[Die], scanner: Scanner, picture: Array) -> list[Die]:
    around = shapely.MultiPoint([die.centre for die in dice]).buffer(_AROUND_MM)
    found = scanner.scan(picture, cells_in(around, scanner.overhead.on_table.shape)).found if dice else []
    bases = [each.footprint for each in found if each.confidence > _PLAINLY_A_BASE and not each.flat]
    return [die for die in dice if all(base.base.hull or base.beyond_rim(np.array(die.centre)) > 0 for base in bases)]
