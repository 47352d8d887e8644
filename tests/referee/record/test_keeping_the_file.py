"""A game's file is deleted, moved, replaced or locked while the game is being played."""

import errno
import os
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from referee.game.commands import Sight
from referee.record.game_file import GameFile, NotSavedError
from referee.record.replay import Replay
from referee.session.play.game import LiveGame
from referee.session.remembered.memory import Choices, remember
from tabletop.errors import BadInputError
from tabletop.tracks import Track
from tests.support.games import SIZE, at
from tests.support.mishaps import MISHAPS, NOT_A_GAME
from tests.support.waiting import until

PICTURE = np.random.default_rng(0).integers(255, size=(200, 300, 3), dtype=np.uint8)


@pytest.fixture
def game(tmp_path):
    (folder := tmp_path / "games").mkdir()
    with closing(GameFile(folder / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        put_down(game)
        yield game


def put_down(game):
    number = len(game.state.models) + 1
    game.submit(Sight(tracks=(Track(number, at(3 * number, 5)),)), {0: np.roll(PICTURE, number, axis=0)})


def as_a_crash_would_leave_it(game, folder):
    """The state in a copy of the file, if it has a picture for each sighting."""
    try:
        with closing(GameFile(Path(shutil.copy(game.file.path, folder / "left.game")))) as file:
            replay = Replay(file)
            has_pictures = all(replay.picture_after(step) is not None for step in range(2, len(replay.times) + 1))
            return replay.latest if has_pictures else None
    except (OSError, BadInputError):
        return None


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("then", ["the table rests", "play goes on", "it is put away"])
def test_the_whole_game_is_written_again_and_nothing_else_is_lost(game, tmp_path, mishap, then):
    path = game.file.path
    earlier = Path(shutil.copy2(path, tmp_path / "earlier.game"))
    put_down(game)
    MISHAPS[mishap](path, earlier)
    if then == "play goes on":
        put_down(game)
    elif then == "it is put away":
        game.close()
        game.file.close()
    until(lambda: as_a_crash_would_leave_it(game, tmp_path) == game.state, patience_s=10 * (then == "the table rests"))
    others = [each.read_bytes() for each in path.parent.glob("*.game") if each != path]
    assert (others, game.problem) == ([NOT_A_GAME] * ("another file" in mishap), None)


def test_while_it_cannot_be_written_again_the_page_says_so_and_the_game_waits(game, tmp_path):
    folder = game.file.path.parent
    with game.file._lock:
        shutil.rmtree(folder)
        folder.write_text("in the way")
    until(lambda: "Cannot save" in (game.problem or ""), patience_s=10)
    with pytest.raises(NotSavedError):
        put_down(game)
    assert Replay(game.file).latest == game.state
    folder.unlink()
    put_down(game)
    assert as_a_crash_would_leave_it(game, tmp_path) == game.state


def refusing(code):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    return refuse


@pytest.mark.parametrize(
    ("code", "cause"),
    [(errno.EROFS, "disk is read-only"), (errno.EACCES, "permissions"), (errno.EIO, "unplugged")],
)
def test_a_disk_that_is_not_full_is_not_said_to_be_and_the_game_goes_on_when_it_is_back(game, monkeypatch, code, cause):
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "TemporaryFile", refusing(code))
        patch.setattr(os, "fsync", refusing(code))
        game.file._db.execute("PRAGMA query_only = ON")  # for good, like a handle on a disk that was unplugged
        for write in (lambda: game.submit(Sight()), lambda: remember(logo=6)):
            with pytest.raises(BadInputError, match=cause) as refusal:
                write()
            assert "room" not in str(refusal.value)
    put_down(game)
    assert (len(Replay(game.file).latest.models), game.problem) == (2, None)


def test_a_file_that_windows_will_not_replace_for_a_moment_is_waited_for(game, tmp_path, monkeypatch):
    replace, tries = Path.replace, []

    def while_it_is_being_scanned(path, target):
        tries.append(target)
        return (replace if tries.count(target) > 2 else refusing(errno.EACCES))(path, target)

    monkeypatch.setattr(Path, "replace", while_it_is_being_scanned)
    remember(logo=6)
    game.file.path.unlink()
    put_down(game)
    assert (Choices.recalled().logo, as_a_crash_would_leave_it(game, tmp_path)) == (6, game.state)
