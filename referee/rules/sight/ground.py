"""The ground that some units see, and that they can reach. Any part of a base that is on it is exposed."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from referee.geometry.gaps import core
from referee.geometry.ground import Ground
from referee.geometry.seen_ground import seen_ground
from referee.geometry.sight_lines import Bases
from referee.geometry.threatened_ground import Hindrance, threatened_ground
from referee.rules.core.board import OBSTACLES, Board
from referee.rules.core.ruling import is_a_limit
from referee.rules.core.units import Squad, footprints
from referee.rules.movement.charges import Charging
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import Kind
from referee.rules.sight.optics import FIRED, Optics, Standing, on_show
from tabletop.shapes import Footprint

_LARGE_BASE_MM = 75  # bases on either side of this width find their ways apart, each as the narrowest among them
_ARC_SEGMENTS = 16  # to a quarter circle, which then lies within 0.2% of the true one


def _within(places: Sequence[Footprint], distances: Iterable[float]) -> Ground:
    cores, radii = zip(*map(core, places), strict=True)
    return shapely.union_all(shapely.buffer(cores, np.add(radii, list(distances)), quad_segs=_ARC_SEGMENTS))


def _blocks(squad: Squad, board: Board, optics: Optics) -> np.ndarray:
    """Whether each piece blocks each model's sight of a target on the ground."""
    above = math.inf if squad.aloft else optics.vantage(squad, None, board).own
    viewers = Standing(on_show(squad), board.terrain, board, above)
    sees_all = squad.aloft and optics.aloft_sees_all
    screens = np.array([optics.screens_sight(piece) and not sees_all for piece in board.terrain], dtype=bool)
    heights = np.array([(piece.height or 0) * optics.is_solid(piece) for piece in board.terrain])
    too_tall = (heights > viewers.tops[:, None]) & ~viewers.is_on
    return np.asarray((screens & ~viewers.sees_out_of(optics, slack=1)) | too_tall)


def seen_by(squads: Iterable[Squad], board: Board, optics: Optics, target: Squad | None = None) -> Ground:
    """The ground that those units see. With a `target`, it is where that unit would be seen."""
    if not (squads := [squad for squad in squads if on_show(squad)]):
        return shapely.Polygon()
    if target and target.aloft and optics.aloft_sees_all:
        return shapely.box(0, 0, *board.size)
    places = [place for squad in squads for place in footprints(on_show(squad))]
    blocks = np.vstack([_blocks(squad, board, optics) for squad in squads])
    seen = seen_ground(Bases.of(places), [piece.polygon for piece in board.terrain], blocks, board.size)
    hiding = optics.hiding
    if hiding and target and not target.is_(FIRED) and all(map(hiding.may_hide, target.profiles)):
        areas = shapely.union_all([piece.polygon for piece in board.terrain if optics.screens_sight(piece)])
        seen -= areas - _within(places, (hiding.within + place.error for place in places))
    return seen


class _Stride(NamedTuple):
    """One model's way to strike: so far by its gait, then `grip` more, and in all no more than `farthest` straight."""

    place: Footprint
    gait: Gait
    reach: float
    grip: float
    farthest: float


def _hindrances(gait: Gait, board: Board) -> tuple[Hindrance, ...]:
    closed = board.pieces(gait.closed) if gait.stopped_by_closed or not gait.flies else ()
    found = [(thing, 1.0, math.inf) for thing in closed]
    if not gait.flies:
        found += [(thing, 1, 2 * height) for thing, height in gait.climbs]
        found += [(thing, gait.rough_rate, gait.rough_toll) for thing in board.pieces(gait.rough)]
        found += [(thing, 1, gait.obstacle_toll) for thing in board.pieces(OBSTACLES)]
    return tuple((core(thing.shape)[0], rate, toll) for thing, rate, toll in found if rate > 1 or toll)


def _threatened(strides: Iterable[_Stride], board: Board) -> Ground:
    """The ground that these strides threaten. It is a little generous round terrain, and ignores models in the way."""
    alike, hindrances = defaultdict(list), dict[int, tuple[Hindrance, ...]]()
    strides = [stride for stride in strides if is_a_limit(stride.reach)]
    for stride in strides:
        if id(stride.gait) not in hindrances:
            hindrances[id(stride.gait)] = _hindrances(stride.gait, board)
        in_the_way = hindrances[id(stride.gait)]
        alike[in_the_way, bool(in_the_way) and stride.place.base.width > _LARGE_BASE_MM].append(stride)
    grounds = []
    for (in_the_way, _), own in alike.items():
        ground = _within([each.place for each in own], (each.farthest for each in own))
        if near := [hindrance for hindrance in in_the_way if ground.intersects(hindrance[0])]:
            radius = min(each.place.base.width for each in own) / 2
            starts = np.array([each.place.centre for each in own])
            reaches = np.array([each.reach + each.place.base.reach - radius for each in own])
            ground &= threatened_ground(starts, reaches, near, radius, radius + own[0].grip, board.size)
        grounds.append(ground)
    return shapely.union_all(grounds) & shapely.box(0, 0, *board.size)


def _gaits(kind: Kind, board: Board) -> Iterator[tuple[Gait, list[Footprint]]]:
    """Each way that some of the unit may go, and where those models stand."""
    figures = on_show(board.squad)
    for unit in dict.fromkeys(figure.unit for figure in figures):
        gait: Gait | None = kind.gait(board.as_profile(unit))
        while gait:
            yield gait, [figure.footprint for figure in figures if figure.unit == unit]
            gait = gait.otherwise


def reached_by(moves: Iterable[tuple[Kind, Board]], board: Board) -> Ground:
    """The ground that those moves reach. Each is on its own unit's board, and a unit of unknown Move is left out."""
    strides = (
        _Stride(place, gait, gait.reach, 0, gait.reach)
        for kind, own in moves
        for gait, places in _gaits(kind, own)
        for place in places
    )
    return _threatened(strides, board)


def charged_by(chargings: Iterable[Charging], board: Board) -> Ground:
    """The ground that those units can charge on the best roll, after any move that may come first."""
    strides = (
        _Stride(place, gait, charging.longest(gait), charging.grip, charging.farthest(gait))
        for charging in chargings
        for gait, places in _gaits(charging.kind, charging.board)
        for place in places
    )
    return _threatened(strides, board)
