import math

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from referee.game.commands import (
    AcceptLead,
    Arrive,
    CancelArrival,
    GiveAnswer,
    GiveOrder,
    GiveUpRest,
    JumpTo,
    Waive,
)
from referee.game.queries import guidance
from referee.rules.core.board import EDGES_SWAPPED
from referee.rules.core.dice import Roll, Scatter
from tabletop.errors import BadInputError
from tabletop.shapes import inches
from tests.support.games import INCH, Table, at, block, dice, strike

TERMINATORS = 2


def waiting(*terrain, round=2):
    """The enemy is track 1, so the lead will be track 2."""
    table = Table(*terrain)
    table.unit("Auxilia", 1, (30, 30))
    table.unit("Terminators", 0, rules=("Deep Strike",), reserve=(INCH,) * 3, move=5)
    table.do(JumpTo(round=round, phase="movement"))
    return table


def aimed(place, *terrain):
    table = waiting(*terrain)
    table.do(Arrive(unit=TERMINATORS, way="deep_strike"))
    table.put(place)
    return table


def roll(table, angle, distance, hit=False, **rest):
    table.answer(Roll((distance,), (Scatter(angle, hit),)), **rest)


def statuses(table):
    return sorted(model.status for model in table.state.models.values() if model.unit == TERMINATORS)


def test_li_ds_1_only_deep_strikers_wait_in_reserve():
    with pytest.raises(BadInputError, match="LI-DS-1"):
        Table().unit("Auxilia", 0, reserve=(INCH,))


def test_li_ds_2_orders_in_reserve():
    table = waiting()
    table.do(GiveOrder(unit=TERMINATORS, order="march"))
    with pytest.raises(BadInputError, match="LI-DS-2"):
        table.do(GiveOrder(unit=TERMINATORS, order="charge"))


def test_li_ds_3_not_in_round_one_unless_waived():
    table = waiting(round=1)
    table.do(Arrive(unit=TERMINATORS, way="deep_strike"))
    assert table.broken == {"LI-DS-3"}
    table.do(Waive(matter=table.last.matter))
    table.put((10, 10))
    assert (table.broken, table.stage) == (set(), "dice")


def test_the_whole_strike_and_li_ds_10_the_move_after_it():
    table = aimed((28, 30))
    assert (table.broken, table.state.procedure) == ({"LI-DS-4"}, None)
    table.move(t2=(20, 30))
    roll(table, 90, 4)
    assert guidance.awaited(table.state).endswith("""4" towards Red's edge, 20" from the edge on Blue's left.""")
    table.move(t2=(20, 33.4))
    assert table.stage == "landing"
    table.lift(2)
    table.put((20, 33.6))
    ground = guidance.legal_ground(table.state)
    assert [ground.contains(shapely.Point(at(x, 33.6).centre)) for x in (20.5, 22.9, 23.1)] == [False, True, False]
    table.put((22, 33), (16, 33))
    assert table.broken == {"LI-DS-8"}
    table.move(t5=(18, 33))
    assert (table.state.arriving, statuses(table), table.last.rulings[0].rule) == (None, ["on_table"] * 3, "LI-DS-10")
    table.move(t4=(22, 37))
    assert table.last.text == 'Moved 4" of 5" allowed'


def test_a_hit_needs_no_second_placing():
    table = aimed((20, 30))
    roll(table, 90, 4, hit=True)
    assert table.stage == "others"


def test_the_others_wait_if_the_lead_leaves_its_spot_unless_the_players_accept_it():
    table = aimed((20, 30))
    roll(table, 90, 4, hit=True)
    table.move(t2=(22, 30))
    assert table.stage == "landing"
    table.do(AcceptLead())
    assert table.stage == "others"


def test_li_ds_6_the_outcome_comes_from_the_computed_point():
    table = aimed((20, 30), block("structure", 18, 34.3, 22, 38))
    roll(table, 90, 4)
    assert (table.state.arriving, statuses(table), table.broken) == (None, ["casualty"] * 3, set())


