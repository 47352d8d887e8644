"""Dice that are hard to read, on seeds that the networks were not trained on."""

import numpy as np

from hardware.virtual.dice import lying
from tests.support.dice import IVORY, RED
from tests.support.trays import marks_in_trays
from tests.support.yard import Yard
from vision.detect.reading import differing
from vision.dice.networks import DiceNetworks
from vision.dice.on_tables import dice_on_table
from vision.overhead import grown


def test_coloured_and_marbled_dice_in_felt_trays_are_read():
    counts = marks_in_trays(DiceNetworks.load(), range(100, 108))
    assert counts["read"] >= 0.92 * counts["dice"]
    assert counts["misread"] + counts["invented"] == 0


def test_cocked_dice_are_found_and_given_no_face_whichever_way_they_lean():
    yard, rng = Yard(), np.random.default_rng(0)
    places = [(x, y) for x in range(260, 660, 40) for y in range(60, 300, 40)]
    yard.table.lay_dice(
        [lying((IVORY, RED)[n % 2], at, 1 + n % 6, rng.uniform(0, 360), 17, 37 * n) for n, at in enumerate(places)]
    )
    scanner, frame = yard.tracker.scanners[0], yard.table.photo()
    picture, reference = scanner.look(frame), scanner.survey.reference
    wanted = grown(differing(picture, reference), 8)
    dice = dice_on_table(DiceNetworks.load(), frame, picture, scanner.overhead.camera, wanted, reference)
    assert len(dice) == len(places)
    assert [die for die in dice if die.face] == []
