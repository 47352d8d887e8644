"""How a patch of virtual table is lit and photographed."""

from __future__ import annotations

import cv2
import numpy as np
import shapely
from numpy.random import Generator

from hardware.virtual.lens import View
from hardware.virtual.mats import clouds
from hardware.virtual.render import Lamp, photographed
from tabletop.shapes import Array
from training.patch import TILE_MM

FINE = 1.5  # rays per millimetre
_FINE_PX = int(TILE_MM * FINE)
_BLUR_PX = 0.5  # of a sharp lens
_FROM_THE_SIDE = 0.45  # of the patches are seen from a phone or a tripod, and the rest from overhead


def any_eye(rng: Generator, scale: float = 1) -> Array:
    height, bearing = rng.uniform(550, 2000) * scale, rng.uniform(0, 2 * np.pi)
    lean = rng.triangular(0.6, 0.9, 2) if rng.random() < _FROM_THE_SIDE else rng.beta(1.8, 2.4) * 0.9
    return np.array([*(TILE_MM / 2 + lean * height * np.array([np.cos(bearing), np.sin(bearing)])), height])


def _through_a_camera(
    rng: Generator, picture: Array, px_per_mm: float, blur_px: float, noise: float, sharpening: float
) -> Array:
    side = int(TILE_MM * px_per_mm)
    sensed = cv2.resize(photographed(picture, blur_px * FINE / px_per_mm), (side, side)).astype(np.float32)
    sensed += noise * rng.standard_normal(sensed.shape, np.float32)
    sensed += sharpening * (sensed - cv2.GaussianBlur(sensed, (0, 0), 1.3))
    quality = (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 96)))
    stored = cv2.imdecode(cv2.imencode(".jpg", np.clip(sensed, 0, 255).astype(np.uint8), quality)[1], cv2.IMREAD_COLOR)
    assert stored is not None
    return cv2.resize(stored, (TILE_MM, TILE_MM), interpolation=cv2.INTER_CUBIC)


def view_from(eye: Array) -> View:
    axis = (np.arange(_FINE_PX, dtype=np.float32) + 0.5) / FINE - 0.5
    return View(eye, np.array(np.meshgrid(axis, axis)), lambda points: (on_table(points, eye) + 0.5) * FINE - 0.5)


def on_table(points: Array, eye: Array) -> Array:
    return np.asarray(eye[:2] + (points[:, :2] - eye[:2]) * eye[2] / (eye[2] - points[:, 2:]))


def any_lamps(rng: Generator) -> list[Lamp]:
    strengths = rng.dirichlet(np.ones(rng.integers(1, 3))) * rng.uniform(0.2, 0.75)
    return [Lamp((rng.normal(0, 0.4), rng.normal(0, 0.4)), float(share), rng.uniform(0.6, 7)) for share in strengths]


def _daylight(rng: Generator) -> Array:
    """The gain in a patch of light from a window."""
    patch = np.zeros((_FINE_PX, _FINE_PX), np.float32)
    pane = cv2.boxPoints((tuple(rng.uniform(0, _FINE_PX, 2)), tuple(rng.uniform(150, 600, 2)), rng.uniform(0, 90)))
    cv2.fillConvexPoly(patch, pane.astype(np.int32), (1,))
    soft = cv2.GaussianBlur(patch, (0, 0), rng.uniform(1.5, 14))[..., None]
    return np.asarray(1 + soft * rng.uniform(0.15, 0.7) * rng.normal(1, 0.15, 3))


def filled(outlines: list[shapely.Polygon]) -> Array:
    mask = np.zeros((_FINE_PX, _FINE_PX), np.uint8)
    for outline in outlines:
        corners = (np.array(outline.exterior.coords) + 0.5) * FINE - 0.5
        cv2.fillPoly(mask, [np.rint(corners * 16).astype(np.int32)], (1,), shift=4)
    return mask


def photos(rng: Generator, now: Array, before: Array, on_things: Array, px_per_mm: float) -> tuple[Array, Array]:
    """Two renderings as one camera gives them, some time apart. `on_things` is where the mat is hidden now."""
    exposure = np.float32(np.clip(rng.uniform(0.55, 1) / np.percentile(before[::8, ::8], 95), 1, 1.8))
    # Light changes, someone's shadow falls, and no two pictures line up exactly.
    shadow = np.clip(clouds(rng, before.shape, 200, 1) * rng.uniform(0.5, 6), 0, 1) * rng.choice([0, 0, 0.2, 0.45])
    now = now * exposure * (1 - shadow[..., None]) * (rng.normal(1, 0.07) * rng.normal(1, 0.025, 3))
    if rng.random() < 0.12:
        now = now * _daylight(rng)
    slip = np.column_stack([np.eye(2), rng.normal(0, rng.choice([0.1, 0.3, 0.8]), 2)])
    before = cv2.warpAffine(before * exposure, slip, before.shape[:2], borderMode=cv2.BORDER_REFLECT)
    camera = (px_per_mm, rng.uniform(0.45, 1), rng.uniform(0.5, 5), rng.choice([0, 1.2]) * rng.random())
    if rng.random() < 0.25:  # a lamp's sheen veils the mat, and less so what stands on it
        sheen = np.clip(clouds(rng, before.shape, 300, 1) + 0.7, 0, 2)[..., None] * rng.uniform(0, 0.05)
        share = np.where(on_things[..., None], rng.random(), 1)
        before, now = np.sqrt(before**2 + sheen), np.sqrt(now**2 + sheen * share)
    now, before = (_through_a_camera(rng, each.astype(np.float32), *camera) for each in (now, before))
    return now, before


def foreshortened(picture: Array, eye: Array, px_per_mm: float) -> Array:
    """From the side, each pixel covers more of the table along the line of sight than across it."""
    x, y = (TILE_MM / 2 - eye[:2]) / eye[2]
    spread = (np.outer((x, y), (x, y)) * (_BLUR_PX / px_per_mm) ** 2) + np.eye(2) * 0.1
    steps = np.dstack(np.meshgrid(*[np.arange(-4, 5)] * 2))
    kernel = np.exp(-(steps @ np.linalg.inv(spread) * steps).sum(axis=2) / 2)
    return cv2.filter2D(picture, -1, kernel / kernel.sum())


def as_masks(*layers: Array) -> Array:
    return cv2.resize(np.dstack(layers).astype(np.uint8) * 255, (TILE_MM, TILE_MM), interpolation=cv2.INTER_AREA)
