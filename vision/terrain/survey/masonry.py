"""The walls among a piece's points: straight, thin and upright."""

from __future__ import annotations

from itertools import combinations, islice

import numpy as np
import scipy  # `stats` is slow to load, so it waits until it is used
import shapely

from tabletop.shapes import Array
from vision.terrain.grid import Grid
from vision.terrain.notes import MAX_PARTS, MeasuredWall
from vision.terrain.survey.decks import SPREAD_MM
from vision.terrain.walls import lines_among

_CELL_MM, _FEWEST_IN_CELL = 4, 2  # a lone point is a mistake
_BAND_MM, _FLANK_MM = 9, 28  # on each side: a wall's points lie in the first, and few in the second
_LONG_MM, _THICK_BAND_MM = 60, 12  # a wall that is longer than a tree is wide may be thicker too
_THIN = 0.75  # that share, away from the ends; a line through a tree's crown has about half
_SHORTEST_MM = 22  # the short leg of a corner, less what the long one has taken of it
_LONGEST_GAP_MM = 22  # no base fits through one so narrow
_LOWEST_MM = 14  # less is rubble
_STRETCH_MM, _MOST_STRETCHES = 15, 40  # each has its own height; about one merlon
_TOP_PERCENTILE = 95  # a few points are always too high
_MEETING_MM = 24  # walls whose ends come this near to a corner meet in it
_ASKEW = 0.4  # the sine of the least angle between two walls that makes a corner
_SAME_WALL = 0.5  # of a line, beside a wall that is already found: it is that wall's buttresses


def _in_frame(line: shapely.LineString, points: Array) -> Array:
    """Complex: along it from its start, and across it."""
    start, end = np.array(line.coords) @ (1, 1j)
    return np.asarray((points[:, :2] @ (1, 1j) - start) * abs(end - start) / (end - start))


def _centred(line: shapely.LineString, points: Array) -> shapely.LineString:
    """Through the middle of its points, stretch by stretch, so that a wall that meets it does not pull it askew."""
    local = _in_frame(line, points)
    local = local[(np.abs(local.imag) < _THICK_BAND_MM) & (local.real > 0) & (local.real < line.length)]
    stretch = local.real // _CELL_MM
    middles = np.array([(each * _CELL_MM, np.median(local.imag[stretch == each])) for each in np.unique(stretch)])
    slope, offset = scipy.stats.theilslopes(middles[:, 1], middles[:, 0])[:2] if len(middles) > 1 else (0, 0)
    start, end = np.array(line.coords) @ (1, 1j)
    along = np.array([SPREAD_MM, line.length - SPREAD_MM])
    ends = start + (along + 1j * (offset + slope * along)) * (end - start) / line.length
    return shapely.LineString(np.column_stack([ends.real, ends.imag]))


def _is_a_wall(line: shapely.LineString, points: Array, may_be_thick: bool) -> bool:
    local, heights = _in_frame(line, points), points[:, 2]
    stretch, across = local.real // _STRETCH_MM, np.abs(local.imag)
    thin, band = [], _THICK_BAND_MM if may_be_thick and line.length > _LONG_MM else _BAND_MM
    for each in range(int(line.length // _STRETCH_MM) + 1):
        flank = across[(stretch == each) & (across < _FLANK_MM)]
        thin.append((flank < band).mean() if len(flank) else 0)
    own = heights[(across < _BAND_MM) & (local.real > 0) & (local.real < line.length)]
    return bool(len(own) and np.median(thin) > _THIN and np.percentile(own, _TOP_PERCENTILE) > _LOWEST_MM)


def _joined(lines: list[shapely.LineString]) -> list[shapely.LineString]:
    """No model may slip through a corner, where the first wall found has taken the other's last points."""
    ends = [np.array(line.coords) for line in lines]
    for one, other in combinations(ends, 2):
        directions = np.column_stack([one[1] - one[0], other[0] - other[1]])
        if abs(np.linalg.det(directions / np.linalg.norm(directions, axis=0))) < _ASKEW:
            continue
        corner = one[0] + directions[:, 0] * np.linalg.solve(directions, other[0] - one[0])[0]
        if all(shapely.LineString(wall).distance(shapely.Point(corner)) < _MEETING_MM for wall in (one, other)):
            for wall in (one, other):
                apart = np.linalg.norm(wall - corner, axis=1)
                if apart.min() < _MEETING_MM < apart.max():
                    wall[apart.argmin()] = corner
    return [shapely.LineString(wall) for wall in ends]


def wall_lines(points: Array, bounds: tuple[float, ...], may_be_thick: bool) -> list[shapely.LineString]:
    """`points` are those that are raised, and on no level surface. A row of trees is like a thick wall."""
    grid = Grid.over(bounds, _CELL_MM, _FLANK_MM)
    cells = grid.to_mm(np.argwhere(grid.counts(points) >= _FEWEST_IN_CELL)[:, ::-1])
    lines: list[shapely.LineString] = []
    for rough in islice(lines_among(cells, _SHORTEST_MM, _LONGEST_GAP_MM), MAX_PARTS):
        line = _centred(rough, points)
        known = shapely.MultiLineString(lines).buffer(2 * _BAND_MM)
        if (line & known).length < _SAME_WALL * line.length and _is_a_wall(line, points, may_be_thick):
            lines.append(line)
    return _joined(lines)


def measured(line: shapely.LineString, points: Array) -> MeasuredWall:
    local, count = _in_frame(line, points), min(max(round(line.length / _STRETCH_MM), 1), _MOST_STRETCHES)
    stretch = np.where(np.abs(local.imag) < _BAND_MM, local.real // (line.length / count), -1)
    tops = {n: np.percentile(points[stretch == n, 2], _TOP_PERCENTILE) for n in range(count) if (stretch == n).any()}
    filled = np.interp(range(count), list(tops), list(tops.values()))
    return MeasuredWall(ends=np.round(line.coords, 1).tolist(), tops=np.rint(filled).tolist())
