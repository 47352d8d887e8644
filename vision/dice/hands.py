"""Follows the players' hands, since a die that is set down comes out from under one, and a thrown die does not."""

from __future__ import annotations

import cv2
import numpy as np

from calibration.sampling import sampled
from tabletop.shapes import Array
from vision.overhead import Overhead, cells_under, from_outside, grown
from vision.register.motion import difference, exposed_like

Glimpse = tuple[Array, float]  # a small copy of a phone's picture, and when it was taken

_PALM_MM = 40  # across, at least. Dice that lie together are seldom so broad
_DEEPEST_SHADOW = 0.4  # of the light
_BLACK = np.float32(8)  # grey levels of noise, added so that the ratio of two dark pixels stays near 1
_SHADOW_TINT = 0.12  # between the shares of blue, green and red that a shadow leaves


def glance_from(small: Array, overhead: Overhead) -> Array:
    """A glance at the table, from a small copy of the camera's picture."""
    scale = np.divide(small.shape[1::-1], overhead.camera.lens.size_px)
    return sampled(small, (overhead.camera_px + 0.5) * scale - 0.5, cv2.INTER_LINEAR)


def _in_shadow(now: Array, rest: Array) -> Array:
    """For each of some cells' colours, whether it is darker and of the same hue."""
    blue, green, red = ((now + _BLACK) / (rest + _BLACK)).T
    least, most = np.minimum(np.minimum(blue, green), red), np.maximum(np.maximum(blue, green), red)
    return np.asarray((least > _DEEPEST_SHADOW) & (most < 1) & (most - least < _SHADOW_TINT))


def _hands_in(things: Array) -> Array:
    """The patches that have a broad part. A die that the fingers still touch is part of one."""
    if not (palms := grown(things, -_PALM_MM / 2)).any():
        return palms
    _, patches = cv2.connectedComponents(things.astype(np.uint8))
    return np.isin(patches, np.unique(patches[palms]))


class Hands:
    """Works on glances, which have a pixel to a cell. `rest` is one of the table with no hand over it."""

    def __init__(self, rest: Array) -> None:
        self._rest = rest
        self._in_the_open = np.zeros(rest.shape[:2], bool)  # something lies here that came with no hand on it
        self._handled = np.zeros(rest.shape[:2], bool)  # or that came under a hand
        self._let_go_at = np.full(rest.shape[:2], np.inf)
        self._hands = np.zeros(rest.shape[:2], bool)
        self._put_off = np.zeros(rest.shape[:2], bool)  # read while an arm lay over it

    @property
    def in_view(self) -> bool:
        return bool(self._hands.any())

    def see(self, glance: Array, t: float) -> None:
        things = difference(glance, self._rest)
        cells = np.flatnonzero(things)
        now, rest = (each.reshape(-1, 3).take(cells, axis=0) for each in (exposed_like(glance, self._rest), self._rest))
        things.put(cells, ~_in_shadow(now, rest))
        self._hands = hands = _hands_in(things)
        self._in_the_open = things & (self._in_the_open | ~(hands | self._handled))
        self._handled = things & ~self._in_the_open
        self._let_go_at[~self._handled] = np.inf
        np.minimum(self._let_go_at, t, out=self._let_go_at, where=self._handled & ~hands)

    def let_go_of(self, points_mm: Array) -> float | None:
        """When a hand left what lies at most of these points. None if it came there with no hand on it."""
        handled, in_the_open = (cells_under(points_mm, cells) for cells in (self._handled, self._in_the_open))
        if handled.sum() <= in_the_open.sum():
            return None
        return float(cells_under(points_mm, self._let_go_at)[handled].min())

    def settle(self, glance: Array, cells: Array) -> None:
        """What lies in these cells has been read, and is part of the table from now on.

        An arm that pauses is not, or the place that it leaves would look like a hand, and hide where dice land."""
        arms, due = from_outside(self._hands), cells | self._put_off
        cells, self._put_off = due & ~arms, due & arms
        self._rest = np.where(cells[..., None], exposed_like(glance, self._rest), self._rest)
        self._in_the_open &= ~cells
        self._handled &= ~cells
