"""Finds what is alive in a picture, by others that were taken seconds apart. Nobody holds as still as terrain does.

It goes by fine detail alone, so the colour of a shirt does not matter, and nor do exposure, flicker or soft shadows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from calibration.files import narrowed
from calibration.mat import blurred
from tabletop.shapes import Array

_WIDTH_PX = 1280  # at which a head that sways by a millimetre moves about a pixel
_BLACK_LEVEL = 25  # keeps the noise in dark parts from swamping the logs
_FINE_PX, _COARSE_PX = 1.2, 3  # detail lies between these blurs: finer is noise or focus, and coarser is the light
_DETAIL_AS_BYTES = 800  # so that a bold edge just fills one
_CELL_PX, _PATCH_CELLS = 4, 3
_UNEXPLAINED = 0.05  # of a patch's detail, if it has moved. Half a pixel leaves about this much
_OVER_NOISE = 6  # times what is usually unexplained
_LEAST_NOISE = 0.1  # in grey levels, squared. A video stream repeats most of a picture exactly, and refreshes the rest
_FAINTEST = 0.006  # in logs. Fainter detail may be a shadow's edge, or lost and found by compression
_MOST_MARKS, _FEWEST_MARKS, _WEAKEST_MARK = 400, 8, 0.002  # the last is of the strongest
_MARKS_APART_PX = 48  # so that a patterned shirt has no more say than the room
_IN_PLACE_PX = 0.25
_SPREAD = 0.3  # of the picture. Marks that move together and span less are a person, and not a shaken camera
_GAPS_CELLS = 15  # a plain cheek or shirt shows no movement, so what stirs this near together is one thing
_FEWEST_CELLS = 40  # a lamp that flickers on a model stirs fewer, and so does a fingertip
_HEAD_CELLS = 20  # is blurred around what stirs, since only one side of a head may show against the mat
_FRINGE_CELLS = 8  # in its place, where the rest is to be measured by


class Glance:
    """What is kept of a picture, to tell whether anything has stirred."""

    def __init__(self, picture: Array) -> None:
        self.grey = narrowed(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), _WIDTH_PX)
        light = cv2.log(self.grey + np.float32(_BLACK_LEVEL))
        self.detail = cv2.GaussianBlur(light, (0, 0), _FINE_PX) - cv2.GaussianBlur(light, (0, 0), _COARSE_PX)
        self.in_bytes = np.clip(self.detail * _DETAIL_AS_BYTES + 128, 0, 255).astype(np.uint8)

    @cached_property
    def marks(self) -> Array:
        found = cv2.goodFeaturesToTrack(self.in_bytes, _MOST_MARKS, _WEAKEST_MARK, _MARKS_APART_PX)
        return np.empty((0, 1, 2), np.float32) if found is None else found


def _lined_up(other: Glance, glance: Glance) -> Array:
    """The other's detail, with any shake of the camera taken out."""
    marks, size_px = glance.marks, glance.grey.shape[::-1]
    if len(marks) < _FEWEST_MARKS:
        return other.detail
    found = cv2.calcOpticalFlowPyrLK(glance.in_bytes, other.in_bytes, marks, marks.copy(), maxLevel=2)[0]
    shake, agree = cv2.findHomography(marks, found, cv2.RANSAC, _IN_PLACE_PX)
    if shake is None or cv2.contourArea(cv2.convexHull(marks[agree.ravel() > 0])) < _SPREAD * glance.grey.size:
        return other.detail
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(other.detail, shake, size_px, glance.detail.copy(), flags, cv2.BORDER_TRANSPARENT)


def _by_patch(values: Array) -> Array:
    cells = cv2.resize(values, None, fx=1 / _CELL_PX, fy=1 / _CELL_PX, interpolation=cv2.INTER_AREA)
    return cv2.blur(cells, (_PATCH_CELLS, _PATCH_CELLS))


def _moved(glance: Glance, other: Glance) -> Array:
    """The cells in which the bolder picture's detail is not just the other's, made stronger."""
    ours, theirs = glance.detail, _lined_up(other, glance)
    strengths, shared = (_by_patch(ours * ours), _by_patch(theirs * theirs)), _by_patch(ours * theirs)
    bolder, fainter = np.maximum(*strengths), np.minimum(*strengths)
    unexplained = bolder - np.maximum(shared, 0) ** 2 / (fainter + 1e-9)
    darkness = (_by_patch(glance.grey) + np.float32(_BLACK_LEVEL)) ** -2  # by which logs magnify the noise
    noise = max(np.median(unexplained / darkness), _LEAST_NOISE) * darkness
    return np.asarray(unexplained > _UNEXPLAINED * bolder + _OVER_NOISE * noise + _FAINTEST**2)


def _grown(cells: Array, by_cells: int) -> Array:
    return cv2.dilate(cells.astype(np.uint8), np.ones((2 * by_cells + 1,) * 2, np.uint8))


def _without_specks(cells: Array) -> Array:
    _, thing = cv2.connectedComponents(_grown(cells, _GAPS_CELLS // 2))
    things, kept = thing[cells].astype(int), np.zeros_like(cells)
    kept[cells] = np.bincount(things)[things] >= _FEWEST_CELLS
    return kept


@dataclass(frozen=True)
class Stirring:
    """The cells of a picture in which something has moved. A `part` of that picture is a mask of any size."""

    cells: Array

    @classmethod
    def between(cls, glance: Glance, others: Sequence[Glance]) -> Stirring:
        cells = np.zeros(_by_patch(glance.grey).shape, bool)
        for other in others:
            cells |= _without_specks(_moved(glance, other))
        return cls(cells)

    def reaches(self, part: Array) -> bool:
        return bool(_without_specks(self.within(part).cells).any())

    def _cells_of(self, part: Array) -> Array:
        return cv2.resize(part.view(np.uint8), self.cells.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0

    def _things(self) -> list[Array]:
        count, thing = cv2.connectedComponents(_grown(self.cells, _GAPS_CELLS // 2))
        return [self.cells & (thing == number) for number in range(1, count)]

    def within(self, part: Array) -> Stirring:
        return Stirring(self.cells & self._cells_of(part))

    def coming_from(self, part: Array, broader_than: float) -> Stirring:
        """Only the things that come near it, and are broader than that share of the picture's width."""
        near, kept = _grown(self._cells_of(part), _GAPS_CELLS // 2) > 0, np.zeros_like(self.cells)
        for thing in self._things():
            if near[thing].any() and min(cv2.minAreaRect(np.argwhere(thing))[1]) > broader_than * thing.shape[1]:
                kept |= thing
        return Stirring(kept)

    def around(self, shape: tuple[int, ...], closely: bool = False) -> Array:
        """A mask of each thing whole, though only its outline may have been seen to move."""
        whole = np.zeros(self.cells.shape, np.uint8)
        for thing in self._things():
            cv2.fillConvexPoly(whole, cv2.convexHull(np.argwhere(thing)[:, ::-1]), (1,))
        whole = _grown(whole, _FRINGE_CELLS if closely else _HEAD_CELLS)
        return cv2.resize(whole, shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0

    def blurred_in(self, picture: Array, but_for: Array | None = None) -> Array:
        if not self.cells.any():
            return picture
        hidden = self.around(picture.shape) if but_for is None else self.around(picture.shape, closely=True) & ~but_for
        return cv2.copyTo(blurred(picture, picture.shape[1]), hidden.view(np.uint8), picture.copy())
