"""Crashes, full disks, failing rules and strangers' files."""

import random
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from types import SimpleNamespace

import numpy as np
import pytest

from referee.game import move_calls
from referee.game.commands import JumpTo, Sight, TakeAction, Undo, actions
from referee.game.queries.guidance import stage_of
from referee.record.game_file import GameFile, NotSavedError
from referee.record.replay import Replay
from referee.record.verify import verify
from referee.session.play.game import LiveGame
from tabletop.errors import BadInputError
from tabletop.tracks import Track
from tests.support import killing
from tests.support.games import INCH, SIZE, Table, at, dice, strike
from tests.support.referees import quick_processes

NOISE = np.random.default_rng(0).integers(255, size=(300, 300, 3), dtype=np.uint8)


@pytest.fixture
def script():
    table = Table()
    table.unit("Red", 1, (30, 30))
    units = [table.unit(f"Drop {n}", 0, reserve=(INCH,) * 2, rules=("Deep Strike",)) for n in range(2)]
    table.do(JumpTo(round=2, phase="movement"))
    for unit, x in zip(units, (10, 45), strict=True):
        strike(table, (x, 10), dice(3, arrow=0), unit=unit)
        table.move(**{f"t{2 * unit - 2}": (x + 3, 10)})
        table.put((x + 5, 10))
    table.act("morale_check", 1, 3, dice(1))
    table.do(Undo(agreed=True))
    return [command for command, _ in table.steps[1:]], table.state


@pytest.fixture
def live(tmp_path):
    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        yield game


def test_killed_at_a_hundred_moments_each_game_opens_verifies_and_resumes(script, tmp_path):
    (commands, last), chance, caught = script, random.Random(7), set()
    context = quick_processes()
    for number in range(100):
        path, (screen, page) = tmp_path / f"{number}.game", context.Pipe(duplex=False)
        (player := context.Process(target=killing.play, args=(path, commands, page))).start()
        page.close()
        shown = [screen.recv() for _ in range(chance.randint(1, len(commands)))]
        time.sleep(chance.uniform(0, 0.004))
        player.kill()
        player.join()
        with suppress(EOFError):
            while True:
                shown.append(screen.recv())
        with closing(GameFile(path)) as file:
            saved, checked = len(list(file.steps())), verify(file)
        assert (saved >= len(shown), checked.rulings >= shown[-1], checked.differences) == (True, True, [])
        with closing(GameFile(path, writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
            caught.add(game.state.arriving and stage_of(game.state, game.state.arriving))
            for command in commands[saved - 1 :]:
                game.submit(command)
            assert game.state == last
    assert caught == {None, "lead", "dice", "landing", "others"}


@pytest.mark.parametrize("full", ["nearly", "suddenly"])
def test_a_full_disk_stops_pictures_before_events_and_says_so(live, monkeypatch, full):
    live.submit(Sight(), {0: NOISE})
    with monkeypatch.context() as patch:
        if full == "nearly":
            patch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=50 * 2**20))
        else:
            (pages,) = live.file._db.execute("PRAGMA page_count").fetchone()
            live.file._db.execute(f"PRAGMA max_page_count = {pages + 4}")  # room for a step, and not for its picture
        live.submit(Sight(tracks=(Track(1, at(5, 5)),)), {0: NOISE[::-1].copy()})
    assert (len(live.state.models), "pictures are not" in live.problem) == (1, True)
    live.file._db.execute("PRAGMA max_page_count = 99999")
    live.submit(Sight(gone=(1,)), {0: NOISE})
    replay = Replay(live.file)
    assert ([replay.picture_after(step) is None for step in (2, 3, 4)], live.problem) == ([False, True, False], None)


def test_what_cannot_be_saved_has_not_happened(live):
    live.file._db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(NotSavedError):
        live.submit(Sight(tracks=tuple(Track(n, at(n / 5, 5)) for n in range(200))))
    assert (live.state.models, len(list(live.file.steps())), "Make room" in live.problem) == ({}, 1, True)


def test_a_rule_that_fails_is_shown_and_logged_and_the_game_goes_on(live, script, monkeypatch, caplog):
    for command in script[0][:4]:
        live.submit(command)
    with monkeypatch.context() as patch:
        patch.setattr(move_calls, "say", lambda *_: 1 / 0)
        live.submit(Sight(tracks=(Track(1, at(30, 25)),)))
        patch.setattr(actions, "name_of", lambda *_: 1 / 0)
        with pytest.raises(BadInputError, match="nothing has changed"):
            live.submit(TakeAction(action="morale_check", unit=1))
    assert (live.state.models[1].footprint, "not ruled on" in live.state.calls[-1].text) == (at(30, 25), True)
    assert caplog.text.count("ZeroDivisionError") == 2
    live.submit(Sight(tracks=(Track(1, at(30, 3)),)))
    assert (live.state.calls[-1].is_fault, verify(live.file).differences) == (True, [])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("CREATE TRIGGER theirs AFTER INSERT ON steps BEGIN DELETE FROM steps; END", "altered"),
        ("DROP TABLE setup; CREATE VIEW setup AS SELECT 'a' AS name, 'b' AS content", "altered"),
        ("DELETE FROM steps WHERE step = 3", "steps are missing"),
        ('UPDATE steps SET events = \'[{"event": "os.system"}]\' WHERE step = 3', "cannot be read"),
        ('UPDATE steps SET events = \'[{"event": "acts_changed", "forgotten": [9]}]\' WHERE step = 1', "never saw"),
        ("", "damaged"),
    ],
)
def test_a_damaged_or_altered_game_is_refused_and_left_untouched(script, tmp_path, refusal, change, cause):
    killing.play(path := tmp_path / "a.game", script[0], SimpleNamespace(send=lambda _: None))
    with closing(sqlite3.connect(path)) as db:
        db.executescript(change)
    if not change:
        path.write_bytes(path.read_bytes()[:20_000])
    before = path.read_bytes()
    assert cause in refusal("replay", path, "--verify")
    with pytest.raises(BadInputError, match=cause), closing(GameFile(path, writing=True)) as file:
        LiveGame(file, SIZE)
    assert path.read_bytes() == before
