"""A note of the game being played. It is taken away with the game, so one that is found tells of a crash."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from calibration.files import read_json
from hardware.disk import replace_file
from referee.live.chosen_camera import ChosenCamera
from referee.live.memory import changing_memory, data_folder
from tabletop.errors import BadInputError


class InPlay(BaseModel):
    game: Path
    camera: ChosenCamera | None


def _note_file() -> Path:
    return data_folder() / "in-play.json"


def note_in_play(game: Path, camera: ChosenCamera | None) -> None:
    with suppress(BadInputError), changing_memory():  # on a full disk, the game comes first
        replace_file(_note_file(), InPlay(game=game.resolve(), camera=camera).model_dump_json().encode())


def noted() -> InPlay | None:
    with suppress(BadInputError):  # without it, the game is still among the past ones
        return read_json(_note_file(), InPlay, "a note of the game being played")
    return None


def note_put_away(game: Path) -> None:
    """The note may by now be another referee's."""
    with suppress(BadInputError, OSError), changing_memory():
        if (note := noted()) and note.game == game.resolve():
            _note_file().unlink()
