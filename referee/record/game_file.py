"""One SQLite file for each game. docs/commands.md has the format."""

from __future__ import annotations

import shutil
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from calibration.errors import BadInputError
from referee.game.commands import Command, Sight
from referee.game.events import Event, PhaseBegan, RulesSet
from referee.game.state import State
from referee.rules.systems import RuleSet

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
_BATCH = 100
_ROOM_FOR_PICTURES = 100 * 2**20  # what is left after this is kept for events
_COMMAND: TypeAdapter[Command] = TypeAdapter(Command)
_EVENTS = TypeAdapter(list[Event])
_UNREAD = Sight()


def _command(text: str, sightings: bool) -> Command:
    return _COMMAND.validate_json(text) if sightings or text[:13] != '{"do":"sight"' else _UNREAD


class NotSavedError(BadInputError):
    """The game file could not be written, so what was being saved has not happened."""


@dataclass(frozen=True)
class Step:
    time: float
    command: Command
    events: list[Event]
    stored: str = ""  # the events, as the file has them


@dataclass(frozen=True)
class Patch:
    """Part of the table picture, with its top left pixel; or all of it."""

    whole: bool
    x: int
    y: int
    jpeg: bytes


@dataclass(frozen=True)
class Summary:
    began: float
    rules: RuleSet
    round: int


def _layout(db: sqlite3.Connection) -> list[tuple[str, str]]:
    return db.execute("SELECT name, sql FROM sqlite_master ORDER BY name").fetchall()


class GameFile:
    """A writer keeps every other process out."""

    def __init__(self, path: Path, writing: bool = False) -> None:
        self.path, self._lock = path, threading.RLock()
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
        with closing(sqlite3.connect(":memory:")) as ours:
            # A view or a trigger would be a stranger's code.
            if _layout(self._db) != _layout(ours.executescript(_SCHEMA).connection):
                raise BadInputError(f"{self.path} has been altered, and is no longer a game. Choose another file.")
        if writing and self._db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise BadInputError(f"{self.path} is damaged, and cannot be played on. Choose another file.")
        self._db.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;" if writing else "PRAGMA query_only = ON"
        )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with self._lock:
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
            with self._lock, self._db:
                yield
        except sqlite3.Error as error:
            raise NotSavedError(f"Cannot save to {self.path}: {error}. Make room on the disk.") from error

    def setup(self) -> dict[str, bytes]:
        with self._reading():
            return dict(self._db.execute("SELECT name, CAST(content AS BLOB) FROM setup"))

    def save_setup(self, contents: Mapping[str, bytes]) -> None:
        with self._writing():
            self._db.executemany("REPLACE INTO setup VALUES (?, ?)", contents.items())

    def steps(self, first: int = 1, last: int = 2**62, sightings: bool = True) -> Iterator[Step]:
        """Without `sightings`, their commands are left empty: the events hold all that came of them."""
        query = """
            SELECT step, CAST(time AS REAL), command, events FROM steps WHERE step BETWEEN ? AND ? ORDER BY step LIMIT ?
        """
        while True:
            with self._reading():
                rows = self._db.execute(query, (first, last, _BATCH)).fetchall()
                if rows and rows[-1][0] != first + len(rows) - 1:
                    raise BadInputError(f"{self.path} is damaged: steps are missing from its record.")
                batch = [
                    Step(time, _command(text, sightings), _EVENTS.validate_json(events), events)
                    for _, time, text, events in rows
                ]
            if not batch:
                return
            yield from batch
            first += len(batch)

    def summary(self) -> Summary | None:
        """Without reading the whole record."""

        def last(event: str) -> list[Event]:
            query = "SELECT events FROM steps WHERE instr(events, ?) ORDER BY step DESC LIMIT 1"
            row = self._db.execute(query, (f'{{"event":"{event}"',)).fetchone()
            return _EVENTS.validate_json(row[0]) if row else []

        with self._reading():
            (began,) = self._db.execute("SELECT CAST(min(time) AS REAL) FROM steps").fetchone()
            rules = [event.rules for event in last("rules_set") if isinstance(event, RulesSet)]
            rounds = [event.round for event in last("phase_began") if isinstance(event, PhaseBegan)]
        return Summary(began, (rules or [State().rules])[-1], (rounds or [1])[-1]) if began is not None else None

    @property
    def has_room_for_pictures(self) -> bool:
        return shutil.disk_usage(self.path.resolve().parent).free > _ROOM_FOR_PICTURES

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
            SELECT whole, max(CAST(ifnull(x, 0) AS INT), 0), max(CAST(ifnull(y, 0) AS INT), 0), CAST(jpeg AS BLOB)
            FROM patches WHERE whole IN (0, 1)
            AND step BETWEEN (SELECT max(step) FROM patches WHERE whole = 1 AND step <= :step) AND :step ORDER BY step
        """
        with self._reading():
            return [Patch(*row) for row in self._db.execute(query, {"step": step})]

    def close(self) -> None:
        with self._lock:
            self._db.close()
