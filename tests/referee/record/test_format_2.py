"""Games that 0.3.1 saved. Beside each in the archive is what that release believed, and reported of it."""

import json
import sqlite3
from contextlib import closing

import pytest

from referee.dashboard.view import view
from referee.game.commands import AddRule, Ready, SetPause, Sight, Undo
from referee.record.game_file import GameFile
from referee.record.replay import Replay
from referee.record.report import battle_report
from referee.record.verify import verify
from tabletop.errors import BadInputError
from tabletop.shapes import inches
from tabletop.tracks import Track
from tests.support.games import at
from tests.support.records import as_released, beliefs, games_of_format

SAMPLES = games_of_format(2)


@pytest.fixture
def resumed(played_on, unpacked):
    def resume(name, **moved_meanwhile):
        game = played_on(unpacked(name))
        game.submit(SetPause(paused="resumed"))
        move(game, **moved_meanwhile)
        game.submit(SetPause(paused=""))
        return game

    return resume


def move(game, **places):
    game.submit(Sight(tracks=tuple(Track(int(name[1:]), at(*place), (0,)) for name, place in places.items())))


def orders(state):
    return [[unit["order"] for unit in view(state, side)["units"]] for side in (0, 1)]


def rows(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT * FROM steps").fetchall()


@pytest.mark.parametrize("name", SAMPLES)
def test_it_replays_as_it_was_played_and_verifies(name, unpacked):
    with closing(GameFile(path := unpacked(name))) as file:
        replay, checked = Replay(file), verify(file)
        told = {
            "marks": [f"{mark.step} {mark.kind}: {mark.text}" for mark in replay.marks],
            "rulings": checked.rulings,
            "changes": replay.latest.counts.changes,
            "score": replay.latest.score,
            "round": file.summary().round,
            "orders": orders(replay.latest),
            "beliefs": [beliefs(replay.state_after(step + 1)) for step in range(len(replay.times))],
        }
        assert (checked.differences, "Round 1" in battle_report(replay)) == ([], True)
    in_todays_words = as_released(f"{name}.json").decode().replace("Let stand.", "Played on.")
    assert told == json.loads(in_todays_words.replace("Waived.", "Allowed."))
    assert path.read_bytes() == as_released(path.name)


@pytest.mark.parametrize("name", SAMPLES)
def test_playing_on_leaves_the_old_steps_as_they_were_written(name, unpacked, resumed):
    before = rows(unpacked(name))
    (game := resumed(name)).file.close()
    assert rows(game.file.path)[: len(before)] == before != rows(game.file.path)
    with closing(GameFile(game.file.path)) as file:
        assert (file.summary().round, file.setup()) == (game.state.turn.round, {})


def test_a_game_of_format_1_that_was_resumed_in_format_2_goes_on_with_the_same_move(resumed):
    game = resumed("0.2.0-resumed-by-0.3.1")
    move(game, t3=(30, 3.5), t4=(32, 26))
    assert [fault.unit for fault in game.state.faults] == [2]


def test_secret_orders_stay_secret_until_both_are_ready(resumed):
    game = resumed("0.3.1-orders-secret")
    game.submit(Ready(by=0))
    assert orders(game.state) == [["march", "hidden", None], ["hidden", "advance", None]]
    game.submit(Ready(by=1))
    assert orders(game.state) == [["march", "advance", None]] * 2


def test_an_extra_move_is_an_ability_and_one_that_was_named_keeps_its_distance(resumed):
    game = resumed("0.3.1-extra-moves")
    assert [(ability.does, ability.most) for ability in game.state.units[1].abilities] == [("move", 4)]
    move(game, t1=(10, 20), t2=(11.5, 20))
    assert [(fault.unit, fault.rulings[0].allowed) for fault in game.state.faults] == [(1, inches(4))]


def test_a_move_out_of_turn_that_was_queried_is_settled_by_naming_the_ability(resumed):
    game = resumed("0.3.1-out-of-turn")
    assert (game.state.latest_act(7).unlisted, game.state.last_call("move", 7).asks) == (True, True)
    game.submit(AddRule(unit=7, rule="Move 6 when an enemy ends a move"))
    assert (game.state.last_call("move", 7).asks, game.state.faults, game.state.turn.side) == (False, [], 0)


def test_a_move_that_was_finished_while_the_referee_was_down_counts(resumed):
    game = resumed("0.3.1-half-moved", t1=(10, 17))
    assert [fault.text for fault in game.state.faults] == ['Moved 7", 2" over the 5" allowed']


def test_a_tap_from_before_can_be_undone(resumed):
    game = resumed("0.3.1-orders-secret")
    game.submit(Undo(by=1))
    assert orders(game.state)[1] == ["hidden", None, None]


@pytest.mark.parametrize("damage", ['\'[{"event": "unit_set"}]\'', "'[3]'", "'[{'", "NULL"])
def test_a_damaged_step_is_refused_plainly(unpacked, damage):
    with closing(sqlite3.connect(path := unpacked("0.3.1-half-moved"))) as db, db:
        gone = "DELETE FROM steps WHERE step = 4"
        db.execute(gone if damage == "NULL" else f"UPDATE steps SET events = {damage} WHERE step = 4")
    with closing(GameFile(path)) as file, pytest.raises(BadInputError, match="damaged"):
        Replay(file)
