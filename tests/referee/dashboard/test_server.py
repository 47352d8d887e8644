import json
import re
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from referee.dashboard.access import HOST, SEATS, Access, join_routes
from referee.dashboard.app import night_dashboard
from referee.dashboard.armies import army_routes
from referee.dashboard.past_games import past_game_routes
from referee.dashboard.playing import playing_routes
from referee.dashboard.preparing import preparing_routes
from referee.dashboard.watching import watching_routes
from referee.game.commands import JumpTo, Muster, Sight
from referee.game.queries import guidance
from referee.record.game_file import GameFile
from referee.session.game_night import GameNight
from referee.session.play.game import LiveGame
from referee.session.play.joining import CameraStatus
from referee.session.setup.preparation import Preparation
from tests.support.dashboards import unwatched
from tests.support.games import SIZE

HOME, LAN = "http://127.0.0.1:8640", "http://192.168.1.5:8640"
SQUAD = {"name": "Squad", "models": 2, "base": "32", "move_inches": 6}


@pytest.fixture
def night(tmp_path):
    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        night = GameNight(Preparation())
        night.match = unwatched(game)
        night.match.watcher.picture = lambda: b"jpeg"
        yield night


@pytest.fixture
def client(night):
    return TestClient(night_dashboard(night, Access(8640)), base_url=HOME)


@pytest.fixture
def phone(night):
    """Joins from another machine, with the token of a seat."""
    access = Access(8640, lan=True)
    app = night_dashboard(night, access)
    app.state.stopping.set()  # so that a stream of news ends after its first

    def joined(viewer=None, address="192.168.1.9"):
        client = TestClient(app, base_url=LAN, client=(address, 50000))
        client.get("/", params={"token": access.tokens.get(viewer, "gu\u00e9ss")})
        return client

    routers = (
        watching_routes(night),
        playing_routes(night),
        army_routes(night),
        preparing_routes(night),
        past_game_routes(night),
        join_routes(access),
    )
    routes = [route for router in routers for route in router.routes]
    joined.paths = [(min(route.methods).lower(), "/api" + re.sub(r"{\w+}", "1", route.path)) for route in routes]
    return joined


def first_news(client):
    return json.loads(re.search(r"^data: ({.*)", client.get("/api/news").text, re.MULTILINE)[1])


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"origin": "http://other.example"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_other_sites_are_refused(client, phone, headers):
    for each in (client, phone(SEATS["blue"])):
        assert each.get("/api/state", headers=headers).status_code == 403
        assert each.get("/api/news", headers=headers).status_code == 403
        assert each.post("/api/command", json={"do": "next_phase"}, headers=headers).status_code == 403
        assert each.get("/api/state").json()["phase"] == "deployment"


def test_on_the_lan_everything_needs_a_token_and_the_hosts_works_only_at_home(phone):
    assert len(phone.paths) > 25
    for stranger in (phone(), phone(HOST), phone(address="127.0.0.1")):
        paths = [*phone.paths, ("get", "/"), ("get", "/game/main.js")]
        assert {stranger.request(*each).status_code for each in paths} == {401}
    assert phone(HOST, "127.0.0.1").get("/api/setup/games").json() == []


def test_only_the_host_chooses_cameras_ports_and_files_and_spectators_only_watch(phone):
    player, spectator = phone(SEATS["red"]), phone(SEATS["spectator"])
    private = [each for each in phone.paths if each[1].startswith(("/api/setup", "/api/join", "/api/armies/delete"))]
    private += [each for each in phone.paths if each[1].startswith(("/api/games", "/api/file", "/api/armies/cat"))]
    private += [("get", "/api/armies"), ("get", "/api/state?game=abc"), ("get", "/api/report?game=abc")]
    assert {player.request(*each).status_code for each in private} == {403}
    assert {spectator.request(*each).status_code for each in phone.paths if each[0] == "post"} == {403}
    assert spectator.get("/api/picture").content == b"jpeg"


