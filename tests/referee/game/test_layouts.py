"""Recognising a tournament layout, checking the table against it, and playing with its walls."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from referee.dashboard.view import view
from referee.game.commands import Begin, DescribePiece, JumpTo, SetRules, Sight, TakeAction, Undo
from referee.game.queries import sight
from referee.rules.core.board import Terrain
from referee.rules.layouts.plan import likeliest
from referee.rules.systems.w10_w11 import layouts
from tabletop.errors import BadInputError
from tabletop.shapes import in_inches, inches
from tests.support.games import Table
from tests.support.layouts import SIZE, exactly, moved, outlined, set_out

KEY, LOPSIDED = "bm-disrupt-vs-assets-01", "bm-disrupt-vs-disrupt-01"
NEAR_EDGE, FAR_EDGE = (inches(30), inches(1)), (inches(30), inches(43))


def seeing(terrain):
    table = Table(rules="w11")
    table.do(Begin(size=SIZE))
    table._terrain = None  # the camera speaks of terrain only when it changes
    table.do(Sight(terrain=terrain))
    return table


def asked(terrain):
    table = seeing(terrain)
    table.do(TakeAction(action="set_up_mission"))
    return table.state.procedure.question


def chosen(blue_at=NEAR_EDGE):
    table = seeing(())
    table.act("set_up_mission", None, "disruption", "priority-assets", KEY, blue_at)
    return table


def told(table, terrain):
    table.do(Sight(terrain=terrain))
    return [each["text"] for each in view(table.state)["layout"]["advice"]]


def but(x, y, **how):
    """The layout, with the piece at that place moved or else taken away."""
    shapes = set_out(KEY)
    (piece,) = (shape for shape in shapes if shapely.intersects_xy(shape, inches(x), inches(y)))
    shapes.remove(piece)
    return [*shapes, moved(piece, how.get("right", 0), how.get("up", 0), how.get("turn", 0))] if how else shapes


HOME, TRIANGLE, BARRIER, PIPES = (50, 36), (35, 36), (26, 31), (12, 20.5)  # the last touches its neighbour


def test_layouts_are_recognised_either_way_round_through_a_cameras_error():
    keys = list(layouts.tournament_layouts())
    every = layouts.either_way_round(keys, SIZE)
    for seed, key in list(enumerate(keys))[::4]:
        alike, is_sure = likeliest(every, outlined(set_out(key, seed % 8 == 0), seed))
        assert (alike[0].id, is_sure) == (key, True)


def test_a_recognised_layout_leaves_only_blues_disposition_and_zone_to_ask():
    table = seeing(outlined(but(*HOME, right=-2), 1))
    table.do(TakeAction(action="set_up_mission"))
    assert [key for key, _ in table.state.procedure.question.options] == [KEY, "another"]
    table.answer(KEY)
    assert [key for key, _ in table.state.procedure.question.options] == ["disruption", "priority-assets"]
    table.answer("priority-assets", NEAR_EDGE)
    by_hand = seeing(())
    by_hand.act("set_up_mission", None, "priority-assets", "disruption", KEY, NEAR_EDGE)
    assert table.last.text == by_hand.last.text
    assert len(table.state.markers) == len(by_hand.state.markers)


@pytest.mark.parametrize("is_turned", [False, True])
@pytest.mark.parametrize("picks", [(LOPSIDED,), ("another", "disruption", "disruption", LOPSIDED)])
def test_the_one_layout_that_differs_end_for_end_is_taken_the_way_it_stands(is_turned, picks):
    table = seeing(terrain := outlined(set_out(LOPSIDED, is_turned), 2))
    table.act("set_up_mission", None, *picks, NEAR_EDGE)
    assert table.state.system.layout(table.state.facts, SIZE).is_turned == is_turned
    assert told(table, terrain) == []


def test_when_it_cannot_tell_it_says_so_and_offers_the_likeliest():
    question = asked(outlined(sorted(set_out(KEY), key=lambda shape: shape.centroid.x)[:8], 3))
    assert "cannot tell" in question.text
    assert (question.options[0][0], question.options[-1][0]) == (KEY, "another")


def test_terrain_that_is_no_layout_costs_no_tap():
    question = asked(exactly(shapely.box(x, 100, x + 150, 250) for x in range(100, 1300, 250)))
    assert question.text == "The terrain is like none of the layouts. Which is Blue's force disposition?"


@pytest.mark.parametrize(
    ("place", "how", "words"),
    [
        (HOME, {"up": 1}, 'Move this ruin 1" towards Blue'),
        (HOME, {"right": 2, "up": -1}, 'Move this ruin 1" towards Red and 2" to Blue\'s left'),
        (TRIANGLE, {"turn": 20}, "Turn this ruin 20° clockwise"),
        (TRIANGLE, {"turn": 180}, "Turn this ruin right round"),
        (BARRIER, {"right": -2, "turn": -30}, "Move this barricade 2\" to Blue's right, and turn it 30° anticlockwise"),
        (PIPES, {"right": -1}, "Move this ruin 1\" to Blue's right"),
        (BARRIER, {}, "A barricade is missing here"),
        (PIPES, {}, "A ruin is missing here"),
    ],
)
def test_one_slip_gets_one_piece_of_advice_which_goes_when_it_is_put_right(place, how, words):
    table = chosen()
    assert told(table, exactly(but(*place, **how))) == [words]
    (roughly,) = told(table, outlined(but(*place, **how), 4))
    assert roughly.split()[:3] == words.split()[:3]
    assert told(table, outlined(set_out(KEY), 5)) == []


def test_directions_follow_where_blue_deploys():
    assert told(chosen(FAR_EDGE), exactly(but(*HOME, right=1, up=1))) == [
        'Move this ruin 1" towards Red and 1" to Blue\'s right'
    ]


def test_a_small_slip_or_a_piece_outlined_in_halves_is_left_alone():
    table, (west, east) = chosen(), (shapely.box(0, 0, inches(50), SIZE[1]), shapely.box(inches(50), 0, *SIZE))
    assert told(table, exactly(but(*HOME, right=0.3, turn=3))) == []
    assert told(table, exactly(half for s in set_out(KEY) for half in (s & west, s & east) if half.area)) == []


def test_an_extra_piece_and_one_of_another_shape_are_pointed_out_but_a_mat_is_not():
    table, spare = chosen(), shapely.box(*map(inches, (1, 39, 5, 43)))
    assert told(table, outlined([*set_out(KEY), spare], 6)) == ["This piece is not in the layout"]
    assert told(table, (*exactly(set_out(KEY)), replace(*exactly([spare]), kind="objective_mat"))) == []
    small = shapely.box(*map(inches, (47, 34, 52, 39)))
    assert told(table, exactly([*but(*HOME), small])) == ["The layout's ruin here has another outline"]


def test_an_outline_that_crosses_itself_is_only_an_extra_piece():
    bow = Terrain("terrain", ((20, 1000), (120, 1100), (120, 1000), (20, 1060)))
    assert set(told(chosen(), (*exactly(set_out(KEY)), bow))) == {"This piece is not in the layout"}


def walls(table):
    return np.array(sorted(wall for piece in table.state.landscape for wall in piece.walls)).reshape(-1, 2, 2)


def test_footprints_that_the_camera_misses_can_be_drawn_in():
    table = chosen()
    assert len(told(table, ())) == 16
    table.act("fill_layout")
    assert told(table, ()) == []
    assert len(walls(table)) == sum(len(area.walls) for area in layouts.layout(KEY, SIZE, False).areas) > 0


def test_walls_follow_a_nudged_piece_and_go_with_the_layout():
    table = seeing(exactly(set_out(KEY)))
    table.act("set_up_mission", None, KEY, "disruption", NEAR_EDGE)
    before = walls(table)
    told(table, exactly(but(*HOME, right=1)))
    shifts = np.linalg.norm(walls(table)[:, None] - before, axis=-1).max(axis=-1).min(axis=1)
    assert sorted(np.round(shifts / inches(1), 1))[-3:] == [0, 1, 1]
    table.do(Undo())
    assert (len(walls(table)), view(table.state)["layout"]) == (0, None)
    with pytest.raises(BadInputError, match="cannot be done"):
        table.act("fill_layout")


def test_a_wall_that_leans_out_over_its_footprint_moves_neither_the_piece_nor_its_walls():
    table, (home,) = chosen(), set(set_out(KEY)) - set(but(*HOME))
    told(table, exactly(set_out(KEY)))
    before = walls(table)
    assert told(table, exactly([*but(*HOME), home | moved(home, 1.2)])) == []
    assert told(table, exactly([*but(*HOME), home | moved(home, -1.8)])) == []
    assert walls(table) == pytest.approx(before, abs=1)


def test_naming_a_piece_keeps_its_walls_and_another_game_has_none():
    table = chosen()
    told(table, exactly(set_out(KEY)))
    ruin = next(piece for piece in table.state.landscape if piece.walls)
    table.do(DescribePiece(piece=ruin.id, kind="building", height=3, floors=(75,)))
    named = next(piece for piece in table.state.landscape if piece.id == ruin.id)
    assert (named.kind, named.floors, named.walls) == ("building", (75,), ruin.walls)
    table.do(SetRules(rules="w10"))
    assert len(walls(table)) == 0


def either_side_of_a_wall(with_walls=True):
    """A table, and places 1.5" inside and outside the long wall of a home ruin."""
    table = chosen()
    told(table, outlined(set_out(KEY), 7))
    home = table.state.board(None).piece_at(tuple(map(inches, HOME)))
    x, y = map(in_inches, max((w.shape for w in home.wall_things), key=lambda w: w.length).centroid.coords[0])
    if not with_walls:
        table.act("layout_walls")
    return table, (x, y + 1.5), (x, y - 1.5)


