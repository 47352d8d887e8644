"""Dice in the middle of a full-size table, with a phone beyond each end. Only the middle is drawn."""

from types import SimpleNamespace

import numpy as np
import pytest

from hardware.virtual.lens import Webcam
from hardware.virtual.mats import any_mat
from hardware.virtual.table import VirtualTable
from tabletop.throws import Die
from tests.support.dice import IVORY, RED, marked, scattered
from tests.support.tables import true_calibration
from vision.dice.networks import DiceNetworks
from vision.dice.on_tables import dice_on_table
from vision.dice.slanted import Slanted
from vision.overhead import Overhead
from vision.track.throws import best_readings

SIZE, MIDDLE = (260, 220), (130, 110)
PHONES = [
    Webcam((400, 400), 1860, (-900, 150, 1120), MIDDLE, -90),
    Webcam((400, 400), 1860, (1160, 60, 1080), MIDDLE, 90),
]
CAMERAS = [true_calibration(phone, SIZE).camera for phone in PHONES]


@pytest.fixture(scope="module")
def throw():
    rng, nets = np.random.default_rng(0), DiceNetworks.load()
    table = VirtualTable(SIZE, any_mat(rng, SIZE, 1.5), PHONES[0], others=PHONES[1:])
    empty = [table.photo(camera) for camera in (0, 1)]
    table.lay_dice(dice := scattered(rng, [IVORY, RED] * 4, MIDDLE, 30))

    def seen_by(camera):
        overhead, frame = Overhead(CAMERAS[camera], SIZE), table.photo(camera)
        earlier = SimpleNamespace(**dict.fromkeys(("empty", "reference"), overhead.picture(empty[camera])))
        return dice_on_table(nets, frame, overhead.picture(frame), CAMERAS[camera], overhead.on_table, earlier)

    return dice, {camera: seen_by(camera) for camera in (0, 1)}


def test_each_die_is_listed_once_and_read_where_both_phones_agree(throw):
    dice, seen = throw
    counts, _ = marked(dice, listed := best_readings(seen, CAMERAS))
    assert len(listed) == len(dice)
    assert counts["read"] >= len(dice) - 1 and counts["misread"] + counts["invented"] == 0


def test_one_phone_alone_gives_no_face_at_such_a_slant(throw):
    dice, seen = throw
    assert [die.face for die in best_readings({0: seen[0]}, CAMERAS)] == [None] * len(dice)


def test_phones_that_disagree_leave_a_die_unread():
    assert [die.face for die in best_readings({0: [Slanted(MIDDLE, 3)], 1: [Slanted(MIDDLE, 5)]}, CAMERAS)] == [None]


def test_a_die_on_a_hill_is_one_die():
    seen = {n: [Die(tuple(camera.leant(MIDDLE, 30)), 4)] for n, camera in enumerate(CAMERAS)}
    assert best_readings(seen, CAMERAS, heights=(30, 80)) == [Die(pytest.approx(MIDDLE), 4)]
