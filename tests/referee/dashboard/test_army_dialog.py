"""Nothing that is entered in the army dialog is lost or doubled."""

import re

import pytest
from playwright.sync_api import expect

from tabletop.shapes import Base
from tabletop.tracks import Track
from tests.support.catalogues import CATALOGUE, LISTED
from tests.support.games import Table, at
from tests.support.pages import LAPTOP, is_whole, press, says
from tests.support.referees import Referee, table_options
from tests.support.serving import serving, state_when
from tests.support.webcam import webcam
from tests.support.yard import Yard

PASTED = "Char1: 1x <b>Warden</b> (95 pts)\n10x Pickets (160 pts)\n2x Hounds (60 pts)"


@pytest.fixture
def client(tmp_path):
    yard = Yard()
    with (
        webcam(yard.table.photo) as camera,
        serving("play", "--camera", camera.url, "--rules", "w10", *yard.saved_in(tmp_path)) as client,
    ):
        yield client


def sizes(units, count):
    return [(unit["name"], unit[count]) for unit in units]


def test_typing_pasting_correcting_and_trimming(client, browse):
    page = browse(client.link)
    rows, line = page.locator("#army .listed li"), page.get_by_label("Or type a unit")

    def use(*names):
        page.get_by_role("button", name="Use this army").dblclick()
        expect(page.locator("#armies")).to_be_hidden()
        state = state_when(client, lambda state: sizes(state["units"], "reserve") == list(names))
        says(page, "#guide", f"Blue has {len(state['units'])} units")
        return [sizes(army["units"], "models") for army in client.get("api/armies").json()["armies"]]

    press(page, "Blue's army")
    line.fill("5 Scouts, 28,5mm, movement 6")
    page.keyboard.press("Enter")
    expect(rows).to_have_count(1)
    line.fill("Mule, tank, move 12")
    page.keyboard.press("Escape")
    page.reload()
    press(page, "Blue's army")
    for _ in range(2):
        page.get_by_label("Or paste a list").fill(PASTED)
        press(page, "Read it")
        expect(page.get_by_label("Or paste a list")).to_have_value("")
    expect(rows).to_have_count(4)
    expect(page.locator("#army .move_inches.guess")).to_have_count(3)
    rows.nth(1).locator(".move_inches input").fill("fast")
    page.keyboard.press("Tab")
    says(page, "#army .faulty", "Move: Cannot read 'fast'")
    rows.nth(1).locator(".move_inches input").fill('5"')
    page.keyboard.press("Tab")
    expect(rows.nth(1).locator(".move_inches input")).to_have_value("5")
    whole = [("<b>Warden</b>", 1), ("Pickets", 10), ("Hounds", 2), ("Scouts", 5), ("Mule", 1)]
    assert use(*whole) == [whole]

    press(page, "Blue's army")
    expect(page.locator("#army .move_inches.guess")).to_have_count(2)
    rows.nth(1).get_by_label("Models").fill("5")
    press(page, "Remove Hounds")
    trimmed = [whole[0], ("Pickets", 5), *whole[3:]]
    assert use(*trimmed) == [whole]

    press(page, "Blue's army")
    page.get_by_label("Change the saved army too").check()
    assert use(*trimmed) == [trimmed]


def test_a_misread_base_is_not_saved_as_the_players_own_and_any_screen_knows_the_guesses(browse, tmp_path):
    with Referee(*table_options(tmp_path), "--rules", "w10") as referee:
        page = browse(referee.link)
        press(page, "Blue's army")
        for count, line in enumerate(("2 Bikes, 75x42, move 12", "Hero, move 6", "Hero, move 6, 40mm", "Hero, move 6")):
            page.get_by_label("Or type a unit").fill(line)
            page.keyboard.press("Enter")
            expect(page.locator("#army .listed li")).to_have_count(count + 1)
        press(page, "Use this army")
        expect(page.locator("#armies")).to_be_hidden()
        places = ((5, "75x36"), (9, "75x42"), (30, "28.5"))
        referee.see(*(Track(x, at(x, 5, Base.parse(base))) for x, base in places))
        for unit, models in ((1, slice(2)), (2, slice(2, 3))):
            seen = sorted(referee.get("state")["models"], key=lambda model: model["x"])
            referee.press("assign", unit=unit, models=[model["id"] for model in seen[models]])
        for screen in (browse(referee.link), page):
            press(screen, "Blue's army")
            expect(screen.locator("#army .base")).to_have_class(["base", "base measured", "base", "base guess"])
        page.get_by_label("Change the saved army too").check()
        press(page, "Use this army")
        expect(page.locator("#armies")).to_be_hidden()
        (army,) = referee.get("armies")["armies"]
    assert [(unit["base"], unit["sources"]["base"]) for unit in army["units"]] == [
        ("75x42", "typed"),
        ("28.5", "measured"),
        ("40", "typed"),
        ("32", "guessed"),
    ]


def test_a_pasted_list_is_filled_in_with_its_credit_and_says_what_it_did_not_read(served, browse):
    page = browse(served(Table(rules="w11")).link(), LAPTOP)
    press(page, "Blue's army")
    page.get_by_label("Or paste a list").fill(
        "Intercessor Squad (80 points)\nRhino (75 points)\nHellblasters 110 pts ???"
    )
    press(page, "Read it")
    squad = page.locator("#army .listed li").first
    for column, text in (("Move", "6"), ("Points", "80")):
        expect(squad.get_by_label(column, exact=True)).to_have_value(text)
    expect(squad.get_by_label("Rules")).not_to_have_value(re.compile("Points"))
    expect(page.locator("#army .move_inches.guess")).to_have_count(0)
    says(page, "#army .unread", "Hellblasters")
    expect(page.locator("#army").get_by_role("link", name="Powered by 40kdc-data")).to_be_visible()
    is_whole(page, "pasted-list")
    page.get_by_label("Or type a unit").fill("Mule, hull:100x60, move 9")
    page.keyboard.press("Enter")
    expect(page.locator("#army .base input").nth(2)).to_have_value("100x60 hull")
    page.locator("#army .base input").nth(2).fill("110 x 60 Hull")
    squad.get_by_label("Points").fill("90")
    press(page, "Use this army")
    says(page, "#units li", "90 points")
    press(page, "Blue's army")
    expect(page.locator("#army .base input").nth(2)).to_have_value("110x60 hull")


def test_a_catalogue_is_added_on_the_page_and_fills_in_the_next_list(served, browse):
    page = browse(served(Table(rules="li")).link(), LAPTOP)
    press(page, "Blue's army")

    def upload(content):
        file = {"name": "Wardens.cat", "mimeType": "application/octet-stream", "buffer": content}
        page.get_by_label("Add a BattleScribe catalogue").set_input_files(file)

    upload(b"Not a catalogue")
    says(page, "#armies", "not a BattleScribe")
    upload(CATALOGUE)
    says(page, "#army .guide", "from Wardens")
    page.get_by_label("Or paste a list").fill(LISTED)
    press(page, "Read it")
    row = page.locator("#army .listed li")
    expect(row.get_by_label("Move", exact=True)).to_have_value("7")
    expect(row.get_by_label("Rules")).to_have_value("Deep Strike")
    expect(row.locator(".move_inches.guess")).to_have_count(0)
    is_whole(page, "catalogue")
