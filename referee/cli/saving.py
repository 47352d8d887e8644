"""Writes a file that the user has named."""

from pathlib import Path

from calibration.plain_files import write_bytes
from hardware.disk import replace_file


def save(path: Path, content: bytes) -> None:
    """Saves all or nothing, so that a full disk leaves the old file. A link is followed, and a pipe is just written."""
    if path.exists() and not path.is_file():
        write_bytes(path, content)
    else:
        replace_file(path.resolve() if path.is_symlink() else path, content)
