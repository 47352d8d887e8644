"""Hands are often over the table from one act to the next, and the camera then sees both as one change."""

import pytest

from referee.game.commands import FinishUnit, JumpTo, Sight
from tests.referee.game.test_fallible_camera import BYSTANDERS
from tests.referee.game.test_following import row
from tests.referee.game.test_real_armies import listed, match

RHINO = listed("Rhino", 0, (10, 10), kind="vehicle", move=12, rules=("Transport (12)",))


def at_once(table, gone=(), **places):
    table.do(Sight(tracks=table.tracks(**places), gone=gone))
    faults = table.state.faults
    table.do(FinishUnit())
    return [fault.text for fault in (*faults, *table.state.faults)]


@pytest.mark.parametrize("out_at", [12, 22], ids=["before it drives off", "after it has driven"])
def test_passengers_get_out_as_their_transport_moves(out_at):
    table = match("w10", RHINO, listed("Squad", 0, waiting=2, aboard=0), BYSTANDERS)
    assert at_once(table, t1=(10, 20), t98=(9, out_at - 0.5), t99=(11, out_at - 0.5)) == []
    assert (table.did(1), table.did(2)) == (["normal"], ["disembark"])


def test_passengers_who_were_never_by_their_transport_are_still_at_fault():
    table = match("w10", RHINO, listed("Squad", 0, waiting=2, aboard=0), BYSTANDERS)
    assert at_once(table, t1=(10, 20), t98=(24, 20), t99=(25.5, 20))


def test_a_unit_gets_in_as_its_transport_drives_off():
    table = match("w10", RHINO, listed("Squad", 0, *row(9, 12, count=2)), BYSTANDERS)
    assert at_once(table, gone=(2, 3), t1=(21, 10)) == []
    assert table.state.sheet(2).posting.carrier == 1


def test_a_unit_charges_and_the_enemy_intervenes():
    reds, heroes = listed("Reds", 1, (10, 16)), listed("Heroes", 1, (6, 13))
    table = match("w10", listed("Blues", 0, (10, 12.5), (10, 11)), reds, heroes)
    table.do(JumpTo(round=2, side=0, phase="charge"))
    assert at_once(table, t1=(10, 14.95), t2=(10, 13.5), t4=(9, 13.1)) == []
    assert (table.did(1), table.did(3)) == (["charge"], ["heroic_intervention"])


def test_two_enemies_in_turn_take_the_same_ground():
    table = match("li", listed("Blues", 0, (10, 10)), listed("Reds", 1, (10, 14)))
    assert at_once(table, t1=(10, 15), t2=(10, 19.5)) == []


@pytest.mark.parametrize(("enemy_was_at", "is_at_fault"), [(31, False), (29, True)])
def test_a_unit_arrives_and_the_enemy_closes_in(enemy_was_at, is_at_fault):
    drop, reds = listed("Drop", 0, waiting=2, rules=("Deep Strike",)), listed("Reds", 1, (20, enemy_was_at))
    table = match("w10", drop, reds, BYSTANDERS)
    assert bool(at_once(table, t1=(20, 26), t98=(20, 20.5), t99=(21.5, 20.5))) == is_at_fault
