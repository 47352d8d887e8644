"""From `referee play` and a webcam to a ruling, in the browser alone."""

import re
import time

import cv2
import pytest
from playwright.sync_api import expect

from calibration.files import from_stored
from hardware.virtual.table import VirtualTable
from tests.support.pages import is_whole, press, says, tap
from tests.support.serving import serving, state_when
from tests.support.tables import true_calibration
from tests.support.webcam import webcam
from tests.support.yard import BLUE, HILL_AT, HOUSE_AT, RED, SIZE, SMALL, WEBCAM, Yard

ROSTER = """<roster name="&lt;b&gt;First&lt;/b&gt; Company"><forces><force><selections>
  <selection name="Tactical Squad" type="unit">
  <selections><selection name="Marine" type="model" number="3"/></selections>
  </selection></selections></force></forces></roster>"""


@pytest.fixture
def room():
    yard = Yard()
    bare = VirtualTable(SIZE, yard.mat, WEBCAM)
    with webcam(bare.photo) as camera:
        yield yard, bare, camera


def choose_camera(page, camera):
    press(page, "Use a webcam")
    page.get_by_label("network camera").fill(camera.url)
    press(page, "Use it")
    says(page, ".advice", "The picture is sharp")
    is_whole(page, "camera")
    press(page, "Calibrate by hand")
    says(page, "#step", "by hand")
    page.get_by_label("The mat's size").fill("90 x 56 cm")
    is_whole(page, "calibrate")


def show(client, camera, table):
    """And waits until the referee has that picture."""
    camera.scene, give_up = table.photo, time.monotonic() + 90
    while (
        cv2.blur(cv2.absdiff(from_stored(client.get("api/setup/room?whole=true").content), table.photo()), (9, 9)).max()
        > 20
    ):
        assert time.monotonic() < give_up


def tap_in_picture(page, *places):
    for pixel in true_calibration(WEBCAM, SIZE).camera.to_pixels(places).tolist():
        tap(page, *pixel, within="view")


