from dataclasses import replace

import pytest

from referee.dashboard.view import view
from referee.game.commands import (
    Assign,
    Disband,
    Dismiss,
    FinishUnit,
    FormUnit,
    GiveOrder,
    JumpTo,
    MarkCasualties,
    NextPhase,
    PickFloor,
    PlaceByHand,
    Ready,
    SetLeeway,
    Sight,
    Waive,
)
from tabletop.tracks import Track
from tests.support.games import Table, at


@pytest.fixture
def table():
    """Blue has tracks 1 to 3, and Red 4 and 5."""
    table = Table()
    table.unit("Tacticals", 0, (10, 10), (12, 10), (14, 10))
    table.unit("Auxilia", 1, (10, 20), (12, 20))
    for unit in (1, 2):
        table.do(GiveOrder(unit=unit, order="advance"))
    return table


def test_an_overlong_move_is_a_fault_that_stays_open_until_it_is_mended(table):
    table.move(t1=(10, 15), t2=(12, 15), t3=(14, 17))
    assert table.last.text == 'Moved 7", 1" over the 6" allowed'
    assert table.last.rulings[0].mend.centre == pytest.approx(at(14, 16).centre)
    table.do(NextPhase())
    assert (table.state.phase, table.broken) == ("first_fire", {"LI-C-4"})
    table.move(t3=(14, 15.5))
    assert (table.state.phase, table.broken) == ("first_fire", set())


def test_leeway_decides_a_move_of_six_point_three(table):
    table.move(t3=(20.3, 10))
    assert (table.last.verdict, table.last.rulings[0].on_leeway) == ("too_close", True)
    table.do(SetLeeway(leeway="tournament"))
    assert (table.last.verdict, table.last.text) == ("illegal", 'Moved 6.3", 0.3" over the 6" allowed')


def test_a_base_is_measured_before_it_is_grouped_and_ruled_on_after():
    table = Table()
    table.put((10, 10))
    table.move(t1=(29, 10))
    assert (table.last.text, table.broken) == ('A 25.4 mm base moved 19"', set())
    table.do(FormUnit(name="Late", side=0, move_inches='6"', models=(table.model(1).id,)))
    assert table.broken == {"LI-C-4"}


def test_a_move_is_measured_from_where_it_began_and_afresh_next_round(table):
    table.move(t4=(10, 24), t5=(12, 24))
    table.move(t4=(10, 28), t5=(12, 28))
    assert table.broken == {"LI-C-4"}
    table.do(Waive(matter=table.last.matter))
    for _ in range(4):
        table.do(NextPhase(confirmed=True))
    table.move(t4=(10, 32), t5=(12, 32))
    assert (table.state.turn.round, table.last.text) == (2, 'Moved 4" of 6" allowed')


def test_a_fault_offers_the_other_orders(table):
    table.move(t4=(10, 30), t5=(12, 30))
    assert table.broken == {"LI-C-4"}
    assert "March" in [each["label"] for each in view(table.state)["rulings"][-1]["other_readings"]]
    table.do(GiveOrder(unit=2, order="march"))
    assert not table.broken


def test_a_charge_into_contact_is_engaged(table):
    table.move(t1=(10, 19), t2=(12, 19), t3=(14, 18))
    assert table.broken == {"LI-C-4", "LI-C-6"}
    table.do(GiveOrder(unit=1, order="charge"))
    assert (table.broken, view(table.state)["units"][0]["engaged"]) == (set(), True)


def test_putting_a_model_back_takes_the_move_back_but_lifting_it_does_not(table):
    table.move(t3=(24, 10))
    table.lift(3)
    assert table.broken == {"LI-C-4"}
    table.put((14.1, 10))
    assert (table.last.text, table.broken) == ("The move is taken back", set())


def test_lifting_the_offender_is_no_mend_when_the_others_have_moved_too(table):
    table.move(t1=(10, 15), t2=(12, 15), t3=(14, 17))
    table.lift(3)
    assert table.broken == {"LI-C-4"}
    table.do(MarkCasualties(models=(table.model(3).id,)))
    assert not table.broken


def test_look_alikes_may_have_been_swapped(table):
    table.move(t1=(14, 15), t3=(10, 15))
    assert table.last.text == 'Moved 5" of 6" allowed'


def test_one_overlong_move_is_not_shared_out_among_its_look_alikes(table):
    table.move(t1=(9, 15.5), t2=(11, 15.5), t3=(13, 17.5))
    assert [ruling.verdict for ruling in table.last.rulings] == ["illegal", "legal", "legal"]


def test_a_knock_is_no_move_and_uses_none(table):
    table.move(t1=(10, 12))
    calls = table.state.calls
    table.move(t4=(10, 19.75))
    assert (table.state.calls, table.state.acting) == (calls, 1)
    table.move(t4=(10, 25.5))
    assert table.state.last_call("move", 2).text == 'Moved 5.75" of 6" allowed'


@pytest.mark.parametrize(
    "finish", [lambda t: t.move(t4=(10, 24), t5=(12, 24)), lambda t: t.do(FinishUnit()), lambda t: t.do(NextPhase())]
)
def test_coherency_is_ruled_on_when_the_unit_has_finished(table, finish):
    table.move(t1=(6.5, 10), t2=(8.5, 10))
    assert not table.broken
    finish(table)
    assert table.broken == {"LI-C-5"}
    table.move(t3=(10.8, 10))
    assert not table.broken


