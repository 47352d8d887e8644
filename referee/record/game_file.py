"""One SQLite file for each game. docs/files.md has the format."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from calibration.errors import BadInputError
from referee.game.commands import Command
from referee.game.events import Event

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"TRef")
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE setup (name TEXT PRIMARY KEY, content BLOB NOT NULL);
    CREATE TABLE steps (step INTEGER PRIMARY KEY, time REAL NOT NULL, command TEXT NOT NULL, events TEXT NOT NULL);
    CREATE TABLE patches (step INTEGER NOT NULL, whole INTEGER NOT NULL, x INTEGER, y INTEGER, jpeg BLOB NOT NULL);
    CREATE INDEX patches_by_step ON patches (whole, step);
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""
_COMMAND: TypeAdapter[Command] = TypeAdapter(Command)
_EVENTS = TypeAdapter(list[Event])


class NotSavedError(BadInputError):
    """The game file could not be written, so what was being saved has not happened."""


@dataclass(frozen=True)
class Step:
    time: float
    command: Command
    events: list[Event]


@dataclass(frozen=True)
class Patch:
    """Part of the table picture, with its top left pixel; or all of it."""

    whole: bool
    x: int
    y: int
    jpeg: bytes


class GameFile:
    """For one thread at a time. A writer keeps every other process out."""

    def __init__(self, path: Path, writing: bool = False) -> None:
        self.path = path
        if not writing and not path.is_file():
            raise BadInputError(f"There is no game at {path}. Check the name and the folder.")
        fresh = writing and not (path.exists() and path.stat().st_size)
        with self._reading():
            self._db = sqlite3.connect(path, timeout=0.5, check_same_thread=False)
        try:
            with self._reading():
                self._prepare(fresh, writing)
        except BadInputError:
            self.close()
            raise

    def _prepare(self, fresh: bool, writing: bool) -> None:
        self._db.execute("PRAGMA trusted_schema = OFF")
        if fresh:
            self._db.executescript(_SCHEMA)
        application, version = (
            self._db.execute(f"PRAGMA {n}").fetchone()[0] for n in ("application_id", "user_version")
        )
        if application != _APPLICATION_ID:
            raise BadInputError(f"{self.path} is not a Table Referee game. Choose another file.")
        if version > FORMAT:
            raise BadInputError(f"{self.path} was saved by a newer Table Referee. Upgrade to open it.")
        self._db.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;" if writing else "PRAGMA query_only = ON"
        )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            trouble = {
                "SQLITE_BUSY": "is in use by another referee. Close that one first",
                "SQLITE_CANTOPEN": "cannot be opened. Check the folder, and that you may write there",
                "SQLITE_READONLY": "cannot be written. Play on in a copy",
            }.get(getattr(error, "sqlite_errorname", ""), "is damaged, or is not a game. Choose another file")
            raise BadInputError(f"{self.path} {trouble}.") from error
        except ValidationError as error:
            raise BadInputError(f"{self.path} is damaged: part of its record cannot be read.") from error

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._db:
                yield
        except sqlite3.Error as error:
            raise NotSavedError(f"Cannot save to {self.path}: {error}. Make room on the disk.") from error

    def setup(self) -> dict[str, bytes]:
        with self._reading():
            return dict(self._db.execute("SELECT name, CAST(content AS BLOB) FROM setup"))

    def save_setup(self, contents: Mapping[str, bytes]) -> None:
        with self._writing():
            self._db.executemany("REPLACE INTO setup VALUES (?, ?)", contents.items())

    def steps(self) -> Iterator[Step]:
        with self._reading():
            for time, command, events in self._db.execute("SELECT time, command, events FROM steps ORDER BY step"):
                yield Step(time, _COMMAND.validate_json(command), _EVENTS.validate_json(events))

    def append(self, step: Step, patches: Sequence[Patch] = ()) -> None:
        """All or nothing, and on the disk when it returns."""
        with self._writing():
            row = (step.time, _COMMAND.dump_json(step.command).decode(), _EVENTS.dump_json(step.events).decode())
            number = self._db.execute("INSERT INTO steps VALUES (NULL, ?, ?, ?)", row).lastrowid
            rows = [(number, patch.whole, patch.x, patch.y, patch.jpeg) for patch in patches]
            self._db.executemany("INSERT INTO patches VALUES (?, ?, ?, ?, ?)", rows)

    def patches(self, step: int) -> list[Patch]:
        """The last whole picture up to that step, and the patches since."""
        query = """
            SELECT whole, x, y, jpeg FROM patches WHERE whole IN (0, 1)
            AND step BETWEEN (SELECT max(step) FROM patches WHERE whole = 1 AND step <= :step) AND :step ORDER BY step
        """
        with self._reading():
            return [Patch(*row) for row in self._db.execute(query, {"step": step})]

    def close(self) -> None:
        self._db.close()
