import math

import pytest
import shapely

from referee.dashboard.view import view
from referee.game.commands import (
    Arrive,
    Assign,
    DescribePiece,
    FinishUnit,
    GiveOrder,
    GiveUpRest,
    JumpTo,
    NextPhase,
    Ready,
    Sight,
    TakeAction,
)
from referee.game.queries import guidance
from tabletop.errors import BadInputError
from tabletop.shapes import Base, in_inches, inches
from tests.support.games import BLUE, INCH, RED, at, block, cited, dice, strike

RHINO = 3
HULL = Base(inches(2), inches(1), hull=True)


def with_transport(table, *rules, place=(13, 10)):
    table.unit("Rhino", 0, (*place, HULL), type="vehicle", rules=rules)
    return table


def embark(table, *answers, unit=BLUE):
    return table.act("embark", unit, "3", *answers)


def breach(call):
    return {ruling.rule for ruling in call.rulings if ruling.verdict == "illegal"}


@pytest.mark.parametrize(
    ("unit", "transport", "rule"),
    [
        ({}, ("Transport (1)",), "LI-TR-1"),
        ({"type": "cavalry"}, ("Transport (4)",), "LI-TR-1"),
        ({"special": ("Army List (Auxilia)",)}, ("Transport (4)", "Army List (Legions)"), "LI-TR-2"),
        ({"special": ("Bulky",)}, ("Transport (4)",), "LI-C-13"),
    ],
)
def test_li_tr_1_and_2_who_may_embark(game, unit, transport, rule):
    table = with_transport(game("li", (10, 10), (11, 11), **unit), *transport)
    assert (breach(embark(table, False)), len(table.state.models_of(BLUE))) == ({rule}, 2)


def test_li_tr_3_and_4_a_whole_detachment_starts_aboard_from_anywhere(game):
    table = with_transport(game("li", (40, 10), (42, 10), round=1, phase="deployment"), "Transport (2)")
    table.lift(2)
    assert breach(embark(table, False)) == {"LI-TR-4"}
    table.lift(3)
    embark(table)
    assert (len(table.state.models_of(BLUE, "reserve")), view(table.state)["units"][1]["off_table"]) == (
        2,
        "aboard Rhino",
    )


@pytest.mark.parametrize("transport", ["Transport (2)", "Assault Transport (2)"])
def test_li_tr_5_orders_aboard(game, transport):
    embark(table := with_transport(game("li", (10, 10)), transport))
    with pytest.raises(BadInputError, match="LI-TR-5"):
        table.do(GiveOrder(unit=BLUE, order="first_fire" if "Assault" in transport else "charge"))
    table.do(GiveOrder(unit=BLUE, order="charge" if "Assault" in transport else "march"))


def test_li_tr_6_those_on_foot_keep_up_with_the_transport(game):
    table = with_transport(game("li", (10, 10), (11, 11)), "Transport (1)")
    table.lift(2)
    embark(table)
    table.move(t3=(8, 13))
    table.do(FinishUnit())
    assert table.broken == {"LI-TR-6"}


def test_li_tr_7_and_8_a_wreck_in_any_phase(game):
    table = with_transport(game("li", (10, 10), (11, 11), special=("Save (5+)",)), "Transport (2)")
    embark(table)
    table.lift(2, 3, 4)
    table.do(NextPhase())
    assert "save on 4+, and 1 take a Wound" in table.act("transport_destroyed", RHINO, dice(4, 3)).text
    assert "must get out" in guidance.awaited(table.state)
    strike(table, (13, 14), way="escape")
    assert table.broken == {"LI-TR-8"}
    table.move(t5=(13, 12))
    assert [len(table.state.models_of(BLUE, status)) for status in ("on_table", "casualty")] == [1, 1]


def test_li_ds_11_and_12_passengers_get_out_before_any_overwatch(game):
    table = game("li", special=("Deep Strike",), reserve=1, round=1, phase="deployment")
    table.unit("Rhino", 0, type="vehicle", rules=("Drop Pod", "Transport (2)"), reserve=(INCH,))
    embark(table)
    table.do(JumpTo(round=1, phase="movement"))
    strike(table, (20, 20), dice(1, arrow=0, hit=True), unit=RHINO)
    assert "must get out of Rhino" in guidance.awaited(table.state)
    assert breach(table.act("overwatch", RED, False)) == {"LI-DS-12"}
    strike(table, (22, 20), way="disembark")
    assert cited(table.last) == {"LI-DS-11"}
    assert cited(table.act("overwatch", RED, True)) == {"LI-C-8"}
    table.move(t3=(22, 16))
    assert table.state.last_call("move", BLUE).verdict == "legal"


