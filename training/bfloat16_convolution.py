"""Convolutions as matrix products in 16 bits, for processors that have bfloat16 and no fast convolution in it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.overrides import TorchFunctionMode


def _patches(pictures: Tensor, kernel: int, stride: int, padding: int) -> Tensor:
    """From (pictures, rows, columns, channels) to the same, with each place's whole patch as its channels."""
    padded = pad(pictures, (0, 0, padding, padding, padding, padding))
    return padded.unfold(1, kernel, stride).unfold(2, kernel, stride).permute(0, 1, 2, 4, 5, 3).flatten(3)


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, pictures: Tensor, weight: Tensor, stride: int, padding: int) -> Tensor:
        kernels = weight.permute(0, 2, 3, 1).bfloat16().contiguous()
        patches = _patches(pictures.permute(0, 2, 3, 1).bfloat16(), weight.shape[2], stride, padding)
        ctx.save_for_backward(patches, kernels)
        ctx.layout = (pictures.shape, stride, padding)
        return (patches @ kernels.flatten(1).T).float().permute(0, 3, 1, 2)

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor | None, Tensor, None, None]:
        (patches, kernels), ((count, channels, rows, columns), stride, padding) = ctx.saved_tensors, ctx.layout
        slope, side = slope.permute(0, 2, 3, 1).bfloat16().contiguous(), kernels.shape[1]
        by_weight = (slope.flatten(0, 2).T @ patches.flatten(0, 2)).view_as(kernels).permute(0, 3, 1, 2).float()
        if not ctx.needs_input_grad[0]:
            return None, by_weight, None, None
        if stride == 1 and side == 2 * padding + 1:
            by_picture = _patches(slope, side, 1, padding) @ kernels.flip(1, 2).permute(1, 2, 0, 3).flatten(0, 2)
        else:
            by_patch = (slope @ kernels.flatten(1)).unflatten(3, kernels.shape[1:])
            padded = slope.new_zeros(count, rows + 2 * padding, columns + 2 * padding, channels)
            for row in range(side):
                for column in range(side):
                    spots = padded[:, row::stride, column::stride][:, : slope.shape[1], : slope.shape[2]]
                    spots += by_patch[:, :, :, row, column]
            by_picture = padded[:, padding : padding + rows, padding : padding + columns]
        return by_picture.float().permute(0, 3, 1, 2), by_weight, None, None


class AsProducts(TorchFunctionMode):
    """Within this, each convolution that has no bias is run as a product."""

    def __torch_function__(
        self, func: Callable[..., Any], _types: object, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is torch.conv2d and args[2] is None:
            pictures, weight, _bias, stride, padding, *_ = args
            return _Convolution.apply(pictures, weight, stride[0], padding[0])
        return func(*args, **kwargs or {})
