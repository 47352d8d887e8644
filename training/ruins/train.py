"""python -m training.walls TILES OUT.onnx: trains the network that finds where a ruin's walls meet the ground."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate, relu

from training.examples import flipped, recoloured
from training.loop import PICTURE_AXES, Example, Lesson, seeded, teach
from training.model import Block, halving, layer
from training.tiles import WALL, Tile
from vision.network import CELL_PX, network_input
from vision.overhead import shrunk
from vision.walls import SHRUNK

_BATCH = 12
_WITHOUT_WALLS = 0.1  # of the tiles that have none are kept, so that it learns to find none
_MOST_SHIFT_PX = 32


class WallNet(nn.Module):
    """It sees the table at half size, and so takes in the whole of a ruin."""

    def __init__(self) -> None:
        super().__init__()
        self.to_2 = halving(8, 20)
        self.to_4 = nn.Sequential(halving(20, 32), Block(32))
        self.to_8 = nn.Sequential(halving(32, 48), Block(48), Block(48), Block(48))
        self.from_8, self.at_4 = layer(48, 32, 1), Block(32)
        self.from_4, self.head = layer(32, 20, 1), nn.Sequential(layer(20, 12), nn.ReLU(), nn.Conv2d(12, 1, 1))
        nn.init.constant_(self.head[-1].bias, -3)

    def forward(self, x: Tensor) -> Tensor:
        fine = self.to_2(x)
        middle = self.to_4(fine)
        middle = self.at_4(relu(middle + interpolate(self.from_8(self.to_8(middle)), scale_factor=2.0)))
        return self.head(relu(fine + interpolate(self.from_4(middle), scale_factor=2.0)))


def _losses(given: Tensor, wanted: Tensor) -> dict[str, Tensor]:
    return {"wall": binary_cross_entropy_with_logits(given[:, 0], wanted) * 30}


def _examples(rng: Generator, tiles: list[Tile]) -> Iterator[Example]:
    while True:
        tile, corner = flipped(rng, tiles[rng.integers(len(tiles))]), rng.integers(_MOST_SHIFT_PX + 1, size=2)
        side = len(tile.picture) - _MOST_SHIFT_PX
        window = np.s_[corner[1] : corner[1] + side, corner[0] : corner[0] + side]
        picture, reference = recoloured(rng, *(shrunk(each[window], SHRUNK) for each in (tile.picture, tile.reference)))
        walls = shrunk(tile.masks[*window, WALL], CELL_PX) / np.float32(255)
        yield network_input(picture, reference, corner / SHRUNK, tile.eye / SHRUNK), walls


def train(
    tiles: Path,
    out: Path,
    steps: int = 7000,
    rate: float = 0.015,
    seed: int = 0,
    start: Path | None = None,
    bfloat16: bool = False,
) -> None:
    rng, model = seeded(seed), WallNet()
    every = (pickle.loads(file.read_bytes()) for file in sorted(tiles.glob("*.tile")))
    examples = _examples(rng, [tile for tile in every if tile.masks[..., WALL].any() or rng.random() < _WITHOUT_WALLS])
    teach(model, Lesson(examples, _losses, _BATCH, PICTURE_AXES), out, steps, rate, start, bfloat16)


if __name__ == "__main__":
    typer.run(train)
