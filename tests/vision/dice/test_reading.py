"""Dice that are hard to read, on seeds that the networks were not trained on."""

import numpy as np

from hardware.virtual.dice import lying
from tests.support.dice import IVORY, RED, cocked_on_a_base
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


PLACES = [(x, y) for x in range(260, 660, 60) for y in range(60, 300, 60)]


def faces_given(yard, dice):
    yard.table.lay_dice(dice)
    scanner, frame = yard.tracker.scanners[0], yard.table.photo()
    picture = scanner.look(frame)
    wanted = grown(differing(picture, scanner.survey.reference), 8)
    seen = dice_on_table(DiceNetworks.load(), frame, picture, scanner.overhead.camera, wanted, scanner.survey)
    assert len(seen) == len(dice)
    return sum(die.face is not None for die in seen)


def test_cocked_dice_are_found_and_given_no_face_whichever_way_they_lean():
    rng, places = np.random.default_rng(0), [(x, y) for x in range(260, 660, 40) for y in range(60, 300, 40)]
    dice = [lying((IVORY, RED)[n % 2], at, 1 + n % 6, rng.uniform(0, 360), 17, 37 * n) for n, at in enumerate(places)]
    assert faces_given(Yard(), dice) == 0


def test_a_die_with_an_edge_on_a_thin_base_is_given_no_face_and_one_flat_beside_it_is_read():
    yard, rng = Yard(), np.random.default_rng(0)
    each = [((IVORY, RED)[n % 2], at, 1 + n % 6) for n, at in enumerate(PLACES)]
    cocked = [cocked_on_a_base(rng, yard.table, *die, tilt=10)[0] for die in each]
    assert faces_given(yard, cocked) == 0
    assert faces_given(yard, [lying(*die, rng.uniform(0, 360)) for die in each]) == len(each)
