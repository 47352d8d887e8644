"""read-dice."""

from __future__ import annotations

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from calibration.files import read_photo
from calibration.table import Calibration
from referee.cli.options import AsJson, CalibrationFile, EmptyPhoto
from referee.cli.table import photo_for
from tabletop.errors import BadInputError
from tabletop.shapes import in_inches
from tabletop.throws import Die
from vision.detect.reading import differing
from vision.dice.among_models import apart_from_models
from vision.dice.in_photos import dice_in_photo
from vision.dice.networks import FACES, DiceNetworks
from vision.dice.on_tables import dice_on_table
from vision.dice.reach import reach_of
from vision.overhead import Overhead, grown
from vision.register.registration import hung_for
from vision.scanner import Scanner

_AROUND_MM = 8  # from a pip to the middle of its die, which may be the mat's own colour


def _say_what_would_help(overhead: Overhead) -> None:
    if note := reach_of(overhead.camera, overhead.size_mm).note:
        print(note, file=sys.stderr)


def _on_the_table(photo: Path, calibration: Calibration, empty: Path | None) -> list[Die]:
    frame, nets = photo_for(calibration, photo), DiceNetworks.load()
    if not empty:
        overhead, picture = hung_for(frame, calibration)
        _say_what_would_help(overhead)
        return dice_on_table(nets, frame, picture, overhead.camera, np.asarray(overhead.in_view), None)
    scanner = Scanner(calibration, (), photo_for(calibration, empty))
    picture, reference = scanner.look(frame), scanner.survey.reference
    _say_what_would_help(scanner.overhead)
    wanted = grown(differing(picture, reference), _AROUND_MM) & scanner.overhead.in_view
    dice = dice_on_table(nets, frame, picture, scanner.overhead.camera, wanted, reference)
    return apart_from_models(dice, scanner, picture)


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
    photo: Path, calibration: CalibrationFile = None, empty: EmptyPhoto = None, as_json: AsJson = False
) -> None:
    """Read the ordinary dice and scatter dice in one photo."""
    if calibration:
        dice = _on_the_table(photo, Calibration.read(calibration), empty)
    elif empty:
        raise BadInputError("--empty is of no use without --calibration. Give both, or neither.")
    else:
        dice = dice_in_photo(DiceNetworks.load(), read_photo(photo))
    dice.sort(key=lambda die: die.centre)
    if as_json:
        print(json.dumps({"dice": [_as_json(die) for die in dice]}))
    else:
        print(*(_in_words(die, calibrated=bool(calibration)) for die in dice), _summary(dice), sep="\n")
