"""The commands for calibrating: `targets`, `photo`, `calibrate` and `lens`."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, TypeVar

import numpy as np
from typer import Argument, Option

from calibration.camera import Lens
from calibration.files import photos_in, read_tagged, write_photo
from calibration.from_corners import calibrate_from_corners, parse_corners
from calibration.from_mat import CameraError, HeightNeededError, MatShot, calibrate_from_mat
from calibration.from_photos import calibrate_from_photos
from calibration.lens import measure_lens, parse_board, read_lens
from calibration.mat import blurred, within
from calibration.outline import find_outline
from calibration.plain_files import write_bytes
from calibration.plausibility import doubt_about_height
from calibration.rig import MAX_CAMERAS, Rig
from calibration.stirring import Glance, Stirring
from calibration.table import parse_camera_height, parse_table_size
from calibration.targets import targets_pdf
from calibration.turning import Tagged, lined_up
from calibration.vouching import rig_with_only_the_mat, sheet_with_only_the_mat
from hardware.cameras import Film, open_source
from hardware.cameras.feed import Source
from hardware.cameras.modes import parse_size
from referee.cli.clearing import early_frames
from referee.cli.options import AsJson, CameraSize, CameraSource, progress, progress_bar, warn
from referee.cli.saving import check_writable, save
from referee.session.setup.recent_pictures import APART_S
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point, in_inches

T = TypeVar("T")
Out = Annotated[Path, Option(help="The file to write.")]
_SHEETS_COMPARED = 4  # at least; a calibration takes more views than that
_AROUND_SHARE = 0.1  # of the mat's breadth: as much of the room as vision looks at
_SETTLE_S = 2  # for the camera to find its exposure


def targets(out: Out) -> None:
    """Write the calibration sheet and corner cards as a PDF."""
    write_bytes(out, targets_pdf())
    print(f"Wrote {out}. Print both pages at the same scale, on A4 or Letter.")


def _taken(source: Source) -> list[Array]:
    """A film's first frame, or a camera's picture once it has settled; and then two more, a second apart."""
    if isinstance(source, Film):
        return early_frames(source)
    pictures, started = [], time.monotonic()
    for wait_s in (_SETTLE_S, _SETTLE_S + APART_S, _SETTLE_S + 2 * APART_S):
        picture = source.read()
        while time.monotonic() < started + wait_s:
            picture = source.read()
        pictures.append(picture)
    return pictures


def photo(
    out: Annotated[Path, Argument(metavar="FILE")],
    camera: CameraSource = "0",
    camera_size: CameraSize = None,
    whole: Annotated[bool, Option("--whole", help="Blur nothing, as for the printed sheet or a lens board.")] = False,
) -> None:
    """Take one photo at the camera's best size."""
    with closing(open_source(camera, parse_size(camera_size) if camera_size else None)) as source:
        picture, *later = _taken(source)
    notes = []
    if not whole:
        stirring = Stirring.between(Glance(picture), [*map(Glance, later)])
        hidden = stirring.around(picture.shape)
        if hidden.any():
            notes.append("Something moved, and is blurred. Step back, or for a sheet that is held up, add --whole.")
        if (outline_px := find_outline(picture)) is None:
            notes.append("The mat was not found, so the room shows.")
        else:
            hidden |= ~within(outline_px, picture.shape, _AROUND_SHARE)
            # A sheet on a plain cloth, or a road that is printed on a mat, can be taken for the mat itself.
            notes.append("All but the mat is blurred. If that took any of the mat too, add --whole.")
        picture = np.where(hidden[..., None], blurred(picture, picture.shape[1]), picture)
    write_photo(out, picture)
    print(f"Wrote {out}, {picture.shape[1]}x{picture.shape[0]} pixels.", *notes)


@dataclass(frozen=True)
class _Source:
    """One camera's photo or folder, and the options that were given for it."""

    path: Path
    corners_px: Array | None
    height_mm: float | None
    lens: Lens | None

    def is_as_shown(self, photo: Tagged) -> bool:
        """A lens file from another program may be for photos as their tags turn them."""
        return self.lens is not None and 0 not in photo.turns_that_give(self.lens.size_px)

    def shot(self, photo: Tagged) -> MatShot:
        if self.is_as_shown(photo):
            return MatShot(photo.shown, str(self.path), self.corners_px, self.height_mm, self.lens)
        corners_px = None if self.corners_px is None else photo.in_stored(self.corners_px)
        return MatShot(photo.stored, str(self.path), corners_px, self.height_mm, self.lens)


@dataclass(frozen=True)
class _Result:
    rig: Rig
    doubts: list[str]
    lines: list[str] = field(default_factory=list)
    details: dict[str, object] = field(default_factory=dict)


def _for_each(option: str, given: list[str] | None, cameras: int, parse: Callable[[str], T]) -> list[T | None]:
    """Among several cameras, a value begins with its camera's number: 2=1600mm."""
    values: list[T | None] = [None] * cameras
    for text in given or []:
        numbered = re.fullmatch(r"\s*(\d{1,3})\s*=(.*)", text, re.DOTALL)
        number, value = (int(numbered[1]), numbered[2]) if numbered else (1, text)
        if not 1 <= number <= cameras or (cameras > 1 and not numbered):
            raise BadInputError(f'Say which photo {option} is for, from 1 to {cameras}, like {option} "1={value}".')
        values[number - 1] = parse(value.strip())
    return values


