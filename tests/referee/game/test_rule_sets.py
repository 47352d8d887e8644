"""Each rule set in a live game. Red is unit 1 and track 1, at (30, 30); Blue is unit 2."""

from dataclasses import replace

import pytest

from referee.dashboard.view import view
from referee.game.commands import CancelArrival, FinishUnit, GiveOrder, JumpTo, NextPhase, Reread, Sight
from referee.game.queries import guidance
from tabletop.errors import BadInputError
from tabletop.shapes import in_inches
from tabletop.tracks import Track
from tests.support.games import BLUE, RED, at, block, cited, dice, strike


def reach(table):
    return round(in_inches(guidance.gait_of(table.state, BLUE)[1].reach), 2)


def test_players_take_whole_turns(game):
    table = game("w7", (10, 10))
    table.move(t1=(30, 34))
    assert (table.turn, table.last.text) == ((2, 1, "movement"), 'Moved 4" of 6" allowed')
    for _ in range(4):
        table.do(NextPhase())
    assert table.turn == (3, 0, "movement")


def test_a_charge_is_rolled_measured_and_checked_for_contact_and_then_it_piles_in(game):
    table = game("w7", (22, 30), (20, 30), phase="assault")
    table.act("charge", BLUE, dice(3, 5))
    table.move(t2=(28, 30), t3=(26, 30))
    assert table.broken == {"W7-C-6"}
    table.move(t2=(29, 30), t3=(27, 30))
    assert table.last.text == 'Charged 7" of 8" allowed'
    table.act("pile_in", BLUE)
    table.move(t3=(29, 28.9))
    assert (table.broken, table.last.text[:14]) == (set(), 'Piled in 2.28"')


def test_one_tap_grants_a_free_move(game):
    table = game("w10", (10, 10))
    table.move(t2=(50, 40))
    table.act("free_move", BLUE)
    assert not table.broken


@pytest.mark.parametrize(("z", "kind"), [(0, "charge"), (130, "advance")])
def test_w10_2_engagement_counts_height(game, z, kind):
    table = game("w10", (26, 30))
    table.do(Sight(tracks=(Track(2, replace(at(28.5, 30), z=z)),)))
    assert (table.broken, table.did(BLUE)) == (set(), [kind])


def test_w11_3_a_unit_spans_at_most_nine_inches(game):
    table = game("w11", *((x, 10) for x in (10, 12, 14, 16, 18)))
    table.move(t2=(9, 10), t6=(20, 10), t5=(17, 10))
    table.do(FinishUnit())
    assert table.broken == {"W11-3"}


def test_w10_1_a_deep_strike_needs_no_dice_and_is_its_move(game):
    table = game("w10", special=("Deep Strike",), reserve=2)
    strike(table, (30, 21))
    assert table.broken == {"W10-1"}
    table.move(t2=(30, 19))
    table.put((32, 19))
    assert (table.state.arriving, table.broken) == (None, set())
    table.move(t2=(30, 20.5))
    assert table.broken == {"W10-1"}, "tidying is held to the rules of arriving"
    table.move(t2=(30, 18))
    assert (table.state.arriving, table.broken) == (None, set())
    table.do(FinishUnit())
    table.move(t2=(30, 15), t3=(32, 16))
    assert table.broken == {"W10-30"}


@pytest.mark.parametrize(("x", "broken"), [(5.4, set()), (6, {"W11-7"})])
def test_w11_7_strategic_reserves_stand_wholly_by_an_edge(game, x, broken):
    table = game("w11", reserve=1)
    strike(table, (x, 20), way="strategic_reserves")
    assert table.broken == broken


@pytest.mark.parametrize(
    ("round", "place", "broken"), [(2, (0.5, 39), set()), (2, (0.5, 41), {"LI-OF-3"}), (1, (0.5, 9), {"LI-OF-2"})]
)
def test_li_of_1_to_3_outflank(game, round, place, broken):
    table = game("li", special=("Outflank",), reserve=1, round=round)
    with pytest.raises(BadInputError, match="LI-OF-1"):
        table.do(GiveOrder(unit=BLUE, order="charge"))
    strike(table, place, way="outflank")
    assert (table.broken, table.state.arriving is None) == (broken, not broken)


def test_li_sk_1_and_3_a_skimmer_crosses_impassable_terrain_and_dies_on_it(game):
    table = game("li", (10, 10), special=("Skimmer",), terrain=[block("impassable", 11, 0, 14, 20)])
    table.move(t2=(15.5, 10))
    assert (table.broken, table.last.offers) == (set(), ())
    table.move(t2=(13, 10))
    assert cited(table.act(*table.last.offers, BLUE)) == {"LI-SK-3"}


