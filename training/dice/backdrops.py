"""What dice are thrown among: virtual tables, trays of wood or felt, and prints that are nearly dice."""

from __future__ import annotations

import colorsys
import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from hardware.virtual.lens import View
from hardware.virtual.mats import any_colour, clouds
from hardware.virtual.render import Lamp, render
from tabletop.shapes import Array
from training.layouts import any_battle, any_tile_mat
from training.patch import TILE_MM

PX_PER_MM = 2
SIDE_PX = TILE_MM * PX_PER_MM


@dataclass(frozen=True)
class Backdrop:
    picture: Array  # 8 bits
    models: Array  # 1 where a miniature shows, which may hide a die


def view_from(eye: Array, side_px: int, px_per_mm: float) -> View:
    """Of a square of table, flattened: pixel (column, row) is the table point (x, y)."""

    def to_pixels(points: Array) -> Array:
        return np.asarray((eye[:2] + (points[:, :2] - eye[:2]) * eye[2] / (eye[2] - points[:, 2:])) * px_per_mm)

    axis = np.arange(side_px, dtype=np.float32) / np.float32(px_per_mm)
    return View(eye, np.array(np.meshgrid(axis, axis)), to_pixels)


def any_eye(
    rng: Generator, middle_mm: float, most_lean: float = 0.85, heights_mm: tuple[int, int] = (700, 2000)
) -> Array:
    height, bearing, lean = rng.uniform(*heights_mm), rng.uniform(0, 2 * np.pi), rng.beta(1.4, 1.8) * most_lean
    return np.array([*(middle_mm + lean * height * np.array([np.cos(bearing), np.sin(bearing)])), height])


def any_lamps(rng: Generator) -> list[Lamp]:
    strengths = rng.dirichlet(np.ones(rng.integers(1, 3))) * rng.uniform(0.2, 0.8)
    slant = rng.choice([0.35, 0.35, 1])  # from the ceiling, or from a window
    return [Lamp((rng.normal(0, slant), rng.normal(0, slant)), float(each), rng.uniform(0.8, 6)) for each in strengths]


def table_backdrop(seed: int) -> Backdrop:
    rng = np.random.default_rng(seed)
    mat = any_tile_mat(rng, PX_PER_MM, plain_share=0.15)
    layout = any_battle(rng, mat)
    # The layout's own dice are not marked, so they are left out.
    others = [thing for thing in layout.new + layout.lasting if not _is_a_small_cube(thing[0].axes)]
    lamps = [replace(lamp, slant=(lamp.slant[0] / 2, lamp.slant[1] / 2)) for lamp in any_lamps(rng)]
    view = view_from(any_eye(rng, TILE_MM / 2), SIDE_PX, PX_PER_MM)
    drawn = render(view, mat, [model.thing for model in layout.models] + others, lamps)
    models = np.isin(drawn.thing, [index for index, model in enumerate(layout.models) if not model.flat])
    return Backdrop(cv2.convertScaleAbs(drawn.picture, alpha=255), models.astype(np.uint8))


def _is_a_small_cube(axes: Array) -> bool:
    sides = np.linalg.norm(axes, axis=0) * 2
    return bool(np.ptp(sides) < 0.01 and sides[0] <= 20)


def felt(rng: Generator, side_px: int) -> Array:
    """Black or deeply dyed, with a nap that has been rubbed, and some lint."""
    shape, vivid = (side_px, side_px), rng.random() < 0.7
    dye = (rng.random(), rng.uniform(0.55, 1), rng.uniform(0.2, 0.85)) if vivid else (0, 0, rng.uniform(0.04, 0.3))
    fibres, nap = clouds(rng, shape, rng.uniform(1, 3), 1), clouds(rng, shape, rng.uniform(15, 90), 4)
    shade = fibres * rng.uniform(0.02, 0.2) + nap * rng.uniform(0, 0.15)
    picture = np.asarray(np.exp(shade)[..., None] * colorsys.hsv_to_rgb(*dye), np.float32)
    lint = np.zeros(shape, np.uint8)
    for _ in range(rng.choice([0, 10, 60])):
        thread = rng.uniform(0, side_px, 2) + rng.normal(0, rng.choice([0.5, 3]), (4, 2)).cumsum(axis=0)
        cv2.polylines(lint, [thread.astype(np.int32)], False, (int(rng.integers(30, 180)),), 1, cv2.LINE_AA)
    return np.asarray(picture + (1 - picture) * (lint / np.float32(255))[..., None])


