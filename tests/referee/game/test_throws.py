"""The players' own dice, as the camera sees them."""

import pytest

from referee.dashboard.view import view
from referee.game.commands import (
    AddScore,
    CorrectDie,
    FinishUnit,
    GiveThrow,
    IgnoreThrow,
    SetLogo,
    SetPause,
    TakeAction,
    Undo,
    UseThrow,
)
from referee.record.luck import luck
from tabletop.errors import BadInputError
from tabletop.shapes import in_inches
from tests.support.games import BLUE, dice

EAST, NORTH = ("arrow", 0), ("arrow", 90)


@pytest.fixture
def dropping(game):
    """Blue's lead model is track 2, at (10, 10), and nobody has tapped anything."""

    def start(rules="li"):
        table = game(rules, special=("Deep Strike",), reserve=2)
        table.put((10, 10))
        assert table.stage == "dice"
        return table

    return start


def spot(table):
    return tuple(round(in_inches(each), 2) for each in table.landing.lead.centre)


def rolled(table):
    tallied = luck([event for _, events in table.steps for event in events], table.state.logo)
    return {side: sorted(each.faces.elements()) for side, each in tallied.items()}


@pytest.mark.parametrize(
    ("rules", "throws", "lands"),
    [
        ("li", [(EAST, 4)], (14, 10)),
        ("li", [(NORTH,), (3,)], (10, 13)),
        ("li", [(3,), (NORTH,)], (10, 13)),
        ("li", [("hit",)], (10, 10)),
        ("li", [("hit", 5)], (10, 10)),
        ("li", [("hit",), (5,)], (10, 10)),
        ("li", [(1, 2, 3, 4), (EAST, 2)], (12, 10)),
        ("w7", [(EAST,), (6,), (1, 2)], (13, 10)),
    ],
)
def test_a_deep_strike_needs_no_taps(dropping, rules, throws, lands):
    table = dropping(rules)
    for faces in throws:
        table.throw(*faces)
    assert (spot(table), table.state.rolls[-1].source) == (lands, "camera")
    table.move(t2=lands)
    table.put((lands[0] + 1.02, lands[1]))
    assert table.state.latest_act(BLUE).arrival.done and not table.state.faults


def test_a_die_that_is_not_read_is_asked_for_alone_and_may_be_thrown_again(dropping):
    table = dropping()
    throw = table.throw(EAST, None)
    told = view(table.state)
    assert "marked die" in told["awaited"] and [die["unknown"] for die in told["throw"]["dice"]] == [False, True]
    table.throw(None, again=[None])
    assert (table.stage, table.state.rolls) == ("dice", ())
    table.do(CorrectDie(throw=throw, die=1, face=2))
    assert spot(table) == (12, 10)


def test_an_arrow_with_no_angle_is_asked_for(dropping):
    table = dropping()
    throw = table.throw("arrow", 2)
    with pytest.raises(BadInputError, match="which way"):
        table.do(CorrectDie(throw=throw, die=0, face="arrow"))
    table.do(CorrectDie(throw=throw, die=0, face="arrow", angle=90))
    assert spot(table) == (10, 12)


def test_typing_the_roll_leaves_an_unread_throw_behind(dropping):
    table = dropping()
    throw = table.throw(EAST, None)
    table.answer(dice(3, arrow=90))
    table.do(CorrectDie(throw=throw, die=1, face=6))
    assert spot(table) == (10, 13)


def test_a_misread_die_is_corrected_twice_even_after_the_model_has_gone_to_the_wrong_spot(dropping):
    table = dropping()
    table.throw(EAST)
    throw = table.throw(4)
    table.move(t2=(14, 10))
    table.do(CorrectDie(throw=throw, die=1, face=6))
    assert spot(table) == (16, 10)
    table.do(CorrectDie(throw=throw, die=0, face="arrow", angle=90))
    assert (spot(table), table.stage, rolled(table)) == ((10, 16), "landing", {0: [6]})


def test_a_correction_brings_back_a_unit_that_a_misread_die_destroyed(dropping):
    table = dropping("w7")
    table.throw(("arrow", 180), 6, 6)
    throw = table.throw(1)
    assert not table.state.squad(BLUE).size
    table.do(CorrectDie(throw=throw, die=0, face=5))
    assert table.state.squad(BLUE).size == 2


def test_a_re_roll_replaces_its_dice_and_both_count(dropping):
    table = dropping()
    table.throw(EAST, 6)
    table.throw(1, again=[6])
    assert spot(table) == (11, 10)
    table.throw(NORTH, 2, again=["arrow", 1])
    assert (spot(table), rolled(table)) == ((10, 12), {0: [1, 2, 6]})
    table.move(t2=(10, 12))
    table.throw(5, again=[2])
    assert spot(table) == (10, 12)


