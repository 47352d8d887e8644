"""Keeps one camera's picture from above up to date. Flattening is slow, so only the part that changed is done."""

from __future__ import annotations

from dataclasses import dataclass

from tabletop.shapes import Array
from vision.overhead import grown
from vision.register.motion import difference
from vision.register.steadiness import Steadiness
from vision.scanner import Scanner

_FRINGE_MM = 24  # a shadow fades out over this, and paint that is like the mat's may reach as far
_MOST_RENEWED = 0.5  # of the picture. Beyond this little is saved, and the light may have changed


@dataclass(frozen=True)
class _Last:
    picture: Array
    glance: Array
    steadiness: Steadiness  # since the last frame that was registered


class Flattening:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._last: _Last | None = None

    def picture(self, frame: Array, glance: Array, wanted: Array) -> Array:
        """As `Scanner.look` gives it. The `wanted` cells are from this frame, whether they seem to differ or not."""
        scanner, last = self._scanner, self._last
        if last and last.steadiness.overhead is scanner.overhead:
            cells = wanted | grown(difference(glance, last.glance), _FRINGE_MM)
            if cells.mean() < _MOST_RENEWED and last.steadiness.holds_for(frame):
                self._last = _Last(scanner.look_at_part(frame, cells, last.picture), glance, last.steadiness)
                return self._last.picture
        picture = scanner.look(frame)
        self._last = _Last(picture, scanner.overhead.glance(frame), Steadiness(frame, scanner.overhead))
        return picture
