"""Runs the small networks that see dice. training/dice/ makes them.

The finder marks where dice may be in a shrunken picture. The reader looks closely at each of those places.
Photos with no calibration have a reader of their own. It knows more dice, but judges a lean less finely."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from tabletop.shapes import Array
from tabletop.throws import Showing
from vision.network import shipped

# The finder answers once for each cell, and knows dice between these sizes.
CELL_PX = 4
FINDS_PX = (8.5, 17)
USUAL_PX = 12

# The reader is shown a square with one face in the middle.
CLOSE_UP_PX, FACE_PX = 40, 22
FACE = slice((CLOSE_UP_PX - FACE_PX) // 2, (CLOSE_UP_PX + FACE_PX) // 2)  # its rows, or its columns

# What each output holds. Both networks begin with the same three.
OFFSET = slice(0, 2)  # to the middle of the face: in cells, or in tenths of FACE_PX
SIZE = 2  # log of the die's side, over USUAL_PX or FACE_PX
CENTRE = 3  # the finder's logit: a face's middle is in or beside this cell
FINDER_OUTPUTS = 4
ARROW = slice(3, 5)  # of length 1 where the face has an arrow, and 0 where it has none
LEAN = slice(5, 7)  # from this face to the one behind it, in sides
KINDS = slice(7, 18)  # logits: each of FACES, then the two below
LEAN_DOUBT = 18  # log of the lean's likely error, over USUAL_DOUBT
READER_OUTPUTS = 19

FACES: tuple[Showing, ...] = (1, 2, 3, 4, 5, 6, "arrow", "hit", "symbol")
UNREADABLE, NO_DIE = len(FACES), len(FACES) + 1
OFFSET_PX = FACE_PX / 10
USUAL_DOUBT = 0.08

_LOG = ((np.log(np.arange(256) + 20) - np.log(120)) * 2).astype(np.float32)
_LEAST_SPREAD = 4  # of grey levels; or a blank patch's noise would be stretched into pips


def finder_input(picture: Array) -> Array:
    """Logs make a shadow a mere offset."""
    return np.ascontiguousarray(cv2.LUT(picture, _LOG).transpose(2, 0, 1))


def reader_input(close_ups: Array) -> Array:
    """Each face gets the same mean colour and contrast, whatever it is made of and however it is lit."""
    planes = close_ups.transpose(0, 3, 1, 2).astype(np.float32, order="C")
    face = planes[..., FACE, FACE]
    planes -= face.mean(axis=(2, 3), keepdims=True)
    planes /= np.sqrt((face**2).mean(axis=(1, 2, 3), keepdims=True)) + _LEAST_SPREAD
    return np.asarray(np.arcsinh(planes))


def close_up(picture: Array, centre_px: Array, axes: Array) -> Array:
    """The columns of `axes` are the steps in the picture that one pixel right, and one down, stand for."""
    # A large die is sampled finely and then shrunk, so that its noise averages out.
    fine = max(round(float(np.hypot(*axes[:, 0]))), 1)
    warp = np.column_stack([axes / fine, centre_px - axes.sum(axis=1) * (CLOSE_UP_PX - 1 / fine) / 2])
    flags, size = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR, (CLOSE_UP_PX * fine,) * 2
    sampled = cv2.warpAffine(picture, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(sampled, (CLOSE_UP_PX, CLOSE_UP_PX), interpolation=cv2.INTER_AREA)


def turned_by(radians: float, mirrored: bool = False) -> Array:
    cos, sin = np.cos(radians), np.sin(radians)
    return np.asarray(np.array([[cos, -sin], [sin, cos]]) * (1, -1 if mirrored else 1))


@dataclass(frozen=True)
class DiceNetworks:
    """Not for two threads at once."""

    finder: cv2.dnn.Net
    reader: cv2.dnn.Net
    photo_reader: cv2.dnn.Net

    @classmethod
    def load(cls) -> DiceNetworks:
        return cls(shipped("dice/finder.onnx"), shipped("dice/reader.onnx"), shipped("dice/photo_reader.onnx"))

    def for_photos(self) -> DiceNetworks:
        return replace(self, reader=self.photo_reader)

    def find(self, picture: Array) -> Array:
        """(outputs, rows, columns)"""
        self.finder.setInput(finder_input(picture)[None])
        return np.array(self.finder.forward()[0])

    def read(self, close_ups: Array) -> Array:
        """(close-ups, outputs)"""
        self.reader.setInput(reader_input(close_ups))
        return np.array(self.reader.forward()).reshape(len(close_ups), READER_OUTPUTS)
