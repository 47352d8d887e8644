"""An SQLite file that is being written, and that stays at its path whatever other programs do to it."""

from __future__ import annotations

import logging
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal

from hardware.disk import DISK_IS_FULL, NOT_PERMITTED, rename, why_not_writable, why_not_written

Statement = tuple[str, Sequence[object]]  # with its parameters
Found = Literal["the same", "an earlier copy", "something else"]
_BUSY_S = 0.5  # a writer never lets go, so there is no use in waiting long
_SQLITE_CAUSES = {
    sqlite3.SQLITE_BUSY: "Another referee has it open. Close that one.",
    sqlite3.SQLITE_READONLY: NOT_PERMITTED,
    sqlite3.SQLITE_CANTOPEN: NOT_PERMITTED,
}

log = logging.getLogger(__name__)


def connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=_BUSY_S, check_same_thread=False)
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def result_code(error: BaseException | None) -> int:
    """SQLite's primary code, which is the low byte of its extended one; or 0 for any other error."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def why_not_saved(path: Path, error: sqlite3.Error | OSError) -> str:
    if isinstance(error, OSError):
        return why_not_written(error)
    if result_code(error) == sqlite3.SQLITE_FULL:
        return DISK_IS_FULL
    # SQLite has the same words for a locked disk, a locked folder and a locked file.
    return why_not_writable(path.parent) or _SQLITE_CAUSES.get(result_code(error), f"SQLite says: {error}.")


def _fingerprint(path: Path) -> tuple[int, ...] | None:
    """Figures that change if the file is replaced or written to."""
    with suppress(OSError):
        found = path.stat()
        return found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns
    return None


def _carry_out(connection: sqlite3.Connection, statements: Sequence[Statement]) -> None:
    with connection:
        for statement in statements:
            connection.execute(*statement)


class KeptDatabase:
    """A database for one thread at a time, which keeps every other process out.

    Everything is also written to a spare, which is a temporary file with no name. The file is made again from that,
    since its own handle is no use once it has been written over or its disk has been unplugged.
    """

    def __init__(self, path: Path, connection: sqlite3.Connection, durable: bool, found: Callable[[], Found]) -> None:
        """`found` compares whatever is at the path with what `connection` reads."""
        self._path, self._durable, self._found = path, durable, found
        self._take(connection)
        self._spare: sqlite3.Connection | None = None
        with suppress(sqlite3.Error):  # with no room for a spare, the game comes first
            self._spare = self._copied()

    def _take(self, connection: sqlite3.Connection) -> None:
        connection.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'OFF'}")
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        self.connection, self._as_left = connection, _fingerprint(self._path)

    def _copied(self) -> sqlite3.Connection:
        copy = sqlite3.connect("", check_same_thread=False)
        self.connection.backup(copy)
        return copy

    def write(self, statements: Sequence[Statement]) -> None:
        """Carries out all of the statements, or none."""
        self.stay_at_its_path()
        try:
            _carry_out(self.connection, statements)
        except sqlite3.Error as error:
            # After any other failure the handle may be dead for good, so the file is opened afresh.
            self._as_left = _fingerprint(self._path) if result_code(error) == sqlite3.SQLITE_FULL else None
            raise
        self._as_left = _fingerprint(self._path)
        if self._spare:
            try:
                _carry_out(self._spare, statements)
            except sqlite3.Error:
                self._spare.close()
                self._spare = None

    def stay_at_its_path(self) -> None:
        """If it has been deleted, moved or replaced, all of it is written there again."""
        if self._as_left and self._as_left == _fingerprint(self._path):
            return
        self._as_left, self._spare = None, self._spare or self._copied()
        if self.connection is not self._spare:  # which serves for reading until the file is back
            self.connection.close()
            self.connection = self._spare
        found = self._found() if self._path.exists() else None
        if found != "the same":
            self._write_again(keeping_what_is_there=found == "something else")
        self._take(connect(self._path))

    def _write_again(self, keeping_what_is_there: bool) -> None:
        path, draft = self._path, self._path.with_name(f"{self._path.name}.new")
        path.parent.mkdir(0o700, parents=True, exist_ok=True)  # it may be the data folder, which is private
        draft.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(draft)) as copy:
                self.connection.backup(copy)
            if keeping_what_is_there:
                kept = rename(path, path.with_stem(f"{path.stem}-replaced-{time.time_ns()}"))
                log.warning("Another file was put in the game's place. It is now called %s.", kept.name)
            rename(draft, path)
        finally:
            draft.unlink(missing_ok=True)
        log.warning("The game's file was moved, deleted or replaced, and has been written again as %s.", path)

    def close(self) -> None:
        self.connection.close()
        if self._spare:
            self._spare.close()
