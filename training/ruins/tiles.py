"""Patches of virtual table with ruins on them, at the small scale at which their network sees them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely
from numpy.random import Generator

from hardware.virtual import miniatures
from hardware.virtual.render import render
from hardware.virtual.solids import Thing, Vector, placed, turned
from tabletop.shapes import Array, Base
from training.layouts import any_tile_mat
from training.patch import TILE_MM
from training.photos import FINE, any_eye, any_lamps, as_masks, filled, photos, view_from
from training.ruins.buildings import Ruin, any_ruin
from training.tiles import Tile
from vision.terrain.ruins import SHRUNK

_WALL_MM = 14  # thicker than any, since a wall's foot is often hidden, and a thin guess at it would mostly miss
_TRIES = 14  # to fit another ruin in


def _any_models(rng: Generator, ruin: Ruin, mat_colour: Array) -> Thing:
    """A ruin that has been moved in play is read with them on it."""
    livery, across = miniatures.any_livery(rng, mat_colour), rng.uniform(25, 40)
    spots: list[Vector] = [(*rng.uniform(-0.6, 0.6, 2) * ruin.size, 3) for _ in range(rng.integers(2, 8))]
    for slab in ruin.slabs[:1] * int(rng.integers(3)):
        spots.append(rng.normal(slab.corners.mean(axis=0), (15, 15, 0)) + np.array([0, 0, 2]))
    return [solid for spot in spots for solid in placed(miniatures.miniature(rng, livery, Base(across, across)), spot)]


def _shrunk(thing: Thing, at: Array, angle: float) -> Thing:
    solids = placed(thing, (*at, 0), angle, 1 / SHRUNK)
    return [replace(each, paint=replace(each.paint, grain_mm=each.paint.grain_mm / SHRUNK)) for each in solids]


def make_ruin_tile(seed: int) -> Tile:
    rng = np.random.default_rng([seed, 1])
    mat = any_tile_mat(rng, FINE, plain_share=0.2)
    mat_colour, manned = mat.picture.mean(axis=(0, 1)), rng.random() < 0.25
    things: list[Thing] = [[], [], [], []]  # plates, masonry, slabs and models
    outlines: list[shapely.Polygon] = []
    walls = []
    for _ in range(_TRIES):
        ruin, at, angle = any_ruin(rng, mat_colour), rng.uniform(55, TILE_MM - 55, 2), rng.uniform(0, 360)
        turn = turned(angle)[:2, :2].T / SHRUNK
        outline = shapely.Polygon(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * ruin.size / 2 @ turn + at)
        if not shapely.dwithin(outline, outlines, 10).any():
            outlines.append(outline)
            walls += [shapely.LineString(ends @ turn + at).buffer(_WALL_MM / SHRUNK / 2, 2) for ends in ruin.walls]
            models = _any_models(rng, ruin, mat_colour) if manned else []
            for together, part in zip(things, (ruin.plate, ruin.masonry, ruin.slabs, models), strict=True):
                together += _shrunk(part, at, angle)
    eye, dim = any_eye(rng, 1 / SHRUNK), rng.choice([1, 1, 0.3])
    view = view_from(eye)
    lamps = [replace(lamp, strength=lamp.strength * dim) for lamp in any_lamps(rng)]
    now = render(view, mat, things, lamps)
    shown = render(view, mat, things[:3], []).thing if manned else now.thing
    pictures = photos(rng, now.picture, render(view, mat, [], lamps).picture, now.thing >= 0, rng.uniform(1.3, 2))
    return Tile(*pictures, as_masks(filled(walls), shown == 2, shown >= 1), eye, [], [], [])
