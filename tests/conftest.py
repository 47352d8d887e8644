import gc
import os
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from referee.cli.main import OBJECTS_BETWEEN_COLLECTIONS, run

# The workers already fill the cores, and a library's idle threads spin. These are read as numpy and OpenCV load.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# The slowest tests begin first, so that no core is idle while the last few end. Those that mostly wait for a browser
# take turns with those that keep a core busy.
_SLOWEST_FIRST = (
    "referee/dashboard/test_demo_page",
    "referee/game/test_simulated_games",
    "referee/game/test_any_game",
    "referee/dashboard/test_first_page_to_report",
    "referee/dashboard/test_setting_up",
    "vision/test_tracker",
    "vision/test_two_cameras",
    "referee/dashboard/test_two_phones",
    "referee/record/test_losing_nothing",
    "referee/dashboard",
    "firmware",
    "hardware",
    "referee/cli",
    "referee/session",
    "vision",
    "calibration",
    "",
)


def pytest_collection_modifyitems(items):
    def place(item):
        return next(n for n, start in enumerate(_SLOWEST_FIRST) if item.nodeid.removeprefix("tests/").startswith(start))

    items.sort(key=place)


def pytest_collection_finish():
    gc.freeze()  # what has been loaded by now is never garbage


def missing(name):
    """A test that needs a system package is skipped without it, except under CI."""
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


@pytest.fixture(scope="session")
def program():
    return lambda *names: next(filter(None, map(shutil.which, names)), None) or missing(names[0])


@pytest.fixture(scope="session")
def system_file():
    return lambda path, package: path if Path(path).exists() else missing(package)


@pytest.fixture(scope="session", autouse=True)
def briefly_watched():
    """The set-up watches for people for two seconds. A drawn one moves between any two pictures, or never."""
    with patch("referee.session.setup.recent_pictures.APART_S", 0.01):
        yield


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture
def referee(capfd):
    """Runs the command, and gives what it printed."""

    def command(*words, status=0):
        assert run([str(word) for word in words]) == status, capfd.readouterr().err
        return capfd.readouterr().out

    return command


@pytest.fixture
def refusal(capfd):
    """Runs a command that must be refused, and gives the message."""

    def command(*words):
        assert run([str(word) for word in words]) == 2
        message = capfd.readouterr().err
        assert 1 <= len(message.splitlines()) <= 2
        return message

    return command
