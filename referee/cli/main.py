"""Gathers the commands, and turns bad input into a short message."""

from __future__ import annotations

import importlib
import io
import os
import sys

import typer

from tabletop.errors import BadInputError

# Only the module of the command that was asked for is loaded, since together they take seconds.
_COMMANDS = {
    "playing": ("demo", "play"),
    "replaying": ("replay",),
    "armies": ("roster",),
    "calibrating": ("targets", "photo", "calibrate", "lens"),
    "seeing": ("scan", "track"),
    "reviewing": ("review",),
    "judging": ("judge",),
    "dice": ("dice",),
    "reading_dice": ("read-dice",),
    "doctor": ("doctor",),
}


def application(words: list[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(help="A referee for miniature wargames, which measures the real table.")(lambda: None)
    asked = [module for module, names in _COMMANDS.items() if set(words[:1]) & set(names)]
    for module in asked or _COMMANDS:
        for name in _COMMANDS[module]:
            app.command(name)(getattr(importlib.import_module(f"referee.cli.{module}"), name.replace("-", "_")))
    return app


def run(words: list[str]) -> int:
    try:
        return int(application(words)(words or ["--help"], prog_name="referee", standalone_mode=False) or 0)
    except BadInputError as error:
        message = str(error)
    except typer.TyperException as error:
        message = f"{error.format_message()} See `referee --help`."
    except typer.Abort:
        return 130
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
    sys.exit(run(sys.argv[1:]))
