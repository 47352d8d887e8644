"""The report, the list of faults, past games, and the file for a ruling that was wrong."""

import html
import re
from contextlib import ExitStack, closing
from dataclasses import fields

import numpy as np
import pytest

from referee.follow.account import Account
from referee.game.commands import (
    AddRule,
    AddScore,
    Disband,
    EndTurn,
    GiveOrder,
    JumpTo,
    PressClock,
    Ready,
    SetClock,
    Undo,
    Waive,
)
from referee.record.excerpts import excerpt
from referee.record.game_file import GameFile
from referee.record.replay import open_replay
from referee.record.report import battle_report
from referee.record.story import chapters_of
from referee.session.play.game import LiveGame
from tabletop.errors import BadInputError
from tests.simulation.players import Players
from tests.support.games import SIZE, Table, dice


@pytest.fixture
def replayed(recorded):
    with ExitStack() as stack:

        def replay(table, name="a"):
            stack.callback((opened := open_replay(recorded(table, name))).file.close)
            return opened

        yield replay


def armies(rules):
    table = Table(rules=rules)
    for side, name in enumerate(("Guard", "Raiders")):
        for n in range(3):
            table.unit(f"{name} {'ABC'[n]}", side, (10 + 15 * n, 10 + 30 * side))
    return table


def words(replay):
    page = battle_report(replay).partition("</style>")[2]
    return " ".join(html.unescape(re.sub(r"<b>\d+</b>|<svg.*?</svg>|<[^>]+>", " ", page, flags=re.S)).split())


def test_a_move_is_told_once_as_it_ended_and_a_fault_that_was_put_right_is_not(replayed):
    (table := armies("li")).move(t1=(10, 20))
    table.move(t1=(10, 22))
    table.move(t4=(10, 36))
    table.move(t2=(25, 35))
    assert table.state.faults
    table.move(t2=(25, 15))
    told = words(replay := replayed(table))
    assert (told.count("Marched"), "✕" in told, "Guard A March " in told) == (1, False, True)
    assert len(re.findall(r"<h2>Round 1", battle_report(replay))) == 1
    assert [(fault.turn, fault.outcome) for fault in replay.faults] == [("Round 1", "Put right")]


def test_the_maps_cross_out_the_dead_and_not_a_model_that_was_only_in_hand(replayed):
    (table := armies("w10")).move(t1=(10, 14))
    table.lift(4, 5)
    table.do(EndTurn(side=0))
    table.move(t4=(10, 40))
    table.move(t6=(40, 36))
    assert (table.state.losses, battle_report(replayed(table)).count('class="fallen')) == ((0, 1), 1)


def test_every_fault_can_be_found_with_what_became_of_it(replayed):
    (table := armies("w10")).move(t1=(10, 24))
    table.do(AddRule(unit=1, rule="+3 Move"))
    table.move(t2=(25, 26))
    table.do(Waive(matter=table.state.faults[0].matter))
    table.do(Undo())
    table.do(Waive(matter=table.state.faults[0].matter))
    table.move(t3=(40, 27))
    replay = replayed(table)
    assert [fault.outcome for fault in replay.faults] == ["Overturned", "Allowed", "Still open"]
    overturned = replay.faults[0]
    assert dict(replay.state_after(overturned.step, keeping=overturned.call).log)[overturned.call].is_fault
    told = words(replay)
    assert (told.count("✕"), told.count("(allowed)"), "after all" in told, "Undid" in told) == (2, 1, False, False)


def test_losses_and_points_fall_in_their_turns_and_what_was_undone_is_gone(replayed):
    (table := armies("w11")).move(t1=(10, 14))
    table.do(AddScore(side=0, points=4))
    table.do(EndTurn(side=0))
    table.move(t4=(10, 36))
    table.lift(2)
    table.do(EndTurn(side=1))
    table.do(AddScore(side=1, points=7))
    table.do(AddScore(side=0, points=9))
    table.do(Undo())
    chapters = chapters_of(replayed(table))
    assert [chapter.score for chapter in chapters] == [[0, 0], [4, 0], [4, 0], [4, 7]]
    assert [chapter.wiped_out for chapter in chapters] == [set(), set(), {2}, set()]


