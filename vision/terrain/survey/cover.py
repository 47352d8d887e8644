"""Tells the ground that terrain covers from the bare mat."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from tabletop.shapes import Array, Point
from vision.detect.reading import Reading, differing, read
from vision.network import CELL_PX, Network
from vision.overhead import eye_in_picture, grown, in_pixels, shrunk
from vision.register.light import evenly_lit
from vision.terrain.fitting import Sight, terrain_in
from vision.terrain.grid import Grid
from vision.terrain.notes import USUAL_PLATE_MM
from vision.terrain.ruins import read_ruins
from vision.terrain.survey.depth import Cloud
from vision.terrain.survey.ground import cells_of, flats_of, table_grid
from vision.terrain.survey.views import View
from vision.terrain.surveyed import PLATE_MM

_FROM_AFAR_MM = 1e5  # an eye from which nothing leans
_THINNEST_MM = 1.5  # of a plate that can be told from the mat by its height alone
_AVERAGED_MM = 3  # heights are averaged over about this much
_HIGHER_SAY = 0.2  # of a point on a wall or a floor: it tells only where the ground below is out of sight
_SOME_VOTES = 0.01  # for each pixel; fewer are stray points on a plain cloth
_PRINTED = 0.5  # of the table: a mat that gives points on less than this is plain
_SPECKLE_MM, _SKIRT_MM = 12, 16  # the gaps between points, and how far round a piece the mat is painted in
_NO_POINTS = np.zeros((0, 3))


def _read(picture: Array, bare: Array, eye_px: Array) -> Reading:
    return read(Network.load(), picture, bare, eye_px, grown(differing(picture, bare), 2 * CELL_PX))


def _filled(mask: Array, grid: Grid) -> Array:
    return grid.filled(shapely.GeometryCollection(grid.traced(grid.closed(mask, _SPECKLE_MM))))


def _above_the_mat(cloud: Cloud, grid: Grid) -> Array:
    low = cloud.points[cloud.z <= PLATE_MM]
    votes = grid.counts(low[low[:, 2] > _THINNEST_MM]) - grid.counts(low[low[:, 2] <= _THINNEST_MM])
    votes = votes + _HIGHER_SAY * grid.counts(cloud.points[cloud.z > PLATE_MM])
    votes = cv2.GaussianBlur(votes.astype(np.float32), (0, 0), _AVERAGED_MM / grid.mm_per_px)
    return _filled(grid.opened(votes > _SOME_VOTES, _SPECKLE_MM), grid)


def covered_ground(ground: Array, bare: Array | None, cloud: Cloud, grid: Grid) -> Array:
    """With no picture of it, a printed mat is told from a plate by its height, and a plain one is painted in."""
    if bare is None:
        cells, plates = cells_of(grid), _above_the_mat(cloud, grid)
        if (cells.counts(cloud.points[cloud.z < _THINNEST_MM]) > 0).mean() > _PRINTED:
            return plates
        anything = _filled(cells.counts(cloud.points[cloud.z > _THINNEST_MM]) > 1, cells)
        anything = cells.grown(cells.opened(anything, _SPECKLE_MM), _SKIRT_MM)
        painted = cv2.inpaint(shrunk(ground, CELL_PX), anything.astype(np.uint8), 3, cv2.INPAINT_TELEA)
        bare = np.where(in_pixels(anything), cv2.resize(painted, grid.shape[::-1]), ground)
    return terrain_in(_read(ground, bare, np.array([grid.shape[1] / 2, grid.shape[0] / 2, _FROM_AFAR_MM])))


def sight_of(empty: View, terrain: View, size_mm: Point) -> Sight:
    grid, eye = table_grid(size_mm), eye_in_picture(terrain.camera)
    (bare, _), (picture, inside) = empty.flattened(grid), terrain.flattened(grid)
    picture = evenly_lit(picture, bare)
    sight = Sight.of(_read(picture, bare, eye), read_ruins(picture, bare, eye), terrain.camera, size_mm)
    return replace(sight, heeded=sight.heeded & inside)


def level_of(stands: Sequence[View], bare: Array | None, size_mm: Point) -> Callable[[Array], Array]:
    """The likeliest height at table points. On a plain cloth, nearly every landmark is on a plate."""
    grid = table_grid(size_mm)
    if bare is None:
        return lambda points: np.zeros(len(points))
    covered = np.all([differing(flat.picture, bare) for flat in flats_of(stands, grid, _NO_POINTS, bare)], axis=0)
    return lambda points: cells_of(grid).holds(covered, points) * float(USUAL_PLATE_MM)
