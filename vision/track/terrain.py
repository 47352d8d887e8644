"""One list of the terrain, out of what every camera has found."""

from __future__ import annotations

from collections.abc import Sequence

from vision.scanner import Scanner
from vision.terrain.pieces import OBJECTIVE_MAT, Piece


def pieces_by_all(lead: Scanner, scanners: Sequence[Scanner]) -> tuple[Piece, ...]:
    """The leading camera's, and any objective mat that it misses. Only a mat is low enough to be hidden whole."""
    pieces = list(lead.pieces)
    for mat in (piece for scanner in scanners for piece in scanner.pieces if piece.kind == OBJECTIVE_MAT):
        if not any((mat.outline & piece.outline).area > mat.outline.area / 2 for piece in pieces):
            pieces.append(mat)
    return tuple(pieces)
