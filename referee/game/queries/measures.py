"""Distances that players ask for. Nothing here is recorded."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import shapely

from referee.game.draft import require
from referee.game.queries.guidance import gait_of
from referee.game.state import State
from referee.geometry.gaps import core, gap
from referee.geometry.ground import Ground
from referee.rules.core.checks import between
from referee.rules.core.ruling import Distance, Ruling, gravest_first, tape
from referee.rules.core.units import Thing
from tabletop.shapes import Base, Footprint, Point, inches

_TAP_MM = 3  # how well a bare spot is known
_USUAL_RANGES = (inches(12), inches(24))


def _thing_at(state: State, at: Point, other: Point) -> Thing:
    spot = Footprint(Base(0, 0), *at)
    models = [
        Thing.model(state.title(m.unit) if m.unit else "a base", m.footprint)
        for m in state.models.values()
        if m.status == "on_table"
    ]
    markers = [marker.thing for marker in state.markers if not marker.outline]
    # From one spot on a hill to another is not from the hill to itself.
    pieces = [piece.thing for piece in state.landscape if not shapely.intersects_xy(piece.polygon, *other)]
    for things, reach in ((models, 4), (markers, 10), (pieces, 0)):
        if things and gap(spot, (nearest := min(things, key=lambda t: gap(spot, t.shape))).shape) <= reach:
            return nearest
    return Thing("a spot", spot, _TAP_MM)


def measure(state: State, start: Point, end: Point) -> Distance:
    """Measures edge to edge, between whatever is at those points."""
    first, second = _thing_at(state, start, end), _thing_at(state, end, start)
    distance = between(first, second)
    return replace(distance, length=max(distance.length, 0), to=f"From {first.name} to {second.name}")


@dataclass(frozen=True)
class Ranges:
    rings: list[tuple[str, Ground]]
    engagement: Ground  # of its enemies
    coherency: Ruling | None


def around(things: Sequence[Thing], distance: float) -> Ground:
    """All that is within that distance of their edges."""
    cores = (core(thing.shape) for thing in things)
    return shapely.union_all([middle.buffer(radius + distance, 24) for middle, radius in cores])


def ranges(state: State, unit: int) -> Ranges:
    require(unit in state.units, "There is no such unit.")
    board = state.board(unit)
    name, gait = gait_of(state, board.squad.id)
    named = {reach: tape(reach) for reach in _USUAL_RANGES} | {gait.reach: f"{name} {tape(gait.reach)}"}
    together = board.squad.models
    coherency = gravest_first(state.system.coherency(together, board)) if together[1:] else ()
    return Ranges(
        [
            (name, around(board.squad.things, reach) & shapely.box(0, 0, *state.size))
            for reach, name in named.items()
            if 0 < reach < max(state.size)
        ],
        around(board.enemies, gait.zone),
        coherency[0] if coherency else None,
    )