def test_li_sk_4_and_5_a_pop_up_sees_and_is_seen_over_a_building_until_the_stage_ends(game):
    table = game(
        "li",
        (20, 30),
        special=("Skimmer",),
        terrain=[block("structure", 22, 28, 24, 32, height=80)],
        phase="first_fire",
    )
    assert "blocked" in table.act("range_and_sight", BLUE, "1").text
    table.act("pop_up", BLUE, True)
    for unit, target, rule in ((BLUE, "1", "LI-SK-4"), (RED, "2", "LI-SK-5")):
        call = table.act("range_and_sight", unit, target)
        assert (rule in cited(call), 'is 9" away' in call.text, "clear" in call.text) == (True, True, True)
    table.do(NextPhase())
    assert "blocked" in table.act("range_and_sight", RED, "2").text


@pytest.mark.parametrize(("angle", "arc"), [(0, "front or rear"), (80, "side")])
def test_arcs(game, angle, arc):
    assert f"{arc} arc" in game("w7", (20, 30, HULL, angle)).act("range_and_sight", BLUE, "1").text


def test_orders_stay_hidden_until_the_phase_ends(game):
    table = game("li", (10, 10), phase="orders")
    table.do(GiveOrder(unit=BLUE, order="march"))
    assert view(table.state)["units"][1]["order"] == "hidden"
    table.do(Ready())
    assert view(table.state)["units"][1]["order"] == "march"


@pytest.mark.parametrize(
    ("x", "chance"), [(20, 1), (0.6, 1 / 3 + sum(math.acos(-0.1 / d) for d in range(1, 7)) / math.pi / 9)]
)
def test_the_chance_of_landing_safely_is_exact(game, x, chance):
    strike(table := game("li", special=("Deep Strike",), reserve=1), (x, 20))
    assert guidance.odds(table.state).endswith(f"is {chance:.1%}.")


def test_all_the_shaded_ground_for_a_move_is_legal(game):
    table = game(
        "li", (26, 30), type="vehicle", terrain=[block("impassable", 22, 31, 24, 34), block("wood", 22, 24, 28, 27)]
    )
    ground = guidance.ground_to_move_to(table.state, table.model(2).id)
    assert ground.area > inches(6) ** 2
    for x, y in shapely.get_coordinates(ground.buffer(-0.1).segmentize(20))[::7]:
        table.move(t2=(in_inches(x), in_inches(y)))
        assert not table.broken


def test_a_garrison_is_no_casualty_and_is_measured_from_its_building(game):
    table = game("li", (22, 22), terrain=[block("structure", 23, 20, 27, 26)])
    table.act("garrison", BLUE, at(24, 22).centre)
    table.lift(2)
    table.move(t1=(28, 25))
    assert (table.broken, view(table.state)["unseen"]) == ({"LI-C-6"}, [])
    table.move(t1=(30, 30))
    strike(table, (21, 21), way="leave")
    assert (table.state.arriving, table.state.squads[1].walls) == (None, None)


def test_a_wreck_is_terrain_and_the_dead_beyond_a_sideline_are_casualties(game):
    table = with_transport(game("li", (10, 10), (8, 10)))
    table.act("wreck", RHINO)
    assert ([piece.kind for piece in table.state.landscape], table.state.squads[2].lost) == (["wreck"], 1)
    table.act("draw_sideline", None, at(0, 0).centre, at(60, 2).centre)
    table.move(t2=(40, 1))
    assert (table.broken, table.state.squads[1].lost) == (set(), 1)


def test_a_named_piece_keeps_its_name_when_it_is_nudged(game):
    table = game("li", (10, 10), terrain=[block("terrain", 11, 0, 14, 30)])
    table.do(DescribePiece(piece=1, kind="impassable"))
    table.do(Sight(terrain=(block("terrain", 11.5, 0, 14.5, 30),)))
    table.move(t2=(12, 10))
    assert (table.broken, len(table.state.landscape)) == ({"GEN-2"}, 1)


def test_a_character_keeps_its_own_move_and_its_units_coherency(game):
    table = game("w10", (10, 10), (12, 10))
    captain = table.unit("Captain", 0, (14, 10), move=8)
    table.act("join", captain, "2")
    table.move(t4=(14, 17.5))
    table.move(t2=(10, 12), t3=(12, 12))
    assert not table.broken
    table.do(FinishUnit())
    assert table.broken == {"W10-3"}
    table.move(t2=(10, 15.9), t3=(12, 15.9))
    assert not table.broken


