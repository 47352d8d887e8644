"""The commands that referee a game as it is played: `demo` and `play`."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from calibration.files import MAX_PHOTO_MB, read_photo
from calibration.plain_files import read_bytes
from calibration.rig import Rig
from calibration.table import Calibration
from hardware.cameras.devices import FIRST_CAMERA
from hardware.cameras.modes import parse_size
from referee.cli.clearing import frames_from, setup_without_people, without_people
from referee.cli.dice import Plain
from referee.cli.house import HouseFile, read_house_rules
from referee.cli.options import (
    DEFAULT_PORT,
    BaseList,
    CalibrationFile,
    CameraSize,
    EmptyPhotos,
    Lan,
    NobodyThere,
    NoBrowser,
    PiecesFile,
    Port,
    TerrainPhotos,
)
from referee.cli.serving import show
from referee.cli.table import parse_bases, photos_for, table_setup
from referee.dashboard.access import Access
from referee.dashboard.app import night_dashboard
from referee.dashboard.server import listen
from referee.demo.app import demo_dashboard
from referee.game.commands import Command, SetRules
from referee.record.game_file import GameFile
from referee.rules.systems.catalogue import USUAL, RuleSet
from referee.session.game_night import GameNight
from referee.session.play.posts import Post
from referee.session.remembered.interrupted import game_to_go_on_with, note_of
from referee.session.remembered.memory import Choices, chosen_port, new_game_path, remember_if_possible
from referee.session.remembered.table import KnownCamera, known_cameras
from referee.session.setup.feeds import at_posts, posts_of
from referee.session.setup.opening import opening_as_remembered
from referee.session.setup.pieces_file import read_pieces
from referee.session.setup.preparation import Preparation
from referee.session.setup.table import TableSetup
from tabletop.errors import BadInputError
from tabletop.shapes import Array

CameraSources = Annotated[
    list[str] | None,
    Option("--camera", help="A USB index, a device, an MJPEG or RTSP URL, or a video file; one for each camera."),
]
GamePath = Annotated[Path | None, Option("--game", help="The game file. One that exists is resumed.")]


def demo(
    rules: Annotated[RuleSet, Option(case_sensitive=False, help="The game.")] = USUAL,
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    lan: Lan = False,
    quick: Annotated[bool, Option("--quick", help="Leave out the pauses for reading.")] = False,
) -> None:
    """Play a short game on a virtual table, with no hardware."""
    with listen(port, lan) as listener:
        path, access = new_game_path("demo"), Access(listener.getsockname()[1], lan)
        print(f"Building and calibrating the virtual table. The game is saved in {path}", flush=True)
        with demo_dashboard(path, access, rules, quick) as app:
            show(app, listener, access, no_browser)


def _saved_setup(game: Path | None) -> TableSetup | None:
    if not (game and game.exists()):
        return None
    with closing(GameFile(game, writing=True)) as earlier:
        return TableSetup.from_stored(stored) if (stored := earlier.setup()) else None


def _handed_in(calibration: Path, empty: Sequence[Path], terrain: Sequence[Path]) -> tuple[KnownCamera, ...]:
    rig = Rig.read(calibration)
    bare = photos_for(rig, empty, "--empty photo") if empty else ()
    return known_cameras(rig, bare, photos_for(rig, terrain, "--terrain photo") if terrain else ())


def _photo_for(calibration: Calibration | None, path: Path) -> Array:
    return photos_for(Rig.of(calibration), [path])[0] if calibration else read_photo(path)


def _hand_out(table: Preparation, empty: Sequence[Path], terrain: Sequence[Path], nobody_there: bool) -> None:
    """Photos that come with no calibration go to the remembered cameras, in their order."""
    cameras = table.cameras.wired
    if {len(empty), len(terrain)} - {0, len(cameras)}:
        raise BadInputError("With no --calibration, give --empty and --terrain once for each --camera.")
    for camera, path in zip(cameras, empty, strict=False):
        camera.empty = _photo_for(camera.calibration, path)
    for camera, path in zip(cameras, terrain, strict=False):
        camera.terrain = _photo_for(camera.calibration, path)
    for camera in cameras:
        if (empty or terrain) and (calibration := camera.calibration):
            given = KnownCamera(calibration, camera.empty, camera.terrain)
            (kept,) = without_people([given], [frames_from(camera, calibration)], nobody_there)
            camera.empty, camera.terrain = kept.empty, kept.terrain


def _seen_now(table: Preparation, rig: Rig, game: Path | None) -> list[list[Array]]:
    return list(map(frames_from, at_posts(table.cameras.wired, posts_of(game, rig)), rig.calibrations))


def _digest(files: Sequence[Path | None], words: list[str | None]) -> str | None:
    """Sums up the options by what their files hold, since the next game's photo may be saved under the same name."""
    contents = [hashlib.sha256(read_bytes(path, MAX_PHOTO_MB)).hexdigest() if path else None for path in files]
    return hashlib.sha256(repr([contents, words]).encode()).hexdigest() if any([*contents, *words]) else None


