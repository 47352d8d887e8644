"""One SQLite file for each game. docs/commands.md has the format."""

from __future__ import annotations

import json
import shutil
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple
from itertools import chain
from pathlib import Path

from pydantic import ValidationError

from referee.game.commands import Sight
from referee.game.events import Event
from referee.record import format2, stored, tables
from referee.record.database import Found, KeptDatabase, Statement, connect, result_code, why_not_saved
from referee.record.format1 import converting as format1
from referee.record.rows import SIGHTING, THROWING, Checkpoint, Patch, Step, command_in, events_in, step_row
from referee.record.summary import SUMMED, TELLING, Summary, summed_up
from referee.record.tables import FORMAT
from tabletop.errors import BadInputError

# In `setup`, once a game has been resumed in a newer format: how many steps it had by the end of each of these.
_OLD_STEPS = {1: "format 1 steps", 2: "format 2 steps", 4: "format 4 steps"}
# In `setup`: how many steps it had when it was first played by a release that follows a game as this one does.
# The name changes with each release that may read the same sightings in another way.
_EARLIER_STEPS = "steps before 0.13.0"
_BOOKKEEPING = (*_OLD_STEPS.values(), *(f"steps before 0.{minor}.0" for minor in range(7, 13)), _EARLIER_STEPS)
_ADD_PATCH = "INSERT INTO patches VALUES ((SELECT max(step) FROM steps), ?, ?, ?, ?, ?, ?)"
_LAST_STEP = "SELECT * FROM steps ORDER BY step DESC LIMIT 1"
_CANNOT_WRITE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)
_BATCH = 100
_ROOM_FOR_PICTURES = 100 * 2**20  # what is left after this is kept for events


class NotSavedError(BadInputError):
    """The game file could not be written, so what was being saved has not happened."""