def test_the_dice_of_a_finished_test_are_picked_up_for_something_else(game):
    table = game("w10", (10, 10), special=("Leadership (7)",))
    table.do(TakeAction(action="shock_test", unit=BLUE))
    table.throw(1, 2)
    second = table.throw(6, 5, again=[1, 2])
    assert table.state.sheet(BLUE).status
    table.do(Undo(agreed=True))  # it was a re-roll after all
    table.do(UseThrow(throw=second))
    assert not table.state.sheet(BLUE).status


def test_a_throw_is_undone_only_by_both_players_and_is_then_asked_for_again(dropping):
    table = dropping()
    table.throw(EAST, 4)
    with pytest.raises(BadInputError, match="both agree"):
        table.do(Undo())
    table.do(Undo(agreed=True))
    assert (table.stage, rolled(table)) == ("dice", {})
    table.throw(NORTH, 1, again=["arrow", 4])
    assert spot(table) == (10, 11)


def test_a_stray_die_that_was_taken_for_the_roll_is_ignored(dropping):
    table = dropping()
    table.do(IgnoreThrow(throw=table.throw(5)))
    table.throw(EAST, 2)
    assert (spot(table), rolled(table)) == ((12, 10), {0: [2]})


def test_a_throw_cannot_be_changed_once_other_taps_have_followed(dropping):
    table = dropping()
    throw = table.throw(EAST, 4)
    table.do(GiveThrow(throw=throw, side=1))
    assert view(table.state)["throw"]["may_be_changed"]
    table.do(AddScore(side=0, points=1))
    assert not view(table.state)["throw"]["may_be_changed"]
    with pytest.raises(BadInputError, match="Undo back"):
        table.do(CorrectDie(throw=throw, die=1, face=1))


def test_a_throw_in_a_pause_or_before_the_question_answers_only_if_players_say_so(dropping, game):
    table = dropping()
    table.do(SetPause(paused="by_players"))
    throw = table.throw(EAST, 4)
    table.do(SetPause(paused=""))
    assert (table.stage, rolled(table)) == ("dice", {})
    table.do(UseThrow(throw=throw))
    assert spot(table) == (14, 10)
    with pytest.raises(BadInputError, match="does not answer"):
        table.do(UseThrow(throw=throw))

    table = game("li", special=("Deep Strike",), reserve=2)
    table.throw(EAST, 3)
    table.put((10, 10))
    assert table.stage == "dice" and view(table.state)["throw"]["may_be_used"]


def test_a_logo_is_asked_about_once(dropping):
    table = dropping()
    table.throw(EAST, "symbol")
    assert table.stage == "dice"
    table.do(SetLogo(face=6))
    assert spot(table) == (16, 10)
    table.move(t2=(16, 10))
    table.throw("symbol", "symbol", 1)
    assert view(table.state)["throw"]["total"] == 13


def test_other_throws_are_counted_for_the_half_that_they_land_in(game):
    table = game("w10", (10, 10))
    table.throw(1, 2, 3, 4, 5, 6, 6, None)
    table.throw(5, 1, again=[1, 2])
    assert view(table.state)["throw"]["counts"] == [(3, 6), (4, 5), (5, 4), (6, 2)]
    table.throw(2, 2, 4, again=[5, 6, 6])  # the hits, rolled to wound
    assert view(table.state)["throw"]["total"] == 8
    saves = table.throw(3, y=40)
    assert rolled(table)[1] == [3]
    table.do(GiveThrow(throw=saves, side=0))
    assert rolled(table) == {0: [1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6]}


def is_short(table):
    assert table.state.faults == [], "a throw that nobody asked for is never a fault"
    return any(call.amber and "but the last throw" in call.text for call in table.state.standing.values())


def test_an_advance_is_checked_against_its_die_and_is_mended_on_the_table(game):
    table = game("w10", (10, 10))
    table.throw(2, y=40)
    table.move(t2=(10, 20))
    assert table.last.amber and table.last.text == 'Advanced 10", which needs a 4+, but the last throw was 2'
    table.do(FinishUnit())
    assert (table.state.faults, is_short(table)) == ([], True)
    table.move(t2=(10, 18))
    assert (is_short(table), table.did(BLUE), rolled(table)) == (False, ["advance"], {0: [2]})


