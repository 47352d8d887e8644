"""A game that nobody narrates: the referee reads each act, and the turn, from the table."""

from dataclasses import replace

import pytest

from referee.game.commands import FinishUnit, JumpTo, Reread, Sight
from tabletop.shapes import inches
from tabletop.tracks import Track
from tests.support.games import BLUE, INCH, RED, Table, at, dice

ALL_RULES = ["li", "w7", "oa", "w3", "w10", "w11"]


def row(x, y, count=5, step=1.5):
    return [(x + n * step, y) for n in range(count)]


def carry(table, first_track, places):
    table.move(**{f"t{first_track + n}": place for n, place in enumerate(places)})


def two_a_side(rules):
    """Units and tracks 1 and 2 are Blue's, at y = 10; 3 and 4 are Red's, at y = 38."""
    table = Table(rules=rules)
    for side, y in enumerate((10, 38)):
        for x in (20, 40):
            table.unit(f"Squad {side}{x}", side, (x, y))
    table.do(JumpTo(round=1, phase="movement"))
    return table


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("rules", ["w7", "oa", "w3", "w10", "w11"])
def test_either_side_goes_first_and_only_the_players_end_the_game(rules, first):
    table = two_a_side(rules)
    last = table.state.system.rounds(table.state.house)
    for round in range(1, last + 1):
        for side in (first, 1 - first):
            for number, x in enumerate((20, 40)):
                table.move(**{f"t{1 + 2 * side + number}": (x + 4 * (round % 2), (10, 38)[side])})
                assert table.turn == (round, side, "movement")
    table.move(**{f"t{1 + 2 * first}": (22, (14, 34)[first])})
    assert (table.state.phase, table.state.faults, table.state.counts.doubts) == ("movement", [], 0)
    assert any(call.text == "That was the last round. End the game, or play on" for call in table.state.calls)


def test_alternating_rounds_go_on_as_units_move_again():
    table = two_a_side("li")
    for round in (1, 2, 3):
        for track, (x, y) in zip((1, 3, 2, 4), ((20, 10), (20, 38), (40, 10), (40, 38)), strict=True):
            table.move(**{f"t{track}": (x + 4 * round, y)})
            assert table.state.turn.round == round
    assert (table.state.faults, table.state.counts.doubts) == ([], 0)


def test_a_row_that_slides_along_itself_moves_as_far_as_each_model_did(game):
    table = game("w10", *row(10, 10))
    carry(table, 2, row(17, 10))
    assert table.last.rulings[0].measured == pytest.approx(inches(7))


@pytest.mark.parametrize(("rules", "end"), [("w10", 28.5), ("w11", 28.5), ("w7", 29), ("w3", 29), ("oa", 29)])
def test_a_move_then_a_charge_then_a_pile_in(game, rules, end):
    table = game(rules, (30, end - 10.5), (32.5, end - 11), special=("Initiative (4)",))
    carry(table, 2, [(30, end - 4.5), (32.5, end - 5)])
    carry(table, 2, [(30, end), (32.5, end - 0.5)])
    assert (table.did(BLUE)[1:], table.last.text.startswith('Charged 4.5"')) == (["charge"], True)
    table.unit("Others", 1, (50, 40), (52, 40))
    table.lift(4)
    table.move(t3=(31.05, 30))
    assert (table.did(BLUE)[1:], table.state.faults, table.state.counts.doubts) == (["charge", "pile_in"], [], 0)


@pytest.mark.parametrize("rules", ALL_RULES)
def test_a_move_far_too_long_is_a_fault_whatever_came_before(game, rules):
    table = game(rules, (30, 24))
    other = table.unit("Others", 0, (5, 5))
    table.move(t2=(30, 29))
    table.move(t3=(27, 5))
    assert [fault.unit for fault in table.state.faults] == [other]


@pytest.mark.parametrize("rules", ALL_RULES)
def test_nudges_add_up(game, rules):
    table = game(rules, (10, 10))
    for step in range(1, 31):
        table.move(t2=(10 + 0.29 * step, 10))
    assert table.state.last_call("move", BLUE).rulings[0].measured == pytest.approx(inches(8.7), abs=inches(0.3))


@pytest.mark.parametrize("rules", ["w10", "w11", "w7", "oa"])
def test_no_charge_after_a_longer_move(game, rules):
    table = game(rules, (30, 14), special=("Initiative (4)",))
    table.unit("Others", 0, (5, 5))
    table.move(t2=(30, 23))
    table.move(t3=(8, 5))
    table.move(t2=(30, 29))
    assert [(fault.unit, "cannot charge" in fault.text) for fault in table.state.faults] == [(BLUE, True)]


@pytest.mark.parametrize("rules", ["w10", "w11"])
def test_no_charge_after_falling_back(game, rules):
    table = game(rules, (30, 28.8))
    table.unit("Another", 1, (37, 24))
    table.move(t2=(30, 24))
    assert table.did(BLUE) == ["fall_back"]
    table.move(t2=(35.9, 24))
    assert table.broken == {f"{rules.upper()}-22"}


