"""What is printed on a die's faces. Each is a square of ink (0 to 1), on which an arrow points along the rows."""

from __future__ import annotations

import string

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from tabletop.shapes import Array

FACE_PX = 48
_DRAWN_PX = 2 * FACE_PX
_SHIFT = 4  # OpenCV takes fractions of a pixel as so many bits
_PAIRS = (((-1, -1), (1, 1)), ((-1, 1), (1, -1)), ((0, -1), (0, 1)))


class _Sketch:
    """A face, which runs from -1 to 1 each way."""

    def __init__(self) -> None:
        self.picture = np.zeros((_DRAWN_PX, _DRAWN_PX), np.uint8)

    @staticmethod
    def _fixed(points: ArrayLike) -> Array:
        return np.asarray(np.rint(((np.asarray(points) + 1) * _DRAWN_PX / 2 - 0.5) * 2**_SHIFT), np.int32)

    def fill(self, points: ArrayLike, ink: int = 255) -> None:
        cv2.fillPoly(self.picture, [self._fixed(points)], (ink,), cv2.LINE_AA, _SHIFT)

    def line(self, points: ArrayLike, width: float, ink: int = 255, closed: bool = False) -> None:
        thickness = max(round(width * _DRAWN_PX / 2), 1)
        cv2.polylines(self.picture, [self._fixed(points)], closed, (ink,), thickness, cv2.LINE_AA, _SHIFT)

    def write(self, text: str, width: float, height: float, bold: bool) -> None:
        """In the middle, with the letters' tops the way that an arrow points."""
        page = np.zeros((80, 60 * len(text) + 20), np.uint8)
        cv2.putText(page, text, (8, 60), cv2.FONT_HERSHEY_SIMPLEX, 1.6, (255,), 5 if bold else 2)
        left, top, wide, tall = cv2.boundingRect(page)
        columns, rows = (max(int(side * _DRAWN_PX / 4), 1) * 2 for side in (height, width))
        letters: Array = cv2.resize(page[top : top + tall, left : left + wide].T[:, ::-1], (columns, rows))[::-1]
        self.picture[(_DRAWN_PX - rows) // 2 :, (_DRAWN_PX - columns) // 2 :][:rows, :columns] |= letters

    def ink(self) -> Array:
        return cv2.resize(self.picture, (FACE_PX, FACE_PX), interpolation=cv2.INTER_AREA) / np.float32(255)


def _circle(centre: ArrayLike, radius: ArrayLike, corners: int = 24) -> Array:
    turn = np.arange(corners) * 2 * np.pi / corners
    return np.asarray(np.column_stack([np.cos(turn), np.sin(turn)]) * radius + centre)


def _mirrored(half: ArrayLike) -> Array:
    return np.vstack([np.asarray(half), np.asarray(half)[::-1] * (1, -1)])


def pips(count: int, radius: float = 0.18, spread: float = 0.5, columns: float = 1) -> Array:
    """A six's two rows are drawn `columns` times as far apart as a four's."""
    sketch = _Sketch()
    for x, y in [pip for pair in _PAIRS[: count // 2] for pip in pair] + [(0, 0)] * (count % 2):
        sketch.fill(_circle((x * spread, y * spread * (columns if count == 6 else 1)), radius))
    return sketch.ink()


def arrow(rng: Generator) -> Array:
    tip, shaft = rng.uniform(0.58, 0.85), rng.uniform(0.06, 0.19)
    neck, barb = tip - rng.uniform(0.42, 0.8), shaft + rng.uniform(0.17, 0.36)
    swept, tail = rng.choice([0, 0, 0.15]) * rng.random(), -tip * rng.uniform(0.85, 1.05)
    flare, notch = rng.choice([1, 1, 1, 0.6, 1.5]), rng.choice([0, 0, 0, 0.15])
    sketch = _Sketch()
    sketch.fill(_mirrored([(tip, 0), (neck - swept, barb), (neck, shaft), (tail, shaft * flare), (tail + notch, 0)]))
    return sketch.ink()


def hit(rng: Generator, with_arrow: bool) -> Array:
    """Cross-hairs, or the word. Most makers add a small arrow, for rules that scatter even on a Hit."""
    sketch, width = _Sketch(), rng.uniform(0.06, 0.16)
    if rng.random() < 0.2:
        sketch.write("HIT", rng.uniform(1.2, 1.55), rng.uniform(0.55, 0.8), bold=rng.random() < 0.7)
        foot = 0.46
    else:
        radius = rng.uniform(0.38, 0.52 if with_arrow else 0.68)
        inner, outer = rng.choice([0, 0, 0.5]) * radius, min(radius + rng.uniform(0, 0.28), 0.85)
        sketch.line(_circle((0, 0), radius), width, closed=True)
        hair = width * rng.uniform(0.7, 1.1)
        for way in _circle((0, 0), 1, 4):
            sketch.line([way * inner, way * outer], hair)
        if (middle := rng.random()) < 0.25:
            sketch.fill(_circle((0, 0), rng.uniform(0.08, 0.2)))
        elif middle < 0.35:
            sketch.line(_circle((0, 0), radius / 2), hair, closed=True)
        foot = radius + 0.03
    if with_arrow:
        sketch.fill(_mirrored([(min(foot + rng.uniform(0.3, 0.42), 0.9), 0), (foot, rng.uniform(0.17, 0.28))]))
    return sketch.ink()


def numeral(rng: Generator) -> Array:
    sketch, text = _Sketch(), str(rng.choice([2, 3, 4, 5, 6, 8, 10]))
    sketch.write(text, rng.uniform(0.6, 0.85) * len(text) ** 0.7, rng.uniform(0.9, 1.3), bold=rng.random() < 0.6)
    return sketch.ink()


def logo(rng: Generator) -> Array:
    """An army's or a club's badge."""
    sketch, size = _Sketch(), rng.uniform(0.58, 0.9)
    emblems = (_skull, _skull, _wings, _wings, _crest, _crest, _star, _monogram)
    emblems[rng.integers(len(emblems))](rng, sketch, size)
    if rng.random() < 0.1:
        sketch.line(_circle((0, 0), size, rng.choice([4, 6, 24])), rng.uniform(0.04, 0.1), closed=True)
    return sketch.ink()


def _engrave(rng: Generator, sketch: _Sketch, size: float, strokes: int) -> None:
    width = rng.uniform(0.02, 0.07)
    for _ in range(strokes):
        stroke = rng.uniform(-0.7, 0.7, 2) * size + rng.normal(0, 0.2, (rng.integers(2, 4), 2))
        for side in (1, -1):
            sketch.line(stroke * (1, side), width, ink=0)


def _skull(rng: Generator, sketch: _Sketch, size: float) -> None:
    wide, jaw = size * rng.uniform(0.6, 0.9), size * rng.uniform(0.25, 0.55)
    sketch.fill(_circle((size * 0.25, 0), (size * 0.72, wide)))
    sketch.fill(_mirrored([(0, jaw * 1.2), (-size * rng.uniform(0.75, 1), jaw)]))
    eye, socket = rng.uniform(-0.15, 0.2) * size, rng.uniform(0.14, 0.28, 2) * size
    for side in (1, -1):
        sketch.fill(_circle((eye, side * wide * 0.45), socket, rng.choice([3, 5, 12])), ink=0)
    sketch.fill(_circle((eye - 0.35 * size, 0), 0.12 * size, 3), ink=0)
    _engrave(rng, sketch, size, int(rng.integers(3)))


def _wings(rng: Generator, sketch: _Sketch, size: float) -> None:
    tip = np.array([rng.uniform(-0.4, 0.8), rng.uniform(0.8, 1.05)]) * size
    shoulder, hip = rng.uniform(0.1, 0.6) * size, rng.uniform(-0.7, -0.1) * size
    feathers = np.linspace(tip, (hip, 0.1), rng.integers(3, 10))
    feathers[1::2] *= rng.uniform(0.65, 1)
    sketch.fill(_mirrored([(shoulder, 0.05), *feathers]))
    spine = np.linspace(rng.uniform(0.1, 1), -rng.uniform(0.6, 1), rng.integers(4, 9)) * size
    sketch.fill(_mirrored(np.column_stack([spine, rng.uniform(0.03, 0.32, len(spine)) * size])))
    _engrave(rng, sketch, size, int(rng.integers(1, 14)))


def _crest(rng: Generator, sketch: _Sketch, size: float) -> None:
    count = rng.integers(6, 16)
    turn, reach = np.sort(rng.uniform(0, np.pi, count)), rng.uniform(0.25, 1.1, count) * size
    outline = _mirrored(np.column_stack([np.cos(turn), np.sin(turn)]) * reach[:, None])
    if rng.random() < 0.3:
        outline += rng.normal(0, 0.1, outline.shape)
    if rng.random() < 0.25:
        sketch.line(outline, rng.uniform(0.05, 0.12), closed=True)
    else:
        sketch.fill(outline)
        _engrave(rng, sketch, size, int(rng.integers(7)))


def _star(rng: Generator, sketch: _Sketch, size: float) -> None:
    """Or a cog, or a cross."""
    reach = np.tile([[1, rng.uniform(0.3, 0.6)], [1, 1, 0.7, 0.7], [1, 1, 0.2]][rng.integers(3)], rng.integers(3, 9))
    sketch.fill(_circle((0, 0), 1, len(reach)) * reach[:, None] * size)
    if rng.random() < 0.4:
        sketch.fill(_circle((0, 0), rng.uniform(0.1, 0.4) * size), ink=0)


def _monogram(rng: Generator, sketch: _Sketch, size: float) -> None:
    letters = "".join(rng.choice([each for each in string.ascii_uppercase if each not in "HITSZB"], rng.integers(1, 3)))
    sketch.write(letters, size * 1.7, size * rng.uniform(1.3, 1.8), bold=True)
