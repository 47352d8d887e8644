"""The score, the clock and the open faults, when players change their minds about the turn."""

import pytest

from referee.game.commands import AddScore, EndTurn, JumpTo, SetClock, SetMission, StrikeScore, Undo
from referee.rules.core.scoring import Award
from tabletop.shapes import inches
from tests.support.games import Table


@pytest.fixture
def table():
    """Each side stands on an objective, which gives 5 in its Command phase and 3 as the game ends. Blue has scored."""
    table = Table(rules="w10")
    table.unit("Blues", 0, (10, 10))
    table.unit("Reds", 1, (30, 30))
    table.do(JumpTo(round=1, side=0, phase="command"))
    for x, y in ((10, 11), (30, 31)):
        table.act("place_objective", None, (inches(x), inches(y)))
    table.do(SetMission(awards=(Award("command", points=5), Award("game", points=3))))
    table.move(t1=(12, 10))
    assert table.state.score == [5, 0]
    return table


def test_undoing_a_jump_back_after_play_has_gone_on_gives_nothing_twice_or_early(table):
    table.do(JumpTo(round=2, side=0, phase="movement"))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    table.move(t2=(32, 30))
    table.do(Undo())
    assert (table.turn, table.state.score) == ((2, 1, "movement"), [10, 10])


def test_undoing_a_jump_back_within_the_turn_keeps_one_score_for_it(table):
    table.do(JumpTo(round=1, side=0, phase="command"))
    table.move(t1=(10, 13))
    table.do(Undo())
    assert table.state.score == [5, 0]


def test_undoing_a_jump_that_play_has_passed_leaves_the_points_of_the_turns_that_were_played(table):
    table.do(JumpTo(round=1, side=1, phase="movement"))
    table.move(t2=(32, 30))
    table.move(t1=(10, 13))
    table.do(Undo())
    assert (table.turn, table.state.score) == ((2, 0, "movement"), [10, 5])


def test_points_that_were_struck_off_do_not_come_back_for_a_turn_that_never_was(table):
    table.move(t2=(32, 30))
    table.do(StrikeScore(score=max(table.state.scored)))
    table.move(t2=(30, 30))
    table.do(Undo())
    assert (table.turn[:2], table.state.score) == ((1, 0), [5, 0])


def test_a_game_that_goes_on_after_it_was_ended_scores_its_end_once(table):
    table.do(JumpTo(round=1, side=0, phase="over"))
    assert table.state.score == [8, 3]
    table.do(JumpTo(round=2, phase="command"))
    assert table.state.score == [5, 5]
    table.do(JumpTo(round=2, side=0, phase="over"))
    assert table.state.score == [13, 8]


def test_undoing_the_reopening_of_a_game_that_has_gone_on_does_not_score_its_end(table):
    table.do(JumpTo(round=1, side=0, phase="over"))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    table.move(t2=(32, 30))
    table.do(Undo())
    assert (table.turn, table.state.score) == ((1, 1, "movement"), [5, 5])


def test_points_are_added_to_the_score_that_is_shown(table):
    table.do(AddScore(side=0, points=-5))
    table.do(StrikeScore(score=max(table.state.scored)))
    table.do(AddScore(side=0, points=2))
    assert table.state.score == [2, 0]


def test_nobody_pays_for_the_time_between_ending_the_game_and_undoing_that(table):
    table.do(SetClock(minutes=60))
    table.do(EndTurn(side=0), now=100)
    table.do(JumpTo(round=1, side=1, phase="over"), now=160)
    table.do(Undo(), now=5000)
    assert table.state.clock.used_by(1, now=5010) == 70


@pytest.mark.parametrize("tap", [AddScore(side=0, points=1), JumpTo(round=2, side=0, phase="movement")])
def test_an_undo_does_not_judge_an_old_fault_by_todays_table(tap):
    table = Table(rules="w10")
    table.unit("Blues", 0, (10, 10))
    table.unit("Reds", 1, (10, 16.5), (11.5, 18))
    table.unit("Others", 0, (40, 10))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    table.move(t1=(10, 15))
    table.move(t4=(40, 14))
    table.lift(2)
    assert (broken := table.broken)
    table.do(tap)
    table.do(Undo())
    assert table.broken == broken
