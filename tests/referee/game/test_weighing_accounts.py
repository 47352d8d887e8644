"""No account may get ahead by how it is charged, rather than by what the table shows."""

import pytest

from referee.game.commands import FinishUnit, JumpTo, Sight
from tests.referee.game.test_fallible_camera import BYSTANDERS, fallible
from tests.referee.game.test_following import carry, row
from tests.referee.game.test_real_armies import left, listed, match


def test_doubting_a_good_base_and_then_finding_it_again_gains_nothing():
    neighbours = listed("Neighbours", 0, *row(10, 22))
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10)), BYSTANDERS, neighbours), phantoms=1)
    moved = {f"t{n + 8}": place for n, place in enumerate(row(10, 16.2, count=4))}
    table.do(Sight(tracks=table.tracks(**moved), gone=(12,)))
    carry(table, 1, row(10, 15))
    carry(table, 6, row(50, 9, count=2))
    assert [len(table.state.seen_of(unit)) for unit in (1, 3)] == [5, 4]


def test_a_doubtful_arrival_that_was_never_finished_does_not_stop_the_game_being_followed():
    rhino = listed("Rhino", 0, (10, 10), kind="vehicle", rules=("Transport (12)",))
    table = fallible(match("w10", rhino, listed("Squad", 0, waiting=10, aboard=0), BYSTANDERS), phantoms=0)
    table.put(*row(8.8, 12, count=3, step=1.2))
    assert table.did(2) == ["disembark"]
    carry(table, 2, row(50, 9, count=2))
    assert table.did(3) == ["normal"]


def test_a_model_that_is_hidden_as_its_unit_makes_a_second_act_in_a_row_is_not_dead():
    table = fallible(match("w10", listed("Squad", 0, *row(27, 25)), BYSTANDERS))
    carry(table, 6, row(50, 9, count=2))
    carry(table, 1, row(27, 31))
    table.lift(1, 2, 3, 4, 5)
    table.put(*row(27, 38.9, count=4))
    assert (table.did(1), left(table, 1)) == (["normal", "charge"], 5)


def test_a_casualty_that_goes_as_a_hidden_squadmate_is_found_is_no_move():
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10)), BYSTANDERS))
    moved = {f"t{n + 1}": place for n, place in enumerate(row(10, 15, count=4))}
    table.do(Sight(tracks=table.tracks(**moved), gone=(5,)))
    carry(table, 6, row(50, 9, count=2))
    table.do(JumpTo(round=2, side=0, phase="fight"))
    table.move(t1=(16, 15))
    assert (table.did(1), table.state.faults) == (["normal"], [])


def test_a_move_is_taken_back_though_another_model_is_hidden_as_it_is_put_back():
    table = fallible(match("w10", listed("Pair", 0, *row(10, 10, count=2)), BYSTANDERS))
    carry(table, 1, row(10, 25, count=2))
    assert table.state.faults
    table.do(Sight(tracks=table.tracks(t1=(10, 10)), gone=(2,)))
    assert (table.did(1), table.state.faults, left(table, 1)) == ([], [], 2)


def test_one_base_that_seems_a_little_too_far_is_amber_where_bases_are_missed():
    table = fallible(match("li", listed("Squad", 0, *row(10, 10, count=8)), BYSTANDERS))
    carry(table, 1, [*row(10, 28, count=7), (20.5, 28.8)])
    assert (table.state.faults, table.last.amber) == ([], True)


def test_a_move_that_is_too_long_is_held_to_the_most_that_its_abilities_allow():
    table = match("w10", listed("Walker", 0, (10, 10), rules=("+2 Move", "+1 to Advance rolls")))
    table.move(t1=(10, 27))
    assert table.last.text == 'Advanced 17", 2" over the 15" allowed'


