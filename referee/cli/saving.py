"""Writes a file that the user has named."""

from pathlib import Path

from calibration.plain_files import write_bytes
from hardware.disk import replace_file, why_not_writable
from tabletop.errors import BadInputError


def check_writable(*paths: Path | None) -> None:
    """Before long work, so that it is not done in vain. A folder that is missing will be made."""
    for path in (each for each in paths if each and (each.is_file() or not each.exists())):
        folder = next(each for each in path.resolve().parents if each.exists())
        if why := why_not_writable(folder):
            raise BadInputError(f"Cannot write {path}. {why}")


def save(path: Path, content: bytes) -> None:
    """Saves all or nothing, so that a full disk leaves the old file. A link is followed, and a pipe is just written."""
    if path.exists() and not path.is_file():
        write_bytes(path, content)
    else:
        replace_file(path.resolve() if path.is_symlink() else path, content)
