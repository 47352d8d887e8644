"""Looking into a move, passing a game to a friend, and resuming after a crash."""

import re

import pytest
from playwright.sync_api import expect

from referee.game.commands import FormUnit, JumpTo
from referee.session.remembered.memory import Choices, data_folder, remember
from referee.session.setup.chosen_camera import ChosenCamera
from tabletop.shapes import inches
from tests.support.games import Table
from tests.support.pages import press, says, tap
from tests.support.serving import serving, state_when
from tests.support.webcam import webcam
from tests.support.yard import Yard


def moved(grouped_first):
    """One model goes 6.2", which passes on leeway, and then another unit moves."""
    table = Table(rules="w10")
    (track,) = table.put((10, 10))
    group = FormUnit(name="Scout", side=0, move_inches=6, models=(table.model(track).id,))
    table.unit("Others", 0, (30, 10))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    if grouped_first:
        table.do(group)
    table.move(t1=(10, 16.2))
    if not grouped_first:
        table.do(group)
    table.move(t2=(30, 14))
    return table


@pytest.mark.parametrize("grouped_first", [True, False])
def test_a_move_shows_both_places_and_only_its_own_arrow_and_measures_as_it_was_ruled(served, browse, grouped_first):
    page = browse(served(moved(grouped_first)).link(), (844, 390))
    page.locator("#rulings .card", has_text='6.2"').first.get_by_role("link").click()
    press(page, "Measure")
    for moment, y in (("Before", 10), ("After", 16.2)):
        page.locator("#dispute").get_by_role("button", name=moment).click()
        place = re.compile(rf"translate\(254 -{int(inches(y))}\b")
        expect(page.locator("#overlay .base").first).to_have_attribute("transform", place)
        for drawn in ("stood", "went", "arrow"):
            expect(page.locator(f"#overlay .{drawn}")).to_have_count(1)
    tap(page, inches(10), inches(10))
    tap(page, inches(10), inches(16.2))
    says(page, "#measures", '6.2"')
    assert page.locator("#table").bounding_box()["height"] > 390 / 2


def test_the_report_is_named_for_its_game_and_says_what_passed_on_leeway(served, browse):
    page = browse(f"{served(moved(grouped_first=True)).link()}?game=live")
    with page.expect_download() as download:
        press(page, "Battle report")
    assert download.value.suggested_filename == "served-report.html"
    (line,) = (line for line in download.value.path().read_text().splitlines() if "agreed margin" in line)
    assert "Scout" in line


def test_a_crashed_game_is_resumed_in_one_tap_with_its_camera_and_can_then_be_sent_to_a_friend(browse, tmp_path):
    (yard := Yard()).add(300, 100)
    with webcam(yard.table.photo) as camera, webcam(lambda: yard.table.photo()[:480, :640]) as another:
        with serving(
            "play", "--camera", camera.url, "--game", tmp_path / "ours.game", *yard.saved_in(tmp_path)
        ) as host:
            state_when(host, lambda state: state["models"])
            with serving("play") as second:
                assert second.get("api/games/interrupted").json() is None
            host.process.kill()
        remember(cameras=(ChosenCamera(another.url),))
        with serving("play") as host:
            page = browse(host.link)
            press(page, "Resume the game")
            expect(page.locator("#overlay .base")).to_have_count(1)
            says(page, "#devices", "Table in view")
            assert Choices.recalled().last_chosen == (ChosenCamera(another.url),)
            host.post("api/setup/put-away")
    with serving("play") as host:
        assert host.get("api/games/interrupted").json() is None
        (game,) = host.get("api/setup/games").json()
        page = browse(f"{host.link}?game={game['key']}")
        with page.expect_download() as download:
            press(page, "Download the game")
        assert download.value.suggested_filename == "ours.game"
        page.get_by_label("Open a game file").set_input_files(tmp_path / "table.json")
        says(page, ".alert", "That file is damaged, or is not a game")
        assert list(data_folder().rglob("*.game")) == list(data_folder().rglob("sent")) == []
        page.get_by_label("Open a game file").set_input_files(download.value.path())
        page.wait_for_url(lambda url: game["key"] not in url)  # the replay also keeps its place in the address
        expect(page.locator("#overlay .base")).to_have_count(1)
