"""Runs the network that reads how ruins are built. training/ruins makes it."""

from __future__ import annotations

import numpy as np

from tabletop.shapes import Array
from vision.network import Network
from vision.overhead import shrunk

SHRUNK = 2  # the network sees the table this much smaller, and so takes in the whole of a ruin

# Its outputs, which are logits for each cell:
WALL = 0  # a wall meets the ground here, be it in view or under a floor
STOREY = 1  # an upper floor shows here
RAISED = 2  # that or a wall shows here, and hides the ground
OUTPUTS = 3


def read_ruins(picture: Array, empty: Array, eye_px: Array) -> Array:
    picture, empty = shrunk(picture, SHRUNK), shrunk(empty, SHRUNK)
    return Network.load("ruins.onnx").read(picture, empty, np.zeros(2), eye_px / SHRUNK)
