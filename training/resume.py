"""Loads an exported network back into the model, so that training can go on from the one that is shipped.

PyTorch cannot read ONNX, and the exported file is the only copy of each network that is kept."""

from __future__ import annotations

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

_KERNEL_NORM = 2  # about where training leaves a kernel, so that a rate means the same after loading as before


def load_exported(model: nn.Module, path: Path, pictures: Tensor) -> None:
    """Export folds each batch norm into its convolution. They are parted again by how `pictures` spread in each.

    Outputs that the exported network lacks keep their first weights."""
    graph = onnx.load(path).graph
    stored = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    folded = iter([(stored[node.input[1]], stored[node.input[2]]) for node in graph.node if node.op_type == "Conv"])

    # The file lists convolutions in the order that they run, so each is filled as the pictures reach it.
    def fill_layer(layer: nn.Sequential, inputs: tuple[Tensor]) -> None:
        (convolution, norm), (weight, bias) = layer, next(folded)
        scale = weight.flatten(1).norm(dim=1).clamp(min=1e-8) / _KERNEL_NORM
        convolution.weight.copy_(weight / scale[:, None, None, None])
        variance, mean = torch.var_mean(convolution(*inputs), dim=(0, 2, 3))
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)
        norm.weight.copy_(scale * (variance + norm.eps).sqrt())
        norm.bias.copy_(bias + scale * mean)

    def fill_last(convolution: nn.Conv2d, _inputs: tuple[Tensor]) -> None:
        weight, bias = next(folded)
        convolution.weight[: len(weight)], convolution.bias[: len(bias)] = weight, bias

    layers = [
        part for part in model.modules() if isinstance(part, nn.Sequential) and isinstance(part[-1], nn.BatchNorm2d)
    ]
    hooks = [layer.register_forward_pre_hook(fill_layer) for layer in layers]
    hooks.append(model.head[-1].register_forward_pre_hook(fill_last))
    with torch.no_grad():
        model.eval()(pictures)
    model.train()
    for hook in hooks:
        hook.remove()
