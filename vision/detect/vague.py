"""Finds the bases whose rims are too vague to tell one size from the next."""

from __future__ import annotations

import numpy as np
import shapely

from tabletop.shapes import Array, Footprint
from vision import network
from vision.detect.guesses import POSSIBLE, guesses_in
from vision.detect.rim import fit_rim
from vision.detect.sizes import LARGE_MM
from vision.overhead import cells_in, cells_under

_VAGUE_MM = 0.6  # doubt in a rim. Above this, one size in five is read 2 mm out
_CRISP_MM = 0.55  # the network's mean doubt along a rim. With less it is hardly ever vague, and a slow fit is saved
_AROUND_MM = 4  # the true rim may lie this far outside the first guess at it


def _is_vague(place: Footprint, answers: Array) -> bool:
    along_its_rim = np.exp(cells_under(place.rim(24), answers[network.RIM_DOUBT])).mean() * network.CELL_PX
    return bool(along_its_rim > _CRISP_MM and fit_rim(place, [answers]).doubt_mm > _VAGUE_MM)


def vague_rims(answers: Array) -> Array:
    """The cells in and just around them."""
    guesses = (each for each in guesses_in(answers) if each.confidence > POSSIBLE and each.length <= LARGE_MM)
    places = (each.as_footprint(each.as_base()) for each in guesses)
    vague = [each.outline.buffer(_AROUND_MM) for each in places if _is_vague(each, answers)]
    return cells_in(shapely.GeometryCollection(vague), answers.shape[1:])
