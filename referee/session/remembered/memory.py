"""What is remembered from one game to the next, in the user's data folder."""

from __future__ import annotations

import json
import logging
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import asdict
from datetime import datetime
from itertools import chain, count
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, PositiveInt, ValidationError

from calibration.plain_files import read_json, read_text
from hardware.cameras.devices import Device
from hardware.dice.link import DiceLink
from hardware.dice.ports import Port
from hardware.disk import changing, rename, replace_file, why_not_written
from referee.armies.saved import SavedArmies
from referee.follow.ledger import Leeway
from referee.follow.records import PieceOfTerrain
from referee.rules.core.board import Terrain
from referee.rules.core.dice import Face
from referee.rules.core.house import HouseRules
from referee.rules.systems.catalogue import RuleSet
from referee.session.remembered.folders import data_path
from referee.session.setup.chosen_camera import CalibratedCamera, ChosenCamera
from referee.session.setup.table import MAX_BASES
from tabletop.errors import BadInputError
from tabletop.shapes import Base

log = logging.getLogger(__name__)


def data_folder() -> Path:
    """For its owner alone: a camera's address may hold a password."""
    folder = data_path()
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        in_the_way = isinstance(error, FileExistsError | NotADirectoryError)
        why = "A file is in its way. Move that." if in_the_way else why_not_written(error)
        raise BadInputError(f"Cannot make the data folder {folder}. {why}") from error
    return folder


def saved_armies() -> SavedArmies:
    return SavedArmies(data_folder() / "armies")


def changing_memory() -> AbstractContextManager[None]:
    """Two referees may share the data folder, so every change to it is made inside this."""
    return changing(data_folder())


def _unused_path(name: str, suffix: str) -> Path:
    stem = f"{name}-{datetime.now():%Y-%m-%d-%H%M%S}"
    stems = chain([stem], (f"{stem}-{number}" for number in count(1)))
    return next(path for each in stems if not (path := data_folder() / f"{each}{suffix}").exists())


def new_game_path(name: str) -> Path:
    return _unused_path(name, ".game")


def _set_aside(path: Path, why: BadInputError) -> None:
    kept = rename(path, _unused_path(path.stem, ".damaged"))
    log.warning("%s It has been set aside as %s.", why, kept.name)


class Choices(BaseModel):
    model_config = ConfigDict(frozen=True)

    cameras: tuple[ChosenCamera, ...] | None = None  # but for phones, which join by themselves
    calibrated_cameras: tuple[CalibratedCamera, ...] | None = None  # in the order of the stored calibration
    rules: RuleSet = "li"
    leeway: Leeway = "friendly"
    house: HouseRules = HouseRules()
    logo: Face | None = None  # what the symbol on a die counts as
    bases: Annotated[tuple[Base, ...], Field(max_length=MAX_BASES)] = ()  # with none, any base or hull is measured
    pieces: tuple[PieceOfTerrain, ...] | None = None  # as players have named, drawn, mended and deleted them
    games: tuple[Path, ...] = ()  # that are kept elsewhere
    # As earlier versions kept the terrain, their one camera, and the camera that was calibrated.
    terrain: tuple[Terrain, ...] = ()
    camera: str | None = None
    device: Device | None = None
    size_px: tuple[PositiveInt, PositiveInt] | None = None
    calibrated: str | None = None
    calibrated_device: Device | None = None
    focus: FiniteFloat | None = None

    @property
    def last_chosen(self) -> tuple[ChosenCamera, ...]:
        if self.cameras is None and self.camera:
            return (ChosenCamera(self.camera, self.device, self.size_px),)
        return self.cameras or ()

    @property
    def last_calibrated(self) -> tuple[CalibratedCamera, ...]:
        if self.calibrated_cameras is None and self.calibrated:
            return (CalibratedCamera(ChosenCamera(self.calibrated, self.calibrated_device), self.focus),)
        return self.calibrated_cameras or ()

    @property
    def layout(self) -> tuple[PieceOfTerrain, ...]:
        return tuple(PieceOfTerrain(0, seen) for seen in self.terrain) if self.pieces is None else self.pieces

    @classmethod
    def recalled(cls) -> Choices:
        """A damaged file is set aside, and whatever can still be read of it is kept."""
        with suppress(BadInputError):
            return _stored_choices()
        with changing_memory():
            try:
                return _stored_choices()  # another referee may just have mended it
            except BadInputError as error:
                choices = _salvaged()
                _set_aside(_choices_file(), error)
                _store(choices)
                return choices


def _choices_file() -> Path:
    return data_folder() / "choices.json"


def _stored_choices() -> Choices:
    path = _choices_file()
    return read_json(path, Choices, "your remembered choices") if path.exists() else Choices()


def _store(choices: Choices) -> None:
    replace_file(_choices_file(), choices.model_dump_json(indent=1).encode())


def _salvaged() -> Choices:
    """From the first object in the file: two writers at once leave the end of the longer text after it."""
    try:
        stored, _ = json.JSONDecoder().raw_decode(read_text(_choices_file()).lstrip())
    except (ValueError, RecursionError):
        return Choices()
    sound = {}
    for name in Choices.model_fields:
        with suppress(ValidationError, KeyError, TypeError):
            sound[name] = getattr(Choices.model_validate_json(json.dumps({name: stored[name]})), name)
    return Choices(**sound)


def remember(**changed: object) -> None:
    with changing_memory():
        _store(Choices.recalled().model_copy(update=changed))


def remember_if_possible(**chosen: object) -> None:
    """Those that are not None. It is for a game that has begun, which a full disk must not seem to have stopped."""
    if changed := {name: choice for name, choice in chosen.items() if choice is not None}:
        with suppress(BadInputError):
            remember(**changed)


def remember_game(path: Path) -> None:
    """One that is kept outside the data folder, for the list of past games."""
    with changing_memory():
        games = Choices.recalled().games
        if path not in games:
            remember(games=(*games, path))


def _dice_file() -> Path:
    return data_folder() / "dice.json"


def _remembered_port() -> Port | None:
    path = _dice_file()
    if not path.exists():
        return None
    try:
        return read_json(path, Port, "a remembered port")
    except BadInputError as error:
        with changing_memory(), suppress(FileNotFoundError):
            _set_aside(path, error)
        return None


def chosen_port(name: str | None, plain: bool) -> Port | None:
    """The one named, which must open and is then remembered; or else the one from last time."""
    if name is None:
        return _remembered_port()
    if name.strip().lower() == "none":
        with changing_memory():
            _dice_file().unlink(missing_ok=True)
        return None
    port = Port.named(name.strip(), plain)
    with closing(DiceLink(port, print)) as link:
        link.open()
    with changing_memory():
        replace_file(_dice_file(), json.dumps(asdict(port)).encode())
    return port
