"""A knock is told from an act, and what the table has shown once is not forgotten."""

from dataclasses import replace

import pytest

from referee.game.commands import DescribePiece, FinishUnit, GiveOrder, JumpTo, SetLeeway, Sight
from tests.referee.game.test_answering_queries import MOB, Evening
from tests.referee.game.test_fallible_camera import BYSTANDERS, fallible
from tests.referee.game.test_following import row
from tests.referee.game.test_real_armies import left, listed, match
from tests.support.games import Table

CRATER = DescribePiece(kind="crater", outline=((900, 900), (990, 900), (990, 990), (900, 990)))


@pytest.fixture
def on_first_fire():
    """Unit 2 has tracks 4 to 6, and a secret Order that lets it go nowhere."""
    table = Table(rules="li")
    for side in (0, 1):
        for n in range(3):
            table.unit(f"Unit {n}", side, *row(6 + 13 * n, 8 + 32 * side, count=3), move=5)
    table.do(JumpTo(round=1, phase="orders"))
    table.do(GiveOrder(unit=2, order="first_fire", by=0))
    return table


def test_one_stand_that_is_knocked_shows_no_order(on_first_fire):
    on_first_fire.move(t6=(22, 10))
    assert on_first_fire.state.order_is_secret(2, 1)
    assert not any(call.is_fault or '0" allowed' in call.text for call in on_first_fire.state.calls)


def test_a_knock_to_the_only_stand_that_is_in_view_shows_no_order(on_first_fire):
    table = fallible(on_first_fire)
    table.do(Sight(tracks=table.tracks(t6=(22, 10)), gone=(4, 5)))
    assert table.state.order_is_secret(2, 1)


@pytest.mark.parametrize("places", [{"t6": (22, 12)}, {"t5": (20.5, 10), "t6": (22, 10)}])
def test_a_long_step_or_most_of_a_unit_shows_its_order_and_is_held_to_it(on_first_fire, places):
    on_first_fire.move(**places)
    assert not on_first_fire.state.order_is_secret(2, 1)
    assert on_first_fire.state.faults


def test_a_knock_that_is_put_back_is_no_longer_asked_for():
    table = Evening()
    table.move(t10=(10.7, 40))
    assert table.last.text == 'A model was knocked 1.2". Put it back'
    table.move(t10=(9.5, 40))
    assert table.last.text == "The model is back in its place"


def test_allowing_a_move_once_invents_no_allowance():
    (table := Evening()).forward(MOB, 3)
    table.press("Allow it this once")
    assert (table.last.text, table.last.amber) == ('Moved 3" out of turn', False)


@pytest.mark.parametrize("tap", [SetLeeway(leeway="tournament"), CRATER])
def test_a_finished_fault_is_not_cleared_by_the_enemy_having_died_since(tap):
    reds = listed("Reds", 1, (10, 16.5), (11.5, 18))
    table = match("w10", listed("Blues", 0, (10, 10)), reds, listed("Others", 0, (40, 10)))
    table.move(t1=(10, 15))
    table.move(t4=(40, 14))
    table.lift(2)
    broken = table.broken
    table.do(tap)
    assert broken
    assert table.broken == broken


def test_a_model_that_turns_up_too_far_off_under_a_new_id_is_not_passed_over():
    table = Table(rules="w10")
    table.unit("Captain", 0, (10, 10), move=3)
    table.put((19, 6))
    table.do(Sight(tracks=table.tracks(t3=(10, 23)), gone=(1,)))
    assert any(call.amber and "have turned up elsewhere" in call.text for call in table.state.calls)


def test_a_unit_that_was_charged_to_just_inside_an_inch_has_to_fall_back():
    reds = listed("Reds", 1, (10, 16), (30, 16))
    table = match("w10", listed("Blues", 0, (10, 10)), BYSTANDERS, reds, listed("More reds", 1, (40, 40)))
    table.move(t2=(50, 9), t3=(51.5, 9))
    table.do(JumpTo(round=1, side=0, phase="charge"))
    table.move(t1=(10, 14.2))
    table.do(JumpTo(round=2, side=0, phase="movement"))
    table.move(t1=(10, 10))
    assert table.did(1) == ["charge", "fall_back"]


def test_a_unit_that_is_moving_is_not_finished_by_an_arrival_at_the_same_time():
    drop = listed("Drop", 0, waiting=2, rules=("Deep Strike",))
    table = match("w10", listed("Squad", 0, *row(10, 10, count=4)), drop)
    table.do(JumpTo(round=2, side=0, phase="movement"))
    table.move(t1=(10, 15.5))
    table.do(Sight(tracks=table.tracks(t2=(11.5, 15.5), t98=(40, 20), t99=(41.5, 20))))
    assert (table.did(2), table.state.faults) == (["deep_strike"], [])


def test_a_unit_may_move_off_after_arriving_while_one_of_it_is_still_hidden():
    table = fallible(match("li", listed("Drop", 0, waiting=5, rules=("Deep Strike",)), BYSTANDERS))
    table.do(JumpTo(round=2, phase="movement"))
    tracks = table.put((20, 20), (21.2, 20), (20, 21.2), (21.2, 21.2))
    places = ((20, 24), (21.2, 24), (20, 25.2), (21.2, 25.2))
    table.move(**{f"t{track}": place for track, place in zip(tracks, places, strict=True)})
    table.do(FinishUnit())
    assert (table.did(1), left(table, 1)) == (["deep_strike", "advance"], 5)


def test_the_last_of_a_unit_is_given_up_sooner_than_one_with_squadmates_in_view():
    table = fallible(match("w10", listed("Hero", 1, (10, 40)), listed("Squad", 1, *row(30, 40, count=3)), BYSTANDERS))
    table.do(Sight(tracks=table.tracks(t5=(50, 7), t6=(51.5, 7)), gone=(1, 2)))
    table.state = table.state.with_models(replace(table.model(track), dead_odds=-2.0) for track in (1, 2))
    table.move(t5=(50, 10), t6=(51.5, 10))
    assert (left(table, 1), left(table, 2)) == (0, 3)
