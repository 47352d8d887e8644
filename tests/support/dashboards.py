"""The game on a `Table`, served as a live one with no camera."""

import threading
from contextlib import closing
from types import SimpleNamespace

from referee.dashboard.access import Access
from referee.dashboard.app import night_dashboard
from referee.dashboard.server import Server, listen
from referee.record.game_file import GameFile
from referee.session.game_night import GameNight
from referee.session.play.game import LiveGame
from referee.session.play.joining import CameraStatus
from referee.session.play.match import Match
from referee.session.setup.preparation import Preparation
from tests.support.games import SIZE


def unwatched(game, dice_note=None):
    """A match whose one camera is a stand-in. A test may change what is said of it."""
    watcher = SimpleNamespace(warning=None, hands=False, reads_dice=not dice_note, dice_note=dice_note, picture=bytes)
    return Match(game, watcher, SimpleNamespace(statuses=[CameraStatus(0, "Camera 1", None)]))


def serve(stack, folder, table, lan=False, dice_note=None):
    """Until the stack is closed. Gives its access, with the live `game`."""
    file = stack.enter_context(closing(GameFile(folder / "served.game", writing=True)))
    game = stack.enter_context(closing(LiveGame(file, SIZE)))
    for command, _ in table.steps[1:]:
        game.submit(command)
    night, listener = GameNight(Preparation()), stack.enter_context(listen(0))
    night.match = unwatched(game, dice_note)
    access = Access(listener.getsockname()[1], lan)
    access.game = game
    server = Server(night_dashboard(night, access))
    (thread := threading.Thread(target=server.run, args=([listener],))).start()
    stack.callback(thread.join)
    stack.callback(setattr, server, "should_exit", True)
    return access
