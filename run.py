"""python3 run.py COMMAND: sets up .venv if need be, then runs `referee COMMAND`, or the tests for `test`."""

# An old Python must get far enough to be told that it is old, so this file uses no new syntax.
from __future__ import annotations

import contextlib
import os
import platform
import signal
import subprocess
import sys
import venv
from pathlib import Path

OLDEST_PYTHON = (3, 11)
HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Twice as many workers as a small machine has cores, since many tests wait for a camera, a server or a browser.
# Each takes a file at a time, in the order that tests/conftest.py gives, so that a file's fixtures are made once.
ALL_TESTS = ["--numprocesses=4", "--dist=loadfile", "--no-loadscope-reorder"]


def call(command: list[str | Path], folder: Path | None = None) -> int:
    """Waits for the command however it is stopped, so that it can close its game."""
    process = subprocess.Popen(command, cwd=folder)
    before = signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    while process.poll() is None:
        with contextlib.suppress(KeyboardInterrupt):  # Ctrl+C reaches the command by itself
            process.wait()
    signal.signal(signal.SIGTERM, before)
    return process.returncode


def environment_runs(code: str) -> bool:
    return PYTHON.exists() and subprocess.call([PYTHON, "-c", code], stderr=subprocess.DEVNULL) == 0


def make_environment() -> None:
    """Makes .venv. One whose Python is too old, or has been removed, is of no use and is started again."""
    useless = not environment_runs(f"import sys; sys.exit(sys.version_info < {OLDEST_PYTHON})")
    if not useless and environment_runs("import pip"):
        return
    try:
        # With links, as `python -m venv` makes it. A copy of Apple's Python cannot find its libraries.
        venv.create(ENVIRONMENT, clear=useless, symlinks=os.name != "nt", with_pip=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot make {ENVIRONMENT}: {error}\nCheck that it can be written. Debian also needs python3-venv.")


def install(extras: str) -> None:
    wanted, stamp = (HERE / "pyproject.toml").read_bytes(), ENVIRONMENT / f"installed{extras}"
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Installing into .venv, which takes a minute.", file=sys.stderr)
    make_environment()
    # Left to itself, pip compiles the newest release of a library even where an older one has a wheel.
    status = call([PYTHON, "-m", "pip", "install", "--quiet", "--only-binary=:all:", "--editable", f"{HERE}{extras}"])
    if status:
        sys.exit("The libraries could not be installed. docs/computers.md lists the systems that have them all.")
    # pip compiles the libraries, but not a project that it only links to. Where Python may not either, starts are slow.
    call([PYTHON, "-m", "compileall", "-qq", "-x", r"[/\\](\.venv|node_modules|tests)[/\\]", "."], HERE)
    stamp.write_bytes(wanted)


def main(words: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        needed = ".".join(map(str, OLDEST_PYTHON))
        sys.exit(
            f"Table Referee needs Python {needed} or later, and this is {platform.python_version()}. "
            "Install a newer one from python.org, and run this again with it."
        )
    if words[:1] == ["test"]:
        install("[test]")
        return call([PYTHON, "-m", "pytest", *(words[1:] or ALL_TESTS)], HERE)
    install("")
    return call([PYTHON, "-m", "referee", *words])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
