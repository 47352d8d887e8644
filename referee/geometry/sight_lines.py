"""Whether any straight line joins two bases without crossing a screen.

If one does, it can be slid and turned until it just grazes the screens' corners or a base's rim, or runs to the middle
of the target. There are few such lines, and all are tried.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from tabletop.shapes import Array, Footprint

HAIR_MM = 0.01  # every screen is this much larger, so that no line slips between two that touch
_RIM_POINTS = 32  # whose polygon lies within 0.5% of the rim
_ROUGH_POINTS, _ROUGH_SHARE = 8, 0.08  # an octagon lies within this share of the rim
_TINY = 1e-12


@dataclass(frozen=True)
class Screen:
    """Something that lines may not cross. Its points are complex numbers, as are all in this file."""

    area: shapely.Geometry
    edges: Array  # the start and the end of each, anticlockwise
    corners: Array  # that stick out, each a hair clear of it
    sides: Array  # from each of those to its two neighbours
    middle: complex  # of a circle that holds it all
    radius: float

    @classmethod
    def of(cls, shape: shapely.Geometry, grown_by: float = 0) -> Screen:
        area, outside = (shape.buffer(grown_by + n * HAIR_MM, join_style="mitre", cap_style="square") for n in (1, 2))
        shapely.prepare(area)
        edges = np.vstack([np.column_stack([ring, np.roll(ring, -1)]) for ring in _rings(area)])
        corners = np.concatenate(_rings(outside))
        sides = np.vstack([np.column_stack([np.roll(r, 1) - r, np.roll(r, -1) - r]) for r in _rings(outside)])
        sticks_out = cross(sides[:, 1], sides[:, 0]) > 0
        middle = complex(*area.envelope.centroid.coords[0])
        return cls(area, edges, corners[sticks_out], sides[sticks_out], middle, abs(edges - middle).max())

    def meets(self, segments: Array) -> Array:
        """Whether each crosses its outline. Thousands are tried at once, and making a geometry of each is slow."""
        starts, steps = segments[:, 0], segments[:, 1] - segments[:, 0]
        across, bound = as_pairs(steps * 1j), cross(steps, starts)[:, None]
        first, second = (across @ as_pairs(ends).T > bound for ends in self.edges.T)
        segment, edge = np.nonzero(first != second)  # its whole line crosses that edge
        start, end = self.edges[edge, :1], self.edges[edge, 1:]
        is_left = cross(end - start, segments[segment] - start) > 0
        return np.bincount(segment[is_left[:, 0] != is_left[:, 1]], minlength=len(segments)) > 0


def _rings(area: shapely.Geometry) -> list[Array]:
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))
    return [as_complex(shapely.get_coordinates(ring))[:-1] for ring in rings]


def as_complex(points: Array) -> Array:
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def as_pairs(points: Array) -> Array:
    return np.ascontiguousarray(points[..., None]).view(float)


def cross(first: Array, second: Array) -> Array:
    return np.asarray(first.real * second.imag - first.imag * second.real)


@dataclass(frozen=True)
class Bases:
    """Footprints, as arrays."""

    centres: Array
    turns: Array
    halves: Array  # of the length and the width
    is_hull: Array

    @classmethod
    def of(cls, footprints: Sequence[Footprint], grown_by: Array | float = 0) -> Bases:
        halves = np.array([(each.base.length, each.base.width) for each in footprints]) / 2
        return cls(
            np.array([complex(each.x, each.y) for each in footprints]),
            np.exp(1j * np.radians([each.angle for each in footprints])),
            np.maximum(halves + np.reshape(grown_by, (-1, 1)), 2 * HAIR_MM),
            np.array([each.base.hull for each in footprints]),
        )

    @property
    def reaches(self) -> Array:
        """The distance from the middle of each base to its farthest part."""
        return np.asarray(np.where(self.is_hull, np.hypot(*self.halves.T), self.halves.max(axis=1)))

    def only(self, which: Array) -> Bases:
        return Bases(self.centres[which], self.turns[which], self.halves[which], self.is_hull[which])

    def _placed(self, unit: Array) -> Array:
        """Maps points of a unit circle or square to just inside each rim."""
        along, across = (self.halves - HAIR_MM / 10).T[:, :, None]
        return np.asarray(self.centres[:, None] + self.turns[:, None] * (unit.real * along + 1j * unit.imag * across))

    def rims(self, count: int = _RIM_POINTS) -> Array:
        """Points round each rim. `count` is a multiple of 8, so that they include a hull's corners."""
        circle = np.exp(1j * np.arange(count) * math.tau / count)
        square = circle / np.maximum(abs(circle.real), abs(circle.imag))
        return self._placed(np.where(self.is_hull[:, None], square, circle))

    def flanks(self, eyes: Array) -> Array:
        """The two points of each rim that seem farthest left and right. The last axis of `eyes` is by base."""
        seen_from = self._local(eyes - self.centres)
        # On a unit circle, the tangents touch at this angle either side of the eye. On a square they touch corners.
        half = np.arccos(1 / np.maximum(abs(seen_from), 1))
        on_a_circle = np.exp(1j * (np.angle(seen_from)[..., None] + half[..., None] * (-1, 1)))
        square = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
        bearings = np.angle((square - seen_from[..., None]) * -seen_from[..., None].conj())
        on_a_square = square[np.stack([bearings.argmin(axis=-1), bearings.argmax(axis=-1)], axis=-1)]
        return self._placed(np.where(self.is_hull[:, None], on_a_square, on_a_circle))

    def _local(self, offsets: Array) -> Array:
        """Turns offsets into the frame where each base is a unit circle or square."""
        turned = offsets * self.turns.conj()
        return np.asarray(turned.real / self.halves[:, 0] + 1j * turned.imag / self.halves[:, 1])

    def spans(self, origins: Array, steps: Array) -> tuple[Array, Array]:
        """By line and base, after how many steps the line goes in and comes out. If it misses, that is NaN."""
        start, step = self._local(origins[:, None] - self.centres), self._local(steps[:, None])
        speed = abs(step) ** 2
        middle, room = -(start * step.conj()).real / speed, speed - cross(start, step) ** 2
        half = np.sqrt(np.where(room < 0, np.nan, room)) / speed
        into, out = middle - half, middle + half
        if (hulls := self.is_hull).any():
            start, step = as_pairs(start[:, hulls]), as_pairs(step[:, hulls])
            walls = (np.array([-1, 1]) - start[..., None]) / np.where(step == 0, _TINY, step)[..., None]
            first, last = walls.min(axis=-1).max(axis=-1), walls.max(axis=-1).min(axis=-1)
            into[:, hulls], out[:, hulls] = (np.where(first <= last, each, np.nan) for each in (first, last))
        return into, out


