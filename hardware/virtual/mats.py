"""Printed gaming mats."""

from __future__ import annotations

import colorsys
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from tabletop.shapes import Array


@dataclass(frozen=True)
class Mat:
    """A print (0 to 1) whose first pixel lies at `corner_mm`. Beyond its edges it is mirrored."""

    picture: Array
    px_per_mm: float
    corner_mm: float = 0

    def colour_at(self, x: Array, y: Array) -> Array:
        u, v = (((axis - self.corner_mm) * self.px_per_mm).astype(np.float32) for axis in (x, y))
        return cv2.remap(self.picture, u, v, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def any_colour(rng: Generator, vivid: float = 1) -> Array:
    hue = rng.random() if rng.random() < 0.6 else rng.uniform(0.04, 0.33)  # earth and grass are common
    return np.array(colorsys.hsv_to_rgb(hue, rng.random() * vivid, rng.uniform(0.08, 0.98))[::-1])


def clouds(rng: Generator, shape: tuple[int, ...], grain_px: float, octaves: int = 3) -> Array:
    """Smooth noise of about unit spread."""
    total = np.zeros(shape[:2], np.float32)
    for octave in range(octaves):
        cells = [int(side / max(grain_px / 2**octave, 1)) + 2 for side in shape[:2]]
        coarse = rng.standard_normal(cells, np.float32) * np.float32(0.6**octave)
        total += cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)
    return total


def _cobbles(rng: Generator, shape: tuple[int, int], px_per_mm: float) -> Array:
    seeds = (rng.random(shape) > (rng.uniform(4, 22) * px_per_mm) ** -2).astype(np.uint8)
    distance, stone = cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    joints = cv2.morphologyEx(stone.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((2, 2))) > 0
    return np.asarray(rng.normal(0, 0.5, stone.max() + 1)[stone] - 2 * joints - distance / (distance.mean() + 1) / 2)


def _paving(rng: Generator, shape: tuple[int, int], px_per_mm: float) -> Array:
    turn, pitch = rng.uniform(0, np.pi), np.exp(rng.uniform(1.7, 4)) * px_per_mm
    y, x = np.indices(shape, np.float32) / pitch
    row, column = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    if rng.random() < 0.3:
        return np.asarray((np.floor(row) + np.floor(column)) % 2 * 7 - 3.5)
    column = column / rng.uniform(1, 3) + np.floor(row) * 0.37
    return np.asarray(((row % 1 < 1.5 / pitch) | (column % 1 < 1 / pitch)) * rng.choice([-3, 3]))


def _blades(rng: Generator, shape: tuple[int, int], px_per_mm: float) -> Array:
    pattern = np.zeros(shape, np.float32)
    for shade in (-1.5, 1.5, -0.7, 0.7):
        roots = rng.random((int(pattern.size / px_per_mm**2 / 60), 1, 2)) * shape[::-1]
        blades = np.hstack([roots, roots + rng.normal(0, 4 * px_per_mm, roots.shape)])
        cv2.polylines(pattern, list(blades.astype(np.int32)), False, (shade,))
    return pattern


def _stains(rng: Generator, shape: tuple[int, int], px_per_mm: float) -> Array:
    return np.asarray(np.clip(clouds(rng, shape, rng.uniform(4, 30) * px_per_mm, 4) - rng.uniform(0.5, 2), 0, 0.4) * -6)


PATTERNS = {"cobbles": _cobbles, "paving": _paving, "blades": _blades, "stains": _stains}


def printed_mat(
    rng: Generator,
    size_mm: tuple[float, float],
    px_per_mm: float,
    colours: tuple[Array, Array],
    pattern: str,
    contrast: float,
) -> Mat:
    shape = (int(size_mm[1] * px_per_mm), int(size_mm[0] * px_per_mm))
    blend = np.clip(0.5 + 0.3 * clouds(rng, shape, rng.uniform(30, 150) * px_per_mm, 4), 0, 1)[..., None]
    picture = blend * colours[0].astype(np.float32) + (1 - blend) * colours[1].astype(np.float32)
    shade = PATTERNS[pattern](rng, shape, px_per_mm) + clouds(rng, shape, rng.uniform(1.5, 6) * px_per_mm, 2) / 2
    marks = np.full(shape, 128, np.uint8)
    # Craters and manholes are printed at the size of bases, and roads have hard edges.
    for _ in range(rng.poisson(size_mm[0] * size_mm[1] / 40_000)):
        centre, radius = (rng.random(2) * shape[::-1]).astype(int).tolist(), int(rng.uniform(8, 32) * px_per_mm)
        cv2.circle(marks, centre, radius, (int(rng.integers(70, 140)),), -1, cv2.LINE_AA)
        cv2.circle(marks, centre, radius, (int(rng.integers(50, 190)),), int(rng.integers(1, 4)), cv2.LINE_AA)
    for _ in range(rng.integers(3)):
        start, end = (rng.uniform(-0.5, 1.5, (2, 2)) * shape[::-1]).astype(int).tolist()
        cv2.line(marks, start, end, (int(rng.integers(85, 160)),), int(rng.uniform(2, 70) * px_per_mm), cv2.LINE_AA)
    picture *= (np.exp(contrast * shade) * marks / 128).astype(np.float32)[..., None]
    return Mat(np.clip(picture, 0.02, 1), px_per_mm)


def tiled_board(rng: Generator, size_mm: tuple[float, float], px_per_mm: float) -> Mat:
    """Hard-edged tiles, about as large as bases, in strongly different colours."""
    light, dark = (
        printed_mat(rng, size_mm, px_per_mm, (colour, colour * 0.9), "blades", 0.02).picture
        for colour in (any_colour(rng, 0.6) * 0.5 + 0.45, any_colour(rng, 0.6) * 0.4 + 0.1)
    )
    tiles = (np.indices(light.shape[:2]) // int(rng.uniform(28, 60) * px_per_mm)).sum(axis=0)
    return Mat(np.where(tiles[..., None] % 2 > 0, light, dark), px_per_mm)


def plain_cloth(rng: Generator, size_mm: tuple[float, float], px_per_mm: float, colour: Array) -> Mat:
    """No print at all: only broad, faint folds."""
    shape = (int(size_mm[1] * px_per_mm), int(size_mm[0] * px_per_mm))
    folds = 1 + 0.02 * clouds(rng, shape, 400 * px_per_mm, 1)
    return Mat(np.clip(folds[..., None] * colour.astype(np.float32), 0.02, 1), px_per_mm)


def any_mat(rng: Generator, size_mm: tuple[float, float], px_per_mm: float) -> Mat:
    main = any_colour(rng, 0.7) * 0.85 + 0.12
    second = main + (any_colour(rng, 0.7) - main) * rng.uniform(0, 0.7)
    if rng.random() < 0.1:
        return tiled_board(rng, size_mm, px_per_mm)
    pattern = str(rng.choice(list(PATTERNS)))
    return printed_mat(rng, size_mm, px_per_mm, (main, second), pattern, rng.uniform(0.01, 0.2))
