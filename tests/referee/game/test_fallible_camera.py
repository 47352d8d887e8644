"""Once the camera has missed bases and seen phantoms, no stray base may upset the game."""

import pytest

from referee.follow.records import CameraRecord
from referee.game.commands import FinishUnit, JumpTo, Sight
from referee.game.events import Looked, after
from tests.referee.game.test_following import carry, row
from tests.referee.game.test_real_armies import left, listed, match
from tests.support.games import block

BYSTANDERS = listed("Bystanders", 0, (50, 5), (51.5, 5))


def fallible(table, jumps=0, phantoms=30):
    """Gives the game a camera that has hidden one base in twenty, and seen a phantom at most looks."""
    record = CameraRecord(looks=50, bases=5000, hidden=250, misses=50, found=50, phantoms=phantoms, jumps=jumps)
    table.state = after(table.state, [Looked(camera=record, changes=table.state.counts.changes)])
    return table


def test_a_phantom_by_a_unit_does_not_raise_its_dead():
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10, count=8))))
    table.lift(5, 6, 7, 8)
    for y in (38, 37, 36):
        carry(table, 9, row(30, y, count=2))
    table.put((11, 11.6))
    assert left(table, 1) == 4


def test_a_lone_phantom_does_not_bring_a_garrison_out_of_its_building():
    squad = listed("Squad", 0, *row(10, 10, count=5))
    table = fallible(match("li", squad, BYSTANDERS, terrain=[block("structure", 10, 12, 14, 16)]))
    table.lift(1, 2, 3, 4, 5)
    assert table.state.sheet(1).posting.building
    table.put((22, 22))
    assert (bool(table.state.sheet(1).posting.building), table.state.models_of(1)) == (True, [])


def test_a_base_that_comes_back_on_its_very_spot_is_that_model_at_once():
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10, count=5)), BYSTANDERS))
    table.do(Sight(tracks=table.tracks(t6=(50, 9), t7=(51.5, 9)), gone=(3,)))
    assert len(table.state.hidden_of(1)) == 1
    table.put(row(10, 10, count=5)[2])
    assert (len(table.state.seen_of(1)), table.state.faults) == (5, [])


def test_a_model_that_was_hidden_while_its_unit_was_in_a_hand_is_not_dead():
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10, count=5)), BYSTANDERS))
    table.do(Sight(tracks=table.tracks(t6=(50, 9), t7=(51.5, 9)), gone=(3,)))
    table.lift(1, 2, 4, 5)
    table.put(*row(10, 15, count=4))
    assert (len(table.state.models_of(1, "on_table", "hidden")), table.did(1)) == (5, ["normal"])


def test_a_model_that_was_lifted_with_its_unit_and_is_hidden_as_it_is_put_down_is_not_dead():
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10, count=5)), BYSTANDERS))
    table.lift(1, 2, 3, 4, 5)
    table.put(*row(10, 15, count=4))
    carry(table, 6, row(50, 9, count=2))
    assert len(table.state.models_of(1, "on_table", "hidden")) == 5


def test_a_unit_that_is_split_by_more_than_it_has_moved_has_been_mixed_up_and_is_not_at_fault():
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10, count=4), (40, 20)), BYSTANDERS))
    carry(table, 1, row(10, 15, count=4))
    carry(table, 6, row(50, 9, count=2))
    assert (table.did(1), table.state.faults) == (["normal"], [])


def test_a_phantom_among_models_that_are_put_down_does_not_make_their_move_too_long():
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10, count=5))))
    table.lift(1, 2, 3, 4, 5)
    table.put(*row(10, 21.5, count=4), (15, 24.3))
    table.do(FinishUnit())
    assert (table.did(1), table.state.faults) == (["advance"], [])


def test_an_enemy_that_is_hidden_by_the_charge_itself_was_still_charged():
    table = fallible(match("w10", listed("Walker", 0, (20, 20)), listed("Guard", 1, (20, 28), (20, 30.5)), BYSTANDERS))
    carry(table, 4, row(50, 9, count=2))
    table.do(Sight(tracks=table.tracks(t1=(20, 26.9)), gone=(2,)))
    assert (table.did(1), table.state.faults) == (["charge"], [])


def test_a_move_away_from_an_enemy_that_may_have_died_unseen_does_not_bar_a_charge():
    guard, far = listed("Guard", 1, (20, 21.5), (20, 24)), listed("Far", 1, (30, 15))
    table = fallible(match("w10", listed("Walker", 0, (20, 20)), guard, far, BYSTANDERS))
    table.do(Sight(tracks=table.tracks(t5=(50, 9), t6=(51.5, 9)), gone=(2,)))
    table.move(t1=(23, 15))
    assert table.did(1) == ["fall_back"]
    table.move(t5=(50, 10.5), t6=(51.5, 10.5))
    table.move(t1=(28.9, 15))
    assert (table.did(1)[-1], table.state.faults) == ("charge", [])


@pytest.mark.parametrize("shift", [0.5, 0.9])
def test_one_misplaced_base_does_not_lengthen_a_move_that_is_over(shift):
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10, count=5)), BYSTANDERS), jumps=20)
    carry(table, 1, row(10, 16, count=5))
    table.move(t3=(13, 16 + shift))
    assert (table.did(1), table.last.amber) == (["normal"], False)


