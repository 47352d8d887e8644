import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.rules.core.limits import judge_places
from referee.rules.core.ruling import verdict_of
from referee.rules.core.scene import Scene
from referee.rules.core.units import Figure, Unit
from referee.rules.movement import rulings
from referee.rules.movement.arrivals import Landing, judge_others
from referee.rules.movement.kinds import Trip
from referee.rules.systems.li import movement
from referee.rules.systems.li.reserves import DEEP_STRIKE
from referee.rules.systems.li.system import LI
from tabletop.shapes import in_inches, inches
from tests.support.games import at, block, board, dice

INFANTRY, TANK = Unit("Auxilia", 0, "infantry", inches(5)), Unit("Malcador", 0, "vehicle", inches(5))
ENEMY = [at(30, 30)]
places = st.tuples(st.floats(25, 35), st.floats(25, 35))


def broken(rulings):
    return {ruling.rule for ruling in rulings if ruling.verdict == "illegal"}


def judge_move(unit, order, starts, ends, table):
    standing = tuple(Figure(number, unit, start) for number, start in enumerate(starts))
    table = table.with_own(replace(table.squad, unit=unit, order=order, standing=standing))
    return rulings.judge_move(LI.kinds[order], Trip(table, dict(enumerate(ends)))).rulings


def judge_aim(lead, table):
    return judge_places([lead], DEEP_STRIKE.lead(table), table)


def scatter(angle, distance, hit=False):
    return dice(distance, arrow=angle, hit=hit)


def land(aim, roll, table):
    return DEEP_STRIKE.land(aim, Scene(table, [roll]))


@pytest.mark.parametrize(("unit", "cost"), [(INFANTRY, 4), (TANK, 6)])
def test_li_c_7_difficult_terrain_costs_double_while_any_of_the_base_is_in_it(unit, cost):
    rulings = judge_move(unit, "march", [at(10, 10)], [at(14, 10)], board(block("wood", 11.5, 0, 12.5, 30)))
    assert in_inches(rulings[0].measured) == pytest.approx(cost, abs=0.01)


def test_li_c_7_a_model_takes_the_cheapest_way_across_or_round():
    slantwise = judge_move(TANK, "march", [at(10, 10)], [at(16, 16)], board(block("wood", 12.5, 0, 13.5, 30)))[0]
    least = min(math.hypot(4, 6 - y / 100) + 2 * math.hypot(2, y / 100) for y in range(600))
    assert in_inches(slantwise.measured) == pytest.approx(least, abs=0.02)
    for length, cost in ((30, 7), (0.2, 6.16)):
        wall = block("barricade", 12.9, 10 - length, 13.1, 10 + length)
        ruling = judge_move(TANK, "march", [at(10, 10)], [at(16, 10)], board(wall))[0]
        assert in_inches(ruling.measured) == pytest.approx(cost, abs=0.03)


@pytest.mark.parametrize(
    ("unit", "order", "most"),
    [
        (INFANTRY, "advance", 5),
        (INFANTRY, "march", 15),
        (TANK, "march", 10),
        (TANK, "charge", 5),
        (TANK, "first_fire", 0),
    ],
)
def test_li_c_4_orders_set_the_allowance(unit, order, most):
    assert not broken(judge_move(unit, order, [at(10, 10)], [at(10 + most, 10)], board()))
    assert broken(judge_move(unit, order, [at(10, 10)], [at(10.01 + most, 10)], board())) == {"LI-C-4"}


def test_li_c_4_a_charge_goes_twice_as_far_only_into_contact():
    assert not broken(judge_move(TANK, "charge", [at(20, 30)], [at(28.9, 30)], board(enemies=ENEMY)))
    assert broken(judge_move(TANK, "charge", [at(20, 30)], [at(28.7, 30)], board(enemies=ENEMY))) == {"LI-C-4"}


@pytest.mark.parametrize(
    ("moved", "error", "leeway", "verdict", "on_leeway"),
    [
        (4.9, 1, 0, "legal", False),
        (4.95, 1, 0, "too_close", False),
        (5.05, 1, 0, "too_close", False),
        (5.1, 1, 0, "illegal", False),
        (5.1, 1, 0.25, "legal", True),
        (5.3, 1, 0.25, "too_close", True),
        (5.3, 1, 0.1, "illegal", False),
    ],
)
def test_errors_add_and_leeway_says_so(moved, error, leeway, verdict, on_leeway):
    ends = [at(10, 10, error=error)], [at(10 + moved, 10, error=error)]
    ruling = judge_move(INFANTRY, "advance", *ends, board(leeway=inches(leeway)))[0]
    assert (ruling.verdict, ruling.on_leeway) == (verdict, on_leeway)
    assert in_inches(ruling.measured) == pytest.approx(moved)


