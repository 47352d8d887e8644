"""The training loop that every network shares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from calibration.shapes import Array
from training.products import AsProducts

Example = tuple[Array, ...]  # the network's input, and then whatever its losses need
PICTURE_AXES = {2: "rows", 3: "columns"}

_REPORT_STEPS = 250
_SETTLING_BATCHES = 20
_WARM_UP_STEPS, _COOLING_SHARE = 60, 0.7
_MOMENTUM, _DECAY = 0.93, 0.02


@dataclass(frozen=True)
class Lesson:
    examples: Iterator[Example]
    losses: Callable[..., dict[str, Tensor]]
    batch_size: int


def batch(examples: Iterable[Example], count: int) -> list[Tensor]:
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


def fit(model: nn.Module, lesson: Lesson, steps: int, rate: float, bfloat16: bool) -> None:
    model.to(memory_format=torch.channels_last)
    kernels = {each: torch.zeros_like(each) for each in model.parameters() if each.shape[2:] in ((3, 3), (4, 4))}
    adam = torch.optim.AdamW([each for each in model.parameters() if each not in kernels], weight_decay=_DECAY)
    totals: dict[str, float] = defaultdict(float)
    for step in range(1, steps + 1):
        pace = rate * min(step / _WARM_UP_STEPS, 1, (1 - step / steps) / _COOLING_SHARE + 0.01)
        pictures, *wanted = batch(lesson.examples, lesson.batch_size)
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
    settling = (batch(lesson.examples, 4 * lesson.batch_size) for _ in range(_SETTLING_BATCHES))
    torch.optim.swa_utils.update_bn(settling, model)


def export(model: nn.Module, sample: Tensor, path: Path, free: dict[int, str]) -> None:
    """`free` names the axes of the input that may have any length."""
    torch.onnx.export(model, (sample,), path, input_names=["pictures"], dynamic_axes={"pictures": free}, dynamo=False)