def test_li_cc_1_and_2_cortex_orders(game):
    with pytest.raises(BadInputError, match="LI-CC-1"):
        game("li", (10, 10), special=("Cybernetica Cortex (Advance, Charge)",)).do(GiveOrder(unit=BLUE, order="march"))
    table = game("li", special=("Cybernetica Cortex (Charge)", "Deep Strike"), reserve=1)
    table.do(GiveOrder(unit=BLUE, order="march"))
    assert table.state.order(BLUE, 2) == "march"


@pytest.mark.parametrize(
    ("special", "rule", "status"), [((), "LI-DA-1", ("falling_back",)), (("Dread Aura (3)",), "LI-DA-2", ())]
)
def test_dread_aura_changes_a_morale_check(game, special, rule, status):
    table = game("li", (25, 30), special=special, enemy=("Dread Aura (8)",))
    assert rule in cited(table.act("morale_check", BLUE, 3, dice(3)))
    assert table.state.squads[1].status == status


def test_li_ar_1_and_2_armoured_ignores_light_ap_and_rolls_again(game):
    call = game("li", (10, 10), special=("Armoured", "Save (4+)")).act(
        "saves", BLUE, 3, True, dice(4, 1, 2), dice(6, 3)
    )
    assert (cited(call) >= {"LI-AR-1", "LI-AR-2"}, call.text[-12:]) == (True, "2 of 3 saved")


def test_li_inv_1_ap_leaves_an_invulnerable_save_alone(game):
    call = game("li", (10, 10), special=("Invulnerable Save (5+)",)).act("saves", BLUE, 2, 3, 4, dice(5, 4))
    assert ("LI-INV-1" in cited(call), call.text[-12:]) == (True, "1 of 2 saved")


def test_w7_ds_3_the_drawn_formation_is_legal_and_ds_5_forbids_a_charge(game):
    table = game("w7", special=("Deep Strike",), reserve=9)
    strike(table, (10, 10), dice(2, 3, arrow=0))
    table.move(t2=(15.2, 10))
    formation = view(table.state)["arrival"]["formation"]
    table.put(*((in_inches(each["x"]), in_inches(each["y"])) for each in formation))
    assert (len(formation), table.state.arriving, table.broken) == (8, None, set())
    table.act("charge", BLUE, dice(6, 6))
    assert (table.last.text[:21], cited(table.last)) == ("That would be a fault", {"W7-DS-5"})


@pytest.mark.parametrize(("face", "rule", "status"), [(1, "W7-MH-1", "casualty"), (4, "W7-MH-3", "reserve")])
def test_mishaps(game, face, rule, status):
    table = game("w7", special=("Deep Strike",), reserve=2)
    strike(table, (3, 10), dice(2, 3, arrow=180), dice(face))
    assert (rule in cited(table.last), len(table.state.models_of(BLUE, status)), table.state.arriving) == (
        True,
        2,
        None,
    )
    if status == "reserve":
        assert cited(table.act("reserve_roll", BLUE)) == {"W7-C-2"}


def test_w7_mh_2_the_opponent_puts_a_misplaced_unit_down_with_no_scatter(game):
    table = game("w7", special=("Deep Strike",), reserve=1)
    strike(table, (3, 10), dice(2, 3, arrow=180), dice(2))
    assert "the opponent puts" in view(table.state)["awaited"]
    with pytest.raises(BadInputError):
        table.do(CancelArrival())
    table.move(t2=(55, 5))
    assert (table.state.arriving, table.state.procedure, len(table.state.models_of(BLUE))) == (None, None, 1)


def test_w7_sp_1_to_3_slow_and_purposeful(game):
    table = game("w7", (20, 30), special=("Slow and Purposeful",))
    table.move(t2=(20, 19))
    assert table.last.text == 'Moved 11", 5" over the 6" allowed'
    table.do(Reread(act=table.state.latest_act(BLUE).id, kind="move_and_run"))
    assert table.broken == {"W7-SP-1"}
    table.move(t2=(20, 30))
    assert "W7-SP-2" in cited(table.act("firing", BLUE))
    table.move(t2=(29, 30))
    assert (table.broken, "W7-SP-3" in cited(table.last)) == (set(), True)


def test_w7_nf_1_to_3_know_no_fear(game):
    table = game("w7", (20, 30), special=("And They Shall Know No Fear",))
    table.act("fall_back", BLUE, dice(2, 2))
    assert cited(table.act("regroup", BLUE)) == {"W7-NF-1", "W7-NF-2"}
    assert "survives" in table.act("caught", BLUE).text
    table = game("w7", (20, 30))
    table.act("fall_back", BLUE, dice(2, 2))
    table.move(t2=(20, 26))
    table.act("regroup", BLUE, 8, dice(4, 4))
    assert reach(table) == 3


