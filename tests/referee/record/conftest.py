from contextlib import closing

import pytest

from referee.record.game_file import GameFile
from referee.record.replay import Replay
from referee.record.verify import verify
from referee.session.play.game import LiveGame
from tests.support.games import SIZE
from tests.support.records import as_released


@pytest.fixture
def unpacked(tmp_path):
    """Gives the path of a fresh copy of a game that an earlier release saved."""

    def unpack(name):
        (path := tmp_path / f"{name}.game").write_bytes(as_released(path.name))
        return path

    return unpack


@pytest.fixture
def played_on():
    """Opens a file for play. Whatever is played, it must open again as it was left, and verify."""
    games = []

    def opened(path):
        games.append(LiveGame(GameFile(path, writing=True, durable=False), SIZE))
        return games[-1]

    yield opened
    for game in games:
        game.close()
        game.file.close()
        with closing(GameFile(game.file.path)) as file:
            assert (Replay(file).latest, verify(file).differences) == (game.state, [])


@pytest.fixture
def recorded(tmp_path):
    """Saves the game on a `Table`, and gives the path of its file."""

    def save(table, name="a"):
        path = tmp_path / f"{name}.game"
        with closing(GameFile(path, writing=True, durable=False)) as file, closing(LiveGame(file, SIZE)) as game:
            for command, _ in table.steps[1:]:
                game.submit(command)
        return path

    return save