def test_w10_4_and_5_transports(game):
    table = with_transport(game("w10", (7, 10)), "Transport (6)")
    table.move(t2=(8, 10))
    assert breach(embark(table, False)) == {"W10-4"}
    table.move(t2=(9, 10))
    embark(table)
    table.lift(2)
    strike(table, (13, 13.6), way="disembark")
    assert table.broken == {"W10-5"}
    table.lift(4)
    table.do(GiveUpRest())
    assert "still room" in table.last.text


def test_passengers_are_measured_from_where_a_lifted_transport_stood(game):
    embark(table := with_transport(game("w10", (10, 10), (10, 11)), "Transport (6)"))
    table.lift(2, 3)
    strike(table, (13, 12), way="disembark")
    table.lift(4)
    assert not table.broken


def squad_of_ten(game, **rest):
    places = [(10 + n % 5, 10 + 3 * (n // 5)) for n in range(10)]
    return game("w7", *places, special=("Combat Squads",), round=1, **({"phase": "deployment"} | rest))


def test_w7_cs_1_3_4_and_5_combat_squads(game):
    table = with_transport(squad_of_ten(game), "Transport (12)", place=(20, 10))
    assert cited(table.act("split", BLUE, at(12, 13).centre)) == {"W7-CS-1", "W7-CS-3"}
    assert {round(in_inches(model.footprint.y)) for model in table.state.models_of(4)} == {13}
    assert breach(table.act("split", 4, False)) == {"W7-CS-5"}
    table.do(NextPhase())
    with pytest.raises(BadInputError, match="cannot be dealt again"):
        table.do(Assign(models=(table.model(2).id,), unit=4))
    table.do(JumpTo(round=1, phase="deployment"))
    embark(table)
    embark(table, unit=4)
    assert breach(embark(table, False, unit=table.unit("Scouts", 0, (30, 5), (32, 5)))) == {"W7-CS-4"}


def test_w7_cs_2_the_split_comes_before_the_game(game):
    assert breach(squad_of_ten(game, phase="movement").act("split", BLUE, False)) == {"W7-CS-2"}


def test_w7_cs_6_the_attack_bike_stays_with_the_three(game):
    places = [(10, 14, Base(60, 60)), *((10 + 2 * n, 10) for n in range(8))]
    table = game("w7", *places, type="bike", special=("Combat Squads",), round=1, phase="deployment")
    assert "W7-CS-6" in cited(table.act("split", BLUE, at(10, 13).centre))
    assert sorted(model.base.width for model in table.state.models_of(BLUE)) == [25.4, 25.4, 25.4, 60]


def test_w7_bu_1_bulky_takes_two_places(game):
    table = with_transport(game("w7", (10, 10), (11, 11), special=("Bulky",)), "Transport (3)")
    assert breach(embark(table, False)) == {"W7-BU-1"}


@pytest.mark.parametrize(
    ("more", "rule"), [((), "W7-CT-1"), (("Named Chapter",), "W7-CT-2"), (("Detachment (allies)",), None)]
)
def test_w7_ct_1_to_3_chapter_tactics(game, more, rule):
    table = game("w7", (10, 10), (12, 10), special=("Chapter (Salamanders)",), round=1, phase="deployment")
    captain = table.unit("Captain", 0, (14, 10), rules=("Chapter (Ultramarines)", *more))
    table.do(NextPhase())
    if rule:
        assert "of different Chapters" in guidance.awaited(table.state)
        table.answer(True)
        assert rule in {ruling.rule for call in table.state.calls for ruling in call.rulings}
    assert "Tactics of the Salamanders" in table.act("tactics", BLUE).text
    table.act("join", captain, "2")
    assert "neither" in table.act("tactics", BLUE).text


def test_an_action_that_was_only_opened_gives_way_but_one_with_dice_rolled_does_not(game):
    table = game("li", special=("Deep Strike",), enemy=("Armoured",), reserve=1)
    table.do(TakeAction(action="morale_check", unit=RED))
    table.do(TakeAction(action="saves", unit=RED))
    table.answer(2, True, 4, dice(1, 1))
    with pytest.raises(BadInputError, match="being rolled for"):
        table.do(Arrive(unit=BLUE, way="deep_strike"))
