"""Playing by intent."""

import pytest

from referee.game.commands import AnswerAccord, Arrive, FinishUnit, JumpTo, Reread, SayAccord, SetPause, Undo
from referee.game.events import after
from referee.game.queries import sight
from referee.game.state import State
from referee.record import stored
from tabletop.errors import BadInputError
from tests.support.games import BLUE, INCH, RED, Table


def facing():
    table = Table(rules="w10")
    table.unit("Theirs", 1, (30, 30), (32, 30), rules=("Range (12/24)",))
    table.unit("Ours", 0, (30, 17.5), (32, 17.5))
    table.do(JumpTo(round=2, side=0, phase="movement"))
    return table


def agree(table, over=None, unit=BLUE, other=RED):
    table.do(SayAccord(unit=unit, other=other, over_inches=over))
    table.do(AnswerAccord(unit=unit, other=other, over_inches=over))


def seeing(table, unit=RED, target=BLUE):
    return sight.between(table.state, unit, target).seeing


def test_out_of_sight_needs_the_other_players_tap_and_goes_one_way():
    table = facing()
    with pytest.raises(BadInputError, match="other player's unit"):
        table.do(SayAccord(unit=BLUE, other=RED, by=1))
    table.do(SayAccord(unit=BLUE, other=RED, by=0))
    with pytest.raises(BadInputError, match="for Red to agree"):
        table.do(AnswerAccord(unit=BLUE, other=RED, by=0))
    assert seeing(table) == 2
    for _ in range(2):
        table.do(AnswerAccord(unit=BLUE, other=RED, by=1))
    assert (seeing(table), seeing(table, BLUE, RED)) == (0, 2)
    assert sight.between(table.state, RED, BLUE).lines[0] == "It cannot see Ours, as you agreed"
    table.do(AnswerAccord(unit=BLUE, other=RED, agrees=False, by=1))
    assert seeing(table) == 2
    table.do(Undo())
    assert seeing(table) == 0


@pytest.mark.parametrize(("track", "there", "back"), [("t1", (30, 31), (30, 30)), ("t3", (30, 16.5), (30, 17.5))])
def test_it_ends_for_good_when_either_unit_moves(track, there, back):
    table = facing()
    agree(table)
    table.move(**{track: there})
    assert seeing(table) == 2
    table.move(**{track: back})
    assert seeing(table) == 2


def test_it_outlasts_a_jog_a_casualty_a_new_turn_tidying_and_the_game_file():
    table = facing()
    agree(table)
    table.move(t3=(30.1, 17.5))
    table.lift(4)
    table.do(JumpTo(round=2, side=1, phase="shooting"))
    table.do(SetPause(paused="by_players"))
    table.move(t1=(10, 10))
    table.move(t1=(30, 30))
    table.do(SetPause(paused=""))
    assert seeing(table) == 0
    reopened = State()
    for _, events in table.steps:
        reopened = after(reopened, stored.read(stored.written(events)))
    assert reopened.sheets == table.state.sheets


def test_an_answer_that_comes_after_a_move_or_a_new_figure_agrees_to_nothing():
    table = facing()
    table.do(SayAccord(unit=BLUE, other=RED, over_inches=9))
    table.do(SayAccord(unit=BLUE, other=RED, over_inches=12))
    with pytest.raises(BadInputError, match="no longer being said"):
        table.do(AnswerAccord(unit=BLUE, other=RED, over_inches=9))
    table.move(t3=(30, 19))
    with pytest.raises(BadInputError, match="no longer being said"):
        table.do(AnswerAccord(unit=BLUE, other=RED, over_inches=12))


def test_a_distance_settles_range_both_ways():
    table = facing()
    assert 'In 12" range: 2. In half range: none' in sight.between(table.state, RED, BLUE).lines
    agree(table, 12)
    lines = sight.between(table.state, RED, BLUE).lines
    assert {'In 12" range: none. In half range: none', 'In 24" range: 2. In half range: none'} <= {*lines}
    assert 'It is over 12" away, as you agreed' in sight.between(table.state, BLUE, RED).lines


def landed(*others):
    """8.4" from the enemy."""
    table = Table(rules="w10")
    table.unit("Theirs", 1, (30, 30), (32, 30))
    table.unit("Ours", 0, reserve=(INCH,), rules=("Deep Strike",))
    for place in others:
        table.unit("Others", 1, place)
    table.do(JumpTo(round=2, side=0, phase="movement"))
    table.do(Arrive(unit=BLUE, way="deep_strike"))
    (track,) = table.put((30, 20.6))
    assert table.state.faults
    return table, f"t{track}"


def test_a_distance_clears_a_fault_and_undo_brings_it_back():
    table, _ = landed()
    agree(table, 8)
    assert table.state.faults
    agree(table, 9)
    assert not table.state.faults
    table.do(Undo())
    assert table.state.faults


def test_the_fault_does_not_come_back_when_the_enemy_moves():
    table, _ = landed()
    agree(table, 9)
    table.do(FinishUnit())
    table.do(JumpTo(round=2, side=1, phase="movement"))
    table.move(t2=(32, 29))
    assert not table.state.sheet(BLUE).accords
    assert not table.state.faults


def test_it_excuses_neither_another_enemy_nor_another_place():
    table, _ = landed((30, 11.4))
    agree(table, 9)
    assert "Others" in table.state.faults[0].text
    table, track = landed()
    agree(table, 9)
    table.move(**{track: (30, 21.4)})
    assert table.state.faults


def test_a_move_that_ends_in_engagement_range_by_a_slip():
    table = Table(rules="w11")
    table.unit("Theirs", 1, (30, 30))
    table.unit("Ours", 0, (30, 23))
    table.do(JumpTo(round=2, side=0, phase="movement"))
    table.move(t2=(30, 27.6))
    table.do(Reread(act=table.state.latest_act(BLUE).id, kind=table.state.system.plain_move.id))
    assert table.state.faults
    agree(table, 2)
    assert not table.state.faults
    assert not table.state.system.melee.foes(table.state.board(RED))
