"""python -m tests.benchmarks.everything: every command and every request of the page, each beside its floor.

Times are of the processor, with one thread for each library, so other work on the machine changes them little.
"""

import gc
import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from referee.cli.main import OBJECTS_BETWEEN_COLLECTIONS


def main(
    seed: Annotated[int, typer.Option(help="Another seed gives other tables and games.")] = 8000,
    only: Annotated[str, typer.Option(help="Time only the rows that hold these words.")] = "",
    keep: Annotated[Path | None, typer.Option(help="A folder to keep the inputs in, for the next run.")] = None,
):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed referee is compiled already
        os.environ.update(XDG_DATA_HOME=scratch, OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        # Only now, since the libraries read those settings as they load.
        from tests.benchmarks.everything import commands, inputs, requests

        gc.freeze()  # as the command does
        made = inputs.Inputs((keep or Path(scratch)) / f"inputs-{seed}", seed)
        commands.time_them(made, Path(scratch), only)
        requests.time_them(made, Path(scratch), only)


typer.run(main)