def play(
    camera: CameraSources = None,
    camera_size: CameraSize = None,
    dice: Annotated[str | None, Option(help="The dice's serial port, which is remembered; `none` forgets it.")] = None,
    plain: Plain = False,
    game: GamePath = None,
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    lan: Lan = False,
    calibration: CalibrationFile = None,
    empty: EmptyPhotos = None,
    terrain: TerrainPhotos = None,
    nobody_there: NobodyThere = False,
    pieces: PiecesFile = None,
    bases: BaseList = None,
    rules: Annotated[RuleSet | None, Option(case_sensitive=False, help="The game.")] = None,
    house: HouseFile = None,
) -> None:
    """Referee a live game. Whatever is not given is asked for on the dashboard."""
    with listen(port, lan) as listener:
        choice = SetRules(rules=rules, house=read_house_rules(house) if house else None)
        sources, empty, terrain = camera or [], empty or [], terrain or []
        options = _digest([calibration, *empty, *terrain, pieces, house], [bases, rules])
        begins_at_once = bool(calibration and empty and bases)
        game = game or (game_to_go_on_with(options) if options and begins_at_once else None)
        saved, dice_port = _saved_setup(game), chosen_port(dice, plain)
        note = note_of(game) if game and saved else None
        setup = None
        if saved or begins_at_once:
            setup = table_setup(calibration, empty, terrain, pieces, bases, saved)
            known = known_cameras(setup.rig, setup.empty if empty else ()) if calibration else ()
        else:
            known = _handed_in(calibration, empty, terrain) if calibration else ()
        places = len(setup.rig.calibrations) if setup else len(known)
        if 0 < places < len(sources):
            has = "one camera" if places == 1 else f"{places} cameras"
            raise BadInputError(f"The calibration is for {has}, but --camera is given {len(sources)} times.")
        noted = note.cameras if note and not sources else ()
        is_for_one_webcam = setup and posts_of(game, setup.rig) == [Post()]
        if is_for_one_webcam and not (sources or noted or Choices.recalled().last_chosen):
            sources = [FIRST_CAMERA]
        table = Preparation(*sources, handed_in=known, size_px=parse_size(camera_size) if camera_size else None)
        with closing(GameNight(table, game)) as night:
            night.options, night.bases = options, parse_bases(bases) if bases else ()
            if noted:
                table.cameras.borrow(noted)
            if setup and (empty or terrain):
                setup = setup_without_people(setup, _seen_now(table, setup.rig, game), nobody_there)
                if known and empty:
                    table.cameras.hand_in(known_cameras(setup.rig, setup.empty))
            elif known and (empty or terrain):
                rig = Rig.of(*(each.calibration for each in known))
                table.cameras.hand_in(without_people(known, _seen_now(table, rig, None), nobody_there))
            if not setup:
                if not calibration:
                    _hand_out(table, empty, terrain, nobody_there)
                night.rules, night.house, night.notes = rules, choice.house, read_pieces(pieces) if pieces else ()
            elif saved:
                # Options that this game has had already are not applied again, over what players have changed since.
                changed = SetRules() if note and note.options == options else choice
                opening: list[Command] = [] if changed == SetRules() else [changed]
                path = night.begin(setup, dice_port, opening)
                remember_if_possible(rules=changed.rules, house=changed.house)
                print(f"The game is resumed from {path}. To start another, close it on the dashboard.")
            else:
                path = night.begin(setup, dice_port, opening_as_remembered(choice))
                remember_if_possible(rules=choice.rules, house=choice.house)
                print(f"The game is saved in {path}")
            access = Access(listener.getsockname()[1], lan, night.links)
            show(night_dashboard(night, access), listener, access, no_browser)