def _grazes(sides: Array, headings: Array) -> Array:
    """Whether a line through a corner keeps both of its sides on one hand."""
    return np.asarray(cross(sides[..., 0], headings) * cross(sides[..., 1], headings) >= -_TINY)


def _shores(viewers: Bases, screens: Sequence[Screen]) -> Array:
    """Where a viewer's rim comes out of a screen that it partly stands in."""
    outlines, found = shapely.linearrings(as_pairs(viewers.rims())), [np.empty(0, complex)]
    for screen in screens:
        if (met := shapely.intersects(screen.area, outlines)).any():
            edge = screen.area.buffer(HAIR_MM, join_style="mitre").boundary
            found.append(as_complex(shapely.get_coordinates(shapely.intersection(outlines[met], edge))))
    return np.concatenate(found)


def _critical_lines(viewers: Bases, targets: Bases, screens: Sequence[Screen]) -> Array:
    """The lines that graze a corner, and so may be the only clear ones. Each is given as two points."""
    corners, sides = (np.concatenate([getattr(screen, part) for screen in screens]) for part in ("corners", "sides"))
    matters = shapely.intersects_xy(corridor(viewers, targets), corners.real, corners.imag)
    shores = _shores(viewers, screens)
    corners = np.concatenate([corners[matters], shores])
    sides = np.concatenate([sides[matters], np.zeros((len(shores), 2))])
    middles = np.broadcast_to(targets.centres, (len(corners), len(targets.centres)))
    ends = np.hstack([viewers.flanks(corners[:, None]).reshape(len(corners), 2 * len(viewers.centres)), middles])
    corner, end = np.nonzero(_grazes(sides[:, None], ends - corners[:, None]))
    grazing = _grazes(sides[:, None], corners - corners[:, None])
    first, second = np.nonzero(np.triu(grazing & grazing.T, 1))
    lines = np.hstack([[corners[corner], ends[corner, end]], [corners[first], corners[second]]]).T
    return np.asarray(lines[lines[:, 0] != lines[:, 1]])


