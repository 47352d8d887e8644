"""Writing to folders that other programs use too, and saying why a write has failed."""

from __future__ import annotations

import errno
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tabletop.errors import BadInputError

_PATIENCE_S = 10  # a write takes milliseconds, so whoever holds a folder for this long is stuck
_RENAME_PAUSES_S = (0.01, 0.03, 0.1, 0.3, 0.6, 1)  # two seconds in all, which outlasts a virus scanner's look
DISK_IS_FULL = "The disk is full. Make room on it."
NOT_PERMITTED = "It is read-only, or another program has it open. Check its permissions, and its folder's."
_CAUSES = {
    errno.ENOSPC: DISK_IS_FULL,
    errno.EDQUOT: DISK_IS_FULL,
    errno.EROFS: "The disk is read-only. Unlock it or plug it in again, or use another.",
    errno.EACCES: NOT_PERMITTED,
    errno.EPERM: NOT_PERMITTED,
    errno.EIO: "The disk is failing, or has been unplugged.",
}


def why_not_written(error: OSError) -> str:
    """The cause and its mend, as whole sentences."""
    return _CAUSES.get(error.errno or 0, f"{error.strerror or error}.")


def why_not_writable(folder: Path) -> str | None:
    """Tries a write, for when a library has failed there and has not passed on the system's reason."""
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"?")
    except OSError as error:
        return why_not_written(error)
    return None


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
        raise BadInputError(f"Cannot write to {folder}. {why_not_written(error)}") from error


def rename(path: Path, new_path: Path) -> Path:
    """Replaces whatever has the new name. Windows refuses while any program is reading either file, so this waits."""
    for pause in _RENAME_PAUSES_S:
        with suppress(PermissionError):
            return path.replace(new_path)
        time.sleep(pause)
    return path.replace(new_path)


def replace_file(path: Path, content: bytes, private: bool = False) -> None:
    """Whole or not at all, so that a full disk or a crash leaves the old one. A `private` one is its owner's alone."""
    draft = path.with_name(f"{path.name}.new")
    try:
        path.parent.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
        if private:
            draft.unlink(missing_ok=True)
            draft.touch(0o600)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # or a power cut can leave the new name on an empty file
        rename(draft, path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise BadInputError(f"Cannot write {path}. {why_not_written(error)}") from error
