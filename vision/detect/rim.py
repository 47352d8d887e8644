"""Fits a base of known size to what the network says of its rim."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from tabletop.shapes import Array, Footprint
from vision import network
from vision.network import CELL_PX
from vision.overhead import from_cells, to_cells

_BAND_MM = (-5.5, 1)  # about the rim. Further out, the network may be speaking of a neighbour's
_NUDGE_MM = 0.01
_NUDGES = np.eye(2)[:, None] * _NUDGE_MM  # along x, and along y
_MEASUREMENTS = 8  # neighbouring cells err together, so a rim is worth only this many, however long it is
_MOST_STEPS, _SETTLED_MM = 4, 0.04  # a step this short is far below any stated error
_LONGEST_STEP_MM = 4  # a cell; the band is drawn afresh before going further
_DAMPING = 0.01  # keeps a fit finite where a rim shows too little to fix it, or the network claims no doubt at all
# On virtual tables the true error grows faster than the network's doubt, and these hold it 99 times in 100.
_BY_DOUBT, _BY_DOUBT_SQUARED, _BY_MISFIT = 1.9, 2.5, 1.5
_VAGUE_MM, _FOR_A_VAGUE_RIM_MM = (0.6, 0.7), 1  # doubt, over which a rim is now and then fitted to a shadow


@dataclass(frozen=True)
class RimFit:
    footprint: Footprint
    misfit_mm: float
    doubt_mm: float  # the network's own, at the rim's worst point
    excess_mm: float  # how far outside this footprint's rim the network puts the true one

    @property
    def error_mm(self) -> float:
        by_doubt = _BY_DOUBT * self.doubt_mm + _BY_DOUBT_SQUARED * self.doubt_mm**2
        return (
            by_doubt
            + _BY_MISFIT * self.misfit_mm
            + float(np.interp(self.doubt_mm, _VAGUE_MM, (0, _FOR_A_VAGUE_RIM_MM)))
        )


def _nudged(footprint: Footprint, step: Array) -> Footprint:
    """The third part of a step is a turn, in millimetres at the rim."""
    x, y, turn = step.tolist()
    angle = footprint.angle + math.degrees(turn / footprint.base.reach) * (not footprint.base.round)
    return replace(footprint, x=footprint.x + x, y=footprint.y + y, angle=angle)


def _slopes(footprint: Footprint, points: Array, beyond: Array) -> Array:
    """How each point's distance beyond the rim changes with each part of a step."""
    slopes = np.zeros((3, len(points)))
    slopes[:2] = (footprint.beyond_rim(points - _NUDGES) - beyond) / _NUDGE_MM
    if not footprint.base.round:
        x, y = (points - footprint.centre).T / footprint.base.reach
        slopes[2] = slopes[1] * x - slopes[0] * y
    return slopes.T


def fit_rim(footprint: Footprint, readings: Sequence[Array]) -> RimFit:
    """To each reading's answers in turn."""
    for answers in readings:
        fit = _fitted(footprint, answers)
        footprint = fit.footprint
    return fit


def _fitted(footprint: Footprint, answers: Array) -> RimFit:
    middle, reach = to_cells(np.array(footprint.centre)), footprint.base.reach / CELL_PX + 2
    (left, top), (right, bottom) = np.maximum(middle - reach, 0).astype(int), (middle + reach + 1).astype(int)
    said, doubt = answers[[network.RIM, network.RIM_DOUBT], top:bottom, left:right].astype(float)
    points = from_cells(np.indices(said.shape)[::-1].reshape(2, -1).T + np.array([left, top]))
    said, doubt = said.ravel() * CELL_PX, np.exp(doubt.ravel()) * CELL_PX
    for _ in range(_MOST_STEPS):
        beyond = footprint.beyond_rim(points)
        band = (beyond > _BAND_MM[0]) & (beyond < _BAND_MM[1])
        miss = said[band] - beyond[band]
        slope = _slopes(footprint, points[band], beyond[band])
        usual = median(miss.tolist()) if miss.size else 0  # for so few, far quicker than numpy's
        weight = 1 / (doubt[band] ** 2 + (miss - usual) ** 2 / 2 + _DAMPING)
        information = slope.T @ (slope * weight[:, None]) + np.eye(3) * _DAMPING
        step = np.clip(np.linalg.solve(information, slope.T @ (miss * weight)), -_LONGEST_STEP_MM, _LONGEST_STEP_MM)
        footprint = _nudged(footprint, step)
        if np.abs(step).max() < _SETTLED_MM:
            break
    free = 2 if footprint.base.round else 3
    doubt_mm = math.sqrt(np.trace(np.linalg.inv(information[:free, :free])) * max(len(miss), 1) / _MEASUREMENTS)
    misfit_mm = float((np.abs(miss) @ weight + 1e-6) / (weight.sum() + 1e-7))
    # Solved with the position, since a rim that shows on one side only cannot tell a shift from a size.
    terms = np.column_stack([slope, -np.ones(len(miss))])
    excess_mm = np.linalg.solve(terms.T @ (terms * weight[:, None]) + np.eye(4) * _DAMPING, terms.T @ (miss * weight))[
        3
    ]
    return RimFit(footprint, misfit_mm, doubt_mm, float(excess_mm))
