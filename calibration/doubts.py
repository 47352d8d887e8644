"""A mistyped height can be soaked up by an impossible lens. These checks refuse such a fit, and name the figure."""

from __future__ import annotations

import math

from calibration.solver import Fit
from tabletop.errors import BadInputError
from tabletop.shapes import in_inches

_VIEW_DEGREES = (45, 120)  # across the diagonal: from a phone at twice its zoom to the widest webcam
_HEIGHT_SLIP = 0.06  # a tape held up to a ceiling does better than this
_UNIT_ADVICE = "Measure it again, from the table up to the lens, and give its unit, like 1600mm or 63in."


def check_height(fit: Fit) -> None:
    typed, lens = fit.evidence.height_mm, fit.camera.lens
    if not typed:
        return
    height = f'A height of {typed:.0f} mm ({in_inches(typed):.0f}")'
    if abs((shown := fit.camera.eye_mm[2]) / typed - 1) > _HEIGHT_SLIP:
        raise BadInputError(f"{height} does not fit the photos, which show about {shown:.0f} mm. {_UNIT_ADVICE}")
    view = math.degrees(2 * math.atan(math.hypot(*lens.size_px) / 2 / lens.focal_px[0]))
    if not fit.evidence.lens and not _VIEW_DEGREES[0] < view < _VIEW_DEGREES[1]:
        raise BadInputError(
            f"{height} would take a lens that sees {view:.0f} degrees, where a webcam sees 60 to 100. "
            f"{_UNIT_ADVICE} If it is right, check the table's size, or give a lens file."
        )
