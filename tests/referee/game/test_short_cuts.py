"""Players skip steps and take them out of order. Where the table ends up as it legally could, that is no fault."""

import pytest

from referee.game.commands import AddRule, JumpTo, NextPhase, Reread, Sight
from referee.game.commands.queried import may_have_opened_a_turn
from referee.game.queries.abilities import abilities_that_would_do
from tests.referee.game.test_following import carry, row
from tests.referee.game.test_real_armies import left, listed, match

OTHERS = listed("Others", 0, *row(50, 5, count=2))
RHINO = listed("Rhino", 0, (10, 10), kind="vehicle", move=12, rules=("Transport (12)",))


def is_queried(table, unit, topic="move"):
    call = table.state.last_call(topic, unit)
    return (table.state.faults, call.amber, call.asks) == ([], True, True)


@pytest.mark.parametrize(("rules", "gap"), [("w10", 14), ("w11", 16), ("w7", 14), ("oa", 16), ("w3", 10)])
def test_a_move_and_a_charge_in_one_go_are_amber(rules, gap):
    table = match(rules, listed("Squad", 0, *row(30, 39 - gap, count=2)))
    carry(table, 1, row(30, 38.95, count=2))
    assert (table.did(1), table.state.faults, table.last.amber) == (["move_and_charge"], [], True)


def test_a_unit_that_has_moved_has_only_its_charge_left():
    table = match("w10", listed("Squad", 0, *row(30, 19, count=2)), OTHERS)
    carry(table, 1, row(30, 25, count=2))
    carry(table, 3, row(50, 9, count=2))
    table.do(JumpTo(round=2, side=0, phase="charge"))
    carry(table, 1, row(30, 38.95, count=2))
    assert (table.did(1), len(table.state.faults)) == (["normal", "charge"], 1)


def test_an_arrival_that_is_put_straight_into_a_fight_is_queried():
    table = match("w10", listed("Drop", 0, waiting=2, rules=("Deep Strike",)), OTHERS)
    table.put(*row(30, 38.9, count=2))
    assert is_queried(table, 1, "arrival") and "charged as well" in table.last.text
    table.do(Reread(act=table.state.latest_act(1).id, at_fault=True))
    assert [fault.unit for fault in table.state.faults] == [1]


def test_passengers_may_be_put_down_where_their_transport_stood_and_move_on():
    table = match("w10", RHINO, listed("Squad", 0, waiting=3, aboard=0))
    table.move(t1=(10, 22))
    first, *_ = table.put(*row(8.8, 12, count=3, step=1.2))
    assert any(call.amber and "before Rhino moved" in call.text for call in table.state.calls)
    carry(table, first, row(14, 12, count=3, step=1.2))
    assert (table.did(1), table.did(2), table.state.faults) == (["normal"], ["disembark", "normal"], [])


def test_passengers_who_are_by_neither_of_its_places_are_at_fault():
    table = match("w10", RHINO, listed("Squad", 0, waiting=3, aboard=0))
    table.move(t1=(10, 22))
    table.put(*row(15, 17, count=3, step=1.2))
    assert [fault.unit for fault in table.state.faults] == [2]


def test_passengers_may_be_lifted_after_their_transport_has_left():
    table = match("w10", RHINO, listed("Squad", 0, *row(8.5, 4.5, count=3)))
    table.move(t1=(10, 22))
    table.lift(2, 3, 4)
    assert table.state.sheet(2).posting.carrier == 1


@pytest.mark.parametrize("count", [3, 10])
def test_one_model_may_be_sent_ahead_to_mark_the_spot(count):
    table = match("w10", OTHERS, listed("Squad", 0, *row(10, 10, count=count)))
    table.move(t3=(10, 16))
    carry(table, 1, row(50, 9, count=2))
    assert (table.state.faults, table.state.last_call("coherency", 2).amber) == ([], True)
    table.do(NextPhase())
    assert [fault.unit for fault in table.state.faults] == [2]


def test_an_advance_may_be_pulled_back_after_another_unit_has_moved():
    table = match("w10", listed("Squad", 0, *row(10, 10, count=3)), OTHERS)
    carry(table, 1, row(10, 22, count=3))
    carry(table, 4, row(50, 9, count=2))
    carry(table, 1, row(10, 19, count=3))
    assert (table.state.last_call("move", 1).text, table.did(1)) == ('Advanced 9", which needs a 3+', ["advance"])


def test_a_teleport_that_no_list_named_costs_one_query_and_one_tap():
    table = match("w10", listed("Squad", 0, *row(5, 5, count=3)), OTHERS)
    carry(table, 4, row(50, 9, count=2))
    carry(table, 1, row(5, 43, count=3))
    assert is_queried(table, 1) and "set up again" in table.last.text
    assert not may_have_opened_a_turn(table.state, table.state.latest_act(1))
    (unit, words), *_ = abilities_that_would_do(table.state, table.state.latest_act(1))
    table.do(AddRule(unit=unit, rule=words))
    assert (words, table.state.last_call("move", 1).amber) == ("Teleport more than 9 from enemies", False)
    assert table.turn == (2, 0, "movement")


def test_a_short_move_out_of_turn_is_not_offered_a_teleport():
    table = match("w10", *(listed(f"Walker {n}", 0, (10 + 5 * n, 5)) for n in range(6)))
    table.move(t1=(10, 9))
    carry(table, 7, row(30, 44, count=2))
    offered = abilities_that_would_do(table.state, table.state.latest_act(7))
    assert offered and not any("Teleport" in words for _, words in offered)


def test_a_whole_phase_may_pass_while_the_table_is_out_of_view():
    table = match("w10", *(listed(f"Squad {n}", 0, *row(10 + 10 * n, 10, count=2)) for n in range(3)))
    places = [place for n in range(3) for place in row(10 + 10 * n, 15, count=2)]
    table.do(Sight(tracks=table.tracks(**{f"t{n + 1}": place for n, place in enumerate(places)}), gone=(8,)))
    assert left(table, 4) == 1
