"""A game that opens from a checkpoint is the very game that its steps lead to."""

import sqlite3
import zlib
from contextlib import closing
from dataclasses import make_dataclass
from itertools import accumulate

import pytest

from referee.game.commands import AddScore, JumpTo, SetPause, TakeAction, Undo
from referee.game.state import State
from referee.record import checkpoints, history, stored
from referee.record.game_file import GameFile
from referee.record.replay import Replay
from referee.record.verify import verify
from tabletop.errors import BadInputError
from tests.simulation.players import Players
from tests.support.games import INCH, Table, dice, strike

EVERY = 3


@pytest.fixture(autouse=True)
def frequent_checkpoints(monkeypatch):
    monkeypatch.setattr(history, "CHECKPOINT_STEPS", EVERY)


@pytest.fixture
def table():
    """With a fault, a Deep Strike and its dice, an undo, and an action that still waits."""
    table = Table()
    table.unit("Red", 1, (30, 30), move=4)
    table.unit("Drop", 0, reserve=(INCH,) * 2, rules=("Deep Strike",))
    table.do(JumpTo(round=2, phase="movement"))
    table.move(t1=(30, 45))
    table.do(AddScore(side=0, points=3))
    strike(table, (10, 10), dice(3, arrow=0))
    table.move(t2=(13, 10))
    table.put((15, 10))
    table.do(AddScore(side=1, points=5))
    table.do(Undo())
    table.act("morale_check", 1, 3, dice(1))
    table.do(TakeAction(action="morale_check", unit=2))
    return table


def whole(state):
    """With what `==` leaves out."""
    past = [(each.what, each.secret_of, [*map(tuple, each.steps)]) for each in state.past]
    in_the_log = [any(call is each for each in state.calls) for call in state.standing.values()]
    return state, state.began, past, in_the_log


def told(replay):
    return replay.times, replay.marks, replay.faults, replay.retracted, whole(replay.latest)


def opens_as_its_steps_say(path):
    with closing(GameFile(path)) as file:
        assert told(Replay(file)) == told(Replay(file, uses_checkpoints=False))
        states = [*accumulate(file.steps(), history.after, initial=State())]
        replay = Replay(file)
        for step in reversed(range(len(states))):
            assert whole(replay.as_it_was(step)) == whole(states[step])


def test_each_step_is_as_it_was_played(table, recorded):
    assert table.state.faults and table.state.began
    opens_as_its_steps_say(recorded(table))


@pytest.mark.parametrize("rules", ["li", "w11"])
def test_so_is_each_step_of_a_simulated_game(rules, recorded, monkeypatch):
    monkeypatch.setattr(history, "CHECKPOINT_STEPS", 17)
    (players := Players(rules, seed=1)).play(1)
    opens_as_its_steps_say(recorded(players.table))


def test_opening_reads_only_the_last_few_steps(table, recorded, played_on, monkeypatch):
    path, read, reading = recorded(table), [], stored.read
    monkeypatch.setattr(stored, "read", lambda text: read.append(text) or reading(text))
    assert played_on(path).state == table.state
    assert len(read) < 2 * EVERY < len(table.steps) / 3


def test_taps_from_long_before_it_are_undone_in_turn(table, recorded, played_on):
    for paused in ("resumed", ""):  # as after any restart, which no rival account outlasts
        table.do(SetPause(paused=paused))
    game = played_on(recorded(table))
    while table.state.score[0]:
        table.do(Undo(agreed=True))
        game.submit(Undo(agreed=True))
        assert game.state == table.state


@pytest.mark.parametrize("change", ["shape = 'older'", "state = x'0102'", "timeline = NULL", "state = timeline"])
def test_one_that_cannot_be_used_is_passed_over(table, recorded, change):
    with closing(sqlite3.connect(path := recorded(table))) as db, db:
        assert db.execute(f"UPDATE checkpoints SET {change} WHERE timeline NOT NULL").rowcount == 1
    opens_as_its_steps_say(path)


def test_a_new_field_anywhere_in_the_state_is_another_shape(monkeypatch):
    shapes = set()
    for fields in ([("a", int)], [("a", int), ("b", int)], [("a", float)]):
        lasting = {"kept": dict[int, make_dataclass("Outer", [("inner", make_dataclass("Inner", fields) | None)])]}
        monkeypatch.setattr(checkpoints, "_lasting_fields", lasting.copy)
        shapes.add(checkpoints.shape.__wrapped__())
    assert len(shapes) == 3


def test_verify_finds_one_that_was_altered(table, recorded):
    with closing(sqlite3.connect(path := recorded(table))) as db, db:
        (state,) = db.execute("SELECT state FROM checkpoints WHERE step = 6").fetchone()
        altered = zlib.compress(zlib.decompress(state).replace(b'"Red"', b'"Rod"'))
        db.execute("UPDATE checkpoints SET state = ? WHERE step = 6", (altered,))
    with closing(GameFile(path)) as file:
        assert [each["step"] for each in verify(file).differences] == [6]


@pytest.mark.parametrize("change", ["DELETE FROM steps", "UPDATE steps SET events = x'0102'"])
def test_a_step_that_is_lost_behind_one_is_still_reported(table, recorded, change):
    with closing(sqlite3.connect(path := recorded(table))) as db, db:
        db.execute(f"{change} WHERE step = 4")
    with closing(GameFile(path)) as file, pytest.raises(BadInputError, match="damaged"):
        Replay(file).state_after(4)


def test_a_game_from_an_earlier_release_gains_one_when_it_is_played_on(unpacked, played_on):
    (game := played_on(unpacked("0.5.0-clock-dice-and-fault"))).submit(AddScore(side=0, points=1))
    assert game.file.checkpoint_by(99, checkpoints.shape()).step == game.file.step_count
    game.file.close()
    opens_as_its_steps_say(game.file.path)
