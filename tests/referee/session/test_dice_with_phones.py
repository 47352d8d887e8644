"""Dice that two phones read, when one of them is away for a while."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from calibration.rig import Rig
from hardware.virtual.dice import lying
from hardware.virtual.mats import printed_mat
from hardware.virtual.table import VirtualTable
from referee.game.commands import SeeThrow
from referee.game.state import State
from referee.session.play.reporting import Reporter
from referee.session.setup.table import TableSetup
from tests.support.dice import IVORY
from tests.support.preparing import SIZE, STANDS
from tests.support.seeing import reported
from tests.support.tables import true_calibration
from tests.support.yard import ROUND

PHONES = (STANDS["west"], STANDS["east"])
WEST, EAST = 0, 1
FIRST = [lying(IVORY, (340, 200), 2, 10), lying(IVORY, (400, 240), 5, 40), lying(IVORY, (370, 150), 3, 70)]
SECOND = [lying(IVORY, (350, 400), 6, 20), lying(IVORY, (420, 430), 4, 50)]


@cache
def photos():
    """From each phone: of the bare mat, with the first throw, and with both."""
    colours = (np.array([0.3, 0.55, 0.4]), np.array([0.35, 0.5, 0.5]))
    mat = printed_mat(np.random.default_rng(1), SIZE, 1, colours, "cobbles", 0.2)
    table, taken = VirtualTable(SIZE, mat, PHONES[WEST], 0, PHONES[1:]), []
    for dice in ([], FIRST, FIRST + SECOND):
        table.lay_dice(dice)
        taken.append((table.photo(WEST), table.photo(EAST)))
    return taken


@pytest.mark.parametrize("away", [[EAST], [WEST, EAST]], ids=["one phone", "both phones"])
def test_a_throw_counts_once_though_a_phone_comes_back_to_find_it_lying_there(away):
    (bare, once, twice), told = photos(), []
    setup = TableSetup(Rig.of(*(true_calibration(each, SIZE) for each in PHONES)), (ROUND,), bare, bare)
    game = SimpleNamespace(state=State(size=SIZE), submit=lambda command, *_: told.append(command), add_pictures=list)
    reporter = Reporter(setup.scanners(), game)

    def send(stills, t, *cameras):
        for camera in cameras:
            reported(reporter, camera, stills[camera], t, settled=True)
        reporter.wait(t + 2)

    send(bare, 0, WEST, EAST)
    for camera in away:
        reporter.lose(camera)
    send(once, 10, WEST)
    send(once, 30, EAST, WEST)
    send(twice, 40, EAST, WEST)
    assert [len(each.dice) for each in told if isinstance(each, SeeThrow)] == [len(FIRST), len(SECOND)]