@pytest.mark.parametrize(
    ("type", "with_walls", "goes_round"),
    [("vehicle", True, True), ("infantry", True, False), ("vehicle", False, False)],
)
def test_its_walls_stop_a_tank_and_not_infantry_unless_they_are_switched_off(type, with_walls, goes_round):
    table, inside, outside = either_side_of_a_wall(with_walls)
    table.unit("Unit", 0, outside, move=12, type=type)
    table.do(JumpTo(round=1, side=0, phase="movement"))
    table.move(t1=inside)
    travelled = max(ruling.measured for ruling in table.state.last_call("move", 1).rulings if ruling.travelled)
    assert travelled > inches(6) if goes_round else travelled == pytest.approx(inches(3))


@pytest.mark.parametrize("with_walls", [True, False])
def test_its_walls_leave_a_line_of_sight_unclear(with_walls):
    table, inside, outside = either_side_of_a_wall(with_walls)
    units = table.unit("Outside", 0, outside), table.unit("Inside", 1, inside)
    assert ("check by eye" in sight.between(table.state, *units).lines[0]) == with_walls


def test_its_footprints_block_sight_with_no_piece_named():
    table = chosen()
    told(table, outlined(set_out(KEY), 8))
    units = table.unit("South", 0, (50, 31)), table.unit("North", 1, (50, 42))
    assert sight.between(table.state, *units).seeing == 0
