"""Where a cheapest path can bend, and which of those places are worth joining."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
import shapely

from referee.geometry.ground import Ground
from tabletop.shapes import Array

GRAZE_MM = 0.02  # a path may come this far into what it goes round
_FINEST_TOLERANCE_MM = 0.05
_CLOSEST_GATES_MM = 3  # refraction between gates this close costs under 0.1 mm
_MOST_GATES = 320  # which keeps a search to some tens of milliseconds
_MOST_GATES_ALL_JOINED = 110  # likewise, where every two are joined
_NEIGHBOURS = 20  # of a gate, enough to reach across a piece and over to the next


@dataclass(frozen=True)
class Waypoints:
    """Points on outlines, each with the points before and after it."""

    points: Array
    before: Array
    after: Array

    @classmethod
    def free(cls, points: Array) -> Waypoints:
        """Waypoints that lie on no outline."""
        return cls(points, points, points)

    @classmethod
    def joined(cls, parts: Sequence[Waypoints]) -> Waypoints:
        return cls(*(np.vstack([getattr(part, name) for part in parts]) for name in ("points", "before", "after")))

    def where(self, kept: Array) -> Waypoints:
        return Waypoints(self.points[kept], self.before[kept], self.after[kept])


def _cross(first: Array, second: Array) -> Array:
    return np.asarray(first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0])


def _outline(area: Ground, usable: Ground) -> Waypoints:
    polygons = shapely.get_parts(shapely.orient_polygons(area))
    rings = [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(polygons) if not ring.is_empty]
    parts = [Waypoints(ring, np.roll(ring, 1, axis=0), np.roll(ring, -1, axis=0)) for ring in rings]
    outline = Waypoints.joined([Waypoints.free(np.empty((0, 2))), *parts])
    shapely.prepare(usable)
    return outline.where(shapely.intersects_xy(usable, *outline.points.T))


def corners_of(solid: Ground, usable: Ground) -> Waypoints:
    """A path bends round something solid only at its outward corners."""
    outline = _outline(solid, usable)
    return outline.where(_cross(outline.points - outline.before, outline.after - outline.points) > 0)


def gates_of(rough: Ground, usable: Ground, all_joined: bool) -> tuple[Ground, Waypoints]:
    """Places to enter, leave or skirt rough ground, and the ground as they outline it. Much ground gets fewer."""
    most = _MOST_GATES_ALL_JOINED if all_joined else _MOST_GATES
    tolerance, spacing = _FINEST_TOLERANCE_MM, float(_CLOSEST_GATES_MM)
    while True:
        drawn = shapely.segmentize(shapely.simplify(rough, tolerance), spacing)
        count = int(shapely.intersects_xy(usable, *shapely.get_coordinates(drawn).T).sum())
        # Past this an outline has nothing more to lose.
        if count <= most or tolerance > _CLOSEST_GATES_MM:
            return drawn, _outline(drawn, usable)
        coarser = min(max(count / most, 1.3), 3)
        tolerance, spacing = tolerance * coarser**1.5, spacing * coarser


def legs_between(waypoints: Waypoints, terminals: int, gates: int, all_joined: bool) -> tuple[Array, Array]:
    """The legs worth trying, as pairs of indices. The terminals come first in `waypoints`, and then the gates."""
    points = waypoints.points
    steps = points[None] - points[:, None]
    sides = [_cross(steps, (neighbour - points)[:, None]) for neighbour in (waypoints.before, waypoints.after)]
    tangent = sides[0] * sides[1] >= -1e-9
    wanted = tangent & tangent.T
    any_way = terminals + gates  # a path may bend either way at these
    if all_joined:
        tangent[:any_way] = True
        wanted = tangent & tangent.T
    elif gates:
        wanted[:terminals, :any_way] = True
        nearest = scipy.spatial.KDTree(points[terminals:any_way]).query(
            points[terminals:any_way], [*range(1, _NEIGHBOURS + 1)]
        )[1]
        own, other = np.nonzero(nearest < gates)
        wanted[own + terminals, nearest[own, other] + terminals] = True
    first, second = np.nonzero(np.triu(wanted | wanted.T, 1))
    return first, second
