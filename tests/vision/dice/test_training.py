import pickle
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from training.dice import photo_examples
from training.dice.backdrops import table_backdrop
from training.dice.examples import finder_examples, reader_examples
from training.dice.scenes import make_scene
from vision.dice import networks
from vision.dice.networks import DiceNetworks


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """Pictures, answers and weights for each network, from scenes that neither was trained on."""
    folder, rng = tmp_path_factory.mktemp("scenes"), np.random.default_rng(0)
    backdrops = [table_backdrop(10**6 + seed) for seed in range(6)]  # so that no one mat decides the share read
    files = [folder / f"{seed}.scene" for seed in range(128)]  # with eight, that share swings by 0.05
    for seed, file in enumerate(files, 10**6):
        file.write_bytes(pickle.dumps(make_scene(seed, backdrops)))
    finder = DiceNetworks.load().finder
    sources = {
        "finder": islice(finder_examples(rng, files), 4),
        "reader": islice(reader_examples(rng, files, finder), 5000),
        "photo_reader": islice(photo_examples.photo_examples(rng, files, finder), 5000),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(photo_examples, "_SHRUNK_SHARE", 0)  # so that both readers are marked on dice of one size
        return {name: [np.stack(part) for part in zip(*each, strict=True)] for name, each in sources.items()}


@pytest.mark.parametrize("name", ["reader", "photo_reader"])
def test_a_shipped_reader_agrees_with_what_training_asks_of_it(examples, name):
    (pictures, wanted, *_), reader = examples[name], getattr(DiceNetworks.load(), name)
    answers = []
    for batch in np.array_split(pictures, 10):
        reader.setInput(batch)
        answers.append(reader.forward()[:, networks.KINDS, 0, 0].copy())
    chances = softmax(np.concatenate(answers), axis=1)
    right = wanted[:, networks.KINDS][np.arange(len(chances)), chances.argmax(axis=1)]
    assert right.mean() > 0.8  # many of the examples are too small or too glaring for anyone to read
    assert right[chances.max(axis=1) > 0.9].mean() > 0.95


def test_only_snapshots_hold_tops_that_show_less_plainly_than_a_side():
    def most_rivalled(snapshots):
        scenes = (make_scene(seed, backdrops, snapshots) for seed in range(10**6, 10**6 + 16))
        return max(face.rival for scene in scenes for face in scene.dice if face.tilt < 1)

    backdrops = [table_backdrop(10**6)]
    assert most_rivalled(snapshots=False) < 1 < most_rivalled(snapshots=True)


@pytest.mark.parametrize("name", ["finder", "reader", "photo_reader"])
def test_a_shipped_network_loads_back_into_its_model_unchanged(examples, name):
    torch = pytest.importorskip("torch", reason="only installed to train the networks")
    from training.dice import models
    from training.resume import load_exported

    model = {"finder": models.Finder(), "reader": models.Reader(), "photo_reader": models.PhotoReader(models.Reader())}[
        name
    ]
    pictures, shipped = examples[name][0][:300], getattr(DiceNetworks.load(), name)
    load_exported(model, Path(networks.__file__).with_name(f"{name}.onnx"), torch.from_numpy(pictures))
    shipped.setInput(pictures[:1])
    assert model.eval()(torch.from_numpy(pictures[:1])).detach().numpy() == pytest.approx(shipped.forward(), abs=1e-2)
