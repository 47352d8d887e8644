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
from calibration.turning import Tagged
from calibration.whose import in_rig_order
from hardware.cameras import Film
from referee.cli.clearing import early_frames
from referee.cli.options import items_of, progress, warn
from referee.session.setup.pieces_file import read_pieces
from referee.session.setup.table import MAX_BASES, TableSetup
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Base
from vision.track.films import Filmed

_ENDS_EARLY_S = 10  # players stop their phones within about this long of each other


def _check_one_for_each(rig: Rig, paths: Sequence[Path], what: str) -> None:
    cameras = len(rig.calibrations)
    if len(paths) != cameras:
        has = "one camera" if cameras == 1 else f"{cameras} cameras"
        mend = f"Give one {what}" + (" from each, in its order" if cameras > 1 else "")
        raise BadInputError(f"The calibration is for {has}. {mend}, not {len(paths)} in all.")


def _put_in_order(rig: Rig, paths: Sequence[Path], pictures: Sequence[Tagged]) -> list[int]:
    order = in_rig_order(rig, pictures)
    if misplaced := [
        f"{paths[given]} is camera {camera + 1}'s" for camera, given in enumerate(order) if given != camera
    ]:
        warn(f"These are not in the calibration's order, and have been put right: {', and '.join(misplaced)}.")
    return order


def _check_the_order(rig: Rig, camera: int, picture: Array, path: Path) -> None:
    """Two phones seldom take pictures of one size, so the size may show whose a file really is."""
    fits = [
        n for n, each in enumerate(rig.calibrations) if sorted(each.camera.lens.size_px) == sorted(picture.shape[:2])
    ]
    if fits and camera not in fits:
        raise BadInputError(
            f"{path} is given for camera {camera + 1}, but has the size of camera {fits[0] + 1}'s pictures. "
            "Give them in the calibration's order."
        )


def photos_for(rig: Rig, paths: Sequence[Path], what: str = "photo") -> tuple[Array, ...]:
    _check_one_for_each(rig, paths, what)
    tagged, photos = [read_tagged(path) for path in paths], []
    for camera, given in enumerate(_put_in_order(rig, paths, tagged)):
        calibration, path = rig.calibrations[camera], paths[given]
        _check_the_order(rig, camera, tagged[given].stored, path)
        photos.append(calibration.fitted(tagged[given], path))
    return tuple(photos)


def _warn_of_early_ends(paths: Sequence[Path], films: Sequence[Film]) -> None:
    longest_s = max(film.length_s for film in films)
    for path, film in zip(paths, films, strict=True):
        if 0 < film.length_s < longest_s - _ENDS_EARLY_S:
            warn(f"{path} ends after {film.length_s:.0f} s of {longest_s:.0f} s. The rest is followed without it.")


def early_frames_of(rig: Rig, paths: Sequence[Path]) -> list[list[Array]]:
    """From each camera's film. What is amiss with the films is told when they are read whole."""
    _check_one_for_each(rig, paths, "video")
    with ExitStack() as stack:
        films = [stack.enter_context(closing(Film(path, lambda _: None))) for path in paths]
        order = in_rig_order(rig, [film.first for film in films])
        return [early_frames(films[given], each) for given, each in zip(order, rig.calibrations, strict=True)]


@contextmanager
def films_for(rig: Rig, paths: Sequence[Path], doing: str) -> Iterator[Iterable[Filmed]]:
    """The frames of films that start together, in order of time. `doing` labels the progress bar."""

    def checked(frame: Callable[[], Array], camera: int) -> Array:
        _check_the_order(rig, camera, picture := frame(), paths[camera])
        rig.calibrations[camera].check_size(picture, paths[camera])
        return picture

    def reel(frames: Iterable[tuple[float, Callable[[], Array]]], camera: int) -> Iterator[Filmed]:
        return (Filmed(t, camera, partial(checked, frame, camera)) for t, frame in frames)

    with ExitStack() as stack:
        _check_one_for_each(rig, paths, "video")
        films = [stack.enter_context(closing(Film(path, warn))) for path in paths]
        order = _put_in_order(rig, paths, [film.first for film in films])
        paths, films, reels = [paths[given] for given in order], [films[given] for given in order], []
        for camera, (calibration, film) in enumerate(zip(rig.calibrations, films, strict=True)):
            film.turn_for(calibration)
            reels.append(reel(stack.enter_context(closing(film.frames())), camera))
        _warn_of_early_ends(paths, films)
        frames = heapq.merge(*reels, key=lambda filmed: filmed.t)
        yield frames if sys.stdout.isatty() else progress(frames, doing, sum(film.length for film in films) or None)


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
