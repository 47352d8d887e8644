"""The camera page in Chromium, on the loopback address."""

from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from tests.support.games import Table
from tests.support.pages import PATIENCE_MS, PHONE, is_whole, press, says
from tests.support.phone_cameras import STAND_IN, free_port, inviting, jpeg
from tests.support.waiting import until

ON_ITS_SIDE = PHONE[::-1]


@pytest.fixture(scope="module")
def browser(program, tmp_path_factory):
    film = tmp_path_factory.mktemp("film") / "table.mjpeg"
    film.write_bytes(jpeg((400, 300), 120))
    flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
    with sync_playwright() as playwright:
        path = program("chromium", "chromium-browser", "google-chrome")
        yield playwright.chromium.launch(executable_path=path, args=[*flags, "--use-fake-ui-for-media-stream"])


@pytest.fixture
def scan(browser):
    errors = []
    size = {"width": ON_ITS_SIDE[0], "height": ON_ITS_SIDE[1]}
    with browser.new_context(viewport=size, has_touch=True, ignore_https_errors=True) as context:

        def scanned(link, script=""):
            page = context.new_page()
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", lambda error: errors.append(error))
            page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
            page.add_init_script(script)
            page.goto(link)
            return page

        yield scanned
    assert errors == []


def shows_model_at(phone, x):
    return phone.is_sending and phone.feed.picture()[157, x + 7, 0] > 200


def test_a_phone_sends_with_no_tap_and_comes_back_by_itself_after_lost_wifi_and_a_restart(scan):
    with inviting(port := free_port()) as (night, link):
        page = scan(link)
        (phone,) = night.phones.joined
        until(lambda: phone.is_sending)
        assert phone.feed.picture().shape == (300, 400, 3)
        says(page, "main", "Phone 1")
        page.context.set_offline(True)
        says(page, "h1", "Check the Wi-Fi")
        is_whole(page, "camera-cut-off", "h1")
        page.context.set_offline(False)
    with inviting(port) as (night, _):
        until(lambda: night.phones.get(phone.id).is_sending)


def test_a_standing_phone_sends_only_changes_to_the_table_through_calls_and_turns(scan):
    with inviting(free_port()) as (night, link):
        page = scan(link, STAND_IN)
        (phone,) = night.phones.joined
        until(lambda: shows_model_at(phone, 100))
        assert page.evaluate("opened.at(-1)") == "Back Camera"
        is_whole(page, "camera-aiming", "h1", "#awake", "button")
        page.tap("h1")
        page.wait_for_selector("#awake", state="detached")

        table = Table(rules="w10")
        table.unit("Squad", 0, (8, 10), (9.5, 10))
        table.move(t1=(8, 34), t2=(9.5, 34))
        phone.outline_px, phone.size_px = np.array([[60, 80], [340, 80], [395, 290], [5, 290]]), (400, 300)
        night.match = SimpleNamespace(game=table)
        says(page, "#ruling", table.state.calls[-1].text)
        night.match, last = None, phone.feed.newest.image
        page.evaluate("setInterval(() => (scene.player = (scene.player + 30) % 300), 200)")
        page.wait_for_function("() => modes.focusMode === 'manual'")  # which it does only after a long rest
        assert phone.feed.newest.image is last
        page.wait_for_function("() => modes.exposureMode === 'continuous'")  # that lock darkened the picture

        page.evaluate("scene.model = 200")
        until(lambda: shows_model_at(phone, 200))
        page.evaluate("hide(true)")
        until(lambda: "screen is locked" in (phone.feed.problem or ""))
        page.evaluate("Object.assign(scene, { model: 250, busy: true }), hide(false)")
        says(page, "h1", "busy with a call")
        page.evaluate("Object.assign(scene, { busy: false, size: [300, 400] })")
        press(page, "Try again")
        says(page, "h1", "back on its side")
        until(lambda: "turned" in (phone.feed.problem or ""))
        page.evaluate("scene.size = [400, 300], track.stop()")
        until(lambda: shows_model_at(phone, 250))


def test_a_walk_ends_by_itself_when_the_phone_is_stood_again(scan):
    with inviting(free_port()) as (night, link):
        page, walks = scan(link, STAND_IN), []
        night.phones.ask_for_walk(walks.append)
        press(page, "Walk round the table")
        says(page, "h1", "Walk slowly")
        is_whole(page, "camera-walking", "h1", "button")
        page.evaluate("scene.walking = true")
        until(lambda: night.phones.walk.count >= 8)
        page.evaluate("scene.walking = false, scene.model = 200")
        (walk,) = until(lambda: walks)
        assert len({picture.tobytes() for picture in walk.pictures()}) == walk.count
        until(lambda: shows_model_at(walk.phone, 200))
