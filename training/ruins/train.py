"""python -m training.ruins.train TILES OUT.onnx: trains the network that reads ruins, and exports it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate, relu

from tabletop.shapes import Array
from training.examples import any_tile, flipped, recoloured
from training.loop import PICTURE_AXES, Example, Lesson, seeded, teach
from training.model import Block, halving, layer
from training.tiles import Tile
from vision.network import CELL_PX, network_input
from vision.overhead import shrunk
from vision.terrain.ruins import OUTPUTS, RAISED, SHRUNK, STOREY, WALL

_BATCH, _SIDE_PX = 6, 144
_MOST_SHIFT_PX = 36


class RuinNet(nn.Module):
    """It sees the table at half size, and so takes in the whole of a ruin."""

    def __init__(self) -> None:
        super().__init__()
        self.to_2 = halving(8, 20)
        self.to_4 = nn.Sequential(halving(20, 32), Block(32))
        self.to_8 = nn.Sequential(halving(32, 48), Block(48), Block(48), Block(48))
        self.from_8, self.at_4 = layer(48, 32, 1), Block(32)
        self.from_4 = layer(32, 20, 1)
        self.head = nn.Sequential(layer(20, 12), nn.ReLU(), nn.Conv2d(12, OUTPUTS, 1))
        nn.init.constant_(self.head[-1].bias, -3)

    def forward(self, x: Tensor) -> Tensor:
        fine = self.to_2(x)
        middle = self.to_4(fine)
        middle = self.at_4(relu(middle + interpolate(self.from_8(self.to_8(middle)), scale_factor=2.0)))
        return self.head(relu(fine + interpolate(self.from_4(middle), scale_factor=2.0)))


def _losses(given: Tensor, wanted: Tensor) -> dict[str, Tensor]:
    surprise = binary_cross_entropy_with_logits(given, wanted, reduction="none").mean(dim=(0, 2, 3))
    return {"wall": surprise[WALL] * 30, "storey": surprise[STOREY] * 15, "raised": surprise[RAISED] * 6}


def _near_a_ruin(rng: Generator, tile: Tile) -> Array:
    """The corner of a window, since bare mat teaches little."""
    row, column = divmod(int(np.argmax(tile.masks[..., RAISED] * rng.random(tile.masks.shape[:2]))), len(tile.masks))
    middle = np.array([column, row]) + rng.integers(-_MOST_SHIFT_PX, _MOST_SHIFT_PX, 2)
    return np.asarray(np.clip(middle - _SIDE_PX // 2, 0, len(tile.picture) - _SIDE_PX))


def _examples(rng: Generator, files: list[Path]) -> Iterator[Example]:
    while True:
        tile = flipped(rng, any_tile(rng, files))
        corner = _near_a_ruin(rng, tile)
        window = np.s_[corner[1] : corner[1] + _SIDE_PX, corner[0] : corner[0] + _SIDE_PX]
        masks = shrunk(np.ascontiguousarray(tile.masks[window]), CELL_PX // SHRUNK) / np.float32(255)
        picture, reference = recoloured(rng, tile.picture[window], tile.reference[window])
        yield network_input(picture, reference, corner, tile.eye), masks.transpose(2, 0, 1)


def train(
    tiles: Path,
    out: Path,
    steps: int = 16_000,
    rate: float = 0.015,
    seed: int = 0,
    start: Path | None = None,
    bfloat16: bool = False,
) -> None:
    examples = _examples(seeded(seed), sorted(tiles.glob("*.tile")))
    teach(RuinNet(), Lesson(examples, _losses, _BATCH, PICTURE_AXES), out, steps, rate, start, bfloat16)


if __name__ == "__main__":
    typer.run(train)
