"""Runs the small network that reads a top-down picture beside its reference. training/ makes it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import cv2
import numpy as np

from tabletop.shapes import Array

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# ONNX Runtime reads this as it loads. Without it, it would report its use to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

CELL_PX = 4  # the network answers once for each cell of this many pixels
GRAIN_PX = 16  # and takes pictures whose sides are multiples of this
CONTEXT_PX = 48  # answers nearer than this to a picture's edge are worse

# What each output channel holds.
CENTRE = 0  # logit: a base's centre is in or beside this cell
OFFSET = slice(1, 3)  # to that centre, in cells
SIZE = 3  # log of the geometric mean of its length and width, over USUAL_SIZE_PX
STRETCH = slice(4, 6)  # log(length / width), times the cosine and sine of twice its angle
CORNERS = slice(6, 8)  # cosine and sine of four times a hull's angle
HULL = 8  # logit
RIM = 9  # how far outside the nearest footprint the cell is, in cells, hidden or not
RIM_DOUBT = 10  # log of the mean error expected in RIM
MASKS = slice(11, 14)  # logits, as below
COVER = 11  # something that the reference lacks hides it here
FOOTING = 12  # terrain that the reference lacks stands here
ARM = 13
FLAT = 14  # logit: the base is a bare disc, with no figure on it
OUTPUTS = 15
USUAL_SIZE_PX = 36

QUICK = "bases-8bit.onnx"  # a copy in 8-bit numbers, for a game, where players wait for each reading

_LOG = ((np.log(np.arange(256) + 14) - np.log(110)) * 1.5).astype(np.float32)


def network_input(picture: Array, reference: Array, corner: Array, eye: Array) -> Array:
    """Logs make a shadow a mere offset. The last two channels say how upright things lean at each pixel."""
    now, before = cv2.LUT(picture, _LOG), cv2.LUT(reference, _LOG)
    rows, columns = picture.shape[:2]
    planes = np.empty((8, rows, columns), np.float32)
    planes[:3], planes[3:6] = now.transpose(2, 0, 1), (now - before).transpose(2, 0, 1) * 1.5
    planes[6] = (np.arange(columns) + corner[0] - eye[0]) * 2 / eye[2]
    planes[7] = (np.arange(rows)[:, None] + corner[1] - eye[1]) * 2 / eye[2]
    return planes


def cell_centres(rows: int, columns: int) -> Array:
    """(rows, columns, 2), in pixels."""
    return np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))) * CELL_PX + (CELL_PX - 1) / 2


def shipped(name: str) -> cv2.dnn.Net:
    """By its path within this package."""
    return cv2.dnn.readNetFromONNX(np.frombuffer((files("vision") / name).read_bytes(), np.uint8))


@cache
def _session(name: str) -> InferenceSession:
    import onnxruntime  # slow to load, and several commands need only the constants above

    onnxruntime.disable_telemetry_events()  # for its older releases on Windows
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cv2.getNumThreads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # an idle thread leaves its core to others
    options.enable_mem_pattern = False  # it would plan afresh for each window, and keep every plan
    return onnxruntime.InferenceSession((files("vision") / name).read_bytes(), options, ["CPUExecutionProvider"])


@dataclass(frozen=True)
class Network:
    """Several threads may read at once."""

    session: InferenceSession

    @classmethod
    def load(cls, name: str = "bases.onnx") -> Network:
        return cls(_session(name))

    def read(self, picture: Array, reference: Array, corner: Array, eye: Array) -> Array:
        (answers,) = self.session.run(None, {"pictures": network_input(picture, reference, corner, eye)[None]})
        return np.asarray(answers[0])
