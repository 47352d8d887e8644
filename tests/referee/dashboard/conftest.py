from contextlib import ExitStack
from functools import partial

import pytest
from playwright.sync_api import sync_playwright

from tests.support.dashboards import serve
from tests.support.pages import PATIENCE_MS


@pytest.fixture
def served(tmp_path):
    """Serves the game on a `Table` as a live one, with no camera, and gives its access, with that `game`."""
    with ExitStack() as stack:
        yield partial(serve, stack, tmp_path)


@pytest.fixture
def browse(program):
    """Opens an address in a browser of its own."""
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium", "chromium-browser", "google-chrome"))

        def opened(address, size=(1400, 900), script=""):
            page = browser.new_page(viewport={"width": size[0], "height": size[1]}, has_touch=size[0] < 500)
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", lambda error: errors.append(error))
            page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
            page.add_init_script(script)
            page.goto(address)
            return page

        yield opened
    assert errors == []
