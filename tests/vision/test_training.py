from pathlib import Path

import numpy as np
import pytest

from training.examples import example
from training.ruins.tiles import make_ruin_tile
from training.tiles import make_tile
from vision.network import Network
from vision.terrain.ruins import RAISED, STOREY, WALL


def test_the_shipped_network_loads_back_into_the_model_unchanged():
    torch = pytest.importorskip("torch", reason="only installed to train the network")
    from training.model import BaseNet
    from training.resume import load_exported

    rng = np.random.default_rng(0)
    pictures = np.stack([example(rng, make_tile(seed), 176)[0] for seed in range(2)])
    model, shipped = BaseNet(), Network.load().session
    load_exported(model, Path(__file__).parents[2] / "vision" / "bases.onnx", torch.from_numpy(pictures))
    (answers,) = shipped.run(None, {"pictures": pictures[:1]})
    assert model.eval()(torch.from_numpy(pictures[:1])).detach().numpy() == pytest.approx(answers, abs=1e-3)


def test_a_ruin_tile_marks_its_floors_as_raised_and_has_walls():
    masks = np.concatenate([make_ruin_tile(seed).masks for seed in range(3)])
    assert (masks[..., RAISED] >= masks[..., STOREY]).all()
    assert 0 < (masks[..., STOREY] > 0).sum() < (masks[..., RAISED] > 0).sum()
    assert masks[..., WALL].any()
