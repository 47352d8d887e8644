import errno
import os
import tempfile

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


@pytest.mark.parametrize(
    "words",
    [
        ["survey", "walk", "--calibration", "table.json", "--empty", "empty.jpg"],
        ["calibrate", "photo.jpg", "--size", "60x44"],
        ["lens", "photos", "--board", "chess:9x6"],
    ],
    ids=lambda words: words[0],
)
def test_a_place_that_cannot_be_written_is_refused_before_any_work(refusal, tmp_path, monkeypatch, words):
    def read_only(**_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(tempfile, "TemporaryFile", read_only)
    assert "The disk is read-only" in refusal(*words, "--out", tmp_path / "new folder/out.json")
