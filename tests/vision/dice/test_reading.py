"""Dice that are hard to read, on seeds that the networks were not trained on."""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np

from hardware.virtual.dice import Plastic, lying
from hardware.virtual.dice_faces import pips
from hardware.virtual.dice_render import draw_dice
from hardware.virtual.render import Lamp, photographed
from hardware.virtual.solids import BOX, Paint, standing
from tests.support.dice import IVORY, RED, cocked_on_a_base
from tests.support.trays import marks_in_trays
from tests.support.yard import Yard
from training.dice.backdrops import view_from
from vision.detect.reading import differing
from vision.dice.in_photos import dice_in_photo
from vision.dice.networks import DiceNetworks
from vision.dice.on_tables import dice_on_table
from vision.overhead import grown


def test_coloured_and_marbled_dice_in_felt_trays_are_read():
    counts = marks_in_trays(DiceNetworks.load(), range(100, 108))
    assert counts["read"] >= 0.92 * counts["dice"]
    assert counts["misread"] + counts["invented"] == 0


def test_the_grain_of_coarse_felt_does_not_outvote_the_dice():
    counts = marks_in_trays(DiceNetworks.load(), [3002])
    assert (counts["read"], counts["invented"]) == (counts["dice"], 0)


def test_in_a_slanted_photo_tops_are_read_and_sides_are_not():
    counts = marks_in_trays(DiceNetworks.load(), range(100, 103), slant=42)
    assert counts["read"] >= 0.85 * counts["dice"]
    assert counts["misread"] + counts["invented"] == 0


def test_shop_dice_are_read_in_a_shrunken_snapshot():
    counts = marks_in_trays(DiceNetworks.load(), range(100, 110), slant=30, snapshot=True)
    assert counts["read"] >= 0.87 * counts["dice"]
    assert counts["misread"] + counts["invented"] <= 0.01 * counts["dice"]


def faces_in_a_photo(makes, faces):
    """A close one, of dice in rows on green felt."""
    rng, photo = np.random.default_rng(0), np.full((400, 400, 3), (0.2, 0.4, 0.1), np.float32)
    places = product(range(20, 150, 25), repeat=2)
    dice = [lying(make, next(places), face, rng.uniform(0, 360)) for make in makes for face in faces]
    draw_dice(photo, view_from(np.array([80, 60, 500]), 400, 2.4), dice, [Lamp((0.3, 0.2), 0.5, 3)])
    seen = dice_in_photo(DiceNetworks.load(), photographed(photo, 0.7))
    return Counter(die.face for die in seen)


def test_pips_are_no_logo_where_a_lamp_is_mirrored_around_them():
    smoke = Plastic((0.22, 0.22, 0.22), (0.12, 0.1, 0.7), corner=1.42, mirror=0.5)
    makes = [replace(RED, plastic=plastic) for plastic in (smoke, replace(RED.plastic, mirror=0.7))] * 3
    counts = faces_in_a_photo(makes, range(1, 7))
    assert counts["symbol"] == 0
    assert all(5 <= counts[face] <= 6 for face in range(1, 7))


def test_a_glint_in_the_middle_of_a_face_is_no_pip():
    glinting = tuple(replace(face, ink=np.maximum(face.ink, pips(1, 0.09))) for face in RED.faces)
    counts = faces_in_a_photo([replace(RED, faces=glinting)] * 6, (2, 4))
    assert counts.total() == 12
    assert counts[3] == counts[5] == 0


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


def test_plain_dice_that_are_slightly_cocked_on_nothing_that_shows_are_seldom_given_a_face():
    rng = np.random.default_rng(0)
    dice = [lying((IVORY, RED)[n % 2], at, 1 + n % 6, rng.uniform(0, 360), 10, 37 * n) for n, at in enumerate(PLACES)]
    assert faces_given(Yard(), dice) <= 0.15 * len(dice)


def test_a_die_with_an_edge_on_a_thin_base_is_given_no_face_and_one_flat_beside_it_is_read():
    yard, rng = Yard(), np.random.default_rng(0)
    each = [((IVORY, RED)[n % 2], at, 1 + n % 6) for n, at in enumerate(PLACES)]
    cocked = [cocked_on_a_base(rng, yard.table, *die, tilt=10)[0] for die in each]
    assert faces_given(yard, cocked) == 0
    assert faces_given(yard, [lying(*die, rng.uniform(0, 360)) for die in each]) == len(each)


def test_a_die_whose_lean_is_in_doubt_is_given_no_face_on_a_base_and_is_read_in_the_open():
    yard, rng = Yard(), np.random.default_rng(0)
    each = [(RED, at, 1 + n % 6) for n, at in enumerate(PLACES)]
    assert faces_given(yard, [lying(*die, rng.uniform(0, 360)) for die in each]) == len(each)
    assert faces_given(yard, [cocked_on_a_base(rng, yard.table, *die, tilt=7)[0] for die in each]) <= 1


def test_the_floor_of_a_tray_props_no_die_up():
    yard, rng = Yard(), np.random.default_rng(0)
    yard.table.add_thing([standing(BOX, (440, 150, 0), (440, 260, 1), Paint.plain(0.45, 0.15, 0.1))])
    dice = [lying(RED, at, 1 + n % 6, rng.uniform(0, 360)) for n, at in enumerate(PLACES)]
    assert faces_given(yard, dice) == len(PLACES)
