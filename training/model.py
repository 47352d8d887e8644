"""The network, a small U-Net, and what it is marked on."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate, relu

from training.examples import ON_CENTRE, ON_CORNERS, ON_RIM, ON_SHAPE, ON_STRETCH
from vision import network


def layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


def halving(inputs: int, outputs: int) -> nn.Sequential:
    # An even kernel keeps each cell centred on its pixels.
    return nn.Sequential(layer(inputs, outputs, 4, 2), nn.ReLU())


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = layer(width, width), layer(width, width)
        nn.init.constant_(self.second[1].weight, 0.3)

    def forward(self, x: Tensor) -> Tensor:
        return relu(x + self.second(relu(self.first(x))))


class BaseNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.to_4 = nn.Sequential(halving(8, 24), halving(24, 40), Block(40))
        self.to_8 = nn.Sequential(halving(40, 64), Block(64))
        self.to_16 = nn.Sequential(halving(64, 80), *(Block(80) for _ in range(4)))
        self.from_16, self.at_8 = layer(80, 64, 1), Block(64)
        self.from_8, self.at_4 = layer(64, 40, 1), Block(40)
        self.head = nn.Sequential(layer(40, 64, 1), nn.ReLU(), nn.Conv2d(64, network.OUTPUTS, 1))
        with torch.no_grad():
            self.head[2].weight *= 0.3
            self.head[2].bias[[network.CENTRE, network.FOOTING, network.ARM, network.FLAT]] = -4

    def forward(self, x: Tensor) -> Tensor:
        fine = self.to_4(x)
        middle = self.to_8(fine)
        middle = self.at_8(relu(middle + interpolate(self.from_16(self.to_16(middle)), scale_factor=2.0)))
        return self.head(self.at_4(relu(fine + interpolate(self.from_8(middle), scale_factor=2.0))))


def _firmly(wrong: Tensor) -> Tensor:
    """On absolute error alone, always answering zero is a trap."""
    return (wrong / 2 + wrong**2).sum(1)


def losses(given: Tensor, wanted: Tensor, weights: Tensor) -> dict[str, Tensor]:
    given = given.contiguous()
    wrong, on_shape, on_rim = (given - wanted).abs(), weights[:, ON_SHAPE], weights[:, ON_RIM]
    bases, rim_cells = on_shape.sum() + 1, on_rim.sum() + 1

    def surprise(channel: int | slice) -> Tensor:
        return binary_cross_entropy_with_logits(given[:, channel], wanted[:, channel], reduction="none")

    doubt, rim = given[:, network.RIM_DOUBT], wrong[:, network.RIM]
    # Effort goes to the stretches of rim that can be known well.
    care = (-doubt.detach().clamp(-3.5, 0) / 2).exp()
    large = (-wanted[:, network.SIZE] / 2).exp()
    return {
        "centre": (surprise(network.CENTRE) * weights[:, ON_CENTRE]).sum() / bases * 0.6,
        "offset": (wrong[:, network.OFFSET].sum(1) * on_shape * large).sum() / bases * 0.7,
        "size": (wrong[:, network.SIZE] * on_shape).sum() / bases * 5,
        "stretch": (_firmly(wrong[:, network.STRETCH] * 2) * weights[:, ON_STRETCH]).sum() / bases * 0.6,
        "corners": (_firmly(wrong[:, network.CORNERS]) * weights[:, ON_CORNERS]).sum() / bases * 1.5,
        "hull": (surprise(network.HULL) * weights[:, ON_STRETCH]).sum() / bases * 0.5,
        "flat": (surprise(network.FLAT) * on_shape).sum() / bases * 6,
        "rim": (rim * care * on_rim).sum() / rim_cells * 2.5,
        "doubt": ((rim.detach() * (-doubt).exp() + doubt) * on_rim).sum() / rim_cells * 0.3,
        "masks": surprise(network.MASKS).mean() * 8,
    }
