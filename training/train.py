"""python -m training.train TILES OUT.onnx --steps N: trains the network that finds bases, and exports it.

With --start it goes on from an exported one."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
import typer

from training.examples import example
from training.loop import PICTURE_AXES, Example, Lesson, batch, export, fit
from training.model import BaseNet, losses
from training.resume import load_exported

_BATCH, _SIDE_PX = 6, 176


def _examples(rng: np.random.Generator, files: list[Path]) -> Iterator[Example]:
    while True:
        yield example(rng, pickle.loads(files[rng.integers(len(files))].read_bytes()), _SIDE_PX)


def train(
    tiles: Path,
    out: Path,
    steps: int = 20_000,
    rate: float = 0.012,
    seed: int = 0,
    start: Path | None = None,
    bfloat16: bool = False,
) -> None:
    cv2.setNumThreads(0)
    torch.manual_seed(seed)
    model, examples = BaseNet(), _examples(np.random.default_rng(seed), sorted(tiles.glob("*.tile")))
    if start:
        load_exported(model, start, batch(examples, 10 * _BATCH)[0])
    fit(model, Lesson(examples, losses, _BATCH), steps, rate, bfloat16)
    export(model, batch(examples, 1)[0], out, PICTURE_AXES)


if __name__ == "__main__":
    typer.run(train)