def test_a_hidden_order_reaches_only_its_owner_by_any_way_of_asking(night, phone):
    blue, red = phone(SEATS["blue"]), phone(SEATS["red"])
    night.match.game.submit(Muster(side=0, units=[SQUAD]))
    night.match.game.submit(JumpTo(round=1, phase="orders"))
    order = {"do": "give_order", "unit": 1, "order": "march"}
    assert [each.post("/api/command", json=order).status_code for each in (red, blue)] == [403, 200]
    assert blue.get("/api/state").json()["units"][0]["order"] == "march"
    assert first_news(blue)["units"][0]["order"] == "march"
    for other in (red, phone(SEATS["spectator"]), phone(HOST, "127.0.0.1")):
        assert first_news(other)["units"][0]["order"] == "hidden"
        assert first_news(other) == other.get("/api/state").json()
        for path in (
            "state",
            "state?game=live",
            "ranges/1",
            "likely/1",
            "file",
            "timeline",
            "faults",
            "report",
            "events",
        ):
            response = other.get(f"/api/{path}")
            # The state lists every Order that the game has.
            text = str(response.json() | {"game": None}) if path.startswith("state") else response.text
            assert not re.search(r"(?i)march(?! 2\d\d\d)", text), path


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ({"do": "sight"}, 422, "sight is not known"),
        ({"do": "form_unit", "name": "A", "side": 0, "move_inches": "far"}, 422, "Move: Cannot read 'far'"),
        ({"do": "form_unit", "name": "A", "side": 0, "move_inches": 6, "models": [7]}, 409, "no longer there"),
        ({"do": "waive", "matter": "x" * 70_000}, 413, "at most"),
        ({"do": "undo"}, 409, "nothing to undo"),
    ],
)
def test_a_bad_command_gets_its_cause_and_changes_nothing(client, command, status, message):
    before, response = client.get("/api/state").json(), client.post("/api/command", json=command)
    assert (response.status_code, client.get("/api/state").json()) == (status, before)
    assert message in response.json()["error"]


def test_an_upload_over_the_limit_or_of_no_stated_length_is_refused(client):
    for content in (bytes(10 * 2**20 + 1), iter([b"<roster/>"])):
        assert client.post("/api/armies/import", content=content).status_code == 413


def test_house_rules_are_loaded_from_the_page(client):
    assert "li.marhc" in client.post("/api/house-rules", json={"toml": "[li]\nmarhc = 2"}).json()["error"]
    client.post("/api/house-rules", json={"toml": '[Core]\r\nOff = ["li-c-5"]'})
    assert client.get("/api/state").json()["game"]["off"] == ["LI-C-5"]


def test_a_phone_cannot_overwrite_a_saved_army(phone):
    host = phone(HOST, "127.0.0.1")
    for client, models in ((host, 2), (phone(SEATS["red"]), 3), (host, 4)):
        client.post("/api/armies?replacing=true", json={"name": "../Ours", "units": [SQUAD | {"models": models}]})
    saved = host.get("/api/armies").json()["armies"]
    assert [(army["name"], army["units"][0]["models"]) for army in saved] == [("../Ours", 4), ("../Ours 2", 3)]


def test_the_page_still_has_the_game_when_guidance_fails(client, night, monkeypatch, caplog):
    monkeypatch.setattr(guidance, "awaited", lambda state: 1 / 0)
    night.match.game.submit(Sight())
    assert "failed" in client.get("/api/state").json()["awaited"]
    assert "ZeroDivisionError" in caplog.text


def test_a_phone_is_not_told_the_cameras_address_or_its_pixels(night, phone):
    night.match.cameras.statuses = [CameraStatus(0, "Camera 1", "No picture from 192.168.1.20:8080.")]
    night.match.watcher.dice_note = "A 12 mm die spans 14 pixels."
    for seat in SEATS.values():
        told = first_news(phone(seat))
        assert not told["camera"]["ok"] and not re.search(
            "192|pixels", str([told["camera"], told["cameras"], told["dice_note"]])
        )
    assert "192.168.1.20" in first_news(phone(HOST, "127.0.0.1"))["camera"]["text"]
