"""A jogged table or a sleeve shifts several units at once. That is nobody's move."""

import pytest

from referee.game.commands import GiveOrder, JumpTo, Sight
from tabletop.shapes import in_inches
from tests.referee.game.test_fallible_camera import fallible
from tests.referee.game.test_following import carry, row
from tests.referee.game.test_real_armies import listed, match


def three_a_side(rules, *more):
    """Units 1 to 3 are Blue's, at y = 10, and 4 to 6 are Red's, at y = 30. Each has five tracks, in that order."""
    rows = ((side, x, y) for side, y in enumerate((10, 30)) for x in (8, 24, 40))
    return match(rules, *(listed(f"Squad {side}{x}", side, *row(x, y)) for side, x, y in rows), *more)


def slide(table, units, right=0, up=0):
    models = (model for unit in units for model in table.state.seen_of(unit))
    places = {model.track.id: map(in_inches, model.footprint.centre) for model in models}
    table.move(**{f"t{track}": (x + right, y + up) for track, (x, y) in places.items()})


def is_untroubled(table):
    return (table.state.faults, table.state.counts.doubts) == ([], 0)


@pytest.mark.parametrize("rules", ["li", "w7", "w10"])
@pytest.mark.parametrize("length", [0.5, 1.2, 2.5])
def test_a_jogged_table_uses_up_no_move_and_no_turn(rules, length):
    table = three_a_side(rules)
    slide(table, [1], up=6)
    slide(table, table.state.hosts, up=length)
    slide(table, [2], up=6)
    assert [act.unit for act in table.state.acts.values()] == [1, 2]
    assert (table.turn, is_untroubled(table)) == ((2, 0, "movement"), True)
    assert any("jogged" in call.text for call in table.state.calls) == (length > 1)


def test_a_move_that_is_under_way_goes_on_from_where_the_jolt_left_it():
    table = three_a_side("li")
    slide(table, [1], up=4)
    slide(table, table.state.hosts, up=1.2)
    slide(table, [1], up=2)
    assert table.last.text == 'Moved 6" of 6" allowed'


def test_it_is_a_jolt_however_the_camera_has_swapped_look_alikes():
    table = three_a_side("li")
    slide(table, [1], up=4)
    rows = (row(x, y + 1.2)[::-1] for x, y in ((8, 14), (24, 10), (40, 10), (8, 30), (24, 30), (40, 30)))
    carry(table, 1, [place for each in rows for place in each])
    slide(table, [1], up=2)
    assert (len(table.state.acts), table.last.text) == (1, 'Moved 6" of 6" allowed')


def test_a_jolt_and_a_knock_do_not_add_up_to_a_move():
    table = three_a_side("w10")
    slide(table, table.state.hosts, up=1.2)
    table.move(t16=(8, 32))
    assert table.state.acts == {}


def test_a_hidden_model_is_looked_for_where_the_jolt_left_it():
    table = fallible(three_a_side("w10"))
    table.do(Sight(tracks=table.tracks(t31=(30, 38), t32=(31.5, 38)), gone=(3,)))
    slide(table, table.state.hosts, up=1.2)
    table.put((11, 11.2))
    assert (len(table.state.seen_of(1)), table.did(1)) == (5, [])


def test_a_sleeve_over_two_units_does_not_give_their_side_the_turn():
    table = three_a_side("w10")
    for unit in (1, 2, 3):
        slide(table, [unit], up=5)
    slide(table, [4], up=-5)
    slide(table, [1, 2], right=0.8)
    assert (table.turn, is_untroubled(table)) == ((2, 1, "movement"), True)


def test_two_short_moves_at_once_are_still_moves():
    table = three_a_side("w10")
    slide(table, [1, 2], up=2)
    assert (table.did(1), table.did(2)) == (["normal"], ["normal"])


@pytest.mark.parametrize("how", ["lifted and put back", "jogged"])
def test_no_accident_shows_a_secret_order(how):
    table = three_a_side("li")
    table.do(JumpTo(round=2, phase="orders"))
    for unit in (1, 4):
        table.do(GiveOrder(unit=unit, order="march", by=table.state.units[unit].side))
    if how == "jogged":
        slide(table, table.state.hosts, right=1.6)
    else:
        table.lift(1, 2, 3, 4, 5)
        table.put(*reversed(row(9.3, 10)))
    assert [table.state.order_is_secret(unit, 2) for unit in (1, 4)] == [True, True]
    assert all("March" not in call.text for call in table.state.calls)