def _pass_near(segments: Array, screens: Sequence[Screen]) -> Array:
    """Whether each segment passes near each screen. Most are nowhere near, and this is quick to tell."""
    middles, radii = np.array([each.middle for each in screens], complex), np.array([each.radius for each in screens])
    steps = segments[:, 1] - segments[:, 0]
    lengths, headings = abs(steps), np.exp(1j * np.angle(steps))
    along, aside = (_offsets(segments.mean(axis=1), way, middles) for way in (headings, headings * 1j))
    return np.asarray((aside <= radii) & (along <= radii + lengths[:, None] / 2))


def _offsets(origins: Array, headings: Array, points: Array) -> Array:
    """How far each point is from each origin, in the direction of that origin's heading."""
    return np.asarray(abs(as_pairs(headings) @ as_pairs(points).T - (origins * headings.conj()).real[:, None]))


def crossed(segments: Array, screens: Sequence[Screen], counts: Array) -> Array:
    """Whether each segment crosses each screen. Only the pairs in `counts` are looked at."""
    met = counts & _pass_near(segments, screens)
    for index in np.flatnonzero(met.any(axis=0)).tolist():
        tried = np.flatnonzero(met[:, index])
        met[tried, index] = screens[index].meets(segments[tried])
    return np.asarray(met)


def _are_clear(segments: Array, screens: Sequence[Screen], counts: Array) -> Array:
    clear, near = np.ones(len(segments), bool), counts & _pass_near(segments, screens)
    for index in np.argsort(-near.sum(axis=0))[: near.any(axis=0).sum()]:  # the likeliest to block first
        if (tried := clear & near[:, index]).any():
            clear[tried] = ~screens[index].meets(segments[tried])
    return clear


def _open_lines(lines: Array, viewers: Bases, targets: Bases, screens: Sequence[Screen], always: Array) -> Array:
    """The lines that meet both units, and that are not cut between the two by a screen that `always` counts."""
    for bases in (targets, viewers):
        steps = lines[:, 1] - lines[:, 0]
        lines = lines[(_offsets(lines[:, 0], 1j * steps / abs(steps), bases.centres) <= bases.reaches).any(axis=1)]
    origins, steps = lines[:, 0], lines[:, 1] - lines[:, 0]
    spans = [bases.spans(origins, steps) for bases in (viewers, targets)]
    leaves = np.minimum(*(np.fmax.reduce(out, axis=1) for _, out in spans))
    arrives = np.maximum(*(np.fmin.reduce(into, axis=1) for into, _ in spans))
    between = origins[:, None] + steps[:, None] * np.column_stack([leaves, arrives])
    lines, between, is_apart = (each[np.isfinite(leaves)] for each in (lines, between, leaves < arrives))
    return np.asarray(lines[_are_clear(between, screens, is_apart[:, None] & always)])


