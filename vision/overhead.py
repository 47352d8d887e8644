"""The table from straight above, one pixel to a millimetre. Pixel (column, row) is table point (x, y) plus MARGIN."""

from __future__ import annotations

import cv2
import numpy as np
import shapely

from calibration.camera import Camera
from calibration.sampling import sampled
from calibration.standing import Standing
from tabletop.shapes import Array, Point
from vision.network import CELL_PX, GRAIN_PX

MARGIN = 64  # beyond the table's edges, where tall models lean and arms come from

_BLUR_MM = 0.3  # for a camera with more than two pixels to a millimetre, or fine print would alias
_TILE_PX = 2 * GRAIN_PX  # a picture is flattened in squares of this side, so that the frame stays in the cache

Window = tuple[slice, slice]


def eye_in_picture(camera: Camera) -> Array:
    return np.add(camera.eye_mm, (MARGIN, MARGIN, 0))


class Overhead:
    def __init__(self, camera: Camera, size_mm: Point) -> None:
        self.camera, self.size_mm = camera, size_mm
        columns, rows = (int(np.ceil((side + 2 * MARGIN) / (2 * GRAIN_PX))) * 2 for side in size_mm)
        self.shape = (rows * GRAIN_PX, columns * GRAIN_PX)  # whole grains at half size too
        self.eye_px = eye_in_picture(camera)
        # The lens bends slowly, so a coarse grid is projected and interpolated.
        step = 8
        axes = ((np.arange(-1, side // step + 1) + 0.5) * step - 0.5 - MARGIN for side in self.shape[::-1])
        grid = np.dstack(np.meshgrid(*axes))
        coarse = camera.to_pixels(grid.reshape(-1, 2)).reshape(grid.shape).astype(np.float32)
        self._map = np.ascontiguousarray(cv2.resize(coarse, None, fx=step, fy=step)[step:-step, step:-step])
        glance_map = np.rint(cv2.resize(self._map, None, fx=0.5, fy=0.5)).clip(-1, 2**15 - 1).astype(np.int16)
        # A frame is read twice as fast along its rows as across them, and a phone at one end has them the other way.
        self._sideways = bool(np.ptp(glance_map[..., 1], axis=1).mean() > np.ptp(glance_map[..., 1], axis=0).mean())
        self._glance_map = cv2.transpose(glance_map) if self._sideways else glance_map
        self.camera_px = shrunk(self._map, CELL_PX)  # for each cell
        self.in_view = ((self.camera_px > -1) & (self.camera_px < camera.lens.size_px)).all(axis=2)
        self._px_per_mm = 1 / camera.mm_per_px((size_mm[0] / 2, size_mm[1] / 2))
        self.on_table = np.zeros((self.shape[0] // CELL_PX, self.shape[1] // CELL_PX), bool)
        self.on_table[tuple(slice(MARGIN // CELL_PX, int(MARGIN + side) // CELL_PX) for side in size_mm[::-1])] = True

    def picture(self, frame: Array, cells: Array | None = None) -> Array:
        """If only some `cells` are wanted, the rest is left blurred, which is far quicker."""
        if self._px_per_mm > 2:
            frame = cv2.GaussianBlur(frame, (0, 0), self._px_per_mm * _BLUR_MM)
        wanted = np.ones_like(self.on_table) if cells is None else cells
        tiles = shrunk(wanted.astype(np.float32), _TILE_PX // CELL_PX) > 0
        if tiles.all():
            picture = np.empty((*self.shape, 3), frame.dtype)
        else:
            picture = cv2.resize(self.glance(frame), self.shape[::-1])
        if tiles.any():
            points = _in_tiles(self._map)[tiles].reshape(-1, _TILE_PX**2, 2)
            _in_tiles(picture)[tiles] = sampled(frame, points, cv2.INTER_CUBIC).reshape(-1, _TILE_PX, _TILE_PX, 3)
        return picture

    def glance(self, frame: Array) -> Array:
        """One pixel to a cell: cheap enough for every frame."""
        glance = shrunk(sampled(frame, self._glance_map, cv2.INTER_NEAREST), CELL_PX // 2)
        return cv2.transpose(glance) if self._sideways else glance

    def in_frame(self, points_px: Array) -> Array:
        """Where whole pixels of the picture from above are in the camera's."""
        columns, rows = np.moveaxis(points_px.astype(int), -1, 0)
        return np.asarray(self._map[rows, columns])


def _in_tiles(picture: Array) -> Array:
    """The same pixels, by a tile's row and column and then by the row and column within it."""
    return picture.reshape(len(picture) // _TILE_PX, _TILE_PX, -1, _TILE_PX, picture.shape[2]).swapaxes(1, 2)


def cropped(picture: Array, size_mm: Point) -> Array:
    """To the table, with y up, as it is shown and stored."""
    return picture[MARGIN : MARGIN + round(size_mm[1]), MARGIN : MARGIN + round(size_mm[0])][::-1].copy()


def what_stands_in(picture: Array, overhead: Overhead) -> Standing:
    return Standing.on(cropped(picture, overhead.size_mm)[::-1], overhead.camera, overhead.size_mm)


def uncropped(picture: Array, surroundings: Array) -> Array:
    whole = surroundings.copy()
    table = whole[MARGIN:, MARGIN:][: picture.shape[0], : picture.shape[1]]
    table[:] = picture[::-1][: table.shape[0], : table.shape[1]]
    return whole


def shrunk(picture: Array, times: int) -> Array:
    return cv2.resize(picture, None, fx=1 / times, fy=1 / times, interpolation=cv2.INTER_AREA)


def strongest(colours: Array) -> Array:
    """The greatest of each pixel's three values."""
    blue, green, red = cv2.split(colours)
    return cv2.max(cv2.max(blue, green), red)


def to_cells(points_mm: Array) -> Array:
    return np.asarray((points_mm + MARGIN + 0.5) / CELL_PX - 0.5)


def from_cells(cells: Array) -> Array:
    return np.asarray((cells + 0.5) * CELL_PX - 0.5 - MARGIN)


def cells_under(points_mm: Array, grid: Array) -> Array:
    """The values of a grid of cells at table points."""
    column, row = np.rint(to_cells(points_mm)).astype(int).T
    row, column = (np.minimum(np.maximum(at, 0), side - 1) for at, side in zip((row, column), grid.shape, strict=False))
    return np.asarray(grid[row, column])


def cell_under(point_mm: Point, grid: Array) -> float:
    """Likewise for one point, and ten times as fast."""
    column, row = (round((at + MARGIN + 0.5) / CELL_PX - 0.5) for at in point_mm)
    return float(grid[min(max(row, 0), grid.shape[0] - 1), min(max(column, 0), grid.shape[1] - 1)])


def cells_in(shape: shapely.Geometry, grid_shape: tuple[int, ...]) -> Array:
    cells = np.zeros(grid_shape, np.uint8)
    for ring in shapely.get_exterior_ring(shapely.get_parts(shape)):
        if ring:
            cv2.fillPoly(cells, [np.rint(to_cells(np.array(ring.coords))).astype(np.int32)], (1,))
    return cells > 0


def grown(cells: Array, by_mm: float) -> Array:
    """A negative distance shrinks."""
    size = 2 * round(abs(by_mm) / CELL_PX) + 1
    return (cv2.dilate if by_mm > 0 else cv2.erode)(cells.astype(np.uint8), np.ones((size, size), np.uint8)) > 0


def in_pixels(cells: Array) -> Array:
    """A mask of cells, as one for a colour picture."""
    return cells.repeat(CELL_PX, 1).repeat(CELL_PX, 0)[..., None]


def patched(picture: Array, cells: Array, other: Array) -> Array:
    """A copy, with the other picture in those cells."""
    return cv2.copyTo(other, in_pixels(cells).view(np.uint8), picture.copy())


def from_outside(cells: Array) -> Array:
    """The patches that reach the rim of the picture."""
    count, patch = cv2.connectedComponents(cells.astype(np.uint8))
    reaches = np.zeros(count, bool)
    reaches[np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]]).astype(int)] = True
    return np.asarray(cells & reaches.take(patch.astype(int)))
