"""Models that are not in play are often stood along the table's edge, or on their transport."""

import pytest

from referee.dashboard.view import view
from referee.follow.tracker import Beam
from referee.game.commands import FieldArmies, JumpTo, Sight
from referee.game.events import BeamKept, after
from tabletop.shapes import Base, in_inches
from tests.referee.game.test_fallible_camera import BYSTANDERS
from tests.referee.game.test_following import carry, row
from tests.referee.game.test_real_armies import listed
from tests.support.games import Table

HULL = Base(115, 75, hull=True)
RHINO = listed("Rhino", 0, (10, 10, HULL), kind="vehicle", move=12, rules=("Transport (12)",))
DROP = listed("Drop", 0, waiting=3, rules=("Deep Strike",))
ON_THE_EDGE, MID_TABLE, BY_THE_RHINO = row(31, 1, count=3), [(20, 20), (21.02, 20), (20.5, 20.9)], row(8.5, 13, count=3)


def game(rules, *units, loose=(), round=2):
    """Tracks 1 and 2 are unit 1, which stands by. The loose bases come last."""
    table, units = Table(rules=rules), (BYSTANDERS, *units, listed("Enemy", 1, (30, 40)))
    places = (place for unit in units for place in unit.standing)
    table.put(*((in_inches(place.x), in_inches(place.y), place.base) for place in places), *loose)
    table.do(FieldArmies(units=units))
    table.do(JumpTo(round=round, side=0, phase="movement"))
    return table


def play_on(table):
    carry(table, 1, row(50, 9, count=2))
    assert not any(call.is_fault for call in table.state.calls)


@pytest.mark.parametrize("rules", ["w10", "li", "w7"])
@pytest.mark.parametrize("at_a_time", [1, 3])
def test_reserves_that_have_stood_on_the_edge_all_along_arrive(rules, at_a_time):
    table = game(rules, DROP, loose=ON_THE_EDGE)
    for first in range(0, 3, at_a_time):
        carry(table, 4 + first, MID_TABLE[first : first + at_a_time])
    play_on(table)
    assert table.did(2) == ["deep_strike"]


@pytest.mark.parametrize(
    ("places", "is_asked"),
    [(ON_THE_EDGE, False), (ON_THE_EDGE[:1], False), ([(10, 10)], False), (MID_TABLE, True), (MID_TABLE[:1], True)],
    ids=["on the edge", "one on the edge", "on a roof", "in the open", "one in the open"],
)
def test_nobody_is_asked_whose_parked_models_are(places, is_asked):
    table = game("w10", RHINO, listed("Drop", 0, waiting=len(places), rules=("Deep Strike",)), loose=places)
    assert bool(view(table.state)["unclaimed"]) == is_asked


def test_nobody_is_asked_whose_models_are_that_are_set_out_during_play():
    table = game("w10", DROP, round=1)
    table.put(*ON_THE_EDGE)
    play_on(table)
    assert view(table.state)["unclaimed"] == []


def test_reserves_that_are_shoved_along_the_edge_do_not():
    table = game("w10", DROP, loose=ON_THE_EDGE)
    carry(table, 4, row(35, 1, count=3))
    assert (table.did(2), table.state.calls) == ([], ())


def test_reserves_that_are_put_down_too_near_the_enemy_and_then_put_right_along_the_edge_have_arrived():
    table = game("w10", DROP, listed("Pickets", 1, (25, 7)))
    first, *_ = table.put(*ON_THE_EDGE)
    table.state = after(table.state, [BeamKept(Beam())])  # as after a resume, there is no rival reading to fall back on
    carry(table, first, row(34, 1, count=3))
    play_on(table)
    assert table.did(2) == ["deep_strike"]


@pytest.mark.parametrize("round", [1, 2])
def test_reserves_may_be_set_out_on_the_edge_during_play(round):
    table = game("w10", DROP, round=round)
    table.put(*ON_THE_EDGE)
    play_on(table)
    table.do(JumpTo(round=3, side=0, phase="movement"))
    carry(table, 4, MID_TABLE)
    assert (table.did(2)[-1], table.state.faults) == ("deep_strike", [])


@pytest.mark.parametrize(("y", "broken"), [(20, False), (33, True)])
def test_reserves_that_were_taken_to_be_deployed_on_the_edge_are_ruled_on_as_they_arrive(y, broken):
    table = game("w10", listed("Drop", 0, *ON_THE_EDGE, rules=("Deep Strike",)))
    carry(table, 3, row(29, y, count=3))
    assert (table.did(2), bool(table.state.faults)) == (["deep_strike"], broken)


