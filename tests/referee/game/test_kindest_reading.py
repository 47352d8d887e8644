"""A legal act is no fault, whichever model went where and however the players went about it."""

from dataclasses import replace

from referee.game.commands import FinishUnit, Sight
from tests.referee.game.test_fallible_camera import BYSTANDERS, fallible
from tests.referee.game.test_following import carry, row
from tests.referee.game.test_real_armies import listed, match
from tests.support.games import Table, at, block, dice

COLUMN = [(10, 10), (10, 12.8), (11.5, 10), (13, 10)]


def test_a_model_that_ends_just_where_a_squadmate_began_does_not_double_a_move():
    table = match("w10", listed("Squad", 0, *COLUMN, move=3))
    table.move(t1=(10, 15.6), t3=(11.5, 12.8), t4=(13, 12.8))
    assert (table.did(1), table.last.text) == (["normal"], 'Moved 2.8" of 3" allowed')


def test_one_model_that_goes_past_its_unit_is_measured_from_where_it_stood():
    table = match("w10", listed("Squad", 0, *COLUMN, move=3))
    table.move(t1=(10, 15.6))
    assert table.did(1) == ["advance"]


def test_a_full_move_is_no_advance_where_the_models_crossed():
    table = Table(rules="w10", error=3.2)
    unit = table.unit("Squad", 0, (10, 10.1), (11.6, 10.1))
    table.unit("Enemy", 1, (30, 40))
    table.move(t1=(9.3, 16.06), t2=(8.5, 15.24))
    assert (table.did(unit), table.last.amber) == (["normal"], False)


def test_a_lead_model_that_is_moved_before_the_dice_are_entered_scatters_once_even_into_a_mishap():
    walls = [block("impassable", 20, 22, 29.3, 28), block("impassable", 30.7, 22, 40, 28)]
    table = match("w7", listed("Squad", 0, waiting=7, rules=("Deep Strike",)), BYSTANDERS, terrain=walls)
    (lead,) = table.put((30, 15))
    table.move(**{f"t{lead}": (30, 25)})
    table.answer(dice(5, 5, arrow=90))
    assert table.state.procedure.question.text == "Mishap"


def test_moving_through_terrain_holds_for_a_move_that_another_ability_gives():
    rules = ("Move through terrain", 'Move 6" when an enemy ends a move within 9"')
    wall = block("impassable", 2, 22, 18, 23)
    table = match(
        "w10", listed("Mover", 0, (10, 10)), BYSTANDERS, listed("Ghost", 1, (10, 20), rules=rules), terrain=[wall]
    )
    table.move(t1=(10, 14))
    table.move(t4=(10, 25))
    assert (table.did(3), table.state.faults, table.turn[1]) == (["extra_move"], [], 0)


def test_a_unit_that_came_in_the_opponents_turn_may_be_put_down_somewhere_else():
    idle = [listed(f"Blue {x}", 0, (x, 5)) for x in range(10, 55, 8)]
    table = match("w10", *idle, listed("Drop", 1, waiting=3, rules=("Deep Strike",)))
    table.move(t1=(10, 9))
    first, *_ = table.put(*row(20, 30, count=3))
    carry(table, first, row(22, 28, count=3))
    assert (table.did(7), table.turn[1], table.state.faults) == (["rapid_ingress"], 0, [])


def test_an_arrival_that_is_tidied_as_its_last_model_comes_into_view_has_not_moved():
    table = fallible(match("w10", listed("Drop", 0, waiting=3, rules=("Deep Strike",)), BYSTANDERS))
    first, second = table.put(*row(20, 20, count=2))
    table.do(Sight(tracks=table.tracks(**{f"t{first}": (20, 17.5), f"t{second}": (21.5, 17.5), "t99": (23, 17.5)})))
    assert (table.did(1), table.state.faults) == (["deep_strike"], [])


