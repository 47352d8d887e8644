"""Casts rays at solids on a mat, and lights what they hit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from hardware.virtual.lens import View
from hardware.virtual.mats import Mat, clouds
from hardware.virtual.solids import Paint, Solid, Thing
from tabletop.shapes import Array

_MOTTLE = Mat(np.clip(0.5 + 0.33 * clouds(np.random.default_rng(0), (512, 512), 8), 0, 1), 8)
_BARE = Paint.plain(0, 0, 0)


@dataclass(frozen=True)
class Lamp:
    """A point 1 mm up casts its shadow `slant` mm away."""

    slant: tuple[float, float]
    strength: float
    softness_px: float


@dataclass(frozen=True)
class Rendering:
    picture: Array
    thing: Array  # which thing each pixel shows; -1 for the mat


def render(view: View, mat: Mat, things: Sequence[Thing], lamps: Sequence[Lamp]) -> Rendering:
    solids = [solid for thing in things for solid in thing]
    corners = [solid.corners for solid in solids]
    shown, height, normal = _cast(view, solids, corners)
    place = view.ground + (view.eye[:2, None, None].astype(np.float32) - view.ground) * (height / float(view.eye[2]))
    picture = mat.colour_at(*view.ground)
    gloss = _paint(picture, mat, solids, shown, place, height, normal)
    crevice = np.clip((cv2.GaussianBlur(height, (0, 0), 3) - height) / 8, 0, 0.6)
    light = (1 - sum(lamp.strength for lamp in lamps)) * (0.6 + 0.4 * normal[2]) * (1 - crevice)
    shine = np.zeros_like(light)
    for lamp in lamps:
        towards = np.array([-lamp.slant[0], -lamp.slant[1], 1], np.float32)
        lit = _lit(lamp, solids, corners, shown, place, height) * lamp.strength
        light += lit * np.clip(np.tensordot(towards, normal, 1), 0, 1.3)
        halfway = towards / np.linalg.norm(towards) + np.array([0, 0, 1], np.float32)
        shine += lit * np.clip(np.tensordot(halfway / np.linalg.norm(halfway), normal, 1), 0.5, 1) ** 40
    picture = picture * (np.maximum(light, 0) ** 0.6)[..., None] + (shine * gloss)[..., None]
    owner = np.array([index for index, thing in enumerate(things) for _ in thing] + [-1])
    return Rendering(picture, owner[shown])


def _cast(view: View, solids: list[Solid], corners: list[Array]) -> tuple[Array, Array, Array]:
    """The solid, height and normal at each pixel."""
    shape = view.ground.shape[1:]
    rays = np.concatenate([view.ground, np.zeros((1, *shape))]) - view.eye[:, None, None]
    shown, nearest, normal = np.full(shape, -1), np.ones(shape), np.zeros((3, *shape), np.float32)
    normal[2] = 1
    with np.errstate(invalid="ignore", divide="ignore"):
        for index, solid in enumerate(solids):
            if not (window := view.window_on(corners[index])):
                continue
            inward, before = np.linalg.inv(solid.axes), nearest[window]
            local_rays = inward @ rays[:, *window].reshape(3, -1)
            along, facing = solid.form.meet(inward @ (view.eye - solid.centre), local_rays)
            along = along.reshape(before.shape)
            hit = along < before
            np.copyto(before, along, where=hit)
            np.copyto(shown[window], index, where=hit)
            np.copyto(normal[:, *window], (inward.T @ facing).reshape(3, *hit.shape), where=hit, casting="same_kind")
    normal /= np.sqrt((normal**2).sum(axis=0))
    return shown, ((1 - nearest) * view.eye[2]).astype(np.float32), normal


def _paint(
    picture: Array, mat: Mat, solids: list[Solid], shown: Array, place: Array, height: Array, normal: Array
) -> Array:
    """Colours the picture and roughens the normals, in place. Returns each pixel's gloss."""
    paints = [solid.paint for solid in solids] + [_BARE]
    centres = np.array([solid.centre[:2] for solid in solids] + [(0, 0)], np.float32)
    finish = np.array([(p.grain_mm, p.relief, p.gloss, p.like_mat) for p in paints], np.float32)
    grain, relief, gloss, like_mat = (column[shown] for column in finish.T)
    # Measured from the solid, so that paint travels with a model.
    u, v = place[0] - centres[:, 0][shown] + 0.6 * height, place[1] - centres[:, 1][shown] + 0.7 * height
    blend = _MOTTLE.colour_at(u / grain + 20, v / grain + 30)
    normal[0] += relief * (_MOTTLE.colour_at(u / grain + 20.2, v / grain + 30) - blend)
    normal[1] += relief * (_MOTTLE.colour_at(u / grain + 20, v / grain + 30.2) - blend)
    normal /= np.sqrt((normal**2).sum(axis=0))
    covered = shown >= 0
    colours = np.array([(p.colour, p.mottle) for p in paints], np.float32)[shown[covered]]
    picture[covered] = colours[:, 0] + (colours[:, 1] - colours[:, 0]) * blend[covered, None]
    if like_mat.any():
        np.copyto(picture, mat.colour_at(place[1] + 37, place[0] + 53), where=like_mat[..., None] > 0)
    return np.asarray(gloss)


def _lit(lamp: Lamp, solids: list[Solid], corners: list[Array], shown: Array, place: Array, height: Array) -> Array:
    """How much of the lamp reaches each pixel. The highest solid on a line to the lamp shades the others."""
    cast = (place + np.array(lamp.slant, np.float32)[:, None, None] * height) * 2
    least = np.floor(cast.min(axis=(1, 2)))
    column, row = (cast - least[:, None, None] + 0.5).astype(np.int32)
    caster = np.full((row.max() + 1, column.max() + 1), -1, np.int32)
    levels = np.array([solid.centre[2] for solid in solids] + [-1])
    for index in np.argsort(levels[:-1]).tolist():
        shadow = (corners[index][:, :2] + corners[index][:, 2:] * lamp.slant) * 2 - least
        cv2.fillConvexPoly(caster, cv2.convexHull(np.rint(shadow).astype(np.int32)), (index,))
    above = caster[row, column]
    lit: Array = (above == shown) | (levels[above] <= height)
    return cv2.GaussianBlur(lit.astype(np.float32), (0, 0), lamp.softness_px)


def photographed(picture: Array, blur_px: float) -> Array:
    """As a soft lens and an 8-bit sensor give it. Light mixes before the gamma curve, so bright things bloom."""
    return cv2.convertScaleAbs(np.sqrt(cv2.GaussianBlur(picture * picture, (0, 0), blur_px)), alpha=255)
