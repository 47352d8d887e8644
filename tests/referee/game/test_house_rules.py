"""Each setting changes what happens in a live game."""

import math
import random
import re

import pytest
import shapely

from referee.follow.arriving.placing import board_before
from referee.game import move_calls
from referee.game.commands import FinishUnit, GiveOrder, JumpTo, NextPhase, SetRules, Sight, SwitchRule
from referee.game.draft import Draft
from referee.game.queries import guidance
from referee.rules.core.house import HouseRules
from referee.rules.core.scene import Scene
from referee.rules.system import SCORES
from referee.session.setup.house import parse_house_rules
from tabletop.shapes import in_inches, inches
from tabletop.tracks import Track
from tests.support.games import BLUE, INCH, at, block, dice, strike


def housed(table, section, **settings):
    table.do(SetRules(house=HouseRules.model_validate({section: settings})))
    return table


@pytest.mark.parametrize(("chain", "broken"), [(False, {"LI-DS-8"}), (True, set())])
def test_others_may_chain(game, chain, broken):
    table = housed(game("li", special=("Deep Strike",), reserve=3), "li", others_may_chain=chain)
    strike(table, (10, 10), dice(1, arrow=0, hit=True))
    table.put((12.5, 10), (15, 10))
    assert table.broken == broken


@pytest.mark.parametrize(("clearance", "x"), [(0, 13), (1, 12)])
def test_shift_clears_objectives_by(game, clearance, x):
    table = housed(game("li", special=("Deep Strike",), reserve=1), "li", shift_clears_objectives_by=clearance)
    table.act("place_objective", None, at(13.5, 10).centre)
    strike(table, (10, 10), dice(3, arrow=0))
    assert table.landing.lead.x == pytest.approx(inches(x), abs=0.1)


@pytest.mark.parametrize("skip", [False, True])
def test_rings_skip_blocked_places(game, skip):
    table = housed(game("w7", special=("Deep Strike",), reserve=8), "w7", rings_skip_blocked_places=skip)
    strike(table, (0.8, 10), dice(1, 1, arrow=0, hit=True))
    if not skip:
        assert table.state.procedure.question.text == "Mishap"
        return
    table.put(*((in_inches(each.x), in_inches(each.y)) for each in table.landing.formation))
    assert (table.state.arriving, table.broken) == (None, set())


@pytest.mark.parametrize(("round_up", "broken"), [(False, {"OA-C-7"}), (True, set())])
def test_round_up(game, round_up, broken):
    strike(table := housed(game("oa", special=("Deep Strike",), reserve=1), "oa", round_up=round_up), (30, 28.7))
    assert table.broken == broken


@pytest.mark.parametrize(("every", "broken"), [(False, {"OA-C-6"}), (True, set())])
def test_every_attacker_may_drop(game, every, broken):
    strike(table := housed(game("oa", reserve=1), "oa", every_attacker_may_drop=every), (10, 10))
    assert table.broken == broken


@pytest.mark.parametrize(("all_lost", "lost"), [(False, 1), (True, 3)])
def test_lost_lead_loses_all(game, all_lost, lost):
    table = game("oa", special=("Deep Strike",), enemy=("Magos",), reserve=3)
    strike(housed(table, "oa", lost_lead_loses_all=all_lost), (30, 21), dice(4, 4, arrow=90))
    assert len(table.state.models_of(BLUE, "casualty")) == lost


def test_sudden_death(game):
    table = housed(game("oa", reserve=1), "oa", sudden_death=True, secondaries_count=False)
    table.do(JumpTo(round=2, side=1, phase="assault"))
    table.do(NextPhase())
    assert (table.state.phase, [table.state.facts[fact] for fact in SCORES]) == ("over", [0, 3])


@pytest.mark.parametrize(("cross", "broken"), [(True, set()), (False, {"W3-JP-1"})])
def test_fliers_cross_impassable(game, cross, broken):
    table = game("w3", (10, 10), type="jump", terrain=[block("impassable", 2, 12, 18, 13)])
    housed(table, "w3", fliers_cross_impassable=cross).move(t2=(10, 15))
    assert table.broken == broken


def test_dice_counts(game):
    table = housed(game("w7", (10, 10)), "w7", run_dice=2, fall_back_dice=1)
    assert table.act("run", BLUE, dice(3, 4)).text.endswith('7"')
    assert table.act("fall_back", BLUE, dice(3)).text.endswith('3"')


def test_a_rule_that_is_switched_off_raises_no_fault_and_its_open_ones_clear(game):
    table = game("w10", (10, 10), (12, 10))
    table.move(t3=(17, 10))
    table.do(FinishUnit())
    assert table.broken == {"W10-3"}
    table.do(SwitchRule(rule=" w10-3", on=False))
    assert table.broken == set()
    table.move(t3=(25, 10))
    assert table.broken == {"GEN-2", "W10-12"}
    table.do(SwitchRule(rule="W10-3", on=True))
    assert table.state.house == HouseRules()


