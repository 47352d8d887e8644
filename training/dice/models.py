"""The finder and the reader, and what each is marked on."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, log_softmax, pixel_shuffle, smooth_l1_loss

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


class PhotoReader(nn.Module):
    """A reader with more inputs and one more block, which at first change none of its answers.

    In training it also draws the face's print. That tells it which spots are pips, where a count alone would not."""

    def __init__(self, reader: Reader) -> None:
        super().__init__()
        first, block = halving(networks.PHOTO_PLANES, 32), Block(48)
        with torch.no_grad():
            first[0][0].weight.zero_()[:, :3] = reader.body[0][0][0].weight
            block.second[1].weight.zero_()
        first[0][1] = reader.body[0][0][1]
        self.fine = nn.Sequential(first, *reader.body[1:3], block)
        self.coarse, self.head = reader.body[3:], reader.head
        self.ink = nn.Conv2d(48, 4, 1)
        nn.init.constant_(self.ink.bias, -2)

    def forward(self, x: Tensor) -> Tensor:
        fine = self.fine(x)
        answers = self.head(self.coarse(fine))
        if not self.training:
            return answers
        return torch.cat([answers.flatten(1), pixel_shuffle(self.ink(fine), 2).flatten(1)], 1)

    @staticmethod
    def losses(given: Tensor, wanted: Tensor, weights: Tensor, ink: Tensor) -> dict[str, Tensor]:
        """The face counts for more than it does on a table, where the lean must tell a cocked die."""
        parts = Reader.losses(given[:, : networks.READER_OUTPUTS], wanted, weights)
        drawn = binary_cross_entropy_with_logits(given[:, networks.READER_OUTPUTS :], ink.flatten(1), reduction="none")
        return parts | {"kind": parts["kind"] * 1.5, "ink": (drawn.mean(1) * weights[:, networks.SIZE]).mean() * 15}