def test_w7_c_7_difficult_terrain_is_rolled_for_on_request(game):
    table = game("w7", (10, 10), terrain=[block("wood", 11, 0, 20, 20)], move=None)
    table.move(t2=(15, 10))
    assert (table.broken, table.last.offers) == (set(), ("difficult_terrain",))
    table.act("difficult_terrain", BLUE, dice(2, 4))
    assert table.last.text == 'Moved 5", 1" over the 4" allowed'


@pytest.mark.parametrize(
    ("kind", "move", "charge", "rules"),
    [
        ("jump", 12, 6, ["W3-JP-1", "W3-JP-3", "W3-JP-4", "W3-JP-5"]),
        ("cavalry", 6, 12, ["W3-CV-1", "W3-CV-3", "W3-CV-4", "W3-CV-5"]),
        ("bike", 12, 6, ["W3-BK-1", "W3-BK-3", "W3-BK-4", "W3-BK-5"]),
    ],
)
def test_third_edition_troops(game, kind, move, charge, rules):
    table = game("w3", (5, 10), type=kind, move=None)
    table.move(t2=(5.5 + move, 10))
    assert table.broken == {rules[0]}
    table.move(t2=(5 + move, 10))
    said = [cited(table.act(question, BLUE)) for question in ("firing", "saving")]
    table.act("charge", BLUE)
    assert (said, reach(table)) == ([{rules[1]}, {rules[2]}], charge)
    assert (cited(table.act("fall_back", BLUE, dice(1, 2, 6))), reach(table)) == ({rules[3]}, 9)


def test_w3_cv_3_and_4_depend_on_whether_it_moved(game):
    table = game("w3", (5, 10), type="cavalry")
    assert "may fire everything" in table.act("firing", BLUE).text
    table.move(t2=(8, 10))
    table.do(JumpTo(round=2, side=1, phase="shooting"))
    assert "gets no cover" in table.act("saving", BLUE).text


def test_w3_jb_1_and_ab_1(game):
    table = game("w3", (10, 10), type="jetbike", special=("Attack Bike",), terrain=[block("wood", 8, 8, 12, 12)])
    table.move(t2=(15, 10))
    assert table.act("move_losses", BLUE, dice(1)).text.endswith("1 lost, with no save")
    assert "W3-AB-1" in cited(table.act("firing", BLUE))


@pytest.mark.parametrize(("special", "broken"), [("Deep Strike", set()), ("Cataphractii", {"OA-DA-2"})])
def test_oa_da_1_and_2_only_a_native_deep_striker_charges_on_landing(game, special, broken):
    table = game("oa", special=(special, "Initiative (4)"), reserve=1, round=1)
    strike(table, (25, 30))
    table.move(t2=(29, 30))
    assert (table.did(BLUE), table.broken) == (["deep_strike", "charge"], broken)
    assert reach(table) == 3 + 6


def test_oa_as_3_and_dd_4_a_web_and_an_officer_give_one_scatter(game):
    table = game("oa", special=("Deep Strike",), enemy=("Magos",), reserve=1)
    table.act("place_augury_web", None, True, 2, at(22, 25).centre)
    strike(table, (22, 30), dice(1, 2, arrow=180))
    assert (table.state.procedure, table.landing.lead.centre) == (None, pytest.approx(at(19, 30).centre))


def test_oa_pf_1_walking_on_from_the_attackers_edge(game):
    table = game("oa", reserve=1)
    strike(table, (20, 46), way="walk_on")
    assert table.broken == {"OA-PF-1"}
    table.move(t2=(20, 5))
    assert table.state.arriving is None


@pytest.mark.parametrize(
    ("kind", "rule", "left"), [("wood", "OA-OB-5", "crater"), ("fortification", "OA-OB-6", "fortification")]
)
def test_oa_ob_1_to_6_a_direct_hit_pins_and_craters(game, kind, rule, left):
    table = game("oa", (10, 10), terrain=[block(kind, 31, 28, 36, 33)])
    for x in (30, 10, 50):
        table.act("place_objective", None, at(x, 32).centre)
    table.do(JumpTo(round=1, phase="barrage"))
    assert "Red holds objective 1" in table.act("count_objectives").text
    call = table.act("orbital_strike", None, at(32, 30).centre, dice(5), 7, dice(4, 4))
    assert cited(call) == {"OA-OB-1", "OA-OB-2", "OA-OB-3", "OA-OB-4", rule}
    assert (
        call.text.startswith("Strike 1 of 2."),
        [piece.kind for piece in table.state.landscape],
        table.state.sheet(RED).status,
    ) == (
        True,
        [left],
        ("pinned",),
    )
    assert "OA-OJ-1" in cited(table.act("count_objectives"))


def test_oa_st_1_panic_is_a_leadership_check(game):
    table = game("oa", (10, 10), special=("Leadership (7)", "Cool (9)"))
    table.act("check", BLUE, "stunned", dice(4, 4))
    table.act("check", BLUE, "panic", dice(4, 4))
    assert table.state.sheet(BLUE).status == ("routed",)
