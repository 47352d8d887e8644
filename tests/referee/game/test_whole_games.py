"""Scripted games from deployment to the end, with every phase tapped."""

import pytest

from referee.game import commands
from referee.game.commands import NextPhase
from referee.game.queries import guidance
from tabletop.shapes import inches
from tests.support.games import BLUE, INCH, RED, Table, at, block, cited, dice, strike


def move_on(table, *answers):
    table.do(NextPhase())
    table.answer(*answers)
    assert table.is_between_actions, guidance.awaited(table.state)


def play_until(table, round, side, phase):
    while table.turn != (round, side, phase):
        move_on(table)


def said(table):
    return {rule for call in table.state.calls for rule in cited(call)}


def refused(table, action, *answers):
    call = table.act(action, None, *answers, False)
    return call.rulings[-1].rule if call.verdict == "illegal" else None


def test_legions_imperialis(game):
    table = game("li", special=("Deep Strike",), reserve=2, round=1, phase="deployment")
    table.act("place_objective", None, at(30, 20).centre)
    play_until(table, 1, 0, "movement")
    table.move(t1=(30, 25))
    play_until(table, 2, 0, "movement")
    strike(table, (26, 16), dice(3, arrow=0))
    table.move(t2=(29, 16))
    table.put((31, 16))
    table.move(t2=(29, 18), t3=(31, 18))
    play_until(table, 3, 0, "movement")
    table.do(commands.GiveOrder(unit=RED, order="charge"))
    table.move(t1=(29, 19.05))
    play_until(table, 3, 0, "combat")
    table.lift(1)
    move_on(table)
    table.do(commands.MarkCasualties(models=(table.model(1).id,)))
    play_until(table, 5, 0, "combat")
    assert table.act("count_objectives").text == "Blue holds objective 1, Blue 10 to Red 0"
    assert not any(call.verdict == "illegal" for call in table.state.calls)


def test_seventh_edition(game):
    table = game("w7", special=("Deep Strike",), reserve=2, round=1, phase="deployment", move=None)
    table.act("place_objective", None, at(30, 26).centre)
    play_until(table, 2, 0, "movement")
    table.act("reserve_roll", BLUE, dice(3))
    strike(table, (30, 22), dice(3, 4, arrow=90), dice(5))
    table.lift(2)
    play_until(table, 3, 0, "movement")
    strike(table, (30, 20), dice(1, 1, arrow=0, hit=True))
    table.put((31, 20))
    play_until(table, 4, 0, "assault")
    table.act("charge", BLUE, dice(5, 5))
    table.move(t3=(30, 29), t4=(31, 29))
    table.act("fall_back", RED, dice(3, 4))
    table.move(t1=(30, 37))
    play_until(table, 5, 1, "assault")
    assert table.act("count_objectives").text.startswith("Blue holds")
    assert {"W7-MH-3", "W7-DS-5", "W7-C-6"} <= said(table)
    assert not any(call.verdict == "illegal" for call in table.state.calls)


def test_third_edition_where_w3_g_1_bikes_are_troops(game):
    table = game(
        "w3",
        (30, 5),
        (32, 5),
        type="bike",
        move=None,
        terrain=[block("wood", 0, 8, 60, 10)],
        round=1,
        phase="deployment",
    )
    play_until(table, 1, 0, "movement")
    table.move(t2=(30, 17), t3=(32, 17))
    assert "1 lost" in table.act("move_losses", BLUE, dice(1, 6)).text
    table.lift(3)
    table.do(commands.MarkCasualties(models=(table.model(3).id,)))
    play_until(table, 2, 0, "movement")
    table.move(t2=(30, 24))
    play_until(table, 2, 0, "assault")
    table.act("charge", BLUE)
    table.move(t2=(30, 29))
    table.act("fall_back", RED, dice(2, 2))
    table.move(t1=(30, 34))
    table.act("sweeping_advance", BLUE, dice(1, 2, 2))
    table.move(t2=(30, 33))
    play_until(table, 6, 1, "assault")
    assert not any(call.verdict == "illegal" for call in table.state.calls)


