"""The chess clock, "My turn is over", and correcting the turn."""

import pytest

from referee.game.commands import (
    AddScore,
    EndTurn,
    GiveOrder,
    JumpTo,
    NextPhase,
    PressClock,
    SetClock,
    SetPause,
    StopClock,
    Undo,
)
from referee.game.queries.turn_names import turn_choices, turn_name
from referee.rules.systems.catalogue import SYSTEMS
from tabletop.errors import BadInputError
from tabletop.shapes import inches
from tests.support.games import Table, dice

BLUE, RED = 0, 1


def armies(rules="w11"):
    """Units and tracks 1 to 3 are Blue's, and 4 to 6 Red's."""
    table = Table(rules=rules)
    for side in (BLUE, RED):
        for n in range(3):
            table.unit(f"Squad {n}", side, (10 + 15 * n, 8 + 32 * side))
    table.do(JumpTo(round=1, phase="movement"))
    return table


def advance(table, *tracks):
    for track in tracks:
        place = table.model(track).footprint
        table.move(**{f"t{track}": (place.x / inches(1), place.y / inches(1) + (3 if track <= 3 else -3))})


def with_a_long_first_move():
    """Too long to be taken for scouting, so that Blue seems to have the first turn."""
    (table := armies()).move(t1=(10, 18))
    return table


def left(table, now):
    return [table.state.clock.left(side, now) for side in (BLUE, RED)]


def choose(table, label):
    table.do(next(each.command for each in turn_choices(table.state) if each.label == label))


@pytest.mark.parametrize("rules", ["w10", "w11", "w7", "w3", "oa"])
def test_saying_it_twice_or_from_two_screens_ends_one_turn(rules):
    advance(table := armies(rules), 1)
    for tap in (EndTurn(by=BLUE), EndTurn(by=BLUE), EndTurn(side=BLUE)):
        table.do(tap)
        assert turn_name(table.state) == "Round 1, Red's turn"
    table.do(EndTurn(by=RED))
    assert (turn_name(table.state), table.state.faults) == ("Round 2, Blue's turn", [])
    table.do(Undo())
    assert table.state.past[-1].what == "the end of Blue's turn"
    table.do(Undo())
    assert table.turn == (1, BLUE, "movement")


def test_a_unit_that_moves_in_two_turns_running_is_no_fault_once_the_turns_are_told():
    advance(table := armies(), 1)
    table.do(EndTurn(side=BLUE))
    table.do(EndTurn(side=RED))
    table.move(t1=(10, 16.5))
    assert (table.turn[:2], table.did(1)) == ((2, BLUE), [table.state.system.plain_move.id] * 2)


def test_a_late_tap_confirms_the_turn_that_the_follower_has_begun():
    advance(table := armies(), 1, 2, 3, 4)
    assert table.turn[:2] == (1, RED)
    table.do(EndTurn(side=BLUE))
    table.do(EndTurn(side=BLUE))
    assert table.turn == (1, RED, "movement")
    assert sum("Red's turn already" in call.text for call in table.state.calls) == 1
    table.move(t4=(10, 40))  # putting the move back would otherwise take the turn back
    assert table.turn[:2] == (1, RED)


def test_a_late_tap_makes_a_queried_move_the_first_of_the_next_turn():
    advance(table := armies(), 1, 4)
    table.do(EndTurn(side=BLUE))
    act = table.state.latest_act(4)
    assert (table.turn[:2], act.turn.side, act.unlisted, table.state.faults) == ((1, RED), RED, False, [])


def test_a_tap_in_the_middle_of_the_other_turn_skips_nothing():
    advance(table := armies(), 1, 2, 3, 4, 5, 6)
    table.lift(1)
    table.do(EndTurn(side=BLUE))
    assert table.turn[:2] == (1, RED)


def test_whoever_first_ends_a_turn_had_the_first_one():
    (table := armies()).do(EndTurn(side=RED))
    assert (table.turn[:2], table.state.turn.first) == ((1, BLUE), RED)


def test_a_move_before_the_battle_is_no_first_turn_once_the_other_side_is_first_to_end_one():
    advance(table := with_a_long_first_move(), 4, 5, 6)
    assert (table.turn[:2], table.state.turn.first) == ((1, RED), BLUE)
    table.do(EndTurn(side=RED))
    table.do(EndTurn(side=RED))
    assert (turn_name(table.state), table.state.turn.first) == ("Round 1, Blue's turn", RED)
    advance(table, 1)
    assert (table.turn[:2], table.state.faults) == ((1, BLUE), [])


def test_nor_are_both_sides_moves_before_the_battle_a_round():
    advance(table := with_a_long_first_move(), 4)
    advance(table, 1, 2, 3)
    assert turn_name(table.state) == "Round 2, Blue's turn"
    table.do(EndTurn(side=BLUE))
    assert (turn_name(table.state), table.state.turn.first) == ("Round 1, Red's turn", BLUE)


def test_a_turn_that_the_players_set_is_not_counted_again():
    advance(table := with_a_long_first_move(), 4)
    table.do(JumpTo(round=2, side=BLUE, phase="movement"))
    advance(table, 1, 2, 3)
    table.do(EndTurn(side=BLUE))
    assert turn_name(table.state) == "Round 2, Red's turn"


def test_a_round_that_began_with_nobody_having_ended_a_turn_was_only_an_extra_move():
    advance(table := with_a_long_first_move(), 2, 3)
    table.lift(6)
    table.move(t1=(10, 28))
    assert table.turn[:2] == (2, BLUE)
    table.do(EndTurn(side=BLUE))
    assert (turn_name(table.state), table.state.faults) == ("Round 1, Red's turn", [])


