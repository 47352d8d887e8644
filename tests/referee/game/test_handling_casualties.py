"""Players take the wrong models off, put them back by eye, and set the dead down wherever there is room."""

import pytest

from referee.game.commands import EndTurn, FinishUnit, MarkCasualties, NextPhase
from tests.referee.game.test_following import row
from tests.referee.game.test_jolts import is_untroubled, slide, three_a_side
from tests.referee.game.test_real_armies import left, listed, match

SHOT_AT = 4  # its tracks are 16 to 20, in a row from (8, 30)


@pytest.fixture(params=["w7", "w10"])
def table(request):
    """Blue has moved, and is shooting."""
    table = three_a_side(request.param)
    for unit in (1, 2, 3):
        slide(table, [unit], up=5)
    return table


def is_still_blues_turn(table):
    return (table.turn[:2], table.did(SHOT_AT), is_untroubled(table)) == ((2, 0), [], True)


def test_one_casualty_is_put_back_and_another_taken_off_instead(table):
    table.lift(16)
    table.move(t20=(8.2, 30.3))
    assert is_still_blues_turn(table)
    assert left(table, SHOT_AT) == 4


def test_the_wrong_unit_is_taken_off_and_put_back_by_eye(table):
    table.lift(16, 17, 18, 19, 20)
    table.lift(21)
    table.put((8.6, 31), (9.6, 29), (10.5, 30.9), (12.8, 29.1), (13.8, 30.8))
    assert is_still_blues_turn(table)
    assert left(table, SHOT_AT) == 5


def test_a_unit_that_is_picked_up_and_goes_a_little_way_has_moved(table):
    table.lift(16, 17, 18, 19, 20)
    table.put(*row(8, 28))
    assert (table.turn[:2], len(table.did(SHOT_AT))) == ((2, 1), 1)


def test_casualties_are_put_down_on_their_way_off_the_table(table):
    table.move(t16=(8, 37), t17=(9.5, 37))
    table.lift(16, 17)
    assert is_still_blues_turn(table)
    assert left(table, SHOT_AT) == 3


def test_casualties_that_are_lifted_out_of_a_fight_and_set_down_are_no_fault(table):
    slide(table, [SHOT_AT], up=-6)
    table.lift(15)
    slide(table, [SHOT_AT], up=-7.98)
    table.lift(5)
    table.move(t16=(8, 22), t17=(9.5, 22))
    assert table.state.faults == []
    table.lift(16, 17)
    assert (table.turn[:2], left(table, SHOT_AT), table.state.faults) == ((2, 1), 3, [])


def test_casualties_are_left_on_empty_ground(table):
    table.move(t16=(8, 41), t17=(9.5, 41))
    table.lift(30)
    table.move(t21=(11, 41))
    for unit in (6, SHOT_AT, 5):
        slide(table, [unit], up=-5)
    assert (table.turn[:2], len(table.did(SHOT_AT)), is_untroubled(table)) == ((2, 1), 1, True)
    assert (left(table, SHOT_AT), left(table, 5)) == (3, 4)


def test_the_first_models_of_a_long_move_to_empty_ground_are_not_dead(table):
    table.move(t16=(8, 41), t17=(9.5, 41))
    table.move(t18=(11, 41), t19=(12.5, 41), t20=(14, 41))
    slide(table, [5], up=-5)
    assert (table.turn[:2], left(table, SHOT_AT), is_untroubled(table)) == ((2, 1), 5, True)


def test_those_that_were_taken_for_dead_on_the_edge_are_alive_once_they_are_carried_into_play(table):
    table.move(t16=(2, 46.5), t17=(3.5, 46.5))
    assert left(table, SHOT_AT) == 3
    table.move(t16=(8, 24), t17=(9.5, 24))
    assert left(table, SHOT_AT) == 5


def test_a_fault_that_only_a_casualty_made_clears_once_it_has_gone_and_play_goes_on(table):
    table.move(t16=(8, 16.5))
    assert table.state.faults
    table.lift(16)
    slide(table, [5], up=-5)
    assert (table.did(SHOT_AT), table.state.faults) == ([], [])


@pytest.mark.parametrize("tap", [FinishUnit(), NextPhase(), EndTurn(side=0)])
def test_play_goes_on_when_all_that_moved_of_a_unit_is_entered_as_a_casualty(tap):
    table = match("w3", listed("Squad", 0, *row(10, 10)))
    table.move(t1=(10, 18))
    table.do(MarkCasualties(models=(table.model(1).id,)))
    table.do(tap)
    assert (table.did(1), table.state.faults) == ([], [])
