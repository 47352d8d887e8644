"""Each of these rules decides something in a live game, and is cited for it."""

import pytest

from referee.game.commands import FinishUnit, GiveOrder, JumpTo, Ready
from tests.support.games import BLUE, at, block, cited, dice, strike

WOOD = block("wood", 8, 13, 14, 16)


def said(table, rule):
    return next(ruling.text for call in table.state.calls for ruling in call.rulings if ruling.rule == rule)


def test_li_ds_6_and_7_landing_badly(game):
    lost = game("li", special=("Deep Strike",), reserve=1)
    strike(lost, (3, 10), dice(6, arrow=180))
    assert said(lost, "LI-DS-6").endswith("the Detachment is destroyed")
    pushed = game("li", special=("Deep Strike",), reserve=1)
    strike(pushed, (30, 25), dice(4, arrow=90))
    assert 'shifts 1.01"' in said(pushed, "LI-DS-7")


def test_li_tr_3_tr_7_and_cc_2_passengers(game):
    table = game("li", reserve=2, special=("Deep Strike", "Save (3+)"), round=1, phase="deployment")
    thallax = table.unit("Thallax", 0, (5, 5), rules=("Cybernetica Cortex (Charge)", "Save (5+)"))
    rhino = table.unit("Rhino", 0, (20, 20), type="vehicle", rules=("Transport (2)",))
    table.act("embark", thallax, str(rhino))
    assert said(table, "LI-TR-3").startswith("1 embarked")
    table.do(JumpTo(round=1, phase="movement"))
    table.do(GiveOrder(unit=thallax, order="advance"))
    table.do(Ready())
    assert "lifted" in said(table, "LI-CC-2")
    table.act("transport_destroyed", rhino, dice(4))
    assert said(table, "LI-TR-7") == "Thallax save on 4+, and 0 take a Wound"


def test_li_sk_1_and_2_a_skimmer_crosses_an_enemy_and_may_not_stop_by_it(game):
    table = game("li", (30, 27.5), special=("Skimmer",), type="vehicle")
    table.move(t2=(30, 33))
    assert (table.last.text, cited(table.last)) == ('Moved 5.5" of 6" allowed', {"LI-C-4", "LI-SK-1"})
    table.move(t2=(30, 31.5))
    assert table.broken == {"LI-SK-2"}


@pytest.mark.parametrize(("special", "fate"), [(("Know No Fear",), "stays locked"), ((), "destroyed")])
def test_w7_nf_3_caught(game, special, fate):
    (table := game("w7", (10, 10), special=special)).act("caught", BLUE)
    assert fate in said(table, "W7-NF-3")


def test_w7_ct_3_a_character_of_another_chapter_costs_both_their_tactics(game):
    table = game("w7", (10, 10), (11.5, 10), special=("Chapter (Salamanders)",))
    table.act("join", table.unit("Captain", 0, (13, 10), rules=("Chapter (Raven Guard)",)), "2")
    table.act("tactics", BLUE)
    assert "neither" in said(table, "W7-CT-3")


def test_w7_mh_2_misplaced_into_a_wood_is_dangerous(game):
    table = game("w7", special=("Deep Strike",), reserve=1, terrain=[WOOD])
    strike(table, (2, 10), dice(6, 6, arrow=180), dice(2))
    assert "opponent" in said(table, "W7-MH-2")
    table.move(t2=(10, 14))
    assert table.act("dangerous_terrain", BLUE, dice(1)).text == "1 in dangerous terrain, and 1 wounded"


@pytest.mark.parametrize(
    ("special", "rule", "may"),
    [("Terminator", "OA-DA-1", "not move or charge"), ("Deep Strike", "OA-DA-2", "and charge")],
)
def test_oa_da_who_may_drop_and_charge(game, special, rule, may):
    strike(table := game("oa", special=(special,), reserve=1), (10, 10))
    assert may in said(table, rule)


def test_oa_dd_1_to_4_a_beacon_does_not_stop_a_disrupted_drop(game):
    table = game("oa", special=("Deep Strike",), enemy=("Techmarine",), reserve=2, round=1, phase="assets")
    table.act("place_drop_beacon", None, 4, at(30, 20).centre)
    table.do(JumpTo(round=1, phase="movement"))
    strike(table, (30, 21), dice(4, 4, arrow=90))
    assert 'scatters 8"' in said(table, "OA-DD-2")
    assert ["disrupted" in said(table, "OA-DD-1"), "once" in said(table, "OA-DD-4")] == [True, True]
    assert said(table, "OA-DD-3").startswith("The lead model is lost")


@pytest.mark.parametrize(("state", "against"), [("stunned", "Cool 7"), ("routed", "Leadership 9")])
def test_oa_st_1_checks(game, state, against):
    (table := game("oa", (10, 10), special=("Cool (7)", "Leadership (9)"))).act("check", BLUE, state, dice(4, 4))
    assert against in said(table, "OA-ST-1")


def test_w3_g_1_jump_troops_keep_coherency_like_infantry(game):
    table = game("w3", (10, 10), (12, 10), type="jump")
    table.move(t3=(16, 10))
    table.do(FinishUnit())
    assert table.broken == {"W3-G-1"}


@pytest.mark.parametrize(
    ("kind", "to", "rule"),
    [("jump", 14, "W3-JP-2"), ("cavalry", 14, "W3-CV-2"), ("bike", 18, "W3-BK-2"), ("jetbike", 14, "W3-JB-1")],
)
def test_w3_terrain_takes_a_model_on_a_one(game, kind, to, rule):
    table = game("w3", (11, 10), type=kind, move=8, terrain=[WOOD])
    table.move(t2=(11, to))
    table.act("move_losses", BLUE, dice(1))
    assert "1 lost" in said(table, rule)
