"""python -m training.dice.train finder|reader SCENES OUT.onnx --steps N: trains one network, and exports it.

With --start it goes on from an exported one. The reader learns from the mistakes of the finder that is shipped."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

import cv2
import typer

from training.dice.examples import finder_examples, reader_examples
from training.dice.models import Finder, Reader
from training.loop import PICTURE_AXES, Lesson, seeded, teach

_FINDER = Path(__file__).parents[2] / "vision" / "dice" / "finder.onnx"
_BATCH = {"finder": 12, "reader": 192}


def train(
    network: Literal["finder", "reader"],
    scenes: Path,
    out: Path,
    steps: int = 10_000,
    rate: float = 0.015,
    seed: int = 0,
    start: Path | None = None,
    bfloat16: bool = False,
) -> None:
    rng, files = seeded(seed), sorted(scenes.glob("*.scene"))
    model: Finder | Reader
    if network == "finder":
        model, examples = Finder(), finder_examples(rng, files)
    else:
        model, examples = Reader(), reader_examples(rng, files, cv2.dnn.readNetFromONNX(str(_FINDER)))
    free_axes = PICTURE_AXES if network == "finder" else {0: "count"}
    teach(model, Lesson(examples, model.losses, _BATCH[network], free_axes), out, steps, rate, start, bfloat16)


if __name__ == "__main__":
    typer.run(train)
