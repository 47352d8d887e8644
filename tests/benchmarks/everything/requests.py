"""Each request of the page, to the real server in this process. The time is that of the server and its client."""

import random
import shutil
import statistics
import time
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from unittest.mock import patch

import cv2
import httpx
from fastapi.testclient import TestClient

from calibration.files import as_jpeg, from_stored
from calibration.rig import Rig
from referee.dashboard.access import Access
from referee.dashboard.app import night_dashboard
from referee.dashboard.phones.server import phone_app
from referee.game.commands import AddScore, Arrive, JumpTo, SeeThrow, Sight
from referee.game.queries.sight import SHADES
from referee.record.game_file import GameFile
from referee.session.game_night import GameNight
from referee.session.play.game import LiveGame
from referee.session.remembered.interrupted import key_of
from referee.session.remembered.memory import new_game_path
from referee.session.setup.preparation import Preparation
from tabletop.shapes import Base
from tabletop.throws import Die
from tabletop.tracks import Track
from tests.benchmarks.everything.inputs import MAT, army_list, crowded_table
from tests.benchmarks.everything.printing import cell, heading, row
from tests.benchmarks.long_game import Picture, cpu_s, parse_events
from tests.support.catalogues import CATALOGUE
from tests.support.dashboards import serve
from tests.support.games import SIZE, at
from tests.support.waiting import until
from tests.support.webcam import webcam

STATIC, PARSING, PICTURE, COPY = "A small file", "Parsing the events", "Decoding and encoding it", "Copying the file"
_MODELS = {False: 40, True: 1000}
_SEEKS = 20


class _Page:
    def __init__(self, client, game):
        self._client, self.game = client, game

    def ask(self, path, method="GET", **given):
        answer = self._client.request(method, path, **given)
        assert answer.is_success, (path, answer.text)
        return answer

    def get(self, *paths, after=None):
        """The median of those requests. `after` is done before each, untimed, so that none finds its answer ready."""

        def one(path):
            if after:
                after()
            return cpu_s(partial(self.ask, path))

        return statistics.median(map(one, paths))

    def post(self, path, **given):
        return cpu_s(partial(self.ask, path, "POST", **given))

    def tap(self):
        self.game.submit(AddScore(side=0, points=1))


@contextmanager
def _served(table, folder):
    folder.mkdir()
    with ExitStack() as stack:
        access = serve(stack, folder, table)
        client = stack.enter_context(httpx.Client(base_url=f"{access.link()}api", timeout=600, trust_env=False))
        page = _Page(client, access.game)
        page.static_s = page.get(*[f"{access.link()}icon.svg"] * 9)
        yield page


def _in_play(page, large):
    """The name of each, and a function that times it. They are timed in this order."""

    def get(path, *values):
        return partial(page.get, *(path.format(each) for each in values or [""] * 3), after=page.tap)

    def post(path, **given):
        return partial(page.post, path, **given)

    def throw():
        dice = [Die((300 + 30 * n, 1100), 1 + n % 6) for n in range(12)]
        page.game.submit(SeeThrow(dice=dice), {0: Picture().of([])})
        return page.get(*[f"throw/{page.game.state.counts.throws}"] * 3)

    def import_a_list():
        page.post("armies/import", content=army_list(1))  # the first loads the data set, as `roster` does
        return page.post("armies/import", content=army_list(150 if large else 5))

    def with_the_army(path, **more):
        units = page.ask("armies/import", "POST", content=army_list(90 if large else 5)).json()["units"]
        return page.post(path, json={"units": units, **more})

    yield "state", get("state")
    yield "command", post("command", json={"do": "add_score", "side": 1, "points": 1})
    yield "ground", get("ground/{}", 1, 6, 12)
    yield "measure", get("measure?x0=30&y0=470&x1={}&y1=680", 30, 60, 90)
    yield "ranges", get("ranges/{}", 1, 2, 3)
    yield "prospects", get("prospects/{}", 1, 2, 3)
    yield "sight", get("sight?unit={}&target=2", 1, 3)
    for what in SHADES:
        yield f"shade?what={what}", get(f"shade?side={{}}&what={what}", 0, 1)
    yield "likely", get("likely/{}", 1, 2, 3)
    yield "throw", throw
    yield "house-rules", post("house-rules", json={"toml": ""})
    yield "armies/import", import_a_list
    yield "armies/catalogue", post("armies/catalogue", content=CATALOGUE)
    yield "armies/line", post("armies/line", json={"line": "5 Intercessor Squad"})
    yield "armies/unit", post("armies/unit", json={"name": "Guard", "models": 5, "base": "32", "move_inches": 6})
    yield "armies, to save one", partial(with_the_army, "armies", name=f"Army {large}")
    yield "armies, to list them", get("armies")
    yield "muster, to read an army", get("muster?side={}", 0, 1)
    yield "muster, to enter one", partial(with_the_army, "muster", side=0)


def _in_a_deep_strike(page, large):
    page.game.submit(JumpTo(round=2, phase="movement"))
    page.game.submit(Arrive(unit=max(page.game.state.units), way="deep_strike"))
    page.game.submit(Sight(tracks=(Track(9999, at(30, 3, Base(25, 25))),)))
    yield "odds", partial(page.get, "odds")
    yield "roll", partial(page.post, "roll")


