"""A camera that misses, hands that knock, and players who put the referee right."""

import pytest

from referee.game.commands import Assign, EndTurn, FinishUnit, JumpTo, NextPhase, Reread, Sight, TakeAction, Waive
from tabletop.shapes import Base, inches
from tests.referee.game.test_abilities import SQUADS, armies, reds_go_to
from tests.referee.game.test_following import carry, row
from tests.referee.game.test_jolts import is_untroubled, slide, three_a_side
from tests.referee.game.test_real_armies import left, listed, match
from tests.support.games import BLUE, INCH, Table, block, dice


def standing(table, unit):
    return len(table.state.models_of(unit, "on_table", "hidden"))


@pytest.mark.parametrize("rules", ["li", "w7", "w10"])
def test_a_base_that_is_missed_as_its_unit_moves_is_hidden_and_comes_back_without_a_move(game, rules):
    table = game(rules, *row(10, 10))
    others = table.unit("Others", 0, (40, 10))
    places = row(10, 15)
    table.do(Sight(tracks=table.tracks(t2=places[0], t3=places[1], t5=places[3], t6=places[4]), gone=(4,)))
    table.move(t7=(40, 14))
    assert (standing(table, BLUE), len(table.state.seen_of(BLUE)), table.state.faults) == (5, 4, [])
    table.put(places[2])
    assert (len(table.state.models_of(BLUE)), len(table.did(BLUE)), len(table.did(others))) == (5, 1, 1)
    assert (table.turn[0], table.state.faults) == (2, [])


def test_a_phantom_far_away_is_not_a_missed_base_that_leapt(game):
    table = game("li", *row(10, 10))
    places = row(10, 21)
    moved = table.tracks(t2=places[0], t3=places[1], t4=places[2], t5=places[3], t99=(45, 12))
    table.do(Sight(tracks=moved, gone=(6,)))
    table.do(FinishUnit())
    assert (table.did(BLUE), table.model(99).unit, table.state.faults) == (["march"], None, [])


def test_a_model_that_moves_where_the_camera_cannot_see_is_not_dead(game):
    table = game("w10", *row(10, 10, count=3))
    table.do(Sight(blind=(block("ruin", 12, 13, 16, 17).outline,)))
    table.do(Sight(tracks=table.tracks(t2=(10, 15), t3=(11.5, 15)), gone=(4,)))
    for y in (26, 30) * 8:
        table.move(t1=(30, y))
    assert standing(table, BLUE) == 3


def test_a_charge_whose_first_model_stops_short_skips_no_round(game):
    table = game("w10", *row(29, 16, count=3))
    carry(table, 2, row(29, 21, count=3))
    table.move(t4=(32, 27))
    table.move(t2=(29, 28.8), t3=(30.5, 28.6))
    table.do(FinishUnit())
    assert (table.turn, table.did(BLUE), table.state.faults) == ((2, 0, "charge"), ["normal", "charge"], [])


def test_a_charge_that_never_arrives_is_a_fault_once_it_is_finished(game):
    table = game("w10", *row(29, 16, count=3))
    table.act("charge", BLUE, dice(6, 6))
    table.move(t4=(32, 25))
    assert table.state.faults == []
    table.do(FinishUnit())
    assert table.state.last_call("move", BLUE).is_fault


@pytest.mark.parametrize("knock", [0.6, 1.2, 1.4, 2.5])
def test_an_enemy_that_is_knocked_between_two_moves_skips_no_round(knock):
    table = armies()
    table.move(t1=(10, 14))
    table.move(t7=(13, 22 + knock))
    table.move(t2=(20, 14))
    assert (table.turn, table.state.faults) == ((2, 0, "movement"), [])


def test_casualties_do_not_reopen_a_finished_move(game):
    table = game("w10", *row(10, 10, count=3, step=2.8))
    carry(table, 2, row(10, 14, count=3, step=2.8))
    table.lift(3)
    table.move(t1=(30, 34))
    assert (left(table, BLUE), table.state.faults) == (2, [])


def test_a_deep_strike_beside_a_transport_is_not_out_of_it():
    rhino = listed("Rhino", 0, (10, 10), kind="vehicle", rules=("Transport (12)",))
    table = match("w10", rhino, listed("Drop", 0, waiting=3, rules=("Deep Strike",)))
    table.put((12, 10), (12, 11.5), (12, 8.5))
    assert table.did(2) == ["deep_strike"]


def a_turn_too_soon():
    """Blue has moved and shot, so Red's extra move passes as the start of Red's turn."""
    table = armies()
    table.move(**{f"t{number}": (x, 14) for number, (x, _) in enumerate(SQUADS, 1)})
    table.lift(9)
    table.move(t5=(10, 26))
    table.move(t6=(11.5, 26), t7=(13, 26))
    assert table.turn == (2, 1, "movement")
    return table


