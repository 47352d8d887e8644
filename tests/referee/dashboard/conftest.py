import pytest
from playwright.sync_api import sync_playwright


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