def test_a_fault_that_waited_for_the_rest_of_the_unit_is_called_when_players_say_that_it_has_finished():
    squad = listed("Squad", 0, *row(20, 20, count=3))
    table = fallible(match("w10", squad, listed("Guard", 1, (19.3, 21), (18, 22.5)), BYSTANDERS))
    table.do(JumpTo(round=2, side=0, phase="fight"))
    table.move(t2=(21.5, 19.8), t3=(24.6, 20))
    assert table.state.faults == []
    table.do(FinishUnit())
    assert "it must close on the enemy" in table.state.faults[0].text


def test_a_phantom_that_was_taken_for_one_of_an_arrival_is_given_up_when_the_unit_moves_without_it():
    table = fallible(match("li", listed("Drop", 0, waiting=4, rules=("Deep Strike",)), BYSTANDERS))
    *down, _ = table.put((20, 20), (21.2, 20), (20, 21.2), (18.8, 20))
    carry(table, 1, row(50, 9, count=2))
    (late,) = table.put((21.2, 21.2))
    assert (table.model(down[0]).unit, table.model(late).unit) == (1, None)
    places = ((24, 20), (25.2, 20), (24, 21.2), (25.2, 21.2))
    table.move(**{f"t{track}": place for track, place in zip((*down, late), places, strict=True)})
    table.do(FinishUnit())
    assert (table.model(late).unit, table.state.faults) == (1, [])


def test_a_move_that_makes_no_sense_is_not_ruled_on_and_the_referee_says_so():
    table = fallible(match("w10", listed("Walker", 0, (5, 10)), BYSTANDERS))
    table.move(t1=(45, 25))
    assert (table.state.faults, table.last.amber, "cannot tell" in table.last.text) == ([], True, True)


def test_an_arrival_is_judged_by_where_the_enemy_stood_as_it_came():
    drop = listed("Drop", 0, waiting=4, rules=("Deep Strike",))
    table = fallible(match("w10", drop, BYSTANDERS))
    table.put(*row(28, 29, count=3))
    table.move(t3=(30, 35), t4=(31.5, 35))
    assert (table.did(1), table.state.faults) == (["deep_strike"], [])


def test_a_whole_unit_that_drops_far_too_near_is_no_gathering_of_phantoms():
    table = fallible(match("w10", listed("Drop", 0, waiting=5, rules=("Deep Strike",)), BYSTANDERS))
    table.put(*row(28, 36.5, count=5))
    assert [call.unit for call in table.state.faults] == [1]


def test_a_hidden_model_that_turns_up_in_a_charge_did_not_begin_there():
    table = fallible(match("w10", listed("Beasts", 0, *row(29, 26, count=3)), BYSTANDERS), phantoms=0)
    table.do(Sight(tracks=table.tracks(t1=(29, 32), t2=(30.5, 32)), gone=(3,)))
    carry(table, 4, row(50, 9, count=2))
    table.do(Sight(tracks=table.tracks(t1=(29, 38.8), t2=(30.5, 38.7), t20=(31.8, 38.8))))
    table.do(FinishUnit())
    assert (table.did(1), table.state.faults) == (["normal", "charge"], [])


def test_a_model_that_is_hidden_as_its_move_is_taken_back_went_back_too():
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10, count=5)), BYSTANDERS))
    carry(table, 1, row(10, 24, count=5))
    assert [call.unit for call in table.state.faults] == [1]
    table.do(Sight(tracks=table.tracks(**{f"t{n + 1}": at for n, at in enumerate(row(10, 10, count=4))}), gone=(5,)))
    ends = dict(zip(("t1", "t2", "t3", "t4", "t20"), row(10, 13, count=5), strict=True))
    table.do(Sight(tracks=table.tracks(**ends)))
    assert (table.did(1), table.state.faults) == (["normal"], [])


def test_a_leader_that_vanishes_with_a_casualty_is_hidden_while_his_bodyguard_stands():
    table = fallible(
        match("w10", listed("Guard", 1, *row(10, 30)), listed("Captain", 1, (17.5, 30), leads=0), BYSTANDERS)
    )
    carry(table, 7, row(50, 9, count=2))
    table.lift(1, 6)
    assert [model.status for model in table.state.models_of(1, "unseen", "hidden")] == ["unseen", "hidden"]


def test_a_gap_is_not_called_later_because_a_hidden_model_is_given_up_for_dead():
    table = fallible(match("w10", listed("Squad", 1, *row(10, 30, count=6, step=2.5)), BYSTANDERS))
    table.do(JumpTo(round=2, side=1, phase="movement"))
    ends = {f"t{n + 1}": place for n, place in enumerate(row(10, 26, count=6, step=2.5)) if n != 2}
    table.do(Sight(tracks=table.tracks(**ends), gone=(3,)))
    table.do(FinishUnit())
    table.lift(1, 5, 6)
    assert (left(table, 1), table.state.faults) == (2, [])


def test_a_base_that_moves_off_with_a_unit_that_had_lost_one_is_that_model():
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10, count=5), rules=("Return 1 model",)), BYSTANDERS))
    table.lift(4, 5)
    carry(table, 8, row(30, 36, count=2))
    (back,) = table.put((11, 11.6))
    assert table.model(back).is_a_guess
    table.do(Sight(tracks=table.tracks(t1=(10, 15), t2=(11.5, 15), **{f"t{back}": (11, 16.6)}), gone=(3,)))
    assert (len(table.state.seen_of(1)), len(table.state.hidden_of(1))) == (3, 1)
