"""Finds what is alive in a picture, by others that were taken seconds apart. Nobody holds as still as terrain does.

It goes by fine detail alone, so the colour of a shirt does not matter, and nor do exposure, flicker or soft shadows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from calibration.files import narrowed
from tabletop.shapes import Array

_WIDTH_PX = 1280  # at which a head that sways by a millimetre moves about a pixel
_BLACK_LEVEL = 25  # keeps the noise in dark parts from swamping the logs
_FINE_PX, _COARSE_PX = 1.2, 3  # detail lies between these blurs: finer is noise or focus, and coarser is the light
_CELL_PX, _PATCH_CELLS = 4, 3
_UNEXPLAINED = 0.05  # of a patch's detail, if it has moved. Half a pixel leaves about this much
_OVER_NOISE = 6  # times what is usually unexplained
_FAINTEST = 0.006  # in logs. Fainter detail may be a shadow's edge, or lost and found by compression
_MARKS, _MARKS_APART_PX = 400, 48
_IN_PLACE_PX = 0.25
_STEADY = 0.4  # of the marks are in place if the camera has not shaken, whoever is in the picture
_GAPS_CELLS = 25  # a plain cheek or shirt shows no movement, so what stirs this near together is one thing
_SMALLEST_CELLS = 12  # across. A lamp that flickers on a model is smaller, and so is a fingertip


class Glance:
    """What is kept of a picture, to tell whether anything has stirred."""

    def __init__(self, picture: Array) -> None:
        self.size_px = picture.shape[1::-1]
        self.grey = narrowed(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), _WIDTH_PX)

    @cached_property
    def detail(self) -> Array:
        light = cv2.log(self.grey + np.float32(_BLACK_LEVEL))
        return cv2.GaussianBlur(light, (0, 0), _FINE_PX) - cv2.GaussianBlur(light, (0, 0), _COARSE_PX)


def _for_tracking(glance: Glance) -> Array:
    return cv2.convertScaleAbs(np.clip(glance.detail * 800 + 128, 0, 255))


def _lined_up(other: Glance, glance: Glance) -> Array:
    """The other's detail, with any shake of the camera taken out."""
    ours, theirs = _for_tracking(glance), _for_tracking(other)
    marks = cv2.goodFeaturesToTrack(ours, _MARKS, 0.002, _MARKS_APART_PX)
    if marks is None or len(marks) < 8:
        return other.detail
    found = cv2.calcOpticalFlowPyrLK(ours, theirs, marks, marks.copy(), maxLevel=2)[0]
    if np.mean(np.linalg.norm(found - marks, axis=2) < _IN_PLACE_PX / 2) > _STEADY:
        return other.detail
    shake = cv2.findHomography(marks, found, cv2.RANSAC, _IN_PLACE_PX)[0]
    if shake is None:
        return other.detail
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(other.detail, shake, ours.shape[::-1], glance.detail.copy(), flags, cv2.BORDER_TRANSPARENT)


def _by_patch(values: Array) -> Array:
    cells = cv2.resize(values, None, fx=1 / _CELL_PX, fy=1 / _CELL_PX, interpolation=cv2.INTER_AREA)
    return cv2.blur(cells, (_PATCH_CELLS, _PATCH_CELLS))


def _moved(glance: Glance, other: Glance) -> Array:
    ours, theirs = glance.detail, _lined_up(other, glance)
    a, b, shared = _by_patch(ours * ours), _by_patch(theirs * theirs), _by_patch(ours * theirs)
    more, less = np.maximum(a, b), np.minimum(a, b)
    unexplained = more - np.maximum(shared, 0) ** 2 / (less + 1e-9)
    darkness = (_by_patch(glance.grey) + np.float32(_BLACK_LEVEL)) ** -2  # by which logs magnify the noise
    noise = np.median(unexplained / darkness) * darkness
    return np.asarray(unexplained > _UNEXPLAINED * more + _OVER_NOISE * noise + _FAINTEST**2)
