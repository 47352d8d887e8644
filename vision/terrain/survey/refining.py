"""Places the walk's pictures to a fraction of a pixel, by following small patches between their flattened copies."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from tabletop.shapes import Array, Point
from vision.terrain.grid import Grid
from vision.terrain.survey.bundle import Ties, adjusted
from vision.terrain.survey.levelling import levelled
from vision.terrain.survey.steps import Progress, each_of
from vision.terrain.survey.views import View, contrast_of

_MM_PER_PX = 1.25
_HALVINGS = (1, 1, 0)  # of the pictures, for each pass: a fine weave repeats, and would catch a patch a stitch out
_BORDER_MM = 40  # the mat's edge is a landmark too
_PATCH_PX, _SHADING_PX = 17, 8  # about 20 mm, which fits on a plate between its walls
_CORNERS, _APART_MM, _WEAKEST = 260, 20, 0.03  # for each picture; the weakest is a share of its strongest
_PARTNERS = 4  # of the walk's pictures: the nearest, which see a patch most alike
_ALIKE = 0.75  # the correlation of a patch with where it was followed to
_WITHIN_PX = 0.5  # how closely a patch is followed
_HARDLY = 0.001  # the say of the expected levels in a walk that may be askew, which they would hold as it is
_HOLDS_PX, _FEWEST_HOLDING = 1, 40  # a picture is placed if this many of its patches fall this near


def _patches(picture: Array, at_px: Array) -> Array:
    """Each has no mean, and unit length."""
    around = np.mgrid[:_PATCH_PX, :_PATCH_PX].reshape(2, -1).T - _PATCH_PX // 2
    places = (at_px[:, None] + around).astype(np.float32)
    patches = cv2.remap(picture, places[..., 0], places[..., 1], cv2.INTER_LINEAR).astype(np.float32)
    patches -= patches.mean(axis=1, keepdims=True)
    return np.asarray(patches / (np.linalg.norm(patches, axis=1, keepdims=True) + 1))


def _followed(source: Array, target: Array, inside: Array, corners: Array) -> tuple[Array, Array]:
    """Which of the corners were found in the target, and where."""
    places, found, _ = cv2.calcOpticalFlowPyrLK(
        source, target, corners, corners.copy(), winSize=(_PATCH_PX,) * 2, maxLevel=2
    )
    column, row = np.clip(np.nan_to_num(places), 0, np.subtract(inside.shape[::-1], 1)).astype(int).T
    alike = (_patches(source, corners) * _patches(target, places)).sum(axis=1) > _ALIKE
    kept = np.flatnonzero((found.ravel() > 0) & (inside[row, column] > 0) & alike)
    return kept, places[kept]


def _ties(views: Sequence[View], size_mm: Point, level_at: Callable[[Array], Array], halvings: int) -> Ties:
    grid = Grid.over((0, 0, *size_mm), _MM_PER_PX, _BORDER_MM)
    flats = each_of(views, lambda view: view.flattened(grid))
    for _ in range(halvings):
        flats = [(cv2.pyrDown(flat), inside[::2, ::2]) for flat, inside in flats]
        grid = Grid(grid.origin, grid.mm_per_px * 2, flats[0][0].shape)
    textures = each_of(flats, lambda flat: contrast_of(flat[0], _SHADING_PX))
    insides = [cv2.erode(inside.astype(np.uint8), np.ones((_PATCH_PX + 4,) * 2)) for _, inside in flats]
    stands, walk = ([n for n, view in enumerate(views) if view.stands == wanted] for wanted in (True, False))

    def from_picture(index: int) -> tuple[Array, Array]:
        """Its corners on the table, and a row for each time that one is seen: its number, the view, and the pixel."""
        half, usable = cv2.pyrDown(textures[index]), insides[index][::2, ::2].copy()
        corners = cv2.goodFeaturesToTrack(
            half, _CORNERS, _WEAKEST, _APART_MM / grid.mm_per_px / 2, mask=usable, blockSize=5
        )
        sightings = [np.zeros((0, 4))]
        if corners is None:
            return np.zeros((0, 2)), sightings[0]
        corners = corners.reshape(-1, 2) * 2
        nearest = sorted(walk, key=lambda other: float(np.linalg.norm(views[other].eye - views[index].eye)))
        for other in (*nearest[: _PARTNERS + 1], *stands):
            kept, places = _followed(textures[index], textures[other], insides[other], corners)
            if len(kept):
                at_px = views[other].camera.to_pixels(grid.to_mm(places))
                sightings.append(np.column_stack([kept, np.full(len(kept), other), at_px]))
        return grid.to_mm(corners), np.vstack(sightings)

    points: list[Array] = []
    rows = [np.zeros((0, 4))]
    for corners_mm, sightings in each_of(walk, from_picture):
        rows.append(np.add(sightings, (len(points), 0, 0, 0)))
        points += list(corners_mm)
    seen = np.vstack(rows)
    point = seen[:, 0].astype(int)
    seen = seen[np.bincount(point)[point] > 1]
    used, point = np.unique(seen[:, 0].astype(int), return_inverse=True)
    at_mm = np.reshape(points, (-1, 2))[used]
    return Ties(np.column_stack([at_mm, level_at(at_mm)]), point, seen[:, 1].astype(int), seen[:, 2:])


def finely_placed(
    views: Sequence[View], size_mm: Point, level_at: Callable[[Array], Array], progress: Progress
) -> list[View]:
    """Without the pictures that do not hold. `level_at` gives the likeliest height of the ground at table points."""
    for done, halvings in enumerate(_HALVINGS):
        ties = _ties(views, size_mm, level_at, halvings)
        if not len(ties.point):
            return [view for view in views if view.stands]
        may_be_askew = halvings and sum(view.stands for view in views) == 1
        views, points, miss = adjusted(views, ties, _WITHIN_PX * 2**halvings, _HARDLY if may_be_askew else 1)
        if may_be_askew:
            views = levelled(views, points, ties.points_mm[:, 2])
        progress((done + 1) / len(_HALVINGS))
    near = miss < _HOLDS_PX
    # Two rays can nearly always be made to meet, so only a point that is seen three times proves anything.
    holding = np.bincount(ties.view, near & (np.bincount(ties.point, near)[ties.point] > 2), len(views))
    return [view for view, count in zip(views, holding, strict=True) if view.stands or count >= _FEWEST_HOLDING]
