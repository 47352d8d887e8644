"""Compares what two cameras see of one mat: its print."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.sampling import sampled
from calibration.standing import Standing
from tabletop.shapes import Array, Point

_LENGTH_PX = 1000  # of a flattened mat: about as sharp as a phone sees its far end
_GRID_PX = 20  # rays bend slowly, so they are traced this far apart
_PATCH_PX, _SEARCH_PX = 40, 8
_DETAIL_PX = (1.2, 6)  # finer than this differs with the view, and broader with the light
_ALIKE = 0.55  # in correlation
_TOLERANCES_PX = (3, 1.5, 0.8, 0.5)  # from the smooth field of shifts. A terrain plate 2 mm thick is farther off
_LEAST_TIES, _LEAST_TIED = 24, 0.12  # fewer, or a smaller share of the patches, may be flat terrain or chance
_BOLD = 0.018  # a print's detail, in log lightness, that no camera could miss


@dataclass(frozen=True)
class Flattened:
    """A photo laid on the mat as its camera is believed to see it. Rows run along y."""

    camera: Camera
    picture: Array
    detail: Array
    in_view: Array
    mm_per_px: Array

    @classmethod
    def of(cls, photo: Array, camera: Camera, size_mm: Point, stretch: float = 1) -> Flattened:
        """`stretch` is the mat's depth as this camera has it, over the size's."""
        cells = np.rint(np.divide(size_mm, size_mm[0]) * _LENGTH_PX / _GRID_PX).astype(int)
        size_mm = (size_mm[0], size_mm[1] * stretch)
        axes = ((np.arange(-1, count + 1) + 0.5) * side / count for count, side in zip(cells, size_mm, strict=True))
        grid = np.dstack(np.meshgrid(*axes))

        def at_every_pixel(coarse: Array) -> Array:
            whole = cv2.resize(coarse.reshape(*grid.shape[:2], -1).astype(np.float32), None, fx=_GRID_PX, fy=_GRID_PX)
            return whole[_GRID_PX:-_GRID_PX, _GRID_PX:-_GRID_PX]

        mm_per_px = np.divide(size_mm, cells * _GRID_PX)
        shrink = mm_per_px[0] / camera.mm_per_px((size_mm[0] / 2, size_mm[1] / 2))
        smooth = cv2.GaussianBlur(photo, (0, 0), shrink / 2)
        picture = sampled(smooth, at_every_pixel(camera.to_pixels(grid.reshape(-1, 2))))
        light = np.log(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32) + 12)
        fine, broad = (cv2.GaussianBlur(light, (0, 0), blur) for blur in _DETAIL_PX)
        return cls(camera, picture, fine - broad, at_every_pixel(camera.shows(grid.reshape(-1, 2))) > 1 / 2, mm_per_px)

    @property
    def size_mm(self) -> Point:
        length, depth = (self.mm_per_px * self.detail.shape[::-1]).tolist()
        return length, depth

    @cached_property
    def standing(self) -> Standing:
        return Standing.on(self.picture, self.camera, self.size_mm)

    def half_turned(self) -> Flattened:
        picture, detail, in_view = (np.flip(each, (0, 1)).copy() for each in (self.picture, self.detail, self.in_view))
        return Flattened(self.camera.half_turned(self.size_mm), picture, detail, in_view, self.mm_per_px)

    def in_photo(self, points_px: Array) -> Array:
        return self.camera.to_pixels((points_px + 0.5) * self.mm_per_px)

    @property
    def is_boldly_printed(self) -> bool:
        """Whether most of the mat has detail, so that terrain and models do not count."""
        return bool(np.median(np.abs(self.detail[self.in_view])) > _BOLD)


def _shift(patch: Array, surroundings: Array) -> Array | None:
    scores = cv2.matchTemplate(surroundings, patch, cv2.TM_CCOEFF_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    if best < _ALIKE or not (0 < x < 2 * _SEARCH_PX and 0 < y < 2 * _SEARCH_PX):
        return None
    before, after = scores[[y, y - 1], [x - 1, x]], scores[[y, y + 1], [x + 1, x]]
    return np.asarray(np.subtract((x, y), _SEARCH_PX) + (after - before) / (2 * (2 * best - before - after) + 1e-9))


def find_ties(ours: Flattened, theirs: Flattened) -> tuple[Array, Array] | None:
    """Spots of the print that both cameras see, as pixels of our photo and of theirs."""
    both, span = ours.in_view & theirs.in_view, _PATCH_PX + 2 * _SEARCH_PX
    found, tried = [], 0
    for top in range(0, both.shape[0] - span, _PATCH_PX):
        for left in range(0, both.shape[1] - span, _PATCH_PX):
            window = np.s_[top : top + span, left : left + span]
            if both[window].all():
                tried += 1
                patch = ours.detail[window][_SEARCH_PX:-_SEARCH_PX, _SEARCH_PX:-_SEARCH_PX]
                if (shift := _shift(patch, theirs.detail[window])) is not None:
                    found.append((np.add((left, top), (span - 1) / 2), shift))
    least = max(_LEAST_TIES, _LEAST_TIED * tried)
    if len(found) < least:
        return None
    places, shifts = np.array(found).transpose(1, 0, 2)
    x, y = (places / _LENGTH_PX).T
    field = np.polynomial.polynomial.polyvander2d(x, y, (2, 2))
    misses = np.linalg.norm(shifts - np.median(shifts, axis=0), axis=1)
    for tolerance in _TOLERANCES_PX:
        agreed = misses < tolerance
        misses = np.linalg.norm(shifts - field @ np.linalg.lstsq(field[agreed], shifts[agreed])[0], axis=1)
    if (agreed := misses < _TOLERANCES_PX[-1]).sum() < least:
        return None
    return ours.in_photo(places[agreed]), theirs.in_photo((places + shifts)[agreed])