def test_a_fault_is_open_again_when_its_rule_is_switched_back_on(game):
    (table := game("w10", (10, 10))).move(t2=(10, 25))
    table.do(FinishUnit())
    table.do(SwitchRule(rule="W10-12", on=False))
    assert table.broken == set()
    table.do(SwitchRule(rule="W10-12", on=True))
    assert table.broken == {"W10-12"}


@pytest.mark.parametrize(
    ("rules", "answers", "hit"), [("li", [dice(3, arrow=0)], "1 covered"), ("w7", [4, dice(3, 4, arrow=0)], "1 hit")]
)
def test_a_blast_scatters_onto_a_unit(game, rules, answers, hit):
    table = game(rules, (10, 10))
    assert f"Red: {hit}" in table.act("fire_blast", None, "3", at(27, 30).centre, *answers).text
    table.do(NextPhase())
    assert table.state.markers == ()


def test_w10_7_deployment_zones_and_the_cap_on_reserves(game):
    table = game("w10", (10, 13), special=("Points (100)",), round=1, phase="deployment")
    table.act("set_zones", None, "long_edges", 12)
    late = table.unit("Late", 0, reserve=(INCH,), rules=("Points (40)",))
    table.move(t1=(30, 40))
    table.do(NextPhase())
    assert table.state.procedure.question.text.startswith('Blue reaches 1.5" beyond')
    table.answer(True)
    assert "40 points in Strategic Reserves, and may have 35" in table.state.procedure.question.text
    table.answer(True)
    table.do(JumpTo(round=2, phase="movement"))
    strike(table, (3, 44), unit=late, way="strategic_reserves")
    assert table.broken == {"W10-7"}


@pytest.mark.parametrize(("rules", "holder"), [("w10", "Nobody"), ("w11", "Blue")])
def test_w11_6_a_piece_of_terrain_is_the_objective(game, rules, holder):
    table = game(rules, (10, 10), terrain=[block("ruin", 9, 9, 20, 28)])
    table.act("place_objective", None, at(18, 20).centre)
    assert table.act("count_objectives").text.startswith(holder)


def test_the_chance_of_no_mishap_agrees_with_trying_the_scatters(game):
    table = game("w7", special=("Deep Strike",), reserve=5, terrain=[block("impassable", 20, 18, 24, 30)])
    strike(table, (27, 24))
    table.do(Sight(tracks=(Track(1, at(30, 30)),)))  # with no error, so that no call is close
    chance, board = random.Random(1), board_before(table.state, table.state.arriving)

    def arrives():
        roll = dice(chance.randint(1, 6), chance.randint(1, 6), arrow=chance.uniform(0, 360))
        scene = Scene(board, [roll, dice(1)])
        return table.state.system.kinds["deep_strike"].land(at(27, 24), scene).outcome == "arrived"

    stated = float(re.search(r"is ([\d.]+)%", guidance.odds(table.state))[1]) / 100
    assert stated == pytest.approx((1 + 2 * sum(arrives() for _ in range(600)) / 600) / 3, abs=0.025)


def test_the_shaded_ground_goes_round_walls_and_through_woods_and_is_all_legal(game):
    terrain = [block("impassable", 9, 11, 11, 12), block("wood", 12, 6, 20, 10), block("barricade", 6, 6, 6.3, 12)]
    table = game("li", (10, 10), type="vehicle", move=8, terrain=terrain)
    table.do(GiveOrder(unit=BLUE, order="advance"))
    ground, chance = guidance.ground_to_move_to(table.state, table.model(2).id), random.Random(2)
    assert all(shapely.contains_xy(ground, *at(*place).centre) for place in [(10, 14), (13, 9), (4.5, 9)])
    for _ in range(150):
        x, y = ground.boundary.interpolate(chance.random(), normalized=True).coords[0]
        if math.dist((x, y), at(10, 10).centre) > inches(1.1):  # nearer than that, the move is taken back
            table.move(t2=(in_inches(x), in_inches(y)))
        assert table.broken == set()


def test_they_read_the_same_when_copied_from_a_web_page_with_any_line_ends():
    assert parse_house_rules("[core]\rpile_in =\N{NO-BREAK SPACE}2\r\n", "It").core.pile_in == 2


def test_a_breach_that_was_found_before_its_rule_was_switched_off_is_not_queried(game):
    table = game("li", (10, 10))
    table.move(t2=(10, 40))
    act = table.state.latest_act(BLUE)
    found_earlier = move_calls.judge(table.state, act)
    table.do(SwitchRule(rule="LI-C-4", on=False))
    move_calls.say(draft := Draft(table.state, 0), act, found_earlier, may_be_a_jump=True)
    assert draft.state.call_on(act).verdict == "legal"
