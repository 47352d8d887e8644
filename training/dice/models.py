"""The finder and the reader, and what each is marked on."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, log_softmax, smooth_l1_loss

from training.model import Block, halving, layer
from vision.dice import networks


class Finder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(halving(3, 16), halving(16, 32), Block(32))
        self.head = nn.Sequential(layer(32, 32), nn.ReLU(), nn.Conv2d(32, networks.FINDER_OUTPUTS, 1))
        with torch.no_grad():
            self.head[-1].weight *= 0.3
            self.head[-1].bias[networks.CENTRE] = -3

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.body(x))

    @staticmethod
    def losses(given: Tensor, wanted: Tensor, weights: Tensor) -> dict[str, Tensor]:
        wrong = ((given - wanted).abs() * weights).sum((0, 2, 3)) / weights[:, networks.SIZE].sum().clamp(min=1)
        centre = binary_cross_entropy_with_logits(*(each[:, networks.CENTRE] for each in (given, wanted, weights)))
        return {"centre": centre * 25, "offset": wrong[networks.OFFSET].sum(), "size": wrong[networks.SIZE] * 3}


class Reader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(halving(3, 32), halving(32, 48), Block(48), halving(48, 80), Block(80))
        whole = nn.Sequential(nn.Conv2d(80, 128, networks.CLOSE_UP_PX // 8, bias=False), nn.BatchNorm2d(128))
        self.head = nn.Sequential(whole, nn.ReLU(), layer(128, 192, 1), nn.ReLU())
        self.head.append(nn.Conv2d(192, networks.READER_OUTPUTS, 1))
        with torch.no_grad():
            self.head[-1].weight *= 0.3

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.body(x))

    @staticmethod
    def losses(given: Tensor, wanted: Tensor, weights: Tensor) -> dict[str, Tensor]:
        """Where several kinds are wanted, any of them will do."""
        given = given.flatten(1)
        errors = smooth_l1_loss(given, wanted, reduction="none", beta=0.05) * weights
        wrong, doubt = errors.mean(0), given[:, networks.LEAN_DOUBT]
        astray = (given - wanted)[:, networks.LEAN].detach().norm(dim=1) / networks.USUAL_DOUBT
        care = (-doubt.detach().clamp(-1, 1.5) / 2).exp()  # effort goes to the leans that can be known well
        chances = log_softmax(given[:, networks.KINDS], 1).masked_fill(wanted[:, networks.KINDS] == 0, -1e4)
        return {
            "kind": -chances.logsumexp(1).mean() * 1.5,
            "offset": wrong[networks.OFFSET].sum() * 0.3,
            "size": wrong[networks.SIZE] * 2,
            "arrow": wrong[networks.ARROW].sum(),
            "lean": (errors[:, networks.LEAN].sum(1) * care).mean() * 5,
            "doubt": ((astray * (-doubt).exp() + doubt) * weights[:, networks.LEAN_DOUBT]).mean() * 0.1,
        }
