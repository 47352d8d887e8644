"""The `survey` command, which measures the terrain from photos or a video."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from calibration.files import photos_in, read_photo, write_photo
from calibration.rig import Rig
from hardware.cameras import Film
from referee.cli.options import AsJson, BaseList, CalibrationFile, EmptyPhotos, TerrainPhotos, progress_bar, warn
from referee.cli.saving import check_writable, save
from referee.cli.table import photos_for
from referee.session.setup.pieces_file import as_pieces_file, read_pieces
from tabletop.errors import BadInputError
from tabletop.shapes import Array, in_inches
from vision.terrain.survey import surveying
from vision.terrain.survey.frames import MOST_HELD
from vision.terrain.survey.plan import label_of

_LONGEST_FILM_S, _MOST_FRAMES = 180, 180 * 60
_BETWEEN_FRAMES_S = 0.15  # nearer frames than this are shaken alike


def _pictures_in(walk: Path) -> Iterator[Array]:
    if walk.is_dir():
        photos = photos_in(walk)
        for index in np.linspace(0, len(photos) - 1, min(len(photos), MOST_HELD)).round().astype(int):
            yield read_photo(photos[index])
        return
    if not walk.exists():
        raise BadInputError(f"There is nothing at {walk}. Give a folder of photos, or a video.")
    too_long = BadInputError(f"{walk} is over the limit of {_LONGEST_FILM_S} seconds. Once round the table is enough.")
    with closing(Film(walk, warn)) as film, closing(film.frames()) as frames:
        due = -np.inf
        for t, frame in frames:
            if film.length > _MOST_FRAMES or t > _LONGEST_FILM_S:
                raise too_long
            if t >= due:
                due = t + _BETWEEN_FRAMES_S
                yield frame()


def survey(
    out: Annotated[Path, Option(help="The pieces file to write, for --pieces.")],
    walk: Annotated[Path | None, Argument(help="A folder of photos or a video, taken once round the table.")] = None,
    calibration: CalibrationFile = None,
    empty: EmptyPhotos = None,
    terrain: TerrainPhotos = None,
    pieces: Annotated[Path | None, Option(help="An earlier survey, whose pieces are to be known again.")] = None,
    bases: BaseList = None,  # it is one of the table options, though no base is looked for
    as_json: AsJson = False,
    draw: Annotated[Path | None, Option(help="Write the table from above, with what was found.")] = None,
) -> None:
    """Measure the terrain from a walk round the table."""
    if not (calibration and (empty or terrain)):
        raise BadInputError("The survey needs --calibration, and each camera's --empty and --terrain photos.")
    check_writable(out, draw)
    rig = Rig.read(calibration)
    none = (None,) * len(rig.calibrations)
    empties = photos_for(rig, empty, "--empty photo") if empty else none
    terrains = photos_for(rig, terrain, "--terrain photo") if terrain else none
    stands = [surveying.Stand(*each) for each in zip(rig.calibrations, empties, terrains, strict=True)]
    known = read_pieces(pieces) if pieces else ()
    with progress_bar("Surveying") as show:
        found = surveying.survey(_pictures_in(walk) if walk else (), stands, show, known, watched=False)
    save(out, as_pieces_file(found.notes))
    if draw:
        write_photo(draw, found.picture)
    for doubt in found.doubts:
        warn(doubt)
    if as_json:
        print(json.dumps({"pieces": len(found.notes), "recognised": found.recognised, "unmeasured": found.unmeasured}))
        return
    for note in found.notes:
        walls = f", {len(note.walls)} wall{'s' * (len(note.walls) > 1)}" if note.walls else ""
        print(f'At {in_inches(note.at[0]):4.1f}", {in_inches(note.at[1]):4.1f}": {label_of(note)}{walls}')
    print(f"Wrote {out}." + (f" Pieces known from before: {found.recognised}." if pieces else ""))
