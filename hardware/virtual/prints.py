"""The printed targets on the virtual table, photographed as a player would for calibration."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from calibration.sampling import sampled
from calibration.targets import CARD_IDS, CARD_MM, card_picture, sheet_picture
from hardware.virtual.lens import View
from hardware.virtual.solids import Vector
from tabletop.shapes import Array, Point

_PX_PER_MM = 3
# Each sheet's place as shares of the way across the table, its height, and its turns about x, y and z.
_LYING = [((x, y), 0, (0, 0, 9 * (x - y))) for x in (0, 0.5, 1) for y in (0, 1)]
_HELD = [((0.25, 0.5), 330, (32, 0, 20)), ((0.7, 0.4), 300, (-12, 33, -15)), ((0.5, 0.6), 380, (-24, -27, 5))]


def with_print(picture: Array, view: View, page: Array, centre: Vector, turns: Vector) -> Array:
    axes = Rotation.from_euler("xyz", turns, degrees=True).as_matrix()
    half = np.array(page.shape[::-1]) / _PX_PER_MM / 2
    window = view.window_on((np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) * half) @ axes[:, :2].T + centre, 6)
    picture = picture.copy()
    if window:
        ground = view.through(window).ground
        rays = np.dstack([*ground, np.zeros(ground.shape[1:])]) - view.eye
        hits = view.eye + rays * ((centre - view.eye) @ axes[:, 2] / (rays @ axes[:, 2]))[..., None]
        on_page = (((hits - centre) @ axes[:, :2] * (1, -1) + half) * _PX_PER_MM - 0.5).astype(np.float32)
        # Each pixel gathers the light of a patch of the page.
        light = cv2.GaussianBlur((0.1 + page / np.float32(300)) ** 2, (0, 0), 1)
        ink, paper = (sampled(np.pad(each, 1), on_page + 1) for each in (light, np.ones_like(light)))
        picture[window] = np.sqrt(picture[window] ** 2 * (1 - paper[..., None]) + ink[..., None])
    return picture


def calibration_scenes(empty: Array, view: View, size_mm: Point) -> Iterator[Array]:
    """The corner cards, then the sheet lying about the table, then held up and tilted."""
    cards, inset = empty, CARD_MM / 2
    for index, corner in enumerate([(0, 0), (1, 0), (1, 1), (0, 1)]):
        centre = (*(inset + np.multiply(corner, np.subtract(size_mm, CARD_MM))), 0)
        cards = with_print(cards, view, card_picture(CARD_IDS[index], _PX_PER_MM), centre, (0, 0, 90 + 90 * index))
    yield cards
    page, inset_sheet = np.pad(sheet_picture(_PX_PER_MM), 14 * _PX_PER_MM, constant_values=255), np.array([165, 130])
    for share, height, turns in _LYING + _HELD:
        yield with_print(empty, view, page, (*(inset_sheet + share * (size_mm - 2 * inset_sheet)), height), turns)
