"""Options that several commands share."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Option

T = TypeVar("T")

AsJson = Annotated[bool, Option("--json", help="Print for a program.")]
CameraSource = Annotated[str, Option("--camera", help="A USB index, a device, an MJPEG or RTSP URL, or a video file.")]
CameraSize = Annotated[
    str | None, Option("--camera-size", help="For a USB camera that is to be calibrated, like 1920x1080.")
]
CalibrationFile = Annotated[Path | None, Option("--calibration", help="From `referee calibrate`.")]
EmptyPhotos = Annotated[list[Path] | None, Option("--empty", help="A photo of the bare mat; one for each camera.")]
TerrainPhotos = Annotated[
    list[Path] | None, Option("--terrain", help="A photo with the terrain set up and no models; one for each camera.")
]
NobodyThere = Annotated[
    bool, Option("--nobody-there", help="Store the table as --empty and --terrain show it: nobody is in them.")
]
PiecesFile = Annotated[Path | None, Option("--pieces", help="JSON: each piece's kind, a point on it and its height.")]
BaseList = Annotated[str | None, Option("--bases", help="The bases in play, in mm: 25,32,75x42,hull:115x75.")]
Port = Annotated[int, Option(min=0, max=65535, help="The dashboard's port; 0 takes any that is free.")]
NoBrowser = Annotated[bool, Option("--no-browser", help="Do not open the dashboard.")]
Lan = Annotated[bool, Option("--lan", help="Let phones on this network join, by a code on the dashboard.")]
DEFAULT_PORT = 8640


def items_of(text: str) -> list[str]:
    """Splits a list whose items are separated by commas, semicolons or spaces."""
    tight = re.sub(r"(?i)\s*([x\u00d7:])\s*|\s+(?=mm)", r"\1", text)
    return re.findall(r"[^,;\s]+", tight)


def warn(text: str) -> None:
    print(text, file=sys.stderr)


def progress(items: Iterable[T], doing: str, total: int | None = None) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console  # only now, since it slows the start of every command
    from rich.progress import track

    return track(items, doing, total, console=Console(stderr=True), transient=True)


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share that is done."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(doing, total=1)
        yield lambda share: bar.update(task, completed=share)
