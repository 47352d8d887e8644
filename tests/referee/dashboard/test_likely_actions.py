from referee.dashboard.likely_actions import likely_actions
from referee.game.commands import GiveOrder, JumpTo, Ready
from tests.support.games import Table


def facing(rules):
    table = Table(rules=rules)
    table.unit("Ours", 0, (10, 10))
    table.unit("Theirs", 1, (10, 24))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    return table


def test_what_a_unit_may_still_do_follows_from_what_it_has_done_and_whose_turn_it_is():
    table = facing("w10")
    before = likely_actions(table.state, 1)
    assert before.index("advance") < before.index("charge") and "fall_back" not in before
    table.move(t1=(10, 15))
    after = likely_actions(table.state, 1)
    assert "charge" in after and "advance" not in after
    assert "advance" not in likely_actions(table.state, 2)
    table.move(t1=(10, 19))
    assert table.did(1) == ["advance"]
    assert "charge" not in likely_actions(table.state, 1)


def test_an_order_narrows_it_only_once_it_is_revealed():
    table = facing("li")
    table.do(JumpTo(round=2, phase="orders"))
    unordered = likely_actions(table.state, 1)
    table.do(GiveOrder(unit=1, order="march", by=0))
    assert likely_actions(table.state, 1) == unordered
    table.do(Ready())
    revealed = likely_actions(table.state, 1)
    assert "march" in revealed and "advance" not in revealed
