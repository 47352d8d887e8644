"""Reads the table options, and the photos or films that each camera took."""

from __future__ import annotations

import heapq
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from calibration.files import read_tagged
from calibration.rig import Rig
from calibration.table import Calibration
from hardware.cameras import Film
from referee.cli.options import items_of, progress, warn
from referee.session.setup.pieces_file import read_pieces
from referee.session.setup.table import MAX_BASES, TableSetup
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Base
from vision.track.films import Filmed


def photo_for(calibration: Calibration, path: Path) -> Array:
    return calibration.fitted(read_tagged(path), path)


def _one_for_each(rig: Rig, paths: Sequence[Path], what: str) -> Iterable[tuple[Calibration, Path]]:
    cameras = len(rig.calibrations)
    if len(paths) != cameras:
        has = "one camera" if cameras == 1 else f"{cameras} cameras"
        mend = f"Give one {what}" + (" from each, in its order" if cameras > 1 else "")
        raise BadInputError(f"The calibration is for {has}. {mend}, not {len(paths)} in all.")
    return zip(rig.calibrations, paths, strict=True)


def photos_for(rig: Rig, paths: Sequence[Path], what: str = "photo") -> tuple[Array, ...]:
    return tuple(photo_for(calibration, path) for calibration, path in _one_for_each(rig, paths, what))


@contextmanager
def films_for(rig: Rig, paths: Sequence[Path], doing: str) -> Iterator[Iterable[Filmed]]:
    """The frames of films that start together, in order of time. `doing` labels the progress bar."""

    def checked(frame: Callable[[], Array], camera: int) -> Array:
        rig.calibrations[camera].check_size(picture := frame(), paths[camera])
        return picture

    def reel(frames: Iterable[tuple[float, Callable[[], Array]]], camera: int) -> Iterator[Filmed]:
        return (Filmed(t, camera, partial(checked, frame, camera)) for t, frame in frames)

    with ExitStack() as stack:
        reels, length = [], 0
        for camera, (calibration, path) in enumerate(_one_for_each(rig, paths, "video")):
            film = stack.enter_context(closing(Film(path, warn)))
            film.turn_for(calibration)
            reels.append(reel(stack.enter_context(closing(film.frames())), camera))
            length += film.length
        frames = heapq.merge(*reels, key=lambda filmed: filmed.t)
        yield frames if sys.stdout.isatty() else progress(frames, doing, length or None)


def _missing(what: str) -> BadInputError:
    return BadInputError(f"The referee needs {what}.")


def parse_bases(text: str) -> tuple[Base, ...]:
    return tuple(dict.fromkeys(map(Base.parse, items_of(text))))


def table_setup(
    calibration_file: Path | None,
    empty: Sequence[Path] | None,
    terrain: Sequence[Path] | None,
    pieces: Path | None,
    bases: str | None,
    saved: TableSetup | None = None,
) -> TableSetup:
    """What is not given comes from the saved game, if there is one. A new calibration needs new photos."""
    if calibration_file:
        rig = Rig.read(calibration_file)
    elif saved:
        rig = saved.rig
    else:
        raise _missing("--calibration. Make one with `referee calibrate`, or try `referee demo`")
    if empty:
        empty_photos = photos_for(rig, empty, "--empty photo")
    elif saved and saved.rig == rig:
        empty_photos = saved.empty
    else:
        raise _missing("--empty, a photo of the bare mat from each camera. `referee photo` takes one")
    sizes = parse_bases(bases) if bases else saved.bases if saved else ()
    if len(sizes) > MAX_BASES:
        raise BadInputError(f"--bases holds {len(sizes)} sizes. Give at most {MAX_BASES}, or leave it out.")
    kept_terrain = saved.terrain if saved and saved.rig == rig else ()
    notes = read_pieces(pieces) if pieces else saved.notes if saved else ()
    terrain_photos = photos_for(rig, terrain, "--terrain photo") if terrain else kept_terrain
    return TableSetup(rig, sizes, empty_photos, terrain_photos, notes)
