"""What is wrong with how the camera sees the table, while it can still be mended."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.table import Calibration, table_corners
from tabletop.shapes import Array, in_inches, inches

_SMALL_BASE_MM, _LEAST_BASE_PX = 25, 20
_MARGIN_MM = 25
_WALL_MM = inches(3)
_USUAL_TABLE, _USUAL_FILL = (inches(60), inches(44)), 0.85
_MOST_BLUR_PX, _FAINTEST_EDGE = 1.4, 8
_BURNT_OUT = 250  # of 255
_STRONGEST = 99.5  # percentile of the edges, which are the sharp ones if any are
_FOCUS_PATCH_PX = 900  # in the middle of the picture: enough to judge by, and quick
_MOST_GLARE, _LEAST_LIGHT = 0.004, 40


@dataclass(frozen=True)
class Advice:
    topic: str
    ok: bool | None  # None if it cannot be told yet
    text: str


def _blur_px(grey: Array) -> float | None:
    """From how much more blur weakens the strongest edges. None if there are none."""
    fine, coarse = (
        cv2.dilate(cv2.magnitude(cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1)), np.ones((5, 5)))
        for soft in (cv2.GaussianBlur(grey.astype(np.float32), (0, 0), width) for width in (1, 2))
    )
    if not (strongest := coarse >= max(np.percentile(coarse, _STRONGEST), _FAINTEST_EDGE)).any():
        return None
    squared = float(np.median(fine[strongest] / coarse[strongest])) ** 2
    return math.sqrt(max((4.5 - 1.5 * squared) / max(squared - 1, 0.01), 0))


def _coverage(calibration: Calibration | None) -> Advice:
    if not calibration:
        return Advice("Coverage", None, "Check that the whole mat shows, with a hand's width around it.")
    corners = table_corners(tuple(np.add(calibration.size_mm, 2 * _MARGIN_MM))) - _MARGIN_MM
    if (np.abs(calibration.camera.to_pixels(corners) / calibration.camera.lens.size_px - 0.5) > 0.5).any():
        return Advice("Coverage", False, "Models at the edge may be cut off. Hang the camera higher, or centre it.")
    camera = calibration.camera
    hidden = np.linalg.norm(camera.leant(corners, _WALL_MM) - corners, axis=1).max()
    if hidden > _WALL_MM:
        text = f'The whole table is in view, at a slant: a 3" wall hides up to {in_inches(hidden):.0f}" behind it.'
        return Advice("Coverage", True, text)
    return Advice("Coverage", True, "The whole table is in view.")


def _detail(frame: Array, calibration: Calibration | None) -> Advice:
    if not calibration:
        pixels = _SMALL_BASE_MM * _USUAL_FILL * min(np.divide(frame.shape[1::-1], _USUAL_TABLE))
        text = f'On 60" by 44", a {_SMALL_BASE_MM} mm base is about {pixels:.0f} pixels. It needs {_LEAST_BASE_PX}.'
        return Advice("Detail", True if pixels >= _LEAST_BASE_PX else None, text)
    pixels = _SMALL_BASE_MM / calibration.camera.mm_per_px((calibration.size_mm[0] / 2, calibration.size_mm[1] / 2))
    mend = " Lower the camera, or use a sharper one." if pixels < _LEAST_BASE_PX else ""
    return Advice("Detail", not mend, f"About {pixels:.0f} pixels across a {_SMALL_BASE_MM} mm base.{mend}")


def advise(frame: Array, calibration: Calibration | None) -> list[Advice]:
    grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    rows, columns = grey.shape
    table = grey[rows // 8 : -rows // 8, columns // 5 : -columns // 5]
    top, left = (max(side - _FOCUS_PATCH_PX, 0) // 2 for side in table.shape)
    blur = _blur_px(table[top : top + _FOCUS_PATCH_PX, left : left + _FOCUS_PATCH_PX])
    if blur is None:
        focus = Advice("Focus", None, "Lay something printed in the middle, to check the focus.")
    else:
        sharp = blur < _MOST_BLUR_PX
        focus = Advice(
            "Focus", sharp, "The picture is sharp." if sharp else "It is blurred. Focus on the mat, and lock it."
        )
    if (table[::3, ::3] > _BURNT_OUT).mean() > _MOST_GLARE:
        light = Advice("Glare", False, "Part of the table is burnt out. Move the lamp to one side, or soften it.")
    elif np.median(table[::9, ::9]) < _LEAST_LIGHT:
        light = Advice("Glare", False, "It is too dark. Add a lamp on each side.")
    else:
        light = Advice("Glare", True, "The light is good.")
    return [_coverage(calibration), _detail(frame, calibration), focus, light]
