"""What the players do next shows what an earlier change was."""

import pytest

from referee.game.commands import Assign
from tests.referee.game.test_following import row
from tests.referee.game.test_real_armies import left, listed, match

FILES = range(6, 54, 6)


def two_lines(rules):
    """Eight units of one model a side. Blue's are units and tracks 1 to 8."""
    blue = [listed(f"Blue {x}", 0, (x, 8)) for x in FILES]
    return match(rules, *blue, *(listed(f"Red {x}", 1, (x, 40)) for x in FILES))


def step_forward(table, *tracks):
    for track in tracks:
        place = table.model(track).footprint
        table.move(**{f"t{track}": (place.x / 25.4, place.y / 25.4 + (4 if track <= 8 else -4))})


def test_when_only_the_units_that_had_not_moved_go_on_to_move_the_round_has_not_changed():
    table = two_lines("li")
    start = table.turn[0]
    step_forward(table, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6)
    table.move(t1=(6, 14.5))
    step_forward(table, 14, 7, 15, 8, 16)
    assert table.turn[0] == start


def test_a_unit_that_goes_back_into_its_fight_after_the_shooting_has_more_likely_charged_than_changed_its_mind():
    walker, others = listed("Walker", 0, (30, 28.5)), listed("Others", 0, (10, 10))
    table = match("w10", walker, others, listed("Guard", 1, (30, 30)), listed("Far", 1, *row(10, 40)))
    table.move(t1=(30, 23))
    table.move(t2=(10, 14))
    table.lift(7, 8)
    table.lift(10)
    table.move(t1=(30.25, 28.6))
    assert [fault.text for fault in table.state.faults] == ["It cannot charge after Falling Back"]


def test_models_that_an_unlisted_ability_returns_are_not_another_units_dead():
    table = match("w10", listed("Warriors", 0, *row(10, 10, count=8)), listed("Raiders", 1, *row(10, 27, count=8)))
    table.lift(6, 7, 8)
    table.move(**{f"t{9 + n}": place for n, place in enumerate(row(10, 23, count=8))})
    table.lift(14, 15, 16)
    table.put(*row(10, 8.5, count=3))
    assert (left(table, 1), left(table, 2), table.state.faults) == (8, 5, [])


def test_a_unit_that_vanished_by_a_transport_and_drops_far_away_had_gone_into_reserve():
    rhino = listed("Rhino", 0, (10, 10), kind="vehicle", rules=("Transport (12)",))
    table = match("w10", rhino, listed("Drop", 0, *row(12, 10, count=3), rules=("Deep Strike",)))
    table.lift(2, 3, 4)
    assert table.state.sheet(2).posting.carrier == 1
    table.move(t5=(30, 36), t6=(31.5, 36))
    table.put(*row(45, 15, count=3))
    assert (table.did(2), table.state.faults) == (["deep_strike"], [])


def test_where_players_alternate_units_that_move_again_in_the_first_round_had_scouted():
    blue = [listed(f"Blue {x}", 0, (x, 8)) for x in FILES]
    table = match("li", *blue, *(listed(f"Red {x}", 1, (x, 40)) for x in FILES), round=1)
    step_forward(table, 1, 2, 9, 3, 11, 4, 12, 5, 13, 6, 14)
    for track, x, y in ((9, 6, 30.5), (2, 12, 17.5), (1, 6, 17.5)):
        table.move(**{f"t{track}": (x, y)})
    step_forward(table, 10, 7, 15, 8, 16)
    assert (table.turn[0], table.state.faults) == (1, [])
    assert [act.unlisted for act in table.state.acts_of(9)] == [True, False]


def amber_notes(table):
    calls = (event.call for _, events in table.steps for event in events if event.event == "called")
    return [call.text for call in calls if call.topic == "note" and call.amber]


def test_a_charge_that_passes_only_because_the_last_move_is_read_afresh_is_pointed_out():
    fading = listed("Riders", 0, (30, 28), rules=('Fade: move 6" after shooting, but cannot charge',))
    table = match("w10", fading, listed("Guns", 0, (10, 10)), listed("Target", 1, *((x, 40) for x in (8, 9.5, 11))))
    table.move(t2=(10, 14))
    table.lift(3, 4)
    table.move(t1=(30, 33))
    assert table.did(1) == ["extra_move"]
    table.move(t1=(30, 38.8))
    assert (table.did(1), table.state.faults) == (["normal", "charge"], [])
    assert amber_notes(table) == ["It cannot charge after Fade, unless that was a Normal move"]


@pytest.mark.parametrize(("other", "is_in_doubt"), [(3, True), (2, False)])
def test_an_arrival_that_could_be_another_unit_says_so(other, is_in_doubt):
    drops = (listed(name, 0, waiting=size, rules=("Deep Strike",)) for name, size in (("First", 3), ("Second", other)))
    table = match("w10", *drops)
    table.put((10, 10), (11.2, 10), (10, 11.2))
    assert table.did(1) == ["deep_strike"]
    assert ["Second" in text for text in amber_notes(table)] == [True] * is_in_doubt


def test_handing_over_one_model_of_an_arrival_hands_over_all_of_it():
    table = match("w10", *(listed(name, 0, waiting=3, rules=("Deep Strike",)) for name in ("First", "Second")))
    first, *_ = table.put((10, 10), (11.2, 10), (10, 11.2))
    table.do(Assign(models=(table.model(first).id,), unit=2))
    assert [(len(table.state.seen_of(unit)), table.did(unit)) for unit in (1, 2)] == [(0, []), (3, ["deep_strike"])]


def test_a_listed_move_before_the_battle_is_not_queried_when_later_moves_show_what_it_was():
    blue = [listed(f"Blue {x}", 0, (x, 8), rules=('Move 6" before the battle',) * (x == FILES[1])) for x in FILES]
    table = match("li", *blue, *(listed(f"Red {x}", 1, (x, 40)) for x in FILES), round=1)
    step_forward(table, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14)
    table.move(t2=(FILES[1], 26))
    assert (table.turn[0], table.state.faults) == (1, [])
    assert [(act.kind, act.unlisted) for act in table.state.acts_of(2)] == [("extra_move", False), ("march", False)]