@pytest.mark.parametrize(("destroyed", "left"), [(True, 0), (False, 1)])
def test_a_landing_too_close_to_call_goes_to_the_players(destroyed, left):
    table = aimed((20, 30), block("structure", 18, 34.55, 22, 38, error=3))
    roll(table, 90, 4)
    assert "Too close to call" in guidance.awaited(table.state)
    table.answer(not destroyed)
    assert statuses(table).count("on_table") == left


def test_li_ds_9_the_rest_are_lost_only_if_there_is_no_room():
    table = aimed((0.7, 0.7), block("impassable", 1.4, 0, 6, 6), block("impassable", 0, 1.4, 1.4, 6))
    roll(table, 0, 1, hit=True)
    table.do(GiveUpRest())
    assert statuses(table) == ["casualty", "casualty", "on_table"]
    table = aimed((20, 20))
    roll(table, 0, 1, hit=True)
    table.do(GiveUpRest())
    assert table.broken == {"LI-DS-9"}
    table.do(Waive(matter=table.last.matter))
    assert statuses(table) == ["casualty", "casualty", "on_table"]


def test_a_roll_counts_once_and_cannot_be_dodged():
    table = aimed((20, 30))
    roll(table, 90, 4)
    before = table.state
    roll(table, 0, 1, source="device")
    assert table.state == before
    for dodge in (CancelArrival(), GiveAnswer(question=1, answer=Roll((1,), (Scatter(0),)))):
        with pytest.raises(BadInputError):
            table.do(dodge)


def test_plain_dice_leave_the_arrow_for_the_screen():
    table = aimed((20, 30))
    table.answer(Roll((4,)), source="device")
    assert guidance.awaited(table.state).endswith("Roll the scatter die.")
    table.answer(Roll(scatter=(Scatter(90),)))
    assert table.landing.lead.centre == pytest.approx(at(20, 34).centre)
    assert [throw.source for throw in table.state.rolls] == ["device", "typed"]


def test_a_large_pool_is_asked_for_in_parts():
    call = waiting().act("saves", 1, 70, 4, 0, Roll((6,) * 60), Roll((1,) * 10))
    assert call.text == "60 of 70 saved"


def test_cancelling_withdraws_the_request():
    table = aimed((20, 30))
    table.do(CancelArrival())
    assert (table.state.procedure, statuses(table)) == (None, ["reserve"] * 3)


def test_a_lead_put_down_before_the_tap_is_taken_up():
    table = waiting()
    table.put((20, 30))
    table.do(Arrive(unit=TERMINATORS, way="deep_strike"))
    assert (table.stage, table.state.arriving.arrival.aims[-1].centre) == ("dice", at(20, 30).centre)


@given(st.floats(0, 360), st.integers(1, 6))
def test_a_tape_laid_towards_the_landmark_ends_on_the_spot(angle, distance):
    state, start = waiting(block("hill", 10, 20, 14, 24)).state, at(20, 30).centre
    end = Scatter(angle).carries(start, inches(distance))
    way = guidance.tape_direction(state, start, end)
    reached = shapely.LineString([start, way.landmark]).interpolate(inches(distance))
    assert math.dist(reached.coords[0], end) <= inches(0.15)


@pytest.mark.parametrize("rules", ["li", "w7"])
def test_a_hit_needs_no_distance_and_an_arrow_waits_for_one(game, rules):
    table = game(rules, special=("Deep Strike",), reserve=2)
    strike(table, (10, 10), dice(arrow=0, hit=True))
    assert table.landing.lead.centre == (inches(10), inches(10))
    table = game(rules, special=("Deep Strike",), reserve=2)
    strike(table, (10, 10), dice(arrow=0))
    table.answer(dice(*[1] * table.state.procedure.question.d6))
    assert table.landing.lead.x > inches(10.9)


@pytest.mark.parametrize(
    ("side", "swapped", "words"),
    [
        (0, 0, """the edge on Blue's right, 10" from Blue's edge"""),
        (1, 0, """the edge on Red's left, 10" from Blue's edge"""),
        (1, 1, """the edge on Red's right, 10" from Red's edge"""),
    ],
)
def test_edges_are_named_as_the_units_owner_sees_them(side, swapped, words):
    state = Table().state.but(facts={EDGES_SWAPPED: swapped})
    assert guidance.tape_direction(state, at(10, 10).centre, at(14, 10).centre, side).text == f'4" towards {words}'
