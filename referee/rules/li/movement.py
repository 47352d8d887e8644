"""Moves, coherency and engagement."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, get_args

from calibration.shapes import Footprint, inches
from referee.geometry.ground import clear_of, nearest_spot, on_table
from referee.rules.board import Board, Unit
from referee.rules.checks import forms_one_chain, gap_to_nearest, in_contact, squadmates, stands_clear, stays_on_table
from referee.rules.moves import move_within
from referee.rules.ruling import Ruling, more_than, verdict_of

Order = Literal["advance", "march", "charge", "first_fire"]
ORDERS: tuple[Order, ...] = get_args(Order)
COHERENCY = inches(2)
ENGAGEMENT_ZONE = inches(1)
JUST_OUTSIDE_ZONE = inches(1.01)


def allowance(unit: Unit, order: Order, reaches_contact: bool) -> float:
    """LI-C-4"""
    moves = {"advance": 1, "march": 3 if unit.type == "infantry" else 2, "charge": 1 + reaches_contact, "first_fire": 0}
    return unit.move * moves[order]


def keeps_coherency(footprints: Sequence[Footprint], board: Board) -> Ruling:
    return forms_one_chain(footprints, COHERENCY, rule="LI-C-5").eased(board.leeway)


def stays_out_of_engagement_zones(footprint: Footprint, board: Board, rule: str = "LI-C-6") -> Ruling:
    return more_than(ENGAGEMENT_ZONE, gap_to_nearest(footprint, board.enemies), rule)


def judge_move(
    unit: Unit, order: Order, starts: Sequence[Footprint], ends: Sequence[Footprint], board: Board
) -> list[Ruling]:
    """For the models that moved. Coherency is ruled on apart, when the unit has finished."""
    charging = order == "charge"
    closed = board.pieces(["impassable"] if unit.type == "infantry" else ["impassable", "structure"])
    keep_away = [(piece, 0.0) for piece in closed] + [(e, ENGAGEMENT_ZONE * (not charging)) for e in board.enemies]
    reach = allowance(unit, order, charging and any(in_contact(end, board.enemies) for end in ends))
    rulings = move_within(reach, starts, ends, keep_away, board, rule="LI-C-4")
    for index, end in enumerate(ends):
        models = [*board.friends, *board.enemies, *squadmates(ends, index)]
        checks = [stays_on_table(end, board.size, "GEN-2"), stands_clear(end, [*closed, *models], "GEN-2")]
        if not charging and not any(start.centre == end.centre for start in starts):
            checks.append(stays_out_of_engagement_zones(end, board))
        for ruling in (check.eased(board.leeway) for check in checks):
            if ruling.verdict == "illegal":
                room = [(t.shape, JUST_OUTSIDE_ZONE if away else 0) for t, away in keep_away]
                ground = clear_of(on_table(end, board.size), end, room + [(model.shape, 0) for model in models])
                spot = nearest_spot(ground, end.centre)
                ruling = replace(ruling, mend=end.at(spot) if spot else None)
            rulings.append(ruling)
    return rulings


def orders_that_permit(
    unit: Unit, starts: Sequence[Footprint], ends: Sequence[Footprint], board: Board
) -> tuple[Order, ...]:
    return tuple(order for order in ORDERS if verdict_of(judge_move(unit, order, starts, ends, board)) != "illegal")
