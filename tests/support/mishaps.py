"""What people and sync tools do to a game's file. Each is given its path, and that of an earlier copy."""

import shutil
import tempfile
from pathlib import Path

NOT_A_GAME = b"my army list"


def _elsewhere(path):
    return Path(tempfile.mkdtemp(dir=path.parent.parent)) / "moved"


def _swapped_in(path, content):
    (draft := _elsewhere(path)).write_bytes(content)
    draft.replace(path)


MISHAPS = {
    "deleted": lambda path, _: path.unlink(),
    "moved": lambda path, _: path.rename(_elsewhere(path)),
    "emptied": lambda path, _: path.write_bytes(b""),
    "touched": lambda path, _: path.touch(),
    "its folder deleted": lambda path, _: shutil.rmtree(path.parent.rename(_elsewhere(path))),
    "its folder renamed": lambda path, _: path.parent.rename(_elsewhere(path)),
    "replaced by an earlier copy": lambda path, earlier: _swapped_in(path, earlier.read_bytes()),
    "replaced by another file": lambda path, _: _swapped_in(path, NOT_A_GAME),
    "written over with an earlier copy": lambda path, earlier: shutil.copy2(earlier, path),
    "written over with another file": lambda path, _: path.write_bytes(NOT_A_GAME),
}
