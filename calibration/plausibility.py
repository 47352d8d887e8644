"""A mistyped height can be soaked up by an impossible lens. These checks refuse or doubt it, and name the figure."""

from __future__ import annotations

import math
from collections.abc import Sequence

from calibration.camera import Camera, Lens
from calibration.solver import Fit
from tabletop.errors import BadInputError
from tabletop.shapes import Point, in_inches

_VIEW_DEGREES = (45, 120)  # across the diagonal: from a phone at twice its zoom to the widest webcam
_USUAL_DEGREES = (55, 103)  # ordinary webcams and phones, with a little to spare
_PHONE_DEGREES = (60, 91)  # a phone's main lens, from a cropped film to the whole sensor, with a little to spare
_TYPICAL_DEGREES = 78
_HEIGHT_SLIP = 0.06  # a tape held up to a ceiling does better than this
_UNIT_ADVICE = "Measure it again, from the table up to the lens, and give its unit, like 1600mm or 63in."


def _named(height_mm: float) -> str:
    return f'A height of {height_mm:.0f} mm ({in_inches(height_mm):.0f}")'


def _view_degrees(lens: Lens) -> float:
    return math.degrees(2 * math.atan(math.hypot(*lens.size_px) / 2 / lens.focal_px[0]))


def _would_take(typed_mm: float, lens: Lens) -> str:
    view = _view_degrees(lens)
    return f"{_named(typed_mm)} would take a lens that sees {view:.0f} degrees, where a webcam sees 60 to 100."


def doubt_about_height(typed_mm: float | None, camera: Camera) -> str:
    """For a lens that is known only by the typed height. Such lenses exist, so the players have the last word."""
    view = _view_degrees(camera.lens)
    if not typed_mm or _USUAL_DEGREES[0] < view < _USUAL_DEGREES[1]:
        return ""
    usual_mm = typed_mm * math.tan(math.radians(view / 2)) / math.tan(math.radians(_TYPICAL_DEGREES / 2))
    return (
        f"{_would_take(typed_mm, camera.lens)} An ordinary one would be about {round(usual_mm, -2):.0f} mm up. "
        "Check the height, from the table up to the lens: a wrong one misplaces models on terrain."
    )


def doubt_about_size(size_mm: Point, cameras: Sequence[Camera]) -> str:
    """For lenses that are known only by the typed size. From straight down the table, any depth fits some lens."""
    views = [_view_degrees(camera.lens) for camera in cameras]
    if not views or any(_PHONE_DEGREES[0] < view < _PHONE_DEGREES[1] for view in views):
        return ""
    return (
        "A mat of {:.0f}x{:.0f} mm would take a lens that sees ".format(*size_mm)
        + f"{views[0]:.0f} degrees, where a phone sees 65 to 85. "
        + "Unless yours is wide-angle or zoomed in, measure the mat again: a wrong size makes every distance wrong."
    )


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
    if not fit.evidence.lens and not _VIEW_DEGREES[0] < _view_degrees(lens) < _VIEW_DEGREES[1]:
        raise BadInputError(
            f"{_would_take(typed, lens)} {_UNIT_ADVICE} If it is right, check the mat's size, turn off any zoom, "
            "or calibrate with the printed sheet, held up and tilted."
        )
