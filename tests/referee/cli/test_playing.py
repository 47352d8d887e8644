import json
import socket
from itertools import product

import pytest

from calibration.rig import Rig
from referee.record.game_file import GameFile
from referee.session.setup.table import TableSetup
from tests.support import preparing
from tests.support.serving import serving, state_when
from tests.support.tables import true_calibration
from tests.support.webcam import webcam


def test_a_film_is_refereed_recorded_resumed_after_a_crash_and_replayed(files, referee, tmp_path):
    game = tmp_path / "night.game"
    with serving("play", "--camera", files.film, "--game", game, *files.options) as live:
        state = state_when(live, lambda state: state["rulings"])
        mover = min(state["models"], key=lambda model: model["x"])
        live.post("api/command", json={"do": "set_leeway", "leeway": "tournament"})
        unit = {"do": "form_unit", "name": "Tacticals", "side": 0, "move_inches": 6, "models": [mover["id"]]}
        live.post("api/command", json=unit)
        live.post("api/command", json={"do": "give_order", "unit": 1, "order": "advance", "act": 1})
        state = live.get("api/state").json()
        live.process.kill()
    fault = state["rulings"][-1]
    assert (fault["verdict"], fault["open"], fault["rules"]) == ("illegal", True, ["LI-C-4"])
    assert fault["reasons"][0]["margin"] == pytest.approx(-7.6, abs=1)

    with serving("play", "--camera", files.film, "--game", game) as live:
        assert live.get("api/state").json()["rulings"][: fault["number"]][-1]["text"] == fault["text"]
        state_when(live, lambda state: state["astray"])  # the film begins again
        assert state_when(live, lambda state: not state["paused"])["rulings"][-1]["open"]
    with serving("replay", game) as replay:
        assert replay.get("api/state?step=2").json()["rulings"] == []
        assert replay.get("api/picture?step=2").content.startswith(b"\xff\xd8")
    assert json.loads(referee("replay", game, "--verify", "--json"))["differences"] == []
    file = GameFile(game)
    assert TableSetup.from_stored(file.setup()).empty[0][:8, :8].max() < 5, "the room is not in the file"
    file.close()


def test_a_missing_camera(refusal, files, tmp_path):
    assert "Plug it in" in refusal("play", "--camera", "/dev/video97", "--port", 0, *files.options)
    assert "no video" in refusal("play", "--camera", tmp_path / "none.mp4", "--port", 0, *files.options)
    assert "not a video" in refusal("play", "--camera", files.folder / "table.json", "--port", 0, *files.options)


def test_a_busy_port(refusal):
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert "is busy" in refusal("demo", "--port", other.getsockname()[1])


def test_two_cameras_are_given_in_the_calibrations_order(refusal, tmp_path):
    stands, options = ("west", "east"), ["--calibration", tmp_path / "table.json", "--bases", "32"]
    Rig.of(*(true_calibration(preparing.STANDS[stand], preparing.SIZE) for stand in stands)).write(options[1])
    for stand, (option, scene) in product(stands, {"--empty": "bare", "--terrain": "terrain"}.items()):
        (photo := tmp_path / f"{stand}-{scene}.jpg").write_bytes(preparing.seen_from(stand, scene))
        options += [option, photo]
    assert "for 2 cameras, but --camera is given 3" in refusal("play", "--port", 0, *options, *["--camera", "a"] * 3)
    assert "given twice" in refusal("play", "--port", 0, *options, *["--camera", "a"] * 2)
    with (
        webcam(lambda: preparing.seen_from("west", "deployed")) as west,
        webcam(lambda: preparing.seen_from("east", "deployed")) as east,
        serving("play", "--camera", west.url, "--camera", east.url, *options) as live,
    ):
        state_when(live, lambda state: len(state["models"]) == 2)
        west.scene, east.scene = None, lambda: preparing.seen_from("east", "moved")
        state_when(live, lambda state: any(model["y"] > 250 for model in state["models"]))
        state = state_when(live, lambda state: not state["cameras"][0]["ok"] and len(state["models"]) == 2)
    assert (state["camera"]["ok"], state["cameras"][1]["ok"]) == (True, True)
    assert state["cameras"][0]["text"].startswith("Camera 1: No picture")