def test_reading_it_as_an_abilitys_move_gives_the_turn_back_and_spends_none_of_its_next():
    table = a_turn_too_soon()
    table.do(Reread(act=table.state.latest_act(5).id, kind="extra_move"))
    act = table.state.latest_act(5)
    assert (table.turn[:2], table.did(5)) == ((2, 0), ["extra_move"])
    assert {round(start.y / inches(1)) for start in act.starts.values()} == {22}, "all of it, not the last model"
    table.move(t8=(30, 36))
    reds_go_to(table, 31.5)
    assert (table.turn, table.last.text) == ((2, 1, "movement"), 'Moved 5.5" of 6" allowed')


def test_jumping_back_reads_the_moves_since_as_that_turns():
    table = a_turn_too_soon()
    table.do(JumpTo(round=2, side=0, phase="shooting"))
    assert (table.turn[:2], table.state.latest_act(5).turn.side, table.state.faults) == ((2, 0), 0, [])


def test_handing_a_misread_base_to_a_unit_in_reserve_starts_its_arrival():
    squad = listed("Squad", 0, (10, 10), (11.5, 10))
    table = match("w10", squad, listed("Drop", 0, waiting=3, rules=("Deep Strike",)))
    table.lift(2)
    (track,) = table.put((11.5, 14))
    assert table.did(1) == ["normal"]
    table.do(Assign(models=(table.model(track).id,), unit=2))
    assert (table.did(1), table.did(2), table.state.arriving.unit) == ([], ["deep_strike"], 2)


def test_handing_a_base_to_a_unit_does_not_erase_its_casualty():
    table = armies()
    table.move(t1=(10, 14), t2=(20, 14), t3=(30, 14), t4=(40, 14))
    table.lift(7)
    table.move(t8=(30, 36), t9=(31.5, 36))
    table.lift(4)
    table.move(t2=(20, 18))
    table.do(Assign(models=(table.model(1).id,), unit=5))
    assert (len(table.state.models_of(5, "casualty")), standing(table, 5)) == (1, 3)


def test_a_base_that_is_found_as_its_unit_moves_again_is_the_hidden_model_and_not_the_dead_one(game):
    table = game("w10", *row(10, 10, count=6))
    table.lift(7)
    table.move(t1=(30, 34))
    far = row(24, 12)
    table.do(Sight(tracks=table.tracks(t2=far[0], t3=far[1], t4=far[2], t5=far[3]), gone=(6,)))
    near = row(10, 15)
    table.do(Sight(tracks=table.tracks(t2=near[0], t3=near[1], t4=near[2], t5=near[3], t99=near[4])))
    assert (len(table.state.seen_of(BLUE)), standing(table, BLUE), table.state.faults) == (5, 5, [])


def with_one_hidden(game, rules="w10"):
    """Blue has moved, and the camera lost one of its five on the way. Another unit has moved since."""
    table = game(rules, *row(10, 10))
    others = table.unit("Others", 0, *row(10, 19, count=3))
    places = row(10, 15)
    table.do(Sight(tracks=table.tracks(t2=places[0], t3=places[1], t5=places[3], t6=places[4]), gone=(4,)))
    table.do(FinishUnit())
    return table, others


def test_a_base_that_turns_up_by_a_unit_makes_no_move_and_no_fault_and_may_go_again(game):
    table, _ = with_one_hidden(game)
    (phantom,) = table.put((18.5, 13.5))
    assert (table.model(phantom).unit, table.did(BLUE), table.state.faults) == (BLUE, ["normal"], [])
    table.lift(phantom)
    assert (standing(table, BLUE), table.turn, table.state.faults) == (5, (2, 0, "movement"), [])


def test_a_base_between_two_units_is_the_one_that_it_moves_with(game):
    table, others = with_one_hidden(game)
    table.lift(8)
    table.move(t1=(30, 29))
    (found,) = table.put((13.5, 17))
    table.move(t7=(10, 24), t9=(13, 24), **{f"t{found}": (13.5, 22.4)})
    table.do(FinishUnit())
    assert (table.model(found).unit, table.did(BLUE), table.did(others)) == (others, ["normal"], ["normal"])
    assert table.state.faults == []


def test_a_phantom_does_not_keep_a_unit_from_arriving_at_the_same_look(game):
    table = game("w10", (10, 10))
    waiting = table.unit("Drop", 0, rules=("Deep Strike",), reserve=(INCH,) * 5)
    table.put((50, 40, Base(60, 60)), *row(8, 20))
    assert (table.did(waiting), table.state.faults) == (["deep_strike"], [])