FORT = (
    block("building", 28, 28, 32, 32, height=60),
    block("barricade", 10, 34, 15, 34.4),
    block("platform", 15, 34, 17, 36),
)
OBJECTIVES = {
    "Planetfall": [(10, 10), (30, 10), (50, 10), (10, 37), (50, 38)],
    "Decapitation": [(30, 30), (30, 10), (50, 38)],
    "Break the Line": [],
}
GARRISON, LINE, ASSAULT = 1, 2, 3


def prepared(mission, terrain=FORT):
    """Up to step 4."""
    table = Table(*terrain, rules="oa")
    table.put()
    move_on(table, dice(3, 3), dice(2, 5))
    move_on(table, str([*OBJECTIVES].index(mission) + 1))
    move_on(table)
    return table


def deployed(mission, table=None):
    """Up to step 7. The Defender's line is track 2, and the Attacker's first model will be track 3."""
    table = table or prepared(mission)
    move_on(table, "top")
    for place in OBJECTIVES[mission]:
        table.answer(at(*place).centre)
    table.unit("Garrison", 1, (30, 34))
    table.act("garrison", GARRISON, at(30, 30).centre)
    table.lift(1)
    table.unit("Line", 1, (12, 34.95), rules=("Cool (7)",))
    table.unit("Assault", 0, reserve=(INCH,), rules=("Deep Strike", "Toughness (4)", "Save (3+)"))
    move_on(table)
    return table


