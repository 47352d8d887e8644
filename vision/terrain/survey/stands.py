"""What the standing cameras give the survey: fixed pictures to place the walk by, and the bare mat."""

from __future__ import annotations

from dataclasses import dataclass

from calibration.table import Calibration
from tabletop.errors import BadInputError
from tabletop.shapes import Array
from vision.register.anchor import Anchor
from vision.register.registration import hung_for
from vision.terrain.survey.views import View


@dataclass(frozen=True)
class Stand:
    """One camera's photos of the bare mat and of the terrain. It may lack either."""

    calibration: Calibration
    empty: Array | None
    terrain: Array | None

    def views(self) -> tuple[View | None, View | None]:
        """Of each photo. The camera is followed from one to the other just as the scanner follows it."""
        first = self.terrain if self.empty is None else self.empty
        if first is None:
            raise BadInputError("The survey needs a photo of the table from each camera.")
        overhead, picture = hung_for(first, self.calibration)
        seen = View(first, overhead.camera, stands=True)
        if self.empty is None:
            return None, seen
        if self.terrain is None:
            return seen, None
        anchor = Anchor(picture, overhead)
        anchor.first_picture(self.terrain)
        return seen, View(self.terrain, anchor.overhead.camera, stands=True)
