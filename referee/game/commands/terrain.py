"""Keeps each piece of terrain itself as the camera's outlines change, with what players have said of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from referee.follow.records import PieceOfTerrain
from referee.game import corrections
from referee.game.commands import DeletePiece, DescribePiece
from referee.game.draft import Draft, require
from referee.game.events import PiecesChanged
from referee.game.state import State
from referee.geometry.fitting import Fit, best_fit, overlap
from referee.rules.core.board import Terrain
from tabletop.errors import BadInputError
from tabletop.pairing import cheapest_pairs
from tabletop.shapes import Point

MAX_DRAWN = 200
_DRAWN_WITHIN_MM = 3
LEAST_STOREY_MM = 10  # even small-scale figures are nearly this tall
_SAME_PLACE = 0.4  # of overlap: naming a piece changes its height, and so shifts its outline this much
_SAME_SHAPE = 0.8  # of overlap once it is laid over the other, for a piece that was moved or was deleted
_DRAWN_ON = 0.6  # of a drawn outline, on a piece, for it to go where the piece goes


def _best_fit(old: Terrain, new: Terrain) -> tuple[Fit, float]:
    """How to lay one outline over the other, and how well it then fits. One of another size is only shifted."""
    if not (old.polygon.area and _SAME_SHAPE < new.polygon.area / old.polygon.area < 1 / _SAME_SHAPE):
        return Fit(old.polygon.centroid.coords[0], new.polygon.centroid.coords[0]), 0
    return best_fit(old.ground, new.ground)


def _likeness(piece: PieceOfTerrain, new: Terrain) -> float:
    assert piece.seen
    if piece.seen.outline == new.outline:
        return 2
    shared = overlap(piece.seen.ground, new.ground)
    if piece.deleted:
        return shared if shared > _SAME_SHAPE else 0
    return 1 + shared if shared > _SAME_PLACE else 0


def _has_moved(old: Terrain, new: Terrain) -> bool:
    """Naming a piece changes its outline too, but only because it is measured again."""
    return old.outline != new.outline and (old.kind, old.height) == (new.kind, new.height)


def _moved_with(drawn: Terrain, old: Terrain, new: Terrain) -> Terrain:
    fit, _ = _best_fit(old, new)

    def carried(points: Sequence[Point]) -> list[Point]:
        return [(x, y) for x, y in fit.carry(shapely.LineString(points)).coords]

    walls = tuple((start, end) for start, end in map(carried, drawn.walls))
    return replace(drawn, outline=tuple(carried(drawn.outline)), walls=walls)


def _seen_as(piece: PieceOfTerrain, new: Terrain) -> PieceOfTerrain:
    said, old = piece.said, piece.seen
    if said and old and (piece.redrawn or said.walls) and _has_moved(old, new):
        said = _moved_with(said, old, new)
    if said and said.walls and new.walls:  # the camera measures them, and knows which way round the piece now is
        said = replace(said, walls=new.walls)
    if said and not piece.redrawn:
        said = replace(said, outline=new.outline, error=new.error)
    return replace(piece, seen=new, said=said and replace(said, guessed_walls=new.guessed_walls))


def _drawn_on(seen: Terrain, state: State) -> list[PieceOfTerrain]:
    """What players have drawn from scratch over something that the camera follows."""
    ground = seen.ground.buffer(seen.error)
    drawn = ((piece, piece.said.polygon) for piece in state.pieces.values() if piece.said and not piece.seen)
    return [piece for piece, outline in drawn if (outline & ground).area > _DRAWN_ON * outline.area]


def _drawings_moved(piece: PieceOfTerrain, new: Terrain, state: State) -> list[PieceOfTerrain]:
    old = piece.seen
    if not (old and _has_moved(old, new)):
        return []
    return [replace(each, said=_moved_with(each.said, old, new)) for each in _drawn_on(old, state) if each.said]


def see(draft: Draft, outlines: Sequence[Terrain]) -> None:
    state = draft.state
    old = [piece for piece in state.pieces.values() if piece.seen]
    likeness = np.array([[_likeness(piece, new) for new in outlines] for piece in old]).reshape(len(old), len(outlines))
    matched = {new: old[index] for index, new in cheapest_pairs(-likeness, limit=0).items()}
    # A deleted piece was a slip of the camera, unless players have drawn it themselves instead.
    real = [piece for piece in old if piece.seen and (not piece.deleted or _drawn_on(piece.seen, state))]
    for index, new in enumerate(outlines):
        gone = (piece for piece in real if piece not in matched.values())
        if index not in matched and (
            moved := next((p for p in gone if p.seen and _best_fit(p.seen, new)[1] > _SAME_SHAPE), None)
        ):
            matched[index] = moved
    numbers = iter(range(state.counts.pieces + 1, state.counts.pieces + 1 + len(outlines)))
    pieces = [
        _seen_as(matched[n], new) if n in matched else PieceOfTerrain(next(numbers), new)
        for n, new in enumerate(outlines)
    ]
    pieces += [drawn for n, piece in matched.items() for drawn in _drawings_moved(piece, outlines[n], state)]
    changed = tuple(piece for piece in pieces if piece != state.pieces.get(piece.id))
    forgotten = tuple(piece.id for piece in old if piece not in matched.values())
    if changed or forgotten:
        draft.emit(PiecesChanged(pieces=changed, forgotten=forgotten))


def _piece(draft: Draft, number: int) -> PieceOfTerrain:
    piece = draft.state.pieces.get(number)
    require(piece and not piece.deleted, "That piece of terrain is no longer there. Tap it again.")
    assert piece
    return piece


def delete(draft: Draft, command: DeletePiece) -> None:
    piece = _piece(draft, command.piece)
    if piece.seen:
        draft.emit(PiecesChanged(pieces=(replace(piece, deleted=True),)))
    else:
        draft.emit(PiecesChanged(forgotten=(piece.id,)))
    corrections.review(draft)


def describe(draft: Draft, command: DescribePiece) -> None:
    state = draft.state
    piece = PieceOfTerrain(state.counts.pieces + 1) if command.piece is None else _piece(draft, command.piece)
    old = piece.said or piece.seen or Terrain(command.kind, ())
    if low := [floor for floor in command.floors if floor < LEAST_STOREY_MM]:
        raise BadInputError(f'No floor is only {low[0]:g} mm up. If that is inches, write {low[0]:g}".')
    said = replace(old, kind=command.kind, height=command.height, floors=command.floors)
    if command.seen_walls is not None:
        said = replace(said, walls=(said.walls or said.guessed_walls) if command.seen_walls else ())
    if command.outline or not old.outline:
        said = replace(said, outline=command.outline or (), error=_DRAWN_WITHIN_MM)
        require(said.outline and said.polygon.is_valid, "That outline crosses itself. Go once around the piece.")
        require(said.polygon.intersects(shapely.box(0, 0, *state.size)), "That is off the table.")
        drawn = sum(each.redrawn for each in state.pieces.values())
        require(drawn < MAX_DRAWN, f"A game holds at most {MAX_DRAWN} drawn pieces.")
    draft.emit(PiecesChanged(pieces=(replace(piece, said=said, redrawn=piece.redrawn or bool(command.outline)),)))
    corrections.review(draft)
