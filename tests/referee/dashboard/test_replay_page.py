"""Finding one's way about a recorded game."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from referee.game.commands import JumpTo
from referee.record.replay import open_replay
from tests.support.games import Table
from tests.support.pages import LAPTOP, PHONE, is_whole, press, says


@pytest.fixture
def table():
    """A unit goes much too far and is pulled back, and then dice are thrown."""
    table = Table(rules="w10")
    table.unit("Scouts", 0, (10, 6), (12, 6))
    table.unit("Mob", 1, (50, 44))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    table.throw(1, 2, 3, 4, 5, 6, 6, 6)
    table.move(t1=(10, 24), t2=(12, 24))
    table.throw(1, 1, 2, 3, 4, 5, 6, 6)
    table.move(t1=(10, 11), t2=(12, 11))
    table.do(JumpTo(round=1, side=1, phase="movement"))
    table.move(t3=(50, 40))
    table.throw(2, 2, 3, 3, 4, 5, 6, 6)
    return table


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_corrected_fault_is_found_the_marks_lead_somewhere_and_a_reload_keeps_the_place(table, served, browse, size):
    page = browse(f"{served(table).link()}?game=live", size)
    says(page, "#faults", "Put right")
    page.locator("#faults button").click()
    says(page, "#rulings .open", "Scouts")
    is_whole(page, "replay", "#dispute button", "#timeline .buttons button")
    page.get_by_role("button", name="Before", exact=True).click()
    expect(page.locator("#rulings .open")).to_have_count(0)
    step = page.locator("#scrub").input_value()
    expect(page).to_have_url(re.compile(rf"step={step}\b"))
    page.reload()
    expect(page.get_by_role("button", name="Before", exact=True)).to_have_attribute("aria-pressed", "true")
    says(page, "#position", f"{step} of")
    press(page, "Close", "Go to: Round 1, Red")
    says(page, "#turn", "Red")
    page.locator(".ticks .fault").first.click()
    says(page, "#dispute", "Scouts")


def test_a_step_is_not_shown_until_its_photo_has_come(table, served, browse):
    page, held = browse(f"{served(table).link()}?game=live&step=3"), []
    says(page, "#position", "3 of")
    page.route("**/api/picture*", lambda route: held.append(route))
    with page.expect_request("**/api/picture*step=4*"):
        press(page, "On a step")
    expect(page.locator("#table")).to_have_class("loading")
    says(page, "#position", "3 of")
    held[0].continue_()
    says(page, "#position", "4 of")


def test_a_wrong_ruling_is_saved_as_a_game_that_opens(table, served, browse):
    page = browse(served(table).link(), PHONE)
    press(page, "That was wrong")
    is_whole(page, "that-was-wrong")
    with page.expect_download() as download:
        press(page, "Save the file")
    assert download.value.suggested_filename.endswith("-wrong.game")
    replay = open_replay(download.value.path())
    with closing(replay.file):
        assert replay.latest.calls[-1].text == page.locator("#rulings .lead .said").text_content()