def carpet(rng: Generator, side_px: int) -> Array:
    """Tufts of several colours, or a gravelly mat. By chance, a few of them lie as pips do."""
    shape, tuft_px, strength = (side_px, side_px), np.exp(rng.uniform(0.6, 2.2)), rng.uniform(0.12, 0.45)
    light, *hues = (clouds(rng, shape, tuft_px, int(rng.integers(1, 3))) for _ in range(4))
    shade = (light[..., None] + np.dstack(hues) * rng.uniform(0, 0.7)) * strength
    return np.asarray((np.exp(shade) * any_colour(rng)).clip(0, 1), np.float32)


def _surface(rng: Generator, side_px: int) -> Array:
    """Wood, leather or plain board."""
    shape, kind = (side_px, side_px), rng.random()
    if kind < 0.45:
        colour = np.array([0.35, 0.55, 0.78]) * rng.uniform(0.3, 1.15) * rng.uniform(0.85, 1.15, 3)
        along = cv2.resize(clouds(rng, (side_px, int(rng.integers(6, 40))), rng.uniform(3, 14), 4), shape)
        shade = along * rng.uniform(0.03, 0.22)
    else:
        colour = any_colour(rng) if kind < 0.8 else rng.uniform(0.4, 0.95) + rng.normal(0, 0.02, 3)
        shade = clouds(rng, shape, rng.uniform(1.5, 6), 1) * rng.choice([0, 0.02, 0.08])
    return np.asarray(np.exp(shade)[..., None] * colour, np.float32)


def beyond_a_wall(rng: Generator, side_px: int, centre_px: Array, radius_px: float) -> Array:
    """How far each pixel lies outside the floor of a square, six-sided, eight-sided or round tray."""
    y, x = np.indices((side_px, side_px), np.float32) - centre_px[::-1, None, None].astype(np.float32)
    if not (walls := rng.choice([0, 4, 4, 6, 8])):
        return np.asarray(np.hypot(x, y) - radius_px)
    bearings = (np.arange(walls) * math.tau / walls + rng.uniform(0, math.tau)).tolist()
    return np.asarray(np.max([x * math.cos(each) + y * math.sin(each) for each in bearings], axis=0) - radius_px)


def wall_in(rng: Generator, picture: Array, outside: Array, px_per_mm: float) -> None:
    """In place: a wall of wood or leather, perhaps stitched and with press studs, and the table beyond it."""
    side_px, outside_mm, thick_mm = len(picture), outside / px_per_mm, rng.uniform(8, 40)
    picture[outside > 0] = _surface(rng, side_px)[outside > 0]
    if rng.random() < 0.5:
        picture[outside_mm > thick_mm] = _surface(rng, side_px)[outside_mm > thick_mm]
    if rng.random() < 0.4:
        along = np.indices(outside.shape).sum(axis=0) / px_per_mm
        picture[(np.abs(outside_mm - rng.uniform(-4, 7)) < 0.55) & (along % rng.uniform(4, 7) < 2.7)] = any_colour(rng)
    on_the_wall, metal = np.argwhere(np.abs(outside_mm - thick_mm / 2) < 1), any_colour(rng, 0.5)
    for row, column in rng.permutation(on_the_wall)[: rng.choice([0, 2, 4])].tolist():
        for radius_mm, shade in ((6, 0.5), (5, 1), (rng.uniform(1, 3), rng.uniform(0.2, 1.6))):
            cv2.circle(picture, (column, row), round(radius_mm * px_per_mm), (metal * shade).clip(0, 1).tolist(), -1)


def wall_shadow(rng: Generator, outside: Array, px_per_mm: float) -> Array:
    """The share of the light that is left. It falls on the dice too."""
    shaded = np.clip((outside / px_per_mm + rng.uniform(3, 35)) / rng.uniform(1, 15), 0, 1)
    return np.asarray(1 - rng.uniform(0, 0.6) * shaded[..., None], np.float32)


def tray_floor(rng: Generator, side_px: int) -> Array:
    return felt(rng, side_px) if rng.random() < 0.6 else _surface(rng, side_px)
