"""The training loop that every network shares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from tabletop.shapes import Array
from training.bfloat16_convolution import AsProducts
from training.resume import load_exported

Example = tuple[Array, ...]  # the network's input, and then whatever its losses need
PICTURE_AXES = {2: "rows", 3: "columns"}

_REPORT_STEPS = 250
_LOADING_BATCHES, _SETTLING_BATCHES = 10, 20
_WARM_UP_STEPS, _COOLING_SHARE = 60, 0.7
_MOMENTUM, _DECAY = 0.93, 0.02


@dataclass(frozen=True)
class Lesson:
    examples: Iterator[Example]
    losses: Callable[..., dict[str, Tensor]]
    batch_size: int
    free_axes: dict[int, str]  # of its input, which may have any length once it is exported


def seeded(seed: int) -> np.random.Generator:
    cv2.setNumThreads(0)  # the cores are PyTorch's
    torch.manual_seed(seed)
    return np.random.default_rng(seed)


def _batch(examples: Iterable[Example], count: int) -> list[Tensor]:
    pictures, *rest = (torch.from_numpy(np.stack(part)) for part in zip(*islice(examples, count), strict=True))
    return [pictures.contiguous(memory_format=torch.channels_last), *rest]


def _orthogonal(update: Tensor) -> Tensor:
    """Muon's step, which needs far fewer batches than Adam's. PyTorch's own takes no convolutions."""
    x = update.reshape(len(update), -1)
    x = x / (x.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x.reshape(update.shape)


def _fit(model: nn.Module, lesson: Lesson, steps: int, rate: float, bfloat16: bool) -> None:
    model.to(memory_format=torch.channels_last)
    kernels = {each: torch.zeros_like(each) for each in model.parameters() if each.shape[2:] in ((3, 3), (4, 4))}
    adam = torch.optim.AdamW([each for each in model.parameters() if each not in kernels], weight_decay=_DECAY)
    totals: dict[str, float] = defaultdict(float)
    for step in range(1, steps + 1):
        pace = rate * min(step / _WARM_UP_STEPS, 1, (1 - step / steps) / _COOLING_SHARE + 0.01)
        pictures, *wanted = _batch(lesson.examples, lesson.batch_size)
        with AsProducts() if bfloat16 else nullcontext():
            given = model(pictures)
        parts = lesson.losses(given, *wanted)
        model.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5)
        adam.param_groups[0]["lr"] = pace / 5
        adam.step()
        with torch.no_grad():
            for weight, momentum in kernels.items():
                ahead = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM)
                weight.mul_(1 - pace * _DECAY).sub_(_orthogonal(ahead.bfloat16() if bfloat16 else ahead), alpha=pace)
        for name, value in parts.items():
            totals[name] += value.item() / _REPORT_STEPS
        if step % _REPORT_STEPS == 0:
            print(step, *(f"{name} {value:.3f}" for name, value in totals.items()), flush=True)
            totals.clear()
    # Running statistics follow only the last few batches, which would shift every answer by their chance.
    settling = (_batch(lesson.examples, 4 * lesson.batch_size) for _ in range(_SETTLING_BATCHES))
    torch.optim.swa_utils.update_bn(settling, model)


def teach(
    model: nn.Module, lesson: Lesson, out: Path, steps: int, rate: float, start: Path | None, bfloat16: bool
) -> None:
    """Goes on from the exported network at `start`, if there is one, and exports the result."""
    if start:
        load_exported(model, start, _batch(lesson.examples, _LOADING_BATCHES * lesson.batch_size)[0])
    _fit(model, lesson, steps, rate, bfloat16)
    sample, free = _batch(lesson.examples, 1)[0], {"pictures": lesson.free_axes}
    torch.onnx.export(model, (sample,), out, input_names=["pictures"], dynamic_axes=free, dynamo=False)
