"""The `read-dice` command, which reads the dice in photos."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument

from calibration.camera import Camera
from calibration.files import read_photo
from calibration.rig import Rig
from calibration.table import Calibration
from referee.cli.options import AsJson, CalibrationFile, EmptyPhotos
from referee.cli.table import photos_for
from tabletop.errors import BadInputError
from tabletop.shapes import Array, in_inches
from tabletop.throws import Die
from vision.detect.reading import differing
from vision.dice.among_models import apart_from_models
from vision.dice.in_photos import dice_in_photo
from vision.dice.networks import FACES, DiceNetworks
from vision.dice.on_tables import dice_on_table
from vision.dice.reach import reach_of
from vision.overhead import grown
from vision.register.registration import hung_for
from vision.scanner import Scanner
from vision.track.throws import best_reach, best_readings

_AROUND_MM = 8  # from a pip to the middle of its die, which may be the mat's own colour


def _seen_by(
    calibration: Calibration, frame: Array, empty: Array | None, nets: DiceNetworks
) -> tuple[Camera, list[Die]]:
    """Gives the camera as it hung, and the dice."""
    if empty is None:
        overhead, picture = hung_for(frame, calibration)
        wanted = np.asarray(overhead.in_view)
        return overhead.camera, dice_on_table(nets, frame, picture, overhead.camera, wanted, None)
    scanner = Scanner(calibration, (), empty)
    picture, reference = scanner.look(frame), scanner.survey.reference
    wanted = grown(differing(picture, reference), _AROUND_MM) & scanner.overhead.in_view
    dice = dice_on_table(nets, frame, picture, scanner.overhead.camera, wanted, scanner.survey)
    return scanner.overhead.camera, apart_from_models(dice, scanner, picture)


def _on_the_table(photos: Sequence[Path], rig: Rig, empty: Sequence[Path] | None) -> list[Die]:
    frames, nets = photos_for(rig, photos), DiceNetworks.load()
    shots = zip_longest(rig.calibrations, frames, photos_for(rig, empty, "--empty photo") if empty else ())
    cameras, dice = zip(*(_seen_by(*shot, nets) for shot in shots), strict=True)
    if note := best_reach([reach_of(camera, rig.size_mm) for camera in cameras]).note:
        print(note, file=sys.stderr)
    return best_readings(dict(enumerate(dice)), cameras)


def _as_json(die: Die) -> dict[str, object]:
    angle = None if die.angle is None else round(die.angle, 1) % 360
    return {"x": round(die.centre[0], 1), "y": round(die.centre[1], 1), "face": die.face, "angle": angle}


def _in_words(die: Die, calibrated: bool) -> str:
    x, y = die.centre
    place = f'{in_inches(x):.2f}", {in_inches(y):.2f}"' if calibrated else f"pixel {x:.0f}, {y:.0f}"
    pointing = "" if die.angle is None else f", pointing at {round(die.angle) % 360} degrees"
    return f"{die.face or 'unread':>6} at {place}{pointing}"


def _summary(dice: list[Die]) -> str:
    if not dice:
        return "No dice were found."
    counts = Counter(die.face for die in dice)
    parts = ", ".join(f"{counts[face]} x {face or 'unread'}" for face in (*FACES, None) if counts[face])
    return f"{len(dice)} {'die' if len(dice) == 1 else 'dice'}: {parts}."


def read_dice(
    photos: Annotated[list[Path], Argument(help="A photo; with a calibration, one from each of its cameras.")],
    calibration: CalibrationFile = None,
    empty: EmptyPhotos = None,
    as_json: AsJson = False,
) -> None:
    """Read the ordinary dice and scatter dice in a photo."""
    if calibration:
        dice = _on_the_table(photos, Rig.read(calibration), empty)
    elif empty:
        raise BadInputError("--empty is of no use without --calibration. Give both, or neither.")
    elif photos[1:]:
        raise BadInputError("Photos from several cameras need their --calibration. Give it, or one photo.")
    else:
        dice = dice_in_photo(DiceNetworks.load(), read_photo(photos[0]))
    dice.sort(key=lambda die: die.centre)
    if as_json:
        print(json.dumps({"dice": [_as_json(die) for die in dice]}))
    else:
        print(*(_in_words(die, calibrated=bool(calibration)) for die in dice), _summary(dice), sep="\n")
