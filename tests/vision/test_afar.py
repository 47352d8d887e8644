"""Large bases are read at smaller sizes too."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from tabletop.shapes import Base
from tests.support.yard import HULL, ROUND, Yard
from vision import network
from vision.detect.afar import from_afar
from vision.detect.bases import Known, weighed
from vision.detect.guesses import guesses_in
from vision.detect.reading import FAR, MIDWAY, Reading, read_from_afar

MONSTER, AT = Base(130, 130), (720, 170)  # far from the origin, where a slip in scale would show


@pytest.fixture(scope="module")
def table():
    yard = Yard()
    yard.add(*AT, MONSTER)
    scanner = replace(yard.setup, bases=()).scanners()[0]
    scan = scanner.scan(scanner.look(yard.table.photo()))
    pictures = (scan.picture, scanner.survey.reference, scanner.overhead.eye_px)
    return scanner, scan, partial(read_from_afar, network.Network.load(), *pictures)


def surest(reading):
    return max(guesses_in(reading.answers), key=lambda each: each.confidence)


@pytest.mark.parametrize(
    ("bases", "scales"), [([ROUND], []), ([HULL], [FAR]), ([MONSTER], [MIDWAY, FAR])], ids=["none", "hull", "monster"]
)
def test_each_reading_that_the_sizes_call_for_puts_the_base_in_its_place(table, bases, scales):
    _, scan, read = table
    readings = from_afar(scan.reading, bases, read)
    assert [each.scale for each in readings] == scales
    for reading in readings:
        assert reading.answers.shape == scan.reading.answers.shape
        assert math.dist(surest(reading).centre, AT) < 4
        assert surest(reading).width == pytest.approx(MONSTER.width, rel=0.12)


@pytest.mark.parametrize(
    ("fielded", "scales"), [([MONSTER, ROUND], [FAR]), ([MONSTER, Base(150, 120)], [MIDWAY, FAR])], ids=["one", "two"]
)
def test_in_a_game_a_monster_is_read_again_only_if_the_armies_leave_its_base_in_doubt(table, fielded, scales):
    _, scan, read = table
    assert [each.scale for each in from_afar(scan.reading, fielded, read, fielded)] == scales


@pytest.mark.parametrize(
    ("length", "width", "base"), [(116, 116, MONSTER), (174, 130, Base(174, 130))], ids=["short", "oblong"]
)
def test_a_large_round_base_may_read_a_tenth_short_but_not_oblong(table, length, width, base):
    scanner, scan, read = table
    guess = replace(surest(read(np.ones_like(scan.arms), FAR)), length=length, width=width)
    answers = scan.reading.answers.copy()
    answers[network.RIM] += 7 / network.CELL_PX
    known = Known(scanner.calibration, scanner.bases, True, [], scanner.floors)
    assert [each.footprint.base for each in weighed([(guess, [Reading(answers)])], scan.picture, known)] == [base]
