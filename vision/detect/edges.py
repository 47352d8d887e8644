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
from tabletop.shapes import Array, Footprint, Point, inches
from vision.detect.bases import Found, as_seen
from vision.detect.guesses import CLEAR, POSSIBLE
from vision.overhead import MARGIN, cells_under

_BROAD_MM = 45  # a narrower base may show no edge because its squad hides it, or because it is painted like the mat
_IN_A_SQUAD_MM = inches(4)  # twice coherency, since the squadmate between them may be hidden too
_ONE_SIZE_OUT = 0.25  # in log size: a vague 32 mm base may be read as 25 or as 40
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
_OUTSIDE_MM, _IN_THE_OPEN = 5, 0.5  # less than this share is covered so far before a base that stands clear


def _edges_in(picture: Array) -> Array:
    """At each pixel, the cosine and sine of twice the angle across its edge, times how plain that edge is."""
    light = np.log(cv2.GaussianBlur(picture, (0, 0), 0.6) + np.float32(_DARK))
    x, y = (cv2.Scharr(light, -1, *along, scale=1 / 32) for along in ((1, 0), (0, 1)))
    mean = np.full((1, 3), 1 / 3)
    tensor = cv2.merge([cv2.transform(each, mean) for each in (x * x - y * y, 2 * x * y, x * x + y * y)])
    tensor = cv2.GaussianBlur(tensor, (0, 0), 1)
    return np.asarray(tensor[..., :2] / (tensor[..., 2:] + _FAINT**2))


def _near_rim(seen: Footprint, camera: Camera) -> tuple[Array, Array]:
    """Points along it, and the way outward at each."""
    rim = seen.rim(_POINTS)
    along = np.roll(rim, -1, axis=0) - np.roll(rim, 1, axis=0)
    outward = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
    away = np.subtract(seen.centre, camera.eye_mm[:2])
    facing = outward @ away <= _FACING * math.hypot(*away)
    return rim[facing], outward[facing]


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
        rim, outward = _near_rim(seen, self._camera)
        shown = cells_under(rim - outward * _INSIDE_MM, self._covered)
        if not shown.any():
            return 0, seen
        rim, outward = rim[shown] - self._corner, outward[shown]
        edges = sampled(self._edges, rim + _SLIPS_MM[:, None, :2] + _SLIPS_MM[:, None, 2:] * outward)
        x, y = outward.T
        in_line = edges[..., 0] * (x * x - y * y) + edges[..., 1] * 2 * x * y
        shares = (np.clip(in_line, 0, 1) ** _SHARPNESS).mean(axis=1)
        return float(shares.max()), seen.at((seen.centre + _SLIPS_MM[shares.argmax(), :2]).tolist())


def _meets_the_ground(seen: Footprint, covered: Array, camera: Camera) -> bool:
    """Before a shoulder or a saddle, the rest of its model is in the way."""
    rim, outward = _near_rim(seen, camera)
    return bool(cells_under(rim + outward * _OUTSIDE_MM, covered).mean() < _IN_THE_OPEN)


def _is_in_a_squad(found: Found, crisp: Sequence[Found]) -> bool:
    """Of models on bases of about its size."""
    place, squad = found.footprint, (each.footprint for each in crisp if each is not found)
    alike = (each for each in squad if abs(math.log(each.base.length / place.base.length)) < _ONE_SIZE_OUT)
    return any(math.dist(each.centre, place.centre) < place.base.length + _IN_A_SQUAD_MM for each in alike)


def _by_its_edge(found: Found, crisp: Sequence[Found], picture: Array, covered: Array, camera: Camera) -> Found:
    """Ovals and large bases are spared: little else is taken for one, and a cloak or wings may hide its rim."""
    base = found.footprint.base
    if found.looks_large or not (base.round or found.measured.round):
        return found
    seen, (x, y, height) = as_seen(found.footprint, camera), camera.eye_mm
    from_the_side = np.interp(math.dist(seen.centre, (x, y)) / height, _FROM_THE_SIDE, (0, 1))
    weight = from_the_side * np.interp(found.rim_doubt_mm, (_CRISP_MM, VAGUE_MM), (0, 1))
    if not weight:
        return found
    if base.length < _BROAD_MM and (_meets_the_ground(seen, covered, camera) or _is_in_a_squad(found, crisp)):
        return found
    share, _ = Edges(picture, covered, camera, seen.centre, seen.base.reach).snapped(seen)
    if (lacking := _ENOUGH - share) <= 0:
        return found
    odds = logit(min(found.confidence, _SUREST)) - _FOR_NO_EDGE * weight * lacking
    return replace(found, confidence=float(expit(odds)))


def by_their_edges(found: Sequence[Found], picture: Array, covered: Array, camera: Camera) -> list[Found]:
    """From the side nothing of a model hides its own near rim, so a base that shows none is doubted."""
    crisp = [each for each in found if each.rim_doubt_mm < _CRISP_MM and each.confidence > CLEAR]
    checked = (_by_its_edge(each, crisp, picture, covered, camera) for each in found)
    return [each for each in checked if each.confidence > POSSIBLE]
