"""The file in which players name their terrain, read as they mean it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from referee.rules.core.board import terrain_kind
from tabletop.errors import BadInputError
from vision.terrain.notes import PieceNote, read_notes
from vision.terrain.pieces import UNNAMED

_NOT_RULED_ON = (UNNAMED, "sideline", "objective_mat")
# Read as millimetres, places in inches all fall in one corner of the table, which has no room for two pieces.
_LONGEST_TABLE_INCHES = 96
_CORNER_MM = 48  # and one piece alone is hardly named by a point so far out


def read_pieces(path: Path) -> tuple[PieceNote, ...]:
    notes = read_notes(path)
    limit = _LONGEST_TABLE_INCHES if len(notes) > 1 else _CORNER_MM
    if notes and all(max(note.at) <= limit for note in notes):
        x, y = notes[0].at
        raise BadInputError(
            f'{path}: the places look like inches. Give millimetres, or add the unit: "at": ["{x:g}in", "{y:g}in"].'
        )
    try:
        kinds = [note.kind if note.kind in _NOT_RULED_ON else terrain_kind(note.kind) for note in notes]
    except ValueError as error:
        raise BadInputError(f"{path}: {error}.") from error
    return tuple(note.model_copy(update={"kind": kind}) for note, kind in zip(notes, kinds, strict=True))


def as_pieces_file(notes: Sequence[PieceNote]) -> bytes:
    """One piece to a line, with its kind and heights first, so that a player can correct them."""
    return ("[\n" + ",\n".join(note.model_dump_json(exclude_defaults=True) for note in notes) + "\n]\n").encode()
