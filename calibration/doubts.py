"""A mistyped height can be soaked up by an impossible lens. These checks refuse such a fit, and name the figure."""

from __future__ import annotations

import math

from calibration.solver import Fit
from tabletop.errors import BadInputError
from tabletop.shapes import in_inches

_VIEW_DEGREES = (45, 120)  # across the diagonal: from a phone at twice its zoom to the widest webcam
_HEIGHT_SLIP = 0.06  # a tape held up to a ceiling does better than this
_UNIT_ADVICE = "Measure it again, from the table up to the lens, and give its unit, like 1600mm or 63in."


def _named(height_mm: float) -> str:
    return f'A height of {height_mm:.0f} mm ({in_inches(height_mm):.0f}")'


def check_height_as_shown(typed_mm: float, fit: Fit) -> None:
    if abs((shown := fit.camera.eye_mm[2]) / typed_mm - 1) > _HEIGHT_SLIP:
        raise BadInputError(
            f"{_named(typed_mm)} does not fit the photos, which show about {shown:.0f} mm. {_UNIT_ADVICE}"
        )


def check_height(fit: Fit) -> None:
    """For a fit that has only the typed height to go by."""
    typed, lens = fit.evidence.height_mm, fit.camera.lens
    if not typed:
        return
    check_height_as_shown(typed, fit)
    view = math.degrees(2 * math.atan(math.hypot(*lens.size_px) / 2 / lens.focal_px[0]))
    if not fit.evidence.lens and not _VIEW_DEGREES[0] < view < _VIEW_DEGREES[1]:
        raise BadInputError(
            f"{_named(typed)} would take a lens that sees {view:.0f} degrees, where a webcam sees 60 to 100. "
            f"{_UNIT_ADVICE} If it is right, check the mat's size, turn off any zoom, "
            "or calibrate with the printed sheet, held up and tilted."
        )
