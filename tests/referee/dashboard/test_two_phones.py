"""From `referee play` and two phones to a ruling, through the real pages. The phones' video is rendered."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.pages import LAPTOP, PATIENCE_MS, PHONE, is_whole, press, says
from tests.support.phone_cameras import FILMING, encoded
from tests.support.preparing import seen_from, seen_on_a_walk
from tests.support.serving import serving, state_when

BROWSERS_OWN_TAPS = 3  # on each phone: two to pass the certificate's warning, and one to allow the camera
# The page takes each step itself. On a busy computer the test would dawdle, and the phone would think itself stood.
# Playwright sets no time limit on a script, so it keeps its own.
WALKING = """async ([pictures, stoodAgain, patienceMs]) => {
  for (const [taken, jpeg] of pictures.entries()) {
    const giveUp = performance.now() + patienceMs;
    await show(jpeg);
    for (let looks = 1; document.querySelector("progress")?.value <= taken; looks++) {
      if (performance.now() > giveUp) throw new Error(`Picture ${taken + 1} of the walk was never taken`);
      await new Promise((wake) => setTimeout(wake, 50));
      // A page that was slow to start, or starved, never saw the picture change. So the walker steps to and fro.
      if (looks % 100 === 0) await show(pictures.at(taken - ((looks / 100) % 2)));
    }
  }
  await show(stoodAgain);
}"""
COUNTING = """
  addEventListener("pointerdown", () => note("tap"), true);
  addEventListener("input", ({ target }) => target.type === "text" && note(target.name), true);
"""


@pytest.fixture
def devices(launch):
    """Opens an address on a device of its own. Every tap, and the name of every field typed in, goes in `done`."""
    browser, errors = launch(), []

    def opened(address, size, script=""):
        viewport = {"width": size[0], "height": size[1]}
        page = browser.new_page(viewport=viewport, ignore_https_errors=True)
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error))
        page.expose_function("note", lambda what: opened.done.append(what))
        page.add_init_script(script + COUNTING)
        page.goto(address)
        return page

    opened.done = []
    yield opened
    assert errors == []


def film(phone, jpeg):
    phone.evaluate("show", encoded(jpeg))


def walk_round(phone, laptop, stood_again):
    pictures = [encoded(jpeg) for jpeg in seen_on_a_walk()]
    press(phone, "Walk round the table")
    says(laptop, "#step", "Phone 2 is being walked round")
    phone.wait_for_selector("progress")
    is_whole(phone, "phones-5-walking")
    phone.evaluate(WALKING, [pictures, encoded(stood_again), PATIENCE_MS])


def test_two_phones_from_the_code_to_a_ruling(devices):
    with serving("play") as client:
        laptop = devices(client.link, LAPTOP)
        link = laptop.locator(".camera-code a").get_attribute("href")
        is_whole(laptop, "phones-1-code", ".camera-code img", "#step input", "#step .primary")
        phones = []
        for stand in ("west", "east"):
            phones.append(devices(link, PHONE[::-1], FILMING % encoded(seen_from(stand, "bare"))))
            expect(laptop.get_by_text("Sees the mat")).to_have_count(len(phones))
            is_whole(laptop, f"phones-2-{stand}")
        west, east = phones
        laptop.keyboard.type("76 x 56 cm")
        press(laptop, "The mat is empty")
        says(laptop, "#step", "Walk round the table")
        expect(laptop.get_by_text("Measures to")).to_have_count(2)
        is_whole(laptop, "phones-3-terrain", "#step button")

        film(west, seen_from("west", "terrain"))
        walk_round(east, laptop, seen_from("east, a little out", "terrain"))
        says(laptop, "#work", "Measuring the terrain")
        is_whole(laptop, "phones-6-measuring", "#work progress")
        says(laptop, "#found", "2 pieces of terrain found")
        laptop.wait_for_function("() => document.querySelector('#found img').naturalWidth")
        is_whole(laptop, "phones-7-found", "#found img", "#step .primary")
        assert devices.done.count("tap") + BROWSERS_OWN_TAPS * len(phones) <= 8
        assert set(devices.done) == {"tap", "size"}

        laptop.get_by_label("10th").check()
        press(laptop, "Start the game")
        terrain = state_when(client, lambda state: state.get("terrain"))["terrain"]
        assert sorted(piece["height"] for piece in terrain) == pytest.approx([30, 60], abs=4)
        film(west, seen_from("west", "deployed")), film(east, seen_from("east, a little out", "deployed"))
        mover = min(state_when(client, lambda state: len(state["models"]) == 2)["models"], key=lambda each: each["x"])
        unit = {"do": "form_unit", "name": "Captain", "side": 0, "move_inches": 3, "models": [mover["id"]]}
        client.post("api/command", json=unit).raise_for_status()
        client.post("api/command", json={"do": "jump_to", "round": 1, "phase": "movement"}).raise_for_status()
        film(west, seen_from("west", "moved")), film(east, seen_from("east, a little out", "moved"))
        for page, ruling in ((laptop, "#rulings .open"), (west, "#ruling"), (east, "#ruling")):
            expect(page.locator(ruling)).to_contain_text(re.compile(r'10\.[23]\d?"'))
        is_whole(west, "phones-8-ruling", "#ruling")

        east.close()
        says(laptop, "#devices", "No picture from Phone 2")
        says(laptop, "#devices", "Table in view")
        is_whole(laptop, "phones-9-one-is-lost", "#devices button")
        press(laptop, "Carry on without it")
        expect(laptop.locator("#devices .down")).to_have_count(0)