@pytest.mark.parametrize("rules", ["w10", "w11"])
def test_no_second_advance(game, rules):
    table = game(rules, (10, 5))
    table.unit("Others", 0, (50, 5))
    table.unit("The rest", 0, (40, 5))
    table.move(t2=(10, 14))
    table.move(t3=(50, 9))
    table.move(t2=(19, 14))
    assert [fault.unit for fault in table.state.faults] == [BLUE]


@pytest.mark.parametrize("rules", ["w10", "w11", "w7"])
def test_no_move_after_a_drop(game, rules):
    table = game(rules, reserve=2, special=("Deep Strike",))
    table.unit("Others", 0, (50, 5))
    table.unit("The rest", 0, (40, 5))
    (first,) = table.put((10, 10))
    if rules == "w7":
        table.answer(dice(1, 1, arrow=0, hit=True))
    table.put((11.01, 10))
    assert (table.did(BLUE), table.state.faults) == (["deep_strike"], [])
    table.move(t2=(50, 9))  # until then, a unit that does not scatter may be placed anew
    carry(table, first, [(10, 17), (11.01, 17)] if rules == "w7" else [(10, 15), (11.01, 15)])
    assert [fault.unit for fault in table.state.faults] == [BLUE]


@pytest.mark.parametrize("rules", ["w10", "w11", "w7", "oa", "w3"])
def test_no_piling_in_away_from_the_enemy(game, rules):
    table = game(rules, (30, 24), (31.2, 23.6))
    table.unit("Others", 1, (50, 40), (52, 40))
    carry(table, 2, [(30, 29), (31.2, 28.6)])
    table.lift(4)
    table.move(t3=(32.8, 28.8))
    assert [fault.unit for fault in table.state.faults] == [BLUE]


@pytest.mark.parametrize(("special", "x", "y"), [("Deep Strike", 30, 21), ("Outflank", 59.5, 24)])
def test_li_no_charge_out_of_reserve_with_orders_on_tokens(game, special, x, y):
    table = game("li", reserve=2, special=(special,))
    table.unit("Flank", 1, (51, 24))
    first, _ = table.put((x, y), (x, y - 1.2))
    assert table.did(BLUE) == [special.lower().replace(" ", "_")]
    carry(table, first, [(30, 29), (30, 27.8)] if x == 30 else [(52, 24), (52, 22.8)])
    assert [fault.unit for fault in table.state.faults] == [BLUE]


@pytest.mark.parametrize(("kind", "faults"), [("Transport (2)", 1), ("Assault Transport (2)", 0)])
def test_li_only_an_assault_transport_lets_its_passengers_charge(game, kind, faults):
    table = game("li", (30, 20), (31.2, 20), round=1, phase="deployment")
    rhino = table.unit("Rhino", 0, (30, 18), type="vehicle", rules=(kind,))
    table.act("embark", BLUE, str(rhino))
    table.lift(2, 3)
    table.do(JumpTo(round=2, phase="movement"))
    first, _ = table.put((30, 20), (31.2, 19.5))
    carry(table, first, [(30, 29), (31.2, 28.5)])
    assert len(table.state.faults) == faults


@pytest.mark.parametrize("rules", ["li", "w7"])
def test_a_lead_model_that_is_moved_before_its_dice_are_typed_stays(game, rules):
    table = game(rules, reserve=2, special=("Deep Strike",))
    (lead,) = table.put((52, 10))
    table.move(**{f"t{lead}": (57, 10)})
    table.answer(dice(*((5,) if rules == "li" else (2, 3)), arrow=0))
    assert (table.landing.lead.centre, table.stage) == (pytest.approx(at(57, 10).centre), "others")


def test_a_casualty_stood_in_a_corner_is_dead_and_a_healed_one_rejoins(game):
    table = game("w10", *row(20, 10, 3))
    table.move(t4=(1, 1))
    assert (table.model(4).status, table.state.faults, table.state.counts.doubts) == ("casualty", [], 0)
    table.move(t1=(30, 26))
    table.move(t4=(21.5, 11.5))
    assert (len(table.state.models_of(BLUE)), table.state.faults) == (3, [])
    table.lift(2)
    for x in (34, 30, 34):
        table.move(t1=(x, 26))
    table.put((23, 10))
    assert (len(table.state.models_of(BLUE)), table.state.models_of(None), table.state.faults) == (3, [], [])


def test_a_unit_that_walks_up_to_the_dead_in_their_corner_is_alive(game):
    table = game("w10", *row(20, 10, 3))
    walkers = table.unit("Walkers", 0, (3, 7), (4.5, 7))
    table.move(t4=(1, 1))
    table.move(t5=(2.5, 2), t6=(4, 2))
    assert (table.model(4).status, len(table.state.models_of(walkers))) == ("casualty", 2)


def test_one_units_fresh_casualty_is_not_taken_for_anothers_model_in_hand(game):
    table = game("w10", *row(20, 10, 3))
    carried = table.unit("Carried", 0, *row(20, 6, 3))
    table.lift(4)
    table.lift(5, 6, 7)
    table.put(*row(25, 8, 3))
    assert [len(table.state.models_of(unit)) for unit in (BLUE, carried)] == [2, 3]


