"""python -m training.dice.train finder|reader SCENES OUT.onnx --steps N: trains one network, and exports it.

With --start it goes on from an exported one. The reader learns from the mistakes of the finder that is shipped."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import torch
import typer

from training.dice.examples import finder_examples, reader_examples
from training.dice.models import Finder, Reader
from training.loop import PICTURE_AXES, Lesson, batch, export, fit
from training.resume import load_exported

_FINDER = Path(__file__).parents[2] / "vision" / "dice" / "finder.onnx"
_BATCH = {"finder": 12, "reader": 96}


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
    cv2.setNumThreads(0)
    torch.manual_seed(seed)
    rng, files, count = np.random.default_rng(seed), sorted(scenes.glob("*.scene")), _BATCH[network]
    model: Finder | Reader
    if network == "finder":
        model, examples = Finder(), finder_examples(rng, files)
    else:
        model, examples = Reader(), reader_examples(rng, files, cv2.dnn.readNetFromONNX(str(_FINDER)))
    if start:
        load_exported(model, start, batch(examples, 10 * count)[0])
    fit(model, Lesson(examples, model.losses, count), steps, rate, bfloat16)
    export(model, batch(examples, 1)[0], out, PICTURE_AXES if network == "finder" else {0: "count"})


if __name__ == "__main__":
    typer.run(train)
