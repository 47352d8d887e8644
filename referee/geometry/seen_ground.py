"""The ground that any part of some bases can see.

What is not seen from the middle of a base is seen, if at all, along a line that grazes a screen's corner. So the
ground is a fan of rays from each base, and from each corner a fan of the rays that carry on from a base that it sees.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import shapely

from referee.geometry.cells import as_ground, covered, ranges
from referee.geometry.ground import Ground
from referee.geometry.sight_lines import Bases, Screen, cross
from tabletop.shapes import Array, Point

CELL_MM = 5
_RAYS = 720  # round a point. The smallest base fills one of them from across the table
_STEP = math.tau / _RAYS
_HEADINGS = np.exp(1j * _STEP * np.arange(_RAYS))
_FINEST_BUMP_MM = 3  # of an outline: what is finer would not show, and each corner takes time
_RIM_POINTS = 8
_ROUND_THE_RIM = 1 / math.cos(math.pi / _RIM_POINTS) - 1  # of its radius, so that those points enclose a base


def _hits(pivots: Array, starts: Array, ends: Array) -> tuple[Array, Array, Array, Array]:
    """Every meeting of a ray with an edge that faces it: the pivot, the ray, the edge and how far it is."""
    to_start, along = starts - pivots[:, None], ends - starts
    height = cross(to_start, along)
    pivot, edge = np.nonzero(height < 0)  # edges run anticlockwise round what they enclose
    to_start = to_start[pivot, edge]
    first, last = (np.ceil(np.angle(each) / _STEP).astype(int) for each in (to_start + along[edge], to_start))
    meeting, ray = ranges(first, (last - first) % _RAYS)
    ray %= _RAYS
    slant = np.minimum(cross(_HEADINGS[ray], along[edge][meeting]), -1e-9)
    return pivot[meeting], ray, edge[meeting], height[pivot, edge][meeting] / slant


class _Depths:
    """How far it is to go in and to come out for good, by pivot, ray and screen."""

    def __init__(self, pivots: Array, screens: Sequence[Screen]) -> None:
        starts, ends = np.vstack([screen.edges for screen in screens]).T
        owner = np.repeat(np.arange(len(screens)), [len(screen.edges) for screen in screens])
        areas = [screen.area for screen in screens]
        self.into: Array = np.full((len(pivots), _RAYS, len(screens)), np.inf, np.float32)
        self.out: Array = np.zeros(self.into.shape, np.float32)
        for table, keep, edges in ((self.into, np.minimum, (starts, ends)), (self.out, np.maximum, (ends, starts))):
            pivot, ray, edge, distance = _hits(pivots, *edges)
            keep.at(table.ravel(), (pivot * _RAYS + ray) * len(screens) + owner[edge], distance.astype(np.float32))
        pivot, screen = np.nonzero(shapely.intersects_xy(areas, pivots.real[:, None], pivots.imag[:, None]))
        self.into[pivot, :, screen] = 0

    def seen_to(self, pivot: Array, ray: Array, blocks: Array) -> Array:
        """A ray sees through the first screen that counts, since what stands in one is seen, and no farther."""
        into = np.where(blocks, self.into[pivot, ray], np.inf)
        first = into.argmin(axis=1)
        return np.where(np.isfinite(into[np.arange(len(into)), first]), self.out[pivot, ray, first], np.inf)


def _eyes(viewers: Bases, screens: Sequence[Screen], blocks: Array) -> Array:
    """A point of each base that is outside what blocks it: its middle, if that will do."""
    places = np.column_stack([viewers.centres, viewers.rims()])
    areas = np.array([screen.area for screen in screens])
    inside = shapely.intersects_xy(areas, places.real[..., None], places.imag[..., None]) & blocks[:, None]
    return np.asarray(places[np.arange(len(places)), inside.any(axis=2).argmin(axis=1)])


def _fans(pivots: Array, lengths: Array) -> tuple[Array, Array]:
    """The edges of a star round each pivot, with a thin sector for each ray."""
    pivot, ray = np.nonzero((lengths > 0) | (np.roll(lengths, 1, axis=1) > 0))
    side, next_side = _HEADINGS[ray] * np.exp(-0.5j * _STEP), _HEADINGS[ray] * np.exp(0.5j * _STEP)
    centre, length = pivots[pivot], lengths[pivot, ray]
    came_from, corner = centre + side * lengths[pivot, ray - 1], centre + side * length
    goes_to = centre + next_side * length
    return np.concatenate([came_from, corner]), np.concatenate([corner, goes_to])


def seen_ground(viewers: Bases, outlines: Sequence[shapely.Polygon], blocks: Array, size: Point) -> Ground:
    """`blocks` says which of the outlines count for each viewer. A notch in a screen may be taken as seen."""
    counts = np.asarray(blocks.any(axis=0))
    if not blocks.any(axis=1).all():
        return shapely.box(0, 0, *size)
    screens = [Screen.of(each.simplify(_FINEST_BUMP_MM)) for each, n in zip(outlines, counts, strict=True) if n]
    blocks, corners = blocks[:, counts], np.concatenate([screen.corners for screen in screens])
    pivots = np.concatenate([corners, _eyes(viewers, screens, blocks)])
    depths, lengths = _Depths(pivots, screens), np.zeros((len(pivots), _RAYS), np.float32)

    viewer, ray = np.divmod(np.arange(len(blocks) * _RAYS), _RAYS)
    lengths[len(corners) :] = depths.seen_to(len(corners) + viewer, ray, blocks[viewer]).reshape(-1, _RAYS)

    rims = viewers.rims(_RIM_POINTS)
    rims += (rims - viewers.centres[:, None]) * _ROUND_THE_RIM * ~viewers.is_hull[:, None]
    corner, ray, edge, distance = _hits(corners, rims.ravel(), np.roll(rims, -1, axis=1).ravel())
    in_the_way = blocks[edge // _RIM_POINTS]
    is_seen = ~(in_the_way & (depths.into[corner, ray] < distance[:, None])).any(axis=1)
    corner, onward = corner[is_seen], (ray[is_seen] + _RAYS // 2) % _RAYS
    np.maximum.at(lengths.ravel(), corner * _RAYS + onward, depths.seen_to(corner, onward, in_the_way[is_seen]))

    shape = (math.ceil(size[1] / CELL_MM), math.ceil(size[0] / CELL_MM))
    cells = covered(*_fans(pivots, np.minimum(lengths, 2 * math.hypot(*size))), shape, CELL_MM)
    return as_ground(cells, CELL_MM) & shapely.box(0, 0, *size)
