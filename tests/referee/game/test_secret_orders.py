"""An Order stays secret until both players are ready, or its own unit acts."""

import pytest

from referee.game.commands import Arrive, GiveOrder, NextPhase, Ready, Reread, Undo
from referee.game.secrecy import UnconfirmedError
from tabletop.errors import BadInputError
from tests.referee.game.test_following import carry, row
from tests.referee.game.test_real_armies import listed, match
from tests.support.games import BLUE, RED


def is_secret(table, unit, round=2):
    return table.state.order_is_secret(unit, round)


@pytest.fixture
def table(game):
    table = game("li", (10, 10), (11.5, 10), phase="orders")
    table.do(GiveOrder(unit=BLUE, order="march", by=0))
    return table


@pytest.mark.parametrize("shift", [0.6, 4])
def test_the_other_side_moving_shows_nothing(table, shift):
    table.move(t1=(30, 30 + shift))
    assert is_secret(table, BLUE)
    assert all("March" not in call.text for call in table.state.calls)


def test_one_phone_cannot_show_the_others_orders(table):
    for _ in range(2):
        table.do(Ready(by=1))
    assert is_secret(table, BLUE)


@pytest.mark.parametrize("side", [None, 0, 1])
def test_ending_the_phase_from_a_stale_page_is_not_being_ready(table, side):
    with pytest.raises(BadInputError, match="when you are both ready"):
        table.do(NextPhase(by=side))


@pytest.mark.parametrize("said", [{"by": 0}, {"confirmed": True}])
def test_a_knock_is_named_as_a_move_by_its_owner_or_once_confirmed(table, said):
    table.move(t2=(10, 12))
    naming = {"act": table.state.latest_act(BLUE).id, "kind": "march"}
    with pytest.raises(BadInputError, match="for Blue to tap"):
        table.do(Reread(**naming, by=1, confirmed=True))
    with pytest.raises(UnconfirmedError):
        table.do(Reread(**naming))
    table.do(Reread(**naming, **said))
    assert not is_secret(table, BLUE)


def test_they_are_shown_when_both_are_ready(table):
    for side in (1, 0):
        table.do(Ready(by=side))
    assert (is_secret(table, BLUE), table.state.phase) == (False, "movement")


def test_changing_an_order_takes_back_being_ready(table):
    table.do(Ready(by=0))
    table.do(GiveOrder(unit=BLUE, order="advance", by=0))
    table.do(Ready(by=1))
    assert is_secret(table, BLUE)


def test_a_unit_that_acts_shows_only_its_own(table):
    table.do(GiveOrder(unit=RED, order="charge", by=1))
    table.move(t2=(10, 18), t3=(11.5, 18))
    assert (is_secret(table, BLUE), is_secret(table, RED), table.did(BLUE)) == (False, True, ["march"])


def test_an_order_given_after_the_units_move_is_for_the_next_round(game):
    table = game("li", (10, 10))
    table.move(t2=(10, 20))
    table.do(GiveOrder(unit=BLUE, order="first_fire", by=0))
    assert (is_secret(table, BLUE, round=3), table.state.order(BLUE, 3), table.broken) == (True, "first_fire", set())


def test_there_is_nothing_to_be_ready_for_without_orders(game):
    with pytest.raises(BadInputError, match="no secret Orders"):
        game("li", (10, 10)).do(Ready(by=0))


def test_one_undo_takes_back_being_ready_however_often_it_was_said(table):
    for tap in (Ready(by=0), Ready(by=0), Undo(by=0), Ready(by=1)):
        table.do(tap)
    assert is_secret(table, BLUE)


def test_no_card_says_that_the_orders_are_awaited_once_they_are_shown(table):
    for side in (0, 1):
        table.do(Ready(by=side))
    assert table.state.calls == ()


def test_changing_a_shown_order_before_anything_moves_skips_no_round(table):
    table.do(Ready())
    with pytest.raises(BadInputError, match="both of you must agree"):
        table.do(GiveOrder(unit=BLUE, order="advance", by=0))
    table.do(GiveOrder(unit=BLUE, order="advance"))
    table.do(Ready())
    assert (table.state.turn.round, table.state.order(BLUE, 2)) == (2, "advance")


def test_looking_at_where_a_unit_may_arrive_shows_no_order(game):
    table = game("li", special=("Deep Strike",), reserve=3, phase="orders")
    table.do(GiveOrder(unit=BLUE, order="march", by=0))
    table.do(Arrive(unit=BLUE, way="deep_strike", by=1))
    assert is_secret(table, BLUE)
    table.put((10, 10))
    assert not is_secret(table, BLUE)


@pytest.mark.parametrize("ordered", [1, 3], ids=["the other side's", "its own"])
def test_an_order_that_is_given_early_leaves_the_round_to_be_finished(ordered):
    table = match("li", listed("Chargers", 0, (10, 20)), listed("Others", 0, (40, 10)), listed("Foes", 1, *row(10, 29)))
    table.move(t1=(10, 27.98))
    table.move(t2=(40, 14))
    table.move(t8=(30, 36), t9=(31.5, 36))
    table.lift(6, 7)
    table.do(GiveOrder(unit=ordered, order="first_fire", by=table.state.units[ordered].side))
    carry(table, 3, row(10, 37, count=3))
    assert (table.turn[0], table.state.faults, table.state.latest_order(ordered)) == (2, [], ("first_fire", True))
    for side in (0, 1):
        table.do(Ready(by=side))
    assert (table.turn[0], table.state.latest_order(ordered)) == (3, ("first_fire", False))