def test_lifting_a_model_does_not_excuse_the_gap_that_it_leaves(game):
    table = game("w10", *row(10, 10, 3, step=2.9))
    table.lift(3)
    table.move(t2=(10, 14), t4=(15.8, 14))
    table.do(FinishUnit())
    assert table.broken == {"W10-3"}


def test_two_units_in_one_paint_leapfrog_and_keep_their_models(game):
    table = game("w10", *row(10, 10))
    behind = table.unit("Behind", 0, *row(10, 7))
    places = [*row(10, 12.8), *row(12, 15.5)]
    swapped = [places[n] for n in (0, 1, 2, 3, 9, 5, 6, 7, 8, 4)]
    carry(table, 2, swapped)
    table.do(FinishUnit())
    depths = [{round(model.footprint.y) for model in table.state.models_of(unit)} for unit in (BLUE, behind)]
    assert ([len(each) for each in depths], table.state.faults) == ([1, 1], [])


def test_a_knock_to_the_camera_says_nothing_new(game):
    table = game("w10", *row(10, 10))
    carry(table, 2, row(10, 15))
    said = table.state.calls
    for shift in (0.4, -0.5, 0.6):
        tracks = (model.track for model in table.state.models.values())
        table.do(
            Sight(tracks=tuple(replace(t, footprint=replace(t.footprint, x=t.footprint.x + shift)) for t in tracks))
        )
    assert table.state.calls == said


def test_a_phantom_that_comes_and_goes_leaves_nothing_behind(game):
    table = game("w7", (10, 10))
    table.unit("Drop", 0, reserve=(INCH,) * 3, rules=("Deep Strike",))
    before = table.turn
    table.do(Sight(tracks=(Track(99, at(40, 12), (0,)),)))
    table.lift(99)
    table.move(t2=(10, 14))
    assert (table.turn, table.state.procedure, len(table.state.models_of(3, "reserve"))) == (before, None, 3)


def test_loose_bases_whose_ids_are_shuffled_have_not_moved():
    table = Table()
    table.put(*row(10, 10, 3, step=5))
    table.move(t1=(15, 10), t2=(20, 10), t3=(10, 14))
    assert [call.text for call in table.state.calls] == ['A 25.4 mm base moved 4"']


def test_a_unit_is_put_back_though_the_camera_loses_one_model_and_shuffles_the_rest(game):
    table = game("w10", *row(10, 10, 4))
    carry(table, 2, row(10, 25, 4))
    table.lift(5)
    carry(table, 2, row(11.5, 10, 3))
    assert (table.state.faults, table.did(BLUE)) == ([], [])


def test_a_model_that_is_lost_from_view_may_be_the_one_that_began_farthest_back(game):
    table = game("w10", (10, 10), (10, 12.5), (10, 15))
    table.do(Sight(tracks=(Track(2, at(10, 18.5), (0,)), Track(3, at(10, 21), (0,))), gone=(4,)))
    assert table.last.text == 'Moved 6" of 6" allowed'


def test_a_token_is_not_taken_for_an_arrival(game):
    table = game("w10", reserve=1, special=("Deep Strike",))
    table.do(Sight(tracks=(Track(99, at(10, 10), (0,), flat=True),)))
    assert (table.did(BLUE), table.model(99).unit) == ([], None)


def test_players_can_say_that_a_move_was_another_kind(game):
    table = game("w10", (10, 10))
    table.move(t2=(10, 15))
    table.do(Reread(act=table.state.latest_act(BLUE).id, kind="advance"))
    assert table.state.board(BLUE).squad.is_("advanced")
    assert table.state.acts_of(RED) == []


def test_casualties_are_dead_though_their_pile_has_gaps_or_reaches_the_living(game):
    table = game("w10", *row(12, 12, 5), (13.5, 13.5))
    table.move(t2=(1.1, 1.1))
    table.move(t3=(2.8, 1.1), t6=(6.4, 1.1))
    assert (len(table.state.models_of(BLUE)), table.did(BLUE), table.state.faults) == (3, [], [])


@pytest.mark.parametrize(("rules", "to"), [("w7", (37.5, 28)), ("oa", (37.5, 28)), ("li", (35, 28))])
def test_a_survivor_is_free_to_move_when_the_model_that_was_fighting_has_died(game, rules, to):
    table = game(rules, (31, 30), (30.2, 28))
    table.lift(2)
    table.move(t3=to)
    assert table.state.faults == []
    assert len(table.did(BLUE)) == 1


def test_a_unit_that_was_guessed_to_be_aboard_may_be_set_up_again_as_a_deep_strike(game):
    table = game("w10", reserve=2, special=("Deep Strike",))
    table.do(JumpTo(round=1, phase="deployment"))
    table.unit("Carrier", 0, (30, 20), type="vehicle", rules=("Transport (10)",))
    table.do(JumpTo(round=2, phase="movement"))
    first = table.put((30, 25.5), (31.2, 25.3))
    assert table.state.latest_act(BLUE).arrival.guessed_aboard
    table.lift(*first)
    table.put((8, 8), (9.2, 8))
    assert (table.did(BLUE), table.state.faults) == (["deep_strike"], [])
