"""Keeps the camera's terrain and the players' word on it in step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import product

from calibration.camera import Camera
from referee.game.state import State
from referee.rules.core.board import Terrain
from vision.scanner import Scanner
from vision.terrain.notes import PieceNote
from vision.terrain.pieces import Piece
from vision.terrain.walls import Wall

_SAME_PIECE = 0.85  # of overlap


def _measured(piece: Piece) -> tuple[Wall, ...]:
    return piece.walls if piece.is_whole else ()


def as_terrain(pieces: Sequence[Piece], camera: Camera) -> tuple[Terrain, ...]:
    """Surveyed walls count at once. They are offered as guesses too, so that players can untick and tick them."""
    return tuple(
        Terrain(p.kind, p.corners, p.height, p.error(camera), p.floors, _measured(p), guessed_walls=p.walls)
        for p in pieces
    )


def brief(scanner: Scanner, state: State) -> bool:
    """Tells vision each piece's kind and floors, and says whether any of it was news."""
    camera, before = scanner.overhead.camera, (scanner.pieces, scanner.drawn, scanner.struck_out)
    seen = [piece.said or piece.seen for piece in state.pieces.values() if piece.seen and not piece.redrawn]
    for piece in scanner.pieces:
        told = next(
            (each for each in seen if each and (each.polygon & piece.outline).area > piece.outline.area / 2), None
        )
        if told and (told.kind, told.height, told.floors) != (piece.kind, piece.height, piece.floors):
            scanner.survey.swap(piece, piece.described(told.kind, told.height, told.floors, camera))
    drawn = (
        p.said for p in state.pieces.values() if p.redrawn and not p.deleted and p.said and p.said.height is not None
    )
    # Each camera's thread needs its own outline, since Shapely builds an index into one as it is used.
    scanner.drawn = [Piece.drawn(p.kind, copy(p.polygon), p.height or 0, p.floors, camera) for p in drawn]
    struck_out = (piece.seen for piece in state.pieces.values() if piece.deleted or piece.redrawn)
    scanner.struck_out = [each.polygon.representative_point().coords[0] for each in struck_out if each]
    return before != (scanner.pieces, scanner.drawn, scanner.struck_out)


def still_standing(remembered: Sequence[Terrain], scanner: Scanner) -> Iterator[PieceNote]:
    """Notes for the pieces that have not moved since the last game."""
    for piece, old in product(scanner.pieces, remembered):
        if old.height is not None and not piece.survey and piece.silhouette.intersects(old.polygon):
            outline = piece.described(old.kind, old.height, old.floors, scanner.overhead.camera).outline
            if (outline & old.polygon).area > _SAME_PIECE * (outline | old.polygon).area:
                yield PieceNote(
                    kind=old.kind, at=outline.representative_point().coords[0], height=old.height, floors=old.floors
                )
