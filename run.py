"""python3 run.py COMMAND: sets up .venv if need be, then runs `referee COMMAND`, or the tests for `test`."""

import contextlib
import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"


def install(extras: str) -> None:
    wanted, stamp = (HERE / "pyproject.toml").read_bytes(), ENVIRONMENT / f"installed{extras}"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Installing into .venv, which takes a minute.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True)
    if status := subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f"{HERE}{extras}"]):
        sys.exit(status)
    stamp.write_bytes(wanted)


def main(words: list[str]) -> int:
    testing = words[:1] == ["test"]
    install("[test]" if testing else "")
    command = ["pytest", *words[1:]] if testing else ["referee", *words]
    process = subprocess.Popen([PYTHON, "-m", *command], cwd=HERE if testing else None)
    while True:
        with contextlib.suppress(KeyboardInterrupt):  # Ctrl+C reaches the command too, which closes its game
            return process.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
