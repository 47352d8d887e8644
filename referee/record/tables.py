"""The tables of a game file, in each of its formats."""

import sqlite3
from contextlib import closing

FORMAT = 6
_PAGE_BYTES = 1024  # most rows are of 2 or 3 kB, and would waste a quarter of SQLite's usual page
APPLICATION_ID = int.from_bytes(b"TRef")
_FIRST_TABLES = (  # all that formats 1 to 4 had
    "CREATE TABLE setup (name TEXT PRIMARY KEY, content BLOB NOT NULL)",
    "CREATE TABLE steps (step INTEGER PRIMARY KEY, time REAL NOT NULL, command TEXT NOT NULL, events TEXT NOT NULL)",
    "CREATE TABLE patches (step INTEGER NOT NULL, whole INTEGER NOT NULL, x INTEGER, y INTEGER, jpeg BLOB NOT NULL)",
    "CREATE INDEX patches_by_step ON patches (whole, step)",
    f"PRAGMA application_id = {APPLICATION_ID}",
)
_TO_FORMAT_5 = (
    "ALTER TABLE patches ADD COLUMN camera INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE patches ADD COLUMN blocks BLOB",
    "DROP INDEX patches_by_step",
    "CREATE INDEX patches_by_camera ON patches (camera, whole, step)",
    "CREATE INDEX patches_by_step ON patches (step)",
    "CREATE TABLE checkpoints (step INTEGER PRIMARY KEY, shape TEXT NOT NULL, state BLOB NOT NULL, timeline BLOB)",
)


def upgrade(version: int) -> tuple[str, ...]:
    """Makes a file of that format one of today's. Format 6 has the tables of format 5."""
    return (*(_TO_FORMAT_5 if version < 5 else ()), f"PRAGMA user_version = {FORMAT}")


def script(version: int) -> str:
    """Makes an empty file of that format."""
    statements = (*_FIRST_TABLES, *upgrade(0)) if version >= 5 else _FIRST_TABLES
    return f"PRAGMA page_size = {_PAGE_BYTES}; BEGIN; {'; '.join(statements)}; COMMIT;"


def _layout(db: sqlite3.Connection) -> list[tuple[str, str]]:
    return db.execute("SELECT name, sql FROM sqlite_master ORDER BY name").fetchall()


def are_as_made(db: sqlite3.Connection, version: int) -> bool:
    """Whether it has those tables and nothing else. A view or a trigger would be a stranger's code."""
    with closing(sqlite3.connect(":memory:")) as ours:
        return _layout(db) == _layout(ours.executescript(script(version)).connection)
