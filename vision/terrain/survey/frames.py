"""Picks sharp pictures that are spread along a walk, from a film or a heap of photos."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from tabletop.shapes import Array

MOST_USED = 20  # about one for each step round a table; more only take longer
MOST_HELD = 48  # in memory, to choose from
_LONG_SIDE_PX = 1600  # about a pixel to a millimetre in the middle of the table
_GLIMPSE_PX, _THUMB_PX = 800, (32, 24)
_DARK = 20  # added to the light, so that noise in a dark picture does not pass for sharpness
_STILL = 2  # in 8-bit steps between thumbnails: the walker has paused


@dataclass(frozen=True)
class _Frame:
    picture: Array
    sharpness: float
    thumb: Array


def _within(picture: Array, long_side_px: int) -> Array:
    scale = long_side_px / max(picture.shape[:2])
    return picture if scale >= 1 else cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _judged(picture: Array) -> _Frame:
    """A shaken picture is smeared one way only, so it is as sharp as its softer direction."""
    picture = _within(picture, _LONG_SIDE_PX)
    grey = _within(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), _GLIMPSE_PX)
    bends = (cv2.norm(cv2.Sobel(grey, cv2.CV_16S, *order)) for order in ((2, 0), (0, 2)))
    thumb = cv2.resize(grey, _THUMB_PX, interpolation=cv2.INTER_AREA).astype(np.float32)
    return _Frame(picture, min(bends) / (float(thumb.mean()) + _DARK), thumb - thumb.mean())


def _sharpest(frames: Iterable[_Frame]) -> _Frame:
    return max(frames, key=lambda frame: frame.sharpness)


def _thinned(pictures: Iterable[Array]) -> list[_Frame]:
    """The sharpest of each run. Runs double in length when there are too many, so a film is never held whole."""
    held: list[_Frame] = []
    run = 1
    for count, picture in enumerate(pictures):
        if count == run * MOST_HELD:
            held, run = [_sharpest(held[at : at + 2]) for at in range(0, len(held), 2)], run * 2
        frame = _judged(picture)
        held.append(_sharpest([held.pop(), frame]) if count % run else frame)
    return held


def best_of(pictures: Iterable[Array]) -> list[Array]:
    """In the order of taking, and no larger than is of use."""
    held = _thinned(pictures)
    steps = [float(np.abs(after.thumb - before.thumb).mean()) for before, after in pairwise(held)]
    travelled = np.cumsum([0, *(step if step > _STILL else 0 for step in steps)])[: len(held)]
    stretch = travelled
    if len(np.unique(travelled)) > MOST_USED:
        stretch = np.minimum(travelled * MOST_USED // travelled[-1], MOST_USED - 1)
    return [_sharpest(held[at] for at in np.flatnonzero(stretch == each)).picture for each in np.unique(stretch)]
