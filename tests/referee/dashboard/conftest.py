from contextlib import ExitStack
from functools import partial

import pytest
from playwright.sync_api import sync_playwright

from tests.support.dashboards import serve
from tests.support.pages import visit


@pytest.fixture
def served(tmp_path):
    """Serves the game on a `Table` as a live one, with no camera, and gives its access, with that `game`."""
    with ExitStack() as stack:
        yield partial(serve, stack, tmp_path)


@pytest.fixture(scope="session")
def playwright():
    """It keeps an event loop running in the main thread, so other tests must run theirs in another."""
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def chromium(playwright, program):
    """Starts a Chromium with those flags. The headless shell takes half the time of the others."""
    path = program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return lambda *flags: playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *flags])


@pytest.fixture(scope="session")
def shared_browser(chromium):
    with chromium() as browser:
        yield browser


@pytest.fixture
def launch(chromium, shared_browser):
    """Gives a Chromium with those flags, whose pages share nothing and are closed when the test ends."""
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(chromium(*flags)) if flags else shared_browser
    for context in shared_browser.contexts:
        context.close()


@pytest.fixture
def browse(launch):
    """Opens an address as if in a browser of its own."""
    errors, browser = [], launch()

    def opened(address, size=(1400, 900), script=""):
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, has_touch=size[0] < 500)
        return visit(page, address, script, errors)

    yield opened
    assert errors == []