def test_the_turns_are_told_in_order_once_who_went_first_is_corrected(replayed):
    table = armies("w11")
    for track, y in ((1, 13), (4, 37), (5, 37), (6, 37)):
        table.move(**{f"t{track}": (10 + 15 * ((track - 1) % 3), y)})
    table.do(AddScore(side=1, points=2))
    table.do(EndTurn(side=1))
    table.move(t2=(25, 13))
    _, first, second = chapters_of(replayed(table))
    assert [(each.turn.side, len(each.acts), each.score) for each in (first, second)] == [
        (1, 3, [0, 2]),
        (0, 1, [0, 2]),
    ]


def test_an_undone_roll_is_not_told(replayed):
    (table := armies("li")).act("morale_check", 1, 3, dice(5))
    table.do(Undo(agreed=True))
    assert "Morale" not in words(replayed(table))


@pytest.mark.parametrize("rules", ["li", "w11"])
def test_a_whole_game_is_told_with_every_loss(rules, replayed):
    (players := Players(rules, seed=0)).play(2)
    chapters = chapters_of(replay := replayed(players.table))
    assert sum(chapter.losses.total() for chapter in chapters) == sum(replay.latest.losses) > 0
    assert all(chapter.acts for chapter in chapters[1:])
    assert [each.last_step for each in chapters] == sorted({each.last_step for each in chapters})


def test_past_games_name_the_armies_and_the_score(replayed):
    (table := armies("w11")).unit("Guard D", 0, (50, 10))
    table.do(Disband(unit=4))
    table.do(AddScore(side=1, points=7))
    table.do(JumpTo(round=1, phase="over"))
    summary = replayed(table).file.summary()
    assert summary.armies == ("Guard A, Guard B, Guard C and 1 more", "Raiders B, Raiders C")
    assert (summary.score, summary.is_over) == ((0, 7), True)


def test_the_clock_survives_a_restart_and_charges_nobody_for_it(tmp_path, played_on):
    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        game.submit(SetClock(minutes=10), t=-500)
        game.submit(PressClock(side=1), t=-400)
        game.submit(AddScore(side=0, points=1), t=-370)
    (game := played_on(file.path)).resume()
    assert (game.state.clock.is_running, game.state.clock.used) == (False, (pytest.approx(30), 0))


def test_a_wrong_ruling_is_saved_with_its_pictures_and_runs_again(tmp_path, referee):
    table = armies("w10")
    for step in range(30):
        table.move(t1=(10, 11 + step % 4))
    table.move(t2=(25, 26))
    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        for step, (command, _) in enumerate(table.steps[1:]):
            game.submit(command, {0: np.full((60, 80, 3), 40 * (step % 6), np.uint8)})
    with closing((whole := open_replay(file.path)).file):
        (path := tmp_path / "wrong.game").write_bytes(excerpt(whole, whole.faults[0].call, "It can \x1b[2Jfly"))
        picture = whole.picture_after(len(whole.times))
        with pytest.raises(BadInputError, match="no such ruling"):
            excerpt(whole, 999)
    with closing((part := open_replay(path)).file):
        assert np.abs(part.picture_after(len(part.times)).astype(int) - picture).max() < 5
        assert ("✕" in battle_report(part), b"fly" in part.file.setup()["complaint.txt"]) == (True, True)
    assert len(part.times) == 13
    for name in (each.name for each in fields(Account) if each.compare):
        assert getattr(part.latest, name) == getattr(whole.latest, name)
    assert part.latest.faults == whole.latest.faults
    assert "0 differences" in referee("replay", path, "--verify")


def test_that_file_holds_only_the_orders_that_have_been_shown(replayed):
    def saved(order, shown=False):
        (table := armies("li")).do(JumpTo(round=1, phase="orders"))
        table.do(GiveOrder(unit=1, order=order, by=0))
        table.do(GiveOrder(unit=4, order="advance", by=1))
        if shown:
            table.do(Ready())
        table.move(t4=(10, 30))
        replay = replayed(table, f"{order}-{shown}")
        return excerpt(replay, replay.faults[0].call)

    assert b"first_fire" not in saved("first_fire") and b'"advance",1' in saved("march")
    assert b"first_fire" in saved("first_fire", shown=True)
