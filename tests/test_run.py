"""run.py, beside a stand-in for the project."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

# It needs nothing from a package index: its build hands pip a wheel that holds only its name.
PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import zipfile

def build_editable(folder, *_, **__):
    with zipfile.ZipFile(f"{folder}/stand_in-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("stand_in-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: stand-in\\nVersion: 1\\n")
        wheel.writestr("stand_in-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("stand_in-1.dist-info/RECORD", "")
    return "stand_in-1-py3-none-any.whl"
"""
REFEREE = """
import signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
print("playing", flush=True)
time.sleep(60)
"""


@pytest.fixture
def clone(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "run.py", tmp_path)
    for name, text in {"pyproject.toml": PROJECT, "backend.py": BACKEND, "referee.py": REFEREE}.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_an_old_python_is_told_so_before_anything_is_made(clone):
    as_old = "import runpy, sys; sys.version_info = (3, 9, 6); runpy.run_path('run.py', run_name='__main__')"
    result = subprocess.run([sys.executable, "-c", as_old, "demo"], cwd=clone, capture_output=True, text=True)
    assert (result.returncode, "needs Python 3.11 or later" in result.stderr) == (1, True)
    assert not (clone / ".venv").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has neither these links nor this signal")
def test_a_broken_environment_is_made_again_with_links_and_a_stop_reaches_the_referee(clone):
    (python := clone / ".venv" / "bin" / "python").parent.mkdir(parents=True)
    python.symlink_to(clone / "a python that was removed")
    (clone / ".venv" / "installed").write_text(PROJECT)
    with subprocess.Popen([sys.executable, "run.py", "play"], cwd=clone, stdout=subprocess.PIPE, text=True) as running:
        assert "playing\n" in running.stdout
        running.send_signal(signal.SIGTERM)
        assert running.wait() == 7
    assert python.is_symlink()
