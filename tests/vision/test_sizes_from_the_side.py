"""Rims that the network reads between two sizes, or of the wrong shape."""

import math

import numpy as np
import pytest

from tabletop.shapes import Base, Footprint
from tests.support.tables import true_calibration
from tests.support.yard import SIZE, WEBCAM
from vision import network
from vision.detect.guesses import Guess
from vision.detect.sizes import STANDARD_BASES, options_for
from vision.overhead import MARGIN

CAMERA, CENTRE = true_calibration(WEBCAM, SIZE).camera, np.array([100.0, 100.0])


def likeliest(first_guess, rim, doubt_mm):
    answers = np.zeros((network.OUTPUTS, 80, 80))
    answers[network.RIM] = Footprint(rim, *CENTRE).beyond_rim(network.cell_centres(80, 80) - MARGIN) / network.CELL_PX
    answers[network.RIM_DOUBT] = math.log(doubt_mm / network.CELL_PX)
    stretch = complex(math.log(first_guess.length / first_guess.width))
    guess = Guess(0.95, CENTRE, first_guess.length, first_guess.width, 0, stretch, 0j, 0)
    return min(options_for(guess, [answers], STANDARD_BASES, [0], CAMERA), key=lambda each: each.cost).base


@pytest.mark.parametrize(("read", "size"), [(45, 50), (42, 40), (35, 32)])
def test_a_base_that_is_too_broad_for_a_tray_is_not_rounded_down(read, size):
    assert likeliest(Base(read, read), Base(read, read), 0.8) == Base(size, size)


@pytest.mark.parametrize("rim", [Base(60, 35), Base(70, 25)], ids=str)
def test_a_vague_oval_goes_by_its_rim_and_not_by_the_first_guess(rim):
    assert likeliest(Base(76, 27), rim, 1.6) == rim
