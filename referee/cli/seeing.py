"""scan and track."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from calibration.files import write_photo
from referee.cli.options import AsJson, BaseList, CalibrationFile, EmptyPhotos, PiecesFile, TerrainPhotos, warn
from referee.cli.table import films_for, photos_for, table_setup
from referee.session.setup.given_photos import Shot, cleared
from referee.session.setup.table import TableSetup
from tabletop.shapes import Array, Footprint, in_inches
from vision.drawing import outlined, shaded
from vision.scanner import Scanner
from vision.terrain.hidden import hidden_from_all
from vision.terrain.pieces import RUIN, Piece
from vision.track.films import shown_to
from vision.track.fusing import believed
from vision.track.terrain import pieces_by_all
from vision.track.tracker import Tracker
from vision.track.views import View


def _place(footprint: Footprint) -> str:
    return f'{in_inches(footprint.x):.2f}", {in_inches(footprint.y):.2f}"'


def _as_json(footprint: Footprint, flat: bool) -> dict[str, object]:
    return footprint.as_json() | ({"flat": True} if flat else {})


def _piece_as_json(piece: Piece) -> dict[str, object]:
    storeys = {"floors": piece.floors, "walls": piece.walls} if piece.kind == RUIN else {}
    return {"kind": piece.kind, "height": piece.height, "outline": piece.corners, **storeys}


def _in_words(footprint: Footprint, flat: bool) -> str:
    words = [f"{footprint.base!s:>12} at {_place(footprint)}", f"within {footprint.error:.1f} mm"]
    if footprint.z:
        words.append(f"{footprint.z:g} mm up")
    if flat:
        words.append("a bare disc")
    return ", ".join(words)


def _without_people(frame: Array, setup: TableSetup, scanner: Scanner) -> Array:
    """The first camera's photo from above. Its reference is the witness."""
    terrain = setup.terrain[0] if setup.terrain else None
    name, reference = ("empty", setup.empty[0]) if terrain is None else ("terrain", terrain)
    witness = Shot(reference, scanner.calibration.model_copy(update={"camera": scanner.cameras[name]}))
    return scanner.overhead.picture(cleared(Shot(frame, scanner.calibration), (), [witness]).shot.picture)


def scan(
    photos: Annotated[list[Path], Argument(help="A photo from each camera.")],
    calibration: CalibrationFile = None,
    empty: EmptyPhotos = None,
    terrain: TerrainPhotos = None,
    pieces: PiecesFile = None,
    bases: BaseList = None,
    as_json: AsJson = False,
    draw: Annotated[
        Path | None, Option(help="Write the table from above, with what was found and what is hidden.")
    ] = None,
) -> None:
    """Find the bases and terrain in a photo from each camera."""
    setup = table_setup(calibration, empty, terrain, pieces, bases)
    frames, scanners = photos_for(setup.rig, photos), setup.scanners()
    scans = [scanner.scan(scanner.look(frame)) for scanner, frame in zip(scanners, frames, strict=True)]
    views = dict(enumerate(map(View.of_a_scan, scanners, scans)))
    found = sorted(believed(views), key=lambda each: each.footprint.centre)
    scanner = scanners[0]
    footprints = [each.footprint for each in found]
    terrain_found = pieces_by_all(scanner, scanners)
    if warning := next(filter(None, (each.scale.warning for each in scanners)), None):
        warn(warning)
    if draw:
        picture = shaded(_without_people(frames[0], setup, scanner), hidden_from_all(scanners))
        write_photo(draw, outlined(picture, footprints, terrain_found, scanner.overhead.camera))
    if as_json:
        outlines = [_piece_as_json(piece) for piece in terrain_found]
        print(json.dumps({"models": [_as_json(each.footprint, each.flat) for each in found], "terrain": outlines}))
        return
    for each in found:
        print(_in_words(each.footprint, each.flat))
    models = sum(not each.flat for each in found)
    print(f"{models} models. Terrain: {', '.join(piece.kind for piece in terrain_found) or 'none'}.")


def _changes(before: Mapping[int, Footprint], now: Mapping[int, Footprint]) -> Iterator[str]:
    for model, footprint in now.items():
        if model not in before:
            yield f"model {model} ({footprint.base}) is at {_place(footprint)}"
        elif footprint != before[model]:
            length = in_inches(math.dist(before[model].centre, footprint.centre))
            yield f'model {model} moved {length:.2f}" to {_place(footprint)}'
    yield from (f"model {model} has gone" for model in before if model not in now)


def track(
    videos: Annotated[list[Path], Argument(help="A video from each camera. They must start together.")],
    calibration: CalibrationFile = None,
    empty: EmptyPhotos = None,
    terrain: TerrainPhotos = None,
    pieces: PiecesFile = None,
    bases: BaseList = None,
    as_json: AsJson = False,
) -> None:
    """Follow the models through a video from each camera, as fast as they can be read."""
    setup = table_setup(calibration, empty, terrain, pieces, bases)
    before: dict[int, Footprint] | None = None
    with films_for(setup.rig, videos, "Tracking") as frames:
        tracker, blind = Tracker(setup.scanners()), None
        for t in shown_to(tracker, frames, tracker.look):
            sighting = tracker.wait(t)
            if tracker.blind != blind and (blind := tracker.blind):
                warn(f"{t:.1f} s: {blind}")
            if not sighting or (now := {each.id: each.footprint for each in sighting.tracks}) == before:
                continue
            if as_json:
                models = [
                    {"id": each.id, **_as_json(each.footprint, each.flat), "confidence": each.confidence}
                    for each in sighting.tracks
                ]
                lines = [json.dumps({"t": round(t, 3), "models": models})]
            else:
                lines = [f"{t:6.1f} s  {change}" for change in _changes(before or {}, now)]
            # A progress bar takes over sys.stdout, and these lines are for the pipe.
            print(*lines, sep="\n", file=sys.__stdout__ if sys.stderr.isatty() else sys.stdout, flush=True)
            before = now
    if tracker.warning:
        warn(tracker.warning)
