import errno
import os

import pytest

from referee.cli.saving import save
from tabletop.errors import BadInputError


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "table.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BadInputError, match="disk is full"):
        save(path, b"new")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("table.json", "old")]
