"""The level surfaces among a piece's points: floors, roofs and hilltops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # `signal` is slow to load, so it waits until it is used
import shapely

from vision.terrain.grid import Grid
from vision.terrain.outlines import along_edge, largest
from vision.terrain.survey.depth import Cloud

LEVEL = 0.8  # the upness of a point on a level surface
SPREAD_MM = 4  # points spill this far past an edge, since they are matched by patches
_SLAB_MM, _AROUND_MM = 2.5, 12  # a surface's points lie within the first of its height, and few within the second
_FLAT = 0.6  # that share; a tree's crown has less than half
_APART_MM = 15  # between levels; less is only the clutter on a roof
_FEWEST_POINTS = 60  # about what one pair of pictures finds on the smallest floor
_GAP_MM, _NARROWEST_MM = 20, 26  # that is closed in a surface, and that could hold a base
_LEAST_AREA_MM2 = 900  # one base
_SEEN_THROUGH_MM = 10  # lines of sight must cross a patch this wide, for a few of them are always wrong
_EDGED, _EDGE_MM = 0.8, 8  # this share of a surface's edge has points by it: it is no mere span between two walls
_TO_WALL_MM = 22  # a floor's last strip beside a wall is seldom seen


@dataclass(frozen=True)
class Deck:
    outline: shapely.Polygon
    height: float


def _decks_at(z: float, raised: Cloud, around: Cloud, grid: Grid) -> Iterator[Deck]:
    """A plainly painted surface shows only by its edges, so it is whatever they span that nothing is seen through."""
    level = raised.where(raised.upness > LEVEL)
    slab = grid.counts(level.points[np.abs(level.z - z) < _SLAB_MM]) > 0
    through = grid.opened(grid.closed(grid.counts(around.crossings(z)) > 0, _SEEN_THROUGH_MM), _SEEN_THROUGH_MM)
    edges = grid.grown(grid.counts(raised.points[raised.z > z - _SLAB_MM]) > 0, _EDGE_MM)
    solid = grid.closed(slab, _GAP_MM)
    spans = grid.filled(shapely.GeometryCollection([patch.convex_hull for patch in grid.traced(solid)]))
    for patch in grid.traced(grid.opened(spans & (~through | grid.closed(slab, _GAP_MM / 3)), _NARROWEST_MM)):
        over = level.z[grid.holds(grid.filled(patch), level.points)] - z
        on_it, near = over[np.abs(over) < _SLAB_MM], over[np.abs(over) < _AROUND_MM]
        is_flat = len(on_it) > max(_FLAT * len(near), _FEWEST_POINTS)
        if is_flat and patch.area > _LEAST_AREA_MM2 and grid.holds(edges, along_edge(patch)).mean() > _EDGED:
            # Opening has rounded its corners off.
            whole = grid.traced(grid.filled(patch) | (solid & grid.grown(grid.filled(patch), _NARROWEST_MM / 4)))[0]
            trimmed = largest(whole.buffer(-SPREAD_MM))
            yield Deck(trimmed, z + float(np.median(on_it)))


def decks_in(raised: Cloud, around: Cloud, grid: Grid) -> list[Deck]:
    """Lowest first. `around` has every point near the piece, those on the ground too."""
    heights = np.rint(raised.z[raised.upness > LEVEL]).astype(int)
    counts = np.convolve(np.bincount(heights, minlength=1), (1, 1, 1))[1:]
    peaks, _ = scipy.signal.find_peaks(counts, _FEWEST_POINTS, distance=_APART_MM)
    return [deck for z in peaks.tolist() for deck in _decks_at(z, raised, around, grid)]


def built_in(deck: Deck, others: Sequence[Deck], walls: Sequence[shapely.LineString]) -> Deck:
    """With the parts that are out of sight: those under the floor above, and against the walls."""
    shape = deck.outline
    for above in others:
        if above.height > deck.height + _APART_MM and (above.outline & shape).area > above.outline.area / 4:
            shape |= above.outline
    for wall in walls:
        beside = shape & wall.buffer(_TO_WALL_MM, cap_style="flat")
        if beside.area:
            feet = wall.interpolate(wall.project(shapely.points(shapely.get_coordinates(beside))))
            shape |= shapely.GeometryCollection([beside, *feet]).convex_hull
    return Deck(largest(shape), deck.height)