def _gaps(lines: Array, viewers: Bases, targets: Bases, wanted: Array) -> tuple[Array, Array, Array]:
    """Wherever a line meets a wanted viewer and target: those two, and the segment between them."""
    origins, steps = lines[:, 0], lines[:, 1] - lines[:, 0]
    into_viewer, out_of_viewer = viewers.spans(origins, steps)
    into_target, out_of_target = targets.spans(origins, steps)
    line, viewer, target = np.nonzero(np.isfinite(into_viewer)[:, :, None] & np.isfinite(into_target)[:, None] & wanted)
    is_ahead = into_target[line, target] > into_viewer[line, viewer]
    leaves = np.where(is_ahead, out_of_viewer[line, viewer], into_viewer[line, viewer])
    arrives = np.where(is_ahead, into_target[line, target], out_of_target[line, target])
    return viewer, target, origins[line, None] + steps[line, None] * np.column_stack([leaves, arrives])


def corridor(viewers: Bases, targets: Bases) -> shapely.Polygon:
    """All the ground that a line between them could cross."""
    rims = np.concatenate([viewers.rims(_ROUGH_POINTS).ravel(), targets.rims(_ROUGH_POINTS).ravel()])
    beyond = 1 + _ROUGH_SHARE * max(viewers.reaches.max(), targets.reaches.max())
    return shapely.linestrings(as_pairs(rims)).convex_hull.buffer(beyond, join_style="mitre")


def sight_lines(
    viewers: Bases, targets: Bases, screens: Sequence[Screen], blocks: Array, wanted: Array, one_each: bool = False
) -> Array:
    """By viewer and target, the two ends of a clear line, or NaN. `blocks` says which screens count for each pair.

    With `one_each`, a viewer's other targets may be left untried once it has a line to one.
    """
    found = np.full((*wanted.shape, 2), np.nan, complex)
    viewer, target = np.nonzero(wanted)
    middles = np.column_stack([viewers.centres[viewer], targets.centres[target]])
    is_apart = middles[:, 0] != middles[:, 1]
    found[viewer[~is_apart], target[~is_apart]] = middles[~is_apart]  # one is right above the other
    viewer, target, middles = viewer[is_apart], target[is_apart], middles[is_apart]
    each, steps = np.arange(len(middles)), middles[:, 1] - middles[:, 0]
    leaves, arrives = viewers.spans(middles[:, 0], steps)[1], targets.spans(middles[:, 0], steps)[0]
    segments = middles[:, :1] + steps[:, None] * np.column_stack([leaves[each, viewer], arrives[each, target]])
    clear = _are_clear(segments, screens, blocks[viewer, target])
    found[viewer[clear], target[clear]] = segments[clear]
    is_found = np.isfinite(found[..., 0])
    wanted = wanted & ~(is_found.any(axis=1, keepdims=True) if one_each else is_found)
    if wanted.any():
        in_doubt = viewers.only(wanted.any(axis=1)), targets.only(wanted.any(axis=0))
        lines = _open_lines(_critical_lines(*in_doubt, screens), *in_doubt, screens, blocks[wanted].all(axis=0))
        viewer, target, segments = _gaps(lines, viewers, targets, wanted)
        clear = _are_clear(segments, screens, blocks[viewer, target])
        found[viewer[clear], target[clear]] = segments[clear]
    return found


def partly_hidden(viewers: Bases, targets: Bases, screens: Sequence[Screen], blocks: Array) -> Array:
    """By viewer and target: whether one screen keeps a flank or the middle of the target from all of the viewer."""
    flanks = targets.flanks(viewers.centres[:, None])
    parts = np.concatenate([flanks, flanks.mean(axis=-1, keepdims=True)], axis=-1)
    eyes = viewers.flanks(parts.transpose(1, 2, 0)).transpose(2, 0, 1, 3).reshape(-1, 2)
    counts = np.repeat(blocks, parts.shape[-1], axis=1).reshape(parts.size, len(screens))
    for side in eyes.T:  # a screen that stops the lines to both sides of the viewer stops all between them
        counts = crossed(np.column_stack([parts.ravel(), side]), screens, counts)
    return np.asarray(counts.any(axis=1).reshape(parts.shape).any(axis=-1))
