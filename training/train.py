"""python -m training.train TILES CHECKPOINT --steps N: trains, and exports beside the checkpoint.

It goes on from the checkpoint if there is one, or else from the exported network that --start names."""

from __future__ import annotations

import pickle
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import torch
import typer
from torch import Tensor

from training.examples import example
from training.model import BaseNet, losses
from training.resume import load_exported

_BATCH, _SIDE_PX, _REPORT_STEPS = 6, 176, 250
_SETTLING_BATCHES = 20


def _orthogonal(update: Tensor) -> Tensor:
    """Muon's step, which needs far fewer batches than Adam's. PyTorch's own takes no convolutions."""
    x = update.reshape(len(update), -1)
    x = x / (x.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x.reshape(update.shape)


def _export(model: BaseNet, path: Path) -> None:
    free = {2: "rows", 3: "columns"}
    sample = (torch.zeros(1, 8, 64, 64),)
    torch.onnx.export(model, sample, path, input_names=["pictures"], dynamic_axes={"pictures": free}, dynamo=False)


def _batch(rng: np.random.Generator, files: list[Path], count: int) -> list[Tensor]:
    """Pictures, the answers wanted, and their weights."""
    batch = [example(rng, pickle.loads(files[n].read_bytes()), _SIDE_PX) for n in rng.choice(len(files), count)]
    return [torch.from_numpy(np.stack(part)) for part in zip(*batch, strict=True)]


def train(
    tiles: Path, checkpoint: Path, steps: int = 20_000, rate: float = 0.012, seed: int = 0, start: Path | None = None
) -> None:
    cv2.setNumThreads(0)
    torch.manual_seed(seed)
    rng, files = np.random.default_rng(seed), sorted(tiles.glob("*.tile"))
    model = BaseNet().to(memory_format=torch.channels_last)
    if checkpoint.exists():
        model.load_state_dict(torch.load(checkpoint))
    elif start:
        load_exported(model, start, _batch(rng, files, 10 * _BATCH)[0])
    kernels = {weight: torch.zeros_like(weight) for weight in model.parameters() if weight.shape[2:] > (1, 1)}
    adam = torch.optim.AdamW([weight for weight in model.parameters() if weight not in kernels], weight_decay=0)
    totals: dict[str, float] = defaultdict(float)
    for step in range(1, steps + 1):
        pace = rate * min(step / 60, 1, (1 - step / steps) / 0.7 + 0.01)
        pictures, wanted, weights = _batch(rng, files, _BATCH)
        parts = losses(model(pictures.contiguous(memory_format=torch.channels_last)), wanted, weights)
        model.zero_grad()
        with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):  # its backward pass is twice as slow on Arm
            torch.stack(list(parts.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        adam.param_groups[0]["lr"] = pace / 5
        adam.step()
        with torch.no_grad():
            for weight, momentum in kernels.items():
                momentum.lerp_(weight.grad, 0.07)
                weight.mul_(1 - pace * 0.02).sub_(_orthogonal(weight.grad.lerp(momentum, 0.93)), alpha=pace)
        for name, value in parts.items():
            totals[name] += value.item() / _REPORT_STEPS
        if step % _REPORT_STEPS == 0 or step == steps:
            print(step, *(f"{name} {value:.3f}" for name, value in totals.items()), flush=True)
            totals.clear()
            torch.save(model.state_dict(), checkpoint)
    # Running statistics follow only the last few batches, which would shift every answer by their chance.
    torch.optim.swa_utils.update_bn((_batch(rng, files, 4 * _BATCH) for _ in range(_SETTLING_BATCHES)), model)
    _export(model, checkpoint.with_suffix(".onnx"))


if __name__ == "__main__":
    typer.run(train)
