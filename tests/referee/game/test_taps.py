"""Taps that come late, twice, from two phones, or amid changes to the table."""

import pytest

from referee.game import commands
from referee.game.commands import Arrive, JumpTo, NextPhase, SetPause, Sight, TakeAction, Undo
from referee.game.queries import guidance
from tabletop.errors import BadInputError
from tests.referee.game.test_whole_games import deployed, move_on
from tests.support.games import BLUE, RED, at, block, dice, strike


def test_a_unit_that_is_put_down_before_disembark_is_tapped_is_accepted(game):
    table = game("w10", (20, 10), (21.5, 10), round=1, phase="deployment")
    rhino = table.unit("Rhino", 0, (20, 8), type="vehicle", rules=("Transport (10)",))
    table.act("embark", BLUE, str(rhino))
    table.lift(2, 3)
    table.do(JumpTo(round=2, phase="movement"))
    table.put((20, 10), (21.5, 9.5))
    table.do(Arrive(unit=BLUE, way="disembark"))
    assert (table.did(BLUE), table.state.arriving, table.state.faults) == (["disembark"], None, [])


def test_a_lead_model_put_back_on_its_old_spot_after_undo_is_recognised(game):
    table = game("li", reserve=2, special=("Deep Strike",))
    strike(table, (10, 10), dice(3, arrow=0))
    table.do(Undo(agreed=True))
    table.lift(2)
    table.put((10, 10))
    table.answer(dice(2, arrow=90))
    assert table.landing.lead.centre == pytest.approx(at(10, 12).centre)


def test_a_waiver_outlasts_a_casualty_in_that_unit(game):
    table = game("w10", (10, 10), (11.5, 10))
    table.move(t2=(10, 25), t3=(11.5, 25))
    table.do(commands.Waive(matter=table.last.matter))
    table.lift(3)
    table.do(commands.MarkCasualties(models=(table.model(3).id,)))
    assert (table.state.faults, sum(call.is_fault for call in table.state.calls)) == ([], 1)


def test_undo_takes_back_the_tap_and_not_the_moves_since(game):
    table = game("w10", (10, 10))
    table.unit("Others", 0, (20, 10))
    table.do(commands.AddScore(side=0, points=5))
    table.move(t2=(10, 14))
    table.move(t3=(20, 14))
    before = table.state
    table.do(Undo())
    assert (table.state.score, table.state.acts) == ([0, 0], before.acts)
    assert [call.text for call in table.state.calls[len(before.calls) :]] == ["Undid Blue's 5 points"]


def test_a_fault_that_is_mended_during_a_pause_clears(game):
    table = game("w10", (10, 10))
    table.move(t2=(10, 25))
    table.do(SetPause(paused="by_players"))
    table.move(t2=(10, 15))
    table.do(SetPause(paused=""))
    assert (table.state.faults, table.last.text) == ([], 'Moved 5" of 6" allowed')


def test_a_pin_outlasts_a_pause_in_which_its_model_is_moved_aside_and_back(game):
    table = game("w10", (10, 10))
    table.do(commands.CountAsHere(model=table.model(2).id, at=at(10, 11).centre))
    table.do(SetPause(paused="by_players"))
    table.move(t2=(20, 20))
    table.move(t2=(10, 10))
    table.do(SetPause(paused=""))
    assert table.model(2).footprint.centre == at(10, 11).centre


def test_a_model_that_was_in_hand_when_the_referee_died_is_ruled_on(game):
    table = game("w10", (10, 10))
    table.lift(2)
    table.do(SetPause(paused="resumed"))
    table.put((10, 25))
    assert (table.state.paused, [fault.unit for fault in table.state.faults]) == ("", [BLUE])


@pytest.mark.parametrize("tap", [NextPhase, Undo])
def test_two_phones_that_tap_together_do_it_once(game, tap):
    table = game("w10", (10, 10))
    for points in (1, 2):
        table.do(commands.AddScore(side=0, points=points))
    seen = table.state.counts.version
    table.do(tap(seen=seen, by=0))
    once = table.state
    with pytest.raises(BadInputError, match="just moved on"):
        table.do(tap(seen=seen, by=1))
    assert table.state is once
    table.do(tap(seen=once.counts.version, by=1))
    assert (table.state.turn, table.state.score) != (once.turn, once.score)


