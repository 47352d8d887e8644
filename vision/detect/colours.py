"""Compares the colours of would-be models. An army is painted alike, so its plain models show how the rest look."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter

from calibration.camera import Camera
from calibration.sampling import sampled
from tabletop.shapes import Array, Footprint
from vision.detect.paint import points_around, spread_over
from vision.overhead import MARGIN

_HEIGHTS_MM = (3, 9, 15)  # at which a model is sampled, so as to follow its figure as that leans
_AROUND_MM = (4, 9, 14, 20, 26, 32)  # from its rim, where the ground is sampled
_DARK = 12  # added to the light, so that noise in black paint has no hue
# Colours are counted by two hues and a lightness, all in logs. Lightness is the coarsest, since shadows change it.
_AXES = np.array([(0, -1, 1), (-1, 1, 0), (1 / 3, 1 / 3, 1 / 3)]).T
_LEAST, _MOST, _BINS = np.array([-1.2, -1.2, 2.8]), np.array([1.2, 1.2, 5.6]), (20, 20, 6)
_BLUR_BINS = 0.55  # so that a colour on the edge of a bin counts on both sides
_GROUND_COUNTS = 2  # times: a colour that is as common round a model as on it is mostly the ground's


def bins_of(pixels: Array) -> Array:
    """The number of each one's colour."""
    colours = np.log(pixels + np.float32(_DARK)) @ _AXES
    along = ((colours - _LEAST) / (_MOST - _LEAST) * _BINS).astype(int)
    return np.asarray(np.ravel_multi_index(tuple(np.moveaxis(along, -1, 0)), _BINS, mode="clip"))


def shares_of(bins: Array) -> Array:
    """For each row, the share of it that has each colour."""
    counts = np.array([np.bincount(row, minlength=np.prod(_BINS)) for row in bins], np.float32).reshape(-1, *_BINS)
    blurred = gaussian_filter(counts, _BLUR_BINS, radius=1, axes=(1, 2, 3))
    return np.asarray(blurred.reshape(len(bins), -1) / bins.shape[1])


def shares_at(picture: Array, points: Array) -> Array:
    """Likewise for rows of points on the table."""
    return shares_of(bins_of(sampled(picture, points + MARGIN)))


def _on_models(seen: Sequence[Footprint], camera: Camera) -> Array:
    points = np.vstack([spread_over(each) for each in seen])
    return np.hstack([camera.leant(points, height).reshape(len(seen), -1, 2) for height in _HEIGHTS_MM])


def likeness(these: Sequence[Footprint], models: Sequence[Footprint], picture: Array, camera: Camera) -> Array:
    """From 0 to 1, for each of these and each model: how far they share colours that the ground round it lacks.

    All are as they show on the table plane. A base that is painted like its wood is told from a bush by its figure."""
    own, theirs = (shares_at(picture, _on_models(each, camera)) for each in (these, models))
    ground = shares_at(picture, np.array([points_around(each, _AROUND_MM) for each in these]))
    distinct = np.divide(own**2, own + _GROUND_COUNTS * ground, out=np.zeros_like(own), where=own > 0)
    return np.asarray(np.sqrt(distinct) @ np.sqrt(theirs).T)
