"""Corrections, phones, lost connections and the replay, on the real page."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.pages import LISTENER, drag, is_whole, press, says, tap
from tests.support.serving import serving, state_when
from tests.support.webcam import webcam
from tests.support.yard import RED, Yard


@pytest.fixture
def night(tmp_path):
    """Blue has two models and Red one, each with a Move of 4 and an Advance Order."""
    yard = Yard()
    for place in ((300, 100), (350, 100)):
        yard.add(*place)
    yard.add(520, 400, livery=RED)
    with webcam(yard.table.photo) as camera:
        options = ["play", "--camera", camera.url, "--game", tmp_path / "night.game", *yard.saved_in(tmp_path)]
        yield yard, camera, options


def form_units(client):
    models = state_when(client, lambda state: len(state["models"]) == 3)["models"]
    for side, name in enumerate(("Tacticals", "Auxilia")):
        own = [model["id"] for model in models if (model["y"] > 300) == side]
        client.post(
            "api/command", json={"do": "form_unit", "name": name, "side": side, "move_inches": 4, "models": own}
        )
        client.post("api/command", json={"do": "give_order", "unit": side + 1, "order": "advance"})


def test_corrections_sounds_and_the_replay_of_a_disputed_move(night, browse):
    yard, _, options = night
    with serving(*options) as client:
        form_units(client)
        page = browse(client.link, script=LISTENER)
        page.get_by_label("Sound").select_option("speech")
        press(page, "Rotate", "Zoom in")
        yard.table.put(1, (350, 180))
        yard.table.put(0, (300, 230))
        says(page, "#rulings .open", 'over the 4" allowed')
        page.evaluate("heard.length = 0")
        press(page, "It has finished")
        page.wait_for_function("() => heard.length === 3")
        assert re.fullmatch(r"Blue's Tacticals. Moved 5.1\d? inches, .* allowed", page.evaluate("heard[2]"))

        tap(page, 300, 230)
        expect(page.locator("#overlay .ring")).to_have_count(3)
        drag(page, (300, 230), (300, 195))
        page.wait_for_function("() => heard.at(-1) === 'Cleared.'")
        press(page, "Undo")
        page.locator("#rulings .open").get_by_role("button", name="Details").click()
        says(page, "#rulings .open .details", "Move distance by Order (LI-C-4)")
        is_whole(page, "details")
        press(page, "Stop checking \u201cMove distance by Order")
        expect(page.locator("#rulings .open")).to_have_count(0)
        press(page, "Check \u201cMove distance by Order\u201d again")
        press(page, "Allow it")

        drag(page, (480, 360), (560, 360), (560, 440), (480, 440), (480, 365))
        press(page, "Casualty")
        says(page, "#score .side-1", "1 lost")
        press(page, "Undo")
        says(page, "#score .side-1", "0 lost")
        press(page, "+1 point for Blue")

        page.locator("#table").press("n")
        page.keyboard.press("Enter")
        says(page, "#selection", "One of")
        page.keyboard.press("Escape")
        tap(page, 600, 300)
        press(page, "25 mm")
        expect(page.locator("#overlay .base")).to_have_count(4)
        press(page, "Undo")
        expect(page.locator("#overlay .base")).to_have_count(3)
        page.get_by_text("Terrain, mission and armies").click()
        press(page, "Draw a piece")
        for corner in ((500, 150), (600, 150), (600, 250)):
            tap(page, *corner)
        press(page, "Save")
        expect(page.locator("#overlay .terrain")).to_have_count(3)
        expect(page.locator("#piece")).to_be_hidden()
        tap(page, 580, 180)
        press(page, "Redraw its outline")
        drag(page, (600, 250), (620, 300))
        press(page, "Save")
        state_when(client, lambda state: state["terrain"][-1]["outline"][2] == pytest.approx([620, 300], abs=2))

        page.locator("#rulings .card", has_text="Allowed").get_by_role("link").first.click()
        press(page, "Measure")
        for button, gap in (("After", r"^(9\.5|9\.6)"), ("Before", r"^13\.[34]")):
            page.get_by_role("button", name=button, exact=True).click()
            drag(page, (300, 230 if button == "After" else 100), (520, 400))
            expect(page.locator("#measures")).to_contain_text(re.compile(gap))
        step = int(page.locator("#scrub").input_value())
        page.get_by_role("button", name="Play", exact=True).click()
        page.wait_for_function("step => scrub.valueAsNumber > step + 1", arg=step)
        with page.expect_download() as download:
            press(page, "Battle report")
        assert "Blue 1, Red 0" in download.value.path().read_text()


def test_phones_see_only_their_own_hidden_orders(night, browse):
    with serving(*night[2], "--lan") as client:
        form_units(client)
        client.post("api/command", json={"do": "jump_to", "round": 2, "phase": "orders"})
        host = browse(client.link)
        press(host, "Join by phone")
        expect(host.locator("#codes img")).to_have_count(3)
        is_whole(host, "join")
        links = [
            str(client.base_url.join(f"?{link.get_attribute('href').partition('?')[2]}"))
            for link in host.locator("#codes a").all()
        ]
        blue, red, spectator = (browse(link, (390, 844)) for link in links)
        blue.get_by_label("Order for Tacticals").select_option("march")
        for page in (host, red, spectator):
            says(page, "#units .side-0", "Hidden")
        expect(blue.get_by_label("Order for Tacticals")).to_have_value("march")
        assert (red.get_by_label("Order for Tacticals").count(), spectator.locator("#controls button").count()) == (
            0,
            0,
        )
        press(red, "Ready")
        says(spectator, "#orders", "Blue is not ready")
        says(spectator, "#orders", "Red is ready")
        is_whole(red, "orders")
        says(red, "#units .side-0", "Hidden")
        press(blue, "Ready")
        says(spectator, "#units .side-0", "March")


def test_a_lost_camera_and_a_lost_referee_lose_nothing(night, browse):
    yard, camera, options = night
    with serving(*options) as client:
        form_units(client)
        page = browse(client.link)
        for broken, why in ((None, "No picture"), (lambda: yard.table.photo()[:480, :640], "changed from 1600x1000")):
            camera.scene = broken
            says(page, "#devices", why)
            says(page, "#awaited", "No rulings")
        yard.table.put(2, (520, 280))
        camera.scene = yard.table.photo
        says(page, "#rulings .open", "Auxilia")
        client.process.kill()
        says(page, ".alert", "not answering")
    with serving(*options, port=client.base_url.port) as client:
        expect(page.locator(".alert").first).to_be_hidden()
        state_when(client, lambda state: not state["paused"])
        press(page, "Allow it")
        says(page, "#rulings", "Allowed")


def test_mending_a_refused_army_leaves_a_saved_one_of_its_name_alone(night, browse):
    with serving(*night[2]) as client:
        client.post("api/armies", json={"name": "Blue's army", "units": [{"name": "Old", "models": 1, "base": "25"}]})
        state_when(client, lambda state: state["models"])
        page = browse(client.link)
        page.get_by_text("Terrain, mission and armies").click()
        press(page, "Blue's army")
        page.get_by_label("Or type a unit").fill("2 New, Transport")
        page.keyboard.press("Enter")
        press(page, "Use this army")
        says(page, "#army .faulty", "needs a number")
        page.locator("#army .rules input").fill("Transport (5)")
        press(page, "Use this army")
        expect(page.locator("#armies")).to_be_hidden()
        saved = client.get("api/armies").json()["armies"]
    assert [(army["name"], army["units"][0]["name"]) for army in saved] == [
        ("Blue's army", "Old"),
        ("Blue's army 2", "New"),
    ]
