"""Gathers the commands, and turns bad input into a short message."""

from __future__ import annotations

import ast
import errno
import gc
import importlib
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path

import typer

from tabletop.errors import BadInputError

# Python's own figure is 700, with which a sixth of the time of loading, or of following a game, goes in vain searches.
OBJECTS_BETWEEN_COLLECTIONS = 20_000
# Only the module of the command that was asked for is loaded, since together they take seconds.
_COMMANDS = {
    "playing": ("demo", "play"),
    "replaying": ("replay",),
    "armies": ("roster",),
    "calibrating": ("targets", "photo", "calibrate", "lens"),
    "surveying": ("survey",),
    "seeing": ("scan", "track"),
    "reviewing": ("review",),
    "judging": ("judge",),
    "dice": ("dice",),
    "reading_dice": ("read-dice",),
    "doctor": ("doctor",),
}
_MODULES = {name: module for module, names in _COMMANDS.items() for name in names}
_INTERRUPTED = 130  # the exit status after Ctrl+C, as shells give it


def _summary(module: str, function: str) -> str:
    """The first line of a command's docstring, which is read without loading its module."""
    source = ast.parse(Path(__file__).with_name(f"{module}.py").read_bytes())
    functions = (each for each in source.body if isinstance(each, ast.FunctionDef))
    return next(ast.get_docstring(each) or "" for each in functions if each.name == function).partition("\n")[0]


def _command_asked_for(words: list[str]) -> tuple[str, Callable[..., None]] | None:
    """Loads the command that these words name, if they name one."""
    name = next(iter(words[1:] if words[:1] == ["--"] else words), "")
    if name not in _MODULES:
        return None
    return name, getattr(importlib.import_module(f"referee.cli.{_MODULES[name]}"), name.replace("-", "_"))


def application(words: list[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(help="A referee for miniature wargames, which measures the real table.")(lambda: None)
    if asked := _command_asked_for(words):
        name, command = asked
        app.command(name)(command)
    else:  # the commands are only listed
        for name, module in _MODULES.items():
            app.command(name, short_help=_summary(module, name.replace("-", "_")))(lambda: None)
    return app


def run(words: list[str]) -> int:
    try:
        return int(application(words)(words or ["--help"], prog_name="referee", standalone_mode=False) or 0)
    except BadInputError as error:
        message = str(error)
    except typer.TyperException as error:
        message = f"{error.format_message()} See `referee --help`."
    except typer.Abort:
        return _INTERRUPTED
    except OSError as error:  # what is printed may have been sent to a file
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        message = f"Cannot write the output. {os.strerror(error.errno)}."
    print(message, file=sys.stderr)
    return 2


def main() -> None:
    # OpenCV and FFmpeg read these as they load. Their chatter would bury the one line that says what to do.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", "120000000")  # a small file can claim a vast picture
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are tiny, and idle threads spin
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # names come in any alphabet
    # Code that has been loaded is never garbage, so it is left out of every search for any.
    gc.disable()
    try:
        _command_asked_for(sys.argv[1:])
    except KeyboardInterrupt:  # loading takes a second or two, which is just when a mistyped command is stopped
        sys.exit(_INTERRUPTED)
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    status = run(sys.argv[1:])
    gc.freeze()  # or Python would search the rest for garbage on its way out
    sys.exit(status)
