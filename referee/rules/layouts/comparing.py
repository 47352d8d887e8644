"""Which piece on the table is which area of a layout, and how far it is from its place.

A camera may outline touching pieces as one, or one as two. So the areas that are in place are found from the ground
that is covered, whichever piece covers it. Only what is left over is paired by shape.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, product

import shapely

from referee.geometry.fitting import Fit, best_fit
from referee.rules.core.board import KINDS, Terrain
from referee.rules.layouts.plan import Layout, footprints, ground_of
from tabletop.shapes import inches

NEAR_ENOUGH = inches(0.5)  # for a piece to be left where it is
STRAIGHT_ENOUGH = 6  # degrees
_OUTLINE_ERROR_MM = 5
_THIN_MM = 4  # half the width of a strip of bare ground that is only a ragged outline
_BARE_MM2 = 150  # of an area, beyond such strips, for it to be out of place
_SHIFTED_MM2 = 20  # or this much, if as much again stands just outside it
_SLIVER_MM = 8  # half the width of what is left of a piece, for that to be only a ragged outline
_LEAN_MM, _MOSTLY = 75, 0.7  # how far a ruin's wall seems to lean at the table's edge; and a share of a piece
_TOUCHING_MM = 12
_SAME_SIZE = 1.45  # as a ratio of areas
_SAME_SHAPE, _SAME_GROUP = 0.7, 0.8  # of overlap, once one is laid over the other; and for two at once
_TRUE_OUTLINE = 0.85  # of overlap, for an outline to show where a piece's walls stand
_SHAPE_WORTH = inches(60)  # of carrying: a piece that fits a tenth better may come from 6" further
_WALLS_FOLLOW = (inches(6), 45)  # a piece that is further out, or more turned, could be any way round
_MOST_LEFT_OVER = 24  # pieces, largest first, that are tried against the empty places


@dataclass(frozen=True)
class Match:
    """`fit` takes the areas to where their pieces stand."""

    areas: tuple[Terrain, ...]
    fit: Fit

    @property
    def is_in_place(self) -> bool:
        return self.fit.distance < NEAR_ENOUGH and abs(self.fit.turn) < STRAIGHT_ENOUGH


@dataclass(frozen=True)
class Comparison:
    matches: tuple[Match, ...]
    missing: tuple[Terrain, ...]
    unlike: tuple[Terrain, ...]  # areas on which something of another shape stands
    extra: tuple[shapely.Polygon, ...]


def _is_covered(area: Terrain, ground: shapely.Geometry, stray: shapely.Geometry) -> bool:
    """Whether the area is covered, and not merely by a larger piece that belongs elsewhere."""
    bare = area.polygon - ground
    around = area.polygon.buffer(2 * NEAR_ENOUGH) - area.polygon.buffer(NEAR_ENOUGH)
    spilt = (area.polygon.buffer(2 * NEAR_ENOUGH) & stray).buffer(-_OUTLINE_ERROR_MM)
    # An outline may be short or long on one side. One that is both has probably been moved.
    is_shifted = min(bare.buffer(-_THIN_MM / 2).area, spilt.area) > _SHIFTED_MM2
    return bool(bare.buffer(-_THIN_MM).area < _BARE_MM2 and (around & stray).area < around.area / 3 and not is_shifted)


def _where_they_stand(areas: Sequence[Terrain], ground: shapely.Geometry) -> Iterator[Match]:
    """Areas that are covered may still be a little out, and their walls with them."""
    for part in shapely.get_parts(ground):
        if own := tuple(area for area in areas if part.intersects(area.polygon.representative_point())):
            fit, likeness = best_fit(place := ground_of(own), part)
            # Tall walls lean out and fatten an outline. Only ground that is left bare shows that a piece has moved.
            explains = (fit.carry(place) - part).area < (place - part).area / 2
            is_true = explains and likeness > _TRUE_OUTLINE and (len(own) == 1 or Match(own, fit).is_in_place)
            yield Match(own, fit if is_true else Fit(fit.start, fit.start))


def _left_over(pieces: Sequence[Terrain], areas: Sequence[Terrain]) -> list[shapely.Polygon]:
    """The terrain that lies beyond the areas which are in place, and beyond the ground that their walls lean over."""
    placed, left = ground_of(areas), []
    leant_over = shapely.MultiLineString([wall for area in areas for wall in area.walls]).buffer(_LEAN_MM)
    for piece in (ground_of([each]) for each in pieces):
        if not piece.intersects(placed):
            left += list(shapely.get_parts(piece))
            continue
        rest = piece - placed
        parts = shapely.get_parts(rest.buffer(-_SLIVER_MM).buffer(_SLIVER_MM, join_style="mitre") & rest)
        left += [part for part in parts if (part & leant_over).area < part.area * _MOSTLY]
    return sorted((part for part in left if part.area), key=lambda part: -part.area)


def _groups(shapes: Sequence[shapely.Geometry]) -> dict[tuple[int, ...], shapely.Geometry]:
    """Each shape alone, and each two that touch, keyed by their indices."""
    pairs = (p for p in combinations(range(len(shapes)), 2) if shapes[p[0]].dwithin(shapes[p[1]], _TOUCHING_MM))
    return {**{(n,): shape for n, shape in enumerate(shapes)}, **{(a, b): shapes[a] | shapes[b] for a, b in pairs}}


def _paired(areas: Sequence[Terrain], left: Sequence[shapely.Polygon]) -> Iterator[tuple[Match, tuple[int, ...]]]:
    """Pairs empty areas with left-over pieces, the best first. Each match comes with the numbers of its pieces."""
    tried = []
    for (wanted, place), (found, shape) in product(_groups([a.polygon for a in areas]).items(), _groups(left).items()):
        is_group = len(wanted) + len(found) > 2
        if 1 / _SAME_SIZE < shape.area / place.area < _SAME_SIZE and (not is_group or shape.intersects(place)):
            fit, likeness = best_fit(place, shape)
            if likeness > (_SAME_GROUP if is_group else _SAME_SHAPE):
                tried.append((fit.distance - likeness * _SHAPE_WORTH, wanted, found, fit))
    used_areas: set[int] = set()
    used_pieces: set[int] = set()
    for _, wanted, found, fit in sorted(tried, key=lambda each: each[0]):
        if used_areas.isdisjoint(wanted) and used_pieces.isdisjoint(found):
            used_areas.update(wanted)
            used_pieces.update(found)
            yield Match(tuple(areas[n] for n in wanted), fit), found


@lru_cache(maxsize=8)
def _compared(layout: Layout, pieces: tuple[Terrain, ...]) -> Comparison:
    ground = ground_of(pieces)
    generous, stray = ground.buffer(_OUTLINE_ERROR_MM), ground - layout.ground
    placed = [area for area in layout.areas if _is_covered(area, generous, stray)]
    empty, taken = [area for area in layout.areas if area not in placed], ground_of(placed)
    left = _left_over(pieces, placed)
    paired = list(_paired(empty, left[:_MOST_LEFT_OVER]))
    unfilled = [area for area in empty if not any(area in match.areas for match, _ in paired)]
    unused = [part for n, part in enumerate(left) if not any(n in found for _, found in paired)]
    unlike = [a for a in unfilled if any((a.polygon & p).area > min(a.polygon.area, p.area) / 3 for p in unused)]
    explained = ground_of(unlike) | taken.buffer(_OUTLINE_ERROR_MM)
    # Outlines are rough, so what adjoins an area must be large to be another piece.
    smallest = min(area.polygon.area for area in layout.areas) / _SAME_SIZE
    return Comparison(
        (*_where_they_stand(placed, generous.buffer(-_OUTLINE_ERROR_MM)), *(match for match, _ in paired)),
        missing=tuple(area for area in unfilled if area not in unlike),
        unlike=tuple(unlike),
        extra=tuple(p for p in unused if p.disjoint(explained) or (p - explained).area > smallest),
    )


def compare(layout: Layout, terrain: Sequence[Terrain]) -> Comparison:
    """Only outlines matter, so naming a piece costs no new comparison."""
    return _compared(layout, tuple(Terrain("", piece.outline) for piece in footprints(terrain)))


@lru_cache(maxsize=8)
def pieces_on(layout: Layout, terrain: tuple[Terrain, ...]) -> list[tuple[Terrain, list[Terrain]]]:
    """Each piece that is on or near its place, with its areas. Their walls are moved to where the piece stands."""
    pieces = {piece.id: piece for piece in footprints(terrain)}
    shapes = {number: ground_of([piece]) for number, piece in pieces.items()}
    own: dict[int, list[Terrain]] = {}
    for match in compare(layout, terrain).matches:
        is_near = match.fit.distance < _WALLS_FOLLOW[0] and abs(match.fit.turn) < _WALLS_FOLLOW[1]
        for area in match.areas:
            stands = match.fit.carry(area.polygon)
            lines = [match.fit.carry(shapely.LineString(wall)) for wall in area.walls if is_near]
            on_it = [n for n, shape in shapes.items() if (shape & stands).area > min(shape.area, stands.area) / 2]
            for number in on_it:
                walls = (
                    line for line in lines if min(on_it, key=lambda n: shapes[n].distance(line.centroid)) == number
                )
                own.setdefault(number, []).append(replace(area, walls=tuple((w.coords[0], w.coords[1]) for w in walls)))
    return [(pieces[number], areas) for number, areas in own.items()]


@lru_cache(maxsize=8)
def furnished(layout: Layout, terrain: tuple[Terrain, ...], with_walls: bool) -> tuple[Terrain, ...]:
    """Each piece that is on or near its place gets the layout's walls, and its kind if nobody has named it."""
    changed = {piece.id: _with(piece, areas, with_walls) for piece, areas in pieces_on(layout, terrain)}
    return tuple(changed.get(piece.id, piece) for piece in terrain)


def _with(piece: Terrain, areas: Sequence[Terrain], with_walls: bool) -> Terrain:
    kind = piece.kind if piece.kind in KINDS else max(areas, key=lambda area: area.polygon.area).kind
    walls = tuple(wall for area in areas for wall in area.walls) if with_walls else ()
    return replace(piece, kind=kind, walls=walls or piece.walls, guessed_walls=() if walls else piece.guessed_walls)
