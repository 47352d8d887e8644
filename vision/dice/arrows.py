"""Measures an arrow more finely than the reader can: by the line about which its print is most nearly symmetric."""

from __future__ import annotations

import math

import numpy as np
from scipy.optimize import least_squares

from calibration.sampling import sampled
from tabletop.shapes import Array
from vision.dice.networks import FACE_PX, turned_by

# Points on one half of the face, in a close-up's pixels. They keep clear of its edges, where the sides show.
_HALF = np.dstack(np.meshgrid(np.linspace(-0.4, 0.4, 25), np.linspace(0.02, 0.3, 9))) * FACE_PX
_MOST_CORRECTION = math.radians(8)  # the reader is never so far out, so beyond this the fit has slipped
_MOST_STEPS = 8  # it starts within a few degrees, so more would only follow noise
_AROUND = 1.2  # sides from the centre, that hold every point


def arrow_axis(frame: Array, centre_px: Array, axes: Array, roughly: float) -> float:
    """In degrees. `axes` are as for a close-up, and `roughly` is in radians."""
    reach = int(np.abs(axes).max() * FACE_PX * _AROUND) + 2
    corner = np.maximum(centre_px.astype(int) - reach, 0)
    patch = frame[corner[1] :, corner[0] :][: 2 * reach, : 2 * reach].astype(np.float32)

    def unevenness(line: Array) -> Array:
        turn, sideways = line[0] / FACE_PX, line[1]
        to_frame = (axes @ turned_by(roughly + turn)).T
        left, right = (
            sampled(patch, (_HALF * (1, side) + (0, sideways)) @ to_frame + centre_px - corner) for side in (1, -1)
        )
        return np.asarray(left - right).ravel()

    def slopes(line: Array) -> Array:
        """Over half a pixel, since OpenCV samples no finer than a 32nd."""
        return np.column_stack([(unevenness(line + step) - unevenness(line - step)) * 2 for step in np.eye(2) / 4])

    turn = least_squares(unevenness, np.zeros(2), slopes, method="lm", max_nfev=_MOST_STEPS).x[0] / FACE_PX
    return math.degrees(roughly + (turn if abs(turn) < _MOST_CORRECTION else 0)) % 360
