"""A command loads only what it needs, since loading is most of the time that the short ones take."""

import errno
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from referee.cli import main

TESTS = Path(__file__).parents[1]
HEAVY = {"av", "cv2", "fastapi", "PIL", "scipy.optimize", "scipy.sparse"}


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["--help"], {*HEAVY, "numpy", "pydantic"}),
        (["roster", TESTS / "armies/awkward/french.txt"], HEAVY),
        (["judge", TESTS / "situations/li-aim-too-near.json"], HEAVY),
        (["play", "--help"], {"scipy.signal", "scipy.stats"}),
    ],
)
def test_a_command_loads_no_heavy_library_before_it_is_needed(words, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "referee", *words]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    packages = {".".join(name.split(".")[:depth]) for name in loaded for depth in (1, 2)}
    assert ("typer" in packages, packages & unwanted) == (True, set())


def test_the_list_of_commands_says_what_each_does(referee, refusal):
    assert "Rule on written situations." in referee("--help")
    assert "attach to a bug." in " ".join(referee("--help").split())  # which is too long for one line
    assert "Rule on written situations." in referee("--", "judge", "--help")
    assert "judge" in refusal("jugde")


def test_ctrl_c_while_a_command_loads_ends_it_quietly(monkeypatch):
    monkeypatch.setattr(main, "_command_asked_for", Mock(side_effect=KeyboardInterrupt))
    for name, stand_in in (("gc", Mock()), ("os", Mock()), ("sys", Mock(argv=[], exit=sys.exit))):
        monkeypatch.setattr(main, name, stand_in)  # so that this process stays as it is
    with pytest.raises(SystemExit, match="130"):
        main.main()


def test_output_that_is_sent_to_a_full_disk_gets_a_message(monkeypatch, refusal):
    monkeypatch.setattr(sys.stdout, "write", Mock(side_effect=OSError(errno.ENOSPC, "Full")))
    assert "Cannot write the output" in refusal("judge", TESTS / "situations/li-aim-too-near.json")
