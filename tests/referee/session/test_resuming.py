"""A game that is put away, and taken up again under a camera that was hung afresh."""

import json
import sqlite3
import time
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest

from calibration.files import from_stored
from hardware.cameras import Feed
from hardware.virtual.mats import Mat
from referee.game.commands import FormUnit, JumpTo, SetPause
from referee.game.commands.pauses import astray
from referee.record.excerpts import excerpt
from referee.record.game_file import GameFile
from referee.record.replay import open_replay
from referee.session.play.match import playing
from referee.session.setup.table import TableSetup
from tests.support.tables import compare
from tests.support.yard import RED, WEBCAM, Yard
from vision.scanner import Scanner

REHUNG = replace(WEBCAM, eye=(480, 330, 1150), roll=184)


def until(game, condition):
    give_up = time.monotonic() + 90
    while not condition(game.state):
        assert time.monotonic() < give_up
        time.sleep(0.05)


@contextmanager
def played(path, yard):
    with closing(GameFile(path, writing=True)) as file, closing(Feed(yard.table)) as feed:
        setup = TableSetup.from_stored(file.setup()) if file.setup() else yard.setup
        with playing(file, setup, [feed], None) as match:
            until(match.game, lambda _: match.watcher.picture())
            yield match


def begun(path, yard):
    for n in range(12):
        yard.add(80 + 65 * n, 70 + 55 * (n % 4), livery=RED)
    with played(path, yard) as match:
        until(match.game, lambda state: len(state.models) == 12)
        match.game.submit(FormUnit(name="All", side=0, move_inches=6, models=[*match.game.state.models]))
        return match.game.state


def test_a_camera_hung_the_other_way_round_is_found_and_a_move_made_meanwhile_is_measured(tmp_path):
    before = begun(path := tmp_path / "a.game", yard := Yard())
    yard.rearranged(REHUNG)
    yard.table.put(0, (80, 250))
    with played(path, yard) as match:
        until(game := match.game, lambda state: state.models != before.models and len(state.models_of(1)) == 12)
        assert [place.centre for place in astray(game.state).values()] == [pytest.approx((80, 70), abs=1)]
        game.submit(SetPause(paused=""))
        first = game.state.last_call("move", 1)
        yard.table.put(0, (80, 300))
        until(game, lambda state: state.last_call("move", 1) != first)
    lengths = [call.rulings[0].measured for call in (first, game.state.last_call("move", 1))]
    assert lengths == pytest.approx([180, 230], abs=1.5)
    assert sorted(piece.kind for piece in game.state.terrain) == ["hill", "structure"]


def test_on_a_plain_cloth_it_is_found_by_the_last_picture_with_wider_errors(tmp_path):
    yard = Yard(mat=Mat(np.full((840, 1350, 3), (0.3, 0.5, 0.35), np.float32), 1.5))
    begun(path := tmp_path / "a.game", yard)
    yard.rearranged(replace(WEBCAM, aim=(470, 262), roll=3))
    with played(path, yard) as match:
        until(match.game, lambda state: not state.paused)
    seen = [model.footprint for model in match.game.state.models_of(1)]
    assert len(compare(yard.truth, seen, within=3)[0]) == 12


def test_a_failure_in_vision_is_shown_and_logged_and_the_game_goes_on(tmp_path, monkeypatch, caplog):
    with played(tmp_path / "a.game", yard := Yard()) as match:
        with monkeypatch.context() as patch:
            patch.setattr(Scanner, "scan", lambda *_: 1 / 0)
            yard.add(300, 100)
            until(match.game, lambda _: "failed" in (match.watcher.problems[0] or ""))
        until(match.game, lambda state: state.models and not match.watcher.problems[0])
    assert "ZeroDivisionError" in caplog.text


def test_a_camera_that_is_swung_away_shows_nothing_of_the_room(tmp_path):
    with played(tmp_path / "a.game", yard := Yard()) as match:
        yard.table.photo = lambda: np.random.default_rng(0).integers(200, 255, (1000, 1600, 3), np.uint8)
        until(match.game, lambda _: from_stored(match.watcher.picture()).mean() > 150 or match.watcher.problems[0])
        assert from_stored(match.watcher.picture()).mean() < 150


def test_a_rescan_agrees_with_the_game_and_lists_what_it_does_not_find(tmp_path, referee):
    begun(path := tmp_path / "a.game", yard := Yard())
    with played(path, yard) as match:
        until(game := match.game, lambda state: not state.paused)
        game.submit(JumpTo(round=2, phase="movement"))
        yard.table.put(11, (795, 290))
        until(game, lambda state: state.last_call("move", 1))
    assert json.loads(referee("replay", path, "--rescan", "--json")) == {
        "tables": 2,
        "confirmed": 24,
        "found": 24,
        "differences": [],
    }
    with closing((replay := open_replay(path)).file):
        (part := tmp_path / "wrong.game").write_bytes(excerpt(replay, replay.latest.counts.calls))
    rescanned = json.loads(referee("replay", part, "--rescan", "--json"))
    assert (rescanned["found"] > 0, rescanned["differences"]) == (True, [])
    assert part.stat().st_size < path.stat().st_size
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("DELETE FROM patches WHERE step = (SELECT max(step) FROM patches)")
    differences = json.loads(referee("replay", path, "--rescan", "--json", status=1))["differences"]
    assert [(each["what"], round(each["y"], -1)) for each in differences] == [
        ("missed", 290),
        ("extra", pytest.approx(235, abs=5)),
    ]