class GameFile:
    """A writer keeps every other process out."""

    def __init__(self, path: Path, writing: bool = False, durable: bool = True) -> None:
        """A file that is not `durable` is quicker to write, and may not outlive a power cut."""
        self.path, self._lock = path.absolute() if writing else path, threading.RLock()
        self._converted: list[str] = []
        self._kept: KeptDatabase | None = None  # while it is being written
        if not writing and not path.is_file():
            raise BadInputError(f"There is no game at {path}. Check the name and the folder.")
        fresh = writing and not (path.exists() and path.stat().st_size)
        with self._opening(writing):
            self._opened = connect(path)
        try:
            with self._opening(writing):
                self._prepare(fresh, writing)
                if writing:
                    self._kept = KeptDatabase(self.path, self._opened, durable, self._what_is_at_its_path)
        except BadInputError:
            self.close()
            raise

    @property
    def _db(self) -> sqlite3.Connection:
        return self._kept.connection if self._kept else self._opened

    @property
    def _is_sound(self) -> bool:
        return bool(self._db.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))

    def _prepare(self, fresh: bool, writing: bool) -> None:
        if fresh:
            self._db.executescript(tables.script(FORMAT))
        application, version = (
            self._db.execute(f"PRAGMA {n}").fetchone()[0] for n in ("application_id", "user_version")
        )
        if application != tables.APPLICATION_ID:
            raise BadInputError(f"{self.path} is not a Table Referee game. Choose another file.")
        if version > FORMAT:
            raise BadInputError(f"{self.path} was saved by a newer Table Referee. Upgrade to open it.")
        if not tables.are_as_made(self._db, version):
            raise BadInputError(f"{self.path} has been altered, and is no longer a game. Choose another file.")
        if writing and not self._is_sound:
            raise BadInputError(f"{self.path} is damaged, and cannot be played on. Choose another file.")
        self._db.execute(f"PRAGMA query_only = {not writing}")
        counts = dict(self._db.execute("SELECT name, CAST(content AS INT) FROM setup WHERE name LIKE '%steps%'"))
        (steps,) = self._db.execute("SELECT ifnull(max(step), 0) FROM steps").fetchone()
        self._old_steps = {old: steps if version <= old else counts.get(name, 0) for old, name in _OLD_STEPS.items()}
        self._earlier_steps, self._is_marked = counts.get(_EARLIER_STEPS, steps), _EARLIER_STEPS in counts
        self._version = version

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            trouble = {
                sqlite3.SQLITE_BUSY: "is in use by another referee. Close that one first",
                sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check the folder, and that you may read there",
                sqlite3.SQLITE_READONLY: "is on a read-only disk, and was left in the middle of a step. Open a copy",
            }.get(result_code(error), "is damaged, or is not a game. Choose another file")
            raise BadInputError(f"{self.path} {trouble}.") from error
        except (ValidationError, zlib.error) as error:
            raise self._unreadable() from error

    def _unreadable(self) -> BadInputError:
        return BadInputError(f"{self.path} is damaged: part of its record cannot be read.")

    def _has_gaps(self) -> BadInputError:
        return BadInputError(f"{self.path} is damaged: steps are missing from its record.")

    def _not_saved(self, error: sqlite3.Error | OSError) -> NotSavedError:
        return NotSavedError(f"Cannot save to {self.path}. {why_not_saved(self.path, error)}")

    @contextmanager
    def _opening(self, writing: bool) -> Iterator[None]:
        with self._reading():
            try:
                yield
            except sqlite3.Error as error:
                if writing and result_code(error) in _CANNOT_WRITE:
                    raise self._not_saved(error) from error
                raise

    @contextmanager
    def _writing(self) -> Iterator[KeptDatabase]:
        try:
            with self._lock:
                if not self._kept:
                    raise NotSavedError(f"{self.path} is not being played.")
                yield self._kept
        except (sqlite3.Error, OSError) as error:
            raise self._not_saved(error) from error

    def stay_at_its_path(self) -> None:
        """If the file has been deleted, moved, or replaced as sync tools do, the whole game is written there again."""
        with self._writing() as kept:
            kept.stay_at_its_path()

    def _what_is_at_its_path(self) -> Found:
        if not self.path.stat().st_size:
            return "an earlier copy"
        try:
            with closing(GameFile(self.path)) as other, other._reading():
                last = other._db.execute(_LAST_STEP).fetchone()
                is_whole = other._is_sound and other.setup() == self.setup()
        except BadInputError as error:
            if result_code(error.__cause__) == sqlite3.SQLITE_BUSY:  # or each would put the other's aside for ever
                raise NotSavedError(str(error)) from error
            return "something else"
        if is_whole and last == self._db.execute(_LAST_STEP).fetchone():
            return "the same"
        is_ours = not last or self._db.execute("SELECT * FROM steps WHERE step = ?", last[:1]).fetchone() == last
        return "an earlier copy" if is_ours else "something else"

    def setup(self) -> dict[str, bytes]:
        with self._reading():
            rows = self._db.execute("SELECT name, CAST(content AS BLOB) FROM setup")
            return {name: content for name, content in rows if name not in _BOOKKEEPING}

    def save_setup(self, contents: Mapping[str, bytes]) -> None:
        with self._writing() as kept:
            kept.write([("REPLACE INTO setup VALUES (?, ?)", row) for row in contents.items()])

    def _events(self, number: int, kept: str | bytes) -> list[Event]:
        return events_in(self._old_events()[number - 1] if number <= self._old_steps[2] else kept)

    def _old_events(self) -> list[str]:
        """The events of each step in format 1 or 2, as today's format would have written them."""
        if not self._converted:
            query = "SELECT command, events FROM steps WHERE step > ? AND step <= ? ORDER BY step"
            first = self._db.execute(query, (0, self._old_steps[1])).fetchall()
            second = self._db.execute(query, (self._old_steps[1], self._old_steps[2]))
            try:
                in_format_2 = chain(format1.converted(first), (json.loads(events) for _, events in second))
                converted = [*map(stored.as_text, format2.converted(in_format_2))]
            except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
                raise self._unreadable() from error
            if len(converted) != self._old_steps[2]:
                raise self._unreadable()
            self._converted = converted
        return self._converted

    def _step(self, number: int, time: float, command: str, events: str | bytes, with_command: bool) -> Step:
        is_read = with_command and (number > self._old_steps[4] or command.startswith(SIGHTING))
        is_old = number <= self._earlier_steps
        return Step(time, command_in(command) if is_read else None, self._events(number, events), is_old)

    def steps(self, first: int = 1, last: int = 2**62, commands: bool = True) -> Iterator[Step]:
        """The events hold all that came of the commands, so most readers do without those."""
        query = """
            SELECT step, CAST(time AS REAL), command, events FROM steps WHERE step BETWEEN ? AND ? ORDER BY step LIMIT ?
        """
        while True:
            with self._reading():
                rows = self._db.execute(query, (first, last, _BATCH)).fetchall()
                if rows and rows[-1][0] != first + len(rows) - 1:
                    raise self._has_gaps()
                batch = [self._step(number, time, command, events, commands) for number, time, command, events in rows]
            if not batch:
                return
            yield from batch
            first += len(batch)

    @property
    def step_count(self) -> int:
        with self._reading():
            return int(self._db.execute("SELECT ifnull(max(step), 0) FROM steps").fetchone()[0])

    def times(self, last: int) -> list[float]:
        """The time of each step up to that one."""
        with self._reading():
            rows = self._db.execute("SELECT CAST(time AS REAL) FROM steps WHERE step BETWEEN 1 AND ?", (last,))
            times = [time for (time,) in rows]
        if len(times) != last:
            raise self._has_gaps()
        return times

    def checkpoint_by(self, step: int, shape: str, after: int = 0) -> Checkpoint | None:
        """The last checkpoint of that shape up to that step, if it is later than `after`."""
        query = """
            SELECT step, shape, CAST(state AS BLOB), CAST(ifnull(timeline, '') AS BLOB) FROM checkpoints
            WHERE step > ? AND step <= ? AND shape = ? ORDER BY step DESC LIMIT 1
        """
        with self._reading():
            row = self._db.execute(query, (after, step, shape)).fetchone() if self._version >= 5 else None
        return Checkpoint(*row) if row else None

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        """Call this only after a step has been appended, which brings the file to this format."""
        outdated = "UPDATE checkpoints SET timeline = NULL WHERE step = (SELECT max(step) FROM checkpoints)"
        with self._writing() as kept:
            kept.write([(outdated, ()), ("REPLACE INTO checkpoints VALUES (?, ?, ?, ?)", astuple(checkpoint))])

    @property
    def last_time(self) -> float | None:
        with self._reading():
            row = self._db.execute("SELECT CAST(time AS REAL) FROM steps ORDER BY step DESC LIMIT 1").fetchone()
        return row[0] if row else None

    def summary(self) -> Summary | None:
        """Sums up the game without reading the whole record."""
        holds = " OR ".join("instr(events, ?)" for _ in TELLING)
        with self._reading():
            (began,) = self._db.execute("SELECT CAST(min(time) AS REAL) FROM steps").fetchone()
            if began is None:
                return None
            old = self._old_events() if self._old_steps[2] else []
            query = f"SELECT events FROM steps WHERE step > ? AND typeof(events) = 'text' AND ({holds}) ORDER BY step"
            new = (text for (text,) in self._db.execute(query, (self._old_steps[2], *TELLING)))
            texts = chain((text for text in old if any(each in text for each in TELLING)), new)
            return summed_up(began, (event for text in texts for event in stored.read_only(SUMMED, text)))

    def eyes_by(self, step: int) -> dict[int, tuple[float, float, float]]:
        """Where each camera was last seen to be, up to that step."""
        query = "SELECT command FROM steps WHERE step <= ? AND (instr(command, ?) OR instr(command, ?)) ORDER BY step"
        with self._reading():
            commands = [command_in(text) for (text,) in self._db.execute(query, (step, '"eyes":{"', '"eye":['))]
        return {camera: eye for each in commands if isinstance(each, Sight) for camera, eye in each.eyes.items()}

    @property
    def has_room_for_pictures(self) -> bool:
        with suppress(OSError):  # its folder has gone, and saving the step will make it again
            return shutil.disk_usage(self.path.resolve().parent).free > _ROOM_FOR_PICTURES
        return True

    def append(self, step: Step, patches: Sequence[Patch] = ()) -> None:
        """Saves all of the step or none of it. It is on the disk when this returns."""
        statements: list[Statement] = []
        if self._version < FORMAT:  # the old steps stay as they were written
            counts = ((name, str(self._old_steps[old])) for old, name in _OLD_STEPS.items())
            statements += [("REPLACE INTO setup VALUES (?, ?)", row) for row in counts]
            statements += [(statement, ()) for statement in tables.upgrade(self._version)]
        if not self._is_marked:
            statements.append(("REPLACE INTO setup VALUES (?, ?)", (_EARLIER_STEPS, str(self._earlier_steps))))
        statements.append(("INSERT INTO steps VALUES (NULL, ?, ?, ?)", step_row(step)))
        statements += [(_ADD_PATCH, astuple(patch)) for patch in patches]
        with self._writing() as kept:
            kept.write(statements)
            self._version, self._is_marked = FORMAT, True

    def add_to_last_step(self, patches: Sequence[Patch]) -> None:
        """A whole picture takes the place of what that camera had given to the step."""
        drop = "DELETE FROM patches WHERE camera = ? AND step = (SELECT max(step) FROM steps)"
        statements: list[Statement] = [(drop, (patch.camera,)) for patch in patches if patch.whole]
        with self._writing() as kept:
            kept.write([*statements, *((_ADD_PATCH, astuple(patch)) for patch in patches)])

    def step_of_throw(self, throw: int, by_step: int | None = None) -> int | None:
        """The last step at which the camera saw any of its dice land."""
        query = "SELECT step FROM steps WHERE step <= ? AND instr(command, ?) AND instr(events, ?) ORDER BY step DESC"
        with self._reading():
            row = self._db.execute(
                f"{query} LIMIT 1", (by_step or 2**62, THROWING, f'"throw":{{"id":{throw},')
            ).fetchone()
        return row[0] if row else None

    @property
    def _camera(self) -> str:
        """The column of `patches` that names the camera. Older formats had none, since there was only one."""
        return "camera" if self._version >= 5 else "0"

    @property
    def cameras(self) -> list[int]:
        """The numbers of the cameras that have left a picture."""
        with self._reading():
            rows = self._db.execute(f"SELECT DISTINCT CAST({self._camera} AS INT) FROM patches")
            return sorted(camera for (camera,) in rows)

    def camera_at(self, step: int) -> int:
        """The first of the cameras that gave a picture at that step, or with none, the last to give one before it.

        A picture that has not changed is not stored again, so the last one that was stored shows that step too.
        """
        order = "step DESC, CASE WHEN step = :step THEN rowid ELSE -rowid END"
        query = f"SELECT CAST({self._camera} AS INT) FROM patches WHERE step <= :step ORDER BY {order} LIMIT 1"
        with self._reading():
            row = self._db.execute(query, {"step": step}).fetchone()
        return row[0] if row else 0

    def _patches_where(self, condition: str, **values: int) -> list[Patch]:
        with self._reading():
            query = f"""
                SELECT whole, max(CAST(ifnull(x, 0) AS INT), 0), max(CAST(ifnull(y, 0) AS INT), 0), CAST(jpeg AS BLOB),
                CAST({self._camera} AS INT), CAST({"blocks" if self._version >= 5 else "NULL"} AS BLOB)
                FROM patches WHERE whole IN (0, 1) AND {condition} ORDER BY step, rowid
            """
            return [Patch(*row) for row in self._db.execute(query, values)]

    def patches(self, step: int, camera: int = 0) -> list[Patch]:
        """That camera's last whole picture up to that step, and its patches since."""
        own = f"{self._camera} = :camera"
        last_whole = f"SELECT max(step) FROM patches WHERE {own} AND whole = 1 AND step <= :step"
        return self._patches_where(f"{own} AND step BETWEEN ({last_whole}) AND :step", step=step, camera=camera)

    def patches_of_step(self, step: int) -> list[Patch]:
        """The patches that were saved with that step, from every camera."""
        return self._patches_where("step = :step", step=step)

    def close(self) -> None:
        with self._lock:
            with suppress(NotSavedError):  # nothing more can be done for it
                self.stay_at_its_path()
            (self._kept or self._opened).close()
            self._kept = None
