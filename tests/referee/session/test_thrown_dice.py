"""From virtual frames to what the game is told."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from hardware.virtual.dice import lying
from hardware.virtual.miniatures import miniature
from hardware.virtual.solids import BOX, Paint, standing
from referee.game.commands import SeeThrow
from referee.game.state import State
from referee.session.play.reporting import Reporter
from tests.support.dice import IVORY, RED
from tests.support.seeing import reported
from tests.support.yard import BLUE, ROUND, SIZE, WEBCAM, Yard

LEFT_LYING = [lying(RED, (520, 120), 2, 20), lying(RED, (560, 140), 6, 50)]
THROWN = [lying(IVORY, (420, 200), 1, 10), lying(IVORY, (460, 230), 5, 40), lying(RED, (490, 190), 4, 70)]


class Watched(Yard):
    """Two dice and a model are there from the start."""

    def __init__(self):
        super().__init__()
        self.told = []
        game = SimpleNamespace(state=State(size=SIZE), submit=lambda command, *_: self.told.append(command))
        self.lookout = Reporter(self.tracker.scanners, game)
        self.model = self.add(300, 100)
        self.table.lay_dice(LEFT_LYING)
        self.watch()

    def watch(self, frames=4):
        for _ in range(frames):
            self.t += 0.1
            reported(self.lookout, 0, self.table.photo(), self.t)

    def leave(self, *dice):
        for _ in self.table.handle_dice((450, 200), [*LEFT_LYING, *dice], speed=2500):
            self.watch(1)
        self.watch()

    @property
    def throws(self):
        throws = (command for command in self.told if isinstance(command, SeeThrow))
        return [tuple(sorted(die.face or 0 for die in part) for part in (each.dice, each.again)) for each in throws]


@pytest.fixture(scope="module")
def watched():
    return Watched()


@pytest.fixture
def table(watched):
    """Put back as it began, which is quicker than making another."""
    watched.table.hold_hand(None)
    watched.table.lay_dice(LEFT_LYING)
    watched.table.put(watched.model, (300, 100))
    watched.watch()
    watched.told.clear()
    return watched


def test_a_throw_is_told_once_and_so_is_its_re_roll(table):
    table.leave(*THROWN, lying(IVORY, (400, 250), 3, tilt=30))
    assert table.throws == [([0, 1, 4, 5], [])]
    table.leave(*THROWN)
    table.leave(*THROWN, lying(IVORY, (540, 260), 6))
    assert table.throws[1:] == [([6], [0])]


def test_dice_that_are_only_handled_are_no_throw():
    table = Watched()
    table.leave(lying(RED, (330, 100), 3))  # a wound counter
    table.leave(lying(RED, (331, 102), 2, 30))
    for dice in ([LEFT_LYING[0], lying(RED, (575, 155), 6, 70)], []):
        table.table.lay_dice(dice)
        table.watch()
    assert table.throws == []


def test_dice_that_a_resting_arm_uncovers_are_no_throw(table):
    table.table.hold_hand((540, 200))
    table.watch(16)
    table.table.hold_hand(None)
    table.watch()
    assert table.throws == []


def test_a_die_that_a_lifted_model_uncovers_is_no_throw(table):
    banner = standing(BOX, (40, 0, 30), (50, 50, 2), Paint.plain(0.2, 0.5, 0.8))
    footprint = table.table.figures[table.model].footprint.at((300, 280))
    figure = table.table.add_figure([*miniature(table.rng, BLUE, ROUND), banner], replace(footprint, angle=0))
    table.table.lay_dice([*LEFT_LYING, lying(IVORY, (340, 282), 4)])
    table.watch()
    table.table.put(figure, None)
    table.watch()
    assert table.throws == []


def test_a_knocked_camera_makes_no_throw_and_sees_the_next():
    table = Watched()
    table.rearranged(replace(WEBCAM, eye=(442, 186, 1050), aim=(458, 279), roll=1.6))
    table.table.lay_dice(LEFT_LYING)
    table.watch()
    table.leave(*THROWN)
    assert table.throws == [([1, 4, 5], [])]


def test_a_move_is_told_before_dice_that_are_seen_with_it(table):
    table.table.put(table.model, (300, 200))
    table.table.lay_dice([*LEFT_LYING, lying(IVORY, (430, 280), 3)])
    table.watch()
    assert [command.do for command in table.told] == ["sight", "see_throw"]


def test_a_throw_that_waits_for_busy_hands_is_told_before_the_next_move(table):
    def fidget():
        for step in range(14):  # while hands are at work, a change must rest for over a second
            table.table.hold_hand((820 + 30 * (step % 2), 60))
            table.watch(1)

    table.table.lay_dice([*LEFT_LYING, lying(IVORY, (410, 140), 2), lying(RED, (440, 120), 4)])
    fidget()
    assert table.throws == []
    table.table.put(table.model, (300, 200))
    fidget()
    assert [command.do for command in table.told[-2:]] == ["see_throw", "sight"]
    assert table.throws == [([2, 4], [])]
