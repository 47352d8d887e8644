"""python -m training.dice.train finder|reader SCENES OUT.onnx --steps N: trains one network, and exports it.

With --start it goes on from an exported one. The reader learns from the mistakes of the finder that is shipped."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import torch
import typer
from torch import Tensor, nn

from training.dice.examples import Example, finder_examples, reader_examples
from training.dice.models import Finder, Reader
from training.dice.products import AsProducts
from training.resume import load_exported
from training.train import _orthogonal

_FINDER = Path(__file__).parents[2] / "vision" / "dice" / "finder.onnx"
_BATCH = {"finder": 12, "reader": 96}
_REPORT_STEPS, _SETTLING_BATCHES = 250, 30


def _batch(examples: Iterator[Example], count: int) -> list[Tensor]:
    pictures, *rest = (torch.from_numpy(np.stack(part)) for part in zip(*islice(examples, count), strict=True))
    return [pictures.contiguous(memory_format=torch.channels_last), *rest]


def _export(model: nn.Module, sample: Tensor, path: Path) -> None:
    free = {2: "rows", 3: "columns"} if isinstance(model, Finder) else {0: "count"}
    torch.onnx.export(model, (sample,), path, input_names=["pictures"], dynamic_axes={"pictures": free}, dynamo=False)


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
    model.to(memory_format=torch.channels_last)
    if start:
        load_exported(model, start, _batch(examples, 10 * count)[0])
    # The 3 by 3 and 4 by 4 kernels take Muon's step, which costs too much on the reader's widest.
    kernels = {each: torch.zeros_like(each) for each in model.parameters() if each.shape[2:] in ((3, 3), (4, 4))}
    adam = torch.optim.AdamW([each for each in model.parameters() if each not in kernels], weight_decay=0.02)
    totals: dict[str, float] = defaultdict(float)
    for step in range(1, steps + 1):
        pace = rate * min(step / 60, 1, (1 - step / steps) / 0.7 + 0.01)
        pictures, wanted, weights = _batch(examples, count)
        with AsProducts() if bfloat16 else nullcontext():
            given = model(pictures)
        parts = model.losses(given, wanted, weights)
        model.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        adam.param_groups[0]["lr"] = pace / 5
        adam.step()
        with torch.no_grad():
            for weight, momentum in kernels.items():
                ahead = weight.grad.lerp(momentum.lerp_(weight.grad, 0.07), 0.93)
                weight.mul_(1 - pace * 0.02).sub_(_orthogonal(ahead.bfloat16() if bfloat16 else ahead), alpha=pace)
        for name, value in parts.items():
            totals[name] += value.item() / _REPORT_STEPS
        if step % _REPORT_STEPS == 0:
            print(step, *(f"{name} {value:.3f}" for name, value in totals.items()), flush=True)
            totals.clear()
            _export(model, pictures[:1], out)
    torch.optim.swa_utils.update_bn((_batch(examples, 4 * count) for _ in range(_SETTLING_BATCHES)), model)
    _export(model, pictures[:1], out)


if __name__ == "__main__":
    typer.run(train)
