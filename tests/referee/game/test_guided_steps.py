"""Orbital Assault's set-up asks its own questions."""

from referee.game.commands import CancelAction, JumpTo, NextPhase, Tap, Undo
from referee.game.queries import guidance
from referee.rules.actions import actions_of
from referee.rules.systems.catalogue import SYSTEMS
from tests.support.games import INCH, Table, at, dice

OBJECTIVES = [at(*place).centre for place in ((10, 10), (30, 10), (50, 10), (10, 37), (50, 38))]


def at_the_objectives():
    table = Table(rules="oa")
    table.put()
    table.answer(dice(2, 5), "1")
    table.do(NextPhase())
    table.answer("top")
    table.do(NextPhase())
    return table


def at_the_strikes():
    table = at_the_objectives()
    table.answer(*OBJECTIVES)
    table.do(NextPhase())
    table.do(NextPhase())
    return table


def test_planetfall_reaches_the_first_drop_in_nineteen_taps():
    table = at_the_strikes()
    for number in (1, 2, 3):
        assert guidance.awaited(table.state) == f"Orbital strike: Tap where strike {number} of 3 is aimed"
        table.answer(at(5, 20).centre)
        assert guidance.awaited(table.state).startswith("Orbital strike: 1 misfires")
        table.answer(dice(6))
        assert table.last.text == f"Strike {number} of 3. Rolled 6: a Direct Hit"
    table.answer(dice(5))
    assert table.turn == (1, 0, "movement")
    assert sum(isinstance(command, Tap) for command, _ in table.steps[2:]) == 19


def test_the_roll_off_takes_the_players_own_dice_with_no_tap():
    table = Table(rules="oa")
    table.put()
    table.throw(3, 3)
    assert "A tie" in guidance.awaited(table.state)
    table.throw(2, 5)
    assert guidance.awaited(table.state) == "Mission: Which mission?"


def test_undo_takes_back_one_objective_and_asks_for_it_again():
    table = at_the_objectives()
    table.answer(*OBJECTIVES)
    assert table.state.phase == "deployment"
    for left in (4, 3):
        table.do(Undo())
        assert (table.state.phase, len(table.state.markers)) == ("objectives", left)
        assert guidance.awaited(table.state).endswith(f"objective {left + 1} of 5")
    table.answer(*OBJECTIVES[3:])  # where they were, which is clear again
    assert (table.state.phase, len(table.state.markers)) == ("deployment", 5)


def test_a_thrown_strike_that_is_undone_is_still_the_first():
    table = at_the_strikes()
    table.answer(at(5, 20).centre)
    table.throw(6)
    table.do(Undo(agreed=True))
    table.answer(dice(1))
    assert table.last.text == "Strike 1 of 3. Rolled 1: a misfire"


def test_players_who_cancel_or_jump_are_not_asked_again():
    table = at_the_objectives()
    table.do(CancelAction())
    table.unit("Assault", 0, reserve=(INCH,))
    assert table.state.procedure is None
    table.do(NextPhase())
    table.answer(False)  # there are too few objectives
    assert (table.state.phase, table.state.procedure) == ("objectives", None)
    table.do(JumpTo(round=1, phase="roles"))
    assert table.state.procedure is None


def test_an_asset_is_measured_from_the_edge_that_was_just_chosen():
    table = Table(rules="oa")
    table.put()
    table.answer(dice(2, 5), "3")
    table.do(NextPhase())
    table.answer("bottom")
    assert table.act("place_augury_web", None, 2, at(9, 9).centre).verdict == "legal"


def test_every_guided_step_has_a_button_of_its_own():
    for system in (each for each in SYSTEMS.values() if each.setup[1:]):
        assert len({step.done for step in system.setup} - {""}) == len(system.setup)
        assert {action for step in system.setup for action in step.actions} <= actions_of(system).keys()