def bombarded(table):
    move_on(table)
    for _ in range((len(table.state.board(None).marked("objective")) + 1) // 2):
        table.answer(at(5, 20).centre, dice(1))
    table.answer(dice(5))
    return table


@pytest.mark.parametrize(
    ("mission", "secondaries", "result", "rule"),
    [
        ("Planetfall", (True, False, False, False), "Blue 3 VP, Red 1 VP. Blue wins", "OA-M-1"),
        ("Decapitation", (True, False), "Blue 3 VP, Red 3 VP. It is a draw", "OA-M-2"),
        ("Break the Line", (), "Blue 0 VP, Red 3 VP. Red wins", "OA-M-3"),
    ],
)
def test_orbital_assault(mission, secondaries, result, rule):
    table = bombarded(deployed(mission))
    assert table.turn == (1, 0, "movement")
    strike(table, (30, 12), unit=ASSAULT)
    for turn, roll in ((5, 3), (6, 2)):
        play_until(table, turn, 1, "assault")
        move_on(table, dice(roll), *(True, *secondaries) * (turn == 6))
    assert table.state.phase == "over"
    assert table.last.text.endswith(result)
    assert {
        rule,
        "OA-G-1",
        "OA-G-2",
        "OA-SQ-1",
        "OA-SQ-2",
        "OA-SQ-5",
        "OA-SQ-6",
        "OA-GL-1",
        "OA-OJ-1",
        "OA-OJ-3",
    } <= said(table)


def test_oa_gl_1_turn_seven_always_ends_it():
    table = bombarded(deployed("Break the Line"))
    table.do(commands.JumpTo(round=7, side=1, phase="assault"))
    move_on(table)
    assert table.state.phase == "over"


def blocked_by(table, *answers):
    """The rule that stops the players moving on."""
    phase = table.state.phase
    move_on(table, *answers, False)
    assert table.state.phase == phase
    return table.last.rulings[-1].rule


def test_oa_g_3_g_4_and_c_14_preparing_the_battlefield():
    assert blocked_by(prepared("Planetfall", FORT[:2])) == "OA-C-14"
    assert (
        blocked_by(prepared("Planetfall", [block("barricade", n, 9, n + 1, 10) for n in range(7)]), False) == "OA-G-4"
    )
    table = prepared("Planetfall")
    table.unit("Early", 1, (9, 9))
    assert blocked_by(table) == "OA-G-3"


def test_oa_sq_3_and_m_2_objectives():
    move_on(table := prepared("Decapitation"), "top")
    assert refused(table, "place_objective", at(20, 20).centre) == "OA-M-2"
    table.act("place_objective", None, at(30, 30).centre)
    assert [refused(table, "place_objective", at(*place).centre) for place in ((30, 23), (6, 20))] == ["OA-SQ-3"] * 2
    assert blocked_by(table) == "OA-M-2"


@pytest.mark.parametrize(
    ("side", "places", "reserves", "rule"),
    [(0, [(9, 9)], 0, "OA-PF-1"), (1, [], 3, "OA-SQ-4"), (1, [(9, 18.6)], 0, "OA-M-3")],
)
def test_oa_deployment(side, places, reserves, rule):
    move_on(table := prepared("Break the Line"), "bottom")
    for number in range(reserves or 1):
        table.unit(f"Unit {number}", side, *places, reserve=(INCH,) * bool(reserves))
    assert blocked_by(table, *[1000] * bool(reserves)) == rule


def test_oa_as_3_4_and_5_the_defenders_assets():
    table = prepared("Break the Line")
    assert refused(table, "place_augury_web", 6, at(9, 29).centre) == "OA-AS-3"
    assert refused(table, "place_killing_ground", 6, at(40, 18).centre) == "OA-AS-5"
    table.act("place_augury_web", None, 6, at(9, 44).centre)
    table.act("place_killing_ground", None, at(40, 17).centre)
    table.act("place_bastion_gun", None, at(40, 40).centre, at(40, 0).centre)
    assert refused(table, "place_killing_ground") == "OA-G-2"
    strike(bombarded(deployed("Break the Line", table)), (42, 14), unit=ASSAULT)
    assert cited(table.act("shot_at", ASSAULT)) == {"OA-AS-5"}
    assert cited(table.act("shot_at", LINE)) == {"OA-G-5"}
    play_until(table, 1, 1, "shooting")
    assert "Bastion Gun" in guidance.awaited(table.state)
    assert table.state.system.at_hand(table.state.board(None)) == ("fire_gun",)
    shots = table.act("fire_gun", None, dice(6, 4, 1), dice(3), dice(2, 3))
    assert shots.text.endswith("2 hit, 2 wounded and 1 went unsaved")
    table.act("penetrating_hit", None, at(40, 40).centre)
    move_on(table)
    move_on(table, dice(1))
    assert {marker.kind for marker in table.state.markers} == {"killing_ground", "objective"}


def test_oa_as_1_2_and_6_the_late_assets():
    table = deployed("Break the Line")
    assert refused(table, "place_drop_beacon", 4, at(20, 24).centre) == "OA-AS-1"
    assert refused(table, "place_targeting_relay", 4, at(12, 25).centre) == "OA-AS-2"
    assert refused(table, "place_reinforced_redoubt", 6, at(16, 35).centre) == "OA-AS-6"
    table.act("place_drop_beacon", None, 4, at(20, 23).centre)
    table.act("place_targeting_relay", None, at(12, 24).centre)
    table.act("place_reinforced_redoubt", None, 6, at(30, 30).centre)
    bombarded(table)
    assert table.state.system.at_hand(table.state.board(None)) == ("orbital_strike",)
    extra = table.act(
        "orbital_strike", None, at(40, 10).centre, dice(2), dice(6, 6, arrow=0), True, dice(1, 1, arrow=0)
    )
    assert (extra.rulings[-1].measured, refused(table, "orbital_strike")) == (pytest.approx(inches(2)), "OA-AS-2")
    strike(table, (22, 22), unit=ASSAULT)
    assert "OA-AS-1" in cited(table.state.last_call("outcome", ASSAULT))
    assert "only Glancing" in table.act("penetrating_hit", None, at(30, 30).centre).text
    play_until(table, 1, 1, "movement")
    table.act("rush", LINE)
    table.move(t2=(12, 27))
    play_until(table, 1, 1, "assault")
    move_on(table, dice(2))
    assert {marker.kind for marker in table.state.markers} == {"drop_beacon", "objective"}
