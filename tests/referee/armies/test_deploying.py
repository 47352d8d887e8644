"""Units are learnt as they are put down, with no taps where the table settles which is which."""

import pytest

from referee.dashboard.view import view
from referee.game.commands import Assign, JumpTo, Muster, NextPhase, Sight, Undo
from referee.game.deployment.choices import likely_units
from referee.game.deployment.learning import loose_groups
from referee.game.profiles import Listed
from tabletop.shapes import Base
from tabletop.tracks import Track
from tests.support.games import Table, at


def mustered(blue, red=(("Raiders", 7, "50"),), zones=True):
    table = Table(rules="w11")
    table.put()
    for side, army in enumerate((blue, red)):
        listed = [Listed(name=name, models=n, base=base, move_inches=6, rules=rules) for name, n, base, *rules in army]
        table.do(Muster(side=side, units=listed))
    if zones:
        table.act("set_zones", None, "long_edges", 12)
    return table


def put(table, x, *bases, y=5):
    table.put(*((x + 1.8 * (n % 5), y + 1.8 * (n // 5), Base.parse(base)) for n, base in enumerate(bases)))


def down(table):
    return [len(table.state.models_of(unit)) for unit in (*table.state.units, None)]


def test_a_base_that_is_read_a_little_out_does_not_split_its_unit():
    put(table := mustered([("Guard", 5, "32"), ("Hero", 1, "40")]), 5, "32", "28", "32", "32", "28")
    assert down(table) == [5, 0, 0, 0]


def test_a_unit_is_not_the_start_of_a_larger_one_once_the_next_is_put_down():
    put(table := mustered([("Few", 5, "32"), ("Many", 10, "32"), ("Tank", 1, "hull:115x75")]), 5, *["32"] * 5)
    assert down(table) == [0, 0, 0, 0, 5]
    put(table, 25, "hull:130x85")
    assert down(table) == [5, 0, 1, 0, 0]
    put(table, 40, *["32"] * 4)
    table.do(NextPhase())
    assert down(table)[1] == 0, "four of ten are not enough to tell"


def test_a_larger_unit_that_is_put_down_in_two_handfuls_is_one_unit():
    put(table := mustered([("Few", 5, "32"), ("Many", 10, "32")]), 5, *["32"] * 5)
    put(table, 5, *["32"] * 5, y=6.8)
    assert down(table) == [0, 10, 0, 0]


def test_the_last_unit_is_learnt_as_the_game_begins():
    put(table := mustered([("Few", 5, "32"), ("Many", 10, "32")]), 5, *["32"] * 5)
    table.do(NextPhase())
    assert down(table) == [5, 0, 0, 0]


@pytest.mark.parametrize("hero", ["40", "28"])
def test_a_leader_that_is_put_down_with_its_unit_is_told_by_its_base(hero):
    put(table := mustered([("Guard", 5, "32"), ("Hero", 1, hero)]), 5, *["32"] * 5, hero)
    put(table, 5, *["50"] * 7, y=40)
    assert down(table) == [5, 1, 7, 0]


GUARD, HERO = ("Guard", 5, "32"), ("Hero", 1, "32", "Leader")


@pytest.mark.parametrize(
    ("blue", "bases", "learnt"),
    [
        ([GUARD, HERO], 6, [5, 1]),
        ([GUARD, HERO, ("Medic", 1, "32", "Support")], 7, [5, 1, 1]),
        ([GUARD, HERO, ("Many", 10, "32")], 6, [5, 1, 0]),
        ([GUARD, HERO, ("Priest", 1, "32", "Leader", "May lead (Zealots)")], 6, [5, 1, 0]),
        ([GUARD, HERO, ("Priest", 1, "32", "Leader")], 6, [0, 0, 0]),
        ([GUARD, HERO, ("Six", 6, "32")], 6, [0, 0, 6]),
    ],
)
def test_a_leader_on_its_units_base_is_told_by_the_count(blue, bases, learnt):
    put(table := mustered(blue), 5, *["32"] * bases)
    put(table, 5, *["50"] * 7, y=40)
    assert down(table)[: len(blue)] == learnt


def test_the_leader_is_the_model_that_is_painted_unlike_the_rest():
    table = mustered([GUARD, HERO])
    paints = [(200, 30, 30) if n == 2 else (30 + n, 30, 200) for n in range(6)]
    table.do(Sight(tracks=tuple(Track(n + 1, at(5 + 1.5 * n, 5, Base(32, 32)), p) for n, p in enumerate(paints))))
    assert [model.track.id for model in table.state.models_of(2)] == [3]
    assert "If that is wrong" in table.last.text
    table.do(Assign(models=(table.model(5).id,), unit=2))
    assert ([model.track.id for model in table.state.models_of(2)], down(table)[0]) == ([5], 5)


def test_a_character_that_is_put_down_later_is_the_one_that_may_lead_its_neighbours():
    put(table := mustered([GUARD, ("Priest", 1, "32", "Leader (Zealots)"), HERO]), 5, *["32"] * 5)
    put(table, 5, "32", y=7)
    assert down(table)[:3] == [5, 0, 1]


def test_with_no_zones_a_unit_beside_its_own_army_is_not_the_enemys():
    table = mustered([("Hero", 1, "60"), ("Guard", 5, "32")], [("Raiders", 5, "32")], zones=False)
    put(table, 5, "60")
    put(table, 10, *["32"] * 5)
    assert down(table) == [1, 5, 0, 0]


def test_it_offers_the_few_likely_units_and_tells_namesakes_apart():
    blue = [("Boyz", 10, "32"), ("Boyz", 10, "32"), ("Boyz", 20, "32"), ("Nobz", 10, "32"), ("Boss", 1, "50")]
    put(table := mustered(blue, [("Boyz", 10, "32")]), 5, *["32"] * 10)
    (group,) = loose_groups(table.state)
    offered = likely_units(table.state, group)
    assert sorted(offered[:2]) == [(1, "Blue's Boyz (10 models)"), (4, "Blue's Nobz")]
    assert offered[2] == (3, "Blue's Boyz (20 models)")


def test_it_goes_on_asking_whose_bases_are_once_the_game_has_begun():
    put(table := mustered([("Guard", 5, "32"), ("Watch", 5, "32"), ("Tank", 1, "hull:115x75")]), 5, *["32"] * 5)
    put(table, 30, "60")
    table.do(NextPhase())
    put(table, 40, "25", y=20)
    shown = view(table.state)
    assert [len(group) for group in shown["unclaimed"]] == [5], "the strays fit no unit"
    assert {words for _, words in shown["claimants"]} == {"Blue's Guard", "Blue's Watch"}
    table.do(Assign(models=shown["unclaimed"][0], unit=2))
    assert (view(table.state)["unclaimed"], down(table)[1], table.did(2)) == ([], 5, [])


def test_the_attacker_of_an_orbital_assault_is_not_asked_to_deploy():
    (table := Table(rules="oa", guided=False)).put()
    table.do(Muster(side=0, units=[Listed(name="Assault", models=5, base="32")]))
    table.do(JumpTo(round=1, phase="deployment"))
    assert "the Defender deploys" in view(table.state)["awaited"]


@pytest.mark.parametrize("how", ["the card", "undo"])
def test_players_who_started_round_1_too_soon_go_on_deploying(how):
    table = mustered([("Guard", 5, "32")], [("Raiders", 3, "50"), ("Boyz", 4, "25")])
    put(table, 5, *["32"] * 5)
    table.do(NextPhase())
    table.put(*((5 + 2.5 * n, 42, Base.parse("50")) for n in range(3)))
    (card,) = (each for each in view(table.state)["rulings"] if each["open"])
    (back,) = (each["command"] for each in card["answers"] if each["label"] == "We are still deploying")
    table.do(JumpTo(**back) if how == "the card" else Undo(agreed=True))
    put(table, 30, *["25"] * 4, y=42)
    table.do(NextPhase())
    assert down(table) == [5, 3, 4, 0]
    assert (table.state.faults, table.state.acts, table.state.turn.first) == ([], {}, None)