def _from_sheet(source: _Source, paths: list[Path], first: Tagged, size_mm: Point) -> _Result:
    turns = first.turns if source.is_as_shown(first) else 0
    pictures = lined_up(map(read_tagged, progress(paths, "Reading")), turns)
    named = zip((path.name for path in paths), pictures, strict=True)
    report = calibrate_from_photos(named, size_mm, source.height_mm, source.lens)
    left_out = ("calibration", "cards_photo", "doubt")
    details = {name: value for name, value in vars(report).items() if name not in left_out}
    lines = [
        f"Used {report.flat_views} flat and {report.held_views} held views, printed at {report.print_scale:.1%}.",
        f"Sheets left out of the fit measure true to {report.left_out_error_mm:.2f} mm.",
        *(f"Not used: {name}" for name in report.unused),
    ]
    others = lined_up(map(read_tagged, paths[:: len(paths) // _SHEETS_COMPARED]), turns)
    calibration = sheet_with_only_the_mat(report.calibration, report.cards_photo, others)
    return _Result(Rig.of(calibration), [report.doubt], lines, details)


def _from_photo_each(shots: list[MatShot], size_mm: Point) -> _Result:
    first = shots[0]
    if len(shots) == 1 and first.corners_px is not None:  # alone, a camera's corners also say where the origin is
        calibration = calibrate_from_corners(first.photo, first.corners_px, size_mm, first.height_mm, first.lens)
        doubt = "" if first.lens else doubt_about_height(first.height_mm, calibration.camera)
        return _Result(Rig.of(calibration), [doubt])
    try:
        with progress_bar("Finding the mat") as show:
            report = calibrate_from_mat(shots, size_mm, show)
    except CameraError as error:
        which = f"{error.camera + 1}=" if len(shots) > 1 else ""
        corners, height = f'--corners "{which}x,y x,y x,y x,y"', f"--height {which}1600mm"
        option = height if isinstance(error, HeightNeededError) else corners
        raise BadInputError(f"{error} The option is {option}.") from error
    return _Result(report.rig, report.doubts)


def calibrate(
    paths: Annotated[list[Path], Argument(metavar="PHOTO...|FOLDER", help="A photo from each camera, or the sheet's.")],
    size: Annotated[str, Option(help="The mat, by tape: 60x44 (inches), 152x112cm or 1521x1116mm.")],
    out: Out,
    corners: Annotated[
        list[str] | None, Option(help='If the mat is not found: "x,y x,y x,y x,y", counter-clockwise.')
    ] = None,
    height: Annotated[list[str] | None, Option(help="From the table up to the camera, like 1600mm.")] = None,
    lens: Annotated[list[str] | None, Option(help="A file from `referee lens`, or OpenCV or ROS YAML.")] = None,
    as_json: AsJson = False,
) -> None:
    """Work out how the cameras see the table.

    With several photos, begin --corners, --height and --lens with the photo's number: --height 2=1600mm."""
    size_mm, count = parse_table_size(size), len(paths)
    if count > MAX_CAMERAS:
        raise BadInputError(f"Give a photo from each of at most {MAX_CAMERAS} cameras, or one folder of the sheet's.")
    check_writable(out)
    heights = _for_each("--height", height, count, parse_camera_height)
    lenses = _for_each("--lens", lens, count, lambda name: read_lens(Path(name)))
    sources = list(map(_Source, paths, _for_each("--corners", corners, count, parse_corners), heights, lenses))
    if count == 1 and not corners and paths[0].is_dir():
        sheets = photos_in(paths[0])
        photos = [read_tagged(sheets[0])]
        result = _from_sheet(sources[0], sheets, photos[0], size_mm)
    else:
        photos = [read_tagged(path) for path in paths]
        result = _from_photo_each(shots := list(map(_Source.shot, sources, photos)), size_mm)
        result = replace(result, rig=rig_with_only_the_mat(result.rig, [shot.photo for shot in shots]))
    for doubt in filter(None, result.doubts):
        warn(doubt)
    calibrations = [
        calibration.model_copy(update={"ignores_tags": not source.is_as_shown(photo)})
        for calibration, source, photo in zip(result.rig.calibrations, sources, photos, strict=True)
    ]
    save(out, Rig.of(*calibrations).as_file())
    _report(result, out, as_json)


def _report(result: _Result, out: Path, as_json: bool) -> None:
    errors = [calibration.error_mm for calibration in result.rig.calibrations]
    heights = [calibration.camera.eye_mm[2] for calibration in result.rig.calibrations]
    usual, worst = np.median(errors), np.max(errors)
    if as_json:
        figures = {"error": usual, "worst_error": worst, "height": heights[0], "heights": heights}
        print(json.dumps(figures | result.details))
        return
    print("The mat is {:.0f} x {:.0f} mm.".format(*result.rig.size_mm), *result.lines, sep="\n")
    for number, height in enumerate(heights, 1):
        camera = f"Camera {number}" if len(heights) > 1 else "The camera"
        print(f'{camera} is {height:.0f} mm ({in_inches(height):.0f}") up.')
    print(f"Wrote {out}: good to {usual:.1f} mm on most of the table, and {worst:.1f} mm at worst.")


def lens(
    folder: Path,
    board: Annotated[str, Option(help="chess:9x6, or charuco:8x8:0.75:4X4_1000.")],
    out: Annotated[Path | None, Option(help="The file to write, for --lens.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure the lens alone, from photos of any board."""
    check_writable(out)
    pictures = (read_tagged(path).stored for path in progress(photos_in(folder), "Reading"))
    measured = measure_lens(pictures, parse_board(board))
    if out:
        save(out, measured.lens.model_dump_json(indent=1).encode())
    figures = {"focal": measured.lens.focal_px[0], "rms": measured.rms_px, "views": measured.views}
    words = "The focal length is {focal:.1f} px, from {views} views that fit to {rms:.2f} px."
    print(json.dumps(figures) if as_json else words.format(**figures))