def test_a_waived_fault_stays_waived_when_the_unit_is_knocked(table):
    table.move(t1=(10, 3), t2=(12, 3), t3=(14, 3))
    table.do(Waive(matter=table.last.matter))
    table.move(t1=(10, 2.9))
    assert not table.broken
    table.move(t1=(10, 1))
    assert table.broken == {"LI-C-4"}


def test_a_second_breach_is_not_hidden_by_a_longer_move_or_its_waiver(table):
    table.do(Ready())
    table.move(t4=(3, 20))
    table.do(Waive(matter=table.last.matter))
    table.move(t5=(12, 18))
    assert not table.broken
    table.move(t5=(12, 26.9))
    assert [ruling.verdict for ruling in table.last.rulings] == ["illegal", "illegal"]


def test_a_model_that_is_lifted_after_the_move_does_not_reopen_it(table):
    table.move(t1=(10, 14), t2=(12, 14), t3=(14, 14))
    table.lift(2)
    table.do(FinishUnit())
    assert (table.did(1), table.broken) == (["advance"], set())


def test_a_stranger_in_other_paint_is_not_the_lifted_model(table):
    table.lift(2)
    (track,) = table.put((40, 40), paint=(90,))
    assert (table.model(track).unit, table.broken) == (None, set())
    table.do(Assign(models=(table.model(track).id,), unit=1, by=0))
    assert (len(table.state.models), table.broken) == (5, {"LI-C-4"})


def test_nothing_is_ruled_on_in_deployment(table):
    table.do(JumpTo(round=1, phase="deployment"))
    table.move(t4=(40, 40), t5=(42, 40))
    table.do(NextPhase())
    table.do(Ready())
    table.move(t4=(40, 41))
    assert [call.text for call in table.state.calls] == ['Moved 1" of 6" allowed']


def test_what_is_dismissed_stays_dismissed_when_it_is_moved(table):
    (die,) = table.put((30, 30))
    table.do(Dismiss(models=(table.model(die).id,)))
    table.move(t6=(35, 30))
    assert (table.model(die).status, table.state.calls) == ("dismissed", ())


@pytest.mark.parametrize("correct", [Disband(unit=1), Assign(models=(3,), unit=None), Dismiss(models=(1, 2, 3))])
def test_correcting_a_unit_clears_its_fault(table, correct):
    table.move(t3=(24, 10))
    table.do(correct)
    assert not table.broken


def test_an_unseen_model_is_kept_and_can_be_placed_by_hand(table):
    table.lift(3)
    assert table.model(3).status == "unseen"
    table.do(PlaceByHand(model=table.model(3).id, at=at(14, 14).centre, by=0))
    assert table.last.text == 'Moved 4" of 6" allowed'
    assert table.state.models[3].footprint.error == 5


def test_a_tap_picks_the_floor_and_narrows_the_error(table):
    floors = (at(30, 30, error=1), replace(at(30.5, 30, error=1), z=75))
    table.do(Sight(tracks=(Track(9, replace(floors[0], error=14), floors=floors),)))
    table.do(PickFloor(model=table.model(9).id, z=75))
    assert table.model(9).footprint == floors[1]


@pytest.mark.parametrize(
    ("special", "to", "text", "broken"),
    [
        ((), (10, 15), 'Moved 5" of 6" allowed', set()),
        ((), (10, 16.6), 'Moved 6.6": 0.6" over, unless it Marched', set()),
        ((), (10, 24), 'Marched 14" of 18" allowed', set()),
        ((), (10, 29), 'Marched 19", 1" over the 18" allowed', {"LI-C-4"}),
        ((), (20, 10), 'Charged 10" of 12" allowed', set()),
        (("Cybernetica Cortex (Advance)",), (10, 24), "Its Cybernetica Cortex allows only Advance", {"LI-CC-1"}),
        (("Cybernetica Cortex (March)",), (10, 12), 'Marched 2" of 18" allowed', set()),
    ],
)
def test_an_order_that_is_only_a_token_is_read_from_the_move(special, to, text, broken):
    table = Table()
    table.unit("Tacticals", 0, (10, 10), rules=special)
    table.unit("Auxilia", 1, (21, 10))
    table.move(t1=to)
    assert (table.last.text, table.broken) == (text, broken)


@pytest.mark.parametrize(("rules", "z_error", "cost"), [("w10", 0, 9.44), ("w10", 100, 5.5), ("oa", 0, 5.5)])
def test_a_certain_climb_is_added_except_where_moves_are_measured_level(game, rules, z_error, cost):
    table = game(rules, (10, 10))
    table.do(Sight(tracks=(Track(2, replace(at(10, 15.5), z=100, z_error=z_error)),)))
    assert table.last.rulings[0].measured == pytest.approx(cost * 25.4, abs=0.2)


@pytest.mark.parametrize("rules", ["li", "oa", "w10", "w11"])
def test_a_move_that_nobody_gave_is_measured_and_never_too_far(game, rules):
    table = game(rules, (10, 10), move=None)
    table.move(t2=(10, 27))
    assert (table.state.last_call("move", 2).text, table.broken) == ('Moved 17"', set())
    table.move(t2=(-0.2, 27))
    assert table.broken == {"GEN-2"}
