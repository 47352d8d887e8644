"""What vanishes or shifts just after an arrival can show that it was something else."""

import pytest

from referee.follow.records import CameraRecord
from referee.game.commands import JumpTo
from referee.game.events import Looked, after
from tests.referee.game.test_following import row
from tests.referee.game.test_jolts import is_untroubled, slide, three_a_side
from tests.referee.game.test_real_armies import left, listed
from tests.support.games import dice

STRIKERS = listed("Strikers", 0, waiting=5, rules=("Deep Strike",))
HULL_TRACK = 31


def mounted(rules, side):
    """Unit 7 is a transport at (52, 20), with unit 8 aboard."""
    transport = listed("Transport", side, (52, 20), kind="vehicle", move=12, rules=("Transport (10)",))
    return three_a_side(rules, transport, listed("Riders", side, waiting=5, aboard=6))


def around(x, y, gap=1.5):
    return [(x - gap, y), (x + gap, y), (x, y + gap), (x - gap, y + gap), (x + gap, y + gap)]


@pytest.mark.parametrize("rules", ["w7", "w10"])
def test_passengers_are_stood_round_a_wreck_before_it_is_lifted(rules):
    table = mounted(rules, side=1)
    for unit in (1, 2, 3):
        slide(table, [unit], up=5)
    table.put(*around(52, 20))
    table.lift(HULL_TRACK)
    assert (table.turn[:2], table.did(8), left(table, 8), is_untroubled(table)) == ((2, 0), ["escape"], 5, True)


def test_that_may_happen_in_their_own_sides_fighting():
    table = mounted("w10", side=0)
    table.do(JumpTo(round=2, side=0, phase="fight"))
    table.put(*around(52, 20))
    table.lift(HULL_TRACK)
    assert (table.turn, table.did(8)) == ((2, 0, "fight"), ["escape"])


@pytest.mark.parametrize("rules", ["w7", "w10"])
def test_a_legal_deep_strike_is_taken_off_again_and_made_later(rules):
    table = three_a_side(rules, STRIKERS)
    slide(table, [1], up=5)
    table.lift(*table.put(*around(54, 18, gap=1)))
    slide(table, [2], up=5)
    assert (table.did(7), len(table.state.party(7).waiting)) == ([], 5)
    table.put(*around(4, 19, gap=1))
    assert (table.did(7), is_untroubled(table)) == (["deep_strike"], True)


def test_passengers_get_back_in_and_out_again_once_it_has_moved():
    table = mounted("w10", side=0)
    table.lift(*table.put(*around(52, 20)))
    slide(table, [7], up=5)
    table.put(*around(52, 25))
    assert (table.did(8), is_untroubled(table)) == (["disembark"], True)


def test_passengers_that_are_picked_up_to_move_on_have_still_got_out():
    table = mounted("w10", side=0)
    table.lift(*table.put(*around(52, 20)))
    table.put(*around(52, 14))
    assert (table.did(8), is_untroubled(table)) == (["disembark", "normal"], True)


def test_a_deep_strike_that_is_shifted_before_anything_else_happens_is_only_placed_anew():
    table = three_a_side("w10", STRIKERS)
    table.put(*row(50, 18))
    slide(table, [7], up=-3)
    assert (table.did(7), is_untroubled(table)) == (["deep_strike"], True)


def test_an_arrival_is_put_somewhere_else_after_another_unit_has_moved():
    table = three_a_side("w10", STRIKERS)
    table.put(*row(50, 18))
    slide(table, [2], up=5)
    slide(table, [7], right=-20)
    assert (table.did(7), is_untroubled(table)) == (["deep_strike"], True)


def test_the_first_passenger_out_is_no_dead_neighbour_come_back():
    neighbours = listed("Neighbours", 0, *row(46, 17, count=4), rules=("Return D3 models in its Command phase",))
    transport = listed("Transport", 0, (52, 20), kind="vehicle", move=12, rules=("Transport (10)",))
    table = three_a_side("w10", transport, listed("Riders", 0, waiting=5), neighbours)
    table.state = after(table.state, [Looked(camera=CameraRecord(looks=200, bases=9000), changes=0)])
    table.lift(32)
    table.do(JumpTo(round=3, side=0, phase="movement"))
    slide(table, [1], up=5)
    table.put((51.5, 18.5))
    table.put(*around(52, 20)[:4])
    assert (len(table.state.seen_of(8)), left(table, 9), is_untroubled(table)) == (5, 3, True)


def test_a_turn_that_is_taken_back_has_ended_no_battle_shock():
    table = three_a_side("w10")
    table.lift(28, 29, 30)
    table.act("shock_test", 6, 7, dice(1, 2))
    for unit in (1, 2, 3):
        slide(table, [unit], up=5)
    slide(table, [4], up=-5)
    assert (table.turn[1], table.state.squad(6).is_("battle_shocked")) == (1, False)
    slide(table, [4], up=5)
    assert (table.turn[1], table.state.squad(6).is_("battle_shocked")) == (0, True)
    assert "The turn had not ended, so it is still Battle-shocked" in [call.text for call in table.state.calls]
