"""Finds roughly where each picture of a walk was taken, by what lies flat in it and in those already placed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product

import cv2
import numpy as np
from scipy.optimize import minimize_scalar
from scipy.spatial.transform import Rotation

from calibration.camera import Camera
from tabletop.shapes import Array, Point
from vision.terrain.grid import Grid
from vision.terrain.survey.bundle import Ties, adjusted, walk_lens
from vision.terrain.survey.steps import Progress, each_of
from vision.terrain.survey.views import View

_USUAL_FOCAL, _FOCAL_RANGE = 0.75, (0.3, 2)  # in long sides: a phone's main lens; its ultra-wide, and a zoom
_USUAL_EYE_MM = 750  # chest height, over a table
# How a phone may have been held, in degrees: tipped down, and on its side with its screen's rotation locked.
_HOLDS, _PROBES = ((40, 0), (40, 90), (40, -90), (65, 0), (28, 0)), 4
_AHEAD_MM, _ASIDE_MM = 2000, 900  # further off than this, the table is seen too flatly to be of use
_STEEP = 55  # a phone that is tipped further sees only half as far
_MM_PER_PX, _USUAL_PX = 2, 1400  # for a photo with a long side of this or more
_MOST_PX = 1000  # along the table, so that a vast one takes no longer
_MOST_FEATURES = 2000  # which bounds the time that matching takes
_FAINT = 0.012  # SIFT's contrast threshold: a third of the usual one, since terrain is often painted dark
_DISTINCT = 0.85  # the distance to the best match, over that to the next
_BORDER_MM = 60  # the table top round the mat is as good a landmark as the mat
_AGREE_MM = 6  # so that the mat and thin plates count as one plane
_FEWEST_MATCHES = 14  # up to ten may agree by chance
_PATCH_MM, _FEWEST_PATCHES = 80, 5  # matches must be spread out, or the rest of the picture is a guess
_NEIGHBOURS = 2  # on each side in the order of taking, which are asked before all the others are
_EYE_RANGE_MM = (150, 2500)  # where a hand can hold a phone
_MOST_TIES, _WITHIN_PX = 200, 1.5  # for each picture, and how closely SIFT places one


@dataclass(frozen=True, eq=False)
class _Features:
    at_px: Array
    descriptors: Array


def _features_of(view: View, grid: Grid) -> _Features:
    """They are found in the flattened picture, where level things look alike from every side."""
    flat, inside = view.flattened(grid)
    sift = cv2.SIFT.create(_MOST_FEATURES, contrastThreshold=_FAINT)
    found, descriptors = sift.detectAndCompute(flat, cv2.erode(inside.astype(np.uint8), np.ones((9, 9))))
    if not found:
        return _Features(np.zeros((0, 2)), np.zeros((0, 128), np.float32))
    at_px = view.camera.to_pixels(grid.to_mm(np.array([each.pt for each in found])))
    return _Features(at_px, np.sqrt(descriptors / (descriptors.sum(axis=1, keepdims=True) + 1)))


def _as_if_held(photo: Array, hold: tuple[int, int]) -> _Features:
    (pitch, roll), (rows, columns) = hold, photo.shape
    turn = Rotation.from_euler("xz", (90 + pitch, roll), degrees=True).as_rotvec()
    camera = Camera(lens=walk_lens((columns, rows), _USUAL_FOCAL), eye_mm=(0, 0, _USUAL_EYE_MM), turn=tuple(turn))
    half_height = math.atan((columns if roll else rows) / 2 / camera.lens.focal_px[0])
    nearest = _USUAL_EYE_MM / math.tan(math.radians(pitch) + half_height)
    furthest = _AHEAD_MM if pitch < _STEEP else _AHEAD_MM / 2
    mm_per_px = _MM_PER_PX * max(1, _USUAL_PX / max(rows, columns))
    return _features_of(View(photo, camera), Grid.over((-_ASIDE_MM, nearest, _ASIDE_MM, furthest), mm_per_px))


def _matched(first: _Features, second: _Features) -> tuple[Array, Array]:
    """The pixels in each of the features that clearly belong together."""
    if min(len(first.at_px), len(second.at_px)) < _FEWEST_MATCHES:
        return np.zeros((0, 2)), np.zeros((0, 2))
    likeness = first.descriptors @ second.descriptors.T  # far faster than OpenCV's matcher
    rows, best = np.arange(len(likeness)), likeness.argmax(axis=1)
    nearest = 1 - likeness[rows, best]
    likeness[rows, best] = 0
    clear = nearest < _DISTINCT**2 * (1 - likeness.max(axis=1))
    return first.at_px[clear], second.at_px[best[clear]]


@dataclass(frozen=True)
class _Fit:
    """The matches of one picture that agree on how it lies on the table."""

    to_table: Array  # a homography
    at_px: Array
    at_mm: Array
    other: Array  # the picture that each was matched in
    other_px: Array


def _spread(points_mm: Array) -> int:
    return len(np.unique(points_mm // _PATCH_MM, axis=0))


def _camera_for(fit: _Fit, photo: Array, focal: float) -> tuple[Camera, float]:
    """With how far it misses the matches, in pixels."""
    lens, points = walk_lens(photo.shape[1::-1], focal), np.pad(fit.at_mm, ((0, 0), (0, 1)))
    try:
        _, turn, shift = cv2.solvePnP(points, fit.at_px, lens.matrix, None, flags=cv2.SOLVEPNP_SQPNP)
    except cv2.error as error:  # the matches lie all in a line, or on one spot
        raise np.linalg.LinAlgError from error
    camera = Camera.from_pose(lens, turn, shift)
    return camera, float(np.linalg.norm(camera.to_pixels(points) - fit.at_px, axis=1).mean())


class _Chain:
    """Pictures are numbered with the stands first. The one with the best hold on those already placed goes next."""

    def __init__(self, stands: Sequence[View], photos: Sequence[Array], size_mm: Point) -> None:
        self.stands, self.size_mm = stands, size_mm
        self.photos = dict(enumerate(photos, len(stands)))
        grid = Grid.over((0, 0, *size_mm), max(_MM_PER_PX, max(size_mm) / _MOST_PX), _BORDER_MM)
        self.features = {index: _features_of(stand, grid) for index, stand in enumerate(stands)}
        self.fits: dict[int, _Fit] = {}
        self._matched = cache(_matched)

    @property
    def unplaced(self) -> list[int]:
        return [index for index in self.photos if index not in self.fits]

    def _on_table(self, index: int, points_px: Array) -> Array:
        if index in self.fits:
            return np.asarray(cv2.perspectiveTransform(points_px[None], self.fits[index].to_table)[0])
        return self.stands[index].camera.to_table(points_px)

    def _fit(self, index: int, others: tuple[int, ...]) -> _Fit | None:
        rows = [np.zeros((0, 7))]
        for other in others:
            own, theirs = self._matched(self.features[index], self.features[other])
            if len(own):
                rows.append(np.column_stack([own, self._on_table(other, theirs), theirs, np.full(len(own), other)]))
        found = np.vstack(rows)
        middle = np.divide(self.size_mm, 2)
        found = found[(np.abs(found[:, 2:4] - middle) < middle + _BORDER_MM).all(axis=1)]
        if len(found) < _FEWEST_MATCHES:
            return None
        to_table, agree = cv2.findHomography(found[:, :2], found[:, 2:4], cv2.USAC_DEFAULT, _AGREE_MM, maxIters=3000)
        if to_table is None or agree.sum() < _FEWEST_MATCHES:
            return None
        kept = found[agree.ravel() > 0]
        fit = _Fit(to_table, kept[:, :2].copy(), kept[:, 2:4].copy(), kept[:, 6].astype(int), kept[:, 4:6])
        if _spread(fit.at_mm) < _FEWEST_PATCHES:
            return None
        try:
            height = _camera_for(fit, self.photos[index], _USUAL_FOCAL)[0].eye_mm[2]
        except np.linalg.LinAlgError:
            return None
        return fit if _EYE_RANGE_MM[0] < height < _EYE_RANGE_MM[1] else None

    def _beside(self, index: int, reach: int) -> tuple[int, ...]:
        """The stands, and the placed pictures that were taken within `reach` of it, as a walk ends where it began."""
        count = len(self.photos)
        near = (other for other in self.fits if 0 < min((other - index) % count, (index - other) % count) <= reach)
        return (*range(len(self.stands)), *near)

    def _grow(self, reach: int) -> None:
        fit = cache(self._fit)
        while left := [index for index in self.unplaced if index in self.features]:
            fits = {index: found for index in left if (found := fit(index, self._beside(index, reach)))}
            if not fits:
                return
            best = max(fits, key=lambda index: _spread(fits[index].at_mm))
            self.fits[best] = fits[best]

    def try_out(self, indices: Sequence[int], hold: tuple[int, int], progress: Progress | None = None) -> None:
        found = each_of([self.photos[index] for index in indices], partial(_as_if_held, hold=hold), progress)
        self.features |= zip(indices, found, strict=True)
        self._grow(_NEIGHBOURS)
        self._grow(len(self.photos))

    def anchor(self) -> None:
        """Ties the whole chain to the stands at once, for its first link may have been made on a roof."""
        pairs = [
            (self._on_table(index, own), self._on_table(stand, theirs))
            for index, stand in product(self.fits, range(len(self.stands)))
            for own, theirs in [self._matched(self.features[index], self.features[stand])]
            if len(own)
        ]
        chained, true = (np.vstack(side) for side in zip(*pairs, strict=True))
        mend, agree = cv2.findHomography(chained, true, cv2.USAC_DEFAULT, _AGREE_MM, maxIters=20_000)
        as_it_is = np.linalg.norm(chained - true, axis=1) < _AGREE_MM
        if mend is not None and _spread(true[agree.ravel() > 0]) > _spread(true[as_it_is]):
            self.fits = {index: replace(fit, to_table=mend @ fit.to_table) for index, fit in self.fits.items()}
        # Each is now matched with the pictures after it too, which closes the ring.
        fits = {index: self._fit(index, self._beside(index, _NEIGHBOURS)) for index in self.fits}
        self.fits = {index: fits[index] or fit for index, fit in self.fits.items()}

    def adjusted(self) -> list[View]:
        def misfit(focal: float) -> float:
            return float(np.median([_camera_for(fit, self.photos[n], focal)[1] for n, fit in self.fits.items()]))

        focal = minimize_scalar(misfit, bounds=_FOCAL_RANGE, options={"xatol": 0.01}).x
        placed = sorted(self.fits)
        views = [View(self.photos[n], _camera_for(self.fits[n], self.photos[n], focal)[0]) for n in placed]
        numbers = np.array([*range(len(self.stands)), *placed])
        rows = []
        for index, fit in self.fits.items():
            each = np.column_stack(
                [self._on_table(index, fit.at_px), fit.at_px, fit.other_px, np.full(len(fit.other), index), fit.other]
            )
            rows.append(each[:: len(each) // _MOST_TIES + 1])
        pairs = np.vstack(rows)
        ties = Ties(
            np.pad(pairs[:, :2], ((0, 0), (0, 1))),
            np.arange(len(pairs)).repeat(2),
            np.searchsorted(numbers, pairs[:, 6:].ravel()),
            pairs[:, 2:6].reshape(-1, 2),
        )
        return adjusted([*self.stands, *views], ties, _WITHIN_PX)[0]


def roughly_placed(photos: Sequence[Array], stands: Sequence[View], size_mm: Point, progress: Progress) -> list[View]:
    """The stands, and then those of the photos that could be placed. All are grey."""
    chain = _Chain(stands, photos, size_mm)
    for hold in _HOLDS:
        # A few pictures show whether the phone was held this way, so that a useless walk is soon refused.
        placed, probes = len(chain.fits), chain.unplaced[:: len(chain.unplaced) // _PROBES + 1]
        rest = [index for index in chain.unplaced if index not in probes]
        chain.try_out(probes, hold)
        if hold == _HOLDS[0] or len(chain.fits) > placed:
            chain.try_out(rest, hold, progress if hold == _HOLDS[0] else None)
        progress(1)
    if not chain.fits:
        return list(stands)
    chain.anchor()
    return chain.adjusted()
