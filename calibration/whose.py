"""Tells which camera took each of several pictures, by the picture of the mat that each calibration keeps."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from calibration.files import narrowed
from calibration.mat import unpacked, where_the_table_is
from calibration.rig import Rig
from calibration.table import Calibration
from calibration.turning import Tagged, turned
from tabletop.pairing import cheapest_pairs
from tabletop.shapes import Array

_WIDTH_PX = 240  # shows the mat's outline and the bolder part of its print
_LIGHT_PX = 4  # of those. Anything broader may be the light
_AROUND_MM = 15  # so that the mat's edges count, and the blacked-out room does not
_KNOCKED_PX = 6  # a stand may have been knocked this far since
_BOLD = 6  # grey levels. Terrain and models are bolder, and must not outweigh the mat
_CLEARLY_MORE_ALIKE = 0.1  # in correlation. Chance gives half of this, and a stand that has not moved three times


def _pattern(picture: Array, shows: Array) -> Array:
    grey = narrowed(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), _WIDTH_PX).astype(np.float32)
    light = cv2.GaussianBlur(grey * shows, (0, 0), _LIGHT_PX) / (cv2.GaussianBlur(shows, (0, 0), _LIGHT_PX) + 1e-6)
    return np.asarray(np.tanh((grey - light) / _BOLD) * shows)


def _likenesses(pictures: Sequence[Tagged], calibration: Calibration) -> list[float]:
    """A picture of another size is as unlike as can be."""
    size_px = calibration.camera.lens.size_px
    table = where_the_table_is(size_px[::-1], calibration.camera, calibration.size_mm, _AROUND_MM)
    shows = (narrowed(table.view(np.uint8) * np.uint8(255), _WIDTH_PX) == 255).astype(np.float32)
    mat = np.pad(_pattern(unpacked(calibration.mat, size_px), shows), _KNOCKED_PX)

    def likeness(picture: Tagged) -> float:
        if not picture.turns_that_give(size_px):
            return -np.inf
        pattern = _pattern(turned(picture.stored, calibration.turns_for(picture)), shows)
        return float(cv2.matchTemplate(mat, pattern, cv2.TM_CCORR_NORMED).max())

    return [likeness(picture) for picture in pictures]


def in_rig_order(rig: Rig, pictures: Sequence[Tagged]) -> list[int]:
    """For each camera, which of the pictures is its own. Where that is in any doubt, they are in order already."""
    as_given = [*range(len(pictures))]
    if len(pictures) < 2 or not all(calibration.mat for calibration in rig.calibrations):
        return as_given
    alike = np.array([_likenesses(pictures, calibration) for calibration in rig.calibrations])
    if not np.isfinite(alike.diagonal()).all():
        return as_given
    cameras, order = np.array([*cheapest_pairs(-alike).items()]).T
    gains = (alike[cameras, order] - alike.diagonal())[order != cameras]
    return order.tolist() if gains.size and gains.mean() > _CLEARLY_MORE_ALIKE else as_given
