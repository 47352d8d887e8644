import pytest

from referee.game.commands import AddCommandPoint, EndTurn, JumpTo, Undo
from referee.game.commands.command_points import held
from tabletop.errors import BadInputError
from tests.support.games import Table


def playing(rules="w11"):
    table = Table(rules=rules)
    table.unit("Ours", 0, (10, 10))
    table.unit("Theirs", 1, (40, 40))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    return table


@pytest.mark.parametrize("rules", ["w10", "w11"])
def test_both_gain_one_in_every_turn_and_what_was_spent_stays_spent_when_the_turn_is_put_right(rules):
    assert held(Table(rules=rules).state) == [0, 0]
    table = playing(rules)
    assert held(table.state) == [1, 1]
    table.do(EndTurn(side=0))
    table.do(AddCommandPoint(side=0, points=-1))
    table.do(AddCommandPoint(side=1, points=1))
    assert held(table.state) == [1, 3]
    table.do(JumpTo(round=3, side=0, phase="movement"))
    assert held(table.state) == [4, 6]
    table.do(JumpTo(round=2, side=0, phase="movement"))
    assert held(table.state) == [2, 4]
    for then in ([4, 6], [1, 3], [1, 2], [2, 2], [1, 1]):
        table.do(Undo())
        assert held(table.state) == then


def test_the_next_turns_point_may_be_spent_before_that_turn_is_seen_but_no_more():
    table = playing()
    for _ in range(2):
        table.do(AddCommandPoint(side=1, points=-1))
    assert table.state.past[-1].what == "Red's spent command point"
    with pytest.raises(BadInputError, match="Red has no command point"):
        table.do(AddCommandPoint(side=1, points=-1))
    table.do(EndTurn(side=0))
    assert held(table.state) == [2, 0]


def test_two_players_who_both_tap_for_one_stratagem_spend_one():
    table = playing()
    spend = AddCommandPoint(side=0, points=-1, seen=table.state.counts.version)
    table.do(spend)
    with pytest.raises(BadInputError, match="just moved on"):
        table.do(spend)


def test_a_game_with_none():
    table = playing("w7")
    assert held(table.state) is None
    with pytest.raises(BadInputError, match="has no command points"):
        table.do(AddCommandPoint(side=0, points=1))
