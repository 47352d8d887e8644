"""What is remembered from one game to the next, in the user's data folder."""

from __future__ import annotations

import json
from contextlib import closing
from dataclasses import asdict
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Annotated

import platformdirs
from pydantic import BaseModel, ConfigDict, Field

from calibration.files import read_json, replace_file, write_bytes
from calibration.shapes import Base
from hardware.dice.link import DiceLink
from hardware.dice.ports import Port
from referee.game.state import Leeway
from referee.live.setup import MAX_BASES
from referee.rules.board import Terrain
from referee.rules.house import HouseRules
from referee.rules.systems import RuleSet

USUAL_BASES = tuple(map(Base.parse, ("25", "32", "40", "60", "75x42")))
Bases = Annotated[tuple[Base, ...], Field(min_length=1, max_length=MAX_BASES)]


def data_folder() -> Path:
    """For its owner alone: a camera's address may hold a password."""
    folder = platformdirs.user_data_path("table-referee", appauthor=False)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def new_game_path(name: str) -> Path:
    stem = f"{name}-{datetime.now():%Y-%m-%d-%H%M%S}"
    paths = (data_folder() / f"{stem}{f'-{n}' * bool(n)}.game" for n in count())
    return next(path for path in paths if not path.exists())


class Choices(BaseModel):
    model_config = ConfigDict(frozen=True)

    camera: str | None = None
    calibrated: str | None = None  # the camera that the calibration is for
    rules: RuleSet = "li"
    leeway: Leeway = "friendly"
    house: HouseRules = HouseRules()
    bases: Bases = USUAL_BASES
    terrain: tuple[Terrain, ...] = ()  # as players last described it
    games: tuple[Path, ...] = ()  # that are kept elsewhere

    @classmethod
    def recalled(cls) -> Choices:
        path = data_folder() / "choices.json"
        return read_json(path, cls, "your remembered choices; delete it to start afresh") if path.exists() else cls()


def remember(**changed: object) -> None:
    choices = Choices.recalled().model_copy(update=changed)
    replace_file(data_folder() / "choices.json", choices.model_dump_json(indent=1).encode())


def _dice_file() -> Path:
    return data_folder() / "dice.json"


def chosen_port(name: str | None, plain: bool) -> Port | None:
    """The one named, which must open and is then remembered; or else the one from last time."""
    if name is None:
        return read_json(_dice_file(), Port, "a remembered port; give --dice again") if _dice_file().exists() else None
    if name.strip().lower() == "none":
        _dice_file().unlink(missing_ok=True)
        return None
    port = Port.named(name.strip(), plain)
    with closing(DiceLink(port, print)) as link:
        link.open()
    write_bytes(_dice_file(), json.dumps(asdict(port)).encode())
    return port
