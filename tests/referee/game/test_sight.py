"""Who sees whom, and the shaded ground, as the page asks for them. Red is at (30, 30)."""

from dataclasses import replace

import pytest
import shapely

from referee.game.commands import JumpTo, Sight
from referee.game.queries import sight
from tabletop.errors import BadInputError
from tabletop.shapes import Base, inches
from tabletop.tracks import Track
from tests.support.games import BLUE, RED, at, block, cited

TANK = Base.parse("hull:115x75")
BETWEEN, ROUND_RED = block("ruin", 26, 18, 34, 22), block("ruin", 26, 28, 34, 34)


def walled(piece, *ends):
    return replace(piece, walls=(tuple(at(*end).centre for end in ends),))


def blue_at_red(table):
    return sight.between(table.state, BLUE, RED)


def said(table):
    return ". ".join(blue_at_red(table).lines)


def is_shaded(table, what, *spots, unit=None):
    ground = sight.shade(table.state, 0, what, unit)
    return [bool(shapely.intersects_xy(ground, inches(x), inches(y))) for x, y in spots]


@pytest.mark.parametrize("rules", ["w10", "w11"])
def test_43_a_ruin_between_blocks_sight_and_is_pointed_out(game, rules):
    table = game(rules, (30, 10), terrain=[BETWEEN, block("ruin", 5, 5, 9, 9)])
    answer = blue_at_red(table)
    assert (answer.seeing, answer.is_clear, answer.lines[0]) == (0, False, "Sight to Red is blocked by the ruin")
    assert answer.blocking == [next(piece.id for piece in table.state.landscape if piece.outline == BETWEEN.outline)]
    assert f"{rules.upper()}-43" in cited(table.act("range_and_sight", BLUE, "1"))


def test_42_any_part_of_a_base_sees_any_part_of_the_other(game):
    table = game("w10", (30, 10), (28, 10), terrain=[block("ruin", 22, 18, 30.3, 22)])
    answer = blue_at_red(table)
    assert (answer.seeing, answer.models, answer.lines[0]) == (1, 2, "1 of 2 may see Red: the line is clear")
    assert not shapely.LineString(answer.line).intersects(table.state.landscape[0].polygon)


def test_a_line_that_hangs_on_the_cameras_error_is_left_to_the_eye(game):
    table = game("w10", (30, 10), terrain=[block("ruin", 22, 18, 30.51, 22)])
    assert said(table).startswith("It may see Red: check by eye")


@pytest.mark.parametrize(
    ("rules", "y", "special", "seeing"),
    [("w10", 20, (), 1), ("w10", 18.2, (), 0), ("w10", 18.2, ("Towering",), 1), ("w11", 18.2, (), 1)],
)
def test_43_who_sees_out_of_a_ruin(game, rules, y, special, seeing):
    assert blue_at_red(game(rules, (30, y), special=special, terrain=[BETWEEN])).seeing == seeing


@pytest.mark.parametrize(
    ("kind", "enemy", "tenth", "eleventh"),
    [("ruin", ("Aircraft",), 1, 0), ("wood", (), 1, 0), ("barricade", (), 1, 0), ("crater", (), 1, 1)],
)
def test_43_what_blocks_in_each_edition(game, kind, enemy, tenth, eleventh):
    tables = (game(rules, (30, 10), enemy=enemy, terrain=[replace(BETWEEN, kind=kind)]) for rules in ("w10", "w11"))
    assert [blue_at_red(table).seeing for table in tables] == [tenth, eleventh]


@pytest.mark.parametrize("rules", ["w10", "w11"])
def test_43_a_drawn_wall_is_no_footprint(game, rules):
    table = game(rules, (30, 20), terrain=[ROUND_RED])
    table.act("draw_wall", None, at(26, 28.2).centre, at(34, 28.2).centre)
    assert said(table).startswith("It may see Red: check by eye")
    assert is_shaded(table, "seen", (30, 20)) == [True]


def test_43_a_wall_leaves_the_line_to_the_eye(game):
    table = game("w11", (30, 20), terrain=[walled(ROUND_RED, (26, 28), (34, 28))])
    assert said(table).startswith("It may see Red: check by eye")


@pytest.mark.parametrize(("height", "kind", "seeing"), [(80, "infantry", 0), (20, "infantry", 1), (80, "vehicle", 1)])
def test_a_hill_blocks_only_what_is_lower(game, height, kind, seeing):
    own = (30, 14, TANK) if kind == "vehicle" else (30, 14)
    table = game("w7", own, type=kind, terrain=[replace(BETWEEN, kind="hill", height=height)])
    assert blue_at_red(table).seeing == seeing


def test_44_hidden_gives_both_answers_until_a_tap_settles_it_for_a_turn(game):
    table = game("w11", (30, 14.5), (31.5, 13), terrain=[ROUND_RED])
    assert (blue_at_red(table).seeing, blue_at_red(table).hangs_on_firing) == (1, True)
    assert 'Red is Hidden beyond 15". If it has fired this turn or last, 2 may see it' in said(table)
    assert 'Hidden beyond 12": then none may see it' in said(table)
    table.do(JumpTo(round=2, side=1, phase="shooting"))
    table.act("has_fired", RED)
    table.do(JumpTo(round=3, side=0, phase="shooting"))
    assert (blue_at_red(table).seeing, blue_at_red(table).hangs_on_firing) == (2, False)
    table.do(JumpTo(round=4, side=0, phase="shooting"))
    assert blue_at_red(table).seeing == 1