def _setting_up(stack, table):
    """As `_in_a_replay`, with one camera overhead. A step that goes on in the background is waited for."""
    photos = {name: as_jpeg(cv2.imread(table / name), 92) for name in ("empty", "terrain")}
    night = stack.enter_context(closing(GameNight(Preparation())))
    stack.enter_context(patch("referee.dashboard.access.lan_address", return_value="127.0.0.1"))
    page = _Page(TestClient(night_dashboard(night, Access(8640)), "http://127.0.0.1:8640/api"), None)
    camera = stack.enter_context(webcam(lambda: photos["empty"], interval_s=0.3))
    static = (STATIC, page.get(*["http://127.0.0.1:8640/icon.svg"] * 9))
    picture = (PICTURE, cpu_s(lambda: as_jpeg(from_stored(photos["empty"]))))
    height = Rig.read(table / "calibration").calibrations[0].camera.eye_mm[2]
    measures, tasks = {"size": MAT, "height": f"{height:.0f}mm"}, night.preparation.tasks

    def step(path, **body):
        def take():
            page.ask(f"setup/{path}", "POST", json=body)
            until(lambda: not tasks.is_busy, 600)
            assert not (tasks.last and tasks.last.failure), tasks.last.failure

        return partial(cpu_s, take)

    yield "setup", partial(page.get, *["setup"] * 3), static
    yield "setup/camera", step("camera", source=camera.url), picture
    yield "setup/room", partial(page.get, *["setup/room"] * 3), picture
    yield "setup/targets.pdf", partial(page.get, "setup/targets.pdf"), static
    yield "setup/measures", step("measures", **measures), static
    yield "setup/mat", step("mat", **measures), picture
    yield "setup/empty", partial(page.get, "setup/empty"), picture
    yield "setup/check", step("check", ends=[(700, 500), (900, 500)], length="200mm"), static
    camera.scene = lambda: photos["terrain"]
    time.sleep(1)  # for that to reach the referee
    yield "setup/take/terrain", step("take/terrain"), picture
    yield "setup/start", step("start", rules="w11", leeway="friendly"), picture
    yield "setup/put-away", step("put-away"), static

    yield "cameras/code", partial(page.post, "cameras/code"), static
    phone = _Page(TestClient(phone_app(night), "https://127.0.0.1:8641/api"), None)
    phone.ask("https://127.0.0.1:8641/", params={"camera": night.phones.code})
    yield "heartbeat, from a phone", partial(phone.post, "heartbeat", json={"doing": "resting"}), static
    still = {"content": photos["terrain"], "headers": {"content-type": "image/jpeg"}}
    yield "still, from a phone", partial(phone.post, "still", **still), static


def _in_a_replay(page, path, chance):
    """As `_in_play`, with the floor of each and its time."""
    with closing(GameFile(path)) as file:
        steps, whole = file.step_count, file.patches(2)[0].jpeg
    game, parsing = f"game={key_of(path)}", (PARSING, cpu_s(partial(parse_events, path)))
    static, picture = (STATIC, page.static_s), (PICTURE, cpu_s(lambda: as_jpeg(from_stored(whole))))
    copying = (COPY, cpu_s(partial(shutil.copy, path, path.with_suffix(".copy"))))

    def get(asked):
        return partial(page.get, f"{asked}?{game}")

    def seek(asked):
        return partial(page.get, *(f"{asked}?{game}&step={chance.randint(2, steps)}" for _ in range(_SEEKS)))

    def resume():
        with closing(GameFile(path.with_suffix(".copy"), writing=True)) as file:
            LiveGame(file, SIZE).close()

    yield "setup/games", partial(page.get, "setup/games"), parsing
    yield "state, to open a replay", get("state"), parsing
    yield "state, to seek", seek("state"), static
    yield "picture, to seek", seek("picture"), picture
    yield "timeline", get("timeline"), static
    yield "faults", get("faults"), static
    yield "move", partial(page.get, *(f"move/{call}?{game}" for call in (50, 150, 250))), static
    yield "wrong", get("wrong/250"), parsing
    yield "report", get("report"), parsing
    yield "events", get("events"), parsing
    yield "file", get("file"), copying
    yield "games/open", partial(page.post, "games/open", content=path.read_bytes()), parsing
    yield "setup/resume, without the camera", partial(cpu_s, resume), parsing


def _timed(inputs, scratch, only, large):
    """The name, the floor, and the time beside that floor."""
    for rules, requests in (("w11", _in_play), ("li", _in_a_deep_strike)):
        with _served(crowded_table(_MODELS[large], rules), scratch / f"{rules}-{large}") as page:
            for name, work in requests(page, large):
                if only in name:
                    yield name, STATIC, cell(work, page.static_s)
    if not only or only.startswith("setup"):
        with ExitStack() as stack:
            for name, work, (floor, floor_s) in _setting_up(stack, inputs.table(large)):
                yield name, floor, cell(work, floor_s)
    path = shutil.copy(inputs.recorded(large) / "a.game", new_game_path(f"recorded-{large}"))
    with _served(crowded_table(0), scratch / f"replay-{large}") as page:
        for name, work, (floor, floor_s) in _in_a_replay(page, path, random.Random(inputs.seed)):
            if only in name:
                yield name, floor, cell(work, floor_s)
    for game in path.parent.glob("*.game"):
        game.unlink()


def time_them(inputs, scratch, only):
    small, large = ([*_timed(inputs, scratch, only, large)] for large in (False, True))
    heading("Request", "Small: time / floor", "Large: time / floor", "The floor")
    for (name, floor, first), (_, _, second) in zip(small, large, strict=True):
        row(name, first, second, floor)
