import hashlib
import os
import subprocess
import sys
from importlib.resources import files

import numpy as np

from training.tiles import make_tile
from vision.network import CELL_PX, COVER, QUICK, RIM, Network


def test_the_8_bit_copy_is_of_the_shipped_network():
    made_from = Network.load(QUICK).session.get_modelmeta().custom_metadata_map["made_from"]
    shipped = hashlib.sha256((files("vision") / "bases.onnx").read_bytes()).hexdigest()
    assert made_from == shipped, "Run training.quantise again."


def test_the_8_bit_copy_puts_rims_where_the_network_does():
    tile = make_tile(0)
    copy, original = (
        net.read(tile.picture, tile.reference, np.zeros(2), tile.eye) for net in (Network.load(QUICK), Network.load())
    )
    rims = (np.abs(original[RIM]) < 1) & (original[COVER] > 0)
    assert rims.sum() > 100
    assert np.median(np.abs(copy[RIM] - original[RIM])[rims]) * CELL_PX < 0.15


def test_the_runtime_is_told_to_report_nothing_before_it_loads():
    """It reads that only once, so a fresh Python is asked. That never loads it."""
    script = "import os, sys, vision.scanner; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    unset = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", script], env=unset, text=True).split() == ["1", "False"]
