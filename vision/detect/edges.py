"""Checks a rim against the picture itself. A moulded base shows a smooth edge, and a belly or a huddle does not."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import cv2
import numpy as np
from scipy.special import expit, logit

from calibration.camera import Camera
from calibration.sampling import sampled
from tabletop.shapes import Array, Footprint, Point
from vision.detect.bases import Found, as_seen
from vision.detect.guesses import POSSIBLE
from vision.overhead import MARGIN, cells_under

_BROAD_MM = 45  # a narrower base is too often hidden by its squad for a missing edge to tell against it
_FROM_THE_SIDE = (0.3, 0.6)  # lean, for each millimetre of height. With less, a figure may overhang all of its rim
_CRISP_MM, VAGUE_MM = 0.6, 1.2  # doubt in a rim. From one to the other, the network is taken less and less at its word
_ENOUGH = 0.45  # share of the near rim. On photos of games most broad bases have more, and most bodies under 0.35
_FOR_NO_EDGE = 12  # log odds against a base, times the share that it lacks
_SUREST = 0.999  # confidence

_POINTS = 48
_FACING = 0.3  # cosine of the angle from straight away. Further round than this, a figure hides its own rim
_DARK = 20  # added to the light, so that noise in black paint makes no edge
_FAINT = 0.03  # change in log brightness over a millimetre; the grain of a mat has about this
_SHARPNESS = 4  # the power that makes an edge count half when it is about 16 degrees out of line
# The true edge may lie this far from a fitted rim: along x, along y, and inwards, to the top of a bevel.
_SLIPS_MM = np.array(list(product((-3, -1.5, 0, 1.5, 3), (-3, -1.5, 0, 1.5, 3), (-3, -1.5, 0))))
_ROOM_MM = 8  # for those slips, and for blurring
_INSIDE_MM = 4  # a cell: this far within its rim, a base that is in view covers the ground


def _edges_in(picture: Array) -> Array:
    """At each pixel, the cosine and sine of twice the angle across its edge, times how plain that edge is."""
    light = np.log(cv2.GaussianBlur(picture, (0, 0), 0.6) + np.float32(_DARK))
    x, y = (cv2.Scharr(light, -1, *along, scale=1 / 32) for along in ((1, 0), (0, 1)))
    mean = np.full((1, 3), 1 / 3)
    tensor = cv2.merge([cv2.transform(each, mean) for each in (x * x - y * y, 2 * x * y, x * x + y * y)])
    tensor = cv2.GaussianBlur(tensor, (0, 0), 1)
    return np.asarray(tensor[..., :2] / (tensor[..., 2:] + _FAINT**2))


class Edges:
    """Those of a picture, within some distance of a point. All places are as they show on the table plane."""

    def __init__(self, picture: Array, covered: Array, camera: Camera, around: Point, reach_mm: float) -> None:
        half = math.ceil(reach_mm + _ROOM_MM)
        middle = np.rint(around)
        self._edges = _edges_in(cv2.getRectSubPix(picture, (2 * half + 1,) * 2, (middle + MARGIN).tolist()))
        self._corner, self._covered, self._camera = middle - half, covered, camera

    def snapped(self, seen: Footprint) -> tuple[float, Footprint]:
        """The most of its near rim that shows as an edge, if it slips a little; and where it then is.

        What terrain hides does not count."""
        rim = seen.rim(_POINTS)
        along = np.roll(rim, -1, axis=0) - np.roll(rim, 1, axis=0)
        outward = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
        away = np.subtract(seen.centre, self._camera.eye_mm[:2])
        facing = outward @ away <= _FACING * math.hypot(*away)
        shown = facing & cells_under(rim - outward * _INSIDE_MM, self._covered)
        if not shown.any():
            return 0, seen
        rim, outward = rim[shown] - self._corner, outward[shown]
        edges = sampled(self._edges, rim + _SLIPS_MM[:, None, :2] + _SLIPS_MM[:, None, 2:] * outward)
        x, y = outward.T
        in_line = edges[..., 0] * (x * x - y * y) + edges[..., 1] * 2 * x * y
        shares = (np.clip(in_line, 0, 1) ** _SHARPNESS).mean(axis=1)
        return float(shares.max()), seen.at((seen.centre + _SLIPS_MM[shares.argmax(), :2]).tolist())


def _by_its_edge(found: Found, picture: Array, covered: Array, camera: Camera) -> Found:
    """Ovals and large bases are spared: little else is taken for one, and a cloak or wings may hide its rim."""
    base = found.footprint.base
    if base.length < _BROAD_MM or found.looks_large or not (base.round or found.measured.round):
        return found
    seen, (x, y, height) = as_seen(found.footprint, camera), camera.eye_mm
    from_the_side = np.interp(math.dist(seen.centre, (x, y)) / height, _FROM_THE_SIDE, (0, 1))
    weight = from_the_side * np.interp(found.rim_doubt_mm, (_CRISP_MM, VAGUE_MM), (0, 1))
    if not weight:
        return found
    share, _ = Edges(picture, covered, camera, seen.centre, seen.base.reach).snapped(seen)
    if (lacking := _ENOUGH - share) <= 0:
        return found
    odds = logit(min(found.confidence, _SUREST)) - _FOR_NO_EDGE * weight * lacking
    return replace(found, confidence=float(expit(odds)))


def by_their_edges(found: Sequence[Found], picture: Array, covered: Array, camera: Camera) -> list[Found]:
    """From the side nothing of a model hides its own near rim, so a broad base that shows none is doubted."""
    checked = (_by_its_edge(each, picture, covered, camera) for each in found)
    return [each for each in checked if each.confidence > POSSIBLE]
