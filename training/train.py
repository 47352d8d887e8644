"""python -m training.train TILES OUT.onnx --steps N: trains the network that finds bases, and exports it.

With --start it goes on from an exported one."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer

from training.examples import any_tile, example
from training.loop import PICTURE_AXES, Example, Lesson, seeded, teach
from training.model import BaseNet, losses

_BATCH, _SIDE_PX = 6, 176


def _examples(rng: np.random.Generator, files: list[Path]) -> Iterator[Example]:
    while True:
        yield example(rng, any_tile(rng, files), _SIDE_PX)


def train(
    tiles: Path,
    out: Path,
    steps: int = 20_000,
    rate: float = 0.012,
    seed: int = 0,
    start: Path | None = None,
    bfloat16: bool = False,
) -> None:
    examples = _examples(seeded(seed), sorted(tiles.glob("*.tile")))
    teach(BaseNet(), Lesson(examples, losses, _BATCH, PICTURE_AXES), out, steps, rate, start, bfloat16)


if __name__ == "__main__":
    typer.run(train)
