"""What open pages show while the referee is started again, and when an interrupted game is left alone."""

import json
import os

import cv2
import httpx
import pytest

from referee.rules.core.house import HouseRules
from referee.session.remembered.memory import Choices, data_folder, remember
from tests.support.pages import is_whole, press, says
from tests.support.referees import Referee, table_options

SCOUTS = {"name": "Scouts", "models": 5, "base": "25", "move_inches": 6}


@pytest.fixture
def table(tmp_path):
    return [*table_options(tmp_path), "--lan"]


def test_open_pages_say_that_it_has_gone_and_come_back_with_the_game(table, browse):
    with Referee(*table) as first:
        first.post("muster", side=0, units=[SCOUTS])
        host, phone = browse(first.link), browse(first.get("join")[0]["link"], (390, 844))
        for page in (host, phone):
            says(page, "#devices", "Table in view")
    says(host, "#devices", "Not connected")
    with Referee("--camera", "ours", "--lan", port=first.port):
        says(host, "#devices", "No game is being played")
        says(host, "#interrupted", "nothing has been lost")
        is_whole(host, "interrupted")
        says(phone, "#awaited", "Waiting for the game")
        is_whole(phone, "waiting")
    with Referee(*table, "--rules", "w10", port=first.port):
        says(host, "#earlier-game", "Legions Imperialis")
        press(host, "Resume that game")
        for page in (host, phone):
            says(page, "#units", "Scouts")
            says(page, "#devices", "Table in view")


def test_last_weeks_game_is_only_offered_and_its_links_do_not_open_this_weeks(table):
    with Referee(*table) as referee:
        referee.post("muster", side=0, units=[SCOUTS])
        token = httpx.URL(referee.get("join")[0]["link"]).params["token"]
    (old,) = data_folder().glob("*.game")
    os.utime(old, (0, old.stat().st_mtime - 7 * 86_400))
    with Referee(*table) as referee:
        assert (referee.get("state")["units"], referee.ask("state", token).status_code) == ([], 401)
        assert referee.get("games/interrupted")
        referee.post("games/interrupted/decline")
        assert (referee.get("games/interrupted"), len(referee.get("setup/games"))) == (None, 1)
        referee.press("jump_to", round=1, phase="over")
        referee.stop("Ctrl+C")
    assert [*data_folder().glob("in-play*")] == [], "a game that has ended is not offered"


def test_a_note_from_the_last_release_is_offered_and_a_game_without_house_rules_leaves_them(table):
    remember(house=(ours := HouseRules.model_validate({"core": {"off": ["LI-C-5"]}})))
    with Referee(*table):
        (note,) = data_folder().glob("in-play*")
    released = {key: value for key, value in json.loads(note.read_text()).items() if key in ("game", "camera")}
    note.rename(note.with_name("in-play.json")).write_text(json.dumps(released))
    with Referee(*table[:-3]) as referee:
        referee.post("games/interrupted")
        referee.post("setup/put-away")
        assert referee.get("games/interrupted") is None
        referee.post("setup/start", rules="w7", leeway="tournament", house_rules=False)
        assert referee.get("state")["game"]["off"] == []
    kept = Choices.recalled()
    assert (kept.rules, kept.leeway, kept.house) == ("w7", "tournament", ours)


def test_a_film_that_was_stopped_is_offered_but_the_same_command_shows_it_from_its_start(table, tmp_path):
    film = cv2.VideoWriter(str(path := tmp_path / "game.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (96, 64))
    film.write(cv2.imread(str(tmp_path / "empty.png")))
    film.release()
    with Referee(*table[2:], "--camera", path) as referee:
        referee.post("muster", side=0, units=[SCOUTS])
        referee.stop("Ctrl+C")
    with Referee(*table[2:], "--camera", path) as referee:
        assert (referee.get("state")["units"], bool(referee.get("games/interrupted"))) == ([], True)
