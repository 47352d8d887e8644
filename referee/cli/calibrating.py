"""targets, photo, calibrate and lens."""

from __future__ import annotations

import json
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from calibration.files import photos_in, read_tagged, write_bytes, write_photo
from calibration.from_corners import calibrate_from_corners, parse_corners
from calibration.from_photos import calibrate_from_photos
from calibration.lens import measure_lens, parse_board, read_lens
from calibration.plausibility import doubt_about_height
from calibration.table import parse_camera_height, parse_table_size
from calibration.targets import targets_pdf
from calibration.turning import lined_up
from hardware.cameras import Film, open_source
from hardware.cameras.modes import parse_size
from referee.cli.options import AsJson, CameraSize, CameraSource, progress, warn
from referee.cli.saving import save
from tabletop.errors import BadInputError
from tabletop.shapes import in_inches

Out = Annotated[Path, Option(help="The file to write.")]
_SETTLE_S = 2  # for the camera to find its exposure


def targets(out: Out) -> None:
    """Write the calibration sheet and corner cards as a PDF."""
    write_bytes(out, targets_pdf())
    print(f"Wrote {out}. Print both pages at the same scale, on A4 or Letter.")


def photo(
    out: Annotated[Path, Argument(metavar="FILE")], camera: CameraSource = "0", camera_size: CameraSize = None
) -> None:
    """Take one photo at the camera's best size."""
    with closing(open_source(camera, parse_size(camera_size) if camera_size else None)) as source:
        picture, settled = source.read(), time.monotonic() + _SETTLE_S
        while not isinstance(source, Film) and time.monotonic() < settled:
            picture = source.read()
    write_photo(out, picture)
    print(f"Wrote {out}, {picture.shape[1]}x{picture.shape[0]} pixels.")


def calibrate(
    source: Annotated[Path, Argument(metavar="FOLDER|PHOTO")],
    size: Annotated[str, Option(help="The mat, by tape: 60x44 (inches), 152x112cm or 1521x1116mm.")],
    out: Out,
    corners: Annotated[str | None, Option(help='With one photo: "x,y x,y x,y x,y", counter-clockwise.')] = None,
    height: Annotated[str | None, Option(help="From the table up to the camera, like 1600mm.")] = None,
    lens: Annotated[Path | None, Option(help="From `referee lens`, or OpenCV or ROS YAML.")] = None,
    as_json: AsJson = False,
) -> None:
    """Work out how the camera sees the table."""
    size_mm, height_mm = parse_table_size(size), parse_camera_height(height) if height else None
    known_lens = read_lens(lens) if lens else None
    if source.is_file() and not corners:
        raise BadInputError(f"{source} is one photo. Add --corners, or give a folder of photos of the targets.")
    paths = [source] if corners else photos_in(source)
    first = read_tagged(paths[0])
    # A lens file from another program may be for photos as their tags turn them.
    as_shown = known_lens is not None and 0 not in first.turns_that_give(known_lens.size_px)
    details: dict[str, object] = {}
    if corners:
        picked = parse_corners(corners)
        picture, picked = (first.shown, picked) if as_shown else (first.stored, first.in_stored(picked))
        calibration, lines = calibrate_from_corners(picture, picked, size_mm, height_mm, known_lens), []
        doubt = "" if known_lens else doubt_about_height(height_mm, calibration.camera)
    else:
        pictures = lined_up(map(read_tagged, progress(paths, "Reading")), first.turns if as_shown else 0)
        named = zip((path.name for path in paths), pictures, strict=True)
        report = calibrate_from_photos(named, size_mm, height_mm, known_lens)
        calibration, doubt = report.calibration, report.doubt
        details = {k: v for k, v in vars(report).items() if k not in ("calibration", "doubt")}
        lines = [
            f"Used {report.flat_views} flat and {report.held_views} held views, printed at {report.print_scale:.1%}.",
            f"Sheets left out of the fit measure true to {report.left_out_error_mm:.2f} mm.",
            *(f"Not used: {name}" for name in report.unused),
        ]
    if doubt:
        warn(doubt)
    save(out, calibration.model_copy(update={"ignores_tags": not as_shown}).model_dump_json(indent=1).encode())
    usual, worst, hung = np.median(calibration.error_mm), np.max(calibration.error_mm), calibration.camera.eye_mm[2]
    if as_json:
        print(json.dumps({"error": usual, "worst_error": worst, "height": hung} | details))
        return
    print("The mat is {:.0f} x {:.0f} mm.".format(*calibration.size_mm))
    print(*lines, f'The camera is {hung:.0f} mm ({in_inches(hung):.0f}") up.', sep="\n")
    print(f"Wrote {out}: good to {usual:.1f} mm on most of the table, and {worst:.1f} mm at worst.")


def lens(
    folder: Path,
    board: Annotated[str, Option(help="chess:9x6, or charuco:8x8:0.75:4X4_1000.")],
    out: Annotated[Path | None, Option(help="The file to write, for --lens.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure the lens alone, from photos of any board."""
    pictures = (read_tagged(path).stored for path in progress(photos_in(folder), "Reading"))
    measured = measure_lens(pictures, parse_board(board))
    if out:
        save(out, measured.lens.model_dump_json(indent=1).encode())
    figures = {"focal": measured.lens.focal_px[0], "rms": measured.rms_px, "views": measured.views}
    words = "The focal length is {focal:.1f} px, from {views} views that fit to {rms:.2f} px."
    print(json.dumps(figures) if as_json else words.format(**figures))
