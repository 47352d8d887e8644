"""Random patches of virtual table, photographed with and without their models, and the truth about them."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from numpy.random import Generator

from calibration.shapes import Array, Base, Footprint
from hardware.virtual import clutter
from hardware.virtual.lens import View
from hardware.virtual.mats import clouds
from hardware.virtual.miniatures import any_paint
from hardware.virtual.render import Lamp, photographed, render
from training.layouts import TILE_MM, any_layout, any_tile_mat

WALL = 3  # the channel of a tile's masks
_FINE = 1.5  # rays per millimetre
_FINE_PX = int(TILE_MM * _FINE)
_WALL_MM = 14  # thicker than any, since a wall's foot is often hidden, and a thin guess at it would mostly miss


@dataclass(frozen=True)
class Tile:
    """Pictures at one pixel per millimetre; footprints as they appear on the table plane."""

    picture: Array
    reference: Array
    masks: Array  # cover, footing, arm and wall, 0 to 255
    eye: Array
    footprints: list[Footprint]
    in_view: list[float]
    flat: list[bool]


def _through_a_camera(
    rng: Generator, picture: Array, px_per_mm: float, blur_px: float, noise: float, sharpening: float
) -> Array:
    side = int(TILE_MM * px_per_mm)
    sensed = cv2.resize(photographed(picture, blur_px * _FINE / px_per_mm), (side, side)).astype(np.float32)
    sensed += noise * rng.standard_normal(sensed.shape, np.float32)
    sensed += sharpening * (sensed - cv2.GaussianBlur(sensed, (0, 0), 1.3))
    quality = (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 96)))
    stored = cv2.imdecode(cv2.imencode(".jpg", np.clip(sensed, 0, 255).astype(np.uint8), quality)[1], cv2.IMREAD_COLOR)
    assert stored is not None
    return cv2.resize(stored, (TILE_MM, TILE_MM), interpolation=cv2.INTER_CUBIC)


def _view(eye: Array) -> View:
    axis = (np.arange(_FINE_PX, dtype=np.float32) + 0.5) / _FINE - 0.5
    return View(eye, np.array(np.meshgrid(axis, axis)), lambda points: (_on_table(points, eye) + 0.5) * _FINE - 0.5)


def _on_table(points: Array, eye: Array) -> Array:
    return np.asarray(eye[:2] + (points[:, :2] - eye[:2]) * eye[2] / (eye[2] - points[:, 2:]))


def _any_lamps(rng: Generator) -> list[Lamp]:
    strengths = rng.dirichlet(np.ones(rng.integers(1, 3))) * rng.uniform(0.2, 0.75)
    return [Lamp((rng.normal(0, 0.4), rng.normal(0, 0.4)), float(share), rng.uniform(0.6, 7)) for share in strengths]


def _daylight(rng: Generator) -> Array:
    """The gain in a patch of light from a window."""
    patch = np.zeros((_FINE_PX, _FINE_PX), np.float32)
    pane = cv2.boxPoints((tuple(rng.uniform(0, _FINE_PX, 2)), tuple(rng.uniform(150, 600, 2)), rng.uniform(0, 90)))
    cv2.fillConvexPoly(patch, pane.astype(np.int32), (1,))
    soft = cv2.GaussianBlur(patch, (0, 0), rng.uniform(1.5, 14))[..., None]
    return np.asarray(1 + soft * rng.uniform(0.15, 0.7) * rng.normal(1, 0.15, 3))


def _filled(outlines: list[shapely.Polygon]) -> Array:
    mask = np.zeros((_FINE_PX, _FINE_PX), np.uint8)
    for outline in outlines:
        corners = (np.array(outline.exterior.coords) + 0.5) * _FINE - 0.5
        cv2.fillPoly(mask, [np.rint(corners * 16).astype(np.int32)], (1,), shift=4)
    return mask


def make_tile(seed: int) -> Tile:
    rng = np.random.default_rng(seed)
    mat = any_tile_mat(rng, _FINE, plain_share=0.2)
    layout = any_layout(rng, mat)
    arms = []
    if rng.random() < 0.1:
        skin = any_paint(rng, np.array([0.62, 0.72, 0.92]) * rng.uniform(0.25, 1.05) * rng.uniform(0.9, 1.1, 3))
        hand = (*rng.uniform(0, TILE_MM, 2), rng.uniform(25, 90))
        arms = [
            clutter.arm(hand, rng.uniform(0, 360), skin, any_paint(rng), rng.uniform(110, 400), rng.uniform(0.5, 2))
        ]

    height, bearing = rng.uniform(550, 2000), rng.uniform(0, 2 * np.pi)
    lean = rng.uniform(0.7, 1.4) if rng.random() < 0.2 else rng.beta(1.8, 2.4) * 0.9  # from a tripod, or overhead
    eye = np.array([*(TILE_MM / 2 + lean * height * np.array([np.cos(bearing), np.sin(bearing)])), height])
    view, lamps = _view(eye), _any_lamps(rng)
    things = [model.thing for model in layout.models] + layout.new + arms + layout.lasting
    now = render(view, mat, things, lamps)
    before = render(view, mat, layout.lasting + layout.gone, lamps if rng.random() < 0.8 else _any_lamps(rng)).picture
    exposure = np.float32(np.clip(rng.uniform(0.55, 1) / np.percentile(before[::8, ::8], 95), 1, 1.8))
    before *= exposure
    # Light changes, someone's shadow falls, and no two pictures line up exactly.
    shadow = np.clip(clouds(rng, before.shape, 200, 1) * rng.uniform(0.5, 6), 0, 1) * rng.choice([0, 0, 0.2, 0.45])
    lit = now.picture * exposure * (1 - shadow[..., None]) * (rng.normal(1, 0.07) * rng.normal(1, 0.025, 3))
    if rng.random() < 0.12:
        lit = lit * _daylight(rng)
    slip = np.column_stack([np.eye(2), rng.normal(0, rng.choice([0.1, 0.3, 0.8]), 2)])
    before = cv2.warpAffine(before, slip, before.shape[:2], borderMode=cv2.BORDER_REFLECT)
    camera = (float(np.exp(rng.uniform(np.log(0.65), np.log(2)))), rng.uniform(0.45, 1), rng.uniform(0.5, 5))
    sharpening = rng.choice([0, 1.2]) * rng.random()
    if rng.random() < 0.25:  # a lamp's sheen veils the mat, and less so what stands on it
        sheen = np.clip(clouds(rng, before.shape, 300, 1) + 0.7, 0, 2)[..., None] * rng.uniform(0, 0.05)
        on_models = np.where(now.thing[..., None] >= 0, rng.random(), 1)
        before, lit = np.sqrt(before**2 + sheen).astype(np.float32), np.sqrt(lit**2 + sheen * on_models)

    first_arm = len(layout.models) + len(layout.new)
    footing, walls = _filled(layout.footings), _filled([wall.buffer(_WALL_MM / 2, 2) for wall in layout.walls])
    cover = (now.thing >= 0) & (now.thing < first_arm + len(arms))
    masks = np.dstack([cover, footing, cover & (now.thing == first_arm), walls]).astype(np.uint8) * 255
    return Tile(
        _through_a_camera(rng, lit.astype(np.float32), *camera, sharpening),
        _through_a_camera(rng, before, *camera, sharpening),
        cv2.resize(masks, (TILE_MM, TILE_MM), interpolation=cv2.INTER_AREA),
        eye,
        [_as_seen(model.footprint, eye) for model in layout.models],
        [_in_view(model.footprint, view, now.thing == index) for index, model in enumerate(layout.models)],
        [model.flat for model in layout.models],
    )


def _as_seen(footprint: Footprint, eye: Array) -> Footprint:
    scale, base = eye[2] / (eye[2] - footprint.z), footprint.base
    x, y = _on_table(np.array([[*footprint.centre, footprint.z]]), eye)[0]
    return Footprint(Base(base.length * scale, base.width * scale, base.hull), x, y, footprint.angle)


def _in_view(footprint: Footprint, view: View, shown: Array) -> float:
    """The share of the base's outer part that nothing else hides."""
    ring = (footprint.rim(32) - footprint.centre) * 0.8 + footprint.centre
    column, row = np.rint(view.to_pixels(np.column_stack([ring, np.full(32, footprint.z + 3)]))).astype(int).T
    return float(shown[np.clip(row, 0, _FINE_PX - 1), np.clip(column, 0, _FINE_PX - 1)].mean())