@pytest.mark.parametrize("mend", ["re-roll", "late", "correct", "ignore"])
def test_a_doubt_about_a_throw_goes_with_that_throw(game, mend):
    table = game("w10", (10, 10))
    throw = table.throw(2)
    table.move(t2=(10, 20))
    table.do(FinishUnit())
    assert is_short(table)
    if mend in ("re-roll", "late"):
        table.throw(4, again=[2] if mend == "re-roll" else [])
    else:
        table.do(CorrectDie(throw=throw, die=0, face=5) if mend == "correct" else IgnoreThrow(throw=throw))
    assert not is_short(table)
    if mend in ("correct", "ignore"):
        table.do(Undo())
        assert is_short(table)


@pytest.mark.parametrize(("late", "stays"), [((), True), ((5,), False), ((1,), True), ((3,), True)])
def test_a_short_throw_is_pointed_out_until_a_better_one_comes(game, late, stays):
    table = game("w10", (10, 10))
    table.unit("Second", 0, (20, 10))
    table.throw(2)
    table.move(t2=(10, 20))
    if late:
        table.throw(*late)
    assert table.state.faults == []
    table.move(t3=(20, 14))
    assert is_short(table) == stays


def test_a_pile_in_is_not_added_to_a_charge_that_used_all_of_its_roll(game):
    table = game("w10", (30, 20), (28.8, 19))
    table.throw(4, 5)
    table.move(t2=(30, 28.9), t3=(28.8, 27.9))
    table.move(t3=(28.95, 30))
    table.do(FinishUnit())
    assert (table.did(BLUE), table.state.faults) == (["charge", "pile_in"], [])


@pytest.mark.parametrize("in_view", [True, False])
def test_a_stray_die_is_not_held_against_a_side_that_rolls_out_of_view(game, in_view):
    table = game("w10", (10, 10))
    table.unit("Second", 0, (20, 10))
    table.unit("Third", 0, (40, 10))
    if in_view:
        table.throw(3)
    table.move(t2=(10, 18))
    table.move(t3=(20, 14))
    table.throw(1, y=8)
    table.move(t4=(40, 20))
    table.do(FinishUnit())
    assert is_short(table) == in_view


def test_a_die_settles_a_slip_and_never_makes_a_plain_move_longer(game):
    table = game("w10", (10, 10))
    table.throw(1)
    table.move(t2=(10, 15))
    assert (table.did(BLUE), table.last.text) == (["normal"], 'Moved 5" of 6" allowed')
    table.move(t2=(10, 16.6))
    assert (table.did(BLUE), table.last.amber) == (["advance"], False)


@pytest.mark.parametrize(
    ("throws", "is_pointed_out"),
    [
        ([(2, 3)], True),
        ([(4, 5)], False),
        ([(2, 6)], True),
        ([(1, 6)], True),
        ([(2,)], False),
        ([(2, None)], False),
        ([(6, 6), (2, 3)], False),  # the charge roll, and then Overwatch
        ([(4, 5, 1, 2, 6), (2, 3)], False),  # hits, and then wounds
        ([(2, 3), "casualty"], False),  # saves
        ([(4, 5, 1, 2, 6), "casualty", (2, 3)], True),
    ],
)
def test_a_charge_is_pointed_out_only_for_a_throw_that_is_clearly_its_roll(game, throws, is_pointed_out):
    table = game("w10", (30, 20))
    table.unit("Others", 1, (50, 40), (51.5, 40))
    for faces in throws:
        if faces == "casualty":
            table.lift(4)
        else:
            table.throw(*faces)
    table.move(t2=(30, 28.5))
    table.do(FinishUnit())
    assert (table.did(BLUE), is_short(table)) == (["charge"], is_pointed_out)


def test_a_die_thrown_after_an_advance_is_not_held_against_the_next(game):
    table = game("w10", (10, 10))
    table.unit("Second", 0, (20, 10))
    table.move(t2=(10, 18))
    table.throw(2)
    table.move(t3=(20, 21))
    assert not table.state.faults and "may not have been for this" in table.last.text


def test_a_named_advance_takes_its_die_and_its_correction_after_the_move(game):
    table = game("w10", (10, 10))
    table.do(TakeAction(action="advance", unit=BLUE))
    table.throw(1)
    throw = table.throw(2, again=[1])
    assert table.state.sheet(BLUE).intent.roll == (2,)
    table.move(t2=(10, 20))
    assert table.state.faults
    table.do(CorrectDie(throw=throw, die=0, face=4))
    assert (table.state.faults, table.state.latest_act(BLUE).roll) == ([], (4,))
