"""What a unit could charge, and what could charge it. Bases are 1" across, and every Move is 6"."""

import pytest

from referee.dashboard.prospects import prospects
from referee.game.commands import GiveOrder, JumpTo, Ready
from tabletop.shapes import in_inches
from tests.support.games import Table, block


def facing(rules, gap, *terrain):
    table = Table(*terrain, rules=rules)
    table.unit("Ours", 0, (20, 10))
    table.unit("Theirs", 1, (20, 11 + gap))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    return table


def needs(table, unit=1):
    return [(each["from_here"], each["after_moving"]) for each in prospects(table.state, unit)["charges"]]


@pytest.mark.parametrize(
    ("rules", "gap", "charge", "threat"),
    [
        ("w10", 9.1, ("9+ (28%)", "3+ (97%)"), (14, 18)),
        ("w10", 12.5, (None, "6+ (72%)"), (14, 18)),
        ("w11", 8.1, ("9+ (28%)", "3+ (97%)"), (13, 18)),
        ("w7", 7.05, ("8+ (42%)", "in reach"), (13, 18)),
        ("oa", 6.5, ("3+ (89%)", "in reach"), (15, 16)),
        ("w3", 7, (None, "in reach"), (12, 12)),
        ("li", 11.5, ("in reach", None), (12, 12)),
    ],
)
def test_the_roll_and_the_threat_in_each_game(rules, gap, charge, threat):
    table = facing(rules, gap)
    assert needs(table) == [charge]
    (shown,) = prospects(table.state, 1)["threats"]
    assert (in_inches(shown["even_odds"]), in_inches(shown["at_most"])) == pytest.approx(threat)


def test_the_way_goes_round_terrain_and_an_enemy_out_of_range_is_left_out():
    assert needs(facing("w10", 6.5)) == [("6+ (72%)", "in reach")]
    assert needs(facing("w10", 6.5, block("impassable", 16, 13, 24, 14))) == [("10+ (17%)", "4+ (92%)")]
    far = prospects(facing("w10", 18.5).state, 1)
    assert (far["charges"], far["threats"]) == ([], []) and far["farthest_threat"]


def test_what_it_has_done_counts_until_its_next_turn():
    table = facing("w10", 14.5)
    table.move(t1=(20, 15))
    assert needs(table) == [("9+ (28%)", None)]
    table.move(t1=(20, 19))
    assert (table.did(1), needs(table)) == (["advance"], [])
    table.move(t2=(23, 25.5))
    assert needs(table) == [("6+ (72%)", "in reach")]


def test_a_hidden_order_changes_nothing_until_it_is_revealed():
    table = facing("li", 10)
    table.do(JumpTo(round=2, phase="orders"))
    unordered = [prospects(table.state, unit) for unit in (1, 2)]
    table.do(GiveOrder(unit=1, order="first_fire", by=0))
    assert [prospects(table.state, unit) for unit in (1, 2)] == unordered
    table.do(Ready())
    assert needs(table) == [] != needs(table, 2)
