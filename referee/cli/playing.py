"""demo and play."""

from __future__ import annotations

import hashlib
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from calibration.files import MAX_PHOTO_MB, read_bytes, read_photo
from calibration.table import Calibration
from hardware.cameras.devices import FIRST_CAMERA
from hardware.cameras.modes import parse_size
from referee.cli.dice import Plain
from referee.cli.house import HouseFile, read_house_rules
from referee.cli.options import BaseList, CalibrationFile, CameraSize, EmptyPhoto, PiecesFile, TerrainPhoto
from referee.cli.serving import DEFAULT_PORT, Lan, NoBrowser, Port, show
from referee.cli.table import parse_bases, photo_for, table_setup
from referee.dashboard.access import Access
from referee.dashboard.app import night_dashboard
from referee.dashboard.server import listen
from referee.demo.app import demo_dashboard
from referee.game.commands import Command, SetRules
from referee.record.game_file import GameFile
from referee.rules.systems.catalogue import USUAL, RuleSet
from referee.session.game_night import GameNight
from referee.session.remembered.interrupted import game_to_go_on_with, note_of, source_now
from referee.session.remembered.memory import Choices, chosen_port, new_game_path, remember_if_possible
from referee.session.setup.opening import opening_as_remembered
from referee.session.setup.pieces_file import read_pieces
from referee.session.setup.preparation import Preparation
from referee.session.setup.table import TableSetup
from tabletop.shapes import Array

GamePath = Annotated[Path | None, Option("--game", help="The game file. One that exists is resumed.")]


def demo(
    rules: Annotated[RuleSet, Option(case_sensitive=False, help="The game.")] = USUAL,
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    lan: Lan = False,
) -> None:
    """Play a short game on a virtual table, with no hardware."""
    with listen(port, lan) as listener:
        path, access = new_game_path("demo"), Access(listener.getsockname()[1], lan)
        print(f"Building and calibrating the virtual table. The game is saved in {path}", flush=True)
        with demo_dashboard(path, access, rules) as app:
            show(app, listener, access, no_browser)


def _saved_setup(game: Path | None) -> TableSetup | None:
    if not (game and game.exists()):
        return None
    with closing(GameFile(game, writing=True)) as earlier:
        return TableSetup.from_stored(stored) if (stored := earlier.setup()) else None


def _photo(path: Path | None, calibration: Calibration | None) -> Array | None:
    if not path:
        return None
    return photo_for(calibration, path) if calibration else read_photo(path)


def _digest(files: list[Path | None], words: list[str | None]) -> str | None:
    """It goes by what the files hold, since the next game's photo may be saved under the same name."""
    contents = [hashlib.sha256(read_bytes(path, MAX_PHOTO_MB)).hexdigest() if path else None for path in files]
    return hashlib.sha256(repr([contents, words]).encode()).hexdigest() if any([*contents, *words]) else None


def play(
    camera: Annotated[str | None, Option(help="A USB index, a device, an MJPEG or RTSP URL, or a video file.")] = None,
    camera_size: CameraSize = None,
    dice: Annotated[str | None, Option(help="The dice's serial port, which is remembered; `none` forgets it.")] = None,
    plain: Plain = False,
    game: GamePath = None,
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    lan: Lan = False,
    calibration: CalibrationFile = None,
    empty: EmptyPhoto = None,
    terrain: TerrainPhoto = None,
    pieces: PiecesFile = None,
    bases: BaseList = None,
    rules: Annotated[RuleSet | None, Option(case_sensitive=False, help="The game.")] = None,
    house: HouseFile = None,
) -> None:
    """Referee a live game. Whatever is not given is asked for on the dashboard."""
    with listen(port, lan) as listener:
        choice = SetRules(rules=rules, house=read_house_rules(house) if house else None)
        options = _digest([calibration, empty, terrain, pieces, house], [bases, rules])
        begins_at_once = bool(calibration and empty and bases)
        game = game or (game_to_go_on_with(options) if options and begins_at_once else None)
        saved, dice_port = _saved_setup(game), chosen_port(dice, plain)
        note = note_of(game) if game and saved else None
        photos = [empty] if empty else None, [terrain] if terrain else None
        setup = table_setup(calibration, *photos, pieces, bases, saved) if saved or begins_at_once else None
        size_px = parse_size(camera_size) if camera_size else None
        if setup:
            camera = camera or (source_now(note.camera) if note and note.camera else None)
            camera = camera or (None if Choices.recalled().camera else FIRST_CAMERA)
            handed_in = (setup.rig.calibrations[0] if calibration else None, setup.empty[0] if empty else None)
        else:
            calibrated = Calibration.read(calibration) if calibration else None
            handed_in = (calibrated, _photo(empty, calibrated))
        table = Preparation(camera, *handed_in, size_px)
        with closing(GameNight(table, game)) as night:
            night.options, night.bases = options, parse_bases(bases) if bases else ()
            if not setup:
                table.terrain = _photo(terrain, handed_in[0])
                night.rules, night.house, night.notes = rules, choice.house, read_pieces(pieces) if pieces else ()
            elif saved:
                # Options that this game has had already are not applied again, over what players have changed since.
                news = SetRules() if note and note.options == options else choice
                opening: list[Command] = [] if news == SetRules() else [news]
                path = night.begin(setup, dice_port, opening)
                remember_if_possible(rules=news.rules, house=news.house)
                print(f"The game is resumed from {path}. To start another, close it on the dashboard.")
            else:
                path = night.begin(setup, dice_port, opening_as_remembered(choice))
                remember_if_possible(rules=choice.rules, house=choice.house)
                print(f"The game is saved in {path}")
            access = Access(listener.getsockname()[1], lan, night.links)
            show(night_dashboard(night, access), listener, access, no_browser)