def test_who_went_first_is_corrected_in_two_taps_and_that_is_undone():
    advance(table := with_a_long_first_move(), 4, 5, 6, 2, 3)
    assert turn_name(table.state) == "Round 2, Blue's turn"
    choose(table, "Round 1, Blue's turn: Red went first")
    assert [act.turn.index for act in table.state.acts.values()] == [0, 0, 0, 1, 1]
    table.do(Undo())
    assert [table.state.latest_act(unit).turn.index for unit in range(1, 7)] == [0, 2, 2, 1, 1, 1]
    assert turn_name(table.state) == "Round 2, Blue's turn"


@pytest.mark.parametrize(("clock_with", "side"), [(None, RED), (BLUE, BLUE)])
def test_one_move_begins_no_turn_while_the_other_sides_time_is_running(clock_with, side):
    (table := armies()).do(SetClock(minutes=90))
    if clock_with is not None:
        table.do(PressClock(side=1 - clock_with))
    advance(table, 1, 2)
    table.move(t4=(10, 37))
    assert table.turn[:2] == (1, side)


def test_where_players_alternate_it_ends_only_the_speakers_unit():
    (table := armies("li")).do(SetClock(minutes=1))
    advance(table, 1)
    table.do(EndTurn(side=BLUE), now=10)
    assert (table.state.acting, table.turn[0]) == (None, 1)
    advance(table, 4)
    table.do(EndTurn(side=BLUE), now=20)
    assert (table.state.acting, table.turn[0], left(table, 30)) == (4, 1, [60, 40])


def test_the_last_turn_ends_the_game_and_its_roll_is_asked_for_once():
    (table := armies("oa")).do(JumpTo(round=5, side=RED, phase="movement"))
    table.do(JumpTo(round=5, side=RED, phase="shooting"))
    table.do(EndTurn(side=RED))
    asked = table.state.procedure
    table.do(EndTurn(by=RED))
    assert table.state.procedure == asked
    table.answer(dice(4))
    assert turn_name(table.state) == "Round 6, Blue's turn"


def test_the_clock_charges_whoever_has_it_and_pressing_it_ends_no_turn():
    advance(table := armies(), 1)
    table.do(SetClock(minutes=10))
    table.do(PressClock(side=RED), now=100)
    table.do(PressClock(by=BLUE), now=130)
    table.do(PressClock(side=BLUE), now=131)
    table.do(PressClock(by=RED), now=140)
    assert (left(table, 150), table.turn) == ([560, 590], (1, BLUE, "movement"))
    table.do(EndTurn(side=BLUE), now=160)
    table.do(SetClock(minutes=1), now=170)
    table.do(StopClock(), now=240)
    assert left(table, 999) == [10, -30]


def test_the_clock_stops_for_a_pause_and_at_the_end():
    (table := armies()).do(SetClock(minutes=10))
    table.do(PressClock(side=RED), now=0)
    table.do(SetPause(paused="by_players"), now=10)
    table.do(SetPause(paused=""), now=500)
    table.do(JumpTo(round=1, phase="over"), now=505)
    assert left(table, 999) == [585, 600]


def test_undoing_the_end_of_a_turn_gives_the_time_since_to_that_turn():
    advance(table := armies(), 1)
    table.do(SetClock(minutes=10))
    table.do(PressClock(side=RED), now=0)
    table.do(EndTurn(side=BLUE), now=10)
    table.do(Undo(), now=30)
    assert left(table, 40) == [560, 600]


def test_the_main_screen_must_name_a_side_and_there_must_be_a_clock():
    for tap, cause in ((EndTurn(), "which player"), (PressClock(side=RED), "Set the clock")):
        with pytest.raises(BadInputError, match=cause):
            armies().do(tap)


@pytest.mark.parametrize("rules", SYSTEMS)
@pytest.mark.parametrize("moves", [(), (4,), (1, 2, 3, 4, 5, 6, 1, 2)])
def test_each_choice_of_turn_leads_where_it_says_even_when_tapped_twice(rules, moves):
    advance(table := armies(rules), *moves)
    start = table.state
    for choice in (each for each in turn_choices(start) if each.group != "end"):
        table.state = start
        table.do(choice.command)
        table.do(choice.command)
        if choice.group == "phase":
            assert (table.state.turn.index, table.state.turn.phase) == (start.turn.index, choice.command.phase)
        elif choice.label == "Deployment":
            assert table.state.setting_up
        else:
            assert turn_name(table.state) == choice.label.replace(" goes first", "'s turn").partition(":")[0]


def test_going_back_a_turn_keeps_what_was_done_in_it():
    advance(table := armies(), 1, 2, 3)
    choose(table, "Round 2, Blue's turn")
    choose(table, "Round 1, Blue's turn")
    assert [len(table.did(unit)) for unit in (1, 2, 3)] == [1, 1, 1]


def test_ending_the_game_counts_the_victory_where_the_rules_do():
    (table := armies("oa")).act("place_objective", None, (inches(10), inches(10)))
    choose(table, "End the game")
    while table.state.procedure:
        table.answer(False)
    assert (table.state.turn.phase, table.state.score) == ("over", [1, 0])
    assert table.state.past[-1].what == "ending the game"
    choose(table, "Round 1")
    assert not table.state.setting_up


@pytest.mark.parametrize(
    ("tap", "words"),
    [
        (AddScore(side=RED, points=3), "Red's 3 points"),
        (NextPhase(), "ending Movement"),
        (JumpTo(round=2, phase="movement"), "the change to Round 2"),
        (GiveOrder(unit=4, order="march", by=RED), "the Order for Red's Squad 0"),
    ],
)
def test_undo_says_what_it_would_undo(tap, words):
    (table := armies("li")).do(tap)
    assert table.state.past[-1].what == words
