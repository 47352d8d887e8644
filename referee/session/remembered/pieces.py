"""The pieces that walks have measured, so that they are known again in any layout with no walk."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import shapely
from pydantic import BaseModel

from calibration.plain_files import read_json
from hardware.disk import replace_file
from referee.follow.records import PieceOfTerrain
from referee.geometry.fitting import overlap
from referee.session.remembered.memory import Choices, changing_memory, data_folder
from tabletop.errors import BadInputError
from vision.terrain.notes import PieceNote

_MOST_KEPT = 60  # several tables' worth; the oldest go first
_MOST_MB = 8
_SAME_PLACE = 0.85  # of overlap
_SAME_AREA, _SAME_HEIGHT_MM = 0.05, 5  # two surveys of one piece differ by less


class _Pieces(BaseModel):
    last: tuple[PieceNote, ...] = ()  # where they stood in the last layout
    earlier: tuple[PieceNote, ...] = ()


def _file() -> Path:
    return data_folder() / "pieces.json"


def has_pieces() -> bool:
    return _file().exists()


def stood_there(note: PieceNote, layout: Sequence[PieceOfTerrain]) -> PieceOfTerrain | None:
    """The piece of a past game that stood just where this one does."""
    ground = shapely.Polygon(note.outline)
    return next((each for each in layout if each.seen and overlap(each.seen.ground, ground) > _SAME_PLACE), None)


def _as_corrected(note: PieceNote, layout: Sequence[PieceOfTerrain]) -> PieceNote:
    said = piece.said if (piece := stood_there(note, layout)) else None
    if not said or said.height is None:
        return note
    return note.model_copy(update={"kind": said.kind, "height": said.height, "floors": said.floors})


def known_pieces() -> tuple[PieceNote, ...]:
    """With the kinds and heights that players gave them."""
    try:
        pieces = read_json(_file(), _Pieces, "your measured terrain", _MOST_MB)
    except BadInputError:  # a walk measures them again
        return ()
    layout = Choices.recalled().layout
    return (*(_as_corrected(note, layout) for note in pieces.last), *pieces.earlier)


def _are_alike(first: PieceNote, second: PieceNote) -> bool:
    heights = [(note.height, *note.floors) for note in (first, second)]
    areas = [shapely.Polygon(note.outline).area for note in (first, second)]
    is_as_tall = len(first.floors) == len(second.floors) and math.dist(*heights) < _SAME_HEIGHT_MM
    is_as_built = (first.kind, len(first.walls)) == (second.kind, len(second.walls))
    return is_as_built and is_as_tall and math.isclose(*areas, rel_tol=_SAME_AREA)


def keep_pieces(notes: Sequence[PieceNote]) -> None:
    """Those of a new layout. One that was only partly seen is not kept, or it would never be measured better."""
    last = tuple(note for note in notes if note.outline and not note.partial)
    with suppress(BadInputError), changing_memory():  # on a full disk, the game comes first
        earlier = [old for old in known_pieces() if not any(_are_alike(old, new) for new in last)]
        if last or earlier:
            replace_file(_file(), _Pieces(last=last, earlier=tuple(earlier[:_MOST_KEPT])).model_dump_json().encode())
