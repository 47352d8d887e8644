"""What players must do for the table to match its layout."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from referee.rules.core.board import KINDS, Board
from referee.rules.core.ruling import tape
from referee.rules.core.units import SIDE_NAMES, SIDES
from referee.rules.layouts.comparing import NEAR_ENOUGH, STRAIGHT_ENOUGH, Match, compare
from referee.rules.layouts.plan import Layout
from tabletop.shapes import Array, Point, inches

Outline = tuple[Point, ...]
_TAPE_STEP, _TURN_STEP = inches(0.25), 5  # nobody sets terrain down more finely
_NEARLY_A_HALF_TURN = 170


@dataclass(frozen=True)
class Advice:
    text: str
    at: Point  # of the piece, or else of its place
    places: tuple[Outline, ...] = ()  # where it belongs
    to: Point | None = None
    is_missing: bool = False


def _forwards(board: Board) -> Array:
    """The direction from the first side to the second: across the table, unless they deploy at its ends."""
    if not all(zones := [board.zones(side) for side in SIDES]):
        return np.array([0, -1 if board.edge_of(0) else 1])
    own, other = (shapely.centroid(each[0].shape).coords[0] for each in zones)
    x, y = np.subtract(other, own)
    return np.array([np.sign(x), 0] if abs(x) > 2 * abs(y) else [0, np.sign(y)])


def _moving(match: Match, board: Board) -> str:
    fit, (x, y), first = match.fit, _forwards(board), SIDE_NAMES[0]
    shift = np.subtract(fit.start, fit.end)
    ways = (
        (shift @ (x, y), f"towards {SIDE_NAMES[1]}", f"towards {first}"),
        (shift @ (y, -x), f"to {first}'s right", f"to {first}'s left"),
    )
    steps = " and ".join(
        f"{tape(round(abs(length) / _TAPE_STEP) * _TAPE_STEP)} {onwards if length > 0 else back}"
        for length, onwards, back in ways
        if abs(length) >= _TAPE_STEP and fit.distance >= NEAR_ENOUGH
    )
    degrees = round(abs(fit.turn) / _TURN_STEP) * _TURN_STEP
    turn = "right round" if degrees > _NEARLY_A_HALF_TURN else f"{degrees}° {'' if fit.turn > 0 else 'anti'}clockwise"
    what, it = ("these two pieces", "them") if match.areas[1:] else (f"this {match.areas[0].kind}", "it")
    if not steps:
        return f"Turn {what} {turn}"
    return f"Move {what} {steps}" + (f", and turn {it} {turn}" if abs(fit.turn) >= STRAIGHT_ENOUGH else "")


def _middle(shape: shapely.Polygon) -> Point:
    x, y = shape.representative_point().coords[0]
    return x, y


def _taking_away(shape: shapely.Polygon, board: Board) -> Advice:
    piece = board.piece_at(at := _middle(shape))
    what = piece.thing.name.removeprefix("the ") if piece and piece.kind in KINDS else "piece"
    return Advice(f"This {what} is not in the layout", at)


def advice(layout: Layout, board: Board) -> list[Advice]:
    """What is out of place, listed from one end of the table to the other."""
    found = compare(layout, board.terrain)
    moves = (
        Advice(_moving(match, board), match.fit.end, tuple(area.outline for area in match.areas), match.fit.start)
        for match in found.matches
        if not match.is_in_place
    )
    missing = (
        Advice(f"A {area.kind} is missing here", _middle(area.polygon), (area.outline,), is_missing=True)
        for area in found.missing
    )
    unlike = (
        Advice(f"The layout's {area.kind} here has another outline", _middle(area.polygon), (area.outline,))
        for area in found.unlike
    )
    extra = (_taking_away(shape, board) for shape in found.extra)
    return sorted((*moves, *missing, *unlike, *extra), key=lambda each: each.at)
