"""python -m training.dice.train finder|reader|photo_reader SCENES OUT.onnx --steps N: trains and exports one.

With --start it goes on from an exported one. A photo reader may instead be made --from-reader.
Both readers learn from the mistakes of the finder that is shipped."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import torch
import typer

from training.dice.examples import finder_examples, reader_examples
from training.dice.models import Finder, PhotoReader, Reader
from training.dice.photo_examples import photo_examples
from training.loop import PICTURE_AXES, Example, Lesson, seeded, teach
from training.resume import load_exported

_FINDER = Path(__file__).parents[2] / "vision" / "dice" / "finder.onnx"
_BATCH = {"finder": 12, "reader": 192, "photo_reader": 160}
_LOADING_EXAMPLES = 2000


def train(
    network: Literal["finder", "reader", "photo_reader"],
    scenes: Path,
    out: Path,
    steps: int = 10_000,
    rate: float = 0.015,
    seed: int = 0,
    start: Path | None = None,
    from_reader: Path | None = None,
    bfloat16: bool = False,
) -> None:
    rng, files = seeded(seed), sorted(scenes.glob("*.scene"))
    finder = cv2.dnn.readNetFromONNX(str(_FINDER))
    model: Finder | Reader | PhotoReader
    examples: Iterator[Example]
    if network == "finder":
        model, examples = Finder(), finder_examples(rng, files)
    elif network == "reader":
        model, examples = Reader(), reader_examples(rng, files, finder)
    else:
        reader, examples = Reader(), photo_examples(rng, files, finder)
        if from_reader:
            pictures = np.stack([example[0][:3] for example in islice(examples, _LOADING_EXAMPLES)])
            load_exported(reader, from_reader, torch.from_numpy(pictures))
        model = PhotoReader(reader)
    free_axes = PICTURE_AXES if network == "finder" else {0: "count"}
    teach(model, Lesson(examples, model.losses, _BATCH[network], free_axes), out, steps, rate, start, bfloat16)


if __name__ == "__main__":
    typer.run(train)
