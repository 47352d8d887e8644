"""python -m tests.benchmarks.training: one training step with our bfloat16 convolutions, beside PyTorch's own."""

import time
from contextlib import nullcontext
from functools import partial

import torch

from training.bfloat16_convolution import AsProducts
from training.dice.models import Reader
from training.model import BaseNet

BATCHES = {Reader: (24, 3, 40, 40), BaseNet: (1, 8, 176, 176)}  # small, since the slowest way is very slow
WAYS = {
    "PyTorch, 32 bits": nullcontext,
    "PyTorch, bfloat16": partial(torch.autocast, "cpu", torch.bfloat16),
    "ours, bfloat16": AsProducts,
}
STEPS = 2


def step_time(model, pictures, way):
    began = time.process_time()
    with way():
        given = model(pictures)
    given.float().square().mean().backward()
    return time.process_time() - began


def main():
    torch.set_num_threads(1)
    for network, shape in BATCHES.items():
        model = network().to(memory_format=torch.channels_last)
        pictures = torch.randn(shape).contiguous(memory_format=torch.channels_last)
        for name, way in WAYS.items():
            best = min(step_time(model, pictures, way) for _ in range(STEPS))
            print(f"{network.__name__}, {name}: {best:.2f} s of one core", flush=True)


if __name__ == "__main__":
    main()