@pytest.mark.parametrize(("rules", "enemy"), [("w10", ()), ("w11", ("Monster",))])
def test_44_nothing_else_hides(game, rules, enemy):
    assert blue_at_red(game(rules, (30, 5), enemy=enemy, terrain=[ROUND_RED])).seeing == 1


@pytest.mark.parametrize(
    ("rules", "piece", "words"),
    [
        ("w10", ROUND_RED, "Red has cover"),
        ("w10", block("ruin", 30.2, 29, 34, 34), "Red has no cover"),  # partly in it
        ("w11", block("ruin", 30.2, 29, 34, 34), "Red has cover"),
        ("w10", block("ruin", 30.1, 27, 34, 28), "Red has cover"),  # partly hidden from one attacker
        ("w11", block("ruin", 30.1, 27, 34, 28), "Red has cover against 1 of them"),
        ("w11", block("ruin", 5, 5, 9, 9), "Red has no cover"),
    ],
)
def test_45_cover(game, rules, piece, words):
    assert words in blue_at_red(game(rules, (30, 22), (24, 24), terrain=[piece])).lines


@pytest.mark.parametrize(
    ("rules", "z", "special", "plunges"),
    [
        ("w10", 6, (), True),
        ("w10", 3, (), False),
        ("w11", 3, (), True),
        ("w11", 0, ("Towering",), True),
        ("w11", 0, (), False),
    ],
)
def test_46_plunging_fire(game, rules, z, special, plunges):
    table = game(rules, (30, 20), special=special, terrain=[BETWEEN])
    table.do(Sight(tracks=(Track(2, replace(at(30, 20.4, error=1), z=inches(z)), (0,)),)))
    assert ("Plunging Fire" in said(table)) == plunges


def test_range_counts_only_those_that_see(game):
    places = (30, 24), (30, 17), (30, 4), (20, 30)
    table = game("w10", *places, special=("Range (12/24)",), terrain=[block("ruin", 23, 28, 25, 32)])
    assert 'In 12" range: 1 to 2. In half range: 1. In 24" range: 2. In half range: 1 to 2' in said(table)


def test_a_unit_that_is_off_the_table_is_refused(game):
    with pytest.raises(BadInputError, match="Blue is not on the table"):
        blue_at_red(game("w10", reserve=1))


def test_the_ground_that_the_enemy_sees(game):
    table = game("w11", (5, 5), terrain=[BETWEEN, block("ruin", 50, 26, 56, 34)])
    behind, beside, near_ruin, far_ruin = (30, 10), (10, 10), (30, 20), (53, 30)
    assert is_shaded(table, "seen", behind, beside, near_ruin, far_ruin) == [False, True, True, True]
    assert is_shaded(table, "seen", behind, beside, near_ruin, far_ruin, unit=BLUE) == [False, True, True, False]


@pytest.mark.parametrize("rules", ["w10", "w11"])
def test_the_ground_that_the_enemy_can_reach_and_charge(game, rules):
    table = game(rules, (5, 5), terrain=[block("impassable", 10, 26, 50, 27)])
    assert is_shaded(table, "reached", (36.4, 30), (36.6, 30), (30, 24.5)) == [True, False, False]
    edge = 30.5 + 6 + 12
    assert is_shaded(table, "charged", (edge - 0.1, 30), (edge + 0.1, 30), (30, 22)) == [True, False, False]


@pytest.mark.parametrize(("kind", "is_reached"), [("infantry", True), ("vehicle", False)])
def test_only_some_come_through_a_wall(game, kind, is_reached):
    table = game("w10", (5, 5), terrain=[walled(block("ruin", 40, 10, 56, 14), (40, 14), (56, 14))])
    other = table.unit("Other", 1, (48, 16), type=kind)
    assert is_shaded(table, "reached", (48, 11), (48, 20), (33, 30), unit=other) == [is_reached, True, False]


@pytest.mark.parametrize(("rules", "gap"), [("w10", 9), ("w11", 8)])
def test_where_an_enemy_deep_strike_can_land(game, rules, gap):
    table = game(rules, (10, 10))
    assert is_shaded(table, "deep_strike", (10 + gap + 1, 10), (10 + gap + 1.3, 10)) == [False, True]


@pytest.mark.parametrize("rules", ["li", "w3", "w7", "oa", "w10", "w11"])
@pytest.mark.parametrize("phase", ["deployment", "movement"])
def test_every_game_shades_every_ground_that_it_offers(game, rules, phase):
    pieces = [BETWEEN, block("wood", 33, 28, 36, 33), block("structure", 22, 28, 26, 33, height=90)]
    table = game(rules, (10, 10), terrain=pieces, round=1, phase=phase)
    assert all(sight.shade(table.state, 0, what, BLUE).area > 0 for what in sight.shades(table.state))
    assert ("deep_strike" in sight.shades(table.state)) == (rules != "w3")
