"""Says what one piece is, from its footprint and the points on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from tabletop.shapes import Array
from vision.terrain.grid import Grid
from vision.terrain.notes import MAX_PARTS, USUAL_PLATE_MM, Level, PieceNote
from vision.terrain.outlines import as_rectangle, corners_of, largest, overlap, sides_of
from vision.terrain.pieces import OBJECTIVE_MAT, RUIN, UNNAMED, as_disc
from vision.terrain.survey.decks import LEVEL, SPREAD_MM, Deck, built_in, decks_in
from vision.terrain.survey.depth import Cloud
from vision.terrain.survey.masonry import measured, wall_lines
from vision.terrain.surveyed import PLATE_MM

_PLATE_ERROR_MM, _SOLID_ERROR_MM = 5.0, 12.0  # of an outline; a solid's foot is lost in its own shadow
_PARTIAL_ERROR_MM = 20.0
_MM_PER_PX = 2
_MARGIN_MM = 40  # round a piece, so that no mask is cut off
_SIGHTS_MM = 300  # lines of sight to ground this far behind a piece pass through it
_FEWEST_POINTS = 40  # raised ones; fewer are mistakes
_FEWEST_ON_A_PLATE = 150  # points, which is a patch about the size of a base
_SPECKLE_MM = 12  # the gaps between the points on one surface
_ALL_WALL = 0.25  # of a footprint is left within its rim, or less
_RIM_MM = 10  # a solid's sides have points right down to the ground, so only what is within this tells
_ROOFED = 0.6  # of a solid's footprint has a top over it, and shows no ground
_BARRICADE_MM, _BARRICADE_LENGTHS = 32, 2.5  # it is too narrow for a base, and this many times as long
_STRAIGHT = 0.6  # overlap with a bar of its mean width, which a ragged trace has and a bend has not
_LOW_MM = 20  # a block lower than this is a platform
_SLAB_MM = (-14, 6)  # points this near a floor's height are on its slab, whose edge would else pass for a wall
_SAME_STOREY_MM = 6  # decks this near in height are one floor
_MOST_STOREYS = 10  # that a note may have
_BROAD_MM = 42  # no wall's top seems so wide, even at a corner
_WALL_TOP_MM, _LEAST_FLOOR_MM = 12, 20  # a floor has the second across, further than the first from any wall's line
_TOP_PERCENTILE = 99  # a few points are always too high
_CROWN_MM, _LOWEST_TREE_MM = 20, 30  # anything narrower or lower is a bush or rubble
_BEYOND_PLATE = 0.25  # of the ground between its walls: with more than this off its footprint, a ruin has no plate


@dataclass(frozen=True)
class Site:
    """`region` is all that the piece takes up from above, and `footprint` what it covers of the mat."""

    region: shapely.Polygon
    footprint: shapely.Polygon


def _note(kind: str, shape: shapely.Polygon, height: float, decks: Sequence[Deck] = ()) -> PieceNote:
    floors: list[float] = []
    levels = []
    for deck in decks[:MAX_PARTS]:
        if not floors or deck.height - floors[-1] > _SAME_STOREY_MM:
            floors.append(round(deck.height, 1))
        if len(floors) > _MOST_STOREYS:
            floors.pop()
            break
        levels.append(Level(height=floors[-1], outline=corners_of(as_rectangle(deck.outline) or deck.outline)))
    at = np.round(shape.representative_point().coords[0], 1).tolist()
    outline, height = corners_of(shape), round(height, 1)
    return PieceNote(kind=kind, at=at, height=height, floors=tuple(floors), outline=outline, decks=tuple(levels))


def _is_solid(footprint: shapely.Polygon, raised: Cloud, low: Cloud, decks: Sequence[Deck], grid: Grid) -> bool:
    whole = grid.filled(footprint)
    inner = grid.grown(whole, -_RIM_MM)
    if inner.sum() < _ALL_WALL * whole.sum():
        return False
    tops = grid.closed(grid.counts(raised.points) > 0, _SPECKLE_MM)
    tops |= grid.filled(shapely.GeometryCollection([deck.outline for deck in decks]))
    ground = grid.opened(grid.closed(grid.counts(low.points) > 0, _SPECKLE_MM / 2), _SPECKLE_MM / 2)
    return bool(tops[inner].mean() - ground[inner].mean() > _ROOFED)


def _top_of(raised: Cloud) -> float:
    level = raised.z[raised.upness > LEVEL]
    return float(np.median(level) if len(level) > _FEWEST_POINTS else np.percentile(raised.z, _TOP_PERCENTILE))


def _plate_height(footprint: shapely.Polygon, low: Cloud, grid: Grid) -> float:
    on_it = low.z[grid.holds(grid.filled(footprint.buffer(-SPREAD_MM)), low.points)]
    return max(float(np.median(on_it)), 0) if len(on_it) > _FEWEST_POINTS else USUAL_PLATE_MM


def _off_decks(points: Array, decks: Sequence[Deck], grid: Grid) -> Array:
    for deck in decks:
        over = grid.holds(grid.filled(deck.outline.buffer(3 * SPREAD_MM)), points)
        above = points[:, 2] - deck.height
        points = points[~over | (above < _SLAB_MM[0]) | (above > _SLAB_MM[1])]
    return points


def _holds_a_disc(shape: shapely.Geometry, across_mm: float) -> bool:
    return not shape.buffer(-across_mm / 2).is_empty


def _crowns(points: Array, grid: Grid) -> list[Level]:
    high = points[points[:, 2] > _LOWEST_TREE_MM]
    patches = grid.traced(grid.opened(grid.closed(grid.counts(high) > 0, _SPECKLE_MM), _CROWN_MM))
    heights = (high[grid.holds(grid.filled(patch), high), 2] for patch in patches)
    return [
        Level(height=round(float(np.median(own))), outline=corners_of(patch.convex_hull.buffer(-SPREAD_MM)))
        for patch, own in zip(patches[:MAX_PARTS], heights, strict=False)
        if len(own) > _FEWEST_POINTS
    ]


def _as_a_mat(footprint: shapely.Polygon, height: float) -> PieceNote | None:
    disc = as_disc(footprint)
    return _note(OBJECTIVE_MAT, disc, height) if disc else None


def _as_a_solid(footprint: shapely.Polygon, height: float, decks: Sequence[Deck]) -> PieceNote:
    """A building's sides are sheer, so its roof shows which of its footprint was only a deep shadow."""
    under_roof = largest(footprint & decks[0].outline.buffer(SPREAD_MM / 2)) if decks else footprint
    block = (under_roof.area > _ROOFED * footprint.area and as_rectangle(under_roof)) or as_rectangle(footprint)
    kind = "hill" if not block else "platform" if height < _LOW_MM else "structure"
    return _note(kind, block or footprint, height, [deck for deck in decks if deck.height > height + _SAME_STOREY_MM])


