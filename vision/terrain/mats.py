"""Finds objective mats that came with the models, and so are in no reference, and what stands on their markers."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np
import shapely

from tabletop.shapes import Array
from vision import network
from vision.detect.reading import Reading
from vision.overhead import MARGIN, cells_in, grown
from vision.terrain.pieces import MAT_ACROSS_MM, as_disc, shapes_in

_SQUARE_IN_A_DISC = 0.6  # the side of a square that fits well within a disc, as a share of its width
_MOST_MODELS = 0.6  # of a disc. With more under bases, it is a base itself
_BY_THE_MARKER_MM = 40  # from a mat's middle, to the centre of a base that overlaps the marker
_PLAINLY_A_BASE = 1  # log odds. Mottled print, which the bare copy lacks, gets less
_TO_ITS_RIM_MM = 20
_RINGS_A_MM, _SPOKES = 2, 120
_FRINGE_MM = 2  # a mat's edge is blurred this far beyond its outline


def discs_in(reading: Reading, models: Array) -> list[shapely.Polygon]:
    """The patches of cover that have the size and shape of a mat. `models` are the cells that bases explain."""
    middles = grown(reading.covered, -MAT_ACROSS_MM[0] * _SQUARE_IN_A_DISC / 2)
    if not middles.any():
        return []
    patches = (
        each for each in shapes_in(reading.answers[network.COVER]) if middles[cells_in(each, models.shape)].any()
    )
    return [
        disc
        for disc in filter(None, map(as_disc, patches))
        if models[cells_in(disc, models.shape)].mean() < _MOST_MODELS
    ]


def _with_mat(reference: Array, picture: Array, disc: shapely.Polygon) -> Array:
    """Models hide the lesser part of each ring of a mat, so each is painted in its median colour."""
    centre, radius = np.add(disc.centroid.coords[0], MARGIN).tolist(), math.sqrt(disc.area / math.pi) + _FRINGE_MM
    unrolled = cv2.warpPolar(picture, (round(radius * _RINGS_A_MM), _SPOKES), centre, radius, cv2.INTER_LINEAR)
    colours, laid = np.median(unrolled, axis=0), reference.copy()
    span = np.arange(-radius, radius + 1)
    rows, columns = np.meshgrid(
        *((at + span).astype(int).clip(0, side - 1) for at, side in zip(centre[::-1], laid.shape[:2], strict=True))
    )
    ring = np.rint(np.hypot(columns - centre[0], rows - centre[1]) * _RINGS_A_MM).astype(int)
    on_it = ring < len(colours)
    laid[rows[on_it], columns[on_it]] = colours[ring[on_it]]
    return laid


def with_markers_known(
    reading: Reading,
    mats: Sequence[shapely.Polygon],
    picture: Array,
    reference: Array,
    read: Callable[[Array, Array, Array], Reading],
) -> Reading:
    """A marker's rim is so crisp that it drowns a base on top of it. So each is read again, beside a bare copy.

    The rest of a mat is left as it was read, since its print may be nothing like rings."""
    answers = reading.answers
    for disc in mats:
        wanted = cells_in(disc.centroid.buffer(_BY_THE_MARKER_MM), reading.covered.shape) & reading.covered
        if wanted.any():
            again = read(picture, _with_mat(reference, picture, disc), wanted).answers
            again[network.MASKS] = answers[network.MASKS]
            plain = wanted & (again[network.CENTRE] > _PLAINLY_A_BASE)
            # Elsewhere the first reading stands, and a bare marker stays the token that it is.
            answers = np.where(wanted & grown(plain, _TO_ITS_RIM_MM), again, answers)
    return Reading(answers)
