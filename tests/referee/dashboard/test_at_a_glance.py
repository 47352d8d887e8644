"""The page in play, as it is read from across the table."""

import io
from itertools import combinations

import pytest
from PIL import Image
from playwright.sync_api import expect

from calibration.shapes import inches
from referee.dashboard.access import SEATS
from referee.game.commands import JumpTo
from tests.support.games import Table, block
from tests.support.pages import press, says, tap

SCREENS = {"television": (1920, 1080), "laptop": (1366, 768), "phone": (390, 844), "phone on its side": (844, 390)}


@pytest.fixture
def table():
    """A crowd of units, and five models that have gone much too far, one at a time."""
    table = Table(block("ruin", 28, 28, 34, 34), rules="w10")
    table.unit("Intercessors", 0, *[(10 + 2 * n, 5) for n in range(5)])
    for n in range(6):
        table.unit(f"Warriors of the {n + 1}th", 1, (27 + 1.5 * n, 36))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    for n in range(5):
        table.move(**{f"t{n + 1}": (10 + 2 * n, 20 + n / 10)})
    return table


def boxes(page, selector):
    return page.locator(selector).evaluate_all("all => all.map((each) => each.getBoundingClientRect().toJSON())")


def overlap(a, b):
    return a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]


def test_on_any_screen_the_table_and_the_fault_are_in_view_and_no_label_overprints(table, served, browse):
    page = browse(served(table).link())
    says(page, "#rulings .lead", "Illegal")
    for name, (width, height) in SCREENS.items():
        page.set_viewport_size({"width": width, "height": height})
        page.reload()
        for part in ("#table", "#awaited", "#rulings .lead p", "#rulings .lead button"):
            expect(page.locator(part).first).to_be_in_viewport(ratio=0.95)
        labels = boxes(page, "#overlay text")
        assert len(labels) >= 6, name
        assert not any(overlap(*pair) for pair in combinations(labels, 2)), name
        assert page.evaluate("document.documentElement.scrollWidth") == width, name


def test_a_fault_of_five_models_is_one_card_one_line_and_one_figure(table, served, browse):
    assert sum(call.is_fault and call.topic == "move" for call in table.state.calls) > 1
    page = browse(served(table).link())
    expect(page.locator("#overlay .arrow.illegal")).to_have_count(5)
    expect(page.locator("#rulings p", has_text="allowed")).to_have_count(1)
    expect(page.locator("#overlay text.illegal")).to_have_count(1)


def test_a_tapped_unit_shows_its_reach_and_likely_acts_and_five_points_are_one_tap(table, served, browse):
    table.do(JumpTo(round=1, side=1, phase="movement"))
    page = browse(served(table).link())
    press(page, "+5 points for Red")
    expect(page.locator("#score .side-1 .points")).to_have_text("5")
    tap(page, inches(27), inches(36))
    says(page, "#tapped", "This turn: nothing yet")
    expect(page.locator("#overlay .ground")).to_have_count(1)
    page.locator("#tapped").get_by_role("button", name="Advance").click()
    expect(page.locator("#step").get_by_label("1D6")).to_be_in_viewport()
    press(page, "Cancel", "Pause")
    says(page, "#awaited", "Paused")
    expect(page.locator("#tapped button, #score button, #rulings button")).to_have_count(0)


def test_the_stream_overlay_is_transparent_and_has_no_controls(table, served, browse):
    access = served(table, lan=True)
    page = browse(f"{access.link()}&overlay")
    expect(page.locator("#rulings .lead")).to_be_visible()
    expect(page.locator("#score")).to_be_visible()
    expect(page.locator(":is(button, select, a, #table):visible")).to_have_count(0)
    picture = Image.open(io.BytesIO(page.screenshot(omit_background=True))).convert("RGBA")
    assert picture.getpixel((picture.width // 2, picture.height // 2))[3] == 0


def test_a_link_from_an_earlier_run_shows_a_page_that_says_what_to_do(table, served, browse):
    access = served(table, lan=True)
    page = browse(f"http://127.0.0.1:{access.port}/?token={access.tokens[SEATS['red']][::-1]}", SCREENS["phone"])
    expect(page.get_by_role("heading")).to_have_text("Scan the code again")
    assert "sans-serif" in page.evaluate("getComputedStyle(document.body).fontFamily")