def test_li_c_6_neither_path_nor_end_enters_an_engagement_zone():
    table = board(enemies=ENEMY)
    assert broken(judge_move(INFANTRY, "advance", [at(25, 30)], [at(28, 30)], table)) == {"LI-C-6"}
    assert broken(judge_move(INFANTRY, "advance", [at(27.6, 30)], [at(32.4, 30)], table)) == {"LI-C-4"}
    assert not broken(judge_move(INFANTRY, "advance", [at(27.6, 30)], [at(32.4, 30)], board(friends=ENEMY)))


@pytest.mark.parametrize("end", [(0.4, 3), (3, 5.6), (4.2, 3)])
def test_gen_2_a_move_ends_on_open_table(end):
    table = board(block("impassable", 2, 6, 4, 8), friends=[at(5, 3)])
    assert broken(judge_move(INFANTRY, "advance", [at(3, 3)], [at(*end)], table)) == {"GEN-2"}


def test_a_gap_that_a_base_may_just_fit_through_is_too_close_to_call():
    walls = (block("impassable", 11, 2, 12, 9.52, error=2), block("impassable", 11, 10.48, 12, 18, error=2))
    rulings = judge_move(INFANTRY, "advance", [at(10, 10, error=1)], [at(13, 10, error=1)], board(*walls))
    assert verdict_of(rulings) == "too_close"


@pytest.mark.parametrize(("xs", "verdict"), [([10, 13, 16], "legal"), ([10, 12, 15.1, 17], "illegal"), ([10], "legal")])
def test_li_c_5_one_chain(xs, verdict):
    assert verdict_of(movement.keeps_coherency([at(x, 10) for x in xs], board())) == verdict


@pytest.mark.parametrize(("x", "rules"), [(27, set()), (27.01, {"LI-DS-4"}), (0.4, {"LI-DS-4"})])
def test_li_ds_4_the_lead_keeps_two_inches(x, rules):
    assert broken(judge_aim(at(x, 30), board(enemies=ENEMY))) == rules


@pytest.mark.parametrize(("hit", "centre"), [(False, (10, 14)), (True, (10, 10))])
def test_li_ds_5_scatter(hit, centre):
    assert land(at(10, 10), scatter(90, 4, hit), board()).lead.centre == pytest.approx(at(*centre).centre)


@pytest.mark.parametrize(
    ("angle", "distance", "destroyed"), [(180, 3, True), (180, 2, False), (0, 2, True), (0, 6, False), (90, 3, True)]
)
def test_li_ds_6_only_where_it_ends_matters(angle, distance, destroyed):
    table = board(block("structure", 5.4, 8, 7, 12), block("impassable", 2, 13, 4, 14), leeway=inches(0.25))
    assert land(at(3.4, 10), scatter(angle, distance), table).outcome == ("destroyed" if destroyed else "arrived")


@pytest.mark.parametrize(("enemies", "centre"), [([(30, 30)], (30, 27.99)), ([(29, 30), (31, 30)], (30, 28.256))])
def test_li_ds_7_the_least_shift(enemies, centre):
    landing = land(at(30, 25), scatter(90, 4), board(enemies=[at(*each) for each in enemies]))
    assert landing.lead.centre == pytest.approx(at(*centre).centre, abs=inches(0.01))


@pytest.mark.parametrize(
    ("place", "rules"),
    [((23, 30), set()), ((22.9, 30), {"LI-DS-8"}), ((28, 30), {"LI-DS-8"}), ((26, 31.6), {"LI-DS-8"})],
)
def test_li_ds_8_the_others(place, rules):
    table = board(block("structure", 25, 32, 27, 34), enemies=ENEMY)
    assert broken(judge_others(DEEP_STRIKE, Landing(at(26, 30)), [at(*place)], [], table)) == rules


def test_li_ds_9_a_model_is_lost_only_without_a_spot():
    walls = block("impassable", 1.2, 0, 6, 6), block("impassable", 0, 1.2, 1.2, 6)
    assert not broken(judge_others(DEEP_STRIKE, Landing(at(0.6, 0.6)), [], [at(0, 0)], board(*walls)))
    assert broken(judge_others(DEEP_STRIKE, Landing(at(0.6, 0.6)), [], [at(0, 0)], board(walls[0]))) == {"LI-DS-9"}


@given(places, st.lists(places, min_size=1, max_size=4))
def test_a_suggested_aim_point_is_legal(aim, enemies):
    table = board(enemies=[at(*each) for each in enemies])
    for ruling in judge_aim(at(*aim), table):
        assert not ruling.mend or verdict_of(judge_aim(ruling.mend, table)) == "legal"


@given(places, places, places, st.floats(0, 6.3), st.floats(0, 6.3))
def test_no_position_within_the_errors_contradicts_a_definite_aim(aim, first, second, turn, other_turn):
    error = 0.2
    stated = verdict_of(
        judge_aim(at(*aim, error=inches(error)), board(enemies=[at(*e, error=inches(error)) for e in (first, second)]))
    )

    def off(place, by):
        return at(place[0] + 0.99 * error * math.cos(by), place[1] + 0.99 * error * math.sin(by))

    true = verdict_of(judge_aim(off(aim, turn), board(enemies=[off(first, other_turn), off(second, turn)])))
    assert stated in (true, "too_close")