def test_a_first_game_by_the_waved_sheet_and_a_second_from_memory(room, browse, tmp_path):
    yard, bare, camera = room
    with serving("play") as client:
        page = browse(client.link)
        choose_camera(page, camera)
        assert client.get("api/setup/targets.pdf").content.startswith(b"%PDF")
        press(page, "Use the printed sheet")
        for views, (_, photo) in enumerate(bare.calibration_photos()):
            camera.scene = lambda photo=photo: bare._noisy(photo)
            says(page, "#progress", f"{views} view" if views else "\u2713 The corner cards")
        show(client, camera, bare)
        is_whole(page, "sheet")
        press(page, "Use this calibration")
        says(page, "#step", "Measure something known")
        tap_in_picture(page, (100, 100), (700, 100))
        for typed, said in (("60cm", "\u2713"), ("65", "\u2715"), ("23.62", "your 23.62 in"), ("600", "your 600.0 mm")):
            page.get_by_label("The true distance").fill(typed)
            press(page, "Check it")
            says(page, "#progress", said)
            is_whole(page, "check")
        press(page, "Next", "The mat is empty")
        says(page, "#step", "Set up the terrain")
        is_whole(page, "terrain")
        show(client, camera, yard.table)
        press(page, "The terrain is set up")
        says(page, "#found", "2 pieces of terrain found")
        says(page, "#found", "hidden behind terrain")
        expect(page.locator(".marks .unseen").first).to_be_visible()
        expect(page.get_by_role("radio", checked=True)).to_have_count(0)
        page.get_by_label("10th").check()
        press(page, "Start the game")

        says(page, "#guide", "2 not named")
        for place, kind, left in ((HILL_AT, "hill", "1 not named"), (HOUSE_AT, "building", "2 pieces. Tap")):
            page.keyboard.press("Escape")
            tap(page, *place)
            page.get_by_label("Kind").select_option(kind)
            is_whole(page, "piece")
            press(page, "Save")
            says(page, "#guide", left)
        drawn = {"do": "describe_piece", "kind": "crater", "outline": [(600, 150), (700, 150), (700, 250)]}
        client.post("api/command", json=drawn)
        press(page, "Blue's army")
        (roster := tmp_path / "list.ros").write_text(ROSTER)
        page.get_by_label("Import from").set_input_files(roster)
        expect(page.locator("#army").get_by_label("Models")).to_have_value("3")
        press(page, "Use this army", "Red's army")
        page.get_by_label("Or type a unit").fill('2 Boyz, 25mm, 5"')
        page.keyboard.press("Enter")
        press(page, "Use this army")
        squad = [yard.add(x, 80, livery=BLUE) for x in (300, 350, 400)]
        says(page, "#units", "3 on the table")
        yard.add(*HILL_AT, SMALL, RED)
        press(page, "Red's Boyz")
        yard.add(HILL_AT[0] + 35, HILL_AT[1], SMALL, RED)
        says(page, "#units .side-1", "2 on the table")
        assert [model["z"] for model in client.get("api/state").json()["models"] if model["base"] == "25"] == [30, 30]
        press(page, "Start round 1")
        says(page, "#awaited", "Whoever moves first")
        yard.table.put(squad[0], (300, 411))
        expect(page.locator("#rulings .open")).to_contain_text(re.compile(r'1[23](\.\d+)?", .* over the'))

    for figure in range(len(yard.table.figures)):
        yard.table.put(figure, None)
    with serving("play") as client:
        page = browse(client.link)
        press(page, "Set up another", "The terrain is set up")
        expect(page.get_by_label("10th")).to_be_checked()
        says(page, "#found", "2 as in the last game")
        expect(page.get_by_label("1 piece of terrain that we drew")).to_be_checked()
        press(page, "Start the game", "Blue's army", "<b>First</b> Company", "Use this army")
        says(page, "#units", "3 to deploy")
        state = state_when(client, lambda state: len(state["terrain"]) == 3)
        assert state["game"]["rules"] == "w10"
        assert {piece["kind"] for piece in state["terrain"]} == {"hill", "building", "crater"}
        press(page, "Close the game", "Past games")
        expect(page.locator("#step .card")).to_have_count(2)
        page.get_by_role("button", name="Resume").last.click()
        says(page, "#awaited", "Put 5 back")
        is_whole(page, "paused")
        expect(page.locator("#overlay .astray")).to_have_count(5)


def test_a_game_that_only_measures_by_the_corners(room, browse):
    yard, _, camera = room
    with serving("play") as client:
        page = browse(client.link)
        choose_camera(page, camera)
        page.get_by_label("Camera's height").fill("105cm")
        press(page, "Tap the corners")
        says(page, "#step", "four corners")
        press(page, "A corner is out of the picture")
        expect(page.locator("#view")).to_have_attribute("viewBox", re.compile(r"^-640"))
        tap_in_picture(page, (900, 560), (0, 0), (0, 560), (900, 0))
        expect(page.locator("#magnifier")).to_be_visible()
        says(page, "#step", "The mat is 90 cm")
        is_whole(page, "corners")
        press(page, "Use these corners", "Skip the check", "The mat is empty")
        says(page, "#step", "Set up the terrain")
        show(client, camera, yard.table)
        press(page, "Empty mat", "The mat is empty")
        says(page, "#doubt", "does not look empty")
        is_whole(page, "doubt")
        press(page, "Keep what is stored", "Models are on the table already")
        page.get_by_label("7th").check()
        press(page, "only measure")
        says(page, "#awaited", "Tap two models")
        expect(page.locator("#units, #score, #turn-over")).to_have_count(0)
        expect(page.locator("header")).not_to_contain_text("Round")
        assert client.get("api/state").json()["game"]["rules"] == "w7"
        for x in (300, 586):
            yard.add(x, 150)
        expect(page.locator("#overlay .base")).to_have_count(2)
        for x in (300, 586):
            tap(page, x, 150)
        expect(page.locator("#measures")).to_contain_text(re.compile(r'^(10(\.0\d)?|9\.9\d?)"'))
        is_whole(page, "only-measure")
