"""A slip of the camera that soon passes must leave no lasting mark on the game."""

from dataclasses import replace

from referee.follow.arriving import placing
from referee.follow.tracker import Beam
from referee.game.commands import FieldArmies, FinishUnit, JumpTo, Sight
from tabletop.shapes import Base
from tests.referee.game.test_fallible_camera import BYSTANDERS, fallible
from tests.referee.game.test_following import carry, row
from tests.referee.game.test_real_armies import left, listed, match
from tests.support.games import Table

LARGE = Base(40, 40)


def forget_the_rivals(table):
    """In a full-size game they are soon crowded out."""
    table.state = replace(table.state, beam=Beam(table.state.beam.accounts[:1]))


def a_rhino_that_is_given_up():
    """Its passengers are unit 2, and Red has track 4 and on."""
    rhino = listed("Rhino", 0, (10, 10), kind="vehicle", rules=("Transport (12)",))
    table = fallible(match("w10", rhino, listed("Squad", 0, waiting=3, aboard=0), BYSTANDERS))
    table.do(JumpTo(round=2, side=1, phase="shooting"))
    table.lift(1)
    carry(table, 2, row(50, 9, count=2))
    assert left(table, 2) == 0
    forget_the_rivals(table)
    return table


def test_passengers_are_aboard_again_when_their_transport_proves_to_have_been_hidden():
    table = a_rhino_that_is_given_up()
    table.put((10, 10))
    table.put(*row(8.5, 12, count=3))
    assert (len(table.state.seen_of(2)), table.state.faults) == (3, [])


def test_passengers_stay_lost_while_their_transport_does():
    table = a_rhino_that_is_given_up()
    carry(table, 2, row(50, 10.5, count=2))
    assert left(table, 2) == 0


def test_a_model_that_is_hidden_at_the_start_does_not_take_a_smaller_base_from_the_next_unit():
    table = Table(rules="w10")
    table.put((10, 10, LARGE), (13.3, 10), (14.5, 10))  # the last is a phantom
    table.do(FieldArmies(units=(listed("Ogres", 0, (10, 10, LARGE), (12, 10, LARGE)), listed("Imp", 0, (13.3, 10)))))
    assert [model.base for model in table.state.party(1).models] == [LARGE, LARGE]
    assert (len(table.state.hidden_of(1)), table.model(2).unit, table.model(3).unit) == (1, 2, None)


def test_a_model_that_is_hidden_as_a_move_is_taken_back_has_the_start_that_is_left():
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10, count=3)), BYSTANDERS))
    carry(table, 1, row(10, 15, count=3))
    first, second, third = row(10, 10, count=3)
    table.do(Sight(tracks=table.tracks(t1=third, t2=second), gone=(3,)))
    (hidden,) = table.state.hidden_of(1)
    assert (table.did(1), round(hidden.rest.x / 25.4, 1)) == ([], first[0])


def test_a_base_that_jumps_as_the_next_unit_moves_does_not_break_coherency():
    table = match("w10", listed("Squad", 0, (10, 10), (12.9, 10)), BYSTANDERS)
    table.move(t1=(10, 15), t2=(12.9, 15))
    table.move(t2=(13.7, 15), t3=(50, 9), t4=(51.5, 9))
    table.do(FinishUnit())
    assert table.state.faults == []


def test_two_phantoms_are_not_faulted_for_arriving_in_the_first_round():
    drop = listed("Drop", 0, waiting=3, rules=("Deep Strike",))
    table = fallible(match("w10", drop, BYSTANDERS, round=1), phantoms=3)
    carry(table, 1, row(50, 9, count=2))
    table.put((20, 20), (22, 20))
    assert table.state.faults == []


def test_a_whole_unit_is_faulted_for_arriving_in_the_first_round():
    drop = listed("Drop", 0, waiting=3, rules=("Deep Strike",))
    table = fallible(match("w10", drop, BYSTANDERS, round=1), phantoms=3)
    carry(table, 1, row(50, 9, count=2))
    table.put(*row(20, 20, count=3))
    assert [fault.unit for fault in table.state.faults] == [1]


