"""demo, play and replay."""

from __future__ import annotations

import json
import signal
import socket
import threading
import webbrowser
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI
from typer import Argument, Exit, Option

from hardware.cameras import Feed, open_source
from referee.cli.dice import Plain, chosen_port
from referee.cli.house import HouseFile, read_house_rules
from referee.cli.options import AsJson, BaseList, CalibrationFile, CameraSource, EmptyPhoto, PiecesFile, TerrainPhoto
from referee.cli.table import table_setup
from referee.dashboard.routes import live_routes, replay_routes
from referee.dashboard.server import address, dashboard, listen, serve
from referee.demo.app import demo_dashboard
from referee.game.commands import SetRules
from referee.live.match import new_game_path, playing
from referee.live.setup import TableSetup
from referee.record import replay as recorded
from referee.record.game_file import GameFile
from referee.rules.systems import RuleSet

Port = Annotated[int, Option(min=0, max=65535, help="The dashboard's port; 0 takes any that is free.")]
NoBrowser = Annotated[bool, Option("--no-browser", help="Do not open the dashboard.")]
GamePath = Annotated[Path | None, Option("--game", help="The game file. One that exists is resumed.")]
DEFAULT_PORT = 8640


def _show(app: FastAPI, listener: socket.socket, no_browser: bool) -> None:
    print(f"The dashboard is at {address(listener)} (Ctrl+C stops it)", flush=True)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(address(listener),), daemon=True).start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the devices and the file are closed
    serve(app, listener)


def demo(port: Port = DEFAULT_PORT, no_browser: NoBrowser = False) -> None:
    """Play a short game on a virtual table, with no hardware."""
    with listen(port) as listener:
        path = new_game_path("demo")
        print(f"Building and calibrating the virtual table. The game is saved in {path}", flush=True)
        with demo_dashboard(path) as app:
            _show(app, listener, no_browser)


def play(
    camera: CameraSource = "0",
    dice: Annotated[str | None, Option(help="The dice's serial port, which is remembered; `none` forgets it.")] = None,
    plain: Plain = False,
    game: GamePath = None,
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    calibration: CalibrationFile = None,
    empty: EmptyPhoto = None,
    terrain: TerrainPhoto = None,
    pieces: PiecesFile = None,
    bases: BaseList = None,
    rules: Annotated[RuleSet | None, Option(case_sensitive=False, help="The game; li at first.")] = None,
    house: HouseFile = None,
) -> None:
    """Referee a live game."""
    with ExitStack() as stack:
        listener, saved = stack.enter_context(listen(port)), None
        if game and game.exists():
            with closing(GameFile(game, writing=True)) as earlier:
                saved = TableSetup.from_stored(stored) if (stored := earlier.setup()) else None
        choice = SetRules(rules=rules, house=read_house_rules(house) if house else None)
        setup = table_setup(calibration, empty, terrain, pieces, bases, saved)
        dice_port = chosen_port(dice, plain)
        feed = stack.enter_context(closing(Feed(open_source(camera, setup.calibration.camera.lens.size_px))))
        setup.calibration.check_size(feed.newest.picture, "The camera's picture")
        file = stack.enter_context(closing(GameFile(game or new_game_path("game"), writing=True)))
        match = stack.enter_context(playing(file, setup, feed, dice_port))
        if choice != SetRules():
            match.game.submit(choice)
        print(f"The game is {'resumed from' if saved else 'saved in'} {file.path}")
        _show(dashboard(live_routes(match)), listener, no_browser)


def replay(
    game: Annotated[Path, Argument(metavar="FILE")],
    verify: Annotated[bool, Option("--verify", help="Judge the record again, and list any differences.")] = False,
    as_json: AsJson = False,
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
) -> None:
    """Step through a recorded game."""
    with closing(GameFile(game)) as file:
        if not verify:
            with listen(port) as listener:
                _show(dashboard(replay_routes(recorded.Replay(file))), listener, no_browser)
            return
        result = recorded.verify(file)
    if as_json:
        print(json.dumps(asdict(result)))
    else:
        print(f"{result.events} events, {result.rulings} rulings, {len(result.differences)} differences")
        for difference in result.differences:
            print("Step {step}\n  recorded: {recorded}\n  now: {now}".format(**difference))
    raise Exit(bool(result.differences))
