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
PHOTO_PLANES = 9  # the photo reader is shown its three colours in three ways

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
_MOST_EVENED = 2.5  # or the felt, whose colour is far from any on the face, would drown the pips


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


def photo_reader_input(close_ups: Array) -> Array:
    """As for the reader, then with the face's colours spread alike in every direction, and then as they are.

    The second brings out ink that differs from marbling in hue alone. The third tells gold and white from the rest."""
    colours = close_ups.reshape(len(close_ups), -1, 3).swapaxes(1, 2).astype(np.float32, order="C")
    face = close_ups[:, FACE, FACE].reshape(len(close_ups), -1, 3).swapaxes(1, 2).astype(np.float32, order="C")
    face -= (mean := face.mean(axis=2, keepdims=True))
    variances, axes = np.linalg.eigh(face @ face.swapaxes(1, 2) / FACE_PX**2)
    evening = axes / np.sqrt(variances[:, None] + _LEAST_SPREAD**2) @ axes.swapaxes(1, 2)
    evened = np.clip(evening @ (colours - mean) / 2, -_MOST_EVENED, _MOST_EVENED)
    more = np.concatenate([evened, colours / 64 - 2], axis=1).reshape(len(close_ups), -1, CLOSE_UP_PX, CLOSE_UP_PX)
    return np.concatenate([reader_input(close_ups), more], axis=1)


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
    in_photos: bool = False

    @classmethod
    def load(cls) -> DiceNetworks:
        return cls(shipped("dice/finder.onnx"), shipped("dice/reader.onnx"), shipped("dice/photo_reader.onnx"))

    def for_photos(self) -> DiceNetworks:
        return replace(self, in_photos=True)

    def find(self, picture: Array) -> Array:
        """(outputs, rows, columns)"""
        self.finder.setInput(finder_input(picture)[None])
        return np.array(self.finder.forward()[0])

    def read(self, close_ups: Array) -> Array:
        """(close-ups, outputs)"""
        reader, as_input = (self.photo_reader, photo_reader_input) if self.in_photos else (self.reader, reader_input)
        reader.setInput(as_input(close_ups))
        return np.array(reader.forward()).reshape(len(close_ups), READER_OUTPUTS)
