import json
import re
import shutil
import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from calibration.table import Calibration
from referee.game.commands import Dismiss, JumpTo, Sight
from referee.record import pictures
from referee.record.excerpts import excerpt
from referee.record.game_file import GameFile
from referee.record.replay import Replay
from referee.record.verify import verify
from referee.session.play.game import LiveGame
from referee.session.setup.table import TableSetup
from tabletop.errors import BadInputError
from tests.support import killing
from tests.support.games import SIZE, Table, dice


def picture(step):
    table = np.full((200, 300, 3), 90, np.uint8)
    table[50:70, step * 4 : step * 4 + 20] = 240
    return table


@pytest.fixture(scope="module")
def played_once(tmp_path_factory):
    table, tmp_path = Table(), tmp_path_factory.mktemp("played")
    table.unit("Robert'); DROP TABLE steps;--", 0, (10, 10))
    for step in range(60):
        table.move(t1=(11 + step / 3, 10))
    with closing(GameFile(tmp_path / "a game?.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        for step, (command, _) in enumerate(table.steps[1:], 2):
            game.submit(command, {0: picture(step)})
    return file.path, table


@pytest.fixture
def played(played_once, tmp_path):
    path, table = played_once
    return Path(shutil.copy(path, tmp_path)), table


def test_a_game_reopens_as_it_was_left(played):
    path, table = played
    with closing(GameFile(path, writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        assert game.state == table.state
        assert verify(file).differences == []


@pytest.mark.parametrize("step", [5, 41, 42, 50, 51, 64])
def test_replay_shows_each_step_with_its_picture(played, step):
    with closing(GameFile(played[0])) as file:
        replay = Replay(file)
        assert replay.state_after(step).calls == played[1].state.calls[: step - 5]
        assert np.abs(replay.picture_after(step).astype(int) - picture(step)).max() < 60


def test_each_camera_has_its_own_pictures_and_keeps_them_in_an_excerpt(tmp_path, played_on):
    (table := Table()).unit("Guard", 0, (10, 10))
    table.move(t1=(20, 10))
    game = played_on(tmp_path / "a.game")
    for command, _ in table.steps[1:-1]:
        game.submit(command)
    game.submit(Sight(eyes={0: (0, 1, 2), 2: (3, 4, 5)}), {0: picture(1), 2: picture(20)})
    step = len(Replay(game.file).times)
    assert [game.file.camera_at(each) for each in (step, step + 1)] == [0, 2]
    game.submit(Sight(eyes={2: (6, 7, 8)}), {2: picture(30)})
    assert game.file.camera_at(99) == 2
    game.submit(table.steps[-1][0], {0: picture(40)})
    (tmp_path / "wrong.game").write_bytes(excerpt(whole := Replay(game.file), whole.latest.counts.calls))
    with closing(GameFile(tmp_path / "wrong.game")) as part:
        for replay in (whole, Replay(part)):
            last, file = len(replay.times), replay.file
            assert (file.cameras, file.eyes_by(last)) == ([0, 2], {0: (0, 1, 2), 2: (6, 7, 8)})
            assert replay.picture_after(last, 1) is None
            for step, camera, shown in [(last - 2, 2, 20), (last - 1, 0, 1), (last, 0, 40), (last, 2, 30)]:
                assert np.abs(replay.picture_after(step, camera).astype(int) - picture(shown)).max() < 60


def test_pictures_stay_true_through_small_and_large_changes_and_take_little_room(monkeypatch):
    monkeypatch.setattr(pictures, "_MOST_STRIPS", 5)
    mat = cv2.blur(np.random.default_rng(0).integers(60, 140, (203, 301, 1), np.uint8).repeat(3, 2), (3, 3))
    patcher, kept, wholes = pictures.Patcher(), [], []
    for step in range(10):
        table = mat + np.uint8(60 * (step > 7))  # the lights go up
        table[-20:, -20 - 9 * step :][:, :20] = 230  # a model in the last, short row of blocks
        table[-35:-20, -20 - 9 * step :][:, :20] -= 20  # and its faint shadow
        (patch,) = patcher.patches({0: table})
        kept = [patch] if patch.whole else [*kept, patch]
        wholes += [step] * patch.whole
        assert cv2.blur(cv2.absdiff(pictures.assembled(kept), table), (5, 5)).max() < 14
        assert patch.whole or len(patch.jpeg) < len(kept[0].jpeg) / 4
    assert (wholes, patcher.patches({0: table + 2})) == ([0, 6, 8], [])
    for blocks in (b"odd", b"\xff" * len(kept[1].blocks), b""):
        with pytest.raises(BadInputError, match="damaged"):
            pictures.assembled([kept[0], replace(kept[1], blocks=blocks)])


def test_verify_lists_a_ruling_that_the_rules_would_not_give(played, referee):
    with closing(sqlite3.connect(played[0])) as db, db:
        (events,) = db.execute("SELECT events FROM steps WHERE step = 65").fetchone()
        text = zlib.decompress(events).decode() if isinstance(events, bytes) else events
        db.execute("UPDATE steps SET events = ? WHERE step = 65", (text.replace('"illegal"', '"legal"'),))
    assert '"differences": [{"step": 65' in referee("replay", played[0], "--verify", "--json", status=1)


def test_a_second_referee_cannot_write_to_the_same_game(played):
    with closing(GameFile(played[0], writing=True)), pytest.raises(BadInputError, match="in use"):
        GameFile(played[0], writing=True)


@pytest.mark.parametrize(
    ("pragma", "cause"), [("user_version = 7", "newer"), ("application_id = 0", "not a Table"), ("", "not a game")]
)
def test_a_foreign_or_newer_file_is_left_untouched(played, pragma, cause):
    path = played[0]
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"PRAGMA {pragma or 'user_version'}")
    if not pragma:
        path.write_text("my army list\n" * 50)
    before = path.read_bytes()
    with pytest.raises(BadInputError, match=cause):
        GameFile(path, writing=True)
    assert path.read_bytes() == before


def test_the_timeline_marks_turns_and_faults_with_the_step_before_the_move(played):
    with closing(GameFile(played[0])) as file:
        marks = Replay(file).marks
    fault = next(mark for mark in marks if mark.kind == "fault")
    assert [(mark.step, mark.text) for mark in marks if mark.kind == "turn"] == [(1, "Setting up"), (4, "Round 1")]
    assert (fault.before, fault.text.endswith('over the 18" allowed')) == (5, True)


def test_the_step_before_a_move_is_in_its_own_turn_when_that_was_begun_by_a_tap(recorded):
    table = Table()
    table.unit("Scouts", 0, (10, 10))
    table.move(t1=(10, 13))
    table.do(JumpTo(round=2, phase="movement"))
    table.move(t1=(10, 16))
    with closing(GameFile(recorded(table))) as file:
        last = Replay(file).marks[-1]
    assert (last.kind, last.before) == ("call", last.step - 1)


def test_exports_hold_every_event_and_keep_names_as_text(tmp_path, referee, refusal):
    table = Table()
    table.unit('<script src="x">{{7*7}}', 0, (10, 10))
    table.move(t1=(10, 37))
    table.act("morale_check", 1, 3, dice(5))
    killing.play(
        game := tmp_path / "a.game", [step[0] for step in table.steps[1:]], SimpleNamespace(send=lambda _: None)
    )
    referee("replay", game, "--report", tmp_path / "report.html", "--events", tmp_path / "events.jsonl")
    report, lines = (tmp_path / "report.html").read_text(), (tmp_path / "events.jsonl").read_text().splitlines()
    assert [json.loads(line)["event"] for line in lines] == [
        event.event for _, events in table.steps for event in events if event.event != "beam_kept"
    ]
    assert ("<script" in report, "&lt;script src=&#34;x&#34;&gt;{{7*7}}" in report) == (False, True)
    assert all(text in report for text in ("Round 1", "over the 18", "Morale check: 3+: 5", "data:image/jpeg"))
    assert set(re.findall(r'(?:href|src)="(.{5})', report)) == {"data:"}
    assert "would be lost" in refusal("replay", game, "--report", game)


def test_files_of_format_one_open_whole(tmp_path):
    kept = Path(__file__).parent / "format-1"
    calibration = Calibration.read(kept / "table.json")
    with closing(GameFile(Path(shutil.copy(kept / "orbital-assault.game", tmp_path)), writing=True)) as file:
        assert TableSetup.from_stored(file.setup()).rig.calibrations[0] == calibration
        assert Replay(file).picture_after(9).shape[1] == 152
        assert verify(file).differences == []
        with closing(LiveGame(file, calibration.size_mm)) as game:
            state = game.state
    assert (state.rules, state.leeway, [unit.name for unit in state.units.values()]) == (
        "oa",
        "tournament",
        ["Garrison", "Line", "Assault"],
    )
    assert [call.text for call in state.calls if call.fate == "waived"] == ['Moved 7.05", 1.05" over the 6" allowed']
    assert (len(state.markers), state.procedure.question.d6) == (3, 2)


def test_a_command_reads_back_as_it_was_given_however_its_models_were_picked():
    for picked in permutations((8, 16, 23, 24, 32)):
        command = Dismiss(models=picked)
        assert Dismiss.model_validate_json(command.model_dump_json()).models == command.models == (8, 16, 23, 24, 32)