def test_no_account_lingers_that_differs_only_in_the_number_of_the_round():
    squads = [listed(f"Squad {n}", 0, *row(5 + 10 * n, 10, count=2)) for n in range(3)]
    table = match("w10", *squads)
    carry(table, 1, row(5, 14, count=2))
    best = table.state.beam.accounts[0]
    acts = {number: replace(act, turn=replace(act.turn, round=3)) for number, act in best.acts.items()}
    ahead = best.but(turn=replace(best.turn, round=3), acts=acts).costing(1)
    table.state = replace(table.state, beam=Beam((best, ahead)))
    carry(table, 3, row(15, 14, count=2))
    assert not any(each.turn.round == 3 and len(each.moved_this_turn) == 2 for each in table.state.beam.accounts)


def test_a_flight_that_was_taken_to_open_a_round_does_not_use_up_that_rounds_move():
    blues = [listed(f"Blues {n}", 0, *row(5 + 9 * n, 10, count=3)) for n in range(5)]
    reds = [listed(f"Reds {n}", 1, *row(5 + 9 * n, 30, count=3)) for n in range(5)]
    table = match("li", *blues, *reds)
    for n in range(10):
        carry(table, 1 + 3 * n, row(5 + 9 * (n % 5), 14 if n < 5 else 26, count=3))
    table.lift(6)
    table.lift(20)
    carry(table, 1, row(5, 10, count=3))
    carry(table, 16, row(5, 23, count=3))
    assert table.did(1) == ["advance", "advance"]
    forget_the_rivals(table)
    for n in (7, 2, 8, 3, 9):
        carry(table, 1 + 3 * n, row(5 + 9 * (n % 5), 17 if n < 5 else 23, count=3))
    carry(table, 1, row(1, 19, count=3))
    assert (table.state.turn.round, table.state.faults, table.last.amber) == (3, [], False)


def test_a_fault_stays_red_when_what_follows_gives_it_another_name():
    others = [listed(f"Squad {n}", 0, *row(6 + 12 * n, 12, count=2)) for n in range(2)]
    table = match("w10", listed("Chargers", 0, (52, 14)), *others, listed("Reds", 1, (52, 25)))
    table.move(t1=(52, 22))
    carry(table, 2, row(6, 17, count=2))
    table.move(t1=(52, 23.6))
    carry(table, 4, row(18, 17, count=2))
    assert [fault.unit for fault in table.state.faults] == [1]


def test_a_unit_falls_back_though_the_models_behind_it_have_just_died():
    blues = listed("Blues", 0, (10, 14.95), (10, 12.5), (11.5, 12.5))
    table = match("w10", blues, BYSTANDERS, listed("Reds", 1, (10, 16)))
    table.do(JumpTo(round=2, side=1, phase="fight"))
    table.lift(2, 3)
    table.move(t1=(10, 10))
    assert table.did(1) == ["fall_back"]


def test_a_scout_in_a_hand_beside_a_transport_does_not_decide_who_goes_first():
    rhino = listed("Rhino", 1, (10, 40), kind="vehicle", rules=("Transport (12)",))
    scouts = listed("Scouts", 1, *row(9, 38, count=2), rules=("Scouts (6)",))
    table, units = Table(rules="w10"), (rhino, scouts, BYSTANDERS)
    table.put((10, 40), *row(9, 38, count=2), (50, 5), (51.5, 5))
    table.do(FieldArmies(units=units))
    table.lift(2, 3)
    assert table.state.sheet(2).posting.carrier == 1
    forget_the_rivals(table)
    carry(table, 2, row(9, 33, count=2))
    carry(table, 4, row(50, 9, count=2))
    assert (table.did(2), table.state.turn.first, table.last.amber) == (["scout"], 0, False)


def test_no_fault_rests_on_a_base_that_is_only_guessed_to_be_a_passenger():
    rhino = listed("Rhino", 0, (10, 10), kind="vehicle", rules=("Transport (12)",))
    table = fallible(match("w10", rhino, listed("Squad", 0, waiting=3, aboard=0)))
    table.put(*row(8.5, 12, count=3))
    first, *_ = table.state.seen_of(2)
    far_off = replace(first, is_a_guess=True, track=table.tracks(t99=(40, 5))[0])
    assert placing.judge(table.state.with_models([far_off]), table.state.latest_act(2)).is_legal
