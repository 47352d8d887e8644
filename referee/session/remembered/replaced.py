"""What a game has replaced in memory, so that Undo can put it back, even after a restart.

It is kept in the data folder and not in the game, which may go to a friend, or have come from one.
"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, JsonValue

from calibration.plain_files import read_json
from hardware.disk import replace_file
from referee.armies.guesses import Profile
from referee.rules.systems.catalogue import RuleSet
from referee.session.play.game import LiveGame
from referee.session.remembered.memory import data_folder
from tabletop.errors import BadInputError

Value = TypeVar("Value")


class Change(BaseModel, Generic[Value]):
    """It is taken back only while memory still holds `now`, since a later game may have chosen afresh."""

    was: Value
    now: Value


def _file(game: LiveGame) -> Path:
    """By the game's key, which stays the same when its file is moved."""
    return data_folder() / "replaced" / f"game-{game.file.setup().get('key', b'').hex()[:16]}.json"


class Replaced(BaseModel):
    choices: dict[int, dict[str, Change[JsonValue]]] = {}  # by the version of the game that the tap made, and by name
    profiles: dict[RuleSet, dict[str, Change[Profile | None]]] = {}

    @classmethod
    def by(cls, game: LiveGame) -> Replaced:
        with suppress(BadInputError):  # most games replace nothing, and have no file
            return read_json(_file(game), cls, "a note of what a game replaced")
        return cls()

    def keep_for(self, game: LiveGame) -> None:
        replace_file(_file(game), self.model_dump_json().encode())
