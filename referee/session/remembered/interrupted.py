"""Notes of the games in play. Putting a game away removes its note, so one that is left tells of an interruption."""

from __future__ import annotations

import hashlib
import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel, model_validator

from calibration.plain_files import read_json
from hardware.disk import replace_file
from hardware.workers import Worker
from referee.record.game_file import GameFile
from referee.record.replay import Replay
from referee.record.summary import Summary
from referee.session.remembered.links import Links
from referee.session.remembered.memory import changing_memory, data_folder, remember_game
from referee.session.setup.chosen_camera import ChosenCamera
from tabletop.errors import BadInputError

_SAME_EVENING_S = 12 * 3600  # any later, and the same command is more likely meant for another game
_NOTE_CHECK_S = 1

log = logging.getLogger(__name__)


class InPlay(BaseModel):
    game: Path
    cameras: tuple[ChosenCamera, ...] = ()  # but for phones, which come back by themselves
    links: Links | None = None
    options: str | None = None  # a digest of the command's table and rules. Giving the same again resumes it

    @model_validator(mode="before")
    @classmethod
    def _with_a_list_of_cameras(cls, stored: object) -> object:
        """Earlier versions noted one camera."""
        return (
            {**stored, "cameras": [stored["camera"]]} if isinstance(stored, dict) and stored.get("camera") else stored
        )


def key_of(game: Path) -> str:
    """A short name for its path, which tells nothing of where it is."""
    return hashlib.sha256(bytes(game.resolve())).hexdigest()[:16]


def _note_file(game: Path) -> Path:
    return data_folder() / f"in-play-{key_of(game)}.json"


def _stored() -> dict[Path, InPlay]:
    """By their files, the newest first."""
    found = []
    for path in data_folder().glob("in-play*.json"):
        with suppress(BadInputError, OSError):  # without it, the game is still among the past ones
            found.append((path.stat().st_mtime_ns, path, read_json(path, InPlay, "a note of a game in play")))
    return {path: note for _, path, note in sorted(found, reverse=True)}


def note_of(game: Path) -> InPlay | None:
    return next((note for note in _stored().values() if note.game == game.resolve()), None)


def write_note(note: InPlay) -> None:
    """It also lists the game among the past ones."""
    with suppress(BadInputError, OSError), changing_memory():  # on a full disk, the game comes first
        replace_file(own := _note_file(note.game), note.model_dump_json().encode())
        for path in (path for path, each in _stored().items() if each.game == note.game and path != own):
            path.unlink()
        if note.game.parent != data_folder().resolve():
            remember_game(note.game)


@contextmanager
def keeping_note(note: InPlay) -> Iterator[None]:
    """Writes it now, and again if it is deleted."""

    def check() -> float:
        with suppress(BadInputError):  # the data folder may be out of reach for a while
            if not _note_file(note.game).exists():
                write_note(note)
        return _NOTE_CHECK_S

    write_note(note)
    with closing(Worker("note of the game", check)) as worker:
        worker.start()
        yield


def remove_notes(game: Path | None = None) -> None:
    """Those of one game, or of all. A referee that is still playing its game writes that note again."""
    with suppress(BadInputError, OSError), changing_memory():
        for path, note in _stored().items():
            if game is None or note.game == game.resolve():
                path.unlink()


def interrupted_games(besides: Path | None = None) -> Iterator[tuple[InPlay, Summary]]:
    """The newest first. Those that have since been deleted, or that another referee is playing, are left out."""
    for note in _stored().values():
        summary = None
        if not (besides and note.game == besides.resolve()):
            with suppress(BadInputError), closing(GameFile(note.game)) as file:
                summary = file.summary()
        if summary:
            yield note, summary


def game_to_go_on_with(options: str) -> Path | None:
    """The one that these options began this evening, if it was interrupted and can be played on."""
    for note, _ in interrupted_games():
        if note.options == options and time.time() - note.game.stat().st_mtime < _SAME_EVENING_S:
            try:
                with closing(GameFile(note.game, writing=True)) as file:
                    Replay(file)
            except BadInputError as error:
                log.warning("The interrupted game cannot be resumed. %s", error)
            else:
                return note.game
    return None
