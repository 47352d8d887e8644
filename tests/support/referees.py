"""The real `play` command, in a process that starts at once and can be killed. The camera and vision are stand-ins."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import nullcontext
from types import SimpleNamespace

import cv2
import httpx
import numpy as np
import uvicorn.protocols.http.auto  # noqa: F401 (loaded once here, and not in each process)

from hardware.cameras import open_source
from hardware.virtual.lens import Webcam
from referee.cli import playing
from referee.cli.main import run
from referee.dashboard import access
from referee.game.commands import Sight
from referee.session import game_night
from referee.session.play import match
from referee.session.setup import chosen_camera
from referee.session.setup.table import TableSetup
from referee.session.setup.terrain_layout import TerrainLayout
from tests.support.games import SIZE
from tests.support.tables import true_calibration

_WEBCAM = Webcam((96, 64), 80, (760, 500, 1800), (760, 600), roll=0, barrel=0)
_MAT = np.full((64, 96, 3), 120, np.uint8)
_PATIENCE_S = 120


def quick_processes():
    """There is one fork server for a whole run of tests, so it loads what any of them needs."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "tests.support.killing"])
    return context


def table_options(folder):
    true_calibration(_WEBCAM, SIZE).write(folder / "table.json")
    cv2.imencode(".png", _MAT)[1].tofile(folder / "empty.png")
    return [
        "--camera",
        "ours",
        "--calibration",
        folder / "table.json",
        "--empty",
        folder / "empty.png",
        "--bases",
        "32",
    ]


def _play(words, data_home, pipe):
    os.environ["XDG_DATA_HOME"], games, show = data_home, [], playing.show
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stdout = sys.stderr

    def watcher(_scanners, game):
        games.append(game)
        quiet = dict.fromkeys(("warning", "hands", "reads_dice", "dice_note"))
        idle = dict.fromkeys(("find_again", "watch", "close"), lambda *_: None)
        return SimpleNamespace(**quiet, **idle, cameras={}, problems={0: None}, picture=bytes)

    def pass_on_sightings():
        while tracks := pipe.recv():
            pipe.send(games[-1].submit(Sight(tracks=tracks)))

    def announce(app, listener, granted, no_browser):
        pipe.send(granted.link())
        show(app, listener, granted, no_browser)

    camera = SimpleNamespace(read=lambda: time.sleep(0.02) or _MAT, close=list)
    chosen_camera.open_source = lambda source: camera if source == "ours" else open_source(source)
    TableSetup.scanners = lambda setup: [SimpleNamespace(cameras={"empty": setup.rig.calibrations[0].camera})]
    TerrainLayout.look_among_models = lambda _: None
    access.lan_address = lambda: "127.0.0.1"  # so that it needs no network
    match.TableWatcher, game_night.staying_awake, playing.show = watcher, lambda: nullcontext(True), announce
    threading.Thread(target=pass_on_sightings, daemon=True).start()
    run(["play", *map(str, words), "--no-browser"])


class Referee:
    def __init__(self, *words, port=0):
        context = quick_processes()
        self._pipe, theirs = context.Pipe()
        given = ([*words, "--port", port], os.environ["XDG_DATA_HOME"], theirs)
        self._process = context.Process(target=_play, args=given, daemon=True)
        self._process.start()
        theirs.close()
        self.link = self._reply()
        address = httpx.URL(self.link)
        self.port, self._host = address.port, dict(address.params)
        self._client = httpx.Client(base_url=f"http://127.0.0.1:{self.port}/api", trust_env=False, verify=False)

    def _reply(self):
        assert self._pipe.poll(_PATIENCE_S), "The referee does not answer"
        return self._pipe.recv()

    def ask(self, path, token=None):
        return self._client.get(httpx.URL(path).copy_merge_params({"token": token} if token else self._host))

    def get(self, path):
        return self.ask(path).raise_for_status().json()

    def post(self, path, **body):
        response = self._client.post(httpx.URL(path).copy_merge_params(self._host), json=body)
        assert response.is_success, response.text

    def press(self, do, **fields):
        self.post("command", do=do, **fields)

    def see(self, *tracks):
        self._pipe.send(tracks)
        self._reply()

    def stop(self, how="kill"):
        if how == "Ctrl+C":
            self.get("state")  # so that it is serving, and has taken the signal over
            os.kill(self._process.pid, signal.SIGINT)
        else:
            self._process.kill()
        self._process.join(_PATIENCE_S)
        has_stopped = not self._process.is_alive()
        self._process.kill()
        self._client.close()
        assert has_stopped

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