@pytest.mark.parametrize("scout", [(10, 14), (45, 7)])
def test_an_unlisted_move_before_the_battle_is_queried_and_does_not_settle_who_goes_first(scout):
    table = Table(rules="w11")
    for side in (0, 1):
        for number in range(8):
            table.unit(f"Squad {number}", side, (10 + 4 * number, 8 + 32 * side))
    table.do(JumpTo(round=1, phase="movement"))
    table.move(t1=scout)
    for number in range(8, 14):
        table.move(**{f"t{number + 1}": (10 + 4 * (number - 8), 35)})
    assert (table.turn[:2], table.state.turn.first, table.state.faults) == ((1, 1), 1, [])
    assert "before the first turn. Does an ability allow it?" in table.state.last_call("move", 1).text


def half_moved(game, rules):
    """Two of Blue's five have moved, and then another unit."""
    table = game(rules, *row(10, 10))
    table.unit("Others", 0, (40, 10))
    carry(table, 2, row(10, 15, count=2))
    table.move(t7=(40, 14))
    return table


@pytest.mark.parametrize("rules", ["li", "w7", "w10"])
def test_a_unit_that_is_finished_after_another_has_moved_is_never_at_fault(game, rules):
    table = half_moved(game, rules)
    assert table.state.last_call("coherency", BLUE).amber
    table.move(t4=(13, 15))
    carry(table, 5, row(14.5, 15, count=2))
    table.do(NextPhase())
    assert not any(call.is_fault for call in table.state.calls)
    assert table.state.last_call("coherency", BLUE) is None


@pytest.mark.parametrize("taps", [True, False])
def test_one_that_is_left_half_moved_is_at_fault_as_the_phase_ends(game, taps):
    table = half_moved(game, "w10")
    table.do(NextPhase()) if taps else table.move(t1=(30, 35))
    assert [(fault.unit, fault.topic) for fault in table.state.faults] == [(BLUE, "coherency")]


def test_a_roll_that_players_made_by_themselves_is_not_brought_up_again(game):
    table = game("w10", *row(10, 10))
    table.lift(2, 3, 4)
    for side in (0, 1, 0, 1):
        table.do(EndTurn(side=side))
    due = [call for call in table.state.calls if call.topic == "due"]
    assert [call.text for call in due] == ["It takes a Battle-shock test"] * 2
    assert sum(call.topic == "due" for call in table.state.standing.values()) == 1


def test_correcting_an_earlier_move_keeps_the_correction_of_a_later_one():
    table = armies()
    for track, (x, _) in enumerate(SQUADS, 1):
        table.move(**{f"t{track}": (x, 14)})
    for unit in (3, 2, 1):
        table.do(Reread(act=table.state.latest_act(unit).id, kind="advance"))
    assert [table.did(unit) for unit in (1, 2, 3, 4)] == [["advance"]] * 3 + [["normal"]]


@pytest.mark.parametrize(("y", "faults"), [(24, 0), (25, 1)])
def test_the_rest_of_a_unit_may_follow_the_models_that_were_allowed(game, y, faults):
    table = game("w10", *row(10, 10))
    carry(table, 2, row(10, 24, count=2))
    table.do(Waive(matter=table.last.matter))
    carry(table, 4, row(13, y, count=3))
    assert len(table.state.faults) == faults


@pytest.mark.parametrize(("tracks", "is_asking"), [((1,), True), ((2,), True), ((1, 2), False), ((2, 3), False)])
def test_a_question_that_nobody_answers_lapses_as_play_goes_on(tracks, is_asking):
    (table := armies()).do(TakeAction(action="advance", unit=1))
    for track in tracks:
        table.move(**{f"t{track}": (10 * track, 14)})
    assert bool(table.state.dice_awaited) == is_asking


def test_a_finished_move_that_is_taken_up_again_is_not_out_of_coherency_after_one_model():
    table = three_a_side("w10")
    slide(table, [1], up=2)
    slide(table, [2], up=5)
    table.move(t1=(8, 15.9))
    assert table.state.faults == []
    table.do(NextPhase())
    assert [fault.unit for fault in table.state.faults] == [1]


def test_an_army_that_holds_its_ground_has_had_its_turn_once_it_has_shot():
    gunline = (listed(f"Guns {x}", 0, (x, 3)) for x in range(5, 55, 5))
    table = three_a_side("w10", *gunline)
    slide(table, [1], up=5)
    for track in (20, 25, 30):
        table.lift(track)
    slide(table, [4], up=-5)
    assert (table.turn, is_untroubled(table)) == ((2, 1, "movement"), True)
