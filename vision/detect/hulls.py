"""Seats a hull against its own silhouette. Only its sides that face the camera show where it meets the ground."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from scipy.special import expit

from calibration.sampling import sampled
from tabletop.shapes import Array, Footprint
from vision.overhead import to_cells

_ALONG = np.linspace(-0.42, 0.42, 22)
_STEP_MM = 0.25
_REACH, _REACH_MM = 0.17, (4, 13)  # of its width: a first fit is no further out, and a neighbour may be just beyond
_COVERED, _BARE = 0.6, 0.3  # chances of cover. Where a search does not run from one to the other, it met no edge
_FEWEST_POINTS = 3  # on each half of a side, for it to be trusted
_PROUD = 80  # percentile: tracks stand proud of what lies between them
_LEVER = 0.6  # of a side, between the points that its two halves speak for


def _beyond_edge(footprint: Footprint, outward: Array, depth: float, span: float, cover: Array) -> Array:
    """At points along one side, how far beyond it the silhouette ends; NaN where it does not end nearby."""
    reach = np.clip(footprint.base.width * _REACH, *_REACH_MM)
    offsets = np.arange(-reach, reach, _STEP_MM)
    edge = footprint.centre + outward * depth / 2 + _ALONG[:, None] * span * (-outward[1], outward[0])
    covered = sampled(cover, to_cells(edge[:, None] + offsets[:, None] * outward))
    ends = (covered[:, 0] > _COVERED) & (covered[:, -1] < _BARE)
    return np.where(ends, offsets[(covered < 0.5).argmax(axis=1)] - _STEP_MM / 2, np.nan)


def seated(footprint: Footprint, cover_logits: Array, eye: tuple[float, float, float]) -> Footprint | None:
    """None where neighbours hide those sides."""
    cover, base = expit(cover_logits), footprint.base
    for _ in range(2):
        turns = []
        for axis, (depth, span) in enumerate([(base.length, base.width), (base.width, base.length)]):
            angle = math.radians(footprint.angle + 90 * axis)
            outward = np.array([math.cos(angle), math.sin(angle)])
            outward *= math.copysign(1, outward @ np.subtract(eye[:2], footprint.centre))
            halves = _beyond_edge(footprint, outward, depth, span, cover).reshape(2, -1)
            if np.isfinite(halves).sum(axis=1).min() < _FEWEST_POINTS:
                return None
            first, second = np.nanpercentile(halves, _PROUD, axis=1).tolist()
            footprint = footprint.at(tuple(footprint.centre + outward * (first + second) / 2))
            turns.append(math.degrees((first - second) / (_LEVER * span)) * span**2)
        footprint = replace(footprint, angle=footprint.angle + sum(turns) / (base.length**2 + base.width**2))
    return footprint
