"""Random patches of virtual table, photographed with and without their models, and the truth about them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from hardware.virtual import clutter
from hardware.virtual.lens import View
from hardware.virtual.miniatures import any_paint
from hardware.virtual.render import render
from tabletop.shapes import Array, Base, Footprint
from training.layouts import any_patch
from training.patch import TILE_MM
from training.photos import FINE, any_eye, any_lamps, as_masks, filled, foreshortened, on_table, photos, view_from


@dataclass(frozen=True)
class Tile:
    """Pictures at one pixel per millimetre; footprints as they appear on the table plane."""

    picture: Array
    reference: Array
    masks: Array  # 0 to 255, in the order of the network's outputs
    eye: Array
    footprints: list[Footprint]
    in_view: list[float]
    flat: list[bool]


def make_tile(seed: int) -> Tile:
    rng = np.random.default_rng(seed)
    mat, layout = any_patch(rng, FINE)
    arms = []
    if rng.random() < 0.1:
        skin = any_paint(rng, np.array([0.62, 0.72, 0.92]) * rng.uniform(0.25, 1.05) * rng.uniform(0.9, 1.1, 3))
        hand = (*rng.uniform(0, TILE_MM, 2), rng.uniform(25, 90))
        arms = [
            clutter.arm(hand, rng.uniform(0, 360), skin, any_paint(rng), rng.uniform(110, 400), rng.uniform(0.5, 2))
        ]

    eye = any_eye(rng)
    view, lamps = view_from(eye), any_lamps(rng)
    things = [model.thing for model in layout.models] + layout.new + arms + layout.lasting
    now = render(view, mat, things, lamps)
    before = render(view, mat, layout.lasting + layout.gone, lamps if rng.random() < 0.8 else any_lamps(rng)).picture
    px_per_mm = float(np.exp(rng.uniform(np.log(0.65), np.log(2))))
    first_arm = len(layout.models) + len(layout.new)
    cover = (now.thing >= 0) & (now.thing < first_arm + len(arms))
    picture, reference = photos(rng, now.picture, before, now.thing >= 0, px_per_mm)
    return Tile(
        foreshortened(picture, eye, px_per_mm),
        foreshortened(reference, eye, px_per_mm),
        as_masks(cover, filled(layout.footings), cover & (now.thing == first_arm)),
        eye,
        [_as_seen(model.footprint, eye) for model in layout.models],
        [_in_view(model.footprint, view, now.thing == index) for index, model in enumerate(layout.models)],
        [model.flat for model in layout.models],
    )


def _as_seen(footprint: Footprint, eye: Array) -> Footprint:
    scale, base = eye[2] / (eye[2] - footprint.z), footprint.base
    x, y = on_table(np.array([[*footprint.centre, footprint.z]]), eye)[0]
    return Footprint(Base(base.length * scale, base.width * scale, base.hull), x, y, footprint.angle)


def _in_view(footprint: Footprint, view: View, shown: Array) -> float:
    """The share of the base's outer part that nothing else hides."""
    ring = (footprint.rim(32) - footprint.centre) * 0.8 + footprint.centre
    column, row = np.rint(view.to_pixels(np.column_stack([ring, np.full(32, footprint.z + 3)]))).astype(int).T
    return float(shown[np.clip(row, 0, len(shown) - 1), np.clip(column, 0, len(shown) - 1)].mean())
