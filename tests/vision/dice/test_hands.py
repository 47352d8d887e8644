"""A die that a hand sets down is no throw. The same die, thrown to the same place, is one."""

import numpy as np
import pytest

from hardware.virtual.dice import lying
from tests.support.dice import IVORY, RED
from tests.support.seeing import tracked
from tests.support.yard import Yard
from vision.dice.watch import DiceWatch


class Watched(Yard):
    def __init__(self):
        super().__init__()
        self.dice, self.throws = DiceWatch(self.tracker.scanners[0]), []
        self.watch()

    def watch(self, frames=4, through=lambda frame: frame):
        for _ in range(frames):
            self.t += 0.15
            sighting = tracked(self.tracker, 0, through(self.table.photo()), self.t)
            self.dice.follow_hands(self.tracker.lookouts[0].glance, self.tracker.hands, self.t)
            if sighting:
                self.dice.see(*sighting.shots, sighting.tracks, self.t)
            if self.dice.is_due(self.tracker.hands, self.t) and (thrown := self.dice.throw()):
                self.throws.append(sorted(die.face for die in thrown.dice))

    def let_go(self, hand, *dice, through=lambda frame: frame):
        """They come to rest while the hand is there."""
        self.table.hold_hand(hand)
        self.watch(1, through)
        self.table.lay_dice([*self.table.dice, *dice])
        self.watch(1, through)

    def thrown_once_hands_leave(self):
        self.table.hold_hand(None)
        self.watch()
        throws, self.throws = self.throws, []
        return throws


@pytest.fixture(scope="module")
def watched():
    return Watched()


@pytest.fixture
def table(watched):
    watched.table.lay_dice([])
    watched.thrown_once_hands_leave()
    return watched


def test_a_die_that_is_set_down_is_no_throw_and_one_thrown_there_later_is(table):
    table.let_go((450, 200), lying(IVORY, (450, 200), 3))
    assert table.thrown_once_hands_leave() == []
    table.table.lay_dice([])
    table.let_go((450, 200))  # it is picked up
    assert table.thrown_once_hands_leave() == []
    table.let_go((450, 90), lying(IVORY, (452, 201), 5))
    assert table.thrown_once_hands_leave() == [[5]]


def test_a_thrown_die_is_one_though_it_lands_in_the_arms_shadow_and_the_hand_passes_over_it(table):
    def shaded(frame):
        frame[450:, 700:1050] = frame[450:, 700:1050] * np.float32(0.65)
        return frame

    table.let_go((450, 100), lying(RED, (480, 220), 2), through=shaded)
    table.let_go((480, 240))
    assert table.thrown_once_hands_leave() == [[2]]


def test_dice_that_are_set_down_one_by_one_are_no_throw(table):
    table.let_go((400, 200), lying(RED, (400, 200), 1))
    for x in (500, 540):
        table.let_go((x, 150))
    table.let_go((560, 220), lying(IVORY, (560, 220), 6))
    assert table.thrown_once_hands_leave() == []


def test_two_that_are_dropped_under_the_hand_are_a_throw(table):
    table.let_go((450, 260), lying(RED, (440, 215), 4), lying(IVORY, (465, 190), 2))
    assert table.thrown_once_hands_leave() == [[2, 4]]
