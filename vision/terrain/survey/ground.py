"""The ground from straight above, pieced together from every picture that sees it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from tabletop.shapes import Array, Point
from vision.network import CELL_PX, GRAIN_PX
from vision.overhead import MARGIN, grown, shrunk, strongest
from vision.terrain.grid import Grid
from vision.terrain.survey.steps import each_of
from vision.terrain.survey.views import View

_SPECKLE_MM, _FRINGE_MM = 28, 4  # the gaps between a wall's points, and how far beyond them it may reach
_LAST_RESORT = 1e-3  # the weight of a picture in which the ground is hidden, so that a hill still has its colour
_SAME_COLOUR = 12  # in 8-bit steps
_EVEN_SAY, _ROUNDS = 0.5, 3  # in the vote on a colour, the nearest picture must not outweigh all the others
_SAMPLED = 16  # one cell in this many is enough to measure a picture's exposure
_NOTHING = np.float32(1e-20)
_PATCH_PX = 3  # colours are averaged over this, since no two pictures are equally sharp
_SAME_MAT = (0.07, 3)  # a share of its brightness, and 8-bit steps
_FEWEST_THROUGH, _SHARE_THROUGH = 2, 0.3  # of the pictures; a wall is the colour of the mat behind it in fewer


def table_grid(size_mm: Point) -> Grid:
    """That of the scanner's pictures, which the network reads."""
    columns, rows = (int(np.ceil((side + 2 * MARGIN) / (2 * GRAIN_PX))) * 2 * GRAIN_PX for side in size_mm)
    return Grid((-MARGIN, -MARGIN), 1, (rows, columns))


def cells_of(grid: Grid) -> Grid:
    x, y = grid.to_mm(np.full(2, (CELL_PX - 1) / 2))
    return Grid((x, y), grid.mm_per_px * CELL_PX, (grid.shape[0] // CELL_PX, grid.shape[1] // CELL_PX))


def _leant(points: Array, eye: Array) -> Array:
    return np.asarray(eye[:2] + (points[:, :2] - eye[:2]) * eye[2] / np.maximum(eye[2] - points[:, 2:], 1))


def _hidden_from(eye: Array, raised: Array, cells: Grid) -> Array:
    """The cells that these points stand in front of. A plainly painted face has points only round its edge."""
    solid = cells.closed(cells.counts(_leant(raised, eye)) > 0, _SPECKLE_MM)
    return cells.grown(solid, _FRINGE_MM)


def _agreeing(colours: Array, weights: Array) -> Array:
    """The weights, lessened where a picture is at odds with the rest: a hand, a shadow, or a wall that was missed."""
    agreeing = weights**_EVEN_SAY
    for _ in range(_ROUNDS):
        usual = np.einsum("vyxc,vyx->yxc", colours, agreeing) / (agreeing.sum(axis=0)[..., None] + _NOTHING)
        off = colours - usual
        trust = 1 / (1 + np.einsum("vyxc,vyxc->vyx", off, off) / _SAME_COLOUR**2)
        agreeing = weights**_EVEN_SAY * trust
    return np.asarray(weights * trust**2)


@dataclass(frozen=True)
class Flat:
    """One picture, flattened. `inside` and `clear` are the cells that it holds, and that nothing hides in it."""

    eye: Array
    picture: Array
    inside: Array
    clear: Array


def flats_of(views: Sequence[View], grid: Grid, raised: Array, like: Array | None = None) -> list[Flat]:
    """They are brought to the light of `like`, or else of the first."""

    def flattened(view: View) -> tuple[Array, Array, Array]:
        flat, inside = view.flattened(grid)
        inside = grown(inside[::CELL_PX, ::CELL_PX], -2 * CELL_PX)
        return flat, inside, inside & ~_hidden_from(view.eye, raised, cells_of(grid))

    light = None if like is None else shrunk(like, CELL_PX) + np.float32(1)
    flats = []
    for view, (flat, inside, clear) in zip(views, each_of(views, flattened), strict=True):
        if light is not None and clear.any():
            gains = light[clear][::_SAMPLED] / (shrunk(flat, CELL_PX)[clear][::_SAMPLED] + np.float32(1))
            flat = cv2.transform(flat, np.diag(np.median(gains, axis=0)))
        light = shrunk(flat, CELL_PX) + np.float32(1) if light is None else light
        flats.append(Flat(view.eye, flat, inside, clear))
    return flats


def mosaic(flats: Sequence[Flat], grid: Grid) -> Array:
    """Each part comes mostly from the nearest pictures that see it."""
    cells = cells_of(grid)
    places = cells.to_mm(np.dstack(np.meshgrid(*map(np.arange, cells.shape[::-1]))))
    steepness = (1 / (1 + ((places - flat.eye[:2]) ** 2).sum(axis=2) / flat.eye[2] ** 2) for flat in flats)
    weights = [
        steep**3 * (flat.clear + _LAST_RESORT * flat.inside) for flat, steep in zip(flats, steepness, strict=True)
    ]
    colours = [shrunk(flat.picture, CELL_PX) for flat in flats]
    shares = _agreeing(np.array(colours, np.float32), np.array(weights, np.float32))
    shares /= shares.sum(axis=0) + _NOTHING
    total = np.zeros((*grid.shape, 3), np.float32)
    for flat, share in zip(flats, shares, strict=True):
        total += cv2.multiply(flat.picture, cv2.resize(cv2.merge([share] * 3), grid.shape[::-1]), dtype=cv2.CV_32F)
    return cv2.convertScaleAbs(total)


def in_the_air(points: Array, flats: Sequence[Flat], ground: Array, is_bare: Array, grid: Grid) -> Array:
    """Whether the mat shows through each point. Matching by patches leaves a skirt of such points round every edge."""
    through, asked = np.zeros((2, len(points)), int)
    smooth = cv2.blur(ground, (_PATCH_PX, _PATCH_PX))
    allowed = cv2.convertScaleAbs(strongest(smooth), alpha=_SAME_MAT[0], beta=_SAME_MAT[1])
    for flat in flats:
        behind = _leant(points, flat.eye)
        unlike = strongest(cv2.absdiff(cv2.blur(flat.picture, (_PATCH_PX, _PATCH_PX)), smooth))
        telling = grid.holds(is_bare, behind) & cells_of(grid).holds(flat.inside, behind)
        through += telling & grid.holds(cv2.blur(unlike, (_PATCH_PX, _PATCH_PX)) < allowed, behind)
        asked += telling
    return np.asarray(through >= np.maximum(_FEWEST_THROUGH, _SHARE_THROUGH * asked))


def bare_mat(empties: Sequence[View], grid: Grid) -> Array | None:
    """In the first camera's light."""
    return mosaic(flats_of(empties, grid, np.zeros((0, 3)), None), grid) if empties else None