def test_a_unit_on_the_edge_that_only_moves_too_far_is_at_fault():
    table = game("w10", listed("Squad", 0, *ON_THE_EDGE))
    carry(table, 3, row(31, 15, count=3))
    assert (table.did(2), len(table.state.faults)) == (["advance"], 1)


@pytest.mark.parametrize("parked", [ON_THE_EDGE, row(55, 47, count=3)], ids=["on the edge", "in a corner"])
def test_passengers_wait_by_the_edge_and_get_out_again(parked):
    table = game("w10", RHINO, listed("Squad", 0, *BY_THE_RHINO))
    carry(table, 4, parked)
    play_on(table)
    assert table.state.sheet(3).posting.carrier == 2
    table.do(JumpTo(round=3, side=0, phase="movement"))
    carry(table, 4, BY_THE_RHINO)
    assert (table.did(3), table.state.faults) == (["disembark"], [])


def test_one_passenger_rides_on_the_roof():
    table = game("w10", RHINO, listed("Squad", 0, *BY_THE_RHINO))
    table.do(Sight(tracks=table.tracks(t4=(10, 10)), gone=(5, 6)))
    table.move(t3=(10, 18, HULL), t4=(10, 18))
    play_on(table)
    table.do(JumpTo(round=3, side=0, phase="movement"))
    table.move(t4=(8.5, 21), t98=(10, 21), t99=(11.5, 21))
    assert (table.did(3), len(table.state.seen_of(3)), table.state.faults) == (["disembark"], 3, [])


def test_a_large_unit_is_parked_as_readily_as_a_small_one():
    places = [*row(7, 13, count=5), *row(7, 14.5, count=5)]
    table = game("w10", RHINO, listed("Squad", 0, *places))
    carry(table, 4, row(31, 1, count=10))
    play_on(table)
    assert table.state.sheet(3).posting.carrier == 2


@pytest.mark.parametrize("lost", [2, 5])
def test_the_dead_are_stood_along_the_edge(lost):
    table = game("w10", listed("Reds", 1, *row(20, 25, count=5)))
    play_on(table)
    carry(table, 3, row(25, 47, count=lost))
    assert (len(table.state.models_of(2)), table.turn[:2], table.state.faults) == (5 - lost, (2, 0), [])


def test_a_unit_that_walks_to_the_edge_and_leaves_one_behind_is_at_fault():
    table = game("w10", listed("Squad", 0, *row(20, 8, count=3)))
    carry(table, 3, row(20, 2.2, count=2))
    carry(table, 1, row(50, 9, count=2))
    assert (len(table.state.models_of(2)), [fault.unit for fault in table.state.faults]) == (3, [2])


def test_a_unit_that_was_taken_for_dead_on_the_edge_is_alive_when_it_is_carried_back():
    table = game("w10", listed("Reds", 1, *row(20, 25, count=3)))
    play_on(table)
    carry(table, 3, row(25, 47, count=3))
    assert table.state.models_of(2) == []
    table.do(JumpTo(round=2, side=1, phase="movement"))
    carry(table, 3, row(20, 30, count=3))
    assert (len(table.state.models_of(2)), table.state.faults) == (3, [])


def test_a_unit_that_really_arrives_on_the_edge_then_makes_an_ordinary_move():
    table = game("w10", listed("Drop", 0, waiting=5, rules=("Deep Strike",)))
    table.put(*row(31, 1, count=5))
    play_on(table)
    table.do(Sight(tracks=table.tracks(t3=(30, 35))))
    carry(table, 4, row(31, 7, count=5))
    assert table.did(2)[-1] == "normal"


def test_an_arrival_from_the_edge_never_shares_its_id_with_the_move_that_it_may_be():
    table = game("w10", listed("Drop", 0, *ON_THE_EDGE, rules=("Deep Strike",)))
    carry(table, 3, row(31, 15, count=3))
    acts = [account.latest_act(2) for account in table.state.beam.accounts if account.latest_act(2)]
    arrivals, moves = ({act.id for act in acts if bool(act.arrival) == is_one} for is_one in (True, False))
    assert arrivals and moves and arrivals.isdisjoint(moves)


def test_no_reading_has_part_of_a_unit_die_for_reaching_the_edge_as_it_moves():
    column = [(20, 4 + 1.2 * n) for n in range(6)]
    table = game("w10", listed("Reds", 1, *column))
    play_on(table)
    carry(table, 3, [(x + 2, y - 3.3) for x, y in column])
    assert {len(account.models_of(2)) for account in table.state.beam.accounts} == {6}