def test_a_move_that_is_over_by_less_than_a_tape_shows_is_not_said_to_be():
    table = match("w10", listed("Walker", 0, (10, 10)))
    table.move(t1=(10, 16.003))
    assert table.last.text == 'Moved 6" of 6" allowed'


@pytest.mark.parametrize(("unit", "x", "has_won"), [(1, 20, True), (2, 5, False)])
def test_only_the_unit_that_an_enemy_fled_from_has_won_a_combat(unit, x, has_won):
    table = match("w3", listed("Fighter", 0, (20, 29)), listed("Bystander", 0, (5, 29)), listed("Foe", 1, (20, 30)))
    table.do(JumpTo(round=2, side=0, phase="assault"))
    table.move(t3=(20, 38))
    table.do(FinishUnit())
    assert table.did(3) == ["fall_back"]
    table.move(**{f"t{unit}": (x, 36.5)})
    assert ("sweeping_advance" in table.did(unit)) == has_won


def test_one_unit_may_be_picked_up_as_the_rest_of_another_is_put_down():
    table = match("w10", listed("Ten", 0, *row(10, 10), *row(10, 11.5)), listed("Five", 0, *row(12, 22)))
    table.lift(6, 7, 8, 9, 10)
    places = dict(zip((1, 2, 3, 4, 5, 50, 51, 52, 53, 54), [*row(10, 15), *row(10.5, 17.5)], strict=True))
    table.do(Sight(tracks=table.tracks(**{f"t{n}": at for n, at in places.items()}), gone=(11, 12, 13, 14, 15)))
    assert [len(table.state.seen_of(unit)) for unit in (1, 2)] == [10, 0]


def legions(round):
    """Ten tanks a side, at tracks 1 to 20, and a detachment in Reserve. Four have moved."""
    tanks = [listed(f"Tank {n}", n % 2, (8 + 2.3 * n, 10 + 22 * (n % 2)), kind="vehicle") for n in range(20)]
    table = match("li", *tanks, listed("Drop", 0, waiting=3, rules=("Deep Strike",)), round=round)
    for n in range(4):
        table.move(**{f"t{n + 1}": (8 + 2.3 * n, 14 + 14 * (n % 2))})
    return table


def test_an_arrival_in_what_only_seems_the_first_round_is_queried():
    table = legions(round=1)
    table.put(*row(40, 21, count=3, step=1.05))
    assert (table.state.faults, table.last.asks, table.last.text.endswith("unless it is round 2")) == ([], True, True)


def test_going_on_with_a_move_does_not_spare_an_account_the_cost_of_its_casualties():
    squads = [listed(f"Squad {n}", n % 2, *row(4 + 4.5 * n, 10 + 22 * (n % 2), count=3)) for n in range(11)]
    table = match("li", *squads)
    for n in range(3):
        carry(table, 3 * n + 1, row(4 + 4.5 * n, 14 + 14 * (n % 2), count=3))
    for n in range(4, 11):
        table.lift(3 * n + 2)
    carry(table, 1, row(4, 20, count=3))
    assert (table.turn[0], table.state.faults) == (3, [])


def test_casualties_that_are_carried_far_to_the_edge_are_no_march():
    table = match("li", listed("Squad", 0, *row(28, 5, count=8)), BYSTANDERS)
    carry(table, 1, row(3, 1.1, count=3))
    assert (table.did(1), table.state.faults, left(table, 1)) == ([], [], 5)


def test_a_unit_that_is_lifted_by_a_transport_and_put_down_is_not_its_passengers():
    rhino = listed("Rhino", 0, (10, 10), kind="vehicle", rules=("Transport (12)",))
    riders, squad = listed("Riders", 0, waiting=5, aboard=0), listed("Squad", 0, *row(7, 6))
    table = match("w10", rhino, riders, squad, BYSTANDERS)
    table.lift(2, 3, 4, 5, 6)
    table.put(*row(7.6, 11.5, step=1.2))
    assert (table.did(2), table.did(3)) == ([], ["normal"])
