"""Reads the table options."""

from __future__ import annotations

from pathlib import Path

from calibration.files import read_tagged
from calibration.table import Calibration
from referee.cli.options import items_of
from referee.session.setup.pieces_file import read_pieces
from referee.session.setup.table import MAX_BASES, TableSetup
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Base


def photo_for(calibration: Calibration, path: Path) -> Array:
    return calibration.fitted(read_tagged(path), path)


def _missing(what: str) -> BadInputError:
    return BadInputError(f"The referee needs {what}.")


def parse_bases(text: str) -> tuple[Base, ...]:
    return tuple(dict.fromkeys(map(Base.parse, items_of(text))))


def table_setup(
    calibration_file: Path | None,
    empty: Path | None,
    terrain: Path | None,
    pieces: Path | None,
    bases: str | None,
    saved: TableSetup | None = None,
) -> TableSetup:
    """What is not given comes from the saved game, if there is one. A new calibration needs new photos."""
    if calibration_file:
        calibration = Calibration.read(calibration_file)
    elif saved:
        calibration = saved.calibration
    else:
        raise _missing("--calibration. Make one with `referee calibrate`, or try `referee demo`")
    if empty:
        empty_photo = photo_for(calibration, empty)
    elif saved and saved.calibration == calibration:
        empty_photo = saved.empty
    else:
        raise _missing("--empty, a photo of the bare mat from this camera. `referee photo` takes one")
    sizes = parse_bases(bases) if bases else saved.bases if saved else ()
    if len(sizes) > MAX_BASES:
        raise BadInputError(f"--bases holds {len(sizes)} sizes. Give at most {MAX_BASES}, or leave it out.")
    kept_terrain = saved.terrain if saved and saved.calibration == calibration else None
    notes = read_pieces(pieces) if pieces else saved.notes if saved else ()
    return TableSetup(
        calibration, sizes, empty_photo, photo_for(calibration, terrain) if terrain else kept_terrain, notes
    )