def _as_built(site: Site, raised: Cloud, low: Cloud, around: Cloud, grid: Grid) -> PieceNote:
    rectangle = as_rectangle(site.footprint)
    shape, plate = rectangle or site.footprint, _plate_height(site.footprint, low, grid)
    if len(raised.z) < _FEWEST_POINTS:
        return _as_a_mat(site.footprint, plate) or _note(UNNAMED, shape, plate)
    width, length = sides_of(shape)
    if width < _BARRICADE_MM and length > _BARRICADE_LENGTHS * width:
        straight = shape.oriented_envelope.buffer((shape.area / length - width) / 2, join_style="mitre")
        return _note("barricade", straight if overlap(straight, shape) > _STRAIGHT else shape, _top_of(raised))
    decks = decks_in(raised, around, grid)
    if _is_solid(site.footprint, raised, low, decks, grid):
        return _as_a_solid(site.footprint, decks[0].height if decks else _top_of(raised), decks)
    # The top of a thick wall may pass for a narrow floor, so only broad floors are kept out of the search for walls.
    rest = _off_decks(raised.points, [deck for deck in decks if _holds_a_disc(deck.outline, _BROAD_MM)], grid)
    lines = wall_lines(rest, site.region.bounds, may_be_thick=bool(rectangle or decks))
    masonry = shapely.MultiLineString(lines).buffer(_WALL_TOP_MM)
    decks = [deck for deck in decks if _holds_a_disc(deck.outline - masonry, _LEAST_FLOOR_MM)]
    if lines or decks:
        decks = [built_in(deck, decks, lines) for deck in decks]
        built = shapely.GeometryCollection([*lines, *(deck.outline for deck in decks)]).convex_hull
        if (built - shape).area > _BEYOND_PLATE * built.area:
            shape = (built | site.footprint).convex_hull
            plate = _plate_height(shape, low, grid)
        walls = tuple(measured(line, raised.points) for line in lines)
        return _note(RUIN, shape, plate, decks).model_copy(update={"walls": walls})
    if crowns := _crowns(rest, grid):
        return _note("wood", shape, plate).model_copy(update={"crowns": tuple(crowns)})
    return _as_a_mat(site.footprint, plate) or _note(RUIN if rectangle else "crater", shape, plate)


def described(site: Site, cloud: Cloud, partial: bool) -> PieceNote:
    grid = Grid.over(site.region.bounds, _MM_PER_PX, _MARGIN_MM)
    left, bottom, right, top = site.region.buffer(_SIGHTS_MM).bounds
    x, y, _ = cloud.points.T
    around = cloud.where((x > left) & (x < right) & (y > bottom) & (y < top))
    own = around.where(grid.holds(grid.filled(site.region.buffer(2 * SPREAD_MM)), around.points))
    raised, low = own.where(own.z > PLATE_MM), own.where(own.z <= PLATE_MM)
    highest = round(float(np.percentile(raised.z, _TOP_PERCENTILE))) if len(raised.z) >= _FEWEST_POINTS else 0
    note = _as_built(site, raised, low, around, grid)
    error = _PARTIAL_ERROR_MM if partial else _SOLID_ERROR_MM if note.height > PLATE_MM else _PLATE_ERROR_MM
    return note.model_copy(update={"top": float(highest), "error": error, "partial": partial})


def roughly_described(site: Site, cloud: Cloud) -> PieceNote | None:
    """From the stands alone, which agree only on level surfaces. None where even its height is unknown."""
    note = described(site, cloud, partial=True)
    if note.height > PLATE_MM:
        return note
    ground = shapely.contains_xy(site.footprint.buffer(-_RIM_MM), *cloud.points[cloud.z <= PLATE_MM, :2].T).sum()
    if ground < _FEWEST_ON_A_PLATE:
        return None
    if note.kind == OBJECTIVE_MAT:
        return note
    kind = RUIN if note.decks or as_rectangle(site.footprint) else UNNAMED
    return note.model_copy(update={"kind": kind, "walls": (), "crowns": ()})
