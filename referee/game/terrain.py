"""What players say of the terrain: a piece's kind and floors, or an outline of their own."""

from __future__ import annotations

import shapely

from calibration.shapes import Point
from referee.game.agreements import judge_again
from referee.game.commands import DeletePiece, DescribePiece
from referee.game.draft import Draft, require
from referee.game.events import HeightGiven
from referee.game.state import DELETED, State
from referee.rules.board import Terrain

MAX_DRAWN = 200
_DRAWN_WITHIN_MM = 3


def _piece_at(state: State, at: Point) -> Terrain:
    piece = next((each for each in reversed(state.landscape) if shapely.intersects_xy(each.polygon, *at)), None)
    require(piece, "There is no terrain there. Tap inside an outline.")
    assert piece
    return piece


def _name(draft: Draft, piece: Terrain, kind: str) -> Point:
    middle: Point = piece.polygon.representative_point().coords[0]
    draft.mark_table(names=(*draft.state.names, (middle, kind)))
    return middle


def _remove(draft: Draft, at: Point) -> None:
    piece, features = _piece_at(draft.state, at), draft.state.features
    if piece in features:
        draft.mark_table(features=[each for each in features if each is not piece])
    else:
        _name(draft, piece, DELETED)


def delete(draft: Draft, command: DeletePiece) -> None:
    _remove(draft, command.at)
    judge_again(draft)


def describe(draft: Draft, command: DescribePiece) -> None:
    old = _piece_at(draft.state, command.at) if command.at else None
    if old and not command.outline and old not in draft.state.features:
        draft.emit(HeightGiven(at=_name(draft, old, command.kind), height=command.height, floors=command.floors))
    else:
        _draw(draft, command, old)
    judge_again(draft)


def _draw(draft: Draft, command: DescribePiece, old: Terrain | None) -> None:
    outline = command.outline or (old.outline if old else ())
    piece = Terrain(command.kind, outline, command.height, _DRAWN_WITHIN_MM, command.floors)
    require(outline and piece.polygon.is_valid, "That outline crosses itself. Go once around the piece.")
    require(piece.polygon.intersects(shapely.box(0, 0, *draft.state.size)), "That is off the table.")
    require(len(draft.state.features) < MAX_DRAWN, f"A game holds at most {MAX_DRAWN} drawn pieces.")
    if command.at:
        _remove(draft, command.at)
    draft.mark_table(features=(*draft.state.features, piece))
