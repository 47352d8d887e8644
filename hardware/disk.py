"""Folders that several referees may use at once."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from tabletop.errors import BadInputError

_PATIENCE_S = 10  # a write takes milliseconds, so whoever holds a folder for this long is stuck


@contextmanager
def changing(folder: Path) -> Iterator[None]:
    """Keeps every other thread and program from changing the folder meanwhile. It may be nested."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock", timeout=_PATIENCE_S, is_singleton=True):
            yield
    except Timeout as error:
        raise BadInputError(f"Another referee is stuck writing to {folder}. Close it, and try again.") from error
    except OSError as error:
        raise BadInputError(f"Cannot write to {folder}: {error.strerror}. Check its permissions and room.") from error
