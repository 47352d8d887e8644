import threading
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from referee.dashboard.access import Access
from referee.dashboard.app import night_dashboard
from referee.dashboard.server import Server, listen
from referee.live.game import LiveGame
from referee.live.match import Match
from referee.live.night import Night
from referee.live.preparation import Preparation
from referee.record.game_file import GameFile
from tests.support.games import SIZE


@pytest.fixture
def served(tmp_path):
    """Serves the game on a `Table` as a live one, with no camera, and gives its access."""
    with ExitStack() as stack:

        def serve(table, lan=False, dice_note=None):
            file = stack.enter_context(closing(GameFile(tmp_path / "served.game", writing=True)))
            game = stack.enter_context(closing(LiveGame(file, SIZE)))
            for command, _ in table.steps[1:]:
                game.submit(command)
            night, listener = Night(Preparation()), stack.enter_context(listen(0))
            night.match = Match(
                game,
                SimpleNamespace(
                    problem=None,
                    warning=None,
                    hands=False,
                    reads_dice=not dice_note,
                    dice_note=dice_note,
                    picture=bytes,
                ),
                None,
                None,
            )
            access = Access(listener.getsockname()[1], lan)
            server = Server(night_dashboard(night, access))
            (thread := threading.Thread(target=server.run, args=([listener],))).start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return access

        yield serve


@pytest.fixture
def browse(program):
    """Opens an address in a browser of its own."""
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium", "chromium-browser", "google-chrome"))

        def opened(address, size=(1400, 900), script=""):
            page = browser.new_page(viewport={"width": size[0], "height": size[1]}, has_touch=size[0] < 500)
            page.set_default_timeout(90_000)
            page.on("pageerror", lambda error: errors.append(error))
            page.add_init_script(script)
            page.goto(address)
            return page

        yield opened
    assert errors == []
