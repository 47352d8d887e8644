"""A ruin's walls, as straight lines through where the network says that they meet the ground."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np
import shapely

from tabletop.shapes import Array, Point
from vision.overhead import cells_in, from_cells, grown

Wall = tuple[Point, Point]

_SURE = 0  # log odds; on virtual tables, any less adds about as much that is wrong as is right
_OVERHANG_MM = 8  # beyond the piece's silhouette, since the network draws a wall thicker than it is
_HALF_BAND_MM = 9  # to each side of a line: as thick as a wall shows
_LONGEST_GAP_MM = 12  # a wider one may be a doorway
_SHORTEST_MM = 35  # anything less is as likely to be rubble
_TRIM_MM = 8  # off each end, so that any doubt is in the mover's favour
_MOST_WALLS = 6  # two corners and a third side; any further line is rubble
_HEADINGS = np.exp(1j * np.radians(np.arange(0, 180, 3)))


def _longest_run(along: Array, gap_mm: float) -> Array:
    """The indices of the most points that follow one another closely."""
    order = np.argsort(along)
    return max(np.split(order, np.flatnonzero(np.diff(along[order]) > gap_mm) + 1), key=len)


def _fullest_band(points: Array, gap_mm: float) -> Array:
    """The indices of the most points that one straight wall can account for. Points are complex."""
    runs = []
    for heading in _HEADINGS:
        turned = points / heading
        across = np.sort(turned.imag)
        counts = np.searchsorted(across, across + 2 * _HALF_BAND_MM) - np.arange(len(across))
        middle = across[counts.argmax()] + _HALF_BAND_MM
        within = np.flatnonzero(np.abs(turned.imag - middle) <= _HALF_BAND_MM + 1e-6)
        runs.append(within[_longest_run(turned.real[within], gap_mm)])
    return max(runs, key=len)


def _through(points: Array) -> shapely.LineString:
    middle = points.mean()
    heading = np.exp(1j * np.angle(((points - middle) ** 2).sum()) / 2)
    along = ((points - middle) / heading).real
    ends = middle + np.array([along.min(), along.max()]) * heading
    return shapely.LineString(np.column_stack([ends.real, ends.imag]))


def _trimmed(line: shapely.LineString) -> Wall:
    start, end = (line.interpolate(at) for at in (_TRIM_MM, line.length - _TRIM_MM))
    return (round(start.x, 1), round(start.y, 1)), (round(end.x, 1), round(end.y, 1))


def lines_among(points_mm: Array, shortest_mm: float, gap_mm: float) -> Iterator[shapely.LineString]:
    """The straight runs that might be walls, the fullest first."""
    points = points_mm @ (1, 1j)
    while len(points):
        band = _fullest_band(points, gap_mm)
        line = _through(points[band])
        if line.length < shortest_mm:
            return
        yield line
        points = np.delete(points, band)


def walls_in(silhouette: shapely.Polygon, logits: Array) -> tuple[Wall, ...]:
    cells = np.argwhere((logits > _SURE) & grown(cells_in(silhouette, logits.shape), _OVERHANG_MM))
    lines = lines_among(from_cells(cells[:, ::-1]), _SHORTEST_MM, _LONGEST_GAP_MM)
    return tuple(map(_trimmed, islice(lines, _MOST_WALLS)))
