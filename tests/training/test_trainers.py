"""One tiny step of each trainer, from rendered pictures to a network that OpenCV runs."""

import pickle
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest

from training.dice.backdrops import table_backdrop
from training.dice.scenes import make_scene
from training.ruins.tiles import make_ruin_tile
from training.tiles import make_tile
from vision.network import COVER, Network

pytest.importorskip("torch", reason="only installed to train the networks")

from training import loop, quantise
from training import train as bases
from training.dice import train as dice
from training.ruins import train as ruins

VISION = Path(__file__).parents[2] / "vision"
TRAINERS = {
    "bases": (bases.train, make_tile, "tile"),
    "ruins": (ruins.train, make_ruin_tile, "tile"),
    "finder": (partial(dice.train, "finder"), lambda seed: make_scene(seed, [table_backdrop(0)]), "scene"),
    "reader": (partial(dice.train, "reader"), lambda seed: make_scene(seed, [table_backdrop(0)]), "scene"),
}


def answers(network, pictures):
    net = cv2.dnn.readNetFromONNX(str(network))
    net.setInput(pictures)
    return net.forward()


@pytest.mark.parametrize("name", TRAINERS)
def test_a_step_on_from_the_shipped_network_gives_another_that_can_take_its_place(name, tmp_path, monkeypatch):
    train, render, suffix = TRAINERS[name]
    for seed in range(2):
        (tmp_path / f"{seed}.{suffix}").write_bytes(pickle.dumps(render(seed)))
    batches, batch = [], loop._batch
    monkeypatch.setattr(
        loop, "_batch", lambda examples, count: batches.append(batch(examples, min(count, 4))) or batches[-1]
    )
    monkeypatch.setattr(loop, "_SETTLING_BATCHES", 1)
    shipped = next(VISION.rglob(f"{name}.onnx"))
    train(tmp_path, tmp_path / "new.onnx", steps=1, start=shipped)
    pictures = batches[-1][0].contiguous().numpy()
    new, old = answers(tmp_path / "new.onnx", pictures), answers(shipped, pictures)
    assert (new.shape, np.isfinite(new).all(), np.array_equal(new, old)) == (old.shape, True, False)


def test_a_fresh_8_bit_copy_sees_what_its_network_does(tmp_path):
    tile = make_tile(0)
    (tmp_path / "0.tile").write_bytes(pickle.dumps(tile))
    quantise.quantise(tmp_path, VISION / "bases.onnx", tmp_path / "copy.onnx", samples=4)
    copy, original = (
        Network.load(str(path)).read(tile.picture, tile.reference, np.zeros(2), tile.eye)[COVER] > 0
        for path in (tmp_path / "copy.onnx", VISION / "bases.onnx")
    )
    assert (copy != original).mean() < 0.01 < original.mean()