def test_an_intervention_shows_that_a_slight_shift_was_a_charge():
    blue = [listed("Hero", 0, (20, 20)), listed("Charger", 0, (25, 32))]
    red = [listed("Line", 1, (20, 22.5)), listed("Helper", 1, (25, 20.8)), listed("Target", 1, (25, 25))]
    table = match("w10", *blue, *red)
    table.move(t2=(25, 26.05))
    table.move(t1=(20, 20.8))
    assert table.did(1) == []
    table.move(t4=(21.05, 20.8))
    assert (table.did(1), table.did(4), table.state.faults) == (["charge"], ["heroic_intervention"], [])


def test_a_model_that_was_guessed_to_be_elsewhere_is_not_measured_from_where_it_was_lost():
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10, count=4)), BYSTANDERS))
    table.do(Sight(tracks=table.tracks(t5=(50, 9), t6=(51.5, 9)), gone=(1,)))
    (guess,) = table.put((14.5, 11.5))
    assert table.model(guess).is_a_guess
    table.move(t2=(17.5, 10))
    table.move(t3=(19, 10), t4=(20.5, 10), **{f"t{guess}": (20.5, 11.5)})
    table.do(FinishUnit())
    assert (table.did(1), table.state.faults) == (["normal"], [])


def test_a_base_that_may_not_be_the_enemys_does_not_bar_a_charge():
    red = listed("Guard", 1, *row(20, 23, count=3))
    table = fallible(match("w10", listed("Hero", 0, (18.5, 20)), BYSTANDERS, red, listed("Target", 1, (10, 20))))
    stray = table.model(4)
    seen = replace(stray.track, footprint=at(19.6, 21.2, error=1))
    found = replace(stray, track=seen, rest=seen.footprint, anchor=seen.footprint, changed_at=40)
    table.state = replace(table.state, models={**table.state.models, stray.id: found})
    table.move(t1=(15, 18))
    assert table.did(1) == ["fall_back"]
    table.move(t2=(50, 9), t3=(51.5, 9))
    table.move(t1=(11.05, 20))
    assert (table.did(1), table.state.faults) == (["normal", "charge"], [])


def test_a_charge_after_a_move_that_bars_it_is_not_read_as_one_charge_in_two_hops():
    rules = ('Fade: move 6" after shooting, but cannot charge',)
    table = match("w10", listed("Squad", 0, *row(28, 27, count=3), rules=rules), listed("Shot", 1, *row(10, 40)))
    carry(table, 1, row(28, 32, count=3))
    table.lift(7, 8)
    carry(table, 1, row(28, 36, count=3))
    carry(table, 1, row(28.5, 38.95, count=3))
    assert [fault.text for fault in table.state.faults] == ["It cannot charge after Fade"]


def test_a_model_that_was_taken_for_dead_as_its_unit_left_the_table_comes_back_with_it():
    rules = ("Deep Strike", "Goes back into reserves")
    raiders, others = listed("Raiders", 1, *row(10, 30, count=4), rules=rules), listed("Others", 1, waiting=4)
    table = fallible(match("w10", BYSTANDERS, raiders, others))
    lost = replace(table.model(3), status="casualty", dead_odds=2.0, changed_at=45)
    table.state = replace(table.state, models={**table.state.models, lost.id: lost})
    carry(table, 1, row(50, 9, count=2))
    table.lift(4, 5, 6)
    assert len(table.state.models_of(2, "reserve")) == 3
    carry(table, 7, row(30, 36, count=2))
    table.put(*row(20, 20, count=4))
    assert (len(table.state.seen_of(2)), table.state.models_of(None)) == (4, [])


def test_a_model_that_was_once_hidden_can_still_be_left_behind():
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10, count=5)), BYSTANDERS))
    stray = table.model(1)
    table.state = replace(table.state, models={**table.state.models, stray.id: replace(stray, changed_at=20)})
    carry(table, 2, row(11.5, 16, count=4))
    carry(table, 6, row(50, 9, count=2))
    assert [fault.topic for fault in table.state.faults] == ["coherency"]
