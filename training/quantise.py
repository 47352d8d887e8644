"""python -m training.quantise TILES BASES.onnx OUT.onnx: makes the 8-bit copy of the network that finds bases."""

from __future__ import annotations

import hashlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import typer

from training.examples import any_tile, example

_SIDE_PX = 176
_IN_RANGE = 99.999  # percent of each layer's values. Room for the last few would coarsen all the rest


def quantise(tiles: Path, network: Path, out: Path, samples: int = 64) -> None:
    from onnxruntime import quantization  # only now, when vision.network has switched its telemetry off

    rng, files = np.random.default_rng(0), sorted(tiles.glob("*.tile"))
    inputs = ({"pictures": example(rng, any_tile(rng, files), _SIDE_PX)[0][None]} for _ in range(samples))
    quantization.quantize_static(
        network,
        out,
        SimpleNamespace(get_next=lambda: next(inputs, None)),
        per_channel=True,
        # With signed weights, sums overflow on x86 processors that lack VNNI.
        activation_type=quantization.QuantType.QUInt8,
        weight_type=quantization.QuantType.QUInt8,
        # The head costs little, and its answers are too unlike each other to share one scale.
        nodes_to_exclude=[node.name for node in onnx.load(network).graph.node if node.name.startswith("/head/")],
        calibrate_method=quantization.CalibrationMethod.Percentile,
        extra_options={"CalibPercentile": _IN_RANGE},
    )
    copy = onnx.load(out)
    onnx.helper.set_model_props(copy, {"made_from": hashlib.sha256(network.read_bytes()).hexdigest()})
    onnx.save(copy, out)


if __name__ == "__main__":
    typer.run(quantise)
