"""Turns a tile into an input for the network and the answers wanted from it."""

from __future__ import annotations

import pickle
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from tabletop.shapes import Array
from training.patch import TILE_MM
from training.tiles import Tile
from vision import network
from vision.network import CELL_PX
from vision.overhead import shrunk

# Channels of the weights that say where each answer counts.
ON_CENTRE, ON_SHAPE, ON_STRETCH, ON_CORNERS, ON_RIM = range(5)


def any_tile(rng: Generator, files: list[Path]) -> Tile:
    tile: Tile = pickle.loads(files[rng.integers(len(files))].read_bytes())
    return tile


def flipped(rng: Generator, tile: Tile) -> Tile:
    """One of the eight ways to lay a square tile."""
    layers, eye, footprints = [tile.picture, tile.reference, tile.masks], tile.eye, tile.footprints
    last = TILE_MM - 1
    for _ in range(rng.integers(4)):
        layers, eye = [np.rot90(layer) for layer in layers], np.array([eye[1], last - eye[0], eye[2]])
        footprints = [replace(f, x=f.y, y=last - f.x, angle=f.angle - 90) for f in footprints]
    if rng.random() < 0.5:
        layers, eye = [layer.swapaxes(0, 1) for layer in layers], eye[[1, 0, 2]]
        footprints = [replace(f, x=f.y, y=f.x, angle=90 - f.angle) for f in footprints]
    return Tile(layers[0], layers[1], layers[2], eye, footprints, tile.in_view, tile.flat)


def recoloured(rng: Generator, *pictures: Array) -> list[Array]:
    grey = rng.uniform(-0.3, 0.5) if rng.random() < 0.9 else 0.9
    mix = (np.eye(3)[rng.permutation(3)] * (1 - grey) + grey / 3) * np.exp(rng.normal(0, 0.15))
    curve = (255 * (np.arange(256) / 255) ** np.exp(rng.normal(0, 0.18))).round().astype(np.uint8)
    return [cv2.LUT(cv2.transform(np.ascontiguousarray(picture), mix), curve) for picture in pictures]


def _grainy(rng: Generator, *pictures: Array) -> list[Array]:
    """As a small sensor gives them in a dim room: soft, with a grain that is mostly in the brightness."""
    blur, grain, in_colour = rng.uniform(0.2, 0.8), rng.uniform(3, 14), rng.uniform(0, 0.7)

    def spoilt(picture: Array) -> Array:
        noise = rng.standard_normal((*picture.shape[:2], 4), np.float32) * np.float32(grain)
        noise = cv2.GaussianBlur(noise[..., 3:] + noise[..., :3] * np.float32(in_colour), (0, 0), 0.6)
        return cv2.add(cv2.GaussianBlur(picture, (0, 0), blur), noise, dtype=cv2.CV_8U)

    return [spoilt(picture) for picture in pictures]


def _answers(tile: Tile, corner: Array, side_px: int) -> tuple[Array, Array]:
    cells = side_px // CELL_PX
    points = network.cell_centres(cells, cells) + corner
    answers, weights = np.zeros((network.OUTPUTS, cells, cells), np.float32), np.zeros((5, cells, cells), np.float32)
    weights[ON_CENTRE], nearest = 1, np.full((cells, cells), 4.0)
    for footprint, share, flat in zip(tile.footprints, tile.in_view, tile.flat, strict=True):
        base, inset = footprint.base, side_px / 2 - np.abs(footprint.centre - corner - side_px / 2).max()
        if share < 0.1 or inset < -base.reach:
            continue
        beyond, offset = footprint.beyond_rim(points), footprint.centre - points
        closer = beyond < nearest
        nearest[closer], answers[network.RIM][closer] = beyond[closer], beyond[closer] / CELL_PX
        weights[ON_RIM][closer] = (beyond[closer] > -7) & (beyond[closer] < 2) & (share > 0.3) & (inset > 0)
        apart = np.linalg.norm(offset, axis=-1) / max(3.6, base.width * 0.2 - 2.5)
        weights[ON_CENTRE][apart < 1.8] = 0
        if share < 0.35 or inset < base.width / 4:
            continue
        core, near, turn = apart < 1, apart < 1.8, np.radians(footprint.angle)
        answers[network.CENTRE][core], weights[ON_CENTRE][core] = 1, (4 if base.round else 7) / core.sum()
        weights[ON_SHAPE][near] = (1 + (not base.round)) / near.sum()
        answers[network.FLAT, near] = flat
        answers[network.OFFSET, near] = offset[near].T / CELL_PX
        answers[network.SIZE, near] = np.log(np.sqrt(base.length * base.width) / network.USUAL_SIZE_PX)
        # Which way a base points is first learnt at its edges, so it is asked of every cell within them.
        inside, stretch = beyond < 0, np.log(base.length / base.width)
        spread = (inside / inside.sum() + near / near.sum())[inside] / 2
        weights[ON_STRETCH][inside] = spread * (1 if base.round else 4)
        weights[ON_CORNERS][inside] = spread * base.hull
        answers[network.STRETCH, inside] = [[stretch * np.cos(2 * turn)], [stretch * np.sin(2 * turn)]]
        answers[network.CORNERS, inside] = [[np.cos(4 * turn)], [np.sin(4 * turn)]]
        answers[network.HULL, inside] = base.hull
    return answers, weights


def example(rng: Generator, tile: Tile, side_px: int) -> tuple[Array, Array, Array]:
    tile, corner = flipped(rng, tile), rng.integers(TILE_MM - side_px + 1, size=2)
    window = np.s_[corner[1] : corner[1] + side_px, corner[0] : corner[0] + side_px]
    picture, reference = recoloured(rng, tile.picture[window], tile.reference[window])
    if rng.random() < 0.3:
        picture, reference = _grainy(rng, picture, reference)
    answers, weights = _answers(tile, corner, side_px)
    masks = shrunk(np.ascontiguousarray(tile.masks[window]), CELL_PX)
    answers[network.MASKS] = masks.transpose(2, 0, 1) / 255
    return network.network_input(picture, reference, corner, tile.eye), answers, weights
