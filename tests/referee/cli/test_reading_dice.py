import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from hardware.virtual import dice_faces
from hardware.virtual.dice import Face, lying
from tabletop.throws import Die
from tests.support.dice import IVORY, RED, SCATTER, marked, turn_between
from tests.support.yard import WEBCAM, Yard
from vision.dice.among_models import apart_from_models

CLUB = replace(RED, faces=(Face("symbol", dice_faces.logo(np.random.default_rng(5))), *RED.faces[1:]))
FLAT = [
    *(lying(IVORY, (300 + 16.2 * face, 200), face) for face in range(1, 7)),  # face to face
    *(lying(replace(RED, side_mm=12), (300 + 30 * face, 260), face, 17 * face) for face in range(1, 7)),
    lying(SCATTER, (330, 320), "arrow", 137),
    lying(SCATTER, (380, 320), "hit", 250),
    lying(CLUB, (430, 320), "symbol"),
]
COCKED = lying(IVORY, (500, 320), 5, tilt=30)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, yard = tmp_path_factory.mktemp("dice"), Yard()
    yard.saved_in(folder)
    yard.add(520, 220)
    yard.table.lay_dice([*FLAT, COCKED])
    cv2.imwrite(str(folder / "dice.jpg"), yard.table.photo())
    return folder


def dice_in(printed):
    return [Die((die["x"], die["y"]), die["face"], die["angle"]) for die in json.loads(printed)["dice"]]


@pytest.mark.parametrize("with_empty", [True, False])
def test_every_flat_die_on_a_table_is_read_and_a_cocked_one_is_not(referee, files, with_empty):
    options = ["--calibration", files / "table.json", *["--empty", files / "empty.jpg"] * with_empty]
    dice = dice_in(referee("read-dice", files / "dice.jpg", *options, "--json"))
    counts, turns = marked(FLAT, dice, within_mm=1.5)
    assert (counts["read"], counts["invented"]) == (len(FLAT), 0)
    assert [turns["arrow"], turns["hit"]] == [[pytest.approx(0, abs=3)]] * 2
    assert [die.centre for die in dice if die.face is None] == [pytest.approx(COCKED.centre[:2], abs=8)]


@pytest.mark.parametrize("zoom", [1, 5])
def test_with_no_calibration_dice_of_any_size_are_read_in_pixels(referee, files, tmp_path, zoom):
    tops = WEBCAM.to_pixels(np.array([die.centre * (1, 1, 2) for die in FLAT]))
    corner, far = tops.min(axis=0).astype(int) - 20, tops.max(axis=0).astype(int) + 20
    part = cv2.imread(str(files / "dice.jpg"))[corner[1] : far[1], corner[0] : far[0]]
    cv2.imwrite(str(tmp_path / "close.png"), cv2.resize(part, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC))
    dice = dice_in(referee("read-dice", tmp_path / "close.png", "--json"))
    nearest = [min(dice, key=lambda die: np.linalg.norm(die.centre - top)) for top in (tops - corner) * zoom]
    assert [die.face for die in nearest] == [1, 2, 3, 4, 5, 6] * 2 + ["arrow", "hit", "symbol"]
    assert len(dice) == len(FLAT)
    assert turn_between(nearest[12].angle, 137 - WEBCAM.roll) < 3


def test_it_prints_for_a_person(referee, files):
    *lines, summary = referee("read-dice", files / "dice.jpg", "--calibration", files / "table.json").splitlines()
    assert any(line.startswith(" arrow at 1") and "pointing at 13" in line for line in lines)
    assert summary.startswith("16 dice: 2 x 1,") and summary.endswith("1 x symbol, 1 x unread.")


def test_a_photo_too_small_to_hold_a_die_has_none(referee, tmp_path):
    cv2.imwrite(str(tmp_path / "dot.png"), np.zeros((3, 200, 3), np.uint8))
    assert referee("read-dice", tmp_path / "dot.png") == "No dice were found.\n"


def test_bad_input_is_refused(refusal, files, tmp_path):
    assert "--calibration" in refusal("read-dice", files / "dice.jpg", "--empty", files / "empty.jpg")
    assert "none.jpg" in refusal("read-dice", tmp_path / "none.jpg")
    cv2.imwrite(str(tmp_path / "small.png"), np.zeros((90, 160, 3), np.uint8))
    assert "160x90" in refusal("read-dice", tmp_path / "small.png", "--calibration", files / "table.json")


def test_what_stands_on_a_base_is_no_die():
    yard = Yard()
    yard.add(300, 200)
    scanner, dice = yard.tracker.scanners[0], [Die((302, 201), 3), Die((330, 200), 3)]
    assert apart_from_models(dice, scanner, scanner.look(yard.table.photo())) == dice[1:]
