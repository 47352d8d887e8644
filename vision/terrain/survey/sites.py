"""Parts the table into the places where each piece stands."""

from __future__ import annotations

import numpy as np
import shapely

from tabletop.shapes import Array, Point
from vision.terrain.grid import Grid
from vision.terrain.outlines import largest, parted_at_necks
from vision.terrain.pieces import MIN_AREA_MM2
from vision.terrain.survey.decks import SPREAD_MM
from vision.terrain.survey.depth import Cloud
from vision.terrain.survey.describing import Site
from vision.terrain.surveyed import PLATE_MM

_MM_PER_PX, _SPECKLE_MM = 2, 10  # the second is the gap between points on one surface
_SHORTEST_MM = 55  # anything smaller is a model or a die that was left on the table
_WISP_MM = 5  # narrower than any wall: the edge of a shadow
_OFF_MAT_MM = 10  # a piece may overhang its edge
_IN_ONE_PIECE = 0.9  # less, and part of its foot was missed
_ON_THE_GROUND = 0.3  # of what it takes up: a piece that shows less than this on the mat is painted like it


def _raised_ground(cloud: Cloud, size_mm: Point) -> shapely.Geometry:
    """Wherever there is something higher than a plate."""
    grid = Grid.over((0, 0, *size_mm), _MM_PER_PX, 2 * _OFF_MAT_MM)
    raised = grid.closed(grid.counts(cloud.points[cloud.z > PLATE_MM]) > 0, _SPECKLE_MM)
    return shapely.union_all(grid.traced(grid.grown(raised, -SPREAD_MM)))


def _footprint(region: shapely.Polygon, covered: shapely.Geometry) -> shapely.Polygon:
    if covered.area < _ON_THE_GROUND * region.area:
        return region
    foot = largest(covered)
    return foot if foot.area > _IN_ONE_PIECE * covered.area else covered.convex_hull


def sites_in(covered: Array, grid: Grid, cloud: Cloud, size_mm: Point) -> list[Site]:
    """`covered` is the ground that is not bare mat."""
    table = shapely.box(0, 0, *size_mm)
    covered = grid.opened(covered & grid.filled(table.buffer(_OFF_MAT_MM)), _WISP_MM)
    on_ground = shapely.union_all(grid.traced(covered))
    sites = []
    for patch in grid.traced(covered | grid.filled(_raised_ground(cloud, size_mm))):
        for region in parted_at_necks(patch):
            across = 2 * shapely.minimum_bounding_radius(region)
            if region.area > MIN_AREA_MM2 and across > _SHORTEST_MM and table.contains(region.centroid):
                sites.append(Site(region, _footprint(region, region & on_ground)))
    return sorted(sites, key=lambda site: np.array(site.region.centroid.coords[0]).tolist())
