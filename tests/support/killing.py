"""A game that is played in another process, to be killed."""

from contextlib import closing

import numpy as np

from referee.record.game_file import GameFile
from referee.session.play.game import LiveGame
from tests.support.games import SIZE


def play(path, commands, shown):
    picture = np.random.default_rng(0).integers(255, size=(200, 300, 3), dtype=np.uint8)
    with closing(GameFile(path, writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        game.listeners.append(lambda state: shown.send(state.counts.calls))
        shown.send(0)
        for step, command in enumerate(commands):
            game.submit(command, {0: np.roll(picture, step, axis=0)} if command.do == "sight" else None)
