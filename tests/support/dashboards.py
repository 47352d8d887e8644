"""The game on a `Table`, served as a live one with no camera."""

import threading
from contextlib import closing
from types import SimpleNamespace

from referee.dashboard.access import Access
from referee.dashboard.app import night_dashboard
from referee.dashboard.server import Server, listen
from referee.live.game import LiveGame
from referee.live.match import Match
from referee.live.night import Night
from referee.live.preparation import Preparation
from referee.record.game_file import GameFile
from tests.support.games import SIZE


def serve(stack, folder, table, lan=False, dice_note=None):
    """Until the stack is closed. Gives its access, with the live `game`."""
    file = stack.enter_context(closing(GameFile(folder / "served.game", writing=True)))
    game = stack.enter_context(closing(LiveGame(file, SIZE)))
    for command, _ in table.steps[1:]:
        game.submit(command)
    eyes = SimpleNamespace(
        problem=None, warning=None, hands=False, reads_dice=not dice_note, dice_note=dice_note, picture=bytes
    )
    night, listener = Night(Preparation()), stack.enter_context(listen(0))
    night.match = Match(game, eyes, None, None)
    access = Access(listener.getsockname()[1], lan)
    access.game = game
    server = Server(night_dashboard(night, access))
    (thread := threading.Thread(target=server.run, args=([listener],))).start()
    stack.callback(thread.join)
    stack.callback(setattr, server, "should_exit", True)
    return access
