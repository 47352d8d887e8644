"""Vision gives some bases the next size, and hands a lost model's track to whatever like it turns up."""

import pytest

from referee.game.commands import FinishUnit, JumpTo, Sight
from tabletop.shapes import Base
from tests.referee.game.test_fallible_camera import BYSTANDERS, fallible
from tests.referee.game.test_following import carry, row
from tests.referee.game.test_real_armies import left, listed, match
from tests.support.games import INCH

NEXT_SIZE = Base(28, 28)


def squad_of_five(*more):
    return fallible(match("w10", listed("Squad", 0, *row(10, 10)), BYSTANDERS, *more))


def test_a_model_that_is_put_down_as_the_next_size_keeps_its_base():
    table = squad_of_five()
    table.move(**{f"t{n + 1}": (*place, NEXT_SIZE if n == 2 else INCH) for n, place in enumerate(row(10, 15))})
    table.do(FinishUnit())
    assert [model.base for model in table.state.seen_of(1)] == [INCH] * 5
    assert (table.did(1), table.state.faults, table.state.strangers) == (["normal"], [], [])


def test_an_arrival_with_one_base_misread_is_whole():
    table = squad_of_five(listed("Strikers", 0, waiting=4, rules=("Deep Strike",)))
    table.put(*row(40, 20, count=3), (44.5, 20, NEXT_SIZE))
    assert [model.base for model in table.state.seen_of(3)] == [INCH] * 4
    assert table.state.latest_act(3).arrival.done


@pytest.mark.parametrize("phantom", [(51, 10.5), (30, 25)], ids=["by the unit that moves", "anywhere"])
def test_a_lost_models_track_that_leaps_to_a_phantom_is_no_move(phantom):
    table = squad_of_five()
    table.move(t6=(50, 9), t7=(51.5, 9), t3=phantom)
    table.do(FinishUnit())
    assert (table.did(1), left(table, 1), table.state.faults) == ([], 5, [])


def test_a_model_that_is_carried_too_far_by_itself_is_still_at_fault():
    table = fallible(match("w10", listed("Walker", 0, (10, 10)), BYSTANDERS))
    table.move(t1=(10, 24))
    assert [fault.unit for fault in table.state.faults] == [1]


def test_a_recording_whose_ids_never_leap_is_taken_at_its_word():
    table = squad_of_five()
    for number in range(100, 120):
        table.do(Sight(tracks=table.tracks(**{f"t{number + 1}": (5 + 2 * (number - 100), 25)}), gone=(number,)))
    table.lift(120)
    carry(table, 1, [*row(10, 20, count=4), (16, 24)])
    assert [fault.unit for fault in table.state.faults] == [1]


def test_one_models_fault_that_comes_at_one_look_with_its_look_alikes_move_is_only_queried():
    table = squad_of_five()
    carry(table, 6, row(50, 8, count=2))
    carry(table, 1, [*row(10, 21.5, count=4), (16, 23.5), (50, 10.5), (51.5, 10.5)])
    call = table.state.last_call("move", 1)
    assert (table.state.faults, call.amber, "over the" in call.text) == ([], True, True)


def test_a_whole_unit_that_goes_too_far_is_at_fault_whatever_moves_with_it():
    table = squad_of_five()
    carry(table, 6, row(50, 8, count=2))
    carry(table, 1, [*row(10, 24), (50, 10.5), (51.5, 10.5)])
    assert [fault.unit for fault in table.state.faults] == [1]


def test_a_base_that_stays_by_a_unit_which_is_short_of_one_may_be_theirs():
    table = squad_of_five(listed("Neighbours", 0, *row(17.5, 10, count=4)))
    table.do(Sight(tracks=table.tracks(t6=(50, 9), t7=(51.5, 9)), gone=(11,)))
    carry(table, 1, row(10, 16, count=4))
    table.do(FinishUnit())
    assert table.state.faults == []


def test_a_lone_mover_that_may_be_its_hidden_squadmate_is_amber_until_the_rest_follow():
    table = squad_of_five()
    table.do(Sight(tracks=table.tracks(t6=(50, 9), t7=(51.5, 9)), gone=(5,)))
    table.move(t1=(10, 25))
    assert (table.state.faults, table.last.amber) == ([], True)
    carry(table, 2, row(11.5, 25, count=3))
    assert [fault.unit for fault in table.state.faults] == [1]


def test_a_few_models_that_are_carried_to_a_corner_may_be_casualties():
    table = fallible(match("li", listed("Squad", 0, *row(24, 8, count=6)), BYSTANDERS))
    carry(table, 1, [(4.5, 5), (7, 6.5)])
    assert (table.state.faults, table.last.amber) == ([], True)


@pytest.mark.parametrize(("y", "is_fault"), [(16.6, False), (17.5, True)])
def test_an_arrival_is_not_at_fault_for_an_enemy_base_that_may_be_mistaken(y, is_fault):
    drop, foe = listed("Drop", 0, waiting=3, rules=("Deep Strike",)), listed("Foe", 1, *row(10, 30, count=3))
    table = fallible(match("w10", drop, BYSTANDERS, foe))
    table.do(Sight(tracks=table.tracks(t1=(50, 7), t2=(51.5, 7)), gone=(3,)))
    table.do(JumpTo(round=2, side=1, phase="movement"))
    table.move(t4=(11.5, 27), t5=(13, 27), t30=(11.5, 24.8))
    table.do(JumpTo(round=3, side=0, phase="movement"))
    table.put(*row(10, y, count=3))
    assert (table.did(1), bool(table.state.faults)) == (["deep_strike"], is_fault)
