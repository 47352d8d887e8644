import shutil
import sqlite3
from contextlib import closing
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from calibration.errors import BadInputError
from calibration.table import Calibration
from referee.game.commands import Dismiss, NextPhase
from referee.live.game import LiveGame
from referee.live.setup import TableSetup
from referee.record.game_file import GameFile, NotSavedError
from referee.record.replay import Replay
from referee.record.verify import verify
from tests.support.games import SIZE, Table


def picture(step):
    table = np.full((200, 300, 3), 90, np.uint8)
    table[50:70, step * 4 : step * 4 + 20] = 240
    return table


@pytest.fixture
def played(tmp_path):
    table = Table()
    table.unit("Robert'); DROP TABLE steps;--", 0, (10, 10))
    for step in range(60):
        table.move(t1=(11 + step / 8, 10))
    with closing(GameFile(tmp_path / "a game?.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        for step, (command, _) in enumerate(table.steps[1:], 2):
            game.submit(command, picture(step))
    return file.path, table


def test_a_game_reopens_as_it_was_left(played):
    path, table = played
    with closing(GameFile(path, writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        assert game.state == table.state
        assert verify(file).differences == []


@pytest.mark.parametrize("step", [5, 41, 42, 50, 51, 64])
def test_replay_shows_each_step_with_its_picture(played, step):
    with closing(GameFile(played[0])) as file:
        replay = Replay(file)
        assert replay.state_after(step).calls == played[1].state.calls[: step - 4]
        assert np.abs(replay.picture_after(step).astype(int) - picture(step)).max() < 60


def test_verify_lists_a_ruling_that_the_rules_would_not_give(played, referee):
    with closing(sqlite3.connect(played[0])) as db, db:
        db.execute("UPDATE steps SET events = replace(events, '\"illegal\"', '\"legal\"') WHERE step = 64")
    assert '"differences": [{"step": 64' in referee("replay", played[0], "--verify", "--json", status=1)


def test_a_second_referee_cannot_write_to_the_same_game(played):
    with closing(GameFile(played[0], writing=True)), pytest.raises(BadInputError, match="in use"):
        GameFile(played[0], writing=True)


@pytest.mark.parametrize(
    ("pragma", "cause"), [("user_version = 2", "newer"), ("application_id = 0", "not a Table"), ("", "not a game")]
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


def test_what_cannot_be_saved_has_not_happened(tmp_path):
    with closing(GameFile(tmp_path / "full.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        file._db.execute("PRAGMA max_page_count = 1")
        with pytest.raises(NotSavedError):
            game.submit(NextPhase(), np.random.default_rng(0).integers(255, size=(300, 300, 3), dtype=np.uint8))
        assert (game.state.phase, len(list(file.steps()))) == ("deployment", 1)
        assert "Make room" in game.problem


def test_files_of_format_one_open_whole(tmp_path):
    kept = Path(__file__).parent / "format-1"
    calibration = Calibration.read(kept / "table.json")
    with closing(GameFile(Path(shutil.copy(kept / "orbital-assault.game", tmp_path)), writing=True)) as file:
        assert TableSetup.from_stored(file.setup()).calibration == calibration
        assert Replay(file).picture_after(9).shape[1] == round(calibration.size_mm[0])
        with closing(LiveGame(file, calibration.size_mm)) as game:
            state = game.state
    assert (state.rules, state.leeway, [unit.name for unit in state.units.values()]) == (
        "oa",
        "tournament",
        ["Garrison", "Line", "Assault"],
    )
    assert [call.text for call in state.calls if call.waived] == ['Moved 7.05", 1.05" over the 6" allowed']
    assert (len(state.markers), state.procedure.question.d6) == (3, 2)


def test_a_command_reads_back_as_it_was_given_however_its_models_were_picked():
    for picked in permutations((8, 16, 23, 24, 32)):
        command = Dismiss(models=picked)
        assert Dismiss.model_validate_json(command.model_dump_json()).models == command.models == (8, 16, 23, 24, 32)