def test_marking_the_same_casualties_again_kills_nobody_else(game):
    table = game("w10", (10, 10), (11.5, 10), (13, 10))
    table.lift(4)
    tap = commands.MarkCasualties(models=(table.model(4).id,))
    table.do(tap)
    table.lift(3)
    table.do(tap)
    assert table.model(3).status == "unseen"


def test_an_orbital_strike_cannot_be_cancelled_for_a_new_roll():
    table = deployed("Break the Line")
    move_on(table)
    table.do(TakeAction(action="orbital_strike"))
    table.answer(at(5, 20).centre, dice(2))
    for dodge in (commands.CancelAction(), TakeAction(action="orbital_strike"), NextPhase(), Undo()):
        with pytest.raises(BadInputError, match="roll"):
            table.do(dodge)


def test_orders_that_have_been_shown_are_undone_only_by_both(game):
    table = game("li", (10, 10), phase="orders")
    table.do(commands.GiveOrder(unit=RED, order="charge", by=1))
    with pytest.raises(BadInputError, match="Red's secret Order"):
        table.do(Undo(by=0))
    for side in (0, 1):
        table.do(commands.Ready(by=side))
    for _ in range(2):
        table.do(Undo(by=0, agreed=True))
        assert table.state.phase == "movement"
    table.do(Undo(by=1))
    assert table.state.phase == "orders"


def test_a_model_lifted_between_a_question_and_its_dice_leaves_it_answerable(game):
    table = game("li", (10, 10), (11.5, 10), terrain=[block("dangerous", 8, 8, 14, 14)])
    table.do(TakeAction(action="dangerous_terrain", unit=BLUE))
    while table.state.procedure.question.kind == "number":
        table.answer(2)
    asked = guidance.awaited(table.state)
    table.lift(2, 3)
    assert guidance.awaited(table.state) == asked
    table.answer(dice(1, 4))
    assert table.state.procedure is None


def test_two_units_of_one_name_are_each_asked_for_their_save(game):
    table = game("li", (10, 10), round=1, phase="deployment")
    twin = table.unit("Blue", 0, (12, 10))
    rhino = table.unit("Rhino", 0, (11, 12), type="vehicle", rules=("Transport (2)",))
    for unit in (BLUE, twin):
        table.act("embark", unit, str(rhino))
    table.lift(2, 3)
    table.do(JumpTo(round=1, phase="combat"))
    table.act("transport_destroyed", rhino, 2, dice(3), 4, dice(3))
    assert [len(table.state.models_of(unit, "casualty")) for unit in (BLUE, twin)] == [0, 1]


def test_a_real_piece_counts_where_a_false_one_was_deleted(game):
    table = game("w10", (10, 10), terrain=[block("wood", 20, 20, 25, 25)])
    table.do(commands.DeletePiece(piece=table.state.landscape[0].id))
    table.do(Sight(terrain=(block("wood", 20, 20, 25, 25),)))
    assert table.state.landscape == ()
    table.do(Sight(terrain=(block("ruin", 19, 21, 27, 24),)))
    assert [piece.kind for piece in table.state.landscape] == ["ruin"]


@pytest.mark.parametrize("correction", ["dismiss", "new unit"])
def test_a_base_that_was_mistaken_for_a_lead_model_costs_that_unit_nothing(game, correction):
    table = game("w7", reserve=2, special=("Deep Strike",))
    (track,) = table.put((10, 10))
    models = (table.model(track).id,)
    table.do(
        commands.Dismiss(models=models)
        if correction == "dismiss"
        else commands.FormUnit(name="A", side=0, models=models)
    )
    assert (len(table.state.models_of(BLUE, "reserve")), table.state.procedure, table.did(BLUE)) == (2, None, [])
