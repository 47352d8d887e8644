"""Points on the terrain's surfaces, from pairs of pictures that were taken a step apart."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import cv2
import numpy as np
from scipy.spatial import KDTree

from tabletop.shapes import Array, Point
from vision.terrain.survey.steps import Progress, each_of
from vision.terrain.survey.views import View, contrast_of
from vision.terrain.surveyed import PLATE_MM

TALLEST_MM = 260  # three storeys and a parapet
_BELOW_MM = 12  # searched under the table, so that the mat itself is not at the end of the range
_BORDER_MM = 30  # a piece may overhang the mat
_ROOM = 0.02  # in radians round what both pictures show, since that is found on a coarse grid
_MM_PER_PX = 1.5  # in the middle of the table
_MOST_PX, _MOST_SHIFTS = 1300, 192  # along a side, and in parallax: they bound the time that a pair takes
# The angle between two pictures, from the middle of the table. Less gives no depth, and more gives no likeness.
_APART_DEGREES, _BEST_DEGREES = (5, 50), 18
_BLOCK_PX, _CHECK_PX = 5, 7  # patches to match by, and to check by; a larger one would not fit on a wall
_MATCHING = {
    "P1": 12 * _BLOCK_PX**2,  # the cost of a slope, and of a jump: a little over OpenCV's advice, as paint is faint
    "P2": 80 * _BLOCK_PX**2,
    "disp12MaxDiff": 1,  # both pictures must choose the same match
    "preFilterCap": 63,  # the most that it allows, since the contrast is levelled already
    "uniquenessRatio": 8,  # per cent by which a match beats the next
    "speckleWindowSize": 60,  # an island of fewer pixels than this is a mistake
    "speckleRange": 1,
}
_SHADING_PX = 2  # any more, and an edge casts a halo over a plain cloth, which is taken for part of the piece
_ALIKE = 0.55  # the correlation of a matched patch
_OWN_SHARE, _REACH_PX = 0.3, 15  # of the texture within a match's reach
_LEAST_TEXTURE = 3  # in the steps of `contrast_of`: fainter than this is noise
_WELL_BELOW_MM = 10  # more than any point is out by
_AGREE_MM, _NEIGHBOURS = 3.5, 8  # two pairs confirm a point by each finding one this near


@dataclass(frozen=True)
class Cloud:
    points: Array  # (n, 3)
    upness: Array  # 1 on a level surface, and 0 on an upright one
    eyes: Array  # from which each was seen

    @classmethod
    def joined(cls, clouds: Sequence[Cloud]) -> Cloud:
        nothing = cls(np.zeros((0, 3), np.float32), np.zeros(0, np.float32), np.zeros((0, 3), np.float32))
        parts = ((each.points, each.upness, each.eyes) for each in (nothing, *clouds))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def z(self) -> Array:
        return self.points[:, 2]

    def where(self, wanted: Array) -> Cloud:
        return Cloud(self.points[wanted], self.upness[wanted], self.eyes[wanted])

    def crossings(self, z: float) -> Array:
        """Where the lines of sight to lower points pass this height, which proves that nothing is there."""
        lower = self.where(self.z < z - _WELL_BELOW_MM)
        share = (z - lower.z) / (lower.eyes[:, 2] - lower.z)
        return np.asarray(lower.points + (lower.eyes - lower.points) * share[:, None])


def _degrees_apart(first: View, second: View, middle: Array) -> float:
    one, other = (view.eye - middle for view in (first, second))
    return math.degrees(math.acos(min(1, one @ other / np.linalg.norm(one) / np.linalg.norm(other))))


def pairs_of(views: Sequence[View], size_mm: Point) -> list[tuple[View, View]]:
    """Each picture of the walk with the best one further round. With no walk, every two stands."""
    middle, walk = np.array([*size_mm, 0]) / 2, [view for view in views if not view.stands]
    if not walk:
        return list(combinations(views, 2))
    pairs = []
    for view in walk:
        further = (other for other in walk if np.cross(view.eye - middle, other.eye - middle)[2] > 0)
        angles = {other: _degrees_apart(view, other, middle) for other in further}
        usable = [other for other, angle in angles.items() if _APART_DEGREES[0] < angle < _APART_DEGREES[1]]
        if usable:
            pairs.append((view, min(usable, key=lambda other: abs(math.log(angles[other] / _BEST_DEGREES)))))
    return pairs


def _rectified(first: View, second: View, size_mm: Point) -> tuple[Array, tuple[int, int]] | None:
    """The rays of a picture from the first eye whose rows run towards the second, and its shape."""
    across = (second.eye - first.eye) / np.linalg.norm(second.eye - first.eye)
    ahead = np.array([*size_mm, 0]) / 2 - first.eye
    ahead -= across * (ahead @ across)
    focal = float(np.linalg.norm(ahead)) / _MM_PER_PX
    axes = np.array([across, np.cross(ahead, across), ahead])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    sides = (np.linspace(-_BORDER_MM, side + _BORDER_MM, 24) for side in size_mm)
    space = np.array(list(product(*sides)))
    space = space[first.camera.shows(space) & second.camera.shows(space)]
    space = np.vstack([np.pad(space, ((0, 0), (0, 1)), constant_values=z) for z in (0, TALLEST_MM / 2)])
    local = (space - first.eye) @ axes.T
    local = local[local[:, 2] > 0]
    if len(local) < 4:
        return None
    flat = local[:, :2] / local[:, 2:]
    low, high = flat.min(axis=0) - _ROOM, flat.max(axis=0) + _ROOM
    focal = min(focal, _MOST_PX / (high - low).max())
    columns, rows = ((high - low) * focal).astype(int)
    return axes.T @ [(1 / focal, 0, low[0]), (0, 1 / focal, low[1]), (0, 0, 1)], (rows, columns)


def _likeness(first: Array, second: Array) -> Array:
    """The correlation round each pixel, or 0 where there is nothing to correlate."""

    def mean(values: Array) -> Array:
        return cv2.blur(values, (_CHECK_PX, _CHECK_PX))

    one, other = (each.astype(np.float32) - 128 for each in (first, second))
    mean_one, mean_other = mean(one), mean(other)
    spread_one = mean(one * one) - mean_one**2 + _LEAST_TEXTURE**2
    spread_other = mean(other * other) - mean_other**2 + _LEAST_TEXTURE**2
    return np.asarray((mean(one * other) - mean_one * mean_other) / np.sqrt(spread_one * spread_other))


def _has_its_own_texture(grey: Array) -> Array:
    """A faint pixel beside a bold edge is matched by that edge, and would be put at its depth."""
    boldness = cv2.Sobel(grey, cv2.CV_32F, 1, 0) ** 2
    return np.asarray(cv2.blur(boldness, (3, 3)) > _OWN_SHARE * cv2.blur(boldness, (_REACH_PX, _REACH_PX)))


def _matched(left: Array, right: Array, least: int, count: int) -> Array:
    """How far to the left each pixel is in the second picture. NaN where that is not known."""
    matcher = cv2.StereoSGBM.create(0, count, _BLOCK_PX, mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY, **_MATCHING)
    # It answers nothing for the first `count` columns.
    padded = (
        np.pad(left, ((0, 0), (count, -least)), "edge"),
        np.pad(right, ((0, 0), (count + least, -2 * least)), "edge"),
    )
    found = matcher.compute(*padded)[:, count : count + left.shape[1]]
    return np.where(found > 0, found / np.float32(16) + least, np.nan).astype(np.float32)


def _points_between(first: View, second: View, size_mm: Point) -> Cloud:
    if not (frame := _rectified(first, second, size_mm)):
        return Cloud.joined([])
    rays, shape = frame
    # The second picture is sheared so that the mat lines up with the first's. What is left over is parallax.
    baseline, height = second.eye - first.eye, first.eye[2]
    sheared = rays + np.outer(baseline, rays[2]) / height
    (left, in_left), (right, in_right) = first.warped(rays, shape), second.warped(sheared, shape)
    telling = _has_its_own_texture(left)
    left, right = (contrast_of(each, _SHADING_PX) for each in (left, right))
    column, row = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in shape[::-1]))
    directions = np.dstack([column, row, np.ones_like(row)]) @ rays.T.astype(np.float32)
    # A point at a depth of 1 has `baseline_px` of parallax. The shear takes off the mat's, and stretches the rest.
    baseline_px = np.linalg.norm(baseline) / np.linalg.norm(rays[:, 0])
    of_the_mat, stretch = baseline_px * -directions[..., 2] / height, 1 + baseline_px * rays[2, 0] / height
    most = float(of_the_mat[in_left].max(initial=0) / abs(stretch))
    least = -math.ceil(most * _BELOW_MM / height) - 1
    count = min(16 * math.ceil((most * TALLEST_MM / max(height - TALLEST_MM, 1) - least) / 16), _MOST_SHIFTS)
    shift = _matched(left, right, least, count)
    there = column - np.nan_to_num(shift)
    alike = _likeness(left, cv2.remap(right, there, row, cv2.INTER_LINEAR)) > _ALIKE
    alike &= telling & in_left & (cv2.remap(in_right.astype(np.uint8), there, row, cv2.INTER_NEAREST) > 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        depth = baseline_px / (of_the_mat + shift * stretch)
        points = (first.eye + directions * depth[..., None]).astype(np.float32)
        smooth = cv2.blur(np.nan_to_num(points, posinf=0, neginf=0), (3, 3))[::2, ::2]
        normals = np.cross(cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1))
        upness = np.abs(normals[..., 2]) / np.linalg.norm(normals, axis=2)
    points, middle = points[::2, ::2], np.divide(size_mm, 2)
    on_table = (np.abs(points[..., :2] - middle) < middle + _BORDER_MM).all(axis=2) & (points[..., 2] < TALLEST_MM)
    kept = alike[::2, ::2] & on_table & (points[..., 2] > -_BELOW_MM)
    return Cloud(points[kept], np.nan_to_num(upness[kept]), np.tile(first.eye.astype(np.float32), (kept.sum(), 1)))


def cloud_of(pairs: Sequence[tuple[View, View]], size_mm: Point, progress: Progress) -> Cloud:
    """The views are grey. Where there are enough pairs, a point that only one of them finds is left out."""
    clouds = each_of(pairs, lambda pair: _points_between(*pair, size_mm), progress)
    whole = Cloud.joined(clouds)
    if not pairs or pairs[0][0].stands:
        return whole
    source = np.arange(len(clouds)).repeat([len(each.points) for each in clouds])
    raised = np.flatnonzero(whole.z > PLATE_MM)
    tree = KDTree(whole.points[raised], balanced_tree=False)
    _, near = tree.query(tree.data, _NEIGHBOURS, distance_upper_bound=_AGREE_MM)
    others = np.append(source[raised], -1)[near]
    confirmed = np.ones(len(source), bool)
    confirmed[raised] = ((others != source[raised, None]) & (others >= 0)).any(axis=1)
    return whole.where(confirmed)
