"""The sheet is shown as a person shows it: each view for a moment, with no waiting for the referee."""

import threading
from contextlib import closing

import cv2
import numpy as np
import pytest

from calibration.mat import unpacked
from hardware.cameras import Frame
from hardware.cameras.images import Pixels
from hardware.virtual.mats import any_mat
from hardware.virtual.table import VirtualTable
from referee.session.setup import sheet_capture as module
from referee.session.setup.sheet_capture import SheetCapture
from tests.support.waiting import until
from tests.support.yard import SIZE, WEBCAM


class Hand:
    """A feed that shows each picture for three looks, and then rests on the last."""

    def __init__(self, pictures, looks=3):
        self.left = [picture for picture in pictures for _ in range(looks)]

    def after(self, _frame, _timeout):
        if not self.left:
            return None
        self.shown = self.left.pop(0).copy()
        return Frame(Pixels(self.shown), 0)

    def picture(self):
        return self.shown


@pytest.fixture(scope="module")
def photos():
    table = VirtualTable(SIZE, any_mat(np.random.default_rng(3), SIZE, 1.5), WEBCAM)
    return [photo for _, photo in table.calibration_photos()]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(module, "_LOOK_EVERY_S", 0.005)


@pytest.fixture
def slow_solver(monkeypatch):
    """It finishes nothing until it is let go, and notes how many views each fit was given."""
    gate, solve = threading.Event(), module.calibrate_from_shots
    gate.views, gate.finished = [], 0

    def held_up(shots, *more):
        gate.views.append(len(shots) - 1)
        gate.wait(20)
        gate.finished += 1
        return solve(shots, *more)

    monkeypatch.setattr(module, "calibrate_from_shots", held_up)
    yield gate
    gate.set()


def test_views_are_captured_while_earlier_ones_are_worked_out(photos, slow_solver):
    with closing(SheetCapture(Hand(photos), SIZE, None)) as waving:
        until(lambda: len(waving.sheets) == 9, 15)
        assert (slow_solver.finished, waving.report, "Carry on" in waving.advice) == (0, None, True)
        slow_solver.set()
        until(lambda: "That is enough" in waving.advice)
        assert waving.report.calibration.camera.eye_mm == pytest.approx(WEBCAM.eye, abs=8)
        assert slow_solver.views[1:] == [9], "the views between were out of date before their turn came"


def test_starting_again_does_not_wait_for_a_fit(photos, slow_solver):
    with closing(SheetCapture(Hand(photos[:5]), SIZE, None)):
        until(lambda: slow_solver.views)
    assert slow_solver.finished == 0


def test_the_advice_to_turn_mirroring_off_goes_once_it_is_off(photos):
    with closing(SheetCapture(hand := Hand([cv2.flip(photos[1], 1)]), SIZE, None)) as waving:
        until(lambda: "mirrored" in waving.advice)
        hand.left += [photos[1]] * 2
        until(lambda: waving.sheets)
        assert "Lay cards" in waving.advice


def test_whoever_leans_over_the_cards_is_not_stored_and_they_are_taken_again(photos):
    cards, *sheets = photos
    leant_over = cv2.ellipse(cards.copy(), (800, 960), (340, 300), 0, 0, 360, (255, 255, 255), -1)
    with closing(SheetCapture(hand := Hand([leant_over, *sheets]), SIZE, None)) as waving:
        until(lambda: not hand.left and "step back" in waving.advice)
        assert (waving.report.calibration.mat, "leaning" in waving.report.doubt) == (b"", True)
        hand.left += [cards] * 3
        until(lambda: "make it finer" in waving.advice)
        stored = unpacked(waving.report.calibration.mat, WEBCAM.size_px)
        assert (stored[700:800, 700:900].mean() < 200, waving.report.doubt) == (True, "")


def test_the_cards_are_not_taken_while_a_head_moves_over_the_middle_of_the_mat(photos):
    heads = [cv2.circle(photos[0].copy(), (800 + sway, 500), 90, (140, 170, 220), -1) for sway in (0, 2, 1, 3)]
    with closing(SheetCapture(hand := Hand([*heads, cv2.flip(photos[1], 1)], looks=1), SIZE, None)) as waving:
        until(lambda: "mirrored" in waving.advice)
        assert waving.cards is None
        hand.left += [photos[0]] * 3
        assert (until(lambda: waving.cards).photo == photos[0]).all()
