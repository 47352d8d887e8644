from contextlib import closing
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient
from referee.dashboard.routes import live_routes

from referee.dashboard.server import dashboard
from referee.live.game import LiveGame
from referee.live.match import Match
from referee.record.game_file import GameFile
from tests.support.games import SIZE


@pytest.fixture
def client(tmp_path):
    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        match = Match(game, SimpleNamespace(problem=None, hands=False), None, None)
        yield TestClient(dashboard(live_routes(match)), base_url="http://127.0.0.1:8640")


@pytest.mark.parametrize("headers", [{"host": "other.example"}, {"origin": "http://other.example"}, {"origin": "null"}])
def test_other_sites_are_refused(client, headers):
    assert client.get("/api/state", headers=headers).status_code == 403
    assert client.post("/api/command", json={"do": "next_phase"}, headers=headers).status_code == 403
    assert client.get("/api/state").json()["phase"] == "deployment"


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ({"do": "sight"}, 422, "does not match"),
        ({"do": "form_unit", "name": "A", "side": 0, "move_inches": "far"}, 422, "Move inches: Cannot read 'far'"),
        ({"do": "form_unit", "name": "A", "side": 0, "move_inches": 6, "models": [7]}, 409, "no longer there"),
        ({"do": "waive", "matter": "x" * 70_000}, 413, "at most"),
    ],
)
def test_a_bad_command_gets_its_cause_and_changes_nothing(client, command, status, message):
    before, response = client.get("/api/state").json(), client.post("/api/command", json=command)
    assert (response.status_code, client.get("/api/state").json()) == (status, before)
    assert message in response.json()["error"]
