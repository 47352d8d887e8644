"""The demo, from virtual pixels and serial frames to the real page."""

import pytest
from playwright.sync_api import expect

from referee.demo.scripts import SHOWS
from referee.rules.systems.catalogue import SYSTEMS
from tests.support.pages import BARS, choose, drag, is_whole, press, says, tap
from tests.support.serving import serving, state_when


@pytest.fixture
def demo(browse):
    with serving("demo") as client:
        yield browse(client.link), client


@pytest.fixture
def quick_demo(browse):
    with serving("demo", "--quick") as client:
        yield browse(client.link), client


def test_the_demo_plays_into_round_two_with_no_taps_and_both_phones_are_in_its_replay(quick_demo):
    page, client = quick_demo
    expect(page.locator("#demo-phones figure:has(img)")).to_have_text(["Phone 1", "Phone 2"])
    # The demo moves on by itself, so only what it leaves behind is looked at.
    says(page, "#turn", "Round 2")
    says(page, "#rulings", "It may move now")
    press(page, "Earlier rulings")
    for said in ("Moved 4.6", "Coherency", "Marched"):
        expect(page.locator("#rulings")).to_contain_text(said)
    expect(page.locator("#rulings .open")).to_have_count(0)
    state = client.get("api/state").json()
    assert [(roll["source"], roll["text"][:5]) for roll in state["rolls"]] == [("camera", "arrow")]
    assert [ruling["title"] for ruling in state["rulings"] if ruling["verdict"] == "illegal"] == ["Red's Auxilia"]
    assert (state["round"], len(state["models"])) == (2, page.locator("#overlay .base").count())
    press(page, "Replay so far")
    photos = set()
    for camera in (1, 2):
        with page.expect_response(f"**/api/picture*camera={camera - 1}*") as fetched:
            choose(page, "Photos from", f"Camera {camera}")
        photos.add(client.get(fetched.value.url).content)
    assert len(photos - {b""}) == 2
    is_whole(page, "replay-of-two-cameras", "#timeline .buttons > *")


def test_a_visitor_takes_over_regroups_drags_and_deep_strikes_with_typed_dice(demo):
    page, client = demo
    page.get_by_role("button", name="Take over").click()
    state_when(client, lambda state: len(state["units"]) == 5)
    name = "<img src=x onerror=oops()>"
    drag(page, (930, 690), (1100, 570))
    press(page, "Make a new unit")
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Move, inches").fill('2.5"')
    page.get_by_role("button", name="Make the unit").click()
    expect(page.locator("#units")).to_contain_text(name)
    drag(page, (980, 635), (980, 410))
    # The first move of all stays behind its own lines, as a redeployment would.
    says(page, "#rulings", "unless an ability allows it")
    press(page, "It is a fault")
    expect(page.locator("#rulings .open")).to_contain_text('over the 7.5" allowed')
    page.reload()
    page.get_by_role("button", name="Allow it").click()
    for phase in ("End Movement", "End First fire", "Next round", "End Orders"):
        page.get_by_role("button", name=phase).click()
    page.get_by_role("button", name="Put down a model").click()
    tap(page, 720, 365)
    page.get_by_label("1D6").fill("6")
    page.get_by_role("button", name="Drag the arrow").click()
    drag(page, (720, 365), (400, 365))
    page.get_by_role("button", name="Use these").click()
    expect(page.locator("#rulings")).to_contain_text("the Detachment is destroyed")
    expect(page.locator("#rolls .side-0")).to_contain_text("arrow 180\u00b0, 6 Scatter \u00b7 typed")


def test_another_rule_set_is_chosen_and_its_actions_are_answered_on_the_page(demo):
    page, client = demo
    page.get_by_role("button", name="Take over").click()
    state_when(client, lambda state: len(state["units"]) == 5)
    page.get_by_label("Which game").select_option("oa")
    page.get_by_label("2D6").fill("3 5")
    page.get_by_role("button", name="Use these").click()
    expect(page.locator("#awaited")).to_contain_text("Which mission?")
    page.get_by_role("button", name="Planetfall").click()
    expect(page.locator("#awaited")).to_contain_text("Step 3")
    press(page, "Setting up", "Orbital strikes")
    expect(page.locator("#awaited")).to_contain_text("Step 8")
    page.get_by_label("Actions on the table").select_option("place_objective")
    expect(page.locator("#awaited")).to_contain_text("Tap the middle")
    tap(page, 620, 520)
    expect(page.locator("#overlay .marker")).to_have_count(1)
    expect(page.locator("#awaited")).to_contain_text("Tap where")
    tap(page, 540, 620)
    page.get_by_label("1D6").fill("6")
    page.get_by_role("button", name="Use these").click()
    page.get_by_label("Cool of Auxilia").fill("2")
    page.get_by_role("button", name="Use this").click()
    page.get_by_label("2D6").fill("66")
    page.get_by_role("button", name="Use these").click()
    expect(page.locator("#units .card", has_text="Auxilia")).to_contain_text("Pinned")


def test_the_demo_is_restarted_and_plays_11th_edition_with_no_taps(quick_demo):
    page, client = quick_demo
    page.get_by_label("Restart the demo").select_option("w11")
    says(page, "#units", "Marines")
    says(page, "#turn", "Round 1 \u25c6 Red")
    says(page, "#rulings", "Charged")
    is_whole(page, "demo", *BARS)
    state = state_when(client, lambda state: not state["demo"]["playing"], patience_s=300)
    faults = [(each["text"].partition(":")[0], each["outcome"]) for each in client.get("api/faults").json()]
    assert faults == [("Red's Raiders", "Put right"), ("Blue's Terminators", "Put right")]
    assert (state["game"]["rules"], state["turn_name"]) == ("w11", "Round 2, Blue's turn")


def test_every_rule_set_has_a_demo():
    assert SHOWS.keys() == SYSTEMS.keys()
