"""Sums up a model's colours, to tell it from others on the same base."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.sampling import sampled
from tabletop.shapes import Array, Footprint
from tabletop.tracks import Paint
from vision.overhead import MARGIN, cells_under

_BESIDE_MM = (12, 22, 32)  # far enough out that the model's own shadow is the lesser part
_FEWEST_BARE = 12  # points, for a median to be trusted
_RINGS = np.sqrt(
    np.linspace(0.03, 0.85, 8)
)  # shares of the way to the rim, which part equal areas and stop short of it
_BLACK_LEVEL = 4  # keeps the noise in dark ground from swamping a ratio
_WAIST, _HIGHEST_WAIST_MM = (
    0.25,
    8,
)  # of its base's width: paint is sampled where the figure leans, at about this height
_LAB_WEIGHTS = (0.5, 1.5, 1.5)  # light changes lightness more than hue
_SHADES = (12, 50, 88)  # percentiles, clear of the glints and the deepest shadows


def spread_over(footprint: Footprint) -> Array:
    """Points that cover a footprint evenly."""
    shares = _RINGS[:, None, None]
    return np.asarray((footprint.rim(24) - footprint.centre) * shares + footprint.centre).reshape(-1, 2)


def points_around(footprint: Footprint, gaps_mm: Sequence[float]) -> Array:
    """Rings of points, at about these distances beyond its rim."""
    outward = footprint.rim(24) - footprint.centre
    return np.vstack([footprint.centre + outward * (1 + gap / footprint.base.reach) for gap in gaps_mm])


def light_around(seen: Footprint, picture: Array, reference: Array, covered: Array) -> Array:
    """How much brighter each colour is than in the reference, on the bare ground beside a base."""
    beside = points_around(seen, _BESIDE_MM)
    bare = beside[~cells_under(beside, covered)]
    if len(bare) < _FEWEST_BARE:
        return np.ones(3)
    now, before = (sampled(each, bare[None] + MARGIN)[0] + np.float32(_BLACK_LEVEL) for each in (picture, reference))
    return np.asarray(np.median(now / before, axis=0))


def paint_of(footprint: Footprint, picture: Array, camera: Camera, light: Array | float = 1) -> Paint:
    """Dark, middling and light values of each Lab channel, which change little as a model turns."""
    points = (
        camera.leant(spread_over(footprint), footprint.z + min(footprint.base.width * _WAIST, _HIGHEST_WAIST_MM))
        + MARGIN
    )
    colours = np.clip(sampled(picture, points[None]) / light, 0, 255).astype(np.uint8)
    lab = cv2.cvtColor(colours, cv2.COLOR_BGR2Lab)[0] * _LAB_WEIGHTS
    return tuple(np.percentile(lab, _SHADES, axis=0).round().astype(int).ravel().tolist())
