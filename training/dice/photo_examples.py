"""Examples for the photo reader. Each time that a scene is used, it is exposed, shrunk and compressed afresh."""

from __future__ import annotations

import math
import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from tabletop.shapes import Array
from training.dice.examples import SHUFFLED_SCENES, answers_at, any_turn, nearest, spots_to_show
from training.dice.scenes import Scene, Truth
from vision.dice import networks
from vision.dice.finding import Spot
from vision.dice.networks import CLOSE_UP_PX, FACE_PX

_INK_PX = CLOSE_UP_PX // 2  # the print is drawn at half the size of a close-up
_SHRUNK_SHARE, _SHRUNK_DIE_PX = 0.7, (12, 26)
_USUAL_DIE_PX = 32  # in a snapshot as it is rendered. One with no dice is shrunk as if it had such
_STRETCH = 0.045  # the usual log of it each way. A photo may be stretched to undo a slant that it has only in part
_AT_ONCE = 32  # close-ups that are made into inputs, which then stay in the processor's cache


def _exposed(rng: Generator, picture: Array) -> Array:
    """Mostly so that the brightest pips are nearly white. Hues are seldom changed, since gold ink is a clue."""
    grey = rng.uniform(-0.35, 0.2) if rng.random() < 0.99 else 0.95
    colours = np.eye(3)[rng.permutation(3)] if rng.random() < 0.06 else np.eye(3)
    to_white = min(240 / (np.quantile(picture[::3, ::3, 1], 0.997) + 1), 1.8) if rng.random() < 0.65 else 1
    mix = (colours * (1 - grey) + grey / 3) * to_white * np.exp(rng.normal(0, 0.07))
    curve = (255 * (np.arange(256) / 255) ** np.exp(rng.normal(0, 0.18))).round().astype(np.uint8)
    return cv2.LUT(cv2.transform(picture, mix), curve)


def _as_sent(rng: Generator, picture: Array, die_px: float) -> Array:
    """Shrunk as for a message, which leaves crisp pips and smeared colours, and then put back to its size."""
    scale = math.exp(rng.uniform(*np.log(_SHRUNK_DIE_PX))) / die_px
    if scale > 0.9 or rng.random() > _SHRUNK_SHARE:
        return picture
    size = np.rint(len(picture) * scale * np.exp(rng.normal(0, 0.08, 2))).astype(int).tolist()
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if rng.random() < 0.7 else cv2.INTER_LINEAR)
    sharper = rng.uniform(0, 0.7)
    small = cv2.addWeighted(small, 1 + sharper, cv2.GaussianBlur(small, (0, 0), rng.uniform(0.6, 1.5)), -sharper, 0)
    jpeg = cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(65, 96))))[1]
    enlarging = int(rng.choice([cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_CUBIC]))
    return cv2.resize(Scene(jpeg, []).picture(), picture.shape[1::-1], interpolation=enlarging)


def _ink(die: Truth | None, spot: Spot, axes: Array) -> Array:
    """The face's print, where it lies in a close-up with those axes."""
    if die is None:
        return np.zeros((_INK_PX, _INK_PX), np.uint8)
    to_print = np.linalg.inv(die.axes) * len(die.ink) / 2
    steps = to_print @ axes * CLOSE_UP_PX / _INK_PX
    corner = to_print @ (spot.centre - die.centre_px) + (len(die.ink) - 1) / 2 - steps.sum(axis=1) * (_INK_PX - 1) / 2
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    return cv2.warpAffine(die.ink, np.column_stack([steps, corner]), (_INK_PX, _INK_PX), flags=flags)


def _close_ups(rng: Generator, file: Path, finder: cv2.dnn.Net) -> Iterator[tuple[Array, ...]]:
    scene: Scene = pickle.loads(file.read_bytes())
    picture = _exposed(rng, scene.picture())
    picture = _as_sent(rng, picture, float(np.median([die.side_px for die in scene.dice] or _USUAL_DIE_PX)))
    for spot in spots_to_show(rng, picture, scene.dice, finder):
        wider, skew = rng.normal(0, _STRETCH, 2)
        look = any_turn(rng) @ np.array([[1 + wider, skew], [skew, 1 - wider]])
        die, axes = nearest(spot, scene.dice), look * spot.side / FACE_PX
        wanted, weights = answers_at(spot, die, np.linalg.inv(look).T)
        yield networks.close_up(picture, spot.centre, axes), wanted, weights, _ink(die, spot, axes)


def photo_examples(rng: Generator, files: Sequence[Path], finder: cv2.dnn.Net) -> Iterator[tuple[Array, ...]]:
    """As for the reader, and then the print that is to be drawn."""
    while True:
        chosen = rng.integers(len(files), size=SHUFFLED_SCENES)
        examples = [example for index in chosen for example in _close_ups(rng, files[index], finder)]
        for some in np.array_split(rng.permutation(len(examples)), len(examples) // _AT_ONCE + 1):
            close_ups, wanted, weights, inks = map(np.array, zip(*(examples[index] for index in some), strict=True))
            inputs = networks.photo_reader_input(close_ups)
            yield from zip(inputs, wanted, weights, inks / np.float32(255), strict=True)
